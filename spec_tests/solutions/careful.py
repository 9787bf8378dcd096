"""A right solution in another style: x < t, running sums, boxes as arrays, responses as dicts.

It also copes with every input that gets advice, so it passes under --strict.
"""

import functools
from collections import Counter
from dataclasses import dataclass

import numpy as np

ROOT_OF = functools.partial(pow, exp=0.5)
generator = np.random.default_rng(5)


@dataclass
class Node:
    data: np.ndarray
    labels: np.ndarray | None = None
    box: np.ndarray | None = None
    feature: int | None = None


def best_cut(node, features, errors):
    """The last of the best, where errors(j, order, nl, t) scores all cuts of a feature at once."""
    found = []
    for j in features:
        order = np.argsort(node.data[:, j])
        x = node.data[order, j]
        nl = np.flatnonzero(x[:-1] < x[1:]) + 1
        t = x[nl - 1] / 2 + x[nl] / 2
        t = np.where(t > x[nl - 1], t, x[nl])
        found += [(e, -j, -cut) for e, cut in zip(errors(j, order, nl, t), t, strict=True)]
    if not found:
        return None
    _, j, t = min(found)
    node.feature, node.threshold = int(-j), float(-t)
    return node.data[:, node.feature] < node.threshold


def make_decision_split_node(node, feature_indices):
    def errors(j, order, nl, t):
        seen = np.cumsum(node.labels[order, None] == np.unique(node.labels), axis=0)
        left, right = seen[nl - 1], seen[-1] - seen[nl - 1]
        return -(left**2).sum(axis=1) / nl - (right**2).sum(axis=1) / (len(order) - nl)

    if (mask := best_cut(node, feature_indices, errors)) is None:
        return []
    node.left, node.right = (Node(node.data[r][::-1], node.labels[r][::-1]) for r in (mask, ~mask))
    return [node.left, node.right]


def make_density_split_node(node, N, feature_indices):
    def errors(j, order, nl, t):
        sides = np.ptp(node.box, axis=0)
        children = (nl, t - node.box[0, j]), (len(order) - nl, node.box[1, j] - t)
        rest = np.delete(sides, j).prod()
        return sum(k / N * (k / N - 2 * (k - 1) / (N - 1)) / side / rest for k, side in children)

    if (mask := best_cut(node, feature_indices, errors)) is None:
        return []
    node.left, node.right = (Node(node.data[r], box=node.box.copy()) for r in (mask, ~mask))
    node.left.box[1, node.feature] = node.right.box[0, node.feature] = node.threshold
    return [node.left, node.right]


def make_decision_leaf_node(node):
    node.response = {c: k / len(node.data) for c, k in Counter(node.labels.tolist()).items()}


def make_density_leaf_node(node, N):
    node.response = np.exp(np.log(len(node.data) / N) - np.log(np.ptp(node.box, axis=0)).sum())


def node_is_pure(node):
    return (node.labels == node.labels[0]).all()


class Tree:
    def grow(self, node, n_min):
        D = node.data.shape[1]
        drawn = generator.permutation(D)[: int(ROOT_OF(D))]
        children = self.split(node, drawn) if len(node.data) >= n_min else []
        for child in children:
            self.grow(child, n_min)
        if not children:
            self.finish(node)

    def response(self, x):
        node = self.root
        while node.feature is not None:
            node = node.left if x[node.feature] < node.threshold else node.right
        return node.response


class DecisionTree(Tree):
    def split(self, node, drawn):
        return [] if node_is_pure(node) else make_decision_split_node(node, feature_indices=drawn)

    def finish(self, node):
        make_decision_leaf_node(node)

    def train(self, data, labels, *, n_min=20):
        self.root = Node(data, labels)
        self.grow(self.root, n_min)

    def predict(self, x):
        return max(shares := self.response(x), key=shares.get)


class DensityTree(Tree):
    def split(self, node, drawn):
        return make_density_split_node(node, self.N, drawn)

    def finish(self, node):
        make_density_leaf_node(node, N=self.N)

    def train(self, data, prior, least=20):
        flat = np.ptp(data, axis=0) == 0
        self.prior, self.N = prior, len(data)
        self.root = Node(data, box=np.array([data.min(axis=0) - flat, data.max(axis=0) + flat]))
        self.grow(self.root, least)

    def predict(self, x):
        inside = (self.root.box[0] <= x).all() and (x <= self.root.box[1]).all()
        return inside * self.prior * self.response(x)
