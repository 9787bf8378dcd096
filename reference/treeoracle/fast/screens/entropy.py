"""The screen for entropy."""

from functools import lru_cache

import numpy as np

from ...model.counts import Counts
from ...model.levels import Level
from ...spec.arrays import Floats, Ints, Mask
from ..candidates import Candidates
from ..cuts import Cuts
from .screen import Screen, U
from .sums import class_sums

# In a node of weight n <= SMALL, two values of n * score are equal or at least SMALL_GAP bits
# apart. A test lists every pair of children to prove it.
SMALL, SMALL_GAP = 32, 1e-6


class EntropyScreen(Screen):
    """With f(c) = c log2 c, the merit is -n * score:

        merit = the sum of f(class count) - the sum of f(size), over the children.

    f is a whole number of units, which are so small that f(n) just stays below 2^61.

    Error bound. Each f is off by half a unit, and relatively by 17 U: one product, and a
    logarithm within 8 ulp (numpy tests its own to 1). A split has at most 2 terms per row, and
    they total at most 2 f(n). The integer sums are exact, and converting the result adds
    U f(n). So a merit is within (rows + 35 U f(n)) units. Comparing two doubles that, and the
    slack doubles it again to cover second-order terms and its own rounding.
    """

    symmetric = concave = True

    def __init__(self, level: Level) -> None:
        self.level, n = level, level.counts.total
        bits = int(n.max(initial=1)).bit_length()
        # Light nodes share one unit and look f up. A heavy node's would be too coarse for others.
        self._table = _table(bits) if 2**bits <= 16 * len(level.dataset.data) else None
        self._per_bit = _units_per_bit(n if self._table is None else np.full(len(n), 2**bits))
        self._slack = 4 * (level.sizes + 35 * U * self._f(n, np.arange(len(n))))

    def _f(self, counts: Ints, node: Ints) -> Ints:
        if self._table is None:
            return _in_units(counts, self._per_bit.take(node))
        return self._table.take(counts)

    def _terms(self, node: Ints, counts: Counts) -> Ints:
        by_class = self._f(counts.count, node.take(counts.node))
        return np.add.reduceat(by_class, counts.first[:-1]) - self._f(counts.total, node)

    def merits(self, cuts: Cuts) -> Floats:
        def f(counts: Ints, segment: Ints) -> Ints:
            return self._f(counts, cuts.node.take(segment) if self._table is None else segment)

        left, right = class_sums(cuts, f)
        left -= f(cuts.nl, cuts.segment)
        right -= f(cuts.nr, cuts.segment)
        return (left + right).astype(np.float64)

    def nominal_merits(self, node: Ints, children: Counts, first: Ints) -> Floats:
        return np.add.reduceat(self._terms(node, children), first).astype(np.float64)

    def slack(self, node: Ints, merit: Floats) -> Floats:
        return self._slack.take(node)

    def gain(self, node: Ints, merit: Floats) -> Floats:
        uncut = self._terms(np.arange(len(self.level)), self.level.counts)
        return np.asarray((merit - uncut[node]) / self._per_bit[node] / self.level.N[node])

    def surely_tied(self, these: Candidates, those: Candidates) -> Mask:
        small = (self.level.counts.total <= SMALL) & (2 * self._slack < SMALL_GAP * self._per_bit)
        return small.take(these.node)


def _units_per_bit(n: Ints) -> Floats:
    """A power of two. n log2 n is below n times the number of n's binary digits."""
    return np.ldexp(1.0, 61 - np.frexp(n * np.frexp(n)[1].astype(np.float64))[1])


def _in_units(counts: Ints, per_bit: Floats) -> Ints:
    return np.rint(counts * np.log2(np.maximum(counts, 1)) * per_bit).astype(np.int64)


@lru_cache(maxsize=2)
def _table(bits: int) -> Ints:
    return _in_units(np.arange(2**bits), _units_per_bit(np.array([2**bits])))
