"""The runs of equal values in the large nodes of a level, each with what its rows add up to."""

from __future__ import annotations

from collections.abc import Iterator
from dataclasses import dataclass

import numpy as np

from ..exact.arrays import Ints
from ..model.ranges import offsets
from .lanes import BOTH_SIDES, Places
from .levels import Level
from .summands import Summands
from .table import Table


@dataclass(frozen=True)
class Layout:
    """That of a histogram: a bin for each value of each column, and some words for each bin."""

    table: Table
    summands: Summands  # its words, which one more follows if a limit counts rows
    columns: Ints  # the features that have bins
    rank: Ints  # per bin


@dataclass(frozen=True)
class Runs:
    """The bins that are not empty. A segment has those of one node and column, in their order."""

    layout: Layout
    nodes: Ints  # of the level, ascending
    start: Ints  # (nodes, columns): the first run of each segment
    n_cuts: Ints  # (nodes, columns): one less than it has runs
    bin: Ints  # per run, plus any multiple of the number of bins
    sums: Ints  # (words, runs)
    totals: Ints  # (words, nodes)

    def other_nodes(self, n_nodes: int) -> Ints:
        has_none = np.ones(n_nodes, bool)
        has_none[self.nodes] = False
        return has_none.nonzero()[0]


class RunLane:
    """Some segments as `Lanes`. A code is a run, and each run but a segment's last has a cut."""

    def __init__(self, runs: Runs, level: Level, segments: Ints, counts: Ints) -> None:
        layout = runs.layout
        self.runs = runs
        self.level = level
        self.table = layout.table
        self.weight_bits = layout.summands.weight_bits
        first = offsets(counts)
        start = runs.start.take(segments)
        position = np.arange(first[-1])
        node, column = np.divmod(segments, len(layout.columns))
        node = runs.nodes.take(node)
        feature = layout.columns.take(column)
        self.places = Places(position, first[:-1], counts, node, feature)
        self._run = (start - first[:-1]).repeat(counts) + position
        self._last = start + counts

    def running(self, amounts: Ints | None, totals: Ints | None) -> Ints:
        assert amounts is not None and totals is not None
        running = amounts.take(self._run)
        places = self.places
        running[places.start[1:]] -= (totals.take(places.node) - amounts.take(self._last))[:-1]
        return np.add.accumulate(running, out=running)

    def words(self) -> Iterator[tuple[Ints, Ints]]:
        for sums, own in zip(self.runs.sums, self.runs.totals, strict=True):
            totals = np.zeros(len(self.level), np.int64)
            totals[self.runs.nodes] = own
            yield sums, totals

    @property
    def weights(self) -> Ints:
        """Only without classes. With them, `Cuts.class_weights` adds up the weights."""
        return np.asarray(self.runs.sums[0])

    def rows_on_left(self, places: Places) -> Ints:
        return self.running(self.runs.sums[-1], self.level.sizes).take(places.position)

    def ranks_around(self, position: Ints) -> Ints:
        bins = self.runs.bin.take(self._run.take(position) + BOTH_SIDES)
        rank = self.runs.layout.rank
        return np.asarray(rank.take(bins % len(rank)))
