"""The splits of a tree, as flat arrays, and the edge that a value takes from each.

An *edge* leads from a split to one of its children. Other files build on this one: `assembly`
makes shapes out of others, `traversal` goes up and down a tree, and `routes` sends rows down it.
"""

from __future__ import annotations

from collections.abc import Sequence
from dataclasses import dataclass, replace
from enum import IntEnum
from functools import cached_property

import numpy as np
from numpy.typing import NDArray

from ..exact.arrays import Floats, Ints, Mask
from ..spec.splits import AtMost, ByValue, OneOf, Test
from .comparisons import last_left
from .conventions import Conventions
from .nominal import NominalEdges
from .ranges import offsets


class Kind(IntEnum):
    """The kinds of test in `spec.splits`."""

    LEAF = 0
    AT_MOST = 1
    BY_VALUE = 2
    ONE_OF = 3


@dataclass(frozen=True, eq=False)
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
        """From each node's test (None for a leaf), and the children of all, node after node."""
        kind, feature, fan = np.zeros((3, len(tests)), np.int64)
        threshold = np.zeros(len(tests))
        missing_left = np.zeros(len(tests), bool)
        subsets = np.full(len(tests), None)
        value: list[int] = []
        for node, test in enumerate(tests):
            if test is None:
                continue
            feature[node] = test.feature
            fan[node] = test.n_children
            value += map(int, test.values) if isinstance(test, ByValue) else [-1, -1]
            if isinstance(test, AtMost):
                kind[node] = Kind.AT_MOST.value
                threshold[node] = test.threshold
                missing_left[node] = test.missing_left
            elif isinstance(test, OneOf):
                kind[node] = Kind.ONE_OF.value
                subsets[node] = test
            else:
                kind[node] = Kind.BY_VALUE.value
        return Shape(
            kind,
            feature,
            threshold,
            offsets(fan),
            np.array(child, np.int64),
            np.array(value, np.int64),
            missing_left if missing_left.any() else None,
            subsets if Kind.ONE_OF.value in kind else None,
        )

    def __len__(self) -> int:
        return len(self.feature)

    def test(self, node: int) -> Test | None:
        """A node's test as `spec` has it, or None for a leaf."""
        kind = self.kind.item(node)
        feature = self.feature.item(node)
        if kind == Kind.AT_MOST:
            return AtMost(feature, self.threshold.item(node), self.sends_missing_left.item(node))
        if kind == Kind.BY_VALUE:
            values = self.value[self.first[node] : self.first[node + 1]]
            return ByValue(feature, tuple(values.tolist()))
        return None if self.subsets is None else self.subsets.item(node)

    def children(self, node: int) -> list[int]:
        """A node's children, from left to right."""
        children: list[int] = self.child[self.first[node] : self.first[node + 1]].tolist()
        return children

    @cached_property
    def fan(self) -> Ints:
        """The number of children of each node."""
        return self.first[1:] - self.first[:-1]

    @cached_property
    def is_leaf(self) -> Mask:
        """For each node: has it no children?"""
        return np.asarray(self.fan == 0)

    @cached_property
    def owner(self) -> Ints:
        """The node that each edge leaves."""
        return np.arange(len(self)).repeat(self.fan)

    @cached_property
    def branch(self) -> Ints:
        """Each edge's place among those of its node: 0 for left and 1 for right."""
        return np.arange(len(self.child)) - self.first[self.owner]

    @cached_property
    def sends_missing_left(self) -> Mask:
        """`missing_left`, as an array even where no node sends NaN left."""
        return np.zeros(len(self), bool) if self.missing_left is None else self.missing_left

    @cached_property
    def has_nominal(self) -> bool:
        """Does any node split on a nominal feature?"""
        return bool((self.kind >= Kind.BY_VALUE.value).any())

    def route(self, conventions: Conventions) -> Shape:
        """The same splits, with thresholds that make x <= t send each row where the build does."""
        if not conventions.move_thresholds:
            return self
        moved = last_left(conventions, self.threshold)
        return replace(self, threshold=np.where(self.kind == Kind.AT_MOST.value, moved, 0))

    def follow(self, nodes: Ints, x: Floats) -> Ints:
        """The edge that each value takes from its split; -1 for an unseen nominal value."""
        goes_left = x <= self.threshold.take(nodes)  # [threshold.left]
        if self.missing_left is not None:
            goes_left |= np.isnan(x) & self.missing_left.take(nodes)
        edges = self.first.take(nodes) + ~goes_left
        if self.has_nominal:
            at = np.flatnonzero(self.kind.take(nodes) >= Kind.BY_VALUE.value)
            edges[at] = self._nominal_edges.taken(nodes.take(at), x.take(at))
        return edges

    @cached_property
    def _nominal_edges(self) -> NominalEdges:
        return NominalEdges(self)
