"""Trees as flat arrays: the form that is grown quickly, stored, judged and shown."""

from __future__ import annotations

from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass, field
from functools import cached_property
from typing import Any

import numpy as np

from .spec.node import Box, Floats, Ints

LEAF = -1  # the feature of a node that has no split


def offsets(lengths: Ints) -> Ints:
    """Where each of some back-to-back runs starts, and last where they end."""
    result = np.zeros(len(lengths) + 1, np.int64)
    np.add.accumulate(lengths, out=result[1:])
    return result


def spans(starts: Ints, lengths: Ints) -> Ints:
    """The indices of several runs, back to back."""
    ends = offsets(lengths)
    return np.asarray((starts - ends[:-1]).repeat(lengths) + np.arange(ends[-1]))


@dataclass(frozen=True)
class Shape:
    """The splits of some nodes. Node i owns the edges from `first[i]` up to `first[i + 1]`."""

    feature: Ints  # per node
    threshold: Floats  # per node; NaN unless the split is numeric
    first: Ints  # per node, and one more
    child: Ints  # per edge
    value: Ints  # per edge: the rank of its nominal value, or -1

    def __len__(self) -> int:
        return len(self.feature)

    @cached_property
    def fan(self) -> Ints:
        """The number of children of each node."""
        return self.first[1:] - self.first[:-1]

    @cached_property
    def owner(self) -> Ints:
        """The node that each edge leaves."""
        return np.arange(len(self)).repeat(self.fan)

    @cached_property
    def branch(self) -> Ints:
        """Each edge's place among those of its node: 0 for left and 1 for right."""
        return np.arange(len(self.child)) - self.first[self.owner]

    @cached_property
    def parent_edge(self) -> Ints:
        """The edge that leads to each node of a whole tree; -1 for the root."""
        edges = np.full(len(self), -1)
        edges[self.child] = np.arange(len(self.child))
        return edges

    @cached_property
    def depth(self) -> int:
        return sum(1 for _ in self.generations()) - 1

    def children(self, node: int) -> list[int]:
        children: list[int] = self.child[self.first[node] : self.first[node + 1]].tolist()
        return children

    def path(self, node: int, most: int | None = None) -> list[int]:
        """The edges from the root down to a node, or the last `most` of them."""
        edges: list[int] = []
        while node != 0 and len(edges) != most:
            edges.append(int(self.parent_edge[node]))
            node = int(self.owner[edges[-1]])
        return edges[::-1]

    def take(self, nodes: Ints) -> Shape:
        """The splits of these nodes alone. `child` keeps the tree's numbers."""
        fan = self.fan[nodes]
        edges = spans(self.first[nodes], fan)
        tests = self.feature[nodes], self.threshold[nodes]
        return Shape(*tests, offsets(fan), self.child[edges], self.value[edges])

    def generations(self) -> Iterator[tuple[Ints, Shape]]:
        """The nodes of each depth in turn, with their splits."""
        nodes = np.zeros(1, np.int64)
        while len(nodes):
            splits = self.take(nodes)
            yield nodes, splits
            nodes = splits.child

    def follow(self, nodes: Ints, x: Floats) -> Ints:
        """The edge that each value takes from its node; -1 for an unseen nominal value."""
        threshold = self.threshold.take(nodes)
        edges = self.first.take(nodes) + (x > threshold)  # [threshold.left]
        if self._nominal_edges is not None:
            keys, targets = self._nominal_edges
            at = np.flatnonzero(np.isnan(threshold))
            wanted = x[at].astype(np.int64) * len(self) + nodes[at]
            found = keys.searchsorted(wanted).clip(max=len(keys) - 1)
            edges[at] = np.where(keys[found] == wanted, targets[found], -1)
        return edges

    @cached_property
    def _nominal_edges(self) -> tuple[Ints, Ints] | None:
        edges = (self.value >= 0).nonzero()[0]
        if len(edges) == 0:
            return None
        keys = self.value[edges] * len(self) + self.owner[edges]
        by_key = keys.argsort()
        return keys[by_key], edges[by_key]

    def cut_boxes(self, boxes: Box) -> Box:
        """From a row of corners per node to one per edge [box.children]."""
        corners = np.stack(boxes)[:, self.owner]
        # A left child gets a new upper corner, and a right child a new lower one.
        changed = 1 - self.branch, np.arange(len(self.child)), self.feature[self.owner]
        corners[changed] = self.threshold[self.owner]
        return corners[0], corners[1]


@dataclass(frozen=True)
class Counts:
    """The class counts of some nodes. Only classes that are present take up room."""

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
    def total(self) -> Ints:
        running = offsets(self.count)[self.first]
        return running[1:] - running[:-1]

    @cached_property
    def majority(self) -> Ints:
        """The first of each node's largest classes [leaf.vote]; -1 where nothing is counted."""
        node = np.arange(len(self.n_classes)).repeat(self.n_classes)
        ranked = np.append(self.label[np.lexsort((-self.count, node))], -1)
        return np.where(self.n_classes > 0, ranked[self.first[:-1]], -1)

    def of(self, node: int) -> dict[int, int]:
        entries = slice(self.first[node], self.first[node + 1])
        return dict(zip(self.label[entries].tolist(), self.count[entries].tolist(), strict=True))

    def dense(self, nodes: Ints, K: int) -> Ints:
        """A row of K counts for each of these nodes."""
        lengths = self.n_classes[nodes]
        entries = spans(self.first[nodes], lengths)
        table = np.zeros((len(nodes), K), np.int64)
        table[np.arange(len(nodes)).repeat(lengths), self.label[entries]] = self.count[entries]
        return table


@dataclass(frozen=True)
class FlatTree:
    """One tree. Node 0 is the root."""

    shape: Shape
    counts: Counts  # a density tree has one class
    box: Box | None = None
    drawn: Mapping[int, Sequence[int]] = field(default_factory=dict)  # features, by node
    stated: Mapping[str, Any] | None = None  # a tree that was read keeps the file's own words

    @cached_property
    def boxes(self) -> Box:
        """The lower and the upper corner of every node's box, one row each."""
        assert self.box is not None
        lower, upper = np.empty((2, len(self.shape), len(self.box[0])))
        lower[0], upper[0] = self.box
        for nodes, splits in self.shape.generations():
            lower[splits.child], upper[splits.child] = splits.cut_boxes(
                (lower[nodes], upper[nodes])
            )
        return lower, upper
