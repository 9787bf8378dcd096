"""Natural logarithms to any number of digits."""

import math
from decimal import Context, Decimal


def long_ln(x: int, precision: int) -> Decimal:
    """ln x for a whole x above 1, to within one unit of its last digit.

    `Decimal.ln` takes seconds for the thousands of digits that weights of 1e-300 beside 1e300 call
    for. Here each square root halves the logarithm, until the series

        ln r = 2 (z + z^3 / 3 + z^5 / 5 + ...)    with    z = (r - 1) / (r + 1)

    is short. The numbers are whole multiples of 2^-bits, with 64 bits to spare for all the steps.

    >>> long_ln(10**400 + 1, 200) == Context(prec=200).ln(10**400 + 1)
    True
    """
    n_roots = x.bit_length().bit_length() + math.isqrt(precision) // 2
    bits = precision * 10 // 3 + n_roots + 64
    one = 1 << bits
    r = x << bits
    for _ in range(n_roots):
        r = math.isqrt(r << bits)
    z = ((r - one) << bits) // (r + one)
    z_squared = z * z >> bits
    series = 0
    power = z  # z^k
    k = 1
    while power:
        series += power // k
        power = power * z_squared >> bits
        k += 2
    # Double once for the 2 before the series, and once more for each square root.
    return Context(prec=precision).divide(series << (n_roots + 1), one)
