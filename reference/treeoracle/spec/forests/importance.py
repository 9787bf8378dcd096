"""Feature importances."""

from collections.abc import Sequence
from fractions import Fraction

from ...exact.bits import Exact, digits, total


def importances(gains: Sequence[Exact]) -> list[float]:
    """Each feature's share, given the summed gain of the splits on each [importance.share].

    If nothing was gained, every share is 0.

    >>> importances([Fraction(1, 2), Fraction(0), Fraction(1, 6)])
    [0.75, 0.0, 0.25]
    """
    whole = digits(total(gains))
    # The gains of a regression tree can leave the range of floats, so they are scaled first.
    unit = Fraction(2) ** (whole.numerator.bit_length() - whole.denominator.bit_length())
    return [float(digits(gain) / unit) / float(whole / unit) if whole else 0.0 for gain in gains]
