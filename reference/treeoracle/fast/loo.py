"""The screen for the leave-one-out error."""

import numpy as np

from ..spec.loo import WRONG_COUNT, WRONG_VOLUME
from ..spec.node import Floats, Ints, Mask
from ..spec.thresholds import midpoints
from .levels import Level
from .screens import Cuts, U


class LooScreen:
    """With d = N - 1, the score is -merit / (N^2 d), where

        merit = a(nl) / vl + a(nr) / vr    and    a(k) = k ((k - 1) (2 N - d) - d).

    Error bound. a(1) = -d; for larger k the subtraction at most triples the 2 U of what it
    subtracts from, unless k = 2, where its operands are exact or one rounding from it. So a(k)
    is within 8 U. Each width is within 2 U, and the quotient and the product round once: a
    term is within 14 U, and the merit within 15 U of |left term| + |right term|.

    The terms may cancel, but vl + vr = 1, so one volume is at least 1/2 and its term at most
    2 A, where A = 2 N n^2 bounds |a|. Hence |left| + |right| <= |merit| + 4 A. Comparing two
    merits doubles the bound, and the slack doubles it again to cover second-order terms,
    underflow and its own rounding. What overflows or divides by zero becomes NaN.
    """

    def __init__(self, level: Level) -> None:
        self.level = level
        assert level.generation.boxes is not None
        self.lower, self.upper = (corner[level.nodes].T for corner in level.generation.boxes)
        if level.drawn is not None:
            self.lower = np.take_along_axis(self.lower, level.drawn, axis=0)
            self.upper = np.take_along_axis(self.upper, level.drawn, axis=0)
        wrong = level.sample.options.criterion in WRONG_COUNT
        self._d = (level.totals if wrong else np.full_like(level.totals, level.sample.N)) - 1
        self._unit_a = self._a(level.rows_left), self._a(level.rows_right)

    def _a(self, k: Ints) -> Floats:
        return _a(k, self.level.spread(self._d), self.level.sample.N)

    def merits(self, lanes: slice) -> Floats:
        level = self.level
        x = level.values(lanes)
        t = midpoints(x, np.roll(x, -1))
        m, M = level.spread(self.lower[lanes]), level.spread(self.upper[lanes])
        a_left, a_right = self._unit_a
        if level.sample.weights is not None:
            a_left, a_right = map(self._a, level.child_weights(lanes))
        with np.errstate(all="ignore"):
            width = M - m
            if level.sample.options.criterion in WRONG_VOLUME:
                # M - m - t can cancel, so what M - m lost in rounding is put back (two-sum).
                lost = (M - (width - (width - M))) - (m + (width - M))
                left, right = np.where(t == m, 0, t), (width - t) + lost
                right[np.isinf(right)] = 0
            else:
                left, right = t - m, M - t
            merit: Floats = a_left * (width / left)
            merit += a_right * (width / right)
            merit += merit * 0  # infinity times 0 is NaN
        return merit

    def slack(self, merit: Floats) -> Floats:
        A = 2.0 * self.level.sample.N * self.level.totals * self.level.totals
        return np.asarray(60 * U * (abs(merit) + 4 * A))

    def gain(self, merit: Floats) -> Floats:
        level, N = self.level, self.level.sample.N
        assert level.generation.boxes is not None
        lower, upper = (corner[level.nodes] for corner in level.generation.boxes)
        with np.errstate(all="ignore"):
            in_range = abs(np.log2(upper - lower)).sum(axis=1) < 700
            scale = float(N) ** 2 * self._d * (upper - lower).prod(axis=1)
            return np.where(in_range, (merit - _a(level.totals, self._d, N)) / scale, np.nan)

    def surely_tied(self, cuts: Cuts, others: Cuts, slack: Floats) -> Mask:
        """Cuts with the same size, threshold and side of the box have the same score."""
        same: Mask = (cuts.position == others.position) & (self.level.sample.weights is None)
        for mine, theirs in zip(self._geometry(cuts), self._geometry(others), strict=True):
            same &= mine == theirs
        return same

    def _geometry(self, cuts: Cuts) -> tuple[Floats, ...]:
        side = cuts.lane, cuts.segment
        return *self.level.gap(cuts.lane, cuts.position), self.lower[side], self.upper[side]


def _a(k: Ints, d: Ints, N: int) -> Floats:
    return np.asarray(k * ((k - 1.0) * (2 * N - d) - d))
