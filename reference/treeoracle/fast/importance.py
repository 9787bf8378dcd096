"""Feature importances of flat trees."""

from collections import Counter
from collections.abc import Iterator, Sequence
from fractions import Fraction
from functools import cache

import numpy as np

from ..exact.arrays import Mask
from ..exact.bits import Exact, total
from ..exact.rationals import Amount
from ..model.model import Model
from ..model.tree import Tree
from ..spec.criteria.impurity import ImpurityCriterion
from ..spec.forests.importance import importances
from ..spec.splits import Summary
from .node_errors import node_errors

SURE = 1 << 80  # a sum that is so many times its doubt rounds as the exact one does


def feature_importances(model: Model, D: int) -> list[float]:
    """A split gains its node's error less its children's, per training row."""
    criterion = model.options.criterion
    assert isinstance(criterion, ImpurityCriterion)
    gains: list[list[Exact]] = [[] for _ in range(D)]
    left: list[tuple[Tree, Mask]] = []
    for tree in model.trees:
        sure = _sure_gains(tree, criterion, D)
        for j, gain in sure.items():
            gains[j].append(gain)
        left.append((tree, ~tree.shape.is_leaf & ~np.isin(tree.shape.feature, [*sure])))
    for j, term in _exact_gains(left, criterion):
        gains[j].append(term)
    return importances([total(terms) for terms in gains])


def _sure_gains(tree: Tree, criterion: ImpurityCriterion, D: int) -> dict[int, Fraction]:
    """By feature, where fixed point leaves no doubt."""
    shape = tree.shape
    N = tree.counts.weight(0)
    if N == 0 or (errors := node_errors(tree, criterion)) is None:
        return {}
    sums = np.zeros(D, object)
    splits = ~shape.is_leaf
    np.add.at(sums, shape.feature[splits], errors.wholes[splits])
    np.subtract.at(sums, shape.feature[shape.owner], errors.wholes[shape.child])
    least = 2 * len(shape) * errors.doubt * SURE
    return {j: Fraction(s * errors.unit, N) for j, s in enumerate(sums) if abs(s) >= least}


def _exact_gains(
    splits: Sequence[tuple[Tree, Mask]], criterion: ImpurityCriterion
) -> Iterator[tuple[int, Exact]]:
    """The terms of the gains of these splits, by feature. Equal nodes are gathered first."""
    times: Counter[tuple[int, Amount, Summary]] = Counter()
    for tree, wanted in splits:
        shape = tree.shape
        N = tree.counts.weight(0)
        for node in wanted.nonzero()[0].tolist():
            for own, sign in (node, 1), *((child, -1) for child in shape.children(node)):
                if summary := summary_of(tree, own):
                    times[shape.feature.item(node), N, summary] += sign
    error = cache(criterion.error)
    for (j, N, summary), factor in times.items():
        yield j, error(summary) * Fraction(factor, N)


def summary_of(tree: Tree, node: int) -> Summary:
    """Counts come in ascending order, without the absent classes."""
    return tuple(sorted(tree.counts.of(node).values())) if tree.fits is None else tree.fits.of(node)
