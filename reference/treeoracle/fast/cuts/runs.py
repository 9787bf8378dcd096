"""The runs of equal values in the large nodes of a level, each with what its rows add up to."""

from collections.abc import Iterator
from typing import NamedTuple

import numpy as np

from ...exact.arrays import Ints
from ...model.ranges import offsets, spans
from ..rows.levels import Level
from .lanes import BOTH_SIDES, Places
from .summands import Summands


class Layout(NamedTuple):
    """That of a histogram: a bin for each value of each column, and some words for each bin."""

    summands: Summands  # its words, which one more follows if a limit counts rows
    columns: Ints  # the features that have bins
    rank: Ints  # per bin


class Runs(NamedTuple):
    """The bins that are not empty. A segment has those of one node and column, in their order."""

    layout: Layout
    nodes: Ints  # of the level, ascending
    start: Ints  # (nodes, columns): the first run of each segment
    n_cuts: Ints  # (nodes, columns): one less than it has runs
    bin: Ints  # per run, plus any multiple of the number of bins
    sums: Ints  # (words, runs)
    totals: Ints  # (words, nodes)


class RunLane:
    """Some segments as `Lanes`. A code is a run, and each run but a segment's last has a cut."""

    def __init__(self, runs: Runs, level: Level, segments: Ints) -> None:
        self.runs = runs
        self.level = level
        self.weight_bits = runs.layout.summands.weight_bits
        # Only without classes. With them, `Cuts.class_weights` adds up the weights.
        self.weights: Ints | None = runs.sums[0]
        start = runs.start.take(segments)
        counts = runs.n_cuts.take(segments)
        self._run = spans(start, counts)  # per cut: the one before it
        self._last = start + counts  # per segment
        node, column = np.divmod(segments, len(runs.layout.columns))
        per_segment = offsets(counts)[:-1], counts, runs.nodes[node], runs.layout.columns[column]
        self.places = Places(np.arange(len(self._run)), *per_segment)

    def running(self, amounts: Ints | None, totals: Ints | None) -> Ints:
        """Each segment takes away what the one before has added: its total, but for one run."""
        assert amounts is not None and totals is not None
        running = amounts.take(self._run)
        running[self.places.start[1:]] -= (totals[self.places.node] - amounts[self._last])[:-1]
        return np.add.accumulate(running, out=running)

    def words(self) -> Iterator[tuple[Ints, Ints]]:
        totals = np.zeros((len(self.runs.sums), len(self.level)), np.int64)
        totals[:, self.runs.nodes] = self.runs.totals
        return zip(self.runs.sums, totals, strict=True)

    def rows_on_left(self, places: Places) -> Ints:
        return self.running(self.runs.sums[-1], self.level.sizes).take(places.position)

    def ranks_around(self, position: Ints) -> Ints:
        rank = self.runs.layout.rank
        bins: Ints = self.runs.bin[self._run[position] + BOTH_SIDES]
        return rank[bins % len(rank)]
