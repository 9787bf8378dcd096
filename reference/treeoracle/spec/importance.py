"""Feature importances."""

from collections.abc import Sequence
from fractions import Fraction

from .decision import child_error
from .node import Options
from .splits import Exact


def impurity_per_row(counts: Sequence[int], N: int, options: Options) -> Exact:
    """(n / N) times a node's impurity.

    A split's gain is this for the node, less this for each of its children.
    """
    error = child_error(counts, N, options)
    return error * Fraction(1, N) if options.criterion == "gini" else error


def importances(gains: Sequence[Exact]) -> list[float]:
    """Each feature's share, given the summed gain of the splits on each [importance.share].

    If nothing was gained, every share is 0.

    >>> importances([Fraction(1, 2), Fraction(0), Fraction(1, 6)])
    [0.75, 0.0, 0.25]
    """
    total = float(sum(gains[1:], start=gains[0]))
    return [float(gain) / total if total else 0.0 for gain in gains]
