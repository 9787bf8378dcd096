"""The ways to part the rows of a node: cuts between its values, and groups of nominal values."""

from functools import cached_property

import numpy as np

from ...exact.arrays import Floats, Ints, Mask
from .nodes import Basis, Reached


class Cuts:
    """Every candidate cut of a node, or of `only` one feature, as in [missing.candidates].

    A run is the rows that share one value of one feature, or all lack it. Cut i follows the run
    `run[i]`. Where it parts the present values from the missing ones, b is infinite.
    """

    def __init__(self, node: Reached, only: int | None = None) -> None:
        data = node.table[node.rows] if only is None else node.table[node.rows, only, None]
        self.node, self._columns, n_rows = node, np.ascontiguousarray(data.T), len(node.rows)
        x = np.sort(self._columns)
        is_missing, is_new = np.isnan(x), np.ones(x.shape, bool)
        is_new[:, 1:] = (x[:, 1:] != x[:, :-1]) & ~is_missing[:, :-1]
        starts, n_missing = np.flatnonzero(is_new), is_missing.sum(axis=1)

        self._is_new, self._column = is_new, starts // n_rows
        self._runs: dict[tuple[Basis, bool], Floats] = {}
        self._children: dict[tuple[Basis, bool, bool], Floats] = {}
        self.run_feature: Ints = (only or 0) + self._column
        self.run_value: Floats = x.ravel()[starts]
        self.run_rows: Ints = np.diff(starts, append=x.size)

        self.run: Ints = np.flatnonzero(self._column[1:] == self._column[:-1])
        self._sweep = 2 * self._column[self.run]  # odd where the missing values go left
        if n_missing.any():
            again = (n_missing[self._sweep // 2] > 0) & ~np.isnan(self.run_value[self.run + 1])
            sweep = np.append(self._sweep, self._sweep[again] + 1)
            order = sweep.argsort(kind="stable")
            self.run, self._sweep = np.append(self.run, self.run[again])[order], sweep[order]
        column, self._after = self._sweep >> 1, starts[self.run + 1]
        self.feature: Ints = (only or 0) + column
        self.a: Floats = self.run_value[self.run]
        self.b: Floats = np.fmin(self.run_value[self.run + 1], np.inf)
        self.by_presence: Mask = np.isnan(self.run_value[self.run + 1])
        self.missing_left: Mask = self._sweep & 1 == 1
        self.rows_missing: Ints = n_missing[column]
        self.rows_left: Ints = self._after - column * n_rows + self.rows_missing * self.missing_left
        self.rows_right: Ints = n_rows - self.rows_left
        self.rows_smaller: Ints = np.minimum(self.rows_left, self.rows_right)

    @cached_property
    def label_changes(self) -> Mask:
        """Between the two rows beside each cut, after a stable sort."""
        node, order = self.node, self._columns.argsort(kind="stable").ravel()
        labels = (node.labels if node.targets is None else node.targets)[order]
        return np.asarray(labels[self._after - 1] != labels[self._after])

    def runs(self, basis: Basis = Basis.CLASSES, weighted: bool = True) -> Floats:
        """The `Sums` of each run."""
        if (key := (basis, weighted)) not in self._runs:
            order, run = self._columns.argsort().ravel(), self._is_new.cumsum() - 1
            self._runs[key] = self.node.tally(basis, weighted, order, run)
        return self._runs[key]

    def children(
        self, basis: Basis, weighted: bool, some: Ints, with_missing: bool = True
    ) -> Floats:
        """The `Sums` of some cuts, by side. In memory the last axis comes first, for speed."""
        if (key := (basis, weighted, with_missing)) not in self._children:
            self._children[key] = self._sides(self.runs(basis, weighted).T, with_missing)
        return self._children[key].take(some, axis=2).transpose(1, 2, 0)

    def _sides(self, runs: Floats, with_missing: bool) -> Floats:
        """Each side is added up from its own end, so that nothing cancels."""
        column, n_runs = self._column, np.bincount(self._column)
        ends, width = n_runs.cumsum(), n_runs.max()
        place = np.arange(len(column)) + (np.arange(len(ends)) * width - ends + n_runs)[column]
        flat = np.zeros((len(runs), len(ends) * width))
        flat[:, place] = runs
        flat[:, place[np.isnan(self.run_value)]] = 0
        table, last = flat.reshape(len(runs), -1, width), place[self.run]
        left = table.cumsum(axis=2).reshape(flat.shape).take(last, axis=1)
        right = table[:, ::-1, ::-1].cumsum(axis=2).reshape(flat.shape).take(-2 - last, axis=1)
        sides = np.stack([left, right], axis=1)
        if len(cut := (self.rows_missing if with_missing else self.by_presence).nonzero()[0]):
            sides[:, 1 - self.missing_left[cut], cut] += runs[:, ends[self._sweep[cut] >> 1] - 1]
        return sides

    @cached_property
    def sizes(self) -> Floats:
        return np.asarray(self.children(Basis.CLASSES, True, np.arange(len(self.a))).sum(axis=-1))

    def outermost(self, among: Mask, end: int) -> Mask:
        """The first (`end` is 0) or last (-1) of these thresholds, by feature and missing side."""
        places = (among & ~self.by_presence).nonzero()[0]
        changes = np.diff(self._sweep[places], prepend=-1, append=-1) != 0
        found = np.zeros(len(among), bool)
        found[places[changes[1:] if end else changes[:-1]]] = True
        return found

    def alone(self, among: Mask) -> Mask:
        return self.outermost(among, 0) & self.outermost(among, -1)


class Values:
    """Those of a nominal feature in a node. A partition is a row that marks one side's values."""

    def __init__(self, cuts: Cuts, j: int) -> None:
        self.cuts, self._own = cuts, slice(*cuts.run_feature.searchsorted([j, j + 1]))
        self.ranks, self.rows = cuts.run_value[self._own], cuts.run_rows[self._own]

    def __len__(self) -> int:
        return len(self.ranks)

    def sums(self, basis: Basis, weighted: bool = True) -> Floats:
        return self.cuts.runs(basis, weighted)[self._own]

    def every_partition(self) -> Mask:
        numbers = np.arange(1, 2 ** len(self) - 1, 2)
        return np.asarray(numbers[:, None] >> np.arange(len(self)) & 1 == 1)

    def along(self, key: Floats) -> Mask:
        """The partitions that cut the values when they are sorted by this key."""
        return np.asarray(key.argsort(kind="stable").argsort() < np.arange(1, len(self))[:, None])

    def means(self, weighted: bool = True) -> Floats:
        """Each one's mean target, or its share of the node's last class [subset.ordering]."""
        node = self.cuts.node
        if node.targets is None:
            counts = self.sums(Basis.CLASSES, weighted)
            return np.asarray(counts[:, node.labels.max()] / counts.sum(axis=1))
        k, _, _, y, _ = self.sums(Basis.MOMENTS, weighted).T
        return np.asarray(y / k)
