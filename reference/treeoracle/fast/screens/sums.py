"""The sum over classes of f(count), on the left and on the right of every cut.

f gives whole numbers, so the sums carry no rounding. It must have f(0) = 0 and
f(a) + f(b) <= f(a + b) < 2^62, give or take its own rounding, so that none of them overflows.
"""

from collections.abc import Callable

import numpy as np

from ...exact.arrays import Ints
from ..cuts.cuts import Cuts
from ..cuts.groups import Group
from ..cuts.lanes import SortedLanes
from ..rows.arrays import owners, run_lengths, run_starts, stable_order

# Costs, in units of that of one class at one cut.
ROW_BY_ROW = 3.5  # for a row of weight 1
RUNNING_SUM = 0.6  # of one word, for a row or a cut


class ClassSums:
    """Gives both sums if `apart`, and otherwise their total."""

    def __init__(self, f: Callable[[Ints], Ints], apart: bool) -> None:
        self.f = f
        self.apart = apart
        self._group: Group | None = None

    def of(self, cuts: Cuts) -> Ints:
        if cuts.level.n_labels == 2:
            weights, second = cuts.two_classes()
            sums = self.f(second) + self.f(weights - second)
        elif _are_few_classes(cuts):
            terms = map(self.f, cuts.class_weights())
            sums = next(terms)
            for term in terms:
                sums += term
        else:
            return self._row_by_row(cuts)
        return sums if self.apart else sums[0] + sums[1]

    def _row_by_row(self, cuts: Cuts) -> Ints:
        """At a cost that does not depend on the number of classes.

        When a row crosses the cut, only its own class's term changes. A stable sort by class lines
        up the rows of each class and node, and there that class's count is a running total.
        """
        group = cuts.group
        code, _, position = cuts.lined_up()
        if self._group is not group:
            self._line_up(group)
        order = stable_order(cuts.rows.labels(code), group.level.n_labels)
        order += np.arange(0, order.size, order.shape[1])[:, None]
        kinds = group.kinds
        steps = self._steps(kinds.weight.take(code.take(order))) if kinds.weighted else self._units
        placed = np.empty(order.shape, self._whole.dtype)
        sums = []
        for step in steps:
            placed.ravel()[order.ravel()] = np.broadcast_to(step, order.shape).ravel()
            sums.append(group.running(placed, self._whole if self.apart else None).take(position))
        whole = self._whole.take(group.nodes.searchsorted(cuts.node)).repeat(cuts.counts)
        return np.array([sums[0], whole - sums[1]]) if self.apart else whole + sums[0]

    def _line_up(self, group: Group) -> None:
        """That sort puts each class and node in the same stretch of every lane."""
        level = group.level
        self._group = group
        order = stable_order(label := level.label[group.entries], level.n_labels)
        node = owners(group.sizes).take(order)
        starts = run_starts(label.take(order) * len(group.sizes) + node)
        totals = lengths = run_lengths(starts, len(order))
        if group.kinds.weighted:
            totals = np.add.reduceat(level.weight[group.entries].take(order), starts)
        self._ends = starts[1:]
        self._totals = totals[:-1]
        self._total = totals.repeat(lengths)
        terms = self.f(totals)
        self._whole = np.zeros(len(group.sizes), terms.dtype)
        np.add.at(self._whole, node.take(starts), terms)
        if not group.kinds.weighted:  # then the steps are the same in every lane
            self._units = self._steps(np.ones((1, len(order)), np.int64))

    def _steps(self, weight: Ints) -> list[Ints]:
        """What each row adds to the left sum, and takes from the right one."""
        f = self.f
        left = weight.copy()
        left[:, self._ends] -= self._totals
        left = left.cumsum(axis=1)
        right = self._total - left
        gained = f(left) - f(left - weight)
        lost = f(right + weight) - f(right)
        return [gained, lost] if self.apart else [gained - lost]


def _are_few_classes(cuts: Cuts) -> bool:
    """Is it quicker to go class by class than row by row? Only a sort gives the rows at all."""
    if not isinstance(cuts.lanes, SortedLanes):
        return True
    group = cuts.group
    K = cuts.level.n_labels
    n_words = K / (63 // group.weight_bits)
    density = len(cuts) / cuts.lanes.keys.size
    cost = K * density + RUNNING_SUM * n_words * (1 + density)
    return cost < ROW_BY_ROW * (1 + group.kinds.weighted)
