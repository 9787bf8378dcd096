"""Checking the impurities that nodes state, and the importances that are sums of them.

Both are computed in binary64 for all nodes at once, so each bound covers our rounding too.
"""

from collections.abc import Callable
from functools import cached_property

import numpy as np

from ..exact.arrays import Floats, Mask
from ..model.claims import Answers
from ..model.counts import Counts, CountTable, ratios
from ..model.model import Model
from ..model.tree import Tree
from ..spec.criteria.impurity import ImpurityCriterion
from ..spec.criteria.poisson import Poisson
from ..spec.criteria.squared_error import SquaredError
from ..spec.entropy import entropy
from ..spec.gini import gini
from .losses import half_deviance
from .problem import Problem
from .rounding import SMALLEST, roundoff
from .sums import TreeSums

# What a class with the share p adds to an impurity. Any other formula is evaluated by `spec`.
TERMS: dict[object, Callable[[Floats], Floats]] = {
    gini: lambda p: p * (1 - p),
    entropy: lambda p: -p * np.log2(np.where(p > 0, p, 1)),
}


class Impurities:
    """Arrays here have an entry for each node of `truth.joined`."""

    def __init__(self, problem: Problem, truth: Model) -> None:
        self.problem, self.truth, (self.shape, self.roots) = problem, truth, truth.joined
        self.criterion, self.u = truth.options.criterion, roundoff(truth.conventions)
        self.total = np.concatenate([tree.counts.total for tree in truth.trees])
        self.tree = np.arange(len(truth.trees)).repeat(np.diff(self.roots))
        self.share = ratios(self.total, self.total[self.roots[self.tree]])  # n / N

    def _by_tree(self, of_one: Callable[[TreeSums, Tree], Floats]) -> Floats:
        trees = enumerate(self.truth.trees)
        with np.errstate(all="ignore"):
            return np.concatenate([of_one(self.problem.sums(t), tree) for t, tree in trees])

    @cached_property
    def values(self) -> Floats:
        """Infinite where they are beyond binary64, and 0 where no row comes."""
        if not self.criterion.has_classes:
            return np.nan_to_num(self._by_tree(_deviations), posinf=np.inf)
        return np.concatenate([self._of_classes(tree.counts) for tree in self.truth.trees])

    def _of_classes(self, counts: Counts) -> Floats:
        criterion, n = self.criterion, len(counts.total)
        assert isinstance(criterion, ImpurityCriterion)
        if (term := TERMS.get(criterion.impurity)) is None:
            own = (list(counts.of(node).values()) or [1] for node in range(n))
            return np.array([float(criterion.impurity(summary)) for summary in own])
        if isinstance(counts, CountTable):
            return np.asarray(sum(term(ratios(own, counts.total)) for own in counts.table))
        terms = term(ratios(counts.count, counts.total[counts.node]))
        return np.asarray(np.bincount(counts.node, terms, n), np.float64)

    @cached_property
    def doubt(self) -> Floats:
        """How far a stated impurity may be from ours [rounding.value].

        Either side adds a term for each of the K classes present. No partial sum exceeds S, which
        is 1 for Gini and the number of binary digits of n for entropy, so adding errs by K u S.
        The terms total S at most and take up to six roundings each, counting a logarithm as two.
        Two more allow for scaling the sum or taking it from a constant: (K + 8) u S a side.
        """
        if not self.criterion.has_classes:
            return self._doubt_of_regression()
        n_classes = np.concatenate([tree.counts.n_classes for tree in self.truth.trees])
        steps = 2 * (n_classes + 8) * float(self.u)
        is_gini = getattr(self.criterion, "impurity", None) is gini
        if self.total.dtype != object:
            return np.asarray(steps * (1 if is_gini else np.frexp(self.total)[1]))
        size = 1 if is_gini else self._by_tree(lambda sums, _: sums.entropy_size)
        return np.asarray((steps + 8 * self._by_tree(lambda sums, _: sums.weight_drift)) * size)

    def _doubt_of_regression(self) -> Floats:
        drift = self._by_tree(lambda sums, _: sums.drift)
        largest = self._by_tree(lambda sums, _: sums.largest)
        with np.errstate(all="ignore"):
            doubt = 8 * drift * self.values + 4 * SMALLEST[self.u]
            if isinstance(self.criterion, SquaredError):  # taken about a mean that has drifted
                doubt += (2 * drift * largest) ** 2
            elif isinstance(self.criterion, Poisson):
                doubt += 8 * drift * largest * (1 + abs(np.log(largest + (largest == 0))))
        return doubt

    @cached_property
    def noise(self) -> Floats:
        """What `cancellation` allows in each node's error, per training row."""
        if not self.truth.conventions.cancellation:
            return np.zeros(len(self.shape))
        return self._by_tree(lambda sums, _: sums.noise[sums.parent])

    @cached_property
    def gains(self) -> Floats:
        """Those of [stop.min_gain]; 0 in a leaf."""
        shape, errors = self.shape, self.share * np.nan_to_num(self.values, posinf=0)
        below = np.bincount(shape.owner, errors[shape.child], len(shape))
        return np.where(shape.is_leaf, 0.0, errors - below)

    @cached_property
    def gain_doubt(self) -> Floats:
        """That of a node's error and, being no larger, of its children's; each is rounded again.

        It is infinite where one of those errors is beyond binary64.
        """
        with np.errstate(all="ignore"):
            doubt = 3 * np.where(self.share > 0, self.share * self.doubt, 0)
            doubt += 0 if self.problem.strict else 3 * self.noise
        doubt[self.shape.owner[np.isinf(self.values[self.shape.child])]] = np.inf
        return doubt

    @np.errstate(over="ignore")
    def importances(self, answers: Answers, D: int) -> tuple[Floats, Floats]:
        """Each feature's share [importance.share], and how far a stated one may be from it.

        If gains that total g are off by d in all, no share of them moves by more than
        2 d / (g - d). Where g is 2 d or less, rounding may give any share to any feature in use.
        """
        splits = (~self.shape.is_leaf).nonzero()[0]
        group, feature = self.tree[splits] * answers.importances_by_tree, self.shape.feature[splits]
        g, d = (np.bincount(group, a[splits])[group] for a in (self.gains, self.gain_doubt))
        is_clear: Mask = g / 2 > d
        shares = np.bincount(feature[is_clear], self.gains[splits[is_clear]] / g[is_clear], D)
        moved = (2 * d / (g - d)).max(initial=0) if is_clear.all() else np.inf
        least = 1e-6 if self.truth.conventions.float32_scores else 1e-9  # for the sums themselves
        tolerance = np.where(np.bincount(feature, minlength=D) > 0, least + moved, least)
        return shares / (shares.sum() or 1), tolerance


def _deviations(sums: TreeSums, tree: Tree) -> Floats:
    assert tree.fits is not None
    if not isinstance(sums.criterion, Poisson):
        return tree.fits.deviations
    means, errors = tree.fits.values, np.zeros(len(tree.shape))
    for nodes, rows in sums.visits():
        shares = sums.row_shares.take(rows) / sums.share.take(nodes)
        np.add.at(errors, nodes, shares * half_deviance(sums.y.take(rows), means.take(nodes)))
    return errors
