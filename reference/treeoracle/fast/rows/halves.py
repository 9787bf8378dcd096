"""The children of splits in two, at little cost for each row."""

import numpy as np

from ...exact.arrays import Ints, Mask
from ...model.shape import Shape
from .counts import CountTable
from .levels import Level

MANY_ENTRIES = 2000  # from so many on, it pays to count only the smaller children


def halves(level: Level, splits: Shape, goes_right: Mask) -> Level:
    """`goes_right` is per entry, and of no meaning in a leaf.

    With all entries that go left before all that go right, each child's lie together, and no sort
    is needed. Only the smaller child's classes are counted, since the larger has the rest.
    """
    lefts = (~goes_right).nonzero()[0]
    order = np.concatenate((lefts, goes_right.nonzero()[0]))
    n_left = lefts.searchsorted(level.bounds)
    bounds = np.array([n_left, level.bounds - n_left + len(lefts)]).T  # of each side
    parents = splits.owner[::2]
    start = bounds.take(parents, axis=0).ravel()
    stop = bounds.take(parents + 1, axis=0).ravel()
    children = level.descend(splits, order, start, stop - start)
    if isinstance(level.counts, CountTable) and level.n_labels > 1 and len(order) > MANY_ENTRIES:
        smaller = smaller_halves(children)
        counted = children.take(smaller).class_weights
        table = np.empty((level.n_labels, len(children)), np.int64)
        table[:, smaller] = counted
        table[:, smaller ^ 1] = level.counts.table.take(parents, axis=1) - counted
        vars(children)["counts"] = CountTable(table)
    return children


def smaller_halves(children: Level) -> Ints:
    """Of each pair, the one with fewer rows."""
    return np.arange(0, len(children), 2) + (children.sizes[1::2] < children.sizes[::2])
