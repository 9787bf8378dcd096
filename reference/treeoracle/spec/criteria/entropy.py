"""The criterion `entropy`."""

from fractions import Fraction

from ..entropy import entropy
from .impurity import ImpurityCriterion


class Entropy(ImpurityCriterion):
    """A child of weight n_i, out of its parent's n, adds (n_i / n) * E_i [score.entropy]."""

    name = "entropy"
    impurity = staticmethod(entropy)

    def scale(self, n: int | Fraction) -> Fraction:
        """1 / n, which turns each child's weight into its share."""
        return Fraction(1, n)
