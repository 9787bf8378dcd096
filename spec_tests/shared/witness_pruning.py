"""Both rules of pruning by brute force, under every way to break a tie. It shares no code.

A tree is None, or its feature, its threshold or values, and its children.
"""

import itertools
from collections import Counter
from fractions import Fraction
from functools import cache

import numpy as np


class Witness:
    """A node is its rows and its box. With `nominal`, feature 0 has a child for each value."""

    def __init__(self, criterion, seed, n_rows=7, nominal=False):
        random = np.random.default_rng(seed)
        self.X = np.append(
            random.integers(0, 4, (n_rows - 2, 2)), [[0, 0], [3, 3]], axis=0
        ).tolist()
        self.y = random.integers(0, 3, n_rows).tolist()
        self.criterion, self.nominal = criterion, nominal
        self.options = {"criterion": criterion, "min_samples_split": 2, "nominal": [0] * nominal}
        self.root = tuple(range(n_rows)), ((0, 3), (0, 3))
        self.optima = cache(self._optima)

    def error(self, node):
        (rows, box), N = node, len(self.y)
        y, n = [self.y[i] for i in rows], len(rows)
        if self.criterion == "loo":
            volume = Fraction(np.prod([high - low for low, high in box]).item())
            return (Fraction(n, N) - Fraction(2 * (n - 1), N - 1)) * n / N / volume
        if self.criterion == "gini":
            return (n - Fraction(sum(k * k for k in Counter(y).values()), n)) / N
        if self.criterion == "absolute_error":
            return Fraction(min(sum(abs(v - centre) for v in y) for centre in y), N)
        return sum((v - Fraction(sum(y), n)) ** 2 for v in y) / N

    def parts(self, node, j, test):
        rows, box = node
        if isinstance(test, tuple):
            return [(tuple(i for i in rows if self.X[i][j] == value), box) for value in test]
        sides = [(box[j][0], test), (test, box[j][1])]
        boxes = [(*box[:j], side, *box[j + 1 :]) for side in sides]
        return [(tuple(i for i in rows if (self.X[i][j] > test) == k), boxes[k]) for k in (0, 1)]

    def _optima(self, node):
        """The best splits in the canonical order, each as its gain, its test and its children."""
        found, is_mixed = [], self.criterion == "loo" or self.error(node) > 0
        for j in range(2) if is_mixed else ():
            values = sorted({self.X[i][j] for i in node[0]})
            tests = [(a + b) / 2 for a, b in itertools.pairwise(values)]
            for test in [tuple(values)] if tests and self.nominal and j == 0 else tests:
                parts = self.parts(node, j, test)
                found.append((self.error(node) - sum(map(self.error, parts)), (j, test), parts))
        return [split for split in found if split[0] == max(other[0] for other in found)]

    def cut_back(self, node=None):
        """Every tree whose splits are optima, wherever it stops."""
        yield None
        for _, test, parts in self.optima(node or self.root):
            for children in itertools.product(*map(self.cut_back, parts)):
                yield (*test, *children)

    def best_first(self, most, canonical=False):
        @cache
        def grow(made, waiting, n_leaves):
            offers = [(leaf, split) for leaf in waiting for split in self.optima(leaf)]
            best = [offer for offer in offers if offer[1][0] == max(o[1][0] for o in offers)]
            found = set() if best else {nested(dict(made), self.root)}
            if not most:  # the order does not matter
                best = [offer for offer in best if offer[0] == best[0][0]]
            for leaf, (_, test, parts) in best[:1] if canonical else best:
                rest = tuple(other for other in waiting if other != leaf)
                if most and n_leaves + len(parts) - 1 > most:
                    found |= grow(made, rest, n_leaves)
                else:
                    rest = (*rest, *parts) if canonical else tuple(sorted((*rest, *parts)))
                    found |= grow(made | {(leaf, test)}, rest, n_leaves + len(parts) - 1)
            return found

        def nested(made, node):
            if node not in made:
                return None
            return (*made[node], *(nested(made, part) for part in self.parts(node, *made[node])))

        return grow(frozenset(), (self.root,), 1)

    def subtrees(self, tree, node=None):
        """Each with its error and its number of leaves."""
        node = node or self.root
        yield None, self.error(node), 1
        if tree is not None:
            below = map(self.subtrees, tree[2:], self.parts(node, *tree[:2]))
            for children in itertools.product(*below):
                trees, errors, leaves = zip(*children, strict=True)
                yield (*tree[:2], *trees), sum(errors), sum(leaves)

    def pruned(self, tree, alpha):
        """The smallest subtree of least cost, with its error and its number of leaves."""
        subtrees = list(self.subtrees(tree))
        if alpha == 0:
            return subtrees[-1]
        return min(subtrees, key=lambda own: (own[1] + Fraction(alpha) * own[2], own[2]))

    def right_trees(self, max_leaf_nodes=None, ccp_alpha=0, canonical=False):
        grown = self.best_first(max_leaf_nodes, canonical)
        return {self.pruned(tree, ccp_alpha)[0] for tree in grown}


def nodes_of(tree):
    nodes, queue = [], [tree]
    for own in queue:
        nodes.append({})
        if own is not None:
            j, test, *children = own
            stated = {"values": list(test)} if isinstance(test, tuple) else {"threshold": test}
            numbers = list(range(len(queue), len(queue) + len(children)))
            nodes[-1] = {"feature": j, **stated, "children": numbers}
            queue += children
    return nodes
