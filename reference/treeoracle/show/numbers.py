"""Exact numbers as text."""

from decimal import Context, Decimal
from fractions import Fraction

from ..spec.bits import Exact


def rounded(value: Exact, digits: int) -> str:
    """So many significant digits, even beyond the range of binary64.

    >>> rounded(Fraction(8, 3), 4), rounded(Fraction(1, 10**400), 4)
    ('2.667', '1e-400')
    """
    context = Context(prec=digits)
    if isinstance(value, Fraction):
        number = context.divide(Decimal(value.numerator), Decimal(value.denominator))
    else:
        number = value.decimal()
    number = number.normalize(context)
    return f"{float(number):.{digits}g}" if abs(number.adjusted()) < 300 else f"{number:g}"


def both(value: Exact, digits: int, room: int) -> str:
    """The exact value and its decimal, or the decimal alone if the exact value needs more room.

    >>> both(Fraction(8, 3), 4, 9), both(Fraction(3), 4, 9), both(Fraction(0.1), 4, 9)
    ('8/3 = 2.667', '3', '~0.1')
    """
    decimal = rounded(value, digits)
    # Python refuses to print integers of thousands of digits.
    huge = isinstance(value, Fraction) and max(map(abs, value.as_integer_ratio())) > 10**room
    if huge or len(exact := str(value)) > room:
        return f"~{decimal}"
    return exact if exact == decimal else f"{exact} = {decimal}"
