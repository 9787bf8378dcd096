"""Screens for Gini."""

import numpy as np

from ..flat import Counts, offsets
from ..spec.node import Floats, Ints, Mask
from .levels import Level
from .screens import ClassSums, Cuts, U, accumulate

SQUARES_FIT = 2**31  # below this total weight, sums of squared counts fit in 64 bits


class GiniScreen:
    """With Q the sum of a child's squared counts, the score is n - merit, where

        merit = Ql / nl + Qr / nr.

    Error bound. Q and n are exact integers. A term takes three roundings (Q to binary64, the
    reciprocal, the product), and adding m positive terms takes m - 1 more. So a merit is
    within (m + 2) U of the truth, relatively. Comparing two doubles that, and the slack
    doubles it again to cover second-order terms and its own rounding.
    """

    def __init__(self, level: Level) -> None:
        self.level = level
        self.sums = ClassSums(level, self._square)
        running = offsets(self.sums.whole) if self._fits else np.cumsum([0, *self.sums.whole])
        self._left_start = level.spread(running[:-1])
        self._right_start = level.spread(running[1:])
        self._unit_reciprocals = _reciprocals(level.rows_left, level.rows_right)

    @property
    def _fits(self) -> bool:
        return self.level.sample.N < SQUARES_FIT

    def _square(self, counts: Ints) -> Ints:
        return counts * counts if self._fits else counts.astype(object) ** 2

    def merits(self, lanes: slice) -> Floats:
        left_steps, right_steps, places = self.sums.steps(lanes)
        Ql, Qr = accumulate(left_steps, places), accumulate(right_steps, places)
        Ql -= self._left_start
        Qr += self._right_start
        per_left, per_right = self._unit_reciprocals
        if self.level.sample.weights is not None:
            per_left, per_right = _reciprocals(*self.level.child_weights(lanes))
        merit: Floats = Ql * per_left
        merit += Qr * per_right
        return merit

    def nominal_merits(self, children: Counts, first_child: Ints) -> Floats:
        Q = np.add.reduceat(self._square(children.count), children.first[:-1])
        return np.add.reduceat(Q.astype(np.float64) / children.total, first_child)

    def slack(self, merit: Floats) -> Floats:
        m = self.level.sizes if self.level.sample.options.nominal else 2
        return 4 * (m + 2) * U * merit

    def gain(self, merit: Floats) -> Floats:
        uncut = self.sums.whole.astype(np.float64) / self.level.totals
        return np.asarray((merit - uncut) / self.level.sample.N)

    def surely_tied(self, cuts: Cuts, others: Cuts, slack: Floats) -> Mask:
        return _too_close_to_differ(self.level, cuts, others, slack)


class TwoClassGiniScreen:
    """With c of a node's n rows in class 1, and cl of them on the left, the score is a
    constant less 2 merit / n, where

        merit = (cl n - c nl)^2 / (nl nr).

    The bracket is a running sum over the rows, and comes back to 0 at the end of each node.

    Error bound. The bracket is an exact integer. Its conversion to binary64 counts twice in
    the square; the square, nl nr and the quotient round once each. That is 5 U, relatively,
    doubled twice as above.
    """

    def __init__(self, level: Level) -> None:
        self.level = level
        sample, rows = level.sample, level.order[0]
        ones = sample.table.labels.take(rows)
        weights = 1 if sample.weights is None else sample.weights.take(rows)
        c = np.add.reduceat(ones * weights, level.starts, dtype=np.int64)
        # Narrow entries keep more of this table in the cache; unweighted, none exceeds N.
        self._pull = np.empty(sample.table.n, np.int32 if sample.weights is None else np.int64)
        self._pull[rows] = weights * (ones * level.spread(level.totals) - level.spread(c))
        self._unit_product = _product(level.rows_left, level.rows_right)

    def merits(self, lanes: slice) -> Floats:
        bracket = self._pull.take(self.level.order[lanes])
        merit: Floats = bracket.cumsum(axis=1, dtype=np.int64).astype(np.float64)
        merit *= merit
        weighted = self.level.sample.weights is not None
        merit /= _product(*self.level.child_weights(lanes)) if weighted else self._unit_product
        return merit

    def slack(self, merit: Floats) -> Floats:
        return 20 * U * merit

    def gain(self, merit: Floats) -> Floats:
        return 2 * merit / self.level.totals / self.level.sample.N

    def surely_tied(self, cuts: Cuts, others: Cuts, slack: Floats) -> Mask:
        return _too_close_to_differ(self.level, cuts, others, slack)


def _reciprocals(nl: Ints, nr: Ints) -> tuple[Floats, Floats]:
    return 1 / nl, 1 / np.maximum(nr, 1)  # nr is 0 at a node's last row, where there is no cut


def _product(nl: Ints, nr: Ints) -> Floats:
    return np.asarray(np.maximum(nl * nr, 1), np.float64)


def _too_close_to_differ(level: Level, cuts: Cuts, others: Cuts, slack: Floats) -> Mask:
    """An exact merit is a whole number over nl nr, so two that differ are at least
    1 / (nl nr nl' nr') apart. These are at most 2 slack apart, errors included.
    """
    if level.sample.weights is None:
        products = level.rows_left * level.rows_right.astype(np.float64)
        denominator = products[cuts.position] * products[others.position]
    else:
        denominator = (level.totals[cuts.segment] / 2) ** 4
    return np.asarray(2 * slack * denominator < 1)
