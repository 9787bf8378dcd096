"""The screen for entropy."""

from collections.abc import Callable, Sequence
from functools import cached_property, lru_cache, partial

import numpy as np

from ...exact.arrays import Floats, Ints, Mask
from ...spec.splits import Summary
from ..candidates.candidates import Candidates
from ..candidates.children import Children
from ..cuts.cuts import Cuts
from ..cuts.runs import Runs
from ..cuts.summands import ClassSummands
from ..rows.arrays import as_tuples
from ..rows.levels import Level
from .screen import Screen, U
from .sums import ClassSums

# In a node of weight n <= SMALL, two values of n * score are equal or at least SMALL_GAP bits
# apart. A test lists every pair of children to prove it.
SMALL = 32
SMALL_GAP = 1e-6


class EntropyScreen(Screen):
    """With f(c) = c log2 c, the merit is -n * score:

        merit = the sum of f(class count) - the sum of f(size), over the children.

    f is a whole number of units, which are so small that f stays below 2^61.

    Error bound. Each f is off by half a unit, and relatively by 17 U: one product, and a
    logarithm within 8 ulp (numpy tests its own to 1). A child has a term for each class and one
    more, and all terms total at most 2 f(n). The integer sums are exact, and converting the
    result adds U f(n). So a merit is within (terms / 2 + 35 U f(n)) units. Comparing two doubles
    that, and the slack doubles it again to cover second-order terms and its own rounding.

    Under real weights, no count reaches 2^52. So as a row's weight changes by d >= 1, a merit
    changes by less than 54 d bits, even where the row's true weight is far below 1.
    """

    symmetric = concave = True
    summands = ClassSummands

    def __init__(self, level: Level, runs: Runs | None) -> None:
        super().__init__(level, runs)
        n = self.level.counts.total
        # All levels share one table of f, unless that would be too long to be worth making.
        shared = level.table.n.bit_length()
        bits = max(int(n.max(initial=1)).bit_length(), shared)
        self._per_bit = _per_bit(bits)
        self._f: Callable[[Ints], Ints] = partial(_in_units, bits)
        if bits <= shared + 3:
            self._f = _table(bits).take
        self._sums = ClassSums(self._f, apart=False)
        terms = 2 * (level.sizes if level.options.nominal else level.counts.n_classes + 1)
        self._slack = 4 * (terms / 2 + 35 * U * self._f(n) + 54 * self._per_bit * self.blur)

    def merits(self, cuts: Cuts) -> Floats:
        merit = self._sums.of(cuts)
        for side in cuts.weights:
            merit -= self._f(side)
        return merit.astype(np.float64)

    def merits_of(self, children: Children) -> Floats:
        counts = children.counts(self.level, self.level.weight.take(children.entries))
        terms = np.add.reduceat(self._f(counts.count), counts.first[:-1]) - self._f(counts.total)
        return children.totals(terms).astype(np.float64)

    def slack(self, node: Ints, merit: Floats) -> Floats:
        return self._slack.take(node)

    @cached_property
    def _units(self) -> list[Floats]:
        return [*self._weight_unit, np.full(len(self.level), 1 / self._per_bit)]

    def summaries(self, children: Children) -> Sequence[Summary]:
        counts = children.counts(self.level, self.exact_weights(children).wholes)
        return [tuple(sorted(child)) for child in as_tuples(counts.count, counts.first)]

    def in_full(self, summary: Summary) -> Summary:
        return tuple(count * self.table.weight_unit for count in summary)

    def surely_tied(self, these: Candidates, those: Candidates) -> Mask:
        """Values that differ must be further apart than these, which are within 2 slacks.

        A cut that parts off a weight of 1 from a class of weight c has the merit f(c - 1) - f(c)
        and a constant. As f'' > 1 / c, those of different c are more than 1 / n bits apart.
        """
        n = self.level.counts.total.take(these.node)
        parts_off_one = (these.nl == 1) | (these.nl == n - 1)
        parts_off_one &= (those.nl == 1) | (those.nl == n - 1)
        gap = np.where(n <= SMALL, SMALL_GAP, parts_off_one / n)
        tied: Mask = 2 * self._slack.take(these.node) < gap * self._per_bit
        return tied


def _per_bit(bits: int) -> float:
    """A power of two that keeps f below 2^61 for counts of so many binary digits."""
    return 2.0 ** (61 - bits - bits.bit_length())


def _in_units(bits: int, counts: Ints) -> Ints:
    c = counts.astype(np.float64)
    f = np.log2(np.maximum(c, 1.0))
    f *= c
    f *= _per_bit(bits)
    return np.rint(f, out=f).astype(np.int64)


@lru_cache(maxsize=2)
def _table(bits: int) -> Ints:
    return _in_units(bits, np.arange(2**bits))
