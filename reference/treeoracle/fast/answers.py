"""The answers of `spec.answers` and `spec.forests` for many rows at once.

A vote is taken in floating point where that is safe, and exactly where it is close.
"""

import math
from collections.abc import Callable
from fractions import Fraction
from functools import cached_property, reduce

import numpy as np

from ..exact.arrays import Floats, Ints, Mask
from ..model.answers import Asked, each_trees_ends, ends_of, exact_answers
from ..model.counts import Counts
from ..model.densities import leaf_densities, log_densities
from ..model.model import Model
from ..model.shares import class_shares, dense_counts
from ..spec.answers import vote
from ..spec.criteria.impurity import shares
from ..spec.forests.ensemble import Answer
from .counts import CountTable
from .measuring import RealCounts
from .screens.screen import U
from .table import slices

Estimate = tuple[Floats, Mask]  # class probabilities, and the rows whose vote they leave in doubt


def _among(asked: Asked, rows: Mask | slice) -> Asked:
    return None if asked is None else [own[rows] for own in asked]


def _may_be_rounded(counts: Counts, shares: Floats) -> Mask:
    """A quotient of two numbers below 2^32 that rounds to a multiple of 2^-16 is one."""
    if isinstance(counts, CountTable) and counts.total.max() < 2**32:
        return np.asarray(np.floor(shares * 2**16) != shares * 2**16)
    return shares < 1


class Predictor:
    def __init__(self, model: Model) -> None:
        self.model = model
        self.K = model.schema.n_classes

    def votes(self, data: Floats, asked: Asked = None) -> Ints:
        """Each row's class, or -1 if it is put to no tree."""
        if self.model.options.ensemble.name == "tree" and asked is None:
            return self.model.trees[0].counts.majority.take(self._find(0, data))
        votes = np.empty(len(data), np.int64)
        for part in slices(len(data), self.K // 64):  # so that many classes fit in memory
            votes[part] = self._poll(data[part], _among(asked, part))[0]
        return votes

    def probabilities(self, data: Floats) -> Floats:
        if self.model.options.ensemble.name == "tree":
            return np.ascontiguousarray(self._shares(0, self._find(0, data)))
        return self._poll(data, None)[1]

    def values(self, data: Floats) -> Floats:
        """The answers of regression [forest.value], correctly rounded but in the closest cases.

        The sum is kept in two parts, with all that each addition loses in the second.
        """
        T = len(self.model.trees)
        total, lost, size = np.zeros((3, len(data)))
        with np.errstate(all="ignore"):
            for t, tree in enumerate(self.model.trees):
                assert tree.fits is not None
                value = np.nan_to_num(tree.fits.values).take(self._find(t, data))
                if T == 1:
                    return value
                before = total
                total = total + value
                added = total - before
                lost += (before - (total - added)) + (value - added)
                size += abs(value)
            # The quotient is cut to 26 digits, so that multiplying back is exact.
            mean = ((total / T).view(np.int64) & -(2**27)).view(np.float64)
            mean += (total - mean * T + lost) / T
            unsure = ~(size * T * 2.0**-40 <= abs(total)) | np.isinf(
                size
            )  # it cancels or overflows
        if unsure.any():
            mean[unsure] = [float(exact) for [exact] in self._exact(data[unsure], None)]
        return mean

    def densities(self, data: Floats) -> Floats:
        total = np.zeros(len(data))
        T = len(self.model.trees)
        for t, (values, _) in enumerate(self._leaves):
            total += (values / T).take(self._find(t, data))
        return total

    def log_densities(self, data: Floats) -> Floats:
        return self._log_mean(range(len(self.model.trees)), data)

    def used_priors(self, data: Floats) -> Mask:
        """Which rows have zero density under every class [generative.priors]."""
        return np.asarray(np.isneginf(self.log_densities(data)))

    def _find(self, t: int, data: Floats) -> Ints:
        return self.model.trees[t].find(self.model.routes[t], data)

    def _shares(self, t: int, nodes: Ints) -> Floats:
        """The class probabilities at these nodes of tree t, correctly rounded."""
        tree = self.model.trees[t]
        if len(nodes) > len(tree.shape):
            return self._shares(t, np.arange(len(tree.shape))).take(nodes, axis=0)
        if isinstance(tree.counts, CountTable):
            return tree.counts.dense_shares(nodes, self.K)
        place, label, share = _shares(tree.counts, nodes)
        table = np.zeros((len(nodes), self.K))
        table[place, label] = share
        return table

    @cached_property
    def _leaves(self) -> list[tuple[Floats, Floats]]:
        """For each tree, its nodes' densities and their logarithms, and last those outside."""
        found = []
        for tree in self.model.trees:
            leaves = np.flatnonzero(tree.shape.is_leaf)
            logs = np.full(len(tree.shape) + 1, -np.inf)
            logs[leaves] = log_densities(tree, leaves)
            found.append((np.append(leaf_densities(tree), 0), logs))
        return found

    def _log_mean(self, trees: range, data: Floats) -> Floats:
        logs = (self._leaves[t][1].take(self._find(t, data)) for t in trees)
        return np.asarray(reduce(np.logaddexp, logs) - math.log(len(trees)))

    def _poll(self, data: Floats, asked: Asked) -> tuple[Ints, Floats]:
        estimate = ESTIMATES.get(self.model.options.ensemble.name, Predictor._unknown)
        probabilities, close = estimate(self, data, asked)
        votes = np.where(probabilities.any(axis=1), probabilities.argmax(axis=1), -1)
        if close.any():
            exact = self._exact_mean if estimate is Predictor._mean else self._exact
            answers = exact(data[close], _among(asked, close))
            for i, answer in zip(close.nonzero()[0], answers, strict=True):
                if answer:  # rounding the exact shares makes a tie show as one
                    votes[i] = vote(answer)
                    probabilities[i] = answer
        return votes, probabilities

    def _exact(self, data: Floats, asked: Asked) -> list[Answer]:
        return exact_answers(self.model, ends_of(self.model, data, asked))

    def _unknown(self, data: Floats, asked: Asked) -> Estimate:
        return np.zeros((len(data), self.K)), np.ones(len(data), bool)

    def _mean(self, data: Floats, asked: Asked) -> Estimate:
        T = len(self.model.trees)
        total = np.zeros((len(data), self.K))
        rounded = np.zeros(len(data), bool)
        ends = each_trees_ends(self.model, data, asked)
        for t, (tree, nodes) in enumerate(zip(self.model.trees, ends, strict=True)):
            if asked is None:
                total += self._shares(t, nodes)
                rounded |= tree.counts.n_classes.take(nodes) > 1  # pure leaves add exactly
            else:
                rows = asked[t].nonzero()[0]
                place, label, share = _shares(tree.counts, nodes)
                np.add.at(total.ravel(), (rows * self.K).take(place) + label, share)
                rounded[rows.take(place.compress(_may_be_rounded(tree.counts, share)))] = True
        # A sum of T rounded quotients is within T U of the truth, relatively, and the mean
        # rounds once more. Comparing two doubles that, and the slack doubles it again.
        rivals = total >= total.max(axis=1, keepdims=True) * (1 - 4 * (T + 1) * U)
        return total / T, rounded & (rivals.sum(axis=1) > 1)

    def _exact_mean(self, data: Floats, asked: Asked) -> list[Answer]:
        """The shares of a row have one denominator: the product of the weights of its leaves."""
        put = np.ones((len(self.model.trees), len(data)), bool) if asked is None else asked
        above = np.zeros((len(data), self.K), object)
        below = np.ones((len(data), 1), object)
        ends = each_trees_ends(self.model, data, asked)
        for tree, rows, nodes in zip(self.model.trees, put, ends, strict=True):
            counts = dense_counts(tree.counts, nodes, self.K).astype(object)
            weight = np.maximum(counts.sum(axis=1, keepdims=True), 1)  # a wrong tree's may be 0
            above[rows] = above[rows] * weight + counts * below[rows]
            below[rows] *= weight
        below = below.ravel() * np.sum(put, axis=0).astype(object)
        return [[Fraction(a, b) for a in own] for own, b in zip(above, below, strict=True)]

    def _posterior(self, data: Floats, asked: Asked) -> Estimate:
        counts = self.model.class_counts or ()
        T = self.model.options.ensemble.n_trees
        forests = (range(c * T, (c + 1) * T) for c in range(len(counts)))
        logs = np.stack([self._log_mean(forest, data) for forest in forests], axis=1)
        unsupported = np.isneginf(logs).all(axis=1)
        logs[unsupported] = 0
        above, below = np.array([[*map(math.log, n.as_integer_ratio())] for n in counts]).T
        logs += above - below
        top = logs.max(axis=1, keepdims=True)
        joint = np.exp(logs - top)
        joint /= joint.sum(axis=1, keepdims=True)
        priors = np.array(shares(counts), np.float64)
        joint[unsupported] = priors
        # Each of the T + 4 steps to a logarithm errs by a few ulp of a number no larger than
        # |top| and the prior's part, or of a term too small to count. This allows 32 each.
        slack = 64 * (T + 4) * U * (abs(top) + 40 + (above + below).max())
        close = (logs >= top - slack).sum(axis=1) > 1
        close[unsupported] = priors.argmax() != vote(shares(counts))  # rounding may make a tie
        return joint, close


# An ensemble that is not listed answers every row in exact arithmetic.
ESTIMATES: dict[str, Callable[[Predictor, Floats, Asked], Estimate]] = {
    "tree": Predictor._mean,
    "forest": Predictor._mean,
    "generative": Predictor._posterior,
}


def _shares(counts: Counts, nodes: Ints) -> tuple[Ints, Ints, Floats]:
    """`class_shares`, by the short cut that real weights have."""
    return counts.shares(nodes) if isinstance(counts, RealCounts) else class_shares(counts, nodes)
