"""The thresholds of many nodes and features, found by sorting.

A segment is one node's rows in the order of one feature. A piece is a stretch of a segment that
has one class and no cut inside. So the work after the sort grows with the number of distinct
values, or of changes of class, and not with the number of rows.
"""

from collections.abc import Iterator
from functools import cached_property

import numpy as np

from ..model.levels import Level
from ..spec.arrays import Floats, Ints, Mask
from . import table as tables
from .table import Table, Words, slices

LIGHT = 1 << 8  # weights below this go into a sort key as they are, and others by their rank


class Layout:
    """The fields of a sort key, from the highest: segment, rank of the value, class, weight."""

    def __init__(self, table: Table, level: Level) -> None:
        self.table, self.level = table, level
        self.heavy: Ints | None = None
        code, greatest = level.weight, int(level.weight.max(initial=1))
        if greatest >= LIGHT:
            self.heavy, code = np.unique(level.weight, return_inverse=True)
            greatest = len(self.heavy)
        self.weighted = self.heavy is not None or greatest > 1
        self.label_shift = greatest.bit_length() if self.weighted else 0
        self.rank_shift = self.label_shift + (level.n_labels - 1).bit_length()
        self.segment_shift = self.rank_shift + table.rank_bits
        self.tail = level.label << self.label_shift | code if self.weighted else level.label

    def sorted_keys(self, ranks: Words, nodes: slice, entries: slice) -> Words:
        """From (lanes, entries) ranks. Segments are numbered lane by lane."""
        n_nodes = nodes.stop - nodes.start
        bits = self.segment_shift + (len(ranks) * n_nodes).bit_length()
        # 32 bits sort the quickest. Beyond 64, these are Python's integers.
        word = np.min_scalar_type(2 ** max(bits, 32) - 1)
        segments = np.arange(len(ranks) * n_nodes).astype(word) << self.segment_shift
        keys: Words = ranks.astype(word)
        keys <<= self.rank_shift
        keys |= segments.reshape(-1, n_nodes).repeat(self.level.sizes[nodes], axis=1)
        keys |= self.tail[entries].astype(word)
        keys.sort()
        return keys.ravel()

    def piece_weights(self, keys: Words, last: Ints) -> Ints:
        """Given the position of each piece's last row."""
        running = last + 1
        if self.weighted:
            code = _field(keys, 0, self.label_shift)
            if self.heavy is not None:  # a running total over many segments could overflow
                return np.add.reduceat(self.heavy.take(code), np.append(0, running[:-1]))
            running = code.cumsum(out=code).take(last)
        weights = running.copy()
        weights[1:] -= running[:-1]
        return weights


class Cuts:
    """The cuts of some segments that leave enough rows on both sides, in the order of the keys.

    With `boundaries_only`, a cut is left out if it parts two rows of one class, each of which is
    alone with its value.
    """

    def __init__(
        self, layout: Layout, ranks: Words, features: Ints, nodes: slice, boundaries_only: bool
    ) -> None:
        level, self.layout = layout.level, layout
        bounds = level.bounds[nodes.start : nodes.stop + 1]
        self._keys = keys = layout.sorted_keys(ranks, nodes, slice(bounds[0], bounds[-1]))
        # Per segment:
        self.feature = features.ravel()
        self.node = np.arange(features.size) % features.shape[1] + nodes.start
        self.total = level.counts.total.take(self.node)

        # Per row, what happens between it and the next:
        change = np.empty_like(keys)
        np.bitwise_xor(keys[:-1], keys[1:], out=change[:-1])
        change[-1] = 1 << layout.segment_shift
        is_last = change >= 1 << layout.segment_shift
        is_cut = change >= 1 << layout.rank_shift
        new_label = change & ((1 << layout.rank_shift) - (1 << layout.label_shift)) != 0
        if boundaries_only:
            is_cut[1:-1] &= new_label[1:-1] | ~(is_cut[:-2] & is_cut[2:])
        is_cut &= ~is_last
        if level.options.min_samples_leaf > 1:
            is_cut.reshape(ranks.shape)[:] &= _leaves_enough(bounds, level.options.min_samples_leaf)

        # Per piece:
        self._last = (is_cut | is_last | new_label).nonzero()[0]
        self._piece_keys = keys.take(self._last)
        self.weight = layout.piece_weights(keys, self._last)
        self.piece_segment = (self._piece_keys >> layout.segment_shift).astype(np.int64)
        self.starts = (
            is_last.take(self._last)[:-1].nonzero()[0] + 1
        )  # of all segments but the first

        # Per cut:
        self.piece = is_cut.take(self._last).nonzero()[0]  # the last on its left
        self.segment = self.piece_segment.take(self.piece)
        self.nl = self.left_sums(self.weight.copy(), self.total)
        self.nr = self.total.take(self.segment) - self.nl

    @cached_property
    def label(self) -> Ints:
        """Per piece."""
        return _field(self._piece_keys, self.layout.label_shift, self.layout.rank_shift)

    def left_sums(self, amounts: Ints, totals: Ints) -> Ints:
        """Per cut, the sum of an amount per piece, given each segment's. It uses up `amounts`.

        The running sum starts afresh in each segment, so it never exceeds one segment's total.
        """
        amounts[self.starts] -= totals[:-1]
        return amounts.cumsum(out=amounts).take(self.piece)

    def gaps(self, chosen: Ints | slice) -> tuple[Floats, Floats]:
        """The values below and above the chosen cuts."""
        layout, last = self.layout, self._last.take(self.piece[chosen])
        keys = self._keys.take(last + np.arange(2)[:, None])
        ranks = _field(keys, layout.rank_shift, layout.segment_shift)
        below, above = layout.table.value(self.feature.take(self.segment[chosen]), ranks)
        return below, above


def all_cuts(
    layout: Layout, nodes: slice, lanes: Ints | None, boundaries_only: bool
) -> Iterator[Cuts]:
    """Those of some nodes, a block at a time.

    `lanes` is (lanes, nodes of the level) and lists each node's features. None stands for all.
    """
    table, level = layout.table, layout.level
    per_block = max(1, tables.BLOCK // (table.D if lanes is None else len(lanes)))
    start = nodes.start
    while start < nodes.stop:
        full = int(level.bounds.searchsorted(level.bounds[start] + per_block))
        group = slice(start, min(full, nodes.stop))
        rows = level.row[level.bounds[start] : level.bounds[group.stop]]
        if lanes is None:
            features = np.arange(table.D)[:, None].repeat(group.stop - start, axis=1)
            ranks = table.columns(rows)
        else:
            features = lanes[:, group]
            places = features.repeat(level.sizes[group], axis=1)
            places += rows * (table.D + 1)
            ranks = table.ranks.take(places)
        for part in slices(len(ranks), len(rows) // 2):
            yield Cuts(layout, ranks[part], features[part], group, boundaries_only)
        start = group.stop


def _field(keys: Words, low: int, high: int) -> Ints:
    return (keys >> low & (1 << high - low) - 1).astype(np.int64)


def _leaves_enough(bounds: Ints, least: int) -> Mask:
    """Per row of some nodes: may a cut follow it [split.min_samples_leaf]?"""
    sizes, end = np.diff(bounds), np.arange(bounds[0], bounds[-1]) + 1
    return np.minimum(end - bounds[:-1].repeat(sizes), bounds[1:].repeat(sizes) - end) >= least
