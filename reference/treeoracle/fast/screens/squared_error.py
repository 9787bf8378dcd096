"""The screen for the squared error."""

from functools import cached_property

import numpy as np

from ...exact.arrays import Floats, Ints, Mask
from ...exact.rationals import Amount
from ..candidates.candidates import Candidates
from ..candidates.children import Children
from ..cuts.cuts import Cuts
from ..cuts.runs import RunLane
from ..cuts.summands import TargetSummands
from .gini import within_a_step
from .regression import RegressionScreen
from .screen import U


class SquaredErrorScreen(RegressionScreen):
    """With S a child's amount and W its weight, the score is a constant less a multiple of the sum
    of S^2 / W. The amounts here are those of the depths less their mean, and add up to 0. So

        merit = (Sl^2 / Wl + Sr^2 / Wr) / W = Sl^2 / (Wl Wr).

    Error bound, on W times the merit. The mean is off by the noise over W, taking it away loses as
    much again, and one row makes up for what is left of the total. So the amounts are off by
    d <= 4 H noise in all. As |S| / W is at most H, the terms then change by at most 2 H d + d^2,
    and as a row's weight changes by 1, by at most 2 H^2. With m terms a merit takes at most m + 5
    roundings, and is at most W H^2.

    The amounts of `runs` have the unit of a span that is r times the node's, with H' for H. They
    are centred at each cut, in floating point. So Sl is off by at most n + 12 U W H' of their
    units, which adds r (n + 12 U W H') / H' to the noise.
    """

    is_rational = True
    summands = TargetSummands

    def _amounts(self) -> Ints:
        level = self.level
        amount = super()._amounts()
        starts = self.level.bounds[:-1]
        mean = np.add.reduceat(amount, starts) / self.W
        amount -= (mean.repeat(level.sizes) * level.weight).astype(np.int64)
        amount[starts] -= np.add.reduceat(amount, starts)
        return amount

    def _bound(self) -> Floats:
        d = 4 * (self.noise - self.blur)
        rounding = (self.fan + 5) * U * self.W
        if self.runs is not None:
            summands = self.runs.layout.summands
            nodes = self.runs.nodes
            assert isinstance(summands, TargetSummands)
            r = summands.span / self.span[nodes]
            n = self.level.sizes[nodes]
            W = self.W[nodes]
            d[nodes] += 4 * r * (n / summands.H + 12 * U * W)
            self._run_unit = np.zeros(len(d))
            self._run_unit[nodes] = r * (self.H / summands.H)
        return np.asarray(((2 + d) * d + 2 * self.blur + rounding) * self.H**2 / self.W)

    def merits(self, cuts: Cuts) -> Floats:
        merit = self._centred_sums(cuts)
        merit *= merit
        merit /= np.multiply(*cuts.weights, dtype=np.float64)
        return merit

    def _centred_sums(self, cuts: Cuts) -> Floats:
        if not isinstance(cuts.lanes, RunLane):
            return cuts.left_sums(self.amount[cuts.group.entries]).astype(np.float64)
        _, (amounts, totals), *_ = cuts.lanes.words()
        sums = cuts.left_sums(amounts, totals) - cuts.weights[0] * cuts.spread(totals / self.W)
        return np.asarray(sums * cuts.spread(self._run_unit))

    def merits_of(self, children: Children) -> Floats:
        W, S = self.sums(children)
        node = children.nodes(self.level)[children.first[:-1]]
        return np.asarray(children.totals(S.astype(np.float64) ** 2 / W) / self.W.take(node))

    @cached_property
    def _units(self) -> list[Floats]:
        return [*self._weight_unit, *self._depth_unit, *self._depth_unit, self.W.astype(float)]

    def surely_tied(self, these: Candidates, those: Candidates) -> Mask:
        with np.errstate(over="ignore"):
            slack = (self._slack * self.W).take(these.node) * self.steps(these.node) ** 2
            return within_a_step(self.level, these, those, slack)

    def quotients(self, children: Children) -> tuple[Ints, Ints]:
        W, S = (own.astype(object, copy=False) for own in self.exact_sums(children))
        return S * S, W

    @property
    def exact_unit(self) -> Amount:
        return self.table.weight_unit * self.table.targets[0].unit ** 2
