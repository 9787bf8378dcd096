"""Exact numbers for entropy [score.exact].

An entropy is irrational, so a Fraction cannot hold it. But it is always a sum of rational
multiples of the logarithms of primes, and since whole numbers factor in only one way, two
such sums are equal only if they have the same terms. Sums that differ are ordered by
computing as many digits as it takes.
"""

from __future__ import annotations

from collections import Counter
from collections.abc import Mapping
from decimal import Context, Decimal, localcontext
from fractions import Fraction


class Bits:
    """The sum of `terms[p] * log2(p)` over primes p.

    >>> log2(Fraction(6)) + log2(Fraction(2, 3)) == 2
    True
    >>> log2(Fraction(3)) * Fraction(12) > 19  # 3^12 = 531441 and 2^19 = 524288
    True
    """

    def __init__(self, terms: Mapping[int, Fraction]) -> None:
        self.terms = {prime: factor for prime, factor in terms.items() if factor}

    def __add__(self, other: Bits | Fraction | int) -> Bits:
        terms = dict(self.terms)
        # A rational r is r * log2(2).
        added = other.terms if isinstance(other, Bits) else {2: Fraction(other)}
        for prime, factor in added.items():
            terms[prime] = terms[prime] + factor if prime in terms else factor
        return Bits(terms)

    def __mul__(self, other: Fraction | int) -> Bits:
        return Bits({prime: factor * other for prime, factor in self.terms.items()})

    __radd__ = __add__
    __rmul__ = __mul__

    def __neg__(self) -> Bits:
        return Bits({prime: -factor for prime, factor in self.terms.items()})

    def __sub__(self, other: Bits | Fraction | int) -> Bits:
        return self + -other

    def __rsub__(self, other: Fraction | int) -> Bits:
        return -self + other

    def __eq__(self, other: object) -> bool:
        return isinstance(other, Bits | Fraction | int) and not (self - other).terms

    def __lt__(self, other: Bits | Fraction | int) -> bool:
        return (self - other).decimal() < 0

    def __gt__(self, other: Bits | Fraction | int) -> bool:
        return (self - other).decimal() > 0

    def __float__(self) -> float:
        return float(self.decimal())

    def __repr__(self) -> str:
        parts = [
            str(factor) if prime == 2 else f"{factor}*log2({prime})"
            for prime, factor in sorted(self.terms.items())
        ]
        return " + ".join(parts).replace("+ -", "- ").replace(" 1*", " ") or "0"

    def decimal(self) -> Decimal:
        """The value, right to 20 digits however much its terms cancel."""
        precision = 28
        while True:
            with localcontext(Context(prec=precision)):
                parts = [
                    Decimal(prime).ln() * factor.numerator / factor.denominator
                    for prime, factor in sorted(self.terms.items())
                ]
                total = sum(parts, start=Decimal(0))
                # Three roundings in each part and one in each addition.
                size = sum(map(abs, parts), start=Decimal(0))
                error = (size * (len(parts) + 3)).scaleb(1 - precision)
                if abs(total) >= error.scaleb(20):
                    return total / Decimal(2).ln()
            precision *= 2


def log2(x: Fraction) -> Bits:
    """The exact base-2 logarithm of a positive fraction."""
    powers = prime_factors(x.numerator)
    powers.subtract(prime_factors(x.denominator))
    return Bits({prime: Fraction(power) for prime, power in powers.items()})


def prime_factors(n: int) -> Counter[int]:
    """How often each prime divides n, by trial division.

    >>> prime_factors(12)
    Counter({2: 2, 3: 1})
    """
    powers: Counter[int] = Counter()
    divisor = 2
    while divisor * divisor <= n:
        if n % divisor == 0:
            powers[divisor] += 1
            n //= divisor
        else:
            divisor += 1
    if n > 1:
        powers[n] += 1
    return powers
