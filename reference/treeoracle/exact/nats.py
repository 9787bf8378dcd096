"""Exact numbers for the Poisson criterion, which has natural logarithms [score.exact]."""

from fractions import Fraction

from .bits import Bits, E


class Nats(Bits):
    """The sum of `terms[b] * ln(b)`. A rational number r is r ln(e).

    No power of e is a product of powers of whole numbers (Lindemann, 1882). So e shares no factor
    with any of them, and all that `Bits` does to compare two sums holds here too.

    >>> ln(Fraction(3)) - 1
    -1 + ln(3)
    >>> ln(Fraction(3)) > 1 > ln(Fraction(2))
    True
    """

    base = E
    symbol = "ln"


def ln(x: Fraction) -> Nats:
    """The exact natural logarithm of a positive fraction."""
    return Nats({x.numerator: Fraction(1), x.denominator: Fraction(-1)} if x != 1 else {})
