"""Exact numbers as text."""

from decimal import Context, Decimal
from fractions import Fraction

import numpy as np

from ..spec.arrays import Floats
from ..spec.bits import Exact
from ..spec.splits import Amount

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


def digits_for(values: Floats) -> int:
    """Six significant digits, and more for those that all these values have in common.

    >>> digits_for(np.array([2.0, 9.0])), digits_for(np.array([1e9, 1e9 + 2]))
    (6, 14)
    """
    finite = values[np.isfinite(values)] / 2  # so that no difference overflows
    if len(finite) == 0 or (spread := np.ptp(finite)) == 0:
        return 6
    return min(17, 6 + max(0, int(np.log10(abs(finite).max() / spread))))


def amount(weight: Amount) -> str:
    """A weight: in full if it may count rows.

    >>> amount(1234567), amount(Fraction(0.1) * 3), amount(10**30)
    ('1234567', '0.3', '1e+30')
    """
    return str(weight) if weight % 1 == 0 and weight <= 2**53 else rounded(Fraction(weight), 6)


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
