"""From exact numbers back to floats, with one rounding."""

import math

import numpy as np

from .arrays import Floats, Ints
from .rationals import Amount


def nearest(amount: Amount, divisor: Amount = 1) -> float:
    """The binary64 nearest to a quotient with a positive divisor, or infinity if it is too large.

    >>> nearest(1, 4), nearest(-(10**400))
    (0.25, -inf)
    """
    try:
        return float(amount / divisor)
    except OverflowError:
        return math.inf if amount > 0 else -math.inf


def nearest_floats(wholes: Ints, divisors: Ints | int) -> Floats:
    """The same for arrays of whole numbers. Python rounds a quotient of its integers correctly."""
    wholes = wholes.astype(object, copy=False)
    try:
        return np.asarray(wholes / divisors, np.float64)
    except OverflowError:
        return np.asarray(np.frompyfunc(nearest, 2, 1)(wholes, divisors), np.float64)
