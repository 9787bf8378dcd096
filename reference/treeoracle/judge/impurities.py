"""Checking the impurities that nodes state, and the importances that are sums of them.

Both are computed in binary64 for all nodes at once, so each bound covers our rounding too.
"""

from collections.abc import Callable
from functools import cached_property

import numpy as np

from ..model.claims import Answers
from ..model.counts import Counts
from ..model.model import Model
from ..spec.arrays import Floats, Mask
from ..spec.criteria.impurity import ImpurityCriterion
from ..spec.entropy import entropy
from ..spec.gini import gini
from .rounding import BINARY32, BINARY64

# What a class with the share p adds to an impurity. Any other formula is evaluated by `spec`.
TERMS: dict[object, Callable[[Floats], Floats]] = {
    gini: lambda p: p * (1 - p),
    entropy: lambda p: -p * np.log2(p),
}


class Impurities:
    """Arrays here have an entry for each node of `truth.joined`."""

    def __init__(self, truth: Model) -> None:
        self.truth, (self.shape, self.roots) = truth, truth.joined
        self.counts = Counts.join([tree.counts for tree in truth.trees])
        self.tree = np.arange(len(truth.trees)).repeat(np.diff(self.roots))
        self.share = self.counts.total / self.counts.total[self.roots[self.tree]]  # n / N

    @cached_property
    def values(self) -> Floats:
        counts, criterion, n = self.counts, self.truth.options.criterion, len(self.shape)
        assert isinstance(criterion, ImpurityCriterion)
        if (term := TERMS.get(criterion.impurity)) is None:
            own = (list(counts.of(node).values()) or [1] for node in range(n))
            return np.array([float(criterion.impurity(summary)) for summary in own])
        terms = term(counts.count / counts.total[counts.node])
        return np.asarray(np.bincount(counts.node, terms, n), np.float64)

    @cached_property
    def doubt(self) -> Floats:
        """How far a stated impurity may be from ours [rounding.value].

        Either side adds a term for each of the K classes present. No partial sum exceeds S, which
        is 1 for Gini and the number of binary digits of n for entropy, so adding errs by K u S.
        The terms total S at most and take up to six roundings each, counting a logarithm as two.
        Two more allow for scaling the sum or taking it from a constant: (K + 8) u S a side.
        """
        u = float(BINARY32 if self.truth.conventions.float32_scores else BINARY64)
        is_gini = getattr(self.truth.options.criterion, "impurity", None) is gini
        size = 1 if is_gini else np.frexp(self.counts.total)[1]
        return np.asarray(2 * (self.counts.n_classes + 8) * u * size)

    @cached_property
    def errors(self) -> Floats:
        """n times the impurity, per training row."""
        return self.share * self.values

    @cached_property
    def gains(self) -> Floats:
        """Those of [stop.min_gain]; 0 in a leaf."""
        shape = self.shape
        below = np.bincount(shape.owner, self.errors[shape.child], len(shape))
        return np.where(shape.is_leaf, 0.0, self.errors - below)

    @cached_property
    def gain_doubt(self) -> Floats:
        """That of a node's error and, being no larger, of its children's; each is rounded again."""
        return 3 * self.share * self.doubt

    def importances(self, answers: Answers, D: int) -> tuple[Floats, Floats]:
        """Each feature's share [importance.share], and how far a stated one may be from it.

        If gains that total g are off by d in all, no share of them moves by more than
        2 d / (g - d). Where g is 2 d or less, rounding may give any share to any feature in use.
        """
        splits = (~self.shape.is_leaf).nonzero()[0]
        group, feature = self.tree[splits] * answers.importances_by_tree, self.shape.feature[splits]
        g, d = (np.bincount(group, a[splits])[group] for a in (self.gains, self.gain_doubt))
        is_clear: Mask = g > 2 * d
        shares = np.bincount(feature[is_clear], self.gains[splits[is_clear]] / g[is_clear], D)
        moved = (2 * d / (g - d)).max(initial=0) if is_clear.all() else np.inf
        least = 1e-6 if self.truth.conventions.float32_scores else 1e-9  # for the sums themselves
        tolerance = np.where(np.bincount(feature, minlength=D) > 0, least + moved, least)
        return shares / (shares.sum() or 1), tolerance
