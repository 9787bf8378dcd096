"""Class counts in the forms that are quickest while a tree grows."""

from __future__ import annotations

from collections.abc import Sequence
from functools import cached_property

import numpy as np

from ...exact.arrays import Ints
from ...model.counts import Counts
from ...model.ranges import offsets, range_sums


class CountTable(Counts):
    """Whole counts of a few classes, with a place for each. The other form is made on demand."""

    def __init__(self, table: Ints) -> None:
        self.table = table  # (classes, nodes)

    @staticmethod
    def tally(node: Ints, label: Ints, weight: Ints | None, n_nodes: int, K: int) -> CountTable:
        table = np.zeros(K * n_nodes, np.int64)
        np.add.at(table, label * n_nodes + node, 1 if weight is None else weight)
        return CountTable(table.reshape(K, n_nodes))

    def take(self, nodes: Ints) -> CountTable:
        return CountTable(self.table.take(nodes, axis=1))

    @cached_property
    def _cells(self) -> Ints:
        """Those that are not 0, numbered node by node."""
        return np.flatnonzero(self.table.T != 0)

    first = cached_property(lambda self: offsets(self.n_classes))
    node = cached_property(lambda self: self._cells // len(self.table))
    label = cached_property(lambda self: self._cells - self.node * len(self.table))
    count = cached_property(lambda self: self.table.T.take(self._cells))
    n_classes = cached_property(lambda self: np.add.reduce(self.table != 0))
    total = cached_property(lambda self: np.add.reduce(self.table))
    majority = cached_property(lambda self: self.table.argmax(axis=0) - (self.total == 0))


def all_counts(parts: Sequence[Counts]) -> Counts:
    """The nodes of each part in turn, in a table if all parts are."""
    tables = [part.table for part in parts if isinstance(part, CountTable)]
    if len(tables) == len(parts):
        return CountTable(np.concatenate(tables, axis=1))
    return Counts.join(parts)


def within(counts: Counts, label: Ints, weight: Ints, start: Ints, stop: Ints) -> Counts:
    """Those of some ranges of rows. Each has no class but those of its own node of `counts`.

    Sorted by class and then by place, the rows of one class in one range are a range again.
    """
    n = len(label)
    keys = np.sort(label * n + np.arange(n))
    ends = (keys.searchsorted(counts.label * n + end[counts.node]) for end in (start, stop))
    count = range_sums(weight[keys % n], *ends)
    used = np.flatnonzero(count != 0)
    return Counts(used.searchsorted(counts.first), counts.label[used], count[used])
