"""Gini and entropy, for any classes and weights. For a child of weight n whose classes weigh c:

    Gini     n - (the sum of c^2) / n
    entropy  n log2 n - (the sum of c log2 c)

So beside n, each needs one number: the sum over the classes of some term(c). A running sum gives
that for every cut, however many classes there are. As a run joins a child, its class's term grows
by a step, and the steps of a class add up to its term.
"""

from functools import cached_property

import numpy as np

from ....exact.arrays import Floats, Ints
from ....exact.rounded import nearest
from ..runs import Runs, bounds_of, running_sums, stable_order
from .classes import times_its_log
from .formula import Estimate, Formula, Numbers, Reader


class SteppedFormula(Formula):
    """A child's sums get one more place, the last: the sum of its classes' terms.

    A term is rounded to a whole number of grains first. Then the steps are whole numbers too, and
    add up exactly. So the sum is off by less than a grain for each class, and by the terms' own
    relative error. `graininess` is the size whose 128 u = 2^-46 are those grains.

    A count that is too large for floats spoils its term. But then the child's n is NaN too.
    """

    def term(self, count: Floats) -> Floats:
        """It must be 0 at 0, and term(a) + term(b) must not exceed term(a + b)."""
        raise NotImplementedError

    @cached_property
    def largest_term(self) -> float:
        """No sum of terms is larger than the term of a whole tree's weight."""
        heaviest = np.array(nearest(max(self.entries.N.values()), self.unit))
        return float(self.term(heaviest))

    @cached_property
    def grain(self) -> float:
        """So small that the largest sum just fits in 64 bits."""
        return max(self.largest_term, 1) * 2.0**-60

    @cached_property
    def graininess(self) -> float:
        return (int(self.label.max()) + 1) * self.grain * 2.0**46

    def sides(self, runs: Runs, bounds: Ints, segment: Ints, cut: Ints) -> tuple[Ints, Ints]:
        """A left child grows from the segment's start, and a right one from its end."""
        with_steps = runs._replace(sums=np.vstack([runs.sums, self._steps(runs, bounds)]))
        left, right = super().sides(with_steps, bounds, segment, cut)
        # Each child got both rows of steps, and keeps only its own, in the last place.
        right[-2] = right[-1]
        return left[:-1], right[:-1]

    def _steps(self, runs: Runs, bounds: Ints) -> Ints:
        """(2, runs): what each run adds to its class's term in a left child, and in a right one."""
        n_labels = int(runs.label.max()) + 1
        n_keys = (len(bounds) - 1) * n_labels
        key = np.arange(0, n_keys, n_labels).repeat(bounds[1:] - bounds[:-1]) + runs.label
        order = stable_order(key, n_keys)  # a *group* is one class in one segment
        ends = bounds_of(key.take(order))
        n_runs = ends[1:] - ends[:-1]
        running = running_sums(runs.sums.take(order, axis=1))
        at_ends = running.take(ends, axis=1)
        # The class's term with all runs up to this one, and with all from this one on.
        up_to = self._in_grains(running[:, 1:] - at_ends[:, :-1].repeat(n_runs, axis=1))
        onwards = self._in_grains(at_ends[:, 1:].repeat(n_runs, axis=1) - running[:, :-1])
        is_same_group = np.ones(len(order), bool)
        is_same_group[ends[:-1]] = False
        up_to[1:] -= up_to[:-1] * is_same_group[1:]
        onwards[:-1] -= onwards[1:] * is_same_group[1:]
        steps = np.empty((2, len(order)), np.int64)
        steps[0][order] = up_to
        steps[1][order] = onwards
        return steps

    def _in_grains(self, sums: Ints) -> Ints:
        return (self.term(self.digits.floats(sums, 0)) / self.grain).astype(np.int64)


class SteppedGiniFormula(SteppedFormula):
    """The children's n add up to the node's, which leaves -(the sum of c^2) / n.

    A square is within 9 u, and 11 u after its way through the grains. So the quotient is within
    17 u. If all squares are below 2^53, a grain is 1 and nothing is rounded at all.
    """

    def term(self, count: Floats) -> Floats:
        return count * count

    @cached_property
    def is_rational(self) -> bool:  # type: ignore[override]
        return self.largest_term < 2**53

    @property
    def sums_decide(self) -> bool:  # type: ignore[override]
        return self.is_rational

    @cached_property
    def grain(self) -> float:
        return 1.0 if self.is_rational else super().grain

    def quotient(self, sums: Ints, read: Reader, feature: Ints | None) -> tuple[Numbers, Numbers]:
        n = read(sums, 0)
        return sums[-1].astype(n.dtype), n

    def error(self, sums: Ints, feature: Ints | None) -> Estimate:
        squares, n = self.quotient(sums, self.digits.floats, feature)
        if self.is_rational:
            size = squares / n
            return -size, size
        squares *= self.grain
        return -squares / n, (squares + self.graininess) / n


class SteppedEntropyFormula(SteppedFormula):
    """Counts are whole numbers, so a logarithm is 0 exactly or at least 1, and is within 14 u.

    A term is then within 19 u, and 22 u after its way through the grains. The classes' terms total
    no more than that of n. So the difference is within 42 u of that term.
    """

    def term(self, count: Floats) -> Floats:
        return times_its_log(count)

    def error(self, sums: Ints, feature: Ints | None) -> Estimate:
        whole = self.term(self.digits.floats(sums, 0))
        return whole - sums[-1] * self.grain, whole + self.graininess
