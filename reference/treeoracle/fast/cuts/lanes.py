"""Rows in the order of a feature, and the places between them where its value changes.

A *lane* holds the rows of some nodes, each node's in the order of one feature, and a *segment* is
one node's part of a lane. Only the sort and a few running sums pass over every row. All else is
done once per cut, and columns that repeat their values have few of those.
"""

from collections.abc import Iterator
from functools import cached_property
from typing import NamedTuple, Protocol

import numpy as np

from ...exact.arrays import Ints, Mask
from ..rows.arrays import Words, places_within, run_lengths
from ..rows.levels import Level
from .groups import Group
from .packing import Packing

BOTH_SIDES = np.arange(2)[:, None]


class Places(NamedTuple):
    """Those of some cuts, segment after segment, with the lowest threshold first."""

    position: Ints  # per cut: where the running sums have all that is on its left
    # Per segment that has a cut:
    start: Ints  # its first position
    counts: Ints  # its number of cuts
    node: Ints
    feature: Ints


class Lanes(Protocol):
    """What `Cuts` needs. An amount is given per code, and its total per node of the level."""

    level: Level
    places: Places
    weight_bits: int  # enough for the weight of any node
    weights: Ints | None  # per code, or None if each is a row of weight 1

    def running(self, amounts: Ints | None, totals: Ints | None) -> Ints:
        """Per position, from the start of its segment. No totals stand for totals of 0."""

    def words(self) -> Iterator[tuple[Ints, Ints]]:
        """The amounts and the totals of each word: the classes of a `Packing`, if there are any."""

    def rows_on_left(self, places: Places) -> Ints:
        """Per cut."""

    def ranks_around(self, position: Ints) -> Ints:
        """(2, cuts): those of the values on either side."""


class SortedLanes:
    """Those of a group. `ranks` is (lanes, rows), and `feature` (lanes, nodes).

    Cuts that leave fewer than `least` rows are left out. With `skips`, so may be a cut that parts
    two rows of one class, if there is a cut on the far side of each; see `Screen.concave`.
    """

    def __init__(self, group: Group, ranks: Words, feature: Ints, least: int, skips: bool) -> None:
        self.level = group.level
        self.weight_bits = group.weight_bits
        self.weights = group.kinds.weight if group.kinds.weighted else None
        self.group = group
        self.features = feature
        self.keys = group.sorted_keys(ranks)
        starts = (np.arange(0, ranks.size, ranks.shape[1])[:, None] + group.starts).ravel()
        position = self._find_cuts(starts, least, skips).nonzero()[0]
        counts = run_lengths(position.searchsorted(starts), len(position))
        segment = (counts > 0).nonzero()[0]
        nodes = group.nodes[None].repeat(len(ranks), axis=0)
        per_segment = (field.take(segment) for field in (starts, counts, nodes, feature))
        self.places = Places(position, *per_segment)

    def _find_cuts(self, starts: Ints, least: int, skips: bool) -> Mask:
        """Per position: does a cut follow? One does where a bit of the rank changes."""
        group = self.group
        keys = self.keys.ravel()
        change = keys[:-1] ^ keys[1:]
        is_cut = np.empty(len(keys), bool)
        np.greater_equal(change, 1 << group.rank_shift, out=is_cut[:-1])
        is_cut[starts - 1] = False
        if least > 1:
            on_left = places_within(group.sizes) + 1
            on_right = group.sizes.repeat(group.sizes) - on_left
            is_cut.reshape(self.keys.shape)[:] &= np.minimum(on_left, on_right) >= least
        if skips and 8 * np.count_nonzero(is_cut) > len(is_cut):
            if group.kinds.label_bits:
                change &= group.kinds.label_bits
            else:
                change = np.diff(self.labels(self.code).ravel())
            is_cut[1:-1] &= (change[1:] != 0) | ~(is_cut[:-2] & is_cut[2:])
        return is_cut

    @cached_property
    def code(self) -> Ints:
        """Per row of each lane."""
        return _field(self.keys, 0, self.group.rank_shift)

    def labels(self, code: Ints) -> Words:
        narrow = np.min_scalar_type(self.level.n_labels)
        labels: Words = self.group.kinds.label.astype(narrow).take(code)
        return labels

    def running(self, amounts: Ints | None, totals: Ints | None) -> Ints:
        """No amounts stand for the codes themselves."""
        group = self.group
        if amounts is None:
            per_row = _field(self.keys, 0, group.rank_shift)
        else:
            per_row = amounts.take(self.code)
        return group.running(per_row, None if totals is None else totals[group.nodes])

    def words(self) -> Iterator[tuple[Ints, Ints]]:
        group = self.group
        packing = Packing(self.level.n_labels, group.weight_bits)
        word, amount = packing.place(group.kinds)
        for i, packed in enumerate(
            packing.pack(self.level.class_weights.take(group.nodes, axis=1))
        ):
            totals = np.empty(len(self.level), np.int64)
            totals[group.nodes] = packed
            yield amount * (word == i), totals

    def rows_on_left(self, places: Places) -> Ints:
        return places.position - (places.start - 1).repeat(places.counts)

    def ranks(self, keys: Words) -> Ints:
        return _field(keys, self.group.rank_shift, self.group.node_shift)

    def ranks_around(self, position: Ints) -> Ints:
        return self.ranks(self.keys.take(position + BOTH_SIDES))


def _field(keys: Words, low: int, high: int) -> Ints:
    """The number that each key holds from one bit up to another."""
    masked = keys & keys.dtype.type((1 << high) - 1)
    if low:
        masked >>= low
    return masked.view(np.int64) if masked.dtype == np.uint64 else masked.astype(np.int64)
