"""Feature importances of flat trees."""

from collections import Counter
from collections.abc import Sequence
from fractions import Fraction

from ..flat import FlatTree
from ..spec.importance import importances, impurity_per_row
from ..spec.node import Options
from ..spec.splits import Exact


def feature_importances(trees: Sequence[FlatTree], D: int, options: Options) -> list[float]:
    """A node's impurity counts for its own feature, and against its parent's.

    Nodes with the same counts are gathered first, so each impurity is computed once.
    """
    times: Counter[tuple[int, int, tuple[int, ...]]] = Counter()
    for tree in trees:
        shape, N = tree.shape, int(tree.counts.total[0])
        first, counts = tree.counts.first.tolist(), tree.counts.count.tolist()
        features, owners = shape.feature.tolist(), shape.owner.tolist()
        for node, edge in enumerate(shape.parent_edge.tolist()):
            table = tuple(sorted(counts[first[node] : first[node + 1]]))
            times[features[node], N, table] += 1
            if node > 0:
                times[features[owners[edge]], N, table] -= 1
    gains: list[Exact] = [Fraction(0)] * D
    for (j, N, table), factor in times.items():
        if j >= 0 and len(table) > 1:
            gains[j] += impurity_per_row(table, N, options) * factor
    return importances(gains)
