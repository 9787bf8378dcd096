"""Gini and entropy, for a few classes with whole weights. Each class's count is summed apart."""

from collections.abc import Iterator

import numpy as np

from ....exact.arrays import Floats, Ints
from ...walk import Entries
from ..columns import Columns
from .formula import Estimate, Formula, Numbers, Reader


class ClassFormula(Formula):
    """The sums get more places, in each of which the counts of several classes lie side by side.

    No count exceeds its tree's N. So with the bits of N each, none carries into the next. N is
    below 2^53, and so all counts are exact as floats.
    """

    sums_decide = True
    keeps_labels_apart = False

    def __init__(self, entries: Entries, columns: Columns) -> None:
        super().__init__(entries, columns)
        self._bits = int(max(entries.N.values())).bit_length()
        place, turn = np.divmod(np.arange(self.label.max() + 1), 63 // self._bits)
        shift = turn * self._bits
        is_in_place = place[self.label] == np.unique(place)[:, None]
        counts = is_in_place * entries.weight.wholes << shift[self.label]
        self._fields = [*zip(place + len(self.digits.of_entries), shift, strict=True)]
        self.digits.of_entries = np.vstack([self.digits.of_entries, counts])

    def counts(self, sums: Ints, n: Numbers) -> Iterator[Numbers]:
        """Those of each class in turn, as the same kind of number as the children's n."""
        for place, shift in self._fields:
            yield (sums[place] >> shift & (1 << self._bits) - 1).astype(n.dtype)


class GiniFormula(ClassFormula):
    """The error is n - (the sum of c^2) / n. The children's n add up to the node's, and drop out.

    The terms of the sum are positive, so with K classes the quotient is within (K + 1) u.
    """

    is_rational = True

    def quotient(self, sums: Ints, read: Reader, feature: Ints | None) -> tuple[Numbers, Numbers]:
        n = read(sums, 0)
        squares = np.zeros_like(n)
        for count in self.counts(sums, n):
            count *= count
            squares += count
        return squares, n

    def error(self, sums: Ints, feature: Ints | None) -> Estimate:
        size = np.divide(*self.quotient(sums, self.digits.floats, feature))
        return -size, size


class EntropyFormula(ClassFormula):
    """The error is n log2 n - (the sum of c log2 c).

    Each term is within 9 u, and the classes' terms total no more than that of n. So with K classes
    the difference is within (K + 18) u of that term.
    """

    def error(self, sums: Ints, feature: Ints | None) -> Estimate:
        n = self.digits.floats(sums, 0)
        size = times_its_log(n)
        error = size.copy()
        for count in self.counts(sums, n):
            error -= times_its_log(count)
        return error, size


def times_its_log(count: Floats) -> Floats:
    """c log2 c, for a whole number c. What is added changes only 0, whose term is then 0."""
    return count * np.log2(count + 2.0**-100)
