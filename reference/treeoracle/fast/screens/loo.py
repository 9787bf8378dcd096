"""The screen for the leave-one-out error, and for its uncorrected form."""

from collections.abc import Sequence

import numpy as np

from ...exact.arrays import Floats, Ints, Mask
from ...exact.thresholds import midpoints
from ...spec.splits import Summary
from ..candidates.candidates import Candidates
from ..candidates.children import Children
from ..cuts.cuts import Cuts
from ..cuts.runs import Runs
from ..rows.levels import Level
from .screen import Screen, U


class LooScreen(Screen):
    """With d = N - 1, or n - 1 by mistake, the score is -merit / (N^2 d), where

        merit = a(nl) / vl + a(nr) / vr    and    a(k) = k ((k - 2) (2 N - d) + 2 (N - d)).

    Error bound. From k = 2 on, the terms of a(k) have one sign, and it is within 4 U. At k = 1
    they cancel to -d, which is within 2 U if 2 N - d is exact or at most 2 d; otherwise the merit
    is NaN. Each width is within 2 U, and the quotient and the product round once: a term is
    within 10 U, and the merit within 11 U of |left term| + |right term|.

    The terms may cancel, but vl + vr = 1, so one volume is at least 1/2 and its term at most
    2 A, where A = 2 N n^2 bounds |a|. Hence |left| + |right| <= |merit| + 4 A. Comparing two
    merits doubles the bound, and the slack doubles it again to cover second-order terms,
    underflow and its own rounding. What divides by zero, or is so large that a sum of merits
    could overflow, becomes NaN.
    """

    def __init__(self, level: Level, runs: Runs | None) -> None:
        super().__init__(level, runs)
        assert level.boxes is not None
        self.lower, self.upper = level.boxes
        self.uncorrected = level.options.criterion.name == "loo-uncorrected"
        self._prepare()

    def _prepare(self) -> None:
        n = self.level.counts.total
        N = self.level.N.astype(np.float64)
        self._d = ((n if self.uncorrected else self.level.N) - 1).astype(np.float64)
        self._N = N
        self._A = 2 * N * n * n
        slope = 2 * N - self._d
        slope[(slope >= 2**53) & (slope > 2 * self._d)] = np.nan
        self._line = np.array([slope, 2 * (N - self._d)])

    def merits(self, cuts: Cuts) -> Floats:
        rows = cuts.rows
        feature = rows.features % self.table.D  # one that only pads has no cut, so any will do
        feature = feature.repeat(rows.group.sizes, axis=1)
        x = self.table.values(rows.ranks(rows.keys), feature).ravel()
        m, M = (
            own[cuts.node, cuts.feature].repeat(cuts.counts) for own in (self.lower, self.upper)
        )
        with np.errstate(all="ignore"):
            t = (x[:-1] + x[1:]) / 2  # which is the threshold wherever it is strictly between
            if (((t == x[1:]) | np.isinf(t)) & (x[:-1] < x[1:])).any():
                t = midpoints(x[:-1], x[1:])
            t = t.take(cuts.position)
            width = M - m
            if self.uncorrected:
                # M - m - t can cancel, so what M - m lost in rounding is put back (two-sum).
                lost = (M - (width - (width - M))) - (m + (width - M))
                left = np.where(t == m, 0, t)
                right = (width - t) + lost
            else:
                left = np.subtract(t, m, out=m)
                right = np.subtract(M, t, out=M)
            np.divide(width, left, out=left)
            np.divide(width, right, out=right)
            merit = self._combine(cuts, left, right)
            merit[(abs(merit) > 2.0**1000) | (left == 0) | (right == 0)] = np.nan
        return merit

    def _combine(self, cuts: Cuts, left: Floats, right: Floats) -> Floats:
        """The merits, given 1 / vl and 1 / vr."""
        line = [cuts.spread(factor) for factor in self._line]
        nl, nr = cuts.weights
        return np.asarray(_a(nl, *line) * left + _a(nr, *line) * right)

    def summaries(self, children: Children) -> Sequence[Summary]:
        return [(k,) for k in children.sums(self.exact_weights(children).wholes).tolist()]

    def slack(self, node: Ints, merit: Floats) -> Floats:
        return np.asarray(44 * U * (abs(merit) + 4 * self._A.take(node)))

    def gain(self, node: Ints, merit: Floats) -> Floats:
        N = self._N[node]
        n = self.level.counts.total[node]
        with np.errstate(all="ignore"):
            sides = self.upper[node] - self.lower[node]
            in_range = abs(np.log2(sides)).sum(axis=1) < 700
            scale = N * N * self._d[node] * sides.prod(axis=1)
            return np.where(in_range, (merit - _a(n, *self._line[:, node])) / scale, np.nan)

    def surely_tied(self, these: Candidates, those: Candidates) -> Mask:
        """Cuts with the same weight, threshold and side of the box have the same score."""
        same: Mask = (these.nl == those.nl) & (these.threshold == those.threshold)
        for corner in self.lower, self.upper:
            same &= corner[these.node, these.feature] == corner[those.node, those.feature]
        return same


def _a(weight: Ints, slope: Floats, at_two: Floats) -> Floats:
    k = weight.astype(np.float64)
    a: Floats = k - 2
    a *= slope
    a += at_two
    return np.multiply(a, k, out=a)
