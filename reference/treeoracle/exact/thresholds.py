"""Where a numeric feature may be cut."""

import numpy as np

from .arrays import Floats


def midpoints(a: Floats, b: Floats) -> Floats:
    """The threshold between each pair of values a < b [threshold.midpoint].

    It is the exact (a + b) / 2, rounded once to the nearest binary64, or a if that gives b.

    Floating point can do this. The sum rounds and the halving is exact, except among the
    smallest numbers, where the sum is exact and the halving rounds. Where the sum overflows,
    the halves are exact and their sum rounds.

    >>> e = 2.0**-52
    >>> a, b = np.array([1.0, 1 + e, 2.0**1023]), np.array([2.0, 1 + 2 * e, 1.5 * 2.0**1023])
    >>> midpoints(a, b).tolist() == [1.5, 1 + e, 1.25 * 2.0**1023]
    True
    """
    with np.errstate(over="ignore", under="ignore"):
        t = (a + b) / 2
        t = np.where(np.isinf(t), a / 2 + b / 2, t)
    return np.where(t == b, a, t) + 0.0  # adding 0.0 turns -0.0 into 0.0


def thresholds_between(dj: Floats) -> list[float]:
    """One threshold between each two neighbours, given the distinct values in ascending order.

    >>> thresholds_between(np.array([1, 2, 4]))
    [1.5, 3.0]
    """
    values = dj.astype(np.float64)  # small integers would wrap round as they are added
    tj: list[float] = midpoints(values[:-1], values[1:]).tolist()
    return tj
