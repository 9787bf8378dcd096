"""The thresholds of many nodes and features, found by sorting.

A lane holds the rows of some nodes, each node's in the order of one feature, and a segment is one
node's part of a lane. Only the sort and a few running sums pass over every row. All else is done
once per cut, and columns that repeat their values have few of those.
"""

from collections.abc import Iterator
from typing import TypeVar

import numpy as np
from numpy.typing import NDArray

from ..model.levels import Level
from ..spec.arrays import Floats, Ints
from .candidates import Candidates, run_lengths
from .table import Table, Words, per_block, slices

LIGHT = 1 << 8  # weights below this go into a sort key as they are, and others by their rank
Number = TypeVar("Number", np.int64, np.float64)


class Group:
    """Some neighbouring nodes of a grouped level, and all that their lanes have in common.

    The fields of a row's sort key are, from the highest: node, rank of the value, class, weight.
    """

    def __init__(self, table: Table, level: Level, start: int, stop: int) -> None:
        self.table, self.level, self.nodes = table, level, slice(start, stop)
        self.entries = slice(level.bounds[start], level.bounds[stop])
        self.starts = level.bounds[start:stop] - level.bounds[start]
        self.sizes, self.totals = level.sizes[start:stop], level.counts.total[start:stop]

        code = level.weight[self.entries]
        greatest, self.heavy = int(code.max()), None
        self.weighted = greatest > 1
        if greatest >= LIGHT:
            self.heavy, code = np.unique(code, return_inverse=True)
            greatest = len(self.heavy)
        self.label_shift = greatest.bit_length() * self.weighted
        self.rank_shift = self.label_shift + (level.n_labels - 1).bit_length()
        self.node_shift = self.rank_shift + table.greatest.bit_length()
        # 32 bits sort the quickest. Beyond 64, the keys are Python's integers.
        word = np.min_scalar_type(max((stop - start) << self.node_shift, 2**31))
        self.keys = (np.arange(stop - start, dtype=word) << self.node_shift).repeat(self.sizes)
        self.keys |= level.label[self.entries].astype(word) << self.label_shift
        if self.weighted:
            self.keys |= code.astype(word)

        # The rows that a cut may follow [split.min_samples_leaf].
        self.allowed = np.ones(len(code), bool)
        self.allowed[self.starts - 1] = False
        if (least := level.options.min_samples_leaf) > 1:
            on_left = np.arange(1, len(code) + 1) - self.starts.repeat(self.sizes)
            self.allowed = (on_left >= least) & (self.sizes.repeat(self.sizes) - on_left >= least)


class Cuts:
    """Those of a group's lanes, segment after segment, with the lowest threshold first.

    `ranks` is (lanes, rows), and `feature` (lanes, nodes). With `boundaries_only`, a cut is left
    out if it parts two rows of one class, and there is a legal cut on the far side of each.
    """

    def __init__(self, group: Group, ranks: Words, feature: Ints, boundaries_only: bool) -> None:
        self.group, self.feature = group, feature
        self.keys: Words = np.left_shift(ranks, group.rank_shift, dtype=group.keys.dtype)
        self.keys |= group.keys
        self.keys.sort()

        flat, is_cut = self.keys.ravel(), np.zeros(ranks.size, bool)
        change = flat[:-1] ^ flat[1:]
        np.greater_equal(change, 1 << group.rank_shift, out=is_cut[:-1])
        lanes = is_cut.reshape(ranks.shape)
        lanes &= group.allowed
        if boundaries_only:
            change &= (1 << group.rank_shift) - (1 << group.label_shift)
            is_cut[1:-1] &= (change[1:] != 0) | ~(is_cut[:-2] & is_cut[2:])
        self.position = is_cut.nonzero()[0]  # per cut, the last row on its left

        self.lane_starts = np.arange(0, ranks.size, ranks.shape[1])[:, None]
        self.starts = starts = self.lane_starts + group.starts
        # Per segment: its node, its first cut and its number of cuts.
        self.node = np.arange(group.nodes.start, group.nodes.stop)[None].repeat(len(ranks), axis=0)
        self.first = self.position.searchsorted(starts.ravel())
        self.counts = run_lengths(self.first, len(self.position))
        self.weight: Ints | None = None  # per row of each lane, unless all are 1
        if group.weighted:
            code = _field(self.keys, 0, group.label_shift).astype(np.int64)
            self.weight = weight = code if group.heavy is None else group.heavy.take(code)
            self.nl = self.left_sums(weight.copy(), group.totals)
        else:
            self.nl = self.position - self.spread(starts - 1)
        self.nr = self.spread(group.totals) - self.nl

    def labels(self) -> Words:
        """Per row of each lane."""
        return _field(self.keys, self.group.label_shift, self.group.rank_shift)

    def weighed(self, amounts: Ints) -> Ints:
        return amounts if self.weight is None else np.multiply(amounts, self.weight, out=amounts)

    def spread(self, values: NDArray[Number]) -> NDArray[Number]:
        """From a value per node, or per segment, to one per cut."""
        per_segment = values if values.ndim == 2 else values[None].repeat(len(self.keys), axis=0)
        return per_segment.repeat(self.counts)

    def left_sums(self, amounts: Ints, totals: Ints | None) -> Ints:
        """Per cut, the sum of an amount per row, which is used up.

        `totals` has each node's sum, unless that is 0. With it the running sum starts afresh in
        each segment, and so cannot overflow.
        """
        if totals is not None and len(totals) > 1:
            before = totals[None, :-1].repeat(len(amounts), axis=0)
            np.subtract.at(amounts.ravel(), self.starts[:, 1:].ravel(), before.ravel())
        sums: Ints = amounts.cumsum(axis=1, out=amounts).take(self.position)
        return sums

    def second_class(self) -> tuple[Ints, Ints]:
        """Its weight on the left and on the right of each cut, where there are only two."""
        totals = self.group.level.class_weights[1, self.group.nodes]
        left = self.left_sums(self.weighed(self.labels().astype(np.int64)), totals)
        return left, self.spread(totals) - left

    def values(self, keys: Words, feature: Ints) -> Floats:
        ranks = _field(keys, self.group.rank_shift, self.group.node_shift).astype(np.int64)
        ranks += feature * self.group.table.n
        values: Floats = self.group.table.values.take(ranks)
        return values

    def candidates(self, merit: Floats, chosen: Ints) -> Candidates:
        segment = np.arange(len(self.counts)).repeat(self.counts).take(chosen)
        node, feature = self.node.take(segment), self.feature.take(segment)
        neighbours = self.position.take(chosen) + np.arange(2)[:, None]
        below, above = self.values(self.keys.take(neighbours), feature)
        return Candidates(node, feature, below, above, self.nl.take(chosen), merit.take(chosen))


def all_cuts(
    table: Table, level: Level, nodes: range, lanes: Ints | None, boundaries_only: bool
) -> Iterator[Cuts]:
    """Those of some nodes, a block at a time.

    `lanes` is (lanes, nodes of the level) and lists each node's features. None stands for all.
    """
    start, most_rows = nodes.start, per_block(table.D if lanes is None else len(lanes))
    while start < nodes.stop:
        stop = min(int(level.bounds.searchsorted(level.bounds[start] + most_rows)), nodes.stop)
        group = Group(table, level, start, stop)
        rows = level.row[group.entries]
        if lanes is None:
            feature = np.arange(table.D)[:, None].repeat(stop - start, axis=1)
            ranks = table.columns(rows)
        else:
            feature = lanes[:, start:stop]
            places = feature.repeat(group.sizes, axis=1)
            ranks = table.ranks.take(np.add(places, rows * (table.D + 1), out=places))
        for part in slices(len(ranks), len(rows) // 2):
            yield Cuts(group, ranks[part], feature[part], boundaries_only)
        start = stop


def _field(keys: Words, low: int, high: int) -> Words:
    masked: Words = keys & keys.dtype.type((1 << high) - 1)
    if low:
        masked >>= low
    return masked
