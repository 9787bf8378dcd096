"""The ways to part the rows of a node: cuts between its values, and groups of nominal values."""

from functools import cached_property

import numpy as np

from ...spec.arrays import Floats, Ints, Mask
from .nodes import Basis, Reached


class Cuts:
    """Every candidate cut of a node, or of `only` one feature, as in [missing.candidates].

    A run is the rows that share one value of one feature, or all lack it. Cut i follows the run
    `run[i]`. Where it parts the present values from the missing ones, b is infinite.
    """

    def __init__(self, node: Reached, only: int | None = None) -> None:
        data = node.table[node.rows] if only is None else node.table[node.rows, only, None]
        n_rows, columns = len(node.rows), data.T
        order = columns.argsort(kind="stable")
        x = np.take_along_axis(columns, order, axis=1)
        is_missing, is_new = np.isnan(x), np.ones(x.shape, bool)
        is_new[:, 1:] = (x[:, 1:] != x[:, :-1]) & ~is_missing[:, :-1]
        starts, n_missing = np.flatnonzero(is_new), is_missing.sum(axis=1)

        self.node, self._places, self._group = node, order.ravel(), is_new.cumsum() - 1
        self._column = starts // n_rows
        self._runs: dict[tuple[Basis, bool], Floats] = {}
        self._children: dict[tuple[Basis, bool, bool], Floats] = {}
        self.run_feature: Ints = (only or 0) + self._column
        self.run_value: Floats = x.ravel()[starts]
        self.run_rows: Ints = np.diff(starts, append=x.size)

        run = np.flatnonzero(starts[1:] % n_rows)
        again = run[(n_missing[self._column[run]] > 0) & ~np.isnan(self.run_value[run + 1])]
        sweep = np.append(2 * self._column[run], 2 * self._column[again] + 1)
        in_order = sweep.argsort(kind="stable")
        self.run: Ints = np.append(run, again)[in_order]
        self._sweep, after = sweep[in_order], starts[self.run + 1]
        self.feature: Ints = self.run_feature[self.run]
        self.a: Floats = self.run_value[self.run]
        self.b: Floats = np.fmin(self.run_value[self.run + 1], np.inf)
        self.by_presence: Mask = np.isinf(self.b)
        self.missing_left: Mask = self._sweep % 2 == 1
        self.rows_missing: Ints = n_missing[self._sweep // 2]
        self.rows_left: Ints = after % n_rows + self.rows_missing * self.missing_left
        self.rows_right: Ints = n_rows - self.rows_left
        labels = (node.labels if node.targets is None else node.targets)[self._places]
        self.label_changes: Mask = labels[after - 1] != labels[after]

    def runs(self, basis: Basis = Basis.CLASSES, weighted: bool = True) -> Floats:
        """The `Sums` of each run."""
        if (key := (basis, weighted)) not in self._runs:
            self._runs[key] = self.node.tally(basis, weighted, self._places, self._group)
        return self._runs[key]

    def children(self, basis: Basis, weighted: bool, with_missing: bool = True) -> Floats:
        """The `Sums` by side and cut. Each side is added up from its own end: nothing cancels."""
        if (key := (basis, weighted, with_missing)) not in self._children:
            runs, column, lacks = self.runs(basis, weighted), self._column, np.isnan(self.run_value)
            rank = np.arange(len(column)) - column.searchsorted(column)
            table = np.zeros((column[-1] + 1, rank.max() + 1, runs.shape[1]))
            table[column, rank] = runs
            table[column[lacks], rank[lacks]] = 0
            own, last = column[self.run], rank[self.run]
            left = table.cumsum(axis=1)[own, last]
            sides = np.stack([left, table[:, ::-1].cumsum(axis=1)[own, -2 - last]])
            if with_missing and len(cut := self.rows_missing.nonzero()[0]):
                last_run = column.searchsorted(own[cut], "right") - 1
                sides[1 - self.missing_left[cut], cut] += runs[last_run]
            self._children[key] = sides
        return self._children[key]

    @cached_property
    def sizes(self) -> Floats:
        return np.asarray(self.children(Basis.CLASSES, True).sum(axis=-1))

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
        """Each one's mean target, or its share of the node's first class [subset.ordering]."""
        node = self.cuts.node
        if node.targets is None:
            counts = self.sums(Basis.CLASSES, weighted)
            return np.asarray(counts[:, node.labels.min()] / counts.sum(axis=1))
        k, _, _, y, _ = self.sums(Basis.MOMENTS, weighted).T
        return np.asarray(y / k)
