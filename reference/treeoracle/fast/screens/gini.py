"""The screen for Gini."""

from functools import cached_property

import numpy as np

from ...exact.arrays import Floats, Ints, Mask
from ..candidates.candidates import Candidates
from ..candidates.children import Children
from ..cuts.cuts import Cuts
from ..cuts.runs import Runs
from ..cuts.summands import ClassSummands
from ..rows.levels import Level
from .screen import Screen, U
from .sums import ClassSums

SQUARES_FIT = 2**31  # below this weight of a node, its square is below 2^62
DROPPED = 21  # the binary digits that a rounded weight loses, so that its square fits too


class GiniScreen(Screen):
    """With Q the sum of a child's squared counts, the score is n - merit, where

        merit = Ql / nl + Qr / nr.

    Of two classes it is enough to count the second: the score is then a constant less 2 merit.

    Error bound. Q and n are exact integers. A term takes two roundings (Q to binary64, and the
    quotient), and adding m positive terms takes m - 1 more. So a merit is within (m + 1) U of
    the truth, relatively. Comparing two doubles that, and the slack doubles it again to cover
    second-order terms and its own rounding.

    Under real weights, a merit changes by no more than a row's weight does, which adds the blur.
    A count c that drops its last digits loses less than 2^(DROPPED + 1) c from its square, and
    so a child loses less than 2^(DROPPED + 1).
    """

    symmetric = concave = is_rational = True
    summands = ClassSummands

    def __init__(self, level: Level, runs: Runs | None) -> None:
        super().__init__(level, runs)
        self._drops = level.factor is not None and level.n_labels != 2
        fit = self.level.counts.total.max(initial=0) < SQUARES_FIT
        self._square = _short_square if self._drops else _square if fit else _big_square
        self._sums = ClassSums(self._square, apart=True)

    def merits(self, cuts: Cuts) -> Floats:
        if self.level.n_labels == 2:
            terms = cuts.two_classes()[1].astype(np.float64)
            terms *= terms
        else:
            terms = self._sums.of(cuts).astype(np.float64)
        terms /= cuts.weights
        merit: Floats = terms[0] + terms[1]
        return merit * 4.0**DROPPED if self._drops else merit

    def merits_of(self, children: Children) -> Floats:
        counts = children.counts(self.level, self.level.weight.take(children.entries))
        counted = counts.count * counts.label if self.level.n_labels == 2 else counts.count
        Q = np.add.reduceat(self._square(counted), counts.first[:-1]).astype(np.float64)
        return children.totals(Q / counts.total.astype(np.float64)) * 4.0 ** (DROPPED * self._drops)

    def slack(self, node: Ints, merit: Floats) -> Floats:
        m = self.level.sizes.take(node) if self.level.options.nominal else 2
        slack: Floats = 4 * (m + 1) * U * abs(merit)
        if self.level is not self.true_level:
            slack += 4 * (self.blur.take(node) + m * 2.0 ** (DROPPED + 1) * self._drops)
        return slack

    @cached_property
    def _units(self) -> list[Floats]:
        return [*self._weight_unit, np.full(len(self.level), 1.0 + (self.level.n_labels == 2))]

    def surely_tied(self, these: Candidates, those: Candidates) -> Mask:
        return within_a_step(self.level, these, those, self.slack(these.node, these.merit))

    def quotients(self, children: Children) -> tuple[Ints, Ints]:
        counts = children.counts(self.level, self.exact_weights(children).wholes)
        Q = np.add.reduceat(counts.count.astype(object) ** 2, counts.first[:-1])
        return Q, counts.total.astype(object)


def within_a_step(level: Level, these: Candidates, those: Candidates, slack: Floats) -> Mask:
    """For exact merits that are whole numbers over p = nl nr: must these be equal?

    Two that differ are at least 1 / (p q) apart, or 1 / p if q = p. These are less than 2 slacks
    apart, errors included.
    """
    n = level.counts.total.take(these.node).astype(np.float64)
    p = these.nl * (n - these.nl)
    q = those.nl * (n - those.nl)
    denominator = np.where(p == q, p, p * q)  # if p is rounded, it is too large anyway
    return np.asarray(2 * slack < 1 / denominator)


def _square(counts: Ints) -> Ints:
    return counts * counts


def _short_square(counts: Ints) -> Ints:
    short = counts >> DROPPED
    short *= short
    return short


def _big_square(counts: Ints) -> Ints:
    return np.asarray(counts.astype(object) ** 2)
