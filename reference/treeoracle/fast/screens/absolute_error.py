"""The screen for the absolute error."""

from functools import cached_property

import numpy as np

from ...model.counts import widened
from ...model.levels import stable_order
from ...spec.arrays import Floats, Ints, Mask
from ...spec.splits import Amount
from ..candidates import Candidates, run_lengths, run_starts
from ..children import Children
from ..cuts import Cuts
from ..medians import first_past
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

    def _bound(self) -> Floats:
        return np.asarray(self.H * (self.noise + (self.fan + 4) * U * self.W))

    @cached_property
    def _ranks(self) -> tuple[Ints, Ints, Ints]:
        """Each entry's rank among the distinct targets of its node. Then an entry for each of
        those, node after node, and where each node's begin.
        """
        level, n = self.level, self.table.n
        keys = level.node * n + self.table.target_ranks.take(level.row)
        order = stable_order(keys, len(level) * n)
        starts = run_starts(keys.take(order))
        first, rank = starts.searchsorted(level.bounds[:-1]), np.empty_like(order)
        rank[order] = np.arange(len(starts)).repeat(run_lengths(starts, len(order)))
        return rank - first.repeat(level.sizes), order.take(starts), first

    def _parts(self, children: Children, weight: Ints, amount: Ints) -> tuple[Ints, Ints, Ints]:
        """Per child: S - 2 S', W - 2 W', and an entry whose target is m."""
        rank, example, first = self._ranks
        are_ones = (weight == 1).all()
        W = children.sizes if are_ones else children.sums(weight)
        own_rank, own_weight = rank.take(children.entries), None if are_ones else weight
        median = first_past(children, W >> 1, own_rank, own_weight, amount)
        node = self.level.node.take(children.entries.take(children.line_start))
        S = children.sums(amount).astype(amount.dtype, copy=False)
        entry = example.take(first.take(node).take(children.line) + median.rank)
        return S - 2 * median.amount_below, W - 2 * median.weight_below, entry

    def merits(self, cuts: Cuts) -> Floats:
        return self.merits_of(cuts.children())

    def merits_of(self, children: Children) -> Floats:
        weight, amount = (own.take(children.entries) for own in (self.level.weight, self.amount))
        S, W, entry = self._parts(children, weight, amount)
        return children.totals(S - self.depth.take(entry) * W.astype(np.int64, copy=False))

    @cached_property
    def _units(self) -> list[Floats]:
        return self._weight_unit + self._depth_unit

    def surely_tied(self, these: Candidates, those: Candidates) -> Mask:
        """An exact error is a whole number of steps."""
        with np.errstate(over="ignore"):
            return np.asarray(2 * self._slack.take(these.node) * self.steps(these.node) < 1)

    def quotients(self, children: Children) -> tuple[Ints, Ints]:
        y, w, row = self.table.targets, self.exact_weights(children), self.level.row
        longest = 2 * int(children.line_size.max())
        amount = widened((w * y[row.take(children.entries)]).wholes, longest)
        S, W, entry = self._parts(children, widened(w.wholes, longest), amount)
        median = y.wholes.take(row.take(entry)).astype(object)
        return median * W - S, np.ones(len(S), object)

    @property
    def exact_unit(self) -> Amount:
        return self.table.weight_unit * self.table.targets.unit
