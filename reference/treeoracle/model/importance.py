"""Feature importances of flat trees."""

from collections import Counter
from collections.abc import Iterator
from fractions import Fraction
from functools import cache

from ..spec.bits import Exact, total
from ..spec.criteria.impurity import ImpurityCriterion
from ..spec.forests.importance import importances
from ..spec.splits import Amount, Summary
from .model import Model
from .tree import Tree


def feature_importances(model: Model, D: int) -> list[float]:
    """A split gains its node's error less its children's, per training row.

    So a node's error counts for its own feature, and against its parent's. Nodes with the same
    counts are gathered first.
    """
    criterion = model.options.criterion
    assert isinstance(criterion, ImpurityCriterion)
    times: Counter[tuple[int, Amount, Summary]] = Counter()
    for tree in model.trees:
        shape, N = tree.shape, tree.counts.weight(0)
        features, owners, fan = shape.feature.tolist(), shape.owner.tolist(), shape.fan.tolist()
        for node, summary in _summaries(tree):
            times[features[node], N, summary] += fan[node] > 0
            if node > 0:
                times[features[owners[shape.parent_edge[node]]], N, summary] -= 1
    error = cache(criterion.error)
    gains: list[list[Exact]] = [[] for _ in range(D)]
    for (j, N, summary), factor in times.items():
        gains[j].append(error(summary) * Fraction(factor, N))
    return importances([total(terms) for terms in gains])


def _summaries(tree: Tree) -> Iterator[tuple[int, Summary]]:
    """Those of the nodes that may have an error."""
    if tree.fits is not None:
        yield from ((node, tree.fits.of(node)) for node in range(len(tree.shape)))
    for node in (tree.counts.n_classes > 1).nonzero()[0].tolist():
        yield node, tuple(sorted(tree.counts.of(node).values()))
