"""Rows in the order of a feature, and the places between them where its value changes.

A lane holds the rows of some nodes, each node's in the order of one feature, and a segment is one
node's part of a lane. Only the sort and a few running sums pass over every row. All else is done
once per cut, and columns that repeat their values have few of those.
"""

from collections.abc import Iterator
from dataclasses import dataclass
from functools import cached_property
from typing import Protocol

import numpy as np

from ..exact.arrays import Ints
from ..model.ranges import offsets
from .candidates import run_lengths
from .groups import Group
from .kinds import Words
from .levels import Level
from .packing import Packing
from .table import Table

BOTH_SIDES = np.arange(2)[:, None]


@dataclass(frozen=True)
class Places:
    """Those of some cuts, segment after segment, with the lowest threshold first."""

    position: Ints  # per cut: where the running sums have all that is on its left
    # Per segment that has a cut:
    start: Ints  # its first position
    counts: Ints  # its number of cuts
    node: Ints
    feature: Ints


class Lanes(Protocol):
    """What `Cuts` needs. An amount is given per code, and its total per node of the level."""

    table: Table
    level: Level
    places: Places
    weight_bits: int  # enough for the weight of any node

    @property
    def weights(self) -> Ints | None:
        """Per code, or None if each is a row of weight 1."""

    def running(self, amounts: Ints | None, totals: Ints | None) -> Ints:
        """Per position, from the start of its segment. No totals stand for totals of 0."""

    def words(self) -> Iterator[tuple[Ints, Ints]]:
        """The amounts and the totals of each word: the classes of a `Packing`, if there are any."""

    def rows_on_left(self, places: Places) -> Ints: ...

    def ranks_around(self, position: Ints) -> Ints:
        """(2, cuts): those of the values on either side."""


class SortedLanes:
    """Those of a group. `ranks` is (lanes, rows), and `feature` (lanes, nodes).

    With `boundaries_only`, a cut may be left out if it parts two rows of one class, and there is
    a cut on the far side of each that leaves `least` rows. Cuts that leave fewer are left out.
    """

    def __init__(
        self, group: Group, ranks: Words, feature: Ints, least: int, boundaries_only: bool
    ) -> None:
        self.table = group.table
        self.level = group.level
        self.weight_bits = group.weight_bits
        self.group = group
        self.features = feature
        self.keys = group.sorted_keys(ranks)

        starts = (np.arange(0, ranks.size, ranks.shape[1])[:, None] + group.starts).ravel()
        flat = self.keys.ravel()
        is_cut = np.empty(ranks.size, bool)
        change = flat[:-1] ^ flat[1:]
        lanes = is_cut.reshape(ranks.shape)
        np.greater_equal(change, 1 << group.rank_shift, out=is_cut[:-1])
        is_cut[starts - 1] = False
        if least > 1:
            on_left = np.arange(1, len(group.keys) + 1) - group.starts.repeat(group.sizes)
            lanes &= (on_left >= least) & (group.sizes.repeat(group.sizes) - on_left >= least)
        if boundaries_only and 8 * np.count_nonzero(is_cut) > len(is_cut):
            if group.kinds.label_bits:
                change &= group.kinds.label_bits
            else:
                change = np.diff(self.labels(self.code).ravel())
            is_cut[1:-1] &= (change[1:] != 0) | ~(is_cut[:-2] & is_cut[2:])
        position = is_cut.nonzero()[0]

        if 24 * len(starts) < len(is_cut):
            counts = run_lengths(position.searchsorted(starts), len(position))
        else:
            counts = run_lengths(offsets(is_cut.astype(np.int64)).take(starts), len(position))
        segment = counts.astype(bool).nonzero()[0]
        nodes = group.nodes[None].repeat(len(ranks), axis=0)
        self.places = Places(position, *[a.take(segment) for a in (starts, counts, nodes, feature)])

    @property
    def weights(self) -> Ints | None:
        return self.group.kinds.weight if self.group.kinds.weighted else None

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
        per_row = (
            _field(self.keys, 0, group.rank_shift) if amounts is None else amounts.take(self.code)
        )
        return group.running(per_row, None if totals is None else totals[group.nodes])

    def words(self) -> Iterator[tuple[Ints, Ints]]:
        group = self.group
        level = self.level
        packing = Packing(level.n_labels, group.weight_bits)
        word, amount = packing.place(group.kinds)
        for i, own in enumerate(packing.pack(level.class_weights.take(group.nodes, axis=1))):
            totals = np.empty(len(level), np.int64)
            totals[group.nodes] = own
            yield amount * (word == i) if packing.n_words > 1 else amount, totals

    def rows_on_left(self, places: Places) -> Ints:
        return np.asarray(places.position - (places.start - 1).repeat(places.counts))

    def ranks(self, keys: Words) -> Ints:
        return _field(keys, self.group.rank_shift, self.group.node_shift)

    def ranks_around(self, position: Ints) -> Ints:
        return self.ranks(self.keys.take(position + BOTH_SIDES))


def _field(keys: Words, low: int, high: int) -> Ints:
    masked = keys & keys.dtype.type((1 << high) - 1)
    if low:
        masked >>= low
    return masked.view(np.int64) if masked.dtype == np.uint64 else masked.astype(np.int64)
