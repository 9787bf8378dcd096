"""What the search asks of a criterion, and the one bound on a score's floats.

**The bound.** A formula gives each child an `error` and a `size`, with |error| <= size. It promises
that the float error is within 128 u times the size of the true one, where u = 2^-53, or is NaN or
infinite. Each proves that in its own docstring, from three facts:

1. A sum is exact, and as a float it is within 4 u (see `Digits.floats`).
2. A product or a quotient adds its operands' relative errors, and u more. A logarithm turns its
   operand's relative error into an absolute one. numpy's own is taken to be within 8 u of its
   result, which is four times what its accuracy tests allow.
3. Sums are whole numbers of their units, and one above 2^480 reads as NaN. So nothing overflows
   or underflows.

Adding the errors of two children rounds once more. So a score is within SLACK = 512 u times the sum
of the sizes, with room to spare for the terms of second order and for working out this very range.
"""

from collections.abc import Callable, Sequence
from functools import cached_property
from typing import Any

import numpy as np
from numpy.typing import NDArray

from ....exact.arrays import Floats, Ints, Mask
from ....exact.rationals import Amount, Rationals
from ....exact.rounded import nearest
from ....spec.options import Options
from ....spec.splits import AtMost
from ...walk import Entries, Walk
from ..candidates import Candidates
from ..columns import Columns
from ..digits import Digits
from ..runs import Runs, running_sums

SLACK = 2.0**-44
Gap = tuple[Ints, Ints]  # the `below` and `above` of some candidates
Estimate = tuple[Floats, Floats]  # errors, and their sizes
Numbers = NDArray[Any]  # floats, or whole numbers of any length
# Given sums of digits and a statistic's number: `Digits.floats`, or `Digits.wholes`.
Reader = Callable[[Ints, int], Numbers]


def score_range(score: Floats, size: Floats) -> tuple[Floats, Floats]:
    """Two floats between which the exact score lies. They are infinite where floats cannot tell."""
    slack = SLACK * size
    return np.fmax(score - slack, -np.inf), np.fmin(score + slack, np.inf)


class Formula:
    """This one only adds up the weights, and leaves every score open.

    An error may lack a term that adds up to the same over the children of every candidate.
    """

    sums_decide = False  # do two children with the same sums have the same error?
    is_rational = False  # is the error exactly minus `quotient`?
    keeps_labels_apart = True  # does `sides` need runs that each hold one label?
    has_the_rules_candidates = True  # a library may have others
    root_counts_as_zero = False  # see `Dialect`

    def __init__(self, entries: Entries, columns: Columns) -> None:
        self.entries = entries
        self.columns = columns
        self.y = entries.y  # as `spec.Node.labels` has them
        self.unit: Amount = entries.weight.unit  # of an error; `statistics` may change it
        self.label = np.zeros_like(entries.row)  # of each entry; see `Runs`
        if entries.options.criterion.has_classes:
            self.label = entries.y.astype(np.int64)
        self.digits = Digits(self.statistics())

    def statistics(self) -> Sequence[Rationals]:
        """What is summed over a child's entries. The first sum is 0 just if it has no weight."""
        return [self.entries.weight]

    def sides(self, runs: Runs, bounds: Ints, segment: Ints, cut: Ints) -> tuple[Ints, Ints]:
        """The sums on the left and on the right of some cuts.

        Segment s is the runs from `bounds[s]` up to `bounds[s + 1]`, and a cut parts one segment
        before the run `cut`.
        """
        running = running_sums(runs.sums)
        at_bounds = running.take(bounds, axis=1)
        at_cut = running.take(cut, axis=1)
        left = at_cut - at_bounds.take(segment, axis=1)
        return left, at_bounds.take(segment + 1, axis=1) - at_cut

    def quotient(self, sums: Ints, read: Reader, feature: Ints | None) -> tuple[Numbers, Numbers]:
        """Minus a child's error, as a numerator and a positive divisor, in floats or exactly.

        `feature` is that of the split which made the child, or None for a node left whole.
        """
        raise NotImplementedError

    def error(self, sums: Ints, feature: Ints | None) -> Estimate:
        """That of each child."""
        unknown = np.full(sums.shape[1], np.nan)
        return unknown, unknown

    def score(self, walk: Walk, node: Ints, feature: Ints, gap: Gap, *sides: Ints) -> Estimate:
        """That of some splits in two."""
        left_error, left_size = self.error(sides[0], feature)
        right_error, right_size = self.error(sides[1], feature)
        return left_error + right_error, left_size + right_size

    def allows(self, sums: Ints) -> Mask:
        """May rows with these sums make a child, the limit on their number aside?"""
        return self.digits.is_positive(sums, 0)

    def are_alike(self, these: Candidates, those: Candidates) -> Mask:
        """Which pairs of splits have children with the same sums, either way round?"""
        same = (these.left == those.left) & (these.right == those.right)
        mirrored = (these.left == those.right) & (these.right == those.left)
        return np.asarray(same.all(axis=0) | mirrored.all(axis=0))

    def enough_rows(
        self, runs: Runs, bounds: Ints, segment: Ints, cut: Ints, fewest: Ints
    ) -> tuple[Mask, Mask]:
        """Which cuts may have [split.min_samples_leaf] rows in the smaller child, and which must.

        Those differ only for a library that does not count its rows.
        """
        is_enough = fewest >= self.entries.options.min_samples_leaf
        return is_enough, is_enough

    # A library's booster changes the next few. Otherwise they change nothing.

    def options_of(self, feature: int | None) -> Options:
        """Those by which `spec` scores a split on a feature, or with None a whole node."""
        return self.entries.options

    def gap(self, column: Ints, below: Floats, above: Floats) -> tuple[Ints, Ints]:
        """The numbers of some values of the data."""
        return self.columns.number_of(column, below), self.columns.number_of(column, above)

    def stated(self, cut: AtMost) -> AtMost:
        """A cut between two values of `columns`, as a cut of the data."""
        return cut

    def unsplit(self, walk: Walk, sums: Ints) -> Estimate:
        """The score of leaving each node whole, from which its gains are counted."""
        return self.error(sums, None)

    def gain_unit(self, walk: Walk) -> Floats:
        """For each node, the gain of a fall in the score by 1 [stop.min_gain], within 2^-30."""
        return self._unit_by_tree[walk.tree]

    @cached_property
    def _unit_by_tree(self) -> Floats:
        units = np.zeros(max(self.entries.N) + 1)
        for t, N in self.entries.N.items():
            units[t] = nearest(self.unit, N)
        return units
