"""The class counts of many nodes."""

from __future__ import annotations

from collections.abc import Sequence
from dataclasses import dataclass
from functools import cached_property

import numpy as np

from ..spec.arrays import Ints
from .shape import offsets, spans


@dataclass(frozen=True)
class Counts:
    """Only classes that are present take up room."""

    first: Ints  # per node, and one more: where its entries start
    label: Ints  # per entry, ascending within a node
    count: Ints  # per entry

    @staticmethod
    def tally(node: Ints, label: Ints, weight: Ints | None, n_nodes: int, K: int) -> Counts:
        """Count rows by node and class. The weights sum exactly, being within 2^53."""
        keys = node * K + label
        if n_nodes * K <= 8 * len(keys) + 1024:
            table = np.bincount(keys, weight)
            present = table.nonzero()[0]
            counts = table[present]
        else:
            present, inverse = np.unique(keys, return_inverse=True)
            counts = np.bincount(inverse, weight)
            present, counts = present[counts != 0], counts[counts != 0]
        first = present.searchsorted(np.arange(0, (n_nodes + 1) * K, K))
        return Counts(first, present % K, counts.astype(np.int64, copy=False))

    @staticmethod
    def join(parts: Sequence[Counts]) -> Counts:
        return Counts(
            offsets(np.concatenate([part.n_classes for part in parts])),
            np.concatenate([part.label for part in parts]),
            np.concatenate([part.count for part in parts]),
        )

    @cached_property
    def n_classes(self) -> Ints:
        return self.first[1:] - self.first[:-1]

    @cached_property
    def node(self) -> Ints:
        """The node that each entry belongs to."""
        return np.arange(len(self.n_classes)).repeat(self.n_classes)

    @cached_property
    def total(self) -> Ints:
        running = offsets(self.count)[self.first]
        return running[1:] - running[:-1]

    @cached_property
    def majority(self) -> Ints:
        """The first of each node's largest classes [leaf.vote]; -1 where nothing is counted."""
        ranked = np.append(self.label[np.lexsort((-self.count, self.node))], -1)
        return np.where(self.n_classes > 0, ranked[self.first[:-1]], -1)

    def of(self, node: int) -> dict[int, int]:
        entries = slice(self.first[node], self.first[node + 1])
        return dict(zip(self.label[entries].tolist(), self.count[entries].tolist(), strict=True))

    def take(self, nodes: Ints) -> Counts:
        lengths = self.n_classes[nodes]
        entries = spans(self.first[nodes], lengths)
        return Counts(offsets(lengths), self.label[entries], self.count[entries])

    def dense(self, nodes: Ints, K: int) -> Ints:
        """A row of K counts for each of these nodes."""
        chosen, table = self.take(nodes), np.zeros((len(nodes), K), np.int64)
        table[chosen.node, chosen.label] = chosen.count
        return table
