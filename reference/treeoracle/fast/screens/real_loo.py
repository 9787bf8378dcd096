"""The screen for the leave-one-out error under real weights."""

from collections.abc import Sequence
from fractions import Fraction

import numpy as np

from ...exact.arrays import Floats, Ints
from ...spec.splits import Summary
from ..candidates.children import Children
from ..cuts.cuts import Cuts
from ..cuts.summands import NODE_WEIGHT
from .loo import LooScreen

STEEPEST = 2.0**10


class RealLooScreen(LooScreen):
    """With p a child's share of the node's weight, a(k) is a positive multiple of p (p A - B),
    where A + B = 1 and A / B = n (2 N - d) / (2 N). Here d may be negative, which turns the sign.

    Error bound. p is within e = 2 blur / NODE_WEIGHT, and e > 16 U. So, rounding included, a term
    is within 2 e (2 (p + e) A + B) / |v|. That has no limit as v shrinks, so a merit is NaN unless
    those quotients add up to at most STEEPEST (1 + |merit|). The slack is 4 times the bound.
    """

    def _prepare(self) -> None:
        nodes = Children.whole(self.level, np.arange(len(self.level)))
        weights = [self.in_full(own)[0] for own in super().summaries(nodes)]
        lines = []
        for n, N in zip(weights, self.level.N.tolist(), strict=True):
            d = (n if self.uncorrected else N) - 1
            B = Fraction(2 * N) / (n * (2 * N - d) + 2 * N)
            lines.append((float(1 - B), float(B), np.nan if d == 0 else 1 if d > 0 else -1))
        self._line = np.array(lines).T
        self._e = 2 * self.blur / NODE_WEIGHT

    def _combine(self, cuts: Cuts, left: Floats, right: Floats) -> Floats:
        A, B, sign, e = map(cuts.spread, (*self._line, self._e))
        p = cuts.weights / cuts.spread(self.level.counts.total)
        inverse = np.array([left, right])
        merit: Floats = sign * (p * (p * A - B) * inverse).sum(axis=0)
        steepness = ((2 * (p + e) * A + B) * abs(inverse)).sum(axis=0)
        merit[steepness > STEEPEST * (1 + abs(merit))] = np.nan
        return merit

    def slack(self, node: Ints, merit: Floats) -> Floats:
        return np.asarray(8 * STEEPEST * self._e.take(node) * (1 + abs(merit)))

    def gain(self, node: Ints, merit: Floats) -> Floats:
        return np.full(len(node), np.nan)

    def summaries(self, children: Children) -> Sequence[Summary]:
        """Where d is 0, no child is legal [weights.density]."""
        signs = self._line[2].take(children.nodes(self.level))
        pairs = zip(super().summaries(children), np.isnan(signs).tolist(), strict=True)
        return [() if illegal else summary for summary, illegal in pairs]

    def in_full(self, summary: Summary) -> Summary:
        return (summary[0] * self.table.weight_unit,)
