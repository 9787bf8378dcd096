"""The splits of a tree, as flat arrays."""

from __future__ import annotations

from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace
from enum import IntEnum
from functools import cached_property

import numpy as np
from numpy.typing import NDArray

from ..exact.arrays import Floats, Ints, Mask
from ..spec.splits import AtMost, ByValue, OneOf, Test
from .conventions import Conventions
from .ranges import offsets, spans


class Kind(IntEnum):
    """The kinds of test in `spec.splits`."""

    LEAF = 0
    AT_MOST = 1
    BY_VALUE = 2
    ONE_OF = 3


@dataclass(frozen=True)
class Shape:
    """The splits of some nodes. Node i owns the edges from `first[i]` up to `first[i + 1]`."""

    kind: Ints  # per node
    feature: Ints  # per node; 0 in a leaf
    threshold: Floats  # per node; 0 unless its kind is AT_MOST
    first: Ints  # per node, and one more
    child: Ints  # per edge
    value: Ints  # per edge: the rank of its nominal value, or -1 unless its kind is BY_VALUE
    # Per node, and None where no node has one:
    missing_left: Mask | None = None  # does a threshold send NaN left?
    subsets: NDArray[np.object_] | None = None  # its test, if that is a `OneOf`

    @staticmethod
    def of(tests: Sequence[Test | None], child: Sequence[int]) -> Shape:
        """From each node's test, and the children of all of them, node after node."""
        kind, feature, fan = np.zeros((3, len(tests)), np.int64)
        threshold, value = np.zeros(len(tests)), []
        missing_left, subsets = np.zeros(len(tests), bool), np.full(len(tests), None)
        for i, test in enumerate(tests):
            if isinstance(test, AtMost):
                kind[i], feature[i], fan[i] = Kind.AT_MOST.value, test.feature, 2
                threshold[i], missing_left[i] = test.threshold, test.missing_left
                value += [-1, -1]
            elif isinstance(test, ByValue):
                kind[i], feature[i], fan[i] = Kind.BY_VALUE.value, test.feature, test.n_children
                value += map(int, test.values)
            elif isinstance(test, OneOf):
                kind[i], feature[i], fan[i], subsets[i] = Kind.ONE_OF.value, test.feature, 2, test
                value += [-1, -1]
        edges = np.array(child, np.int64), np.array(value, np.int64)
        sides = missing_left if missing_left.any() else None
        has_subsets = (kind == Kind.ONE_OF.value).any()
        return Shape(
            kind, feature, threshold, offsets(fan), *edges, sides, subsets if has_subsets else None
        )

    @staticmethod
    def binary(is_split: Mask, feature: Ints, threshold: Floats, children: Ints) -> Shape:
        """From a row per node, with its left and right child. Those of leaves are not read."""
        kind, child = is_split * Kind.AT_MOST.value, children[is_split].ravel().astype(np.int64)
        tests = np.where(is_split, feature, 0).astype(np.int64), np.where(is_split, threshold, 0.0)
        return Shape(kind, *tests, offsets(2 * is_split), child, np.full(len(child), -1))

    @staticmethod
    def join(shapes: Sequence[Shape]) -> Shape:
        """The nodes of each in turn. `child` keeps the numbers that it has."""
        parts = [(s.kind, s.feature, s.threshold, s.fan, s.child, s.value) for s in shapes]
        kind, feature, threshold, fan, child, value = map(np.concatenate, zip(*parts, strict=True))
        sides = subsets = None
        if any(s.missing_left is not None for s in shapes):
            sides = np.concatenate([s.sends_missing_left for s in shapes])
        if any(s.subsets is not None for s in shapes):
            own = [np.full(len(s), None) if s.subsets is None else s.subsets for s in shapes]
            subsets = np.concatenate(own)
        return Shape(kind, feature, threshold, offsets(fan), child, value, sides, subsets)

    def __len__(self) -> int:
        return len(self.feature)

    def test(self, node: int) -> Test | None:
        if (kind := self.kind.item(node)) == Kind.AT_MOST:
            missing_left = self.missing_left is not None and self.missing_left.item(node)
            return AtMost(self.feature.item(node), self.threshold.item(node), missing_left)
        if kind == Kind.BY_VALUE:
            values = self.value[self.first[node] : self.first[node + 1]]
            return ByValue(self.feature.item(node), tuple(values.tolist()))
        return None if self.subsets is None else self.subsets.item(node)

    def route(self, conventions: Conventions) -> Shape:
        """With the thresholds that make x <= t send each row where the build does."""
        if conventions not in self._routes:
            threshold, cuts = self.threshold.copy(), (self.kind == Kind.AT_MOST.value).nonzero()[0]
            threshold[cuts] = conventions.last_left(threshold.take(cuts))
            self._routes[conventions] = replace(self, threshold=threshold)
        return self._routes[conventions]

    @cached_property
    def _routes(self) -> dict[Conventions, Shape]:
        return {}

    @property
    def sends_missing_left(self) -> Mask:
        return np.zeros(len(self), bool) if self.missing_left is None else self.missing_left

    @cached_property
    def is_leaf(self) -> Mask:
        return np.asarray(self.fan == 0)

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

    @cached_property
    def has_nominal(self) -> bool:
        return bool((self.kind >= Kind.BY_VALUE.value).any())

    @cached_property
    def slots(self) -> tuple[Ints, Ints, Floats, Mask]:
        """For `find_nodes`, two for each node: where each leads, its feature, its threshold, and
        whether it is of a split.

        They lead to the first slots of the right and the left child, or without a threshold back
        to the node itself.
        """
        at_most = (self.kind == Kind.AT_MOST.value).nonzero()[0]
        onward, first = np.arange(0, 2 * len(self), 2).repeat(2), self.first.take(at_most)
        for side in 0, 1:
            onward[2 * at_most + 1 - side] = 2 * self.child.take(first + side)
        return onward, self.feature.repeat(2), self.threshold.repeat(2), (self.fan > 0).repeat(2)

    def children(self, node: int) -> list[int]:
        children: list[int] = self.child[self.first[node] : self.first[node + 1]].tolist()
        return children

    def path(self, node: int, most: int | None = None) -> list[int]:
        """The edges from the root down to a node, or the last `most` of them."""
        edges: list[int] = []
        while node != 0 and len(edges) != most:
            edges.append(self.parent_edge.item(node))
            node = self.owner.item(edges[-1])
        return edges[::-1]

    def take(self, nodes: Ints) -> Shape:
        """The splits of these nodes alone. `child` keeps the tree's numbers."""
        fan = self.fan[nodes]
        edges = spans(self.first[nodes], fan)
        tests = self.kind[nodes], self.feature[nodes], self.threshold[nodes]
        sides = None if self.missing_left is None else self.missing_left[nodes]
        subsets = None if self.subsets is None else self.subsets[nodes]
        return Shape(*tests, offsets(fan), self.child[edges], self.value[edges], sides, subsets)

    def generations(self) -> Iterator[tuple[Ints, Shape]]:
        """The nodes of each depth in turn, with their splits."""
        nodes = np.zeros(1, np.int64)
        while len(nodes):
            splits = self.take(nodes)
            yield nodes, splits
            nodes = splits.child

    def goes_right(self, nodes: Ints, x: Floats) -> Mask:
        """For each value, at the threshold of its node."""
        goes_left = x <= self.threshold.take(nodes)  # [threshold.left]
        if self.missing_left is not None:
            goes_left |= np.isnan(x) & self.missing_left.take(nodes)
        return ~goes_left

    def follow(self, nodes: Ints, x: Floats) -> Ints:
        """The edge that each value takes from its split; -1 for an unseen nominal value."""
        edges = self.first.take(nodes) + self.goes_right(nodes, x)
        if self._nominal_edges is not None:
            keys, targets = self._nominal_edges
            at = np.flatnonzero(self.kind.take(nodes) >= Kind.BY_VALUE.value)
            wanted = x[at].astype(np.int64) * len(self) + nodes[at]
            found = keys.searchsorted(wanted).clip(max=len(keys) - 1)
            edges[at] = np.where(keys[found] == wanted, targets[found], -1)
        return edges

    @cached_property
    def _nominal_edges(self) -> tuple[Ints, Ints] | None:
        edges = (self.value >= 0).nonzero()[0]
        values = self.value[edges]
        if self.subsets is not None and (nodes := self.subsets.nonzero()[0]).size:
            sides = [side for test in self.subsets[nodes] for side in (test.left, test.right)]
            own = (self.first[nodes, None] + [0, 1]).repeat([len(side) for side in sides])
            edges = np.append(edges, own)
            values = np.append(values, [int(value) for side in sides for value in side])
        if len(edges) == 0:
            return None
        keys = values * len(self) + self.owner[edges]
        by_key = keys.argsort()
        return keys[by_key], edges[by_key]
