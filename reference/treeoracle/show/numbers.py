"""Exact numbers as text."""

from collections.abc import Sequence
from decimal import Context, Decimal
from fractions import Fraction

import numpy as np

from ..exact.arrays import Floats
from ..exact.bits import Exact
from ..exact.rationals import Amount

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


def digits_between(scores: Sequence[Exact]) -> int:
    """Six significant digits or, up to 15, as many as tell the lowest score from the next.

    >>> digits_between([Fraction(1), Fraction(2), 1 + Fraction(1e-9)])
    10
    """
    lowest = min(scores)
    rival = min((score for score in scores if score != lowest), default=None)
    enough = (d for d in range(6, 16) if rival is None or rounded(lowest, d) != rounded(rival, d))
    return next(enough, 6)


def amount(weight: Amount) -> str:
    """A weight: in full if it may count rows.

    >>> amount(1234567), amount(Fraction(0.1) * 3), amount(10**30)
    ('1234567', '0.3', '1e+30')
    """
    return str(weight) if weight % 1 == 0 and weight <= 2**53 else rounded(Fraction(weight), 6)


def exact_text(value: Exact, widest: int) -> str:
    """The number in full, or nothing if that would take more letters."""
    parts: list[Amount] = (
        [value] if isinstance(value, Fraction) else [*value.terms, *value.terms.values()]
    )
    # Python refuses to print integers of thousands of digits.
    if any(abs(whole) >= 10**widest for part in parts for whole in part.as_integer_ratio()):
        return ""
    return text if len(text := str(value)) <= widest else ""


def with_fraction(value: Exact, digits: int = 4) -> str:
    """The decimal, and after it the fraction if someone could have found that by hand.

    >>> with_fraction(Fraction(8, 3)), with_fraction(Fraction(3)), with_fraction(Fraction(0.1))
    ('2.667 (8/3)', '3', '0.1')
    """
    decimal = rounded(value, digits)
    if not isinstance(value, Fraction) or value.denominator == 1:
        return decimal
    exact = exact_text(value, SHORT + len("/") + (value < 0))
    return f"{decimal} ({exact})" if exact else decimal
