"""What the rows of each value add up to in the large nodes, which spares sorting them.

Most splits are lopsided. So only the rows of the smaller child are added up, and the larger child
gets what is left of its parent's histogram.
"""

import numpy as np

from ...exact.arrays import Ints, Mask
from ...model.ranges import offsets
from ...model.shape import Shape
from ..rows.arrays import places_within, slices
from ..rows.halves import smaller_halves
from ..rows.levels import Level
from .runs import Layout, Runs
from .summands import Summands

# Costs, in units of that of sorting one row by one feature.
ADDING = 0.15  # a row of a node, in one column of its histogram
SECOND_PASS = 1.5  # a row of a node that has a histogram, if other columns are sorted
PER_LEVEL = 50_000  # keeping any histograms
FEWEST_ROWS = 8  # of a node that has one


class Histograms:
    """They follow some trees down from their roots, for as long as they pay."""

    def __init__(self, roots: Level, summands: type[Summands] | None) -> None:
        self._table = roots.table
        self._summands = None if roots.options.nominal else summands
        share_searched = min(1, roots.options.features_to_try(self._table.D) / self._table.D)
        self._saving = share_searched - ADDING  # on each cell
        self._runs: Runs | None = None

    def follow(self, splits: Shape, level: Level, wanted: Mask) -> Runs | None:
        """The runs of `level.only(wanted)`. Ask at each depth, with the splits that led there."""
        if level.depth == 0:
            self._runs = self._start(level.only(wanted))
        elif self._runs is not None:
            self._runs = self._descend(self._runs, splits, level, wanted)
        return self._runs

    def _pays(self, n_cells: int) -> bool:
        return self._saving * n_cells >= PER_LEVEL

    def _start(self, roots: Level) -> Runs | None:
        table = self._table
        if self._summands is None or not self._pays(roots.sizes.sum() * table.D):
            return None
        summands = self._summands(roots)
        columns, self._fewest_rows = self._plan(summands, roots.sizes.min())
        if len(columns) == 0 or not summands.are_precise:
            return None
        n_values = table.highest[columns] + 1
        self._layout = Layout(summands, columns, places_within(n_values))
        self._first = offsets(n_values)  # the first bin of each column, and one more
        n_bins = self._first[-1]
        first = self._first[:-1, None].astype(np.min_scalar_type(n_bins))
        self._bins = (table.ranks[columns] + first).T.copy()  # (rows, columns)
        n_words = summands.n_words + (roots.options.min_samples_leaf > 1)
        self._sums = np.zeros((n_words, len(roots), n_bins), np.int64)
        self._add(roots)
        return self._find_runs(np.arange(len(roots)), np.arange(len(roots)))

    def _plan(self, summands: Summands, n: int) -> tuple[Ints, float]:
        """The columns that save the most, and the size of a node from which they do.

        The choices are the column with the fewest values, the two with the fewest, and so on. A
        row passes through about log(n / size) nodes of that size or more.
        """
        order = self._table.highest.argsort()
        n_bins = (self._table.highest[order] + 1).cumsum()
        saved = np.arange(1, self._table.D + 1) * self._saving
        size = np.maximum(n_bins * (summands.n_words + summands.cost) / saved, FEWEST_ROWS)
        saved[:-1] -= SECOND_PASS
        gain = saved.clip(0) * np.log(n / size / 2)
        best = gain.argmax()
        return np.sort(order[: best + 1 if gain[best] > 0 else 0]), size[best]

    def _descend(self, runs: Runs, splits: Shape, children: Level, wanted: Mask) -> Runs | None:
        above = np.full(len(splits), -1)
        above[runs.nodes] = self._places
        above = above[splits.owner]  # per child: where its parent's histogram is
        is_large = wanted & (children.sizes >= self._fewest_rows) & (above >= 0)
        is_large &= self._layout.summands.suit(children)
        large = np.flatnonzero(is_large)
        if not self._pays(children.sizes[large].sum() * len(self._layout.columns)):
            return None
        smaller = smaller_halves(children)[is_large[::2] | is_large[1::2]]
        n = len(smaller)
        parents = self._sums
        self._sums = np.empty((len(parents), 2 * n, parents.shape[2]), np.int64)
        self._sums[:, :n] = 0
        self._add(children.take(smaller))
        for word, whole in zip(self._sums, parents, strict=True):
            whole.take(above[smaller], axis=0, out=word[n:], mode="wrap")
            word[n:] -= word[:n]
        places = np.empty(len(children), np.int64)
        places[np.append(smaller, smaller ^ 1)] = np.arange(2 * n)
        return self._find_runs(np.flatnonzero(is_large[wanted]), places[large])

    def _add(self, level: Level) -> None:
        """The rows of these nodes, to the first histograms in turn."""
        n_words, n_nodes, n_bins = self._sums.shape
        n_columns = self._bins.shape[1]
        added = self._layout.summands.of(level)
        if level.options.min_samples_leaf > 1:
            added.append((n_words - 1, np.ones_like(level.row)))
        placed = [((level.node + word * n_nodes) * n_bins, amount) for word, amount in added]
        for part in slices(len(level.row), 2 * n_columns):
            bins = self._bins.take(level.row[part], axis=0).ravel()
            for start, amount in placed:
                cells = start[part].repeat(n_columns)
                cells += bins
                np.add.at(self._sums.ravel(), cells, amount[part].repeat(n_columns))

    def _find_runs(self, nodes: Ints, places: Ints) -> Runs:
        """`places` says where the histogram of each of those nodes is."""
        self._places = places
        sums = self._sums.reshape(len(self._sums), -1)
        held = np.flatnonzero((sums != 0).any(axis=0))
        bounds = held.searchsorted(places[:, None] * self._first[-1] + self._first)
        start = bounds[:, :-1].copy()
        totals = self._sums[:, :, : self._first[1]].sum(axis=2)[:, places]  # of the first column
        n_cuts = bounds[:, 1:] - start - 1
        return Runs(self._layout, nodes, start, n_cuts, held, sums.take(held, axis=1), totals)
