"""The screen for Gini."""

import numpy as np

from ...model.counts import Counts
from ...model.levels import Level
from ...spec.arrays import Floats, Ints, Mask
from ..candidates import Candidates
from ..cuts import Cuts
from .screen import Screen, U
from .sums import ClassSums

SQUARES_FIT = 2**31  # below this weight of a node, its square is below 2^62


class GiniScreen(Screen):
    """With Q the sum of a child's squared counts, the score is n - merit, where

        merit = Ql / nl + Qr / nr.

    Of two classes it is enough to count the second: the score is then a constant less 2 merit.

    Error bound. Q and n are exact integers. A term takes two roundings (Q to binary64, and the
    quotient), and adding m positive terms takes m - 1 more. So a merit is within (m + 1) U of
    the truth, relatively. Comparing two doubles that, and the slack doubles it again to cover
    second-order terms and its own rounding.
    """

    symmetric = concave = True

    def __init__(self, level: Level) -> None:
        self.level = level
        self._square = _square if level.counts.total.max(initial=0) < SQUARES_FIT else _big_square
        self._sums = ClassSums(self._square, apart=True)

    def _terms(self, counts: Counts) -> Floats:
        counted = counts.count * counts.label if self.level.n_labels == 2 else counts.count
        Q = np.add.reduceat(self._square(counted), counts.first[:-1])
        return Q.astype(np.float64) / counts.total

    def merits(self, cuts: Cuts) -> Floats:
        two = self.level.n_labels == 2
        sums = cuts.second_class() if two else self._sums.of(cuts)
        left, right = (side.astype(np.float64) for side in sums)
        if two:
            left *= left
            right *= right
        left /= cuts.nl
        right /= cuts.nr
        return np.add(left, right, out=left)

    def nominal_merits(self, children: Counts, first: Ints) -> Floats:
        return np.add.reduceat(self._terms(children), first)

    def slack(self, node: Ints, merit: Floats) -> Floats:
        m = self.level.sizes.take(node) if self.level.options.nominal else 2
        return 4 * (m + 1) * U * merit

    def gain(self, node: Ints, merit: Floats) -> Floats:
        fall = merit - self._terms(self.level.counts)[node]
        return np.asarray((2 * fall if self.level.n_labels == 2 else fall) / self.level.N[node])

    def surely_tied(self, these: Candidates, those: Candidates) -> Mask:
        """An exact merit is a whole number over p = nl nr. So two that differ are at least
        1 / (p q) apart, or 1 / p if q = p. These are less than 2 slacks apart, errors included.
        """
        n = self.level.counts.total.take(these.node).astype(np.float64)
        p, q = these.nl * (n - these.nl), those.nl * (n - those.nl)
        denominator = np.where(p == q, p, p * q)  # if p is rounded, it is too large anyway
        return np.asarray(2 * self.slack(these.node, these.merit) * denominator < 1)


def _square(counts: Ints) -> Ints:
    return counts * counts


def _big_square(counts: Ints) -> Ints:
    return np.asarray(counts.astype(object) ** 2)
