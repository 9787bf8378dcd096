"""The class counts of many nodes."""

from __future__ import annotations

import math
from collections.abc import Sequence
from dataclasses import dataclass
from functools import cached_property

import numpy as np

from ..exact.arrays import Floats, Ints
from ..exact.rationals import Amount
from .shape import Shape, offsets, spans

MOST_COUNTS = 1 << 22  # trees with more entries, and 16 for each row, get `SummedCounts`


def room_for_counts(n_rows: int) -> int:
    return MOST_COUNTS + 16 * n_rows


def nearest(amount: Amount) -> float:
    """The nearest binary64, or an infinity beyond their range."""
    try:
        return float(amount)
    except OverflowError:
        return math.inf if amount > 0 else -math.inf


def ratios(above: Ints, below: Ints) -> Floats:
    """Quotients of counts, correctly rounded. What has nothing below has nothing above."""
    return np.asarray(above / np.maximum(below, 1), np.float64)


def widened(wholes: Ints, n: int) -> Ints:
    """As Python's integers, if a sum of n of them could overflow."""
    fits = wholes.dtype != object and int(abs(wholes).max(initial=0)) * n < 2**63
    return wholes if fits else wholes.astype(object, copy=False)


def range_sums(wholes: Ints, start: Ints, stop: Ints) -> Ints:
    """Exactly. A running sum may wrap round, which leaves its differences right."""
    sums = offsets(widened(wholes, int((stop - start).max(initial=0))))
    return sums.take(stop) - sums.take(start)


@dataclass(frozen=True)
class Counts:
    """Only classes that are present take up room.

    With real weights, `count` and `total` hold Python's integers, and are in the `unit`.
    """

    first: Ints  # per node, and one more: where its entries start
    label: Ints  # per entry, ascending within a node
    count: Ints  # per entry
    unit: Amount = 1

    @staticmethod
    def tally(node: Ints, label: Ints, weight: Ints | None, n_nodes: int, K: int) -> Counts:
        """Count rows by node and class. No sum of the weights may overflow."""
        keys, cells = node * K + label if K > 1 else node, None
        if n_nodes * K > 8 * len(keys) + 1024:
            cells, keys = np.unique(keys, return_inverse=True)
        size = n_nodes * K if cells is None else len(cells)
        table = np.zeros(size, np.int64 if weight is None else weight.dtype)
        np.add.at(table, keys, 1 if weight is None else weight)
        used = (table != 0).nonzero()[0]
        present = used if cells is None else cells.take(used)
        owner = present // K
        first = offsets(np.bincount(owner, minlength=n_nodes))
        return Counts(first, present - owner * K, table.take(used))

    def within(self, label: Ints, weight: Ints, start: Ints, stop: Ints) -> Counts:
        """Those of some ranges of rows, each of which has no class but those of one node here."""
        keys = np.sort(label * len(label) + np.arange(len(label)))
        ends = (
            keys.searchsorted(self.label * len(label) + own[self.node]) for own in (start, stop)
        )
        count = range_sums(weight.take(keys % len(label)), *ends)
        used = (count != 0).nonzero()[0]
        return Counts(used.searchsorted(self.first), self.label.take(used), count.take(used))

    @staticmethod
    def join(parts: Sequence[Counts]) -> Counts:
        """Whole counts only."""
        if len(tables := [own.table for own in parts if isinstance(own, CountTable)]) == len(parts):
            return CountTable(np.concatenate(tables, axis=1))
        return Counts(
            offsets(np.concatenate([part.n_classes for part in parts])),
            np.concatenate([part.label for part in parts]),
            np.concatenate([part.count for part in parts]),
        )

    @property
    def size(self) -> int:
        """About how much room they take."""
        return len(self.label)

    @cached_property
    def n_classes(self) -> Ints:
        return self.first[1:] - self.first[:-1]

    @cached_property
    def node(self) -> Ints:
        """The node that each entry belongs to."""
        return np.arange(len(self.n_classes)).repeat(self.n_classes)

    @cached_property
    def total(self) -> Ints:
        total = np.zeros(len(self.n_classes), self.count.dtype)
        np.add.at(total, self.node, self.count)
        return total

    @cached_property
    def majority(self) -> Ints:
        """The first of each node's largest classes [leaf.vote]; -1 where nothing is counted."""
        most = np.zeros(len(self.n_classes), self.count.dtype)
        np.maximum.at(most, self.node, self.count)
        largest = (self.count == most.take(self.node)).nonzero()[0]
        first = np.append(self.label.take(largest), -1).take(largest.searchsorted(self.first[:-1]))
        return np.where(self.n_classes > 0, first, -1)

    def of(self, node: int) -> dict[int, Amount]:
        """The true weight of each class that is present."""
        entries = slice(self.first[node], self.first[node + 1])
        counts = self.count[entries].tolist()
        weights = counts if self.unit == 1 else [count * self.unit for count in counts]
        return dict(zip(self.label[entries].tolist(), weights, strict=True))

    def of_no_rows(self) -> Counts:
        """Those of one empty node, in the same form."""
        return Counts(np.zeros(2, np.int64), *np.zeros((2, 0), np.int64))

    def weight(self, node: int) -> Amount:
        return int(self.total[node]) * self.unit

    def take(self, nodes: Ints) -> Counts:
        lengths, entries = self.n_classes.take(nodes), self.first.take(nodes)
        if not (lengths == 1).all():
            entries = spans(entries, lengths)
        return Counts(
            offsets(lengths), self.label.take(entries), self.count.take(entries), self.unit
        )

    def shares(self, nodes: Ints) -> tuple[Ints, Ints, Floats]:
        """For each class of each of these nodes: the node's place, the class, and its share."""
        chosen = self.take(nodes)
        return chosen.node, chosen.label, ratios(chosen.count, chosen.total.take(chosen.node))

    def dense_shares(self, nodes: Ints, K: int) -> Floats:
        """A row of K shares for each of these nodes."""
        (place, label, share), table = self.shares(nodes), np.zeros((len(nodes), K))
        table[place, label] = share
        return table

    def dense(self, nodes: Ints, K: int) -> Ints:
        """A row of K counts for each of these nodes."""
        chosen = self.take(nodes)
        table = np.zeros((len(nodes), K), chosen.count.dtype)
        table[chosen.node, chosen.label] = chosen.count
        return table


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

    def of_no_rows(self) -> CountTable:
        return CountTable(np.zeros((len(self.table), 1), np.int64))

    def dense_shares(self, nodes: Ints, K: int) -> Floats:
        table = np.zeros((K, len(nodes)))
        table[: len(self.table)] = ratios(self.table.take(nodes, axis=1), self.total.take(nodes))
        return table.T

    @property
    def size(self) -> int:
        return len(self.table[0])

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
        """`leaf` is per row. A wrong tree may leave a row at a split."""
        self.sizes, self.start = np.bincount(leaf, minlength=len(shape)), np.zeros(len(shape), int)
        generations, nodes = [], np.zeros(1, np.int64)
        while len(edges := spans(shape.first.take(nodes), shape.fan.take(nodes))):
            generations.append((shape.owner.take(edges), nodes := shape.child.take(edges)))
        for parents, children in reversed(generations):
            np.add.at(self.sizes, parents, self.sizes.take(children))
        # The leaves go from left to right, and a node's own rows come before its children's.
        before = offsets(self.sizes.take(shape.child))
        self.start[shape.child] = before[:-1] + (self.sizes - before[shape.first[1:]])[shape.owner]
        for parents, children in generations:
            self.start[children] += self.start.take(parents)
        self.order, self.stop = self.start.take(leaf).argsort(), self.start + self.sizes


class SummedCounts(Counts):
    """Those of a whole tree, tallied from its rows whenever some are asked for.

    A deep tree with about as many classes as rows has rows^2 / 2 counts. Only `label` and `count`
    hold them all at once, so ask through `of`, `take` and `dense`.
    """

    def __init__(self, shape: Shape, leaf: Ints, label: Ints, weight: Ints) -> None:
        """`leaf`, `label` and `weight` are per row."""
        rows = Subtrees(shape, leaf)
        self._starts, self._sizes = rows.start, rows.sizes
        self._label, self._weight = label[rows.order], weight[rows.order]

    def take(self, nodes: Ints) -> Counts:
        rows = spans(self._starts[nodes], self._sizes[nodes])
        node, label = np.arange(len(nodes)).repeat(self._sizes[nodes]), self._label[rows]
        return Counts.tally(node, label, self._weight[rows], len(nodes), label.max(initial=0) + 1)

    def of(self, node: int) -> dict[int, Amount]:
        return self.take(np.array([node])).of(0)

    def _gathered(self, field: str) -> Ints:
        parts = np.array_split(np.arange(len(self._sizes)), 1 + self._sizes.sum() // 2**18)
        return np.concatenate([getattr(self.take(nodes), field) for nodes in parts])

    first = cached_property(lambda self: offsets(self.n_classes))
    label = cached_property(lambda self: self._gathered("label"))
    count = cached_property(lambda self: self._gathered("count"))
    n_classes = cached_property(lambda self: self._gathered("n_classes"))
    total = cached_property(lambda self: self._gathered("total"))
    majority = cached_property(lambda self: self._gathered("majority"))
