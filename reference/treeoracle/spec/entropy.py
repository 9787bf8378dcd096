"""Entropy."""

from collections.abc import Sequence
from fractions import Fraction

from ..exact.bits import Exact, log2, total


def entropy(counts: Sequence[int | Fraction]) -> Exact:
    """The information in the class of one row, in bits [score.entropy].

        E = - sum of p log2 p, with p = count / n and 0 log2 0 = 0

    >>> print(entropy([2, 2]), "|", entropy([2, 1]))
    1 | -2/3 + log2(3)
    """
    n = sum(counts)
    shares = [Fraction(count, n) for count in counts if count > 0]
    return -total(p * log2(p) for p in shares)
