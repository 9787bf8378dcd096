"""Exact numbers as text."""

from decimal import Context, Decimal
from fractions import Fraction

from ..spec.bits import Exact

SHORT = 4  # the most digits that a fraction may have in all, to be worth showing


def rounded(value: Exact, digits: int = 4) -> str:
    """So many significant digits, or all before the point, even beyond the range of binary64.

    >>> rounded(Fraction(8, 3)), rounded(Fraction(10**6, 3)), rounded(Fraction(1, 10**400))
    ('2.667', '333333', '1e-400')
    """
    if isinstance(value, Fraction):
        number = Context(prec=34).divide(Decimal(value.numerator), Decimal(value.denominator))
    else:
        number = value.decimal()
    if digits <= number.adjusted() < 12:
        digits = number.adjusted() + 1
    number = number.normalize(Context(prec=digits))
    return f"{float(number):.{digits}g}" if abs(number.adjusted()) < 300 else f"{number:g}"


def with_fraction(value: Exact, digits: int = 4) -> str:
    """The decimal, and after it the fraction if someone could have found that by hand.

    >>> with_fraction(Fraction(8, 3)), with_fraction(Fraction(3)), with_fraction(Fraction(0.1))
    ('2.667 (8/3)', '3', '0.1')
    """
    decimal = rounded(value, digits)
    if not isinstance(value, Fraction) or value.denominator == 1:
        return decimal
    # Python refuses to print integers of thousands of digits.
    parts = (min(abs(part), 10**SHORT) for part in value.as_integer_ratio())
    return f"{decimal} ({value})" if sum(len(str(part)) for part in parts) <= SHORT else decimal
