"""Absolute error, the one criterion that needs more than sums over all of a child's rows."""

from collections.abc import Sequence

import numpy as np

from ....exact.arrays import Ints
from ....exact.rationals import Rationals
from ....exact.rounded import nearest_floats
from ....model.ranges import offsets, widened
from ..runs import Runs, running_sums
from .formula import Estimate, Formula, Numbers, Reader
from .means import centred


class AbsoluteErrorFormula(Formula):
    """About a median m, the error is the sum of w (y - m) above m less that sum below m.

    So the rows below m count negatively in a child's W and S, the sums of w and of w y, and the
    error is S - m W. The sums get one more place, the last, which is the label of m. Those signed
    sums are exact, so the difference is within 7 u of |S| + |m W|.
    """

    sums_decide = True
    is_rational = True

    def statistics(self) -> Sequence[Rationals]:
        """An entry's label is the rank of its target."""
        targets = centred(self.y)
        _, example, self.label = np.unique(self.y, return_index=True, return_inverse=True)
        self._exact_target = targets.wholes[example].astype(object)  # by label
        self._target = nearest_floats(self._exact_target, 1)
        self.unit *= targets.unit
        return [self.entries.weight, self.entries.weight * targets]

    def sides(self, runs: Runs, bounds: Ints, segment: Ints, cut: Ints) -> tuple[Ints, Ints]:
        totals = np.hstack(super().sides(runs, bounds, segment, cut))
        places = self.digits.places[0]
        weight = runs.sums[places[0]] if len(places) == 1 else self.digits.wholes(runs.sums, 0)
        start = np.append(bounds[segment], cut)
        stop = np.append(cut, bounds[segment + 1])
        running = offsets(weight)
        half = (running[stop] - running[start]) // 2
        median, below = first_past(half, (start, stop), runs.label, weight, runs.sums)
        # The totals stay in front, since they say if the child is legal.
        left, right = np.hsplit(np.vstack([totals, totals - 2 * below, median]), 2)
        return left, right

    def _parts(self, sums: Ints, read: Reader) -> tuple[Numbers, Numbers]:
        """S and m W."""
        signed = sums[len(self.digits.of_entries) :]
        W = read(signed, 0)
        targets = self._exact_target if W.dtype == object else self._target
        return read(signed, 1), targets.take(sums[-1], mode="clip") * W

    def quotient(self, sums: Ints, read: Reader, feature: Ints | None) -> tuple[Numbers, Numbers]:
        S, about_the_median = self._parts(sums, read)
        return about_the_median - S, np.ones_like(S)

    def error(self, sums: Ints, feature: Ints | None) -> Estimate:
        S, about_the_median = self._parts(sums, self.digits.floats)
        return S - about_the_median, abs(S) + abs(about_the_median)


def first_past(
    limit: Ints, ranges: tuple[Ints, Ints], rank: Ints, weight: Ints, terms: Ints
) -> tuple[Ints, Ints]:
    """In each range of items, the lowest rank at which the weight so far passes a limit.

    Also returns the sums of the `terms`, (places, items), over the range's items of lower rank.

    This is the descent of a wavelet matrix (Claude and Navarro, 2012). For each binary digit of
    the ranks, from the highest, the items with a 0 move in front of those with a 1 and otherwise
    keep their order. So a range becomes two ranges, and the rank that is sought is in one of them.

    >>> ranks, ones = np.array([2, 0, 1]), np.ones(3, int)
    >>> first_past(np.array([1]), (np.array([0]), np.array([3])), ranks, ones, ones[None])
    (array([1]), array([[1]]))
    """
    start, stop = ranges
    weight = widened(weight, len(weight))
    found = np.zeros(len(start), np.int64)
    below = np.zeros((len(terms), len(start)), np.int64)
    for digit in reversed(range(int(rank.max()).bit_length())):
        is_zero = rank & 1 << digit == 0
        zeros_before = offsets(is_zero.astype(np.int64))
        n_zeros = zeros_before[-1]
        order = np.append(np.flatnonzero(is_zero), np.flatnonzero(~is_zero))
        rank, weight, terms = (items.take(order, axis=-1) for items in (rank, weight, terms))
        first = zeros_before.take(start)  # the range's zeros now lie from here
        last = zeros_before.take(stop)  # up to here
        running = offsets(weight[:n_zeros])
        lighter = running.take(last) - running.take(first)
        is_one = lighter <= limit
        limit = limit - lighter * is_one
        sums = running_sums(terms[:, :n_zeros])
        below += (sums.take(last, axis=1) - sums.take(first, axis=1)) * is_one
        found = 2 * found + is_one
        start = first + (n_zeros + start - 2 * first) * is_one
        stop = last + (n_zeros + stop - 2 * last) * is_one
    return found, below
