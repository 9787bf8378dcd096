"""Gini and entropy, for a few classes with whole weights. Each class's count is a statistic."""

from collections.abc import Sequence

import numpy as np

from ....exact.arrays import Floats, Ints
from ....exact.rationals import Rationals
from .formula import Estimate, Formula, Numbers, Reader


class ClassFormula(Formula):
    """All counts are below 2^53, so they are exact as floats, and so are their differences."""

    sums_decide = True
    keeps_labels_apart = False

    def statistics(self) -> Sequence[Rationals]:
        """n, and the count of each class but the first."""
        weight = self.entries.weight
        classes = range(1, int(self.label.max()) + 1)
        counts = [Rationals(weight.wholes * (self.label == c), weight.unit) for c in classes]
        return [weight, *counts]

    def counts(self, sums: Ints, read: Reader) -> tuple[Numbers, list[Numbers]]:
        """Each child's n, and its count of each class."""
        n, *counts = (read(sums, statistic) for statistic in range(len(self.digits.places)))
        first = n
        for count in counts:
            first = first - count
        return n, [first, *counts]


class GiniFormula(ClassFormula):
    """The error is n - (the sum of c^2) / n. The children's n add up to the node's, and drop out.

    The terms of the sum are positive, so with K classes the quotient is within (K + 1) u.
    """

    is_rational = True

    def quotient(self, sums: Ints, read: Reader, feature: Ints | None) -> tuple[Numbers, Numbers]:
        n, (first, *others) = self.counts(sums, read)
        return sum((count * count for count in others), first * first), n

    def error(self, sums: Ints, feature: Ints | None) -> Estimate:
        size = np.divide(*self.quotient(sums, self.digits.floats, feature))
        return -size, size


class EntropyFormula(ClassFormula):
    """The error is n log2 n - (the sum of c log2 c).

    Each term is within 9 u, and the classes' terms total no more than that of n. So with K classes
    the difference is within (K + 18) u of that term.
    """

    def error(self, sums: Ints, feature: Ints | None) -> Estimate:
        n, counts = self.counts(sums, self.digits.floats)
        size = times_its_log(n)
        error = size
        for count in counts:
            error = error - times_its_log(count)
        return error, size


def times_its_log(count: Floats) -> Floats:
    """c log2 c, for a whole number c. At 0 it is 0."""
    return count * np.log2(np.maximum(count, 1))
