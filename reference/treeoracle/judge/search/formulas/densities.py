"""The leave-one-out error, which also depends on where the threshold lies in the node's box."""

from fractions import Fraction

import numpy as np

from ....exact.arrays import Floats, Ints
from ....exact.rounded import nearest, nearest_floats
from ....exact.thresholds import midpoints
from ....spec.splits import AtMost
from ...walk import Walk
from .formula import Estimate, Formula, Gap

TINY = 2.0**-200  # no product of a few numbers between this and its inverse leaves binary64


class LeaveOneOutFormula(Formula):
    """A child of weight k and volume v has the error k / (N v) * (k / N - 2 (k - 1) / others),
    where `others` is N - 1 or, uncorrected, n - 1.

    k is within 5 u, and N and `others` are rounded once. v is a quotient of two differences, and
    within 3 u. So the error is within 22 u of the same product with every minus made a plus.
    """

    def score(self, walk: Walk, node: Ints, feature: Ints, gap: Gap, *sides: Ints) -> Estimate:
        assert walk.boxes is not None
        m, M = (corner[node, feature] for corner in walk.boxes)
        t = midpoints(*(self.columns.value.take(number) for number in gap))
        vl = (t - m) / (M - m)
        vr = (M - t) / (M - m)
        cancelled: Floats | float = 0.0
        if self._is_uncorrected:  # 1 - vl is off by up to 2 u |vl| more
            vl = t / (M - m)
            vr = np.where(abs(1 - vl) > 2.0**-20, 1 - vl, np.nan)
            cancelled = abs(vl / vr)
        left_error, left_size = self._error(walk, node, sides[0], vl)
        right_error, right_size = self._error(walk, node, sides[1], vr)
        score = left_error + right_error
        size = left_size + right_size * (1 + cancelled)

        # Floats give out wherever a child may have no width, so `spec` says if it has.
        for i in np.flatnonzero(~np.isfinite(size) | (t == m)).tolist():
            if not self._is_legal(walk, node.item(i), AtMost(feature.item(i), t.item(i))):
                score[i] = np.inf
                size[i] = 0
        return score, size

    def _is_legal(self, walk: Walk, node: int, cut: AtMost) -> bool:
        """[box.zero_width] and [weights.density]. How the rows are parted plays no part."""
        assert walk.boxes is not None
        n = int(walk.weight.wholes[node]) * Fraction(self.unit)
        box = walk.boxes[0][node], walk.boxes[1][node]
        is_flat = box[0][cut.feature] >= box[1][cut.feature]  # below a wrong split
        if is_flat or not np.isfinite(cut.threshold) or (n == 1 and self._is_uncorrected):
            return False
        return self.entries.options.criterion.split(cut, [(n,), (n + 2,)], 2, box) is not None

    @property
    def _is_uncorrected(self) -> bool:
        return self.entries.options.criterion.name == "loo-uncorrected"

    def _error(self, walk: Walk, node: Ints, sums: Ints, v: Floats) -> Estimate:
        N, others = self._totals(walk).take(node, axis=1)
        k = self.digits.floats(sums, 0) * nearest(self.unit)
        density = k / (N * v)
        size = abs(density) * (k / N + 2 * (k + 1) / abs(others))
        size[~((abs(v) > TINY) & (abs(v) < 1 / TINY) & (k > TINY))] = np.nan
        return density * (k / N - 2 * (k - 1) / others), size

    def _totals(self, walk: Walk) -> Floats:
        """(2, nodes): N and `others`, or NaN if they are extreme. The last walk's are kept."""
        if getattr(self, "_walk", None) is not walk:
            unit = Fraction(self.unit)
            N = np.array([int(self.entries.N[t] / unit) for t in walk.roots.tree.tolist()], object)
            N = N[walk.root]
            n = walk.weight.wholes.astype(object) if self._is_uncorrected else N
            wholes = np.array([N * unit.numerator, n * unit.numerator - unit.denominator])
            totals = nearest_floats(wholes, unit.denominator)
            is_tame = (abs(totals) > TINY) & (abs(totals) < 1 / TINY) & (unit > TINY**4)
            self._walk = walk
            self._known_totals = np.where(is_tame, totals, np.nan)
        return self._known_totals

    def unsplit(self, walk: Walk, sums: Ints) -> Estimate:
        return self._error(walk, np.arange(sums.shape[1]), sums, np.ones(sums.shape[1]))

    def gain_unit(self, walk: Walk) -> Floats:
        """One over the volume of the node's box."""
        assert walk.boxes is not None
        sides = walk.boxes[1] - walk.boxes[0]
        return np.where(abs(np.log2(sides)).sum(axis=1) < 700, 1 / sides.prod(axis=1), np.nan)
