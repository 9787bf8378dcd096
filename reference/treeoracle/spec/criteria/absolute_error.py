"""The criterion `absolute_error`."""

from fractions import Fraction

import numpy as np

from ...exact.arrays import Floats
from ...exact.rationals import Rationals, exactly
from ..splits import Fit
from .regression import RegressionCriterion, mean


class AbsoluteError(RegressionCriterion):
    """A leaf predicts a median, since no other value is nearer to its targets on average."""

    name = "absolute_error"

    def fit(self, y: Floats, w: Rationals) -> Fit:
        """The median, and the mean of |y - median| [score.absolute_error].

        >>> print(*AbsoluteError().fit(np.array([1.0, 2.0, 6.0]), exactly(np.ones(3))))
        3 2 5/3
        """
        low, high = medians(y, w)
        # Any value from low to high is as good. |y - low| is y - low times its sign.
        sign = exactly((y > low).astype(np.int64) - (y < low))
        deviation = mean(exactly(y) * sign, w) - Fraction(low) * mean(sign, w)
        return Fit(w.sum(), (Fraction(low) + Fraction(high)) / 2, deviation)


def medians(y: Floats, w: Rationals) -> tuple[float, float]:
    """In ascending order, the first target to reach half the weight, and the first to pass it."""
    order = y.argsort()
    running = w.wholes[order].astype(object).cumsum()
    reaches = 2 * running >= running[-1]
    passes = 2 * running > running[-1]
    return y.item(order[reaches.argmax()]), y.item(order[passes.argmax()])
