"""Decision trees and density trees: a file to fill in.

Replace each `raise NotImplementedError` with your own code, in any order, and see how you stand:

    treeoracle grade starter.py

A node has `data`, an array with n rows and D columns. In a decision tree it also has `labels`, n
whole numbers from 0. In a density tree it has `box`: the pair (m, M) of its lower and upper corner.
A split node gets `feature`, `threshold`, `left` and `right`. A leaf gets `response` instead.
"""

import numpy as np
from numpy.typing import NDArray

Floats = NDArray[np.float64]
Ints = NDArray[np.int64]


class Node:
    """Its attributes are set as the tree grows."""

    data: Floats
    labels: Ints
    box: tuple[Floats, Floats]
    feature: int
    threshold: float
    left: "Node"
    right: "Node"
    response: Floats | float


def find_leaf(root: Node, x: Floats) -> Node:
    """The leaf that the row x ends up in."""
    node = root
    while hasattr(node, "feature"):
        node = node.left if x[node.feature] <= node.threshold else node.right
    return node


def draw_features(node: Node) -> Ints:
    """The floor of sqrt(D) features, at random among those that vary in the node.

    There are none if all of its rows are equal, and then the node must be a leaf.
    """
    varying = np.flatnonzero(node.data.min(axis=0) < node.data.max(axis=0))
    return np.random.permutation(varying)[: int(np.sqrt(node.data.shape[1]))]


# Decision trees: chapters 1 and 2 of the book.


def node_is_pure(node: Node) -> bool:
    """Do all of the node's rows have one class? This one is done for you."""
    return len(np.unique(node.labels)) == 1


def make_decision_split_node(node: Node, feature_indices: Ints) -> tuple[Node, Node]:
    """Split the node where nl * Gini(left) + nr * Gini(right) is lowest, and return (left, right).

    For each feature j in feature_indices, try the midpoints t between its neighbouring distinct
    values. The rows with x[j] <= t go left. Give each child its `data` and `labels`.
    """
    raise NotImplementedError  # TO DO 1


def make_decision_leaf_node(node: Node) -> None:
    """Set node.response to an array whose entry c is the share of class c among the rows."""
    raise NotImplementedError  # TO DO 2


class DecisionTree:
    def train(self, data: Floats, labels: Ints, n_min: int = 20) -> None:
        self.root = Node()
        self.root.data, self.root.labels = data, labels
        stack = [self.root]
        while stack:
            self.grow(stack.pop(), stack, n_min)

    def grow(self, node: Node, stack: list[Node], n_min: int) -> None:
        """Split the node and push its children, or make it a leaf.

        It is a leaf if it has fewer than n_min rows, is pure, or has no feature to draw.
        """
        raise NotImplementedError  # TO DO 3

    def predict(self, x: Floats) -> Floats | float:
        """The class probabilities of one row."""
        return find_leaf(self.root, x).response


# Density trees: chapter 3.


def make_density_split_node(node: Node, N: int, feature_indices: Ints) -> tuple[Node, Node]:
    """Split the node where the children's leave-one-out errors add up least; return (left, right).

    The thresholds are those of a decision tree. N is the size of the whole training set, and a
    child with k rows and the share v of the node's volume has the error

        k / (N v) * (k / N - 2 (k - 1) / (N - 1))

    Give each child its `data` and its `box`, which is the node's box cut at the threshold.
    """
    raise NotImplementedError  # TO DO 4


def make_density_leaf_node(node: Node, N: int) -> None:
    """Set node.response to the density: the leaf's share of the N rows, over its box's volume."""
    raise NotImplementedError  # TO DO 5


class DensityTree:
    def train(self, data: Floats, prior: float, n_min: int = 20) -> None:
        self.prior = prior
        m, M = data.min(axis=0).astype(float), data.max(axis=0).astype(float)
        M[m == M] += 1  # a box without volume would hold no density
        self.root = Node()
        self.root.data, self.root.box = data, (m, M)
        stack = [self.root]
        while stack:
            self.grow(stack.pop(), stack, len(data), n_min)

    def grow(self, node: Node, stack: list[Node], N: int, n_min: int) -> None:
        """As in a decision tree, except that no node is pure."""
        raise NotImplementedError  # TO DO 6

    def predict(self, x: Floats) -> float:
        """The prior times the density at one row. Outside the root's box, the density is 0."""
        raise NotImplementedError  # TO DO 7
