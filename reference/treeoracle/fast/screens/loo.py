"""The screen for the leave-one-out error, and for its known mistakes."""

import numpy as np

from ...model.levels import Level
from ...spec.arrays import Floats, Ints, Mask
from ...spec.thresholds import midpoints
from ..candidates import Candidates
from ..cuts import Cuts
from .screen import Screen, U


class LooScreen(Screen):
    """With d = N - 1, or n - 1 by mistake, the score is -merit / (N^2 d), where

        merit = a(nl) / vl + a(nr) / vr    and    a(k) = k ((k - 1) (2 N - d) - d).

    Error bound. a(1) = -d; for larger k the subtraction at most triples the 2 U of what it
    subtracts from, unless k = 2, where 2 N - 2 d is taken exactly. So a(k) is within 8 U. Each
    width is within 2 U, and the quotient and the product round once: a term is within 14 U, and
    the merit within 15 U of |left term| + |right term|.

    The terms may cancel, but vl + vr = 1, so one volume is at least 1/2 and its term at most
    2 A, where A = 2 N n^2 bounds |a|. Hence |left| + |right| <= |merit| + 4 A. Comparing two
    merits doubles the bound, and the slack doubles it again to cover second-order terms,
    underflow and its own rounding. What overflows or divides by zero becomes NaN.
    """

    def __init__(self, level: Level, wrong_volume: bool = False, wrong_count: bool = False) -> None:
        assert level.boxes is not None
        self.level, self.wrong_volume = level, wrong_volume
        self.lower, self.upper = level.boxes
        n, N = level.counts.total, level.N.astype(np.float64)
        self._d = (n if wrong_count else N) - 1.0
        # a(k) = k ((k - 2) slope + at_two), whose terms have one sign from k = 2 on.
        self._slope, self._at_two = 2 * N - self._d, 2 * (N - self._d)
        self._A = 2 * N * n * n

    def _a(self, k: Ints, node: Ints) -> Floats:
        a = k * ((k - 2.0) * self._slope.take(node) + self._at_two.take(node))
        return np.where(k == 1, -self._d.take(node), a)

    def merits(self, cuts: Cuts) -> Floats:
        t, node = midpoints(*cuts.gaps(slice(None))), cuts.node.take(cuts.segment)
        side = cuts.node, np.minimum(cuts.feature, self.lower.shape[1] - 1)  # padding has no cut
        m, M = self.lower[side].take(cuts.segment), self.upper[side].take(cuts.segment)
        with np.errstate(all="ignore"):
            width = M - m
            if self.wrong_volume:
                # M - m - t can cancel, so what M - m lost in rounding is put back (two-sum).
                lost = (M - (width - (width - M))) - (m + (width - M))
                left, right = np.where(t == m, 0, t), (width - t) + lost
            else:
                left, right = t - m, M - t
            merit: Floats = self._a(cuts.nl, node) * (width / left)
            merit += self._a(cuts.nr, node) * (width / right)
            merit[~np.isfinite(merit + left + right)] = np.nan
        return merit

    def slack(self, node: Ints, merit: Floats) -> Floats:
        return np.asarray(60 * U * (abs(merit) + 4 * self._A.take(node)))

    def gain(self, node: Ints, merit: Floats) -> Floats:
        N, n = self.level.N[node].astype(np.float64), self.level.counts.total[node]
        with np.errstate(all="ignore"):
            sides = self.upper[node] - self.lower[node]
            in_range = abs(np.log2(sides)).sum(axis=1) < 700
            scale = N * N * self._d[node] * sides.prod(axis=1)
            return np.where(in_range, (merit - self._a(n, node)) / scale, np.nan)

    def surely_tied(self, these: Candidates, those: Candidates) -> Mask:
        """Cuts with the same weight, threshold and side of the box have the same score."""
        same: Mask = (these.nl == those.nl) & (these.threshold == those.threshold)
        for corner in self.lower, self.upper:
            same &= corner[these.node, these.feature] == corner[those.node, those.feature]
        return same
