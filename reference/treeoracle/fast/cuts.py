"""The thresholds of many nodes and features, found by sorting.

A lane holds the rows of some nodes, each node's in the order of one feature, and a segment is one
node's part of a lane. Only the sort and a few running sums pass over every row. All else is done
once per cut, and columns that repeat their values have few of those.
"""

from collections.abc import Iterator
from functools import cached_property

import numpy as np
from numpy.typing import NDArray

from ..model.shape import offsets
from ..spec.arrays import Floats, Ints, Mask
from .candidates import Candidates, run_lengths
from .children import Children, Number
from .groups import Group
from .table import Words


class Cuts:
    """Those of a group's lanes, segment after segment, with the lowest threshold first.

    `ranks` is (lanes, rows), and `feature` (lanes, nodes). With `boundaries_only`, a cut may be
    left out if it parts two rows of one class, and there is a legal cut on the far side of each.
    With `first_only`, a node of two rows has only its first cut, since all are the same.
    Sums come as (2, cuts): on the left, and on the right.
    """

    def __init__(
        self, group: Group, ranks: Words, feature: Ints, boundaries_only: bool, first_only: bool
    ) -> None:
        self.group, self.lane_features = group, feature
        self.keys = group.sorted_keys(ranks)

        starts = (np.arange(0, ranks.size, ranks.shape[1])[:, None] + group.starts).ravel()
        flat, is_cut = self.keys.ravel(), np.empty(ranks.size, bool)
        change = flat[:-1] ^ flat[1:]
        np.greater_equal(change, 1 << group.rank_shift, out=is_cut[:-1])
        is_cut[starts - 1] = False
        self._keep_legal(is_cut.reshape(ranks.shape))
        if first_only and len(pairs := group.starts[group.sizes == 2]) and len(ranks) > 1:
            lanes = is_cut.reshape(ranks.shape)
            lanes[1:, pairs] &= ~np.logical_or.accumulate(lanes[:-1, pairs])
        if boundaries_only and 8 * np.count_nonzero(is_cut) > len(is_cut):
            if group.label_bits:
                change &= group.label_bits
            else:
                change = np.diff(self.labels(self.code).ravel())
            is_cut[1:-1] &= (change[1:] != 0) | ~(is_cut[:-2] & is_cut[2:])
        self.position = is_cut.nonzero()[0]  # per cut, the last row on its left

        # Per segment that has a cut: its first row, its number of cuts, its node and its feature.
        if 24 * len(starts) < len(is_cut):
            counts = run_lengths(self.position.searchsorted(starts), len(self.position))
        else:
            counts = run_lengths(offsets(is_cut.astype(np.int64)).take(starts), len(self.position))
        segment = counts.astype(bool).nonzero()[0]
        self.start, self.counts = starts.take(segment), counts.take(segment)
        nodes = np.arange(group.nodes.start, group.nodes.stop)
        self.node = nodes[None].repeat(len(ranks), axis=0).take(segment)
        self.feature = feature.take(segment)

    def _keep_legal(self, is_cut: Mask) -> None:
        """[split.min_samples_leaf]."""
        group = self.group
        if (least := group.level.options.min_samples_leaf) > 1:
            on_left = np.arange(1, len(group.keys) + 1) - group.starts.repeat(group.sizes)
            is_cut &= (on_left >= least) & (group.sizes.repeat(group.sizes) - on_left >= least)

    def keep(self, wanted: Mask) -> Ints:
        """Drop the other cuts, before `weights` is asked for. Returns the segments left."""
        chosen = wanted.nonzero()[0]
        counts = np.diff(chosen.searchsorted(offsets(self.counts)))
        self.position, segment = self.position.take(chosen), counts.nonzero()[0]
        fields = self.start, counts, self.node, self.feature
        self.start, self.counts, self.node, self.feature = (own.take(segment) for own in fields)
        return segment

    def __len__(self) -> int:
        return len(self.position)

    @cached_property
    def code(self) -> Ints:
        """Per row of each lane."""
        return _field(self.keys, 0, self.group.rank_shift)

    def labels(self, code: Ints) -> Words:
        narrow = np.min_scalar_type(self.group.level.n_labels)
        labels: Words = self.group.label.astype(narrow).take(code)
        return labels

    def lined_up(self) -> tuple[Ints, Ints, Ints]:
        """`code`, `start` and `position`, such that each cut has just its left rows before it."""
        return self.code, self.start, self.position

    def spread(self, values: NDArray[Number]) -> NDArray[Number]:
        """From a value per node of the level to one per cut."""
        return values.take(self.node).repeat(self.counts)

    def left_sums(
        self, amounts: Ints | None, totals: Ints | None = None, out: Ints | None = None
    ) -> Ints:
        """Of an amount per code, or of the codes themselves.

        `totals` has its sum in each node of the level, unless that is 0.
        """
        group = self.group
        per_row = (
            _field(self.keys, 0, group.rank_shift) if amounts is None else amounts.take(self.code)
        )
        running = group.running(per_row, None if totals is None else totals[group.nodes])
        return self._read_left(running, totals, out)

    def _read_left(self, running: Ints, totals: Ints | None, out: Ints | None) -> Ints:
        return running.take(self.position, out=out, mode="wrap")  # the default mode would copy

    def sums(self, amounts: Ints | None, totals: Ints) -> Ints:
        sums = np.empty((2, len(self)), np.int64)
        np.subtract(self.spread(totals), self.left_sums(amounts, totals, sums[0]), out=sums[1])
        return sums

    def _rows_on_left(self) -> Ints:
        return np.asarray(self.position - (self.start - 1).repeat(self.counts))

    @cached_property
    def weights(self) -> Ints:
        totals = self.group.level.counts.total
        if self.group.weighted:
            return self.sums(self.group.weight, totals)
        sums = np.empty((2, len(self)), np.int64)
        sums[0] = self._rows_on_left()
        np.subtract(self.spread(totals), sums[0], out=sums[1])
        return sums

    def weight_products(self) -> Floats:
        left, right = self.weights
        return np.asarray(
            left * right if self.group.weight_bits < 32 else left * right.astype(float), np.float64
        )

    def class_weights(self) -> Iterator[Ints]:
        """Those of each class in turn, but of two only the second's.

        As many as fit in a word share one running sum.
        """
        group, level, bits = self.group, self.group.level, self.group.weight_bits
        if group.label_bits == 1:  # of two classes and no weights, the code counts the second
            yield self.sums(None, level.class_weights[1])
            return
        fields = [None, *range(level.n_labels == 2, level.n_labels)]  # the first is for `weights`
        for start in range(0, len(fields), 63 // bits):
            own, unit = fields[start : start + 63 // bits], np.zeros(level.n_labels, np.int64)
            for i, c in enumerate(own):
                unit[slice(None) if c is None else c] += 1 << bits * i
            totals = np.empty(len(level), np.int64)
            totals[group.nodes] = unit @ level.class_weights[:, group.nodes]
            packed = self.sums(unit.take(group.label) * group.weight, totals)
            for c in own:
                sums = packed
                if c != own[-1]:
                    sums = packed & (1 << bits) - 1
                    packed >>= bits
                if c is None:
                    self.weights = sums
                else:
                    yield sums

    def children(self) -> Children:
        """The codes must be places in the group."""
        code, start, position = self.lined_up()
        sizes = self.group.level.sizes.take(self.node)
        line = np.arange(len(start)).repeat(2 * self.counts)
        starts, stops = start.take(line), (start + sizes).take(line)
        starts[1::2] = stops[::2] = position + 1
        entries, first = code.ravel() + self.group.entries.start, np.arange(0, len(line) + 1, 2)
        return Children(entries, start, sizes, line, starts, stops, first)

    def ranks(self, keys: Words) -> Ints:
        return _field(keys, self.group.rank_shift, self.group.node_shift)

    def values(self, ranks: Ints, feature: Ints) -> Floats:
        values: Floats = self.group.table.values.take(ranks + feature * self.group.table.n)
        return values

    def candidates(self, merit: Floats, chosen: Ints) -> Candidates:
        segment = np.arange(len(self.counts)).repeat(self.counts).take(chosen)
        node, feature = self.node.take(segment), self.feature.take(segment)
        ranks = self.ranks(self.keys.take(self.position.take(chosen) + np.arange(2)[:, None]))
        below, above = self.values(ranks, feature)
        place, nl = self._places(ranks[0], segment), self.weights[0].take(chosen)
        return Candidates(node, feature, place, below, above, nl, merit.take(chosen))

    def _places(self, ranks: Ints, segment: Ints) -> Ints:
        return ranks


def _field(keys: Words, low: int, high: int) -> Ints:
    masked = keys & keys.dtype.type((1 << high) - 1)
    if low:
        masked >>= low
    return masked.view(np.int64) if masked.dtype == np.uint64 else masked.astype(np.int64)
