"""What each split of a level did with its rows, and so which candidate it is."""

from dataclasses import dataclass, replace

import numpy as np
from numpy.typing import NDArray

from ..exact.arrays import Floats, Ints, Mask
from ..model.conventions import Conventions
from ..model.levels import Level
from ..model.shape import Kind, Shape
from ..model.subtrees import with_leaves
from ..spec.splits import PRESENT
from .listing import partition
from .thresholds import EXACT, grade, grade_of_present


@dataclass(frozen=True)
class Sizes:
    """Numbers of rows as the limits count them, though a level may have one for many copies."""

    of_nodes: Ints
    of_children: Ints  # per edge; 0 for a child without weight
    of_entries: Ints | None  # None if each is one row


class Traces:
    """Arrays here have an entry per node. `last_left` has the thresholds for x <= t.

    `x` alone is per entry: its value of the feature that its node splits on.
    """

    def __init__(
        self,
        level: Level,
        splits: Shape,
        x: Floats,
        last_left: Floats,
        sizes: Sizes,
        conventions: Conventions,
    ) -> None:
        self.level, self.splits, self.conventions = level, splits, conventions
        self.n_rows, self.copies = sizes.of_nodes, sizes.of_entries
        self.smallest = sizes.of_nodes.copy()  # of its children
        np.minimum.at(self.smallest, splits.owner, sizes.of_children)
        # A nominal split of the kind that the options do not ask for, or that drops rows.
        other_kind = Kind.ONE_OF if level.options.is_multiway else Kind.BY_VALUE
        handed_on = np.bincount(splits.owner, sizes.of_children, len(level))
        self.misfit: Mask = (splits.kind == other_kind.value) | (handed_on < sizes.of_nodes)
        self.misfit |= splits.fan < 2

        self.grade = np.full(len(level), EXACT)
        self.unsorted: Mask = np.zeros(len(level), bool)  # its children are in another order
        falls = (splits.value[1:] < splits.value[:-1]) & (splits.branch[1:] > 0)
        self.unsorted[splits.owner[1:][falls]] = True
        self.wrong_side: Mask = np.zeros(len(level), bool)  # [missing.unseen]

        is_candidate = (self.smallest >= level.options.min_samples_leaf) & ~self.misfit
        below, missing_left = self._cuts(x, last_left, sizes)
        subsets = self._subsets(x, is_candidate)
        own = replace(splits, threshold=below, missing_left=missing_left, subsets=subsets)
        self.own_splits = with_leaves(own, is_candidate)  # as `ExactSearch.compare` takes them

    def _cuts(self, x: Floats, last_left: Floats, sizes: Sizes) -> tuple[Floats, Mask | None]:
        """The greatest value that each sends left, and whether missing ones went with it."""
        splits, starts = self.splits, self.level.bounds[:-1]
        # Each side's values are hidden from the other behind an infinity. `np.where` is slower.
        limit = np.array([np.inf, -np.inf]).take(x > last_left.repeat(self.level.sizes))
        below = np.fmax.reduceat(np.minimum(x, limit), starts)
        above = np.fmin.reduceat(np.maximum(x, limit), starts)
        cut = (splits.kind == Kind.AT_MOST.value) & (self.smallest > 0)
        if self.level.options.missing:
            is_larger = np.zeros(len(cut), bool)  # the left child
            is_larger[cut] = 2 * sizes.of_children[splits.first[:-1][cut]] > sizes.of_nodes[cut]
            self.wrong_side = cut & (splits.sends_missing_left != is_larger)

        missing_left = None
        if (is_missing := np.isnan(x)).any():
            saw_missing = np.logical_or.reduceat(is_missing, starts)
            self.wrong_side &= ~saw_missing
            # A cut with all present values on one side parts them from the missing ones.
            mirrored = cut & (below == -np.inf)
            parts = mirrored | (cut & (above == PRESENT))
            self.grade[parts] = grade_of_present(splits.threshold[parts], self.conventions)
            below[mirrored] = np.fmax.reduceat(x, starts)[mirrored]
            self.unsorted |= mirrored
            cut &= ~parts
            missing_left = cut & saw_missing & splits.sends_missing_left
        self.grade[cut] = grade(splits.threshold[cut], below[cut], above[cut], self.conventions)
        return below, missing_left

    def _subsets(self, x: Floats, is_candidate: Mask) -> NDArray[np.object_] | None:
        """Each with the node's own values alone, and the least of them on the left."""
        if self.splits.subsets is None:
            return None
        subsets, bounds = self.splits.subsets.copy(), self.level.bounds
        for i in ((self.splits.kind == Kind.ONE_OF.value) & is_candidate).nonzero()[0]:
            test, present = subsets[i], set(x[bounds[i] : bounds[i + 1]].tolist())
            subsets[i] = partition(test.feature, present & {*test.left}, present & {*test.right})
            self.unsorted[i] = subsets[i] != test
        return subsets
