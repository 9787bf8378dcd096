"""A right solution with plain loops. The tests make wrong ones from it, a line at a time."""

import numpy as np


class Node:
    pass


def midpoints(column):
    values = np.unique(column)
    return (values[:-1] + values[1:]) / 2


def gini_error(classes):
    shares = np.bincount(classes) / len(classes)
    return len(classes) * (1 - np.sum(shares**2))


def make_decision_split_node(node, feature_indices):
    lowest = np.inf
    for j in feature_indices:
        for t in midpoints(node.data[:, j]):
            below = node.data[:, j] <= t
            error = gini_error(node.labels[below]) + gini_error(node.labels[~below])
            if error < lowest:
                lowest, node.feature, node.threshold = error, j, t
    mask = node.data[:, node.feature] <= node.threshold
    node.left, node.right = Node(), Node()
    node.left.data, node.left.labels = node.data[mask], node.labels[mask]
    node.right.data, node.right.labels = node.data[~mask], node.labels[~mask]
    return node.left, node.right


def make_decision_leaf_node(node):
    node.response = np.bincount(node.labels, minlength=10) / len(node.labels)


def node_is_pure(node):
    return len(set(node.labels)) == 1


def loo_error(k, v, N):
    return k / (N * v) * (k / N - 2 * (k - 1) / (N - 1))


def make_density_split_node(node, N, feature_indices):
    n, (m, M) = len(node.data), node.box
    best = np.inf
    for j in feature_indices:
        for t in midpoints(node.data[:, j]):
            nl = np.count_nonzero(node.data[:, j] <= t)
            vl = (t - m[j]) / (M[j] - m[j])
            risk = loo_error(nl, vl, N) + loo_error(n - nl, 1 - vl, N)
            if risk < best:
                best, node.feature, node.threshold = risk, j, t
    goes_left = node.data[:, node.feature] <= node.threshold
    left, right = node.left, node.right = Node(), Node()
    left.data, right.data = node.data[goes_left], node.data[~goes_left]
    left.box, right.box = (m.copy(), M.copy()), (m.copy(), M.copy())
    left.box[1][node.feature] = right.box[0][node.feature] = node.threshold
    return left, right


def make_density_leaf_node(node, N):
    volume = np.prod(node.box[1] - node.box[0])
    node.response = len(node.data) / (N * volume)


class Tree:
    def __init__(self):
        self.root = Node()

    def find_leaf(self, x):
        node = self.root
        while hasattr(node, "feature"):
            node = node.left if x[node.feature] <= node.threshold else node.right
        return node


class DecisionTree(Tree):
    def train(self, data, labels, n_min=20):
        D = data.shape[1]
        self.root.data, self.root.labels = data, labels
        stack = [self.root]
        while stack:
            node = stack.pop()
            if len(node.labels) >= n_min and not node_is_pure(node):
                drawn = np.random.choice(D, int(np.sqrt(D)), replace=False)
                stack.extend(make_decision_split_node(node, drawn))
            else:
                make_decision_leaf_node(node)

    def predict(self, x):
        return self.find_leaf(x).response


class DensityTree(Tree):
    def train(self, data, prior, n_min=20):
        self.prior, (N, D) = prior, data.shape
        low, high = data.min(axis=0), data.max(axis=0)
        varying = np.flatnonzero(low < high)
        self.root.data, self.root.box = data, (low, np.where(low < high, high, low + 1))
        stack = [self.root]
        while stack:
            node = stack.pop()
            if len(node.data) >= n_min:
                drawn = np.random.permutation(varying)[: int(np.sqrt(D))]
                stack.extend(make_density_split_node(node, N, drawn))
            else:
                make_density_leaf_node(node, N)

    def predict(self, x):
        if np.any(x < self.root.box[0]) or np.any(x > self.root.box[1]):
            return 0.0
        return self.prior * self.find_leaf(x).response


class DecisionForest:
    def __init__(self, n_trees):
        self.trees = [DecisionTree() for _ in range(n_trees)]

    def train(self, data, labels, n_min=0):
        for tree in self.trees:
            rows = np.random.choice(len(data), len(data))
            tree.train(data[rows], labels[rows], n_min)

    def predict(self, x):
        return np.mean([tree.predict(x) for tree in self.trees], axis=0)


class DensityForest:
    def __init__(self, n_trees):
        self.trees = [DensityTree() for _ in range(n_trees)]

    def train(self, data, prior, n_min=20):
        for tree in self.trees:
            tree.train(data[np.random.choice(len(data), len(data))], prior, n_min)

    def predict(self, x):
        return sum(tree.predict(x) for tree in self.trees) / len(self.trees)
