"""The screen for the squared error."""

from functools import cached_property

import numpy as np

from ...spec.arrays import Floats, Ints, Mask
from ...spec.splits import Amount
from ..candidates import Candidates
from ..children import Children
from ..cuts import Cuts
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
    """

    is_rational = True

    def _amounts(self) -> Ints:
        level, amount, starts = self.level, super()._amounts(), self.level.bounds[:-1]
        mean = np.add.reduceat(amount, starts) / self.W
        amount -= (mean.repeat(level.sizes) * level.weight).astype(np.int64)
        amount[starts] -= np.add.reduceat(amount, starts)
        return amount

    def _bound(self) -> Floats:
        d, rounding = 4 * (self.noise - self.blur), (self.fan + 5) * U * self.W
        return np.asarray(((2 + d) * d + 2 * self.blur + rounding) * self.H**2 / self.W)

    def merits(self, cuts: Cuts) -> Floats:
        merit = cuts.left_sums(self.amount[cuts.group.entries]).astype(np.float64)
        merit *= merit
        merit /= cuts.weight_products()
        return merit

    def merits_of(self, children: Children) -> Floats:
        W, S = self.sums(children)
        node = self.level.node.take(children.entries.take(children.start.take(children.first[:-1])))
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
        return self.table.weight_unit * self.table.targets.unit**2
