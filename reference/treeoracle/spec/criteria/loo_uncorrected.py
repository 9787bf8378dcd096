"""The criterion `loo-uncorrected`: both formulas of `loo` as they circulate in teaching code.

Each has a mistake [score.loo_uncorrected]. They are here so that such code can be recognised.
"""

from fractions import Fraction

from ...exact.arrays import Chosen
from ...exact.rationals import Amount
from ..node import Node
from .loo import LeaveOneOut


class UncorrectedLeaveOneOut(LeaveOneOut):
    """The tree still has a density of area 1, but its splits are not the best."""

    name = "loo-uncorrected"

    def left_volume(self, t: float, m: float, M: float) -> Fraction:
        """The "- m" above the line is missing, which is harmless only where m = 0.

        >>> print(UncorrectedLeaveOneOut().left_volume(11, 10, 13))
        11/3
        """
        return Fraction(t) / (Fraction(M) - Fraction(m))

    def error(self, k: Amount, v: Fraction, n: Amount, N: Amount) -> Fraction:
        """n - 1 stands for N - 1, as if the parent held the whole training set."""
        return k / (N * v) * (Fraction(k, N) - 2 * Fraction(k - 1, n - 1))

    def allows(self, node: Node, rows: Chosen) -> bool:
        """With real weights, n - 1 can be 0 in a node of several rows [weights.density]."""
        return node.weight() != 1
