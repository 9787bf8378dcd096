"""The leave-one-out error of a density tree, and two well-travelled mistakes in it.

A leaf with k of the N training rows and volume v has the density k / (N v). The integrated
squared error of that estimate is, up to a constant,

    (the integral of its square) - 2 (its mean over new rows).

The leaf adds k^2 / (N^2 v) to the integral. For the mean, each training row plays the new
row in turn and is left out of the estimate, which there falls to (k - 1) / ((N - 1) v).
"""

from fractions import Fraction

from .node import Criterion

# The criteria that make each mistake of [score.loo_uncorrected].
WRONG_VOLUME = ("loo-uncorrected", "loo-wrong-volume")
WRONG_COUNT = ("loo-uncorrected", "loo-wrong-count")


def loo_error(k: int, v: Fraction, n: int, N: int, criterion: Criterion = "loo") -> Fraction:
    """What a child with k of its parent's n rows, and volume v, adds to the score [score.loo].

        k / (N v) * (k / N - 2 (k - 1) / (N - 1))

    The mistake divides by n - 1, as if the parent held the whole training set.

    >>> loo_error(2, Fraction(1, 2), n=4, N=5)
    Fraction(-2, 25)
    """
    others = n - 1 if criterion in WRONG_COUNT else N - 1
    return k / (N * v) * (Fraction(k, N) - 2 * Fraction(k - 1, others))


def left_volume(t: float, m: float, M: float, criterion: Criterion = "loo") -> Fraction:
    """The left child's share of a box whose side [m, M] is cut at t [score.loo].

        vl = (t - m) / (M - m)

    Shares can stand in for volumes, because the node's own volume is a factor of every
    candidate's score. The mistake leaves out the "- m" above the line, which is harmless
    only where m = 0.

    >>> print(left_volume(11, 10, 13), left_volume(11, 10, 13, "loo-uncorrected"))
    1/3 11/3
    """
    start = 0 if criterion in WRONG_VOLUME else Fraction(m)
    return (Fraction(t) - start) / (Fraction(M) - Fraction(m))
