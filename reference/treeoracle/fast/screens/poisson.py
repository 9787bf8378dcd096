"""The screen for the Poisson deviance."""

from collections.abc import Sequence
from fractions import Fraction
from functools import cached_property

import numpy as np

from ...exact.arrays import Floats, Ints, Mask
from ...spec.splits import Fit, Summary
from ..candidates.children import Children
from ..cuts.cuts import Cuts
from ..rows.levels import Level
from .regression import RegressionScreen
from .screen import ILLEGAL, U

SMALL = 2.0**-13  # below this, four terms of the series of g are within U of it


class PoissonScreen(RegressionScreen):
    """Let a child of weight W have a mean that is (1 - x) times the node's highest target. The
    score is a constant less that target times

        merit = Wl g(xl) + Wr g(xr),  where  g(x) = (1 - x) ln(1 - x) + x = x^2 / 2 + x^3 / 6 + ...

    Error bound. x lies between 0 and r, the node's span over its highest target. Where r <= 1/2,
    the slope of g is at most L = 2 r. Elsewhere it has no limit, but over a step of U or more it
    averages less than L = 40, and likewise as a row's weight changes by 1 or more. x takes five
    roundings and may be held U short of 1. So the input adds r L (noise + 7 U W).

    With a logarithm within 8 ulp, g is within 22 U x. That would swamp x^2 where the targets are
    close together, so a small x goes through the series, which is within 22 U x^2. Adding m terms
    takes m - 1 more roundings.
    """

    @staticmethod
    def needed(level: Level) -> Mask | None:
        """[split.positive_sum]."""
        return level.target > 0 if (level.extremes[0] == 0).any() else None

    @cached_property
    def _r(self) -> Floats:
        lowest, highest = self.true_level.extremes
        return np.asarray(self.span / np.where(lowest < highest, highest, 1.0))

    def _bound(self) -> Floats:
        r = self._r
        UW = U * self.W
        inputs = r * np.where(r <= 0.5, 2 * r, 40) * (self.noise + 7 * UW)
        return np.asarray(inputs + (self.fan + 22) * UW * np.where(2 * r < SMALL, r * r, r))

    @cached_property
    def _total(self) -> Ints:
        return np.add.reduceat(self.amount, self.level.bounds[:-1])

    def _amounts(self) -> Ints:
        """Only a target of 0 gets the full depth, so that sums tell which children are illegal."""
        full = self.level.weight * int(self.H)
        is_positive = self.true_level.target > 0
        return np.clip(super()._amounts(), full * ~is_positive, full - is_positive)

    def merits(self, cuts: Cuts) -> Floats:
        S = cuts.sums(self.amount[cuts.group.entries], self._total)
        terms = self._terms(cuts.weights, S, cuts.spread(self._r))
        return np.asarray(terms[0] + terms[1])

    def merits_of(self, children: Children) -> Floats:
        node = children.nodes(self.level)
        return children.totals(self._terms(*self.sums(children), self._r.take(node)))

    def _terms(self, W: Ints, S: Ints, r: Floats) -> Floats:
        weight = W.astype(np.float64)
        x = S / weight
        x *= r / self.H
        np.minimum(x, 1 - U, out=x)
        g = np.log1p(-x)
        g *= 1 - x
        g += x
        small = (x.ravel() < SMALL).nonzero()[0]
        x = x.take(small)
        g.put(small, x * x * (1 / 2 + x * (1 / 6 + x * (1 / 12 + x / 20))))
        g *= weight
        g.put((W * int(self.H) == S).ravel().nonzero()[0], ILLEGAL)
        return np.asarray(g)

    @cached_property
    def _units(self) -> list[Floats]:
        return [*self._weight_unit, self.highest]

    def summaries(self, children: Children) -> Sequence[Summary]:
        W, S = self.exact_sums(children)
        return list(zip(W.tolist(), S.tolist(), strict=True))

    def in_full(self, summary: Summary) -> Summary:
        W, S = summary
        return Fit(W * self.table.weight_unit, Fraction(S, W) * self.table.targets[0].unit)
