"""The criterion `squared_error`."""

from ...exact.arrays import Floats, Ints
from ...exact.rationals import Rationals, exactly
from ..splits import Fit
from .regression import RegressionCriterion, mean


class SquaredError(RegressionCriterion):
    """A leaf predicts its mean, which has the least squared error."""

    name = "squared_error"

    def fit(self, y: Floats, w: Rationals) -> Fit:
        """The mean, and the mean of (y - mean)^2 [score.squared_error].

        That is the mean of y^2 less the square of the mean, which is safe only because nothing
        here is rounded.

        >>> import numpy as np
        >>> print(*SquaredError().fit(np.array([1.0, 2.0, 6.0]), exactly(np.ones(3))))
        3 3 14/3
        """
        targets = exactly(y)
        value = mean(targets, w)
        return Fit(w.sum(), value, mean(targets * targets, w) - value**2)

    def follows_the_mean(self, labels: Ints | Floats) -> bool:
        """Up to a constant, the error is -n mean^2, which is strictly concave."""
        return True
