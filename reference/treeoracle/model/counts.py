"""The class counts of many nodes."""

from __future__ import annotations

from collections.abc import Sequence
from dataclasses import dataclass
from functools import cached_property

import numpy as np

from ..exact.arrays import Ints
from ..exact.rationals import Amount
from .ranges import offsets, spans

MOST_COUNTS = 1 << 22  # trees with more entries, and 16 for each row, get `SummedCounts`


def room_for_counts(n_rows: int) -> int:
    """How many entries the counts of a tree on so many rows may have, and still be kept."""
    return MOST_COUNTS + 16 * n_rows


@dataclass(frozen=True)
class Counts:
    """An *entry* is one class in one node. Only classes that are present have one.

    With real weights, `count` and `total` hold Python's integers, and are in the `unit`.
    """

    first: Ints  # per node, and one more: where its entries start
    label: Ints  # per entry, ascending within a node
    count: Ints  # per entry
    unit: Amount = 1

    @staticmethod
    def tally(node: Ints, label: Ints, weight: Ints | None, n_nodes: int, K: int) -> Counts:
        """Count rows by node and class, of which there are K. No sum of weights may overflow."""
        place = node * K + label
        if n_nodes * K > 8 * len(place) + 1024:  # a cell for every class of every node is too many
            cells, place = np.unique(place, return_inverse=True)
        else:
            cells = np.arange(n_nodes * K)
        table = np.zeros(len(cells), np.int64 if weight is None else weight.dtype)
        np.add.at(table, place, 1 if weight is None else weight)
        used = np.flatnonzero(table)
        owner, present = np.divmod(cells[used], K)
        return Counts(offsets(np.bincount(owner, minlength=n_nodes)), present, table[used])

    @staticmethod
    def join(parts: Sequence[Counts], unit: Amount = 1) -> Counts:
        """The nodes of each part in turn."""
        fields = zip(*((part.n_classes, part.label, part.count) for part in parts), strict=True)
        n_classes, label, count = map(np.concatenate, fields)
        return Counts(offsets(n_classes), label, count, unit)

    @cached_property
    def n_classes(self) -> Ints:
        """How many classes each node has."""
        return self.first[1:] - self.first[:-1]

    @cached_property
    def node(self) -> Ints:
        """The node that each entry belongs to."""
        return np.arange(len(self.n_classes)).repeat(self.n_classes)

    @cached_property
    def total(self) -> Ints:
        """The sum of each node's counts."""
        total = np.zeros(len(self.n_classes), self.count.dtype)
        np.add.at(total, self.node, self.count)
        return total

    @cached_property
    def majority(self) -> Ints:
        """The first of each node's largest classes [leaf.vote]; -1 where nothing is counted."""
        most = np.zeros(len(self.n_classes), self.count.dtype)
        np.maximum.at(most, self.node, self.count)
        largest = np.flatnonzero(self.count == most[self.node])
        first_largest = largest.searchsorted(self.first[:-1])
        labels = np.append(self.label[largest], -1)  # the last nodes may have no entry
        return np.where(self.n_classes > 0, labels[first_largest], -1)

    def of(self, node: int) -> dict[int, Amount]:
        """The true weight of each class that is present."""
        entries = slice(self.first[node], self.first[node + 1])
        weights = [count * self.unit for count in self.count[entries].tolist()]
        return dict(zip(self.label[entries].tolist(), weights, strict=True))

    def weight(self, node: int) -> Amount:
        """The true weight of a node."""
        return int(self.total[node]) * self.unit

    def take(self, nodes: Ints) -> Counts:
        """The counts of these nodes alone, numbered afresh."""
        lengths = self.n_classes.take(nodes)
        entries = self.first.take(nodes)
        if (lengths != 1).any():
            entries = spans(entries, lengths)
        return Counts(
            offsets(lengths), self.label.take(entries), self.count.take(entries), self.unit
        )
