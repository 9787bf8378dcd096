"""The children of splits in two, at little cost for each row."""

from __future__ import annotations

from functools import cached_property

import numpy as np

from ..exact.arrays import Floats, Ints, Mask
from ..model.counts import Counts
from ..model.ranges import spans
from ..model.shape import Shape
from .counts import CountTable
from .levels import Level


class Halves(Level):
    """As `Level.descend`, where each split has two children.

    It notes where each child's entries are in the parent, and copies only those that are asked
    for. `goes_right` is per entry of the parent, and of no meaning in a leaf.
    """

    def __init__(self, parent: Level, splits: Shape, goes_right: Mask) -> None:
        self.parent = parent
        self.parents = splits.owner[::2]  # per split
        lefts = (~goes_right).nonzero()[0]
        rights = goes_right.nonzero()[0]
        self._order = np.concatenate((lefts, rights))
        self._bounds = bounds = np.empty((len(parent) + 1, 2), np.int64)  # of each side, in that
        bounds[:, 0] = n_left = lefts.searchsorted(parent.bounds)
        bounds[:, 1] = parent.bounds - n_left + len(lefts)
        self._start = bounds.take(self.parents, axis=0).ravel()
        sizes = bounds[1:].take(self.parents, axis=0).ravel() - self._start
        N, keys, boxes = parent.handed_on(splits)
        vars(self).update(dataset=parent.dataset, options=parent.options, depth=parent.depth + 1)
        vars(self).update(N=N, keys=keys, boxes=boxes, sizes=sizes, kinds=parent.kinds)

    def entries_of(self, nodes: Ints, sizes: Ints) -> Ints:
        """In the parent."""
        return self._order.take(spans(self._start.take(nodes), sizes))

    def take(self, nodes: Ints) -> Level:
        sizes = self.sizes.take(nodes)
        return self._part(nodes, sizes, self.parent, self.entries_of(nodes, sizes))

    @cached_property
    def smaller(self) -> Ints:
        """Per split, the child with fewer rows."""
        return np.arange(0, len(self), 2) + (self.sizes[1::2] < self.sizes[::2])

    @cached_property
    def counts(self) -> Counts:
        """The larger child has what the smaller leaves."""
        above = self.parent.counts
        smaller = self.smaller
        if not isinstance(above, CountTable):
            return self._whole.counts
        if self.n_labels == 1 and not self.kinds.weighted:
            return CountTable(self.sizes[None])
        sizes = self.sizes.take(smaller)
        kind = self.parent.kind.take(self.entries_of(smaller, sizes)).astype(np.int64)
        label = self.kinds.label.take(kind)
        weight = self.kinds.weight.take(kind)
        counts = CountTable.tally(smaller.repeat(sizes), label, weight, len(self), self.n_labels)
        rest = above.table.take(self.parents, axis=1) - counts.table.take(smaller, axis=1)
        counts.table[:, smaller ^ 1] = rest
        return counts

    @cached_property
    def extremes(self) -> Floats:
        target = self.parent.target.take(self._order)
        sides = self._bounds[:-1].T.ravel()
        used = sides.searchsorted(len(target))  # the last sides are empty if they are of leaves
        place = np.ravel([self.parents, self.parents + len(self.parent)], order="F")
        extremes = [own.reduceat(target, sides[:used]) for own in (np.minimum, np.maximum)]
        return np.array(extremes).take(place, axis=1)

    @cached_property
    def _whole(self) -> Level:
        return self.take(np.arange(len(self)))

    row = cached_property(lambda self: self._whole.row)
    kind = cached_property(lambda self: self._whole.kind)
