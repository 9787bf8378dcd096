"""Exact sums of many binary64 numbers, such as real weights and targets [number.exact]."""

from __future__ import annotations

from dataclasses import dataclass
from fractions import Fraction

import numpy as np
from numpy.typing import NDArray

from .arrays import Chosen, Floats, Ints

Amount = int | Fraction  # a weight, or a sum of some


@dataclass(frozen=True)
class Rationals:
    """Whole numbers times one unit. They add up far sooner than a Fraction for each would.

    >>> print((exactly(np.array([0.5, 0.25])) * exactly(np.array([3, 1]))).sum())
    7/4
    """

    wholes: Ints  # or Python's integers, as objects, where 64 bits are too few
    unit: Amount = 1

    def __len__(self) -> int:
        return len(self.wholes)

    def __getitem__(self, rows: Chosen) -> Rationals:
        return Rationals(self.wholes[rows], self.unit)

    def __mul__(self, other: Rationals) -> Rationals:
        fits = self._digits() + other._digits() < 63
        wholes = self.wholes if fits else self.wholes.astype(object)
        return Rationals(wholes * other.wholes, self.unit * other.unit)

    def sum(self) -> Amount:
        """Python's integers add without overflow. A whole total comes back as an int."""
        total: Amount = sum(self.wholes.tolist()) * self.unit
        return total.numerator if total.denominator == 1 else total

    def _digits(self) -> int:
        """The binary digits of the largest whole number, or 63 where 64 bits may be too few."""
        if self.wholes.dtype == object:
            return 63
        return int(abs(self.wholes).max(initial=0)).bit_length()


Weights = NDArray[np.int64] | NDArray[np.float64] | Rationals


def exactly(numbers: Ints | Floats | Rationals) -> Rationals:
    """Each finite binary64 is a whole number times a power of two. The least is the unit."""
    if isinstance(numbers, Rationals):
        return numbers
    if numbers.dtype.kind != "f":
        return Rationals(numbers.astype(np.int64, copy=False))
    fraction, exponent = np.frexp(numbers.astype(np.float64))
    digits = (fraction * 2.0**53).astype(np.int64)  # a number is digits * 2^(exponent - 53)
    lowest_bit = digits & -digits
    trailing_zeros = np.maximum(np.frexp(lowest_bit)[1] - 1, 0)
    odd = digits >> trailing_zeros
    power = exponent - 53 + trailing_zeros  # and so it is odd * 2^power
    is_nonzero = digits != 0
    least_power = int(power.min(where=is_nonzero, initial=1023))
    if exponent.max(where=is_nonzero, initial=least_power) - least_power >= 63:
        odd = odd.astype(object)
    return Rationals(odd << (power - least_power) * is_nonzero, Fraction(2) ** least_power)
