"""Exact sums of any rational numbers, in 64-bit integers."""

from collections.abc import Sequence

import numpy as np

from ...exact.arrays import Floats, Ints, Mask
from ...exact.rationals import Rationals

MOST_BITS = 480  # up to here, no square of a sum overflows
LARGEST = 2.0**MOST_BITS


class Digits:
    """Each entry has a few *statistics*, such as its weight w and w y. Each is a whole number of
    some unit, however long, and is written here in a base so small that no sum of digits reaches
    2^53. Adding the digits place by place, with no carries, then adds the statistics exactly.

    `of_entries` is (places, entries). Place 0 always holds 1, so that its sum counts rows.

    >>> digits = Digits([Rationals(np.array([2**80, 3], object))])
    >>> digits.wholes(digits.of_entries.sum(axis=1, keepdims=True), 0).item() == 2**80 + 3
    True
    """

    def __init__(self, statistics: Sequence[Rationals]) -> None:
        n = len(statistics[0])
        self.bits = 53 - n.bit_length()
        self.places: list[list[int]] = []  # of each statistic's digits, from the highest down
        digits = [np.ones(n, np.int64)]
        for statistic in statistics:
            rest = statistic.wholes
            if (rest == 1).all():
                self.places.append([0])
                continue
            first = len(digits)
            n_bits = int(max(rest.max(), -rest.min())).bit_length()
            for _ in range((n_bits - 1) // self.bits):
                digits.append(rest & (1 << self.bits) - 1)
                rest = rest >> self.bits
            digits.append(rest)  # only this one has a sign
            self.places.append([*reversed(range(first, len(digits)))])
        self.of_entries = np.array(digits, np.int64)

    def wholes(self, sums: Ints, statistic: int) -> Ints:
        """What some sums of digits stand for, as Python's integers."""
        highest, *others = self.places[statistic]
        whole: Ints = sums[highest].astype(object)
        for place in others:
            whole = (whole << self.bits) + sums[place]
        return whole

    def is_positive(self, sums: Ints, statistic: int) -> Mask:
        """For a statistic that is never negative. Then none of its digits is."""
        highest, *others = self.places[statistic]
        return np.asarray(sum((sums[place] for place in others), sums[highest]) > 0)

    def floats(self, sums: Ints, statistic: int) -> Floats:
        """The same as floats, each within 4 u of the truth, where u = 2^-53; or else NaN.

        A step multiplies by the base B, which is exact, and adds a sum of digits d < 2^53. Steps
        are exact until one ends above 2^53. From there on the value dwarfs d, so nothing cancels.
        That step and the next two may each round by u. No addition is off by more than its d,
        which is then below B^-3 of the value, and so on. With under 2^35 entries, B^-3 <= u / 2.
        """
        highest, *others = self.places[statistic]
        value: Floats = sums[highest].astype(np.float64)
        for place in others:
            value *= 2.0**self.bits
            value += sums[place]
        if 53 + self.bits * len(others) > MOST_BITS:
            value[abs(value) > LARGEST] = np.nan
        return value
