"""The criterion `poisson`, for targets that are counts or rates.

Half the Poisson deviance of some rows about their mean m is

    the sum of w y ln(y / m)  =  (the sum of w y ln y) - n m ln m.

The first part adds up to the same over the children of every candidate, so scores leave it out.
"""

from collections.abc import Sequence
from fractions import Fraction

from ...exact.arrays import Chosen, Floats, Ints
from ...exact.bits import Exact
from ...exact.nats import ln
from ...exact.rationals import Amount, Rationals, exactly
from ..node import Node
from ..splits import Fit
from .regression import RegressionCriterion, mean


class Poisson(RegressionCriterion):
    """A leaf predicts its mean, which has the least deviance."""

    name = "poisson"

    def fit(self, y: Floats, w: Rationals) -> Fit:
        """The mean alone. The impurity is irrational, and follows from it."""
        return Fit(w.sum(), mean(exactly(y), w))

    @staticmethod
    def impurity(counts: Sequence[Amount]) -> Exact:
        """- m ln m, where m is the mean, and 0 ln 0 = 0 [score.poisson].

        >>> Poisson.impurity(Fit(weight=2, value=Fraction(3)))
        -3*ln(3)
        """
        m = Fraction(Fit(*counts).value)
        return -m * ln(m or Fraction(1))

    def allows(self, node: Node, rows: Chosen) -> bool:
        """A child of zeros would call every other count impossible [split.positive_sum]."""
        assert node.labels is not None
        return bool((node.labels[rows] > 0).any())

    def follows_the_mean(self, labels: Ints | Floats) -> bool:
        """-m ln m is strictly concave, but a target of 0 can make a child illegal."""
        return bool((labels > 0).all())
