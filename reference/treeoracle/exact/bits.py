"""Exact numbers for entropy [score.exact].

An entropy is irrational, so a Fraction cannot hold it. But it is always a sum of rational
multiples of the logarithms of whole numbers. Such a sum can be rewritten, by greatest common
divisors alone, over numbers that share no factor. No product of powers of those is 1, so the sum
is 0 only if no term is left. If it is not 0, enough digits will show its sign.
"""

from __future__ import annotations

import math
from collections.abc import Iterable, Mapping, Sequence
from decimal import Context, Decimal, localcontext
from fractions import Fraction
from functools import cached_property, lru_cache

import numpy as np

from .logarithm import long_ln

E = -1  # stands for e among the bases: its greatest common divisor with any other is 1


class Bits:
    """The sum of `terms[b] * log2(b)` over whole numbers b above 1.

    >>> log2(Fraction(6)) + log2(Fraction(2, 3)) == 2
    True
    >>> log2(Fraction(3)) * Fraction(12) > 19  # 3^12 = 531441 and 2^19 = 524288
    True
    """

    base = 2  # of the logarithm
    symbol = "log2"

    def __init__(self, terms: Mapping[int, Fraction]) -> None:
        self.terms = {base: factor for base, factor in terms.items() if factor and base != 1}

    def __add__(self, other: Exact | int) -> Bits:
        return _sum([self, other])

    def __mul__(self, other: Fraction | int) -> Bits:
        return type(self)({base: factor * other for base, factor in self.terms.items()})

    __radd__ = __add__
    __rmul__ = __mul__

    def __neg__(self) -> Bits:
        return self * -1

    def __sub__(self, other: Exact | int) -> Bits:
        return self + -other

    def __rsub__(self, other: Fraction | int) -> Bits:
        return -self + other

    def __eq__(self, other: object) -> bool:
        return isinstance(other, Number) and self._compare(other) == 0

    def __lt__(self, other: Number) -> bool:
        return self._compare(other) < 0

    def __le__(self, other: Number) -> bool:
        return self._compare(other) <= 0

    def __gt__(self, other: Number) -> bool:
        return self._compare(other) > 0

    def __ge__(self, other: Number) -> bool:
        return self._compare(other) >= 0

    def __float__(self) -> float:
        if math.isinf(value := float(self.decimal())):
            raise OverflowError("too large for a float")  # as a Fraction does
        return value

    def __repr__(self) -> str:
        # Parting small factors from the rest is only for the reader's sake.
        small = [d for d in range(2, 200) if any(base % d == 0 for base in self.terms)]
        parts = [
            str(factor) if base == self.base else f"{factor}*{self.symbol}({base})"
            for base, factor in sorted(self.coprime(small).terms.items())
        ]
        return " + ".join(parts).replace("+ -", "- ").replace(" 1*", " ") or "0"

    def _compare(self, other: Number) -> float:
        """A number with the sign of self - other. It is NaN, which fails every test, if `other` is.

        A finite float is a fraction, and is compared as exactly that.
        """
        if isinstance(other, float | np.floating):
            if not np.isfinite(other):
                return -float(other)
            other = Fraction(*other.as_integer_ratio())
        elif isinstance(other, int | np.integer):
            other = Fraction(int(other))
        if isinstance(other, Fraction):
            other = type(self)({self.base: other})
        mine, my_error = self._estimate
        theirs, their_error = other._estimate
        if abs(mine - theirs) > my_error + their_error:  # as for most pairs, which need no more
            return mine - theirs
        if self.terms == other.terms:
            return 0
        return int((self - other).coprime().decimal().compare(0))

    @cached_property
    def _estimate(self) -> tuple[float, float]:
        """The value in binary64, and far more than its rounding and underflow can come to."""
        try:
            parts = [
                float(factor) * _log(base) / _log(self.base) for base, factor in self.terms.items()
            ]
        except OverflowError:
            return 0, math.inf
        return sum(parts), 1e-13 * len(parts) * sum(map(abs, parts)) + 1e-290

    def coprime(self, divisors: Iterable[int] = ()) -> Bits:
        """The same number, over bases that share no factor, parted by `divisors` too.

        Where a and b share g, x log a + y log b = x log (a/g) + y log (b/g) + (x + y) log g.
        Each such step makes the product of all bases smaller, so the steps come to an end.

        >>> Bits({6: Fraction(1), 15: Fraction(-1)}).coprime().terms
        {5: Fraction(-1, 1), 2: Fraction(1, 1)}
        """
        done: dict[int, Fraction] = {}
        waiting = [*self.terms.items(), *((d, Fraction(0)) for d in divisors)]
        while waiting:
            a, x = waiting.pop()
            b = next((b for b in done if math.gcd(a, b) > 1), None)
            if b is None:
                done[a] = x
            else:
                g = math.gcd(a, b)
                y = done.pop(b)
                parts = (a // g, x), (b // g, y), (g, x + y)
                waiting += [(base, factor) for base, factor in parts if base > 1]
        return type(self)(done)

    def decimal(self) -> Decimal:
        """The value, right to 20 digits however much its terms cancel.

        The precision doubles until the rounding is that small beside the value. This ends, since
        over bases that share no factor, a sum either has no terms or is not 0.
        """
        number = self
        precision = 34
        while True:
            with localcontext(Context(prec=precision)):
                parts = [
                    _ln(base, precision) * factor.numerator / factor.denominator
                    for base, factor in sorted(number.terms.items())
                ]
                value = sum(parts, start=Decimal(0))
                # Three roundings in each part and one in each addition.
                size = sum(map(abs, parts), start=Decimal(0))
                error = (size * (len(parts) + 3)).scaleb(1 - precision)
                if abs(value) >= error.scaleb(20):
                    return value / _ln(self.base, precision)
            number = number.coprime()
            precision = 2 * precision


Exact = Fraction | Bits
Number = Exact | int | float | np.integer | np.floating  # all that a Bits can be compared with


def log2(x: Fraction) -> Bits:
    """The exact base-2 logarithm of a positive fraction."""
    return Bits({x.numerator: Fraction(1), x.denominator: Fraction(-1)})


def total(numbers: Iterable[Exact]) -> Exact:
    """`sum`, in a time that grows only with the number of terms."""
    listed = list(numbers)
    if any(isinstance(number, Bits) for number in listed):
        return _sum(listed)
    return sum(listed[1:], start=listed[0]) if listed else Fraction(0)


def digits(number: Exact) -> Fraction:
    """The number itself or, if it has logarithms, its first 20 digits."""
    return Fraction(number.decimal()) if isinstance(number, Bits) else number


@lru_cache(maxsize=1 << 14)
def _ln(base: int, precision: int) -> Decimal:
    """The natural logarithm of a base, to so many digits."""
    return Decimal(1) if base == E else long_ln(base, precision)


def _log(base: int) -> float:
    """The natural logarithm of a base, in binary64."""
    return 1.0 if base == E else math.log(base)


def _sum(numbers: Sequence[Exact | int]) -> Bits:
    """Add the factors of each base. A rational number r counts as r log2(2), or r ln(e)."""
    kind = next(type(number) for number in numbers if isinstance(number, Bits))
    terms: dict[int, Fraction] = {}
    for number in numbers:
        added = number.terms if isinstance(number, Bits) else {kind.base: Fraction(number)}
        for base, factor in added.items():
            terms[base] = terms[base] + factor if base in terms else factor
    return kind(terms)
