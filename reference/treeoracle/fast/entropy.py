"""The screen for entropy."""

from collections.abc import Callable

import numpy as np

from ..flat import Counts
from ..spec.node import Floats, Ints, Mask
from .levels import Level, Sample
from .screens import ClassSums, Cuts, U, accumulate

# In a node of weight n <= SMALL, two values of n * score are equal or at least SMALL_GAP bits
# apart. A test lists every pair of children to prove it.
SMALL, SMALL_GAP = 32, 1e-6


class FixedPoint:
    """f(c) = c log2 c, as a whole number of units so small that f(N) just fits in 61 bits."""

    def __init__(self, sample: Sample) -> None:
        N = sample.N
        self.unit = 2.0 ** ((N * N.bit_length()).bit_length() - 61)
        self.f: Callable[[Ints], Ints] = self._compute
        if N <= 8 * sample.table.n:
            self.f = self._compute(np.arange(N + 1)).take

    def _compute(self, counts: Ints) -> Ints:
        return np.rint(counts * np.log2(np.maximum(counts, 1)) / self.unit).astype(np.int64)


class EntropyScreen:
    """With f(c) = c log2 c, n * score is a constant less the merit, where

        merit = the sum of f(class count) - the sum of f(size), over the children.

    Error bound. Each f is off by half a unit, and relatively by 17 U: one product, and a
    logarithm within 8 ulp (numpy tests its own to 1). A split has at most 2 terms per row, and
    they total at most 2 f(n). The integer sums are exact, and converting the result adds
    2 U f(n). So a merit is within (rows + 36 U f(n)) units. Comparing two doubles that, and
    the slack doubles it again to cover second-order terms and its own rounding.
    """

    def __init__(self, level: Level, numbers: FixedPoint) -> None:
        self.level, self.f, self.unit = level, numbers.f, numbers.unit
        self.sums = ClassSums(level, self.f)
        self._unit_sizes = self.f(level.rows_left) + self.f(level.rows_right)

    def merits(self, lanes: slice) -> Floats:
        left_steps, right_steps, places = self.sums.steps(lanes)
        # The steps of a node add up to 0, so this is the children's sum less the node's own.
        merit = accumulate(left_steps + right_steps, places)
        if self.level.sample.weights is None:
            merit -= self._unit_sizes
        else:
            nl, nr = self.level.child_weights(lanes)
            merit -= self.f(nl) + self.f(nr)
        return merit.astype(np.float64)

    def nominal_merits(self, children: Counts, first_child: Ints) -> Floats:
        terms = np.add.reduceat(self.f(children.count), children.first[:-1])
        merit = np.add.reduceat(terms - self.f(children.total), first_child) - self.sums.whole
        return merit.astype(np.float64)

    def slack(self, merit: Floats) -> Floats:
        return 4 * (self.level.sizes + 36 * U * self.f(self.level.totals))

    def gain(self, merit: Floats) -> Floats:
        return (merit + self.f(self.level.totals)) * self.unit / self.level.sample.N

    def surely_tied(self, cuts: Cuts, others: Cuts, slack: Floats) -> Mask:
        return (self.level.totals[cuts.segment] <= SMALL) & (2 * slack * self.unit < SMALL_GAP)
