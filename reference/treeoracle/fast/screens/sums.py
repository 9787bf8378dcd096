"""The sum over classes of f(count), on the left and on the right of every cut.

f gives whole numbers, so the sums carry no rounding. It must have f(0) = 0 and
f(a) + f(b) <= f(a + b) < 2^62, give or take its own rounding, so that none of them overflows.
"""

from collections.abc import Callable, Iterator

import numpy as np

from ...exact.arrays import Ints, Mask
from ...model.ranges import offsets
from ..candidates import Candidates, run_lengths, run_starts
from ..cuts import Cuts
from ..groups import Group
from ..lanes import SortedLanes
from ..levels import Level, stable_order

ROW_BY_ROW = 3.5  # its cost for a row of weight 1, in units of that of one class at one cut
TALLY = 2  # the cost of `_tallied` for a row, in units of that of one running sum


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
        elif (classes := _class_by_class(cuts)) is not None:
            terms = map(self.f, classes)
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
        node = np.arange(len(group.sizes)).repeat(group.sizes).take(order)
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


def same_counts(level: Level, these: Candidates, those: Candidates) -> Mask:
    """For pairs of cuts: are their children known to have the same counts, in either order?"""
    if level.n_labels != 2:
        return np.zeros(len(these), bool)
    n = level.counts.total.take(these.node)
    n_second = level.class_weights[1].take(these.node)
    same = (these.nl == those.nl) & (these.second == those.second)
    return np.asarray(same | (these.nl + those.nl == n) & (these.second + those.second == n_second))


def _class_by_class(cuts: Cuts) -> Iterator[Ints] | None:
    """The weights of each class in the quickest way, unless it is quicker to go row by row."""
    if not isinstance(cuts.lanes, SortedLanes):
        return cuts.class_weights()
    group = cuts.group
    K = cuts.level.n_labels
    words = K / (63 // group.weight_bits)
    density = len(cuts) / cuts.lanes.keys.size
    tally = np.inf if group.table.has_missing.any() else TALLY + K * density
    by_class = K * density + 0.6 * min(words, tally) * (1 + density)
    if by_class >= ROW_BY_ROW * (1 + group.kinds.weighted):
        return None
    return _tallied(cuts) if tally < words else cuts.class_weights()


def _tallied(cuts: Cuts) -> Iterator[Ints]:
    """`Cuts.class_weights` where no value is missing, in one pass however heavy the rows are.

    Each class is tallied from one cut to the next. The running sums of that go on through all
    lanes. They may wrap round, but no difference does.
    """
    group = cuts.group
    level = cuts.level
    code = cuts.rows.code.ravel()
    n_runs = len(cuts) + 1
    cell = np.arange(n_runs).repeat(run_lengths(np.append(0, cuts.position + 1), len(code)))
    cell += (group.kinds.label * n_runs).take(code)
    running = np.zeros((level.n_labels, n_runs), np.int64)
    np.add.at(running.ravel(), cell, group.kinds.weight.take(code))
    running.cumsum(axis=1, out=running)
    lane = cuts.start // len(group.keys)
    node = group.nodes.searchsorted(cuts.node)
    weights = np.zeros((2, len(cuts)), np.int64)
    for own, totals in zip(running, level.class_weights[:, group.nodes], strict=True):
        sums = np.empty_like(weights)
        before = offsets(totals)
        earlier = lane * before[-1] + before.take(node)
        np.subtract(own[:-1], earlier.repeat(cuts.counts), out=sums[0])
        np.subtract(totals.take(node).repeat(cuts.counts), sums[0], out=sums[1])
        weights += sums
        yield sums
    cuts.weights = weights
