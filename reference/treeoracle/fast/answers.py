"""The answers of `spec.answers` and `spec.forests` for many rows at once.

A vote is taken in floating point where that is safe, and exactly where it is close.
"""

import math
from functools import cached_property, reduce

import numpy as np

from ..exact.arrays import Floats, Ints, Mask
from ..model.answers import Asked, each_trees_ends, ends_of, exact_answers
from ..model.counts import Counts
from ..model.densities import leaf_densities, log_densities
from ..model.model import Model
from ..model.shares import class_shares, dense_counts, dense_shares, ratios
from ..model.tree import Tree
from ..spec.answers import vote
from ..spec.criteria.impurity import shares
from .nodes.measuring import RealCounts
from .rows.arrays import slices
from .screens.screen import U

Estimate = tuple[Floats, Mask]  # class probabilities, and the rows whose vote they leave in doubt


class Predictor:
    def __init__(self, model: Model) -> None:
        self.model = model
        self.K = model.schema.n_classes
        self.T = len(model.trees)
        self._is_one_tree = model.options.ensemble.name == "tree"

    def _find(self, t: int, data: Floats) -> Ints:
        return self.model.trees[t].find(self.model.routes[t], data)

    # Regression and densities

    def values(self, data: Floats) -> Floats:
        """[forest.value], correctly rounded but in the closest cases.

        The sum is kept in two parts, with all that each addition loses in the second. Where it
        cancels or overflows, it is made exactly.
        """
        T = self.T
        total, lost, size = np.zeros((3, len(data)))
        with np.errstate(all="ignore"):
            for t, tree in enumerate(self.model.trees):
                assert tree.fits is not None
                value = np.nan_to_num(tree.fits.values).take(self._find(t, data))
                if T == 1:
                    return value
                before = total
                total = before + value
                added = total - before
                lost += (before - (total - added)) + (value - added)
                size += abs(value)
            # The quotient is cut to 26 digits, so that multiplying back is exact.
            mean = ((total / T).view(np.int64) & -(2**27)).view(np.float64)
            mean += (total - mean * T + lost) / T
            unsure = ~(size * T * 2.0**-40 <= abs(total)) | np.isinf(size)
        if unsure.any():
            answers = exact_answers(self.model, ends_of(self.model, data[unsure]))
            mean[unsure] = [float(exact) for [exact] in answers]
        return mean

    def densities(self, data: Floats) -> Floats:
        total = np.zeros(len(data))
        for t, (values, _) in enumerate(self._leaves):
            total += (values / self.T).take(self._find(t, data))
        return total

    def log_densities(self, data: Floats) -> Floats:
        return self._log_mean(range(self.T), data)

    def used_priors(self, data: Floats) -> Mask:
        """Which rows have zero density under every class [generative.priors]."""
        return np.isneginf(self.log_densities(data))

    @cached_property
    def _leaves(self) -> list[tuple[Floats, Floats]]:
        return [*map(_densities_and_logs, self.model.trees)]

    def _log_mean(self, trees: range, data: Floats) -> Floats:
        logs = (self._leaves[t][1].take(self._find(t, data)) for t in trees)
        return reduce(np.logaddexp, logs) - math.log(len(trees))

    # Classes

    def votes(self, data: Floats, asked: Asked = None) -> Ints:
        """Each row's class, or -1 if it is put to no tree."""
        if self._is_one_tree and asked is None:
            return self.model.trees[0].counts.majority.take(self._find(0, data))
        votes = np.empty(len(data), np.int64)
        for part in slices(len(data), self.K // 64):  # so that many classes fit in memory
            votes[part] = self._poll(data[part], _among(asked, part))[0]
        return votes

    def probabilities(self, data: Floats) -> Floats:
        if self._is_one_tree:
            return self._shares(self.model.trees[0], self._find(0, data))
        return self._poll(data, None)[1]

    def _shares(self, tree: Tree, nodes: Ints) -> Floats:
        """The class probabilities at these nodes, correctly rounded."""
        if len(nodes) > len(tree.shape):
            return self._shares(tree, np.arange(len(tree.shape))).take(nodes, axis=0)
        return dense_shares(_proportions(tree), nodes, self.K)

    def _poll(self, data: Floats, asked: Asked) -> tuple[Ints, Floats]:
        """The votes and the probabilities. An ensemble of a new kind answers all rows exactly."""
        name = self.model.options.ensemble.name
        is_mean = name in ("tree", "forest")
        if is_mean:
            probabilities, close = self._mean(data, asked)
        elif name == "generative":
            probabilities, close = self._posterior(data)
        else:
            probabilities = np.zeros((len(data), self.K))
            close = np.ones(len(data), bool)
        votes = np.where(probabilities.any(axis=1), probabilities.argmax(axis=1), -1)
        if close.any():  # rounding the exact shares makes a tie show as one
            exact = self._exact_mean if is_mean else self._exact
            votes[close], probabilities[close] = exact(data[close], _among(asked, close))
        return votes, probabilities

    def _exact(self, data: Floats, asked: Asked) -> tuple[Ints, Floats]:
        answers = exact_answers(self.model, ends_of(self.model, data, asked))
        votes = [vote(answer) if answer else -1 for answer in answers]
        rows = [answer or np.zeros(self.K) for answer in answers]
        return np.array(votes), np.array(rows, float)

    def _mean(self, data: Floats, asked: Asked) -> Estimate:
        """A sum of T rounded quotients is within T U of the truth, relatively, and the mean rounds
        once more. Comparing two doubles that, and the slack doubles it again. Pure leaves add
        exactly.
        """
        total = np.zeros((len(data), self.K))
        is_rounded = np.zeros(len(data), bool)
        ends = each_trees_ends(self.model, data, asked)
        for t, (tree, nodes) in enumerate(zip(self.model.trees, ends, strict=True)):
            if asked is None:
                total += self._shares(tree, nodes)
                is_rounded |= tree.counts.n_classes.take(nodes) > 1
            else:  # only the classes that are present
                place, label, share = class_shares(_proportions(tree), nodes)
                rows = np.flatnonzero(asked[t])[place]
                np.add.at(total.ravel(), rows * self.K + label, share)
                is_rounded[rows[1:][rows[1:] == rows[:-1]]] = True
        rivals = total >= total.max(axis=1, keepdims=True) * (1 - 4 * (self.T + 1) * U)
        return total / self.T, is_rounded & (rivals.sum(axis=1) > 1)

    def _exact_mean(self, data: Floats, asked: Asked) -> tuple[Ints, Floats]:
        """The shares of a row have one denominator: the product of the weights of its leaves."""
        put = np.ones((self.T, len(data)), bool) if asked is None else asked
        above = np.zeros((len(data), self.K), np.int64)
        below = np.ones((len(data), 1), np.int64)
        ends = each_trees_ends(self.model, data, asked)
        for tree, rows, nodes in zip(self.model.trees, put, ends, strict=True):
            counts = dense_counts(_proportions(tree), nodes, self.K)
            weight = np.maximum(counts.sum(axis=1, keepdims=True), 1)  # a wrong tree's may be 0
            if above.dtype != object and (
                counts.dtype == object or (below[rows] * 1.0 * weight * self.T > 2**52).any()
            ):
                above = above.astype(object)
                below = below.astype(object)
            above[rows] = above[rows] * weight + counts * below[rows]
            below[rows] *= weight
        return above.argmax(axis=1), ratios(above, below * np.sum(put, axis=0)[:, None])

    def _posterior(self, data: Floats) -> Estimate:
        """Each of the T + 4 steps to a logarithm errs by a few ulp of a number no larger than the
        top one and the prior's part, or of a term too small to count. The slack allows 32 each.
        """
        counts = self.model.class_counts or ()
        T = self.model.options.ensemble.n_trees
        forests = (range(c * T, (c + 1) * T) for c in range(len(counts)))
        logs = np.column_stack([self._log_mean(forest, data) for forest in forests])
        unsupported = np.isneginf(logs).all(axis=1)
        logs[unsupported] = 0
        above, below = np.array([[*map(math.log, n.as_integer_ratio())] for n in counts]).T
        logs += above - below
        top = logs.max(axis=1, keepdims=True)
        joint = np.exp(logs - top)
        joint /= joint.sum(axis=1, keepdims=True)
        priors = np.array(shares(counts), np.float64)
        joint[unsupported] = priors
        slack = 64 * (T + 4) * U * (abs(top) + 40 + (above + below).max())
        close = (logs >= top - slack).sum(axis=1) > 1
        close[unsupported] = priors.argmax() != vote(counts)  # rounding may make a tie
        return joint, close


def _densities_and_logs(tree: Tree) -> tuple[Floats, Floats]:
    """Those of each node, and last those of a row outside the box."""
    leaves = np.flatnonzero(tree.shape.is_leaf)
    logs = np.full(len(tree.shape) + 1, -np.inf)
    logs[leaves] = log_densities(tree, leaves)
    return np.append(leaf_densities(tree), 0), logs


def _among(asked: Asked, rows: Mask | slice) -> Asked:
    return None if asked is None else [of_tree[rows] for of_tree in asked]


def _proportions(tree: Tree) -> Counts:
    """Counts with the true shares wherever a row can end. Only a nominal split can stop one."""
    if isinstance(tree.counts, RealCounts) and not tree.shape.has_nominal:
        return tree.counts.proportions
    return tree.counts
