"""Feature importances of flat trees."""

from collections import Counter
from fractions import Fraction
from functools import cache

from ..spec.bits import Exact, total
from ..spec.criteria.impurity import ImpurityCriterion
from ..spec.forests.importance import importances
from .model import Model


def feature_importances(model: Model, D: int) -> list[float]:
    """A split gains its node's error less its children's, per training row.

    So a node's error counts for its own feature, and against its parent's. Nodes with the same
    counts are gathered first.
    """
    criterion = model.options.criterion
    assert isinstance(criterion, ImpurityCriterion)
    times: Counter[tuple[int, int, tuple[int, ...]]] = Counter()
    for tree in model.trees:
        shape, N = tree.shape, int(tree.counts.total[0])
        first, counts = tree.counts.first.tolist(), tree.counts.count.tolist()
        features, owners, fan = shape.feature.tolist(), shape.owner.tolist(), shape.fan.tolist()
        for node in (tree.counts.n_classes > 1).nonzero()[0].tolist():
            summary = tuple(sorted(counts[first[node] : first[node + 1]]))
            times[features[node], N, summary] += fan[node] > 0
            if node > 0:
                times[features[owners[shape.parent_edge[node]]], N, summary] -= 1
    error = cache(criterion.error)
    gains: list[list[Exact]] = [[] for _ in range(D)]
    for (j, N, summary), factor in times.items():
        gains[j].append(error(summary) * Fraction(factor, N))
    return importances([total(terms) for terms in gains])
