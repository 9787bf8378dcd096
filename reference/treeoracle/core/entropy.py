"""A decision tree that is split by entropy. A feature is here called an attribute."""

import math
from collections import Counter
from collections.abc import Collection
from fractions import Fraction

import numpy as np

from treeoracle.core.decision import make_decision_leaf_node, node_is_pure
from treeoracle.core.node import Node, Shares, find_leaf
from treeoracle.exact.arrays import Column, Mask, Table
from treeoracle.exact.bits import Exact, log2
from treeoracle.exact.thresholds import thresholds_between


def should_stop(node: Node, n_min: int) -> bool:
    """Stop at a pure node, or earlier, lest the tree learn a few rows by heart (overfitting)."""
    return node_is_pure(node) or len(node.data) < n_min


def entropy(labels: Column) -> Exact | int:
    """How impure a node t is: - sum of p(j|t) log p(j|t) over its classes j [score.entropy].

    The notes leave the base open. It changes no choice, and base 2 gives bits.
    """
    shares = [Fraction(count, len(labels)) for count in Counter(labels).values()]
    return -sum(p * log2(p) for p in shares)


def total_entropy(children: list[Column]) -> Exact | int:
    """E_total = sum of (n_i / n) E_i: each child's entropy counts by its share of the rows."""
    n = sum(len(labels) for labels in children)
    E_total: Exact | int = 0
    for labels in children:
        n_i = len(labels)
        E_i = entropy(labels)
        E_total += Fraction(n_i, n) * E_i
    return E_total


def make_entropy_split_node(node: Node, nominal: Collection[int] = ()) -> tuple[Node, ...]:
    """Split a node on the attribute with the smallest E_total, and return its children.

    `nominal` lists the attributes whose values are names. If none varies, the node is a leaf.
    """
    E_min: Exact | float = math.inf
    best = None
    for attribute, x in enumerate(node.data.T):
        for threshold, parts in nominal_splits(x) if attribute in nominal else numeric_splits(x):
            E_total = total_entropy([node.labels[rows] for rows in parts])
            if E_total < E_min:
                E_min = E_total
                best = attribute, threshold, parts
    if best is None:
        return ()

    node.feature, threshold, parts = best
    children = tuple(Node() for _ in parts)
    for child, rows in zip(children, parts, strict=True):
        child.data = node.data[rows]
        child.labels = node.labels[rows]
    if threshold is None:
        node.branches = {child.data[0, node.feature]: child for child in children}
    else:
        node.threshold = threshold
        node.left, node.right = children
    return children


def nominal_splits(x: Column) -> list[tuple[float | None, list[Mask]]]:
    """Names offer one split, with no threshold and a child for each value [nominal.children]."""
    values = np.unique(x)
    return [(None, [x == value for value in values])] if len(values) > 1 else []


def numeric_splits(x: Column) -> list[tuple[float | None, list[Mask]]]:
    """Numbers offer a split between each two neighbouring values, and all must be tried.

    A split reads one attribute, so every border between the classes is parallel to an axis.
    """
    x = x.astype(float)
    return [(t, [x <= t, x > t]) for t in thresholds_between(np.unique(x))]


class EntropyTree:
    def train(
        self, data: Table, labels: Column, n_min: int = 2, nominal: Collection[int] = ()
    ) -> None:
        """The stack loop again. Every attribute competes at every node."""
        self.root = Node()
        self.root.data = data
        self.root.labels = labels
        stack = [self.root]
        while stack:
            node = stack.pop()
            if not should_stop(node, n_min):
                stack += make_entropy_split_node(node, nominal)
            if not hasattr(node, "threshold"):  # a leaf, or a nominal split: see `predict`
                make_decision_leaf_node(node)

    def predict(self, x: Column) -> Shares | Fraction:
        """The probability of each class. A nominal split itself answers for a value it lacks."""
        node = find_leaf(self.root, x)
        while hasattr(node, "branches") and x[node.feature] in node.branches:
            node = find_leaf(node.branches[x[node.feature]], x)
        return node.response
