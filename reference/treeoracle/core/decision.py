"""A decision tree that is split by Gini impurity."""

import math
from collections import Counter
from collections.abc import Iterable
from fractions import Fraction

import numpy as np

from treeoracle.core.node import Node, Shares, draw_features, find_leaf
from treeoracle.exact.arrays import Column, Floats
from treeoracle.exact.thresholds import thresholds_between


def make_decision_split_node(node: Node, feature_indices: Iterable[int]) -> tuple[Node, ...]:
    """Split a node on the best of these features, and return its children, left and right.

    A child's error is its number of rows times its Gini impurity, 1 - sum of p^2, where p is
    the share of a class. The feature j and threshold t with the least el + er win [score.gini].
    """
    n = len(node.data)
    data = node.data.astype(float)  # against float32 data, numpy would round t

    e_min: Fraction | float = math.inf
    j_min = t_min = None
    for j in feature_indices:
        dj = np.unique(data[:, j])  # the distinct values, in ascending order
        # The exercise has (dj[1:] + dj[:-1]) / 2, which can overflow, or round up to a value.
        tj = thresholds_between(dj)
        for t in tj:
            left_indices = data[:, j] <= t
            nl = int(np.sum(left_indices))
            ll = node.labels[left_indices]
            el = nl * (1 - sum(Fraction(count, nl) ** 2 for count in Counter(ll).values()))
            nr = n - nl
            lr = node.labels[~left_indices]
            er = nr * (1 - sum(Fraction(count, nr) ** 2 for count in Counter(lr).values()))
            if el + er < e_min:  # strictly, so the first of equals stays
                e_min = el + er
                j_min = j
                t_min = t

    # If no feature varies, the exercise cuts feature 0 at 0 and may never end. This is a leaf.
    if j_min is None or t_min is None:
        return ()

    left = Node()
    right = Node()
    left_indices = data[:, j_min] <= t_min
    left.data = node.data[left_indices]
    left.labels = node.labels[left_indices]
    right.data = node.data[~left_indices]
    right.labels = node.labels[~left_indices]

    node.left = left
    node.right = right
    node.feature = j_min
    node.threshold = t_min
    return left, right


def make_decision_leaf_node(node: Node) -> None:
    """A leaf answers with the share of each class among its rows [leaf.probabilities]."""
    counts = Counter(node.labels.tolist())
    node.response = {label: Fraction(counts[label], len(node.labels)) for label in sorted(counts)}


def node_is_pure(node: Node) -> bool:
    """Do all its rows have one class? Then no split could change an answer [stop.pure]."""
    return len(np.unique(node.labels)) == 1


class DecisionTree:
    def train(
        self, data: Floats, labels: Column, n_min: int = 20, D_try: int | None = None
    ) -> None:
        """Split each node that has n_min rows or more and is not pure [growth.stack].

        The nodes wait on a stack, because a tree may be too deep for recursion.
        """
        D = data.shape[1]
        self.root = Node()
        self.root.data = data.astype(float)
        self.root.labels = labels
        stack = [self.root]
        while stack:
            node = stack.pop()
            usable = [j for j in range(D) if len(np.unique(node.data[:, j])) > 1]
            if len(node.data) >= n_min and not node_is_pure(node) and usable:
                stack += make_decision_split_node(node, draw_features(usable, D, D_try))
            else:
                make_decision_leaf_node(node)

    def predict(self, x: Floats) -> Shares | Fraction:
        """The probability of each class for the row x. A class that is left out has 0."""
        return find_leaf(self.root, x).response
