"""The sum over classes of f(count), on the left and on the right of every cut.

f gives whole numbers, so the sums carry no rounding. It must have f(0) = 0 and
f(a) + f(b) <= f(a + b) < 2^62, give or take its own rounding, so that none of them overflows.
"""

from collections.abc import Callable, Sequence

import numpy as np

from ...model.levels import stable_order
from ...spec.arrays import Ints
from ..candidates import run_lengths, run_starts
from ..cuts import Cuts, Group

FEW = 3  # where classes times cuts are fewer than so many per row, each class is counted in turn


class ClassSums:
    """Gives both sums if `apart`, and otherwise their total."""

    def __init__(self, f: Callable[[Ints], Ints], apart: bool) -> None:
        self.f, self.apart = f, apart
        self._group: Group | None = None

    def of(self, cuts: Cuts) -> Sequence[Ints]:
        K = cuts.group.level.n_labels
        if K == 2:
            ones = zip(cuts.second_class(), (cuts.nl, cuts.nr), strict=True)
            left, right = (self.f(c) + self.f(n - c) for c, n in ones)
        elif K * (len(cuts.nl) / cuts.keys.size + 0.05) < FEW * (1 + cuts.group.weighted):
            left, right = self._class_by_class(cuts)
        else:
            return self._row_by_row(cuts)
        return (left, right) if self.apart else (left + right,)

    def _class_by_class(self, cuts: Cuts) -> tuple[Ints, Ints]:
        """Several classes share one running sum, each with as many bits as a node's weight."""
        group, K = cuts.group, cuts.group.level.n_labels
        bits, label = int(group.totals.max()).bit_length(), cuts.labels().astype(np.int64)
        sums = np.zeros((2, len(cuts.nl)), self.f(group.totals[:0]).dtype)
        for start in range(0, K, 63 // bits):
            shifts, unit = bits * np.arange(min(63 // bits, K - start)), np.zeros(K, np.int64)
            unit[start : start + len(shifts)] = 1 << shifts
            totals = unit @ group.level.class_weights[:, group.nodes]
            left = cuts.left_sums(cuts.weighed(unit.take(label)), totals)
            for total, packed in zip(sums, (left, cuts.spread(totals) - left), strict=True):
                for _ in shifts[1:]:
                    total += self.f(packed & ((1 << bits) - 1))
                    packed >>= bits
                total += self.f(packed)
        return sums[0], sums[1]

    def _row_by_row(self, cuts: Cuts) -> list[Ints]:
        """At a cost that does not depend on the number of classes.

        When a row crosses the cut, only its own class's term changes. A stable sort by class lines
        up the rows of each class and node, and there that class's count is a running total.
        """
        group = cuts.group
        if self._group is not group:
            self._line_up(group)
        order = stable_order(cuts.labels(), group.level.n_labels)
        order += cuts.lane_starts
        steps = self._unit_steps if cuts.weight is None else self._steps(cuts.weight.take(order))
        placed, sums = np.empty(order.shape, self._whole.dtype), []
        for step in steps:
            placed.ravel()[order.ravel()] = np.broadcast_to(step, order.shape).ravel()
            sums.append(cuts.left_sums(placed, self._whole if self.apart else None))
        whole = cuts.spread(self._whole)
        return [sums[0], whole - sums[1]] if self.apart else [whole + sums[0]]

    def _line_up(self, group: Group) -> None:
        """That sort puts each class and node in the same stretch of every lane."""
        level, self._group = group.level, group
        order = stable_order(level.label[group.entries], level.n_labels) + group.entries.start
        node = level.node.take(order) - group.nodes.start
        starts = run_starts(level.label.take(order) * len(group.sizes) + node)
        totals = lengths = run_lengths(starts, len(order))
        if group.weighted:
            totals = np.add.reduceat(level.weight.take(order), starts)
        self._ends, self._totals, self._total = starts[1:], totals[:-1], totals.repeat(lengths)
        terms = self.f(totals)
        self._whole = np.zeros(len(group.sizes), terms.dtype)
        np.add.at(self._whole, node.take(starts), terms)
        if not group.weighted:  # then the steps are the same in every lane
            self._unit_steps = self._steps(np.ones((1, len(order)), np.int64))

    def _steps(self, weight: Ints) -> list[Ints]:
        """What each row adds to the left sum, and takes from the right one."""
        f, left = self.f, weight.copy()
        left[:, self._ends] -= self._totals
        left = left.cumsum(axis=1)
        right = self._total - left
        gained, lost = f(left) - f(left - weight), f(right + weight) - f(right)
        return [gained, lost] if self.apart else [gained - lost]
