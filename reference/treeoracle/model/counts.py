"""The class counts of many nodes."""

from __future__ import annotations

from dataclasses import dataclass
from functools import cached_property

import numpy as np

from ..exact.arrays import Floats, Ints
from ..exact.rationals import Amount
from .ranges import offsets, spans

MOST_COUNTS = 1 << 22  # trees with more entries, and 16 for each row, get `SummedCounts`


def room_for_counts(n_rows: int) -> int:
    return MOST_COUNTS + 16 * n_rows


def ratios(above: Ints, below: Ints) -> Floats:
    """Quotients of counts, correctly rounded. What has nothing below has nothing above."""
    return np.asarray(above / np.maximum(below, 1), np.float64)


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
