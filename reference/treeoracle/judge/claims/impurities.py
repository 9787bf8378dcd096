"""The impurities that nodes state, and the importances that are sums of them.

They are computed in binary64 for all nodes at once, so each bound covers our rounding too.
"""

from collections.abc import Callable

import numpy as np

from ...exact.arrays import Floats
from ...model.claims import Answers
from ...model.model import Model
from ...model.shares import ratios
from ...model.tree import Tree
from ...spec.criteria import Criterion
from ...spec.criteria.impurity import ImpurityCriterion
from ...spec.entropy import entropy
from ...spec.gini import gini
from ..rulings import Ruling, by_convention
from .truth import LARGEST, Due, Impurity, Range, TrueTree

# What a class with the share p adds to an impurity. Any other formula is evaluated by `spec`.
TERMS: dict[object, Callable[[Floats], Floats]] = {
    gini: lambda p: p * (1 - p),
    entropy: lambda p: -p * np.log2(np.where(p > 0, p, 1)),
}


def of_classes(
    tree: TrueTree, criterion: Criterion, u: float, entropy_size: Floats | None
) -> Impurity:
    """Either side adds a term for each of the K classes present. No partial sum exceeds S, which
    is 1 for Gini and the number of binary digits of n for entropy, so adding errs by K u S. The
    terms total S at most and take up to six roundings each, counting a logarithm as two. Two more
    allow for scaling the sum or taking it from a constant: (K + 8) u S a side [rounding.value].
    """
    assert isinstance(criterion, ImpurityCriterion)
    counts = tree.counts
    n_nodes = len(tree.shape)
    if term := TERMS.get(criterion.impurity):
        terms = term(ratios(counts.count, counts.total[counts.node]))
        true = np.bincount(counts.node, terms, n_nodes).astype(np.float64)
    else:
        summaries = (list(counts.of(node).values()) or [1] for node in range(n_nodes))
        true = np.array([float(criterion.impurity(summary)) for summary in summaries])
    doubt = 2 * (counts.n_classes + 8) * u + 8 * tree.weight_drift
    if criterion.impurity is not gini:
        doubt *= np.frexp(counts.total)[1] if entropy_size is None else entropy_size
    return Impurity(true, doubt, np.zeros(n_nodes))


def impurity_of(model: Model, tree: Tree) -> Impurity:
    assert isinstance(tree, TrueTree)
    u = float(model.conventions.u)
    return tree.impurity or of_classes(tree, model.options.criterion, u, None)


def _shares(tree: Tree) -> Floats:
    """n / N."""
    return ratios(tree.counts.total, tree.counts.total[:1])


def due_impurities(model: Model, tree: TrueTree) -> Due:
    """One that is beyond binary64 may be stated as infinite. No other may."""
    true, doubt, noise = impurity_of(model, tree)
    rule = "leaf.counts" if model.options.criterion.has_classes else "leaf.value"

    def within(room: Floats, ruling: Ruling | None = None) -> Range:
        low = np.where(true < np.inf, (true - room).clip(-LARGEST, LARGEST), true)
        high = np.where(true < np.inf, (true + room).clip(-LARGEST, LARGEST), true)
        return Range(low, high, ruling)

    cancelled = doubt + np.nan_to_num(noise / _shares(tree))
    ranges = [within(doubt), within(cancelled, by_convention("cancellation", rule))]
    return Due(true, ranges, rule, "wrong impurity")


def _gains(model: Model, tree: Tree, strict: bool) -> tuple[Floats, Floats]:
    """Those of the splits [stop.min_gain], and their doubts.

    A gain has the doubt of the node's error and, being no larger, that of its children's; and each
    is rounded again. It is infinite where one of those errors is beyond binary64.
    """
    shape = tree.shape
    true, doubt, noise = impurity_of(model, tree)
    share = _shares(tree)
    errors = share * np.nan_to_num(true, posinf=0)
    gains = errors - np.bincount(shape.owner, errors[shape.child], len(shape))
    doubt = 3 * np.where(share > 0, share * doubt, 0)
    if not strict:
        doubt += 3 * noise
    doubt[shape.owner[np.isinf(true[shape.child])]] = np.inf
    return gains[~shape.is_leaf], doubt[~shape.is_leaf]


def importances(truth: Model, answers: Answers, strict: bool) -> tuple[Floats, Floats]:
    """Each feature's share [importance.share], and how far a stated one may be from it.

    If gains that total g are off by d in all, no share of them moves by more than 2 d / (g - d).
    Where g is 2 d or less, rounding may give any share to any feature in use.
    """
    D = truth.schema.n_features or 0
    gains, doubts = np.hstack([_gains(truth, tree, strict) for tree in truth.trees])
    features = [tree.shape.feature[~tree.shape.is_leaf] for tree in truth.trees]
    feature = np.hstack(features)
    group = np.zeros(len(feature), np.int64)  # the splits of a group share one total
    if answers.importances_by_tree:
        group = np.arange(len(features)).repeat([*map(len, features)])
    g = np.bincount(group, gains)[group]
    d = np.bincount(group, doubts)[group]
    is_clear = g / 2 > d
    shares = np.bincount(feature[is_clear], gains[is_clear] / g[is_clear], D)
    moved = (2 * d / (g - d)).max(initial=0) if is_clear.all() else np.inf
    least = 1e-6 if truth.conventions.float32_scores else 1e-9  # for the sums themselves
    tolerance = np.where(np.bincount(feature, minlength=D) > 0, least + moved, least)
    return shares / (shares.sum() or 1), tolerance
