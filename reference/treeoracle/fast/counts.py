"""Forms of `Counts` that are quicker while a tree grows."""

from __future__ import annotations

from collections.abc import Sequence
from functools import cached_property

import numpy as np

from ..exact.arrays import Floats, Ints
from ..model.counts import Counts
from ..model.ranges import offsets, range_sums, spans
from ..model.shape import Shape
from ..model.shares import ratios


def within(counts: Counts, label: Ints, weight: Ints, start: Ints, stop: Ints) -> Counts:
    """Those of some ranges of rows. Each has no class but those of one node of `counts`."""
    keys = np.sort(label * len(label) + np.arange(len(label)))
    ends = (
        keys.searchsorted(counts.label * len(label) + own[counts.node]) for own in (start, stop)
    )
    count = range_sums(weight.take(keys % len(label)), *ends)
    used = (count != 0).nonzero()[0]
    return Counts(used.searchsorted(counts.first), counts.label.take(used), count.take(used))


def joined(parts: Sequence[Counts]) -> Counts:
    """Whole counts only."""
    if len(tables := [own.table for own in parts if isinstance(own, CountTable)]) == len(parts):
        return CountTable(np.concatenate(tables, axis=1))
    return Counts(
        offsets(np.concatenate([part.n_classes for part in parts])),
        np.concatenate([part.label for part in parts]),
        np.concatenate([part.count for part in parts]),
    )


class CountTable(Counts):
    """Whole counts of a few classes, with a place for each. The other form is made on demand."""

    def __init__(self, table: Ints) -> None:
        self.table = table  # (classes, nodes)

    @staticmethod
    def tally(node: Ints, label: Ints, weight: Ints | None, n_nodes: int, K: int) -> CountTable:
        table = np.zeros(K * n_nodes, np.int64)
        np.add.at(table, label * n_nodes + node if K > 1 else node, 1 if weight is None else weight)
        return CountTable(table.reshape(K, n_nodes))

    def take(self, nodes: Ints) -> CountTable:
        return CountTable(self.table.take(nodes, axis=1))

    def dense_shares(self, nodes: Ints, K: int) -> Floats:
        table = np.zeros((K, len(nodes)))
        table[: len(self.table)] = ratios(self.table.take(nodes, axis=1), self.total.take(nodes))
        return table.T

    @cached_property
    def _present(self) -> tuple[Ints, Ints, Ints]:
        by_node = self.table.T.ravel()
        cells = (by_node != 0).nonzero()[0]
        node = cells // len(self.table)
        return node, cells - node * len(self.table), by_node.take(cells)

    first = cached_property(lambda self: offsets(self.n_classes))
    node = cached_property(lambda self: self._present[0])
    label = cached_property(lambda self: self._present[1])
    count = cached_property(lambda self: self._present[2])
    n_classes = cached_property(lambda self: np.add.reduce(self.table != 0))
    total = cached_property(lambda self: np.add.reduce(self.table))
    majority = cached_property(lambda self: self.table.argmax(axis=0) - (self.total == 0))


class Subtrees:
    """Some rows in such an order that those of each node of a tree lie together."""

    def __init__(self, shape: Shape, leaf: Ints) -> None:
        """`leaf` is per row."""
        self.sizes = np.bincount(leaf, minlength=len(shape))
        self.start = np.zeros(len(shape), int)
        generations = []
        nodes = np.zeros(1, np.int64)
        while len(edges := spans(shape.first.take(nodes), shape.fan.take(nodes))):
            generations.append((shape.owner.take(edges), nodes := shape.child.take(edges)))
        for parents, children in reversed(generations):
            np.add.at(self.sizes, parents, self.sizes.take(children))
        # Within its parent, a child's rows start where those of the children on its left end.
        before = offsets(self.sizes.take(shape.child))
        self.start[shape.child] = before[:-1] - before[shape.first[shape.owner]]
        for parents, children in generations:
            self.start[children] += self.start.take(parents)
        self.order = self.start.take(leaf).argsort()
        self.stop = self.start + self.sizes
