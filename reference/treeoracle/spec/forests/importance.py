"""Feature importances."""

from collections.abc import Sequence

from ..bits import Exact, total


def importances(gains: Sequence[Exact]) -> list[float]:
    """Each feature's share, given the summed gain of the splits on each [importance.share].

    If nothing was gained, every share is 0.

    >>> from fractions import Fraction
    >>> importances([Fraction(1, 2), Fraction(0), Fraction(1, 6)])
    [0.75, 0.0, 0.25]
    """
    whole = float(total(gains))
    return [float(gain) / whole if whole else 0.0 for gain in gains]
