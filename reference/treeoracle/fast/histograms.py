"""What the rows of each value add up to in the large nodes, which spares sorting them.

Most splits are lopsided. So only the rows of the smaller child are added up, and the larger child
gets what is left of its parent's histogram.
"""

import numpy as np

from ..exact.arrays import Ints, Mask
from ..model.ranges import offsets, spans
from .halves import Halves
from .levels import Level
from .runs import Layout, Runs
from .screens import screen_for
from .summands import Summands
from .table import Table, by_row, slices

# Costs, in units of that of sorting one row by one feature.
ADDING = 0.15  # a row of a node, in one column of its histogram
SECOND_PASS = 1.5  # a row of a node that has a histogram, if other columns are sorted
PER_LEVEL = 50_000  # keeping any histograms
FEWEST_ROWS = 8  # of a node that has one


class Histograms:
    """They follow some trees down, of whose features a `share` is searched in each node."""

    def __init__(self, table: Table, share: float) -> None:
        self._table = table
        self._saving = share - ADDING
        self._runs: Runs | None = None

    def follow(self, level: Level, wanted: Mask, searched: Level) -> Runs | None:
        """The runs of `searched`, which is `level.only(wanted)`. Ask at each depth in turn."""
        if level.depth == 0:
            self._runs = self._start(searched)
        elif self._runs is not None:
            self._runs = self._descend(self._runs, level, wanted)
        return self._runs

    def _pays(self, n_cells: int) -> bool:
        return self._saving * n_cells >= PER_LEVEL

    def _start(self, roots: Level) -> Runs | None:
        table = self._table
        of_screen = screen_for(roots).summands
        if of_screen is None or roots.options.nominal or not self._pays(len(roots.row) * table.D):
            return None
        summands = of_screen(roots)
        columns, self._fewest_rows = self._plan(summands, roots.sizes.min())
        if len(columns) == 0 or not summands.are_precise:
            return None
        n_values = table.highest.take(columns) + 1
        counts_rows = roots.options.min_samples_leaf > 1
        self._layout = Layout(table, summands, columns, spans(0 * n_values, n_values))
        self._first = offsets(n_values)  # the first bin of each column, and one more
        first = self._first.astype(np.min_scalar_type(B := self._first[-1]))
        self._bins = by_row(table.ranks[columns] + first[:-1, None])
        self._sums = np.zeros((summands.n_words + counts_rows, len(roots), B), np.int64)
        self._add(roots, np.arange(len(roots.row)), roots.sizes)
        return self._find_runs(np.arange(len(roots)), np.arange(len(roots)))

    def _plan(self, summands: Summands, n: int) -> tuple[Ints, float]:
        """The columns that save the most, and the size of a node from which they do.

        A row passes through about log(n / size) nodes of that size or more.
        """
        order = self._table.highest.argsort()
        C = np.arange(1, self._table.D + 1)
        n_bins = (self._table.highest.take(order) + 1).cumsum()
        saved = C * self._saving
        size = np.maximum(n_bins * (summands.n_words + summands.cost) / saved, FEWEST_ROWS)
        saved[:-1] -= SECOND_PASS
        gain = saved.clip(0) * np.log(n / size / 2)
        best = gain.argmax()
        return np.sort(order[: best + 1 if gain[best] > 0 else 0]), size[best]

    def _descend(self, runs: Runs, children: Level, wanted: Mask) -> Runs | None:
        if not isinstance(children, Halves):
            return None
        above = np.full(len(children.parent), -1)
        above[runs.nodes] = self._places
        above = above.take(children.parents)  # per split: where its histogram is
        is_large = wanted & (children.sizes >= self._fewest_rows) & (above >= 0).repeat(2)
        is_large &= self._layout.summands.suit(children)
        large = is_large.nonzero()[0]
        if not self._pays(children.sizes.take(large).sum() * len(self._layout.columns)):
            return None
        splits = (is_large[::2] | is_large[1::2]).nonzero()[0]
        smaller = children.smaller.take(splits)
        n = len(splits)
        parents = self._sums
        self._sums = np.empty((len(parents), 2 * n, parents.shape[2]), np.int64)
        self._sums[:, :n] = 0
        sizes = children.sizes.take(smaller)
        self._add(children.parent, children.entries_of(smaller, sizes), sizes)
        for word, whole in zip(self._sums, parents, strict=True):
            whole.take(above.take(splits), axis=0, out=word[n:], mode="wrap")
            word[n:] -= word[:n]
        places = np.empty(len(children), np.int64)
        places[smaller], places[smaller ^ 1] = np.arange(2 * n).reshape(2, n)
        return self._find_runs(wanted.nonzero()[0].searchsorted(large), places.take(large))

    def _add(self, level: Level, entries: Ints, sizes: Ints) -> None:
        """Some stretches of entries, to the first histograms in turn."""
        summands = self._layout.summands
        C = self._bins.shape[1]
        n_words, n, B = self._sums.shape
        starts = np.arange(0, len(sizes) * B, B).repeat(sizes)
        for part in slices(len(entries), 2 * C):
            rows = level.row.take(entries[part])
            kind = level.kind.take(entries[part])
            bins = self._bins.take(rows, axis=0).ravel()
            counted = [(n_words - 1, np.ones_like(rows))] if n_words > summands.n_words else []
            for word, amount in *summands.of(level, rows, kind), *counted:
                cells = (starts[part] + word * (n * B)).repeat(C)
                cells += bins
                np.add.at(self._sums.ravel(), cells, amount.repeat(C))

    def _find_runs(self, nodes: Ints, places: Ints) -> Runs:
        """`places` says where the histogram of each of those nodes is."""
        sums = self._sums.reshape(len(self._sums), -1)
        self._places = places
        is_held = sums[0] != 0
        for word in sums[1:]:
            is_held |= word != 0
        held = is_held.nonzero()[0]
        bounds = held.searchsorted(places[:, None] * self._first[-1] + self._first)
        start = bounds[:, :-1].copy()
        totals = np.add.reduce(self._sums[:, :, : self._first[1]], axis=2).take(places, axis=1)
        n_cuts = bounds[:, 1:] - start - 1
        return Runs(self._layout, nodes, start, n_cuts, held, sums.take(held, axis=1), totals)
