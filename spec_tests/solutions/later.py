"""A right solution of the later edition, with its forests. The tests make wrong ones from it."""

from collections import Counter

import numpy as np


class Node:
    pass


class Tree:
    def __init__(self, n_min=10):
        self.n_min = n_min

    def train(self, features, responses, D_try=None):
        D = features.shape[1]
        self.root = self.new_node(features, responses)
        waiting = [self.root]
        while waiting:
            node = waiting.pop()
            drawn = self.select_active_indices(D, D_try or int(D**0.5))
            if children := self.make_split_node(node, drawn):
                waiting += children
            else:
                self.make_leaf_node(node)

    def new_node(self, features, responses):
        node = Node()
        node.features, node.responses, node.split_index = features, responses, None
        return node

    def select_active_indices(self, D, D_try):
        return np.random.permutation(D)[:D_try]

    def find_thresholds(self, node, j):
        levels = np.unique(node.features[:, j])
        return levels[:-1] + np.diff(levels) / 2

    def compute_loss_for_split(self, node, j, t):
        sides = [child.responses for child in self.make_children(node, j, t)]
        if min(map(len, sides)) < self.n_min:
            return np.inf
        return sum(len(y) * self.impurity(y) for y in sides)

    def make_children(self, node, j, t):
        low = node.features[:, j] <= t
        return [self.new_node(node.features[rows], node.responses[rows]) for rows in (low, ~low)]

    def make_split_node(self, node, indices):
        cuts = [(j, t) for j in indices for t in self.find_thresholds(node, j)]
        losses = [self.compute_loss_for_split(node, j, t) for j, t in cuts]
        if not np.isfinite(losses).any():
            return None
        node.split_index, node.threshold = cuts[np.argmin(losses)]
        node.left, node.right = self.make_children(node, node.split_index, node.threshold)
        return node.left, node.right

    def predict(self, x):
        node = self.root
        while node.split_index is not None:
            node = node.right if x[node.split_index] > node.threshold else node.left
        return node.prediction


class ClassificationTree(Tree):
    def __init__(self, classes, n_min=10):
        super().__init__(n_min)
        self.classes = classes

    def impurity(self, y):
        return 1 - sum(np.mean(y == c) ** 2 for c in self.classes)

    def make_leaf_node(self, node):
        node.prediction = Counter(node.responses).most_common(1)[0][0]


class RegressionTree(Tree):
    def impurity(self, y):
        return y.var()

    def make_leaf_node(self, node):
        node.prediction = node.responses.mean()


class Forest:
    def train(self, features, responses):
        for tree in self.trees:
            rows = np.random.randint(len(features), size=len(features))
            tree.train(features[rows], responses[rows])


class ClassificationForest(Forest):
    def __init__(self, n_trees, classes, n_min=1):
        self.trees = [ClassificationTree(classes, n_min) for _ in range(n_trees)]

    def predict(self, x):
        return np.bincount([tree.predict(x) for tree in self.trees]).argmax()


class RegressionForest(Forest):
    def __init__(self, n_trees, n_min=10):
        self.trees = [RegressionTree(n_min) for _ in range(n_trees)]

    def predict(self, x):
        return np.mean([tree.predict(x) for tree in self.trees])
