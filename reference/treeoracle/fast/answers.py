"""The answers of `spec.answers` and `spec.forests` for many rows at once.

A vote is taken in floating point where that is safe, and by `spec` where it is close.
"""

import math
from collections.abc import Sequence
from fractions import Fraction

import numpy as np

from ..flat import LEAF, FlatTree, Shape
from ..record import Record
from ..spec.answers import leaf_density, shares, vote
from ..spec.boxes import contains
from ..spec.forests import mean, posterior
from ..spec.node import Floats, Ints, Mask
from .route import find_nodes
from .screens import U


def node_shares(tree: FlatTree, nodes: Ints, K: int) -> Floats:
    """The class probabilities at these nodes, correctly rounded."""
    if len(nodes) > len(tree.shape):
        return node_shares(tree, np.arange(len(tree.shape)), K).take(nodes, axis=0)
    return tree.counts.dense(nodes, K) / np.maximum(tree.counts.total[nodes, None], 1)


def summed_shares(record: Record, data: Floats, rows: Sequence[Ints] | None = None) -> Floats:
    """The sum of the trees' probabilities. With `rows`, each tree answers only for its own."""
    total = np.zeros((len(data), len(record.classes or ())))
    for t, (tree, route) in enumerate(zip(record.trees, record.routes, strict=True)):
        asked = slice(None) if rows is None else rows[t]
        total[asked] += node_shares(tree, find_nodes(route, data[asked]), total.shape[1])
    return total


def poll(record: Record, data: Floats, rows: Sequence[Ints] | None = None) -> tuple[Ints, Floats]:
    """Each row's class, or -1 if no tree answers for it, and its summed probabilities."""
    total = summed_shares(record, data, rows)
    top = total.max(axis=1)
    votes = np.where(top > 0, total.argmax(axis=1), -1)
    # A sum of T rounded quotients is within T U of the truth, relatively.
    rivals = total >= (top * (1 - 4 * len(record.trees) * U))[:, None]
    close = ((rivals.sum(axis=1) > 1) & (top > 0)).nonzero()[0]
    # Pure leaves add whole numbers, which need no Fraction.
    exact = np.zeros((len(close), total.shape[1]), object)
    for t, (tree, route) in enumerate(zip(record.trees, record.routes, strict=True)):
        asked = np.arange(len(close)) if rows is None else np.isin(close, rows[t]).nonzero()[0]
        nodes = find_nodes(route, data[close[asked]])
        pure = tree.counts.n_classes[nodes] == 1
        exact[asked[pure], tree.counts.majority[nodes[pure]]] += 1
        mixed = tree.counts.dense(nodes[~pure], total.shape[1]).tolist()
        for i, counts in zip(asked[~pure], mixed, strict=True):
            exact[i] += np.array(shares(counts))
    votes[close] = [vote(amounts) for amounts in exact.tolist()]
    total[close] = exact  # so that an exact tie shows as one
    return votes, total


class Densities:
    """k / (N V) for every leaf of a tree, correctly rounded, and its logarithm.

    Both arrays have an entry per node and then one for the outside of the box.
    """

    def __init__(self, tree: FlatTree) -> None:
        self.tree = tree
        self.value = np.zeros(len(tree.shape) + 1)
        self.log = np.full(len(tree.shape) + 1, -np.inf)
        leaves = ((tree.shape.feature == LEAF) & (tree.counts.total > 0)).nonzero()[0]
        self.N = sum(tree.counts.total[leaves].tolist())
        corners = np.stack([corner[leaves] for corner in tree.boxes])
        # A binary64 is a whole number times a power of two, and so is a volume.
        fraction, exponent = np.frexp(corners)
        unit = exponent.min(axis=0)
        lower, upper = (fraction * 2.0**53).astype(np.int64).astype(object) << (exponent - unit)
        volumes = (upper - lower).prod(axis=1).tolist()
        powers = (unit - 53).sum(axis=1).tolist()
        counts = tree.counts.total[leaves].tolist()
        for leaf, k, V, power in zip(leaves.tolist(), counts, volumes, powers, strict=True):
            ratio = k << max(0, -power), self.N * V << max(0, power)
            self.value[leaf], self.log[leaf] = _quotient(*ratio)

    def find(self, route: Shape, data: Floats) -> Ints:
        assert self.tree.box is not None
        return np.where(contains(self.tree.box, data), find_nodes(route, data), -1)

    def exact(self, leaf: int) -> Fraction:
        if leaf < 0:
            return Fraction(0)
        lower, upper = self.tree.boxes
        return leaf_density(int(self.tree.counts.total[leaf]), self.N, (lower[leaf], upper[leaf]))


def _quotient(above: int, below: int) -> tuple[float, float]:
    """above / below and its logarithm, which stays finite where the quotient does not."""
    if below <= 0:  # only a wrong tree has a box without volume
        return math.inf, math.inf
    shift = above.bit_length() - below.bit_length()
    if abs(shift) < 1000:
        return above / below, math.log(above / below)
    scaled = (above << max(0, -shift)) / (below << max(0, shift))
    try:
        value = above / below
    except OverflowError:
        value = math.inf
    return value, math.log(scaled) + shift * math.log(2)


def mean_density(trees: Sequence[Densities], routes: Sequence[Shape], data: Floats) -> Floats:
    total = np.zeros(len(data))
    for tree, route in zip(trees, routes, strict=True):
        total += (tree.value / len(trees)).take(tree.find(route, data))
    return total


def mean_log_density(trees: Sequence[Densities], routes: Sequence[Shape], data: Floats) -> Floats:
    logs = (
        tree.log.take(tree.find(route, data)) for tree, route in zip(trees, routes, strict=True)
    )
    total: Floats = next(logs)
    for log in logs:
        total = np.logaddexp(total, log)
    return total - math.log(len(trees))


class Bayes:
    """A generative classifier's view of some rows."""

    def __init__(self, record: Record, trees: Sequence[Densities], data: Floats) -> None:
        assert record.class_counts is not None
        self.counts, self.data, T = record.class_counts, data, record.recipe.plan.n_trees
        self.forests = [
            (trees[start : start + T], record.routes[start : start + T])
            for start in range(0, len(trees), T)
        ]
        logs = np.stack([mean_log_density(*forest, data) for forest in self.forests], axis=1)
        self.unsupported: Mask = np.asarray(np.isneginf(logs).all(axis=1))
        logs[self.unsupported] = 0  # which leaves the priors
        self.log_joint = logs + np.log(self.counts)

    def probabilities(self) -> Floats:
        joint: Floats = np.exp(self.log_joint - self.log_joint.max(axis=1, keepdims=True))
        joint /= joint.sum(axis=1, keepdims=True)
        joint[self.unsupported] = [float(prior) for prior in shares(self.counts)]
        return joint

    def votes(self) -> Ints:
        votes = np.where(self.unsupported, vote(self.counts), self.log_joint.argmax(axis=1))
        # Each of the T + 4 steps to a logarithm errs by a few ulp of a number no larger than
        # |top| + 40 (the prior's share), or of a term too small to count. This allows 32 each.
        top = self.log_joint.max(axis=1, keepdims=True)
        slack = 64 * (len(self.forests[0][0]) + 4) * U * (abs(top) + 40)
        close = (((self.log_joint >= top - slack).sum(axis=1) > 1) & ~self.unsupported).nonzero()[0]
        densities = [self._exact_densities(*forest, self.data[close]) for forest in self.forests]
        votes[close] = [vote(posterior(self.counts, row)) for row in zip(*densities, strict=True)]
        return votes

    @staticmethod
    def _exact_densities(
        trees: Sequence[Densities], routes: Sequence[Shape], data: Floats
    ) -> list[Fraction]:
        found = [tree.find(route, data).tolist() for tree, route in zip(trees, routes, strict=True)]
        rows = list(zip(*found, strict=True))
        exact = {row: mean(list(map(Densities.exact, trees, row))) for row in set(rows)}
        return [exact[row] for row in rows]
