"""The partitions of a nominal feature that a build has surely tried, if it sorts the values."""

import numpy as np

from ....exact.arrays import Ints, Mask
from ...search.exact import ExactNode
from ...search.node import NodeCandidates
from .harm import MOST_HARM

TOO_CLOSE = 2.0**-20  # means that differ by a smaller share may be sorted either way in float32


def are_ordered(node: NodeCandidates, among: Ints) -> Mask:
    """For each candidate: is it no subset, or does it part the lower means from the higher?"""
    ordered = np.ones(len(among), bool)
    for j in node.search.options.nominal:
        if len(places := np.flatnonzero(node.feature[among] == j)):
            sides = _sides(node.rows, j)
            tests = map(node.test, among[places].tolist())
            ordered[places] = [getattr(test, "left", ()) in sides for test in tests]
    return ordered


def _sides(rows: ExactNode, j: int) -> set[tuple[float, ...]]:
    """The values on either side of each cut by the mean target, or by each class's share."""
    criterion = rows.options.criterion
    x = rows.node.data[:, j]
    values = np.unique(x[rows.has_weight])
    summaries = (criterion.summary(rows.node, x == value) for value in values)
    exact = np.array([criterion.leaf(summary, rows.N, None) for summary in summaries], object)
    means = ((exact - exact[0]) / 2).astype(np.float64)  # so that no offset costs any digits
    doubt = (
        TOO_CLOSE / 2 * (1 if criterion.has_classes else abs(np.asarray(rows.node.labels)).max())
    )
    sides = set()
    for column in means.T:
        order = column.argsort()
        # All the gaps that are too close must together be a small part of the whole range.
        least_gap = min(doubt, float(MOST_HARM) * np.ptp(column / 2) / len(column))
        for cut in np.flatnonzero(np.diff(column[order]) > least_gap) + 1:
            sides |= {tuple(np.sort(side).tolist()) for side in np.split(values[order], [cut])}
    return sides
