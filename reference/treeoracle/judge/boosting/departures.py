"""The nodes that are right only by a library's own candidates, and so are not canonical.

These marks decide no verdict, since `strict` fails a dialect anyway. So floats will do.
"""

import numpy as np

from ...exact.arrays import Floats, Ints
from ..rule.forms import stops_of
from ..rulings import Marks, by_convention
from .ranges import Ranges

UNTRIED = by_convention("untried_subsets", "subset.candidates")
ESTIMATED = by_convention("estimated_rows", "split.min_samples_leaf")
CLEARLY = 1 + 2.0**-30


def departures(ranges: Ranges) -> Marks:
    """A split with too few rows, and a node that some subset the library never tries would beat."""
    walk = ranges.walk
    options = walk.entries.options
    is_leaf = walk.shape.is_leaf
    marks = []
    if ranges.dialect.row_counter:
        marks.append((~is_leaf & (walk.fewest_rows < options.min_samples_leaf), ESTIMATED))
    if ranges.dialect.partitions and options.nominal:
        l2 = ranges.l2_by_feature[walk.shape.feature[walk.parent]]
        terms = ranges.term(ranges.sums, ranges.nodes, l2)
        as_a_leaf = ranges.own * ranges.counts_own + ranges.scaled(options.min_gain or 0, 2)
        merit = np.where(is_leaf, as_a_leaf, terms[walk.left] + terms[walk.right])
        is_ended = np.logical_or.reduce([*stops_of(walk).values()])
        is_ended |= is_leaf & walk.is_full
        nodes = np.flatnonzero(~is_ended)
        is_beaten = np.zeros(len(is_leaf), bool)
        for j in options.nominal:
            is_beaten[nodes] |= _best_subset(ranges, nodes, j) > merit[nodes] * CLEARLY
        marks.append((is_beaten, UNTRIED))
    return marks


def _best_subset(ranges: Ranges, nodes: Ints, j: int) -> Floats:
    """The largest sum of the children's terms, among the cuts in the order of G / H.

    A term is convex in G and H. So, but for the limits on a child, no other subset is better.
    """
    sums = ranges.by_value[j][[0, 1, 4]][:, nodes]
    left = np.take_along_axis(sums, (sums[0] / sums[1]).argsort()[None], 2).cumsum(axis=2)
    right = left[:, :, -1:] - left
    _, lightest, fewest = np.minimum(left, right)
    is_legal = (lightest > 0) & (lightest >= ranges.least_H)
    is_legal &= fewest >= ranges.walk.entries.options.min_samples_leaf
    merit = sum(
        ranges.term(side, nodes[:, None], ranges.l2_by_feature[j]) for side in (left, right)
    )
    return np.asarray(np.max(merit, axis=1, where=is_legal, initial=0))
