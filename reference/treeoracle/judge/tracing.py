"""What each split of a grouped level did with its rows, and so which candidate it is."""

from dataclasses import replace

import numpy as np
from numpy.typing import NDArray

from ..model.conventions import Conventions
from ..model.levels import Level
from ..model.shape import Kind, Shape, offsets
from ..spec.arrays import Floats, Ints, Mask
from ..spec.splits import PRESENT, OneOf
from .thresholds import EXACT, grade, grade_of_present


class Traces:
    """Arrays here have an entry per node. `route` is `splits` with thresholds for x <= t."""

    def __init__(
        self, level: Level, splits: Shape, route: Shape, child_sizes: Ints, conventions: Conventions
    ) -> None:
        self.level, self.splits, self.conventions = level, splits, conventions
        self.smallest = level.sizes.copy()
        np.minimum.at(self.smallest, splits.owner, child_sizes)
        self.handed_on = np.bincount(splits.owner, child_sizes, len(level))
        self.grade = np.full(len(level), EXACT)
        self.unsorted: Mask = np.zeros(len(level), bool)  # its children are in another order
        self.wrong_side: Mask = np.zeros(
            len(level), bool
        )  # for a missing value, of which it saw none
        falls = (splits.value[1:] < splits.value[:-1]) & (splits.branch[1:] > 0)
        self.unsorted[splits.owner[1:][falls]] = True
        # A nominal split of the kind that the options do not ask for, or that drops rows.
        other_kind = Kind.ONE_OF if level.options.is_multiway else Kind.BY_VALUE
        self.misfit: Mask = (splits.kind == other_kind.value) | (self.handed_on < level.sizes)

        x, is_candidate = level.values(splits.feature), (self.smallest > 0) & ~self.misfit
        below, missing_left = self._cuts(x, route, child_sizes)
        subsets = None if splits.subsets is None else self._subsets(x, is_candidate)
        own = replace(splits, threshold=below, missing_left=missing_left, subsets=subsets)
        self.own_splits = _only(own, is_candidate)  # as `ExactSearch.compare` takes them

    def _cuts(self, x: Floats, route: Shape, child_sizes: Ints) -> tuple[Floats, Mask | None]:
        """The greatest value that each sends left, and whether missing ones went with it."""
        level, splits, starts = self.level, self.splits, self.level.bounds[:-1]
        # Each side's values are hidden from the other behind an infinity. `np.where` is slower.
        limit = np.array([np.inf, -np.inf]).take(x > route.threshold.repeat(level.sizes))
        below = np.fmax.reduceat(np.minimum(x, limit), starts)
        above = np.fmin.reduceat(np.maximum(x, limit), starts)
        cut = (splits.kind == Kind.AT_MOST.value) & (self.smallest > 0)
        missing_left = None
        if level.options.missing:
            saw_missing, sends_left = (
                np.logical_or.reduceat(np.isnan(x), starts),
                splits.sends_missing_left,
            )
            left = child_sizes.take(splits.first[:-1], mode="clip") if len(child_sizes) else 0
            self.wrong_side = cut & ~saw_missing & (sends_left != (2 * left > level.sizes))
            mirrored, parts = (
                cut & (below == -np.inf),
                cut & ((below == -np.inf) | (above == PRESENT)),
            )
            self.grade[parts] = grade_of_present(splits.threshold[parts], self.conventions)
            below[mirrored] = np.fmax.reduceat(x, starts)[mirrored]
            self.unsorted |= mirrored
            cut, missing_left = cut & ~parts, saw_missing & sends_left & ~parts
        self.grade[cut] = grade(splits.threshold[cut], below[cut], above[cut], self.conventions)
        return below, missing_left

    def _subsets(self, x: Floats, is_candidate: Mask) -> NDArray[np.object_]:
        """Each with the node's own values alone, and the least of them on the left."""
        assert self.splits.subsets is not None
        subsets, bounds = self.splits.subsets.copy(), self.level.bounds
        for i in ((self.splits.kind == Kind.ONE_OF.value) & is_candidate).nonzero()[0]:
            test, present = subsets[i], set(x[bounds[i] : bounds[i + 1]].tolist())
            sides = sorted(tuple(sorted(present & {*side})) for side in (test.left, test.right))
            subsets[i] = OneOf(test.feature, *sides)
            self.unsorted[i] = subsets[i] != test
        return subsets


def _only(splits: Shape, kept: Mask) -> Shape:
    """With a leaf in place of every other split."""
    if kept.all():
        return splits
    edges = kept.take(splits.owner)
    subsets = None if splits.subsets is None else np.where(kept, splits.subsets, np.array(None))
    nodes = replace(
        splits, kind=splits.kind * kept, first=offsets(splits.fan * kept), subsets=subsets
    )
    return replace(nodes, child=splits.child[edges], value=splits.value[edges])
