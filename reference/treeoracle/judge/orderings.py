"""The partitions of a nominal feature that a build has surely tried, if it sorts the values."""

import numpy as np

from ..exact.arrays import Mask
from .candidates import NodeCandidates

TOO_CLOSE = 2.0**-20  # means that differ by a smaller share may be sorted either way in float32


def are_ordered(candidates: NodeCandidates) -> Mask:
    """Per candidate: is it no subset, or does it part the lower means from the higher?"""
    subsets, ordered = candidates.ranking.subsets, np.ones(len(candidates), bool)
    sides = {j: _sides(candidates, j) for j in {test.feature for test in subsets.values()}}
    ordered[[*subsets]] = [test.left in sides[test.feature] for test in subsets.values()]
    return ordered


def _sides(candidates: NodeCandidates, j: int) -> set[tuple[float, ...]]:
    """By the mean target, or by the share of each class in turn."""
    node, criterion = candidates.node, candidates.options.criterion
    assert node.labels is not None
    values, sides = np.unique(x := node.data[:, j]), set()
    summaries = (criterion.summary(node, x == value) for value in values)
    means = np.array([criterion.leaf(own, candidates.N, None) for own in summaries], np.float64)
    doubt = TOO_CLOSE * (1 if criterion.has_classes else abs(node.labels).max())
    for column in means.T:
        order = column.argsort()
        for cut in (np.diff(column[order]) > doubt).nonzero()[0] + 1:
            sides |= {tuple(np.sort(side).tolist()) for side in np.split(values[order], [cut])}
    return sides
