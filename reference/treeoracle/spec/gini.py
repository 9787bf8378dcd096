"""Gini impurity."""

from collections.abc import Sequence
from fractions import Fraction


def gini(counts: Sequence[int | Fraction]) -> Fraction:
    """The chance that two rows, drawn with replacement, differ in class [score.gini].

        G = 1 - sum of p^2, with p = count / n

    >>> gini([4, 2])
    Fraction(4, 9)
    """
    n = sum(counts)
    return 1 - Fraction(sum(count**2 for count in counts), n**2)
