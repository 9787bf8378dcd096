"""Squared error and Poisson. A child's error follows from W and S, its sums of w and of w y."""

from collections.abc import Sequence
from fractions import Fraction

import numpy as np

from ....exact.arrays import Ints, Mask
from ....exact.rationals import Rationals, exactly
from ....exact.rounded import nearest
from ..digits import LARGEST
from .formula import Estimate, Formula, Numbers, Reader


def middle(y: Numbers) -> int:
    """The place of a target in the middle. Sums of the distances from that one stay small."""
    return int(y.argpartition(len(y) // 2)[len(y) // 2])


def centred(y: Numbers) -> Rationals:
    """The targets less the middle one, exactly. That changes no error."""
    targets = exactly(y)
    return Rationals(targets.wholes - targets.wholes[middle(y)], targets.unit)


class SquaredErrorFormula(Formula):
    """The error is the sum of w y^2, which no split changes, less S^2 / W. That is within 14 u."""

    sums_decide = True
    is_rational = True

    def statistics(self) -> Sequence[Rationals]:
        targets = centred(self.y)
        self.unit *= Fraction(targets.unit) ** 2
        return [self.entries.weight, self.entries.weight * targets]

    def quotient(self, sums: Ints, read: Reader, feature: Ints | None) -> tuple[Numbers, Numbers]:
        S = read(sums, 1)
        return S * S, read(sums, 0)

    def error(self, sums: Ints, feature: Ints | None) -> Estimate:
        size = np.divide(*self.quotient(sums, self.digits.floats, feature))
        return -size, size


class PoissonFormula(Formula):
    """The error is -S ln(S / W). With any constant c > 0, -S ln(S / (c W)) differs from that by
    S ln c, which no split changes. For a mean near c, the logarithm is best taken as ln(1 + x),
    with x = X / (c W) and the exact sum X of w (y - c).

    x is within 11 u, so from x = -1/2 up the logarithm is off by 11 u |x| / (1 + x), and the
    product by 11 u |X|. Further down the plain quotient is used, which costs 11 u S, and S < |X|.
    Beside that, the product is within 13 u of itself.
    """

    sums_decide = True

    def statistics(self) -> Sequence[Rationals]:
        targets = exactly(self.y)
        c = max(int(targets.wholes[middle(self.y)]), 1)
        self._c = nearest(c) if c < LARGEST else np.nan
        self.unit *= targets.unit
        weight = self.entries.weight
        return [weight, weight * targets, weight * Rationals(targets.wholes - c, targets.unit)]

    def error(self, sums: Ints, feature: Ints | None) -> Estimate:
        W, S, X = (self.digits.floats(sums, statistic) for statistic in range(3))
        x = X / (self._c * W)
        error = -S * np.where(x > -1 / 2, np.log1p(x), np.log(np.maximum(S, 1) / (self._c * W)))
        return error, abs(error) + abs(X)

    def allows(self, sums: Ints) -> Mask:
        """[split.positive_sum]. No target is negative."""
        return self.digits.is_positive(sums, 1)
