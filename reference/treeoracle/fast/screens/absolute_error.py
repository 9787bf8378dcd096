"""The screen for the absolute error."""

from functools import cached_property

import numpy as np

from ...exact.arrays import Floats, Ints, Mask
from ...exact.rationals import Amount
from ...model.ranges import offsets, widened
from ..candidates.candidates import Candidates
from ..candidates.children import Children
from ..candidates.medians import first_past
from ..cuts.cuts import Cuts
from ..rows.arrays import owners, run_lengths, run_starts, stable_order
from .regression import RegressionScreen
from .screen import U


class AbsoluteErrorScreen(RegressionScreen):
    """Let a child have the weight W and the sum S of w y, of which W' and S' are below a median m.
    Its error is (S - 2 S') - m (W - 2 W'). Depths fall as targets rise, so with depths in place
    of the targets that is its merit.

    Error bound. The medians come from the true order of the targets. A child's error changes by at
    most H d as a row's weight changes by d, and the amounts enter once each. m takes two roundings,
    the rest of a term three, adding m terms m - 1 more, and nothing here exceeds W H.
    """

    is_rational = True
    width = 4

    def _bound(self) -> Floats:
        return np.asarray(self.H * (self.noise + (self.fan + 4) * U * self.W))

    @cached_property
    def _by_target(self) -> tuple[Ints, Ints]:
        """The entries by node and target, and where each run of equal ones starts."""
        level = self.level
        n = self.table.n
        keys = level.node * n + self.table.target_ranks.take(level.row)
        order = stable_order(keys, len(level) * n)
        return order, run_starts(keys.take(order))

    @cached_property
    def _ranks(self) -> tuple[Ints, Ints, Ints]:
        """Each entry's rank among the distinct targets of its node. Then an entry for each of
        those, node after node, and where each node's begin.
        """
        level = self.level
        order, starts = self._by_target
        first = starts.searchsorted(level.bounds[:-1])
        rank = np.empty_like(order)
        rank[order] = owners(run_lengths(starts, len(order)))
        return rank - first.repeat(level.sizes), order.take(starts), first

    def _parts(self, children: Children, weight: Ints, amount: Ints) -> tuple[Ints, Ints, Ints]:
        """Per child: S - 2 S', W - 2 W', and an entry whose target is m."""
        rank, example, first = self._ranks
        are_ones = (weight == 1).all()
        W = children.sizes if are_ones else children.short_sums(weight)
        own_rank = rank.take(children.entries)
        own_weight = None if are_ones else weight
        median = first_past(children, W >> 1, own_rank, own_weight, amount)
        S = children.short_sums(amount)
        entry = example.take(first[children.nodes(self.level)] + median.rank)
        return S - 2 * median.amount_below, W - 2 * median.weight_below, entry

    def merits(self, cuts: Cuts) -> Floats:
        return self.merits_of(cuts.children())

    def merits_of(self, children: Children) -> Floats:
        weight, amount = (own.take(children.entries) for own in (self.level.weight, self.amount))
        S, W, entry = self._parts(children, weight, amount)
        return children.totals(S - self.depth.take(entry) * W)

    @cached_property
    def _leanings(self) -> list[tuple[Ints, Ints]]:
        """Per entry and per node: the weight above the node's median less all other weight, and
        the same for the weight below it.
        """
        level = self.level
        order = self._by_target[0]
        starts = self.level.bounds[:-1]
        running = offsets(level.weight.take(order))  # it may wrap round, but no difference does
        is_low = running[1:] - (running.take(starts) + (self.W >> 1)).repeat(level.sizes) <= 0
        middle = order.take(starts + np.add.reduceat(is_low, starts, dtype=np.int64))
        y = self.true_level.target
        median = y.take(middle).repeat(level.sizes)
        leanings = (level.weight * (2 * beyond - 1) for beyond in (y > median, y < median))
        return [(own, np.add.reduceat(own, starts)) for own in leanings]

    def thin(self, cuts: Cuts) -> None:
        """A cut gains nothing if the node's median is one of both children too. Such cuts tie, and
        where one target fills most of a node, nearly all are such. Only the first can win.
        """
        if 4 * len(self._by_target[1]) >= 3 * len(self.level.row):  # few targets repeat
            return
        sums = (cuts.sums(own[cuts.group.entries], total) for own, total in self._leanings)
        is_idle = np.maximum(*sums).max(axis=0) <= -cuts.spread(self.blur.astype(np.int64))
        idle = is_idle.nonzero()[0]
        segment = owners(cuts.counts).take(idle)
        first = run_starts(segment)
        node, feature = (own.take(segment.take(first)) for own in (cuts.node, cuts.feature))
        lowest = np.full(len(self.level), self.table.D)
        np.minimum.at(lowest, node, feature)
        is_idle[idle.take(first)[feature == lowest.take(node)]] = False
        cuts.keep(~is_idle)

    @cached_property
    def _units(self) -> list[Floats]:
        return self._weight_unit + self._depth_unit

    def surely_tied(self, these: Candidates, those: Candidates) -> Mask:
        """An exact error is a whole number of steps."""
        with np.errstate(over="ignore"):
            return np.asarray(2 * self._slack.take(these.node) * self.steps(these.node) < 1)

    def quotients(self, children: Children) -> tuple[Ints, Ints]:
        y = self.table.targets[0]
        w = self.exact_weights(children)
        row = self.level.row
        longest = 2 * int(children.line_size.max())
        amount = widened((w * y[row.take(children.entries)]).wholes, longest)
        S, W, entry = self._parts(children, widened(w.wholes, longest), amount)
        median = y.wholes.take(row.take(entry)).astype(object)
        return median * W - S, np.ones(len(S), object)

    @property
    def exact_unit(self) -> Amount:
        return self.table.weight_unit * self.table.targets[0].unit
