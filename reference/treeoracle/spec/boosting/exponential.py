"""e^x by the four operations of binary64 alone.

Each platform's own `exp` rounds in its own way, and one last bit in a gradient can change a tree.
Sums, products and quotients round alike everywhere.
"""

import math

import numpy as np

from ...exact.arrays import Floats

# ln 2 in two parts. The first has so few digits that its product with k is exact.
LN2_HIGH = float.fromhex("0x1.62e42feep-1")
LN2_LOW = float.fromhex("0x1.a39ef35793c76p-33")
LOWEST = -700.0


def exp(x: Floats) -> Floats:
    """For x <= 0: e^x = 2^k e^r, where r = x - k ln 2 is small enough for a short series.

    It is within 2 units in the last place. Below -700 it is e^-700 [boosting.exp].

    >>> exp(np.array([0.0, -1.0])).tolist()
    [1.0, 0.36787944117144233]
    """
    x = np.maximum(x, LOWEST)
    k = np.floor(x / LN2_HIGH + 0.5)
    r = (x - k * LN2_HIGH) - k * LN2_LOW
    series = np.zeros_like(r)
    for i in reversed(range(14)):
        series = series * r + 1 / math.factorial(i)
    return np.ldexp(series, k.astype(np.int32))
