"""The screen for the second-order gain of boosting."""

import math
from fractions import Fraction
from functools import cached_property

import numpy as np

from ...exact.arrays import Floats, Ints, Mask
from ...exact.rationals import Amount, Rationals
from ...exact.rounded import nearest
from ...spec.criteria.second_order import SecondOrder
from ..candidates.children import Children
from ..cuts.cuts import Cuts
from ..cuts.runs import RunLane, Runs
from ..cuts.summands import WIDEST, GradientSummands, weighted_derivatives
from ..rows.levels import Level
from .screen import ILLEGAL, Screen, U


class SecondOrderScreen(Screen):
    """The merit is minus the score: the sum over the children of T^2 / D, where D = H + l2.

    Each row's w g and w h are cut to whole numbers of a unit, which is 2^-61 of the node's sum of
    their magnitudes, A. So in a node of n rows, rounding included, T and H are within their
    e = n units + 6 U A. A node that has `runs` takes their A, which is no less.

    Error bound. A term is within (2 T eG + eG^2) / D + (eH / D + 4 U) T^2 / D. A merit is NaN if
    some D is below the node's `least_D`, L, which few legal children are. By Cauchy and Schwarz,
    the m terms are then within 2 eG sqrt(m merit / L) + m eG^2 / L + (eH / L + (m + 4) U) merit.
    The slack is 4 times that. A merit is also NaN if an H is within eH of its limit.
    """

    symmetric = by_entry = is_rational = forbids = True
    rounds_weights = False
    summands = GradientSummands

    def __init__(self, level: Level, runs: Runs | None) -> None:
        super().__init__(level, runs)
        criterion = level.options.criterion
        assert isinstance(criterion, SecondOrder)
        self.criterion = criterion
        starts = level.bounds[:-1]
        with np.errstate(all="ignore"):
            products = weighted_derivatives(level)
            A = np.add.reduceat(abs(products), starts, axis=1).clip(1 / WIDEST)
            if runs is not None:
                assert isinstance(runs.layout.summands, GradientSummands)
                A[:, runs.nodes] = runs.layout.summands.A
            A[:, A.max(axis=0) + criterion.l2 > WIDEST] = np.nan  # and so is each merit there
            self.unit = A * 2.0**-61
            self.amount = (products / self.unit.repeat(level.sizes, axis=1)).astype(np.int64)
        self.total = np.add.reduceat(self.amount, starts, axis=1)
        self.e = level.sizes * self.unit + 6 * U * A
        least = np.maximum(np.minimum.reduceat(products[1], starts), criterion.min_child_hessian)
        self.least_D = np.maximum(np.minimum(least, WIDEST) + criterion.l2, A[1] * 2.0**-24) / 2

    @property
    def N(self) -> Ints:
        return np.ones_like(self.level.sizes)

    def merits(self, cuts: Cuts) -> Floats:
        if isinstance(cuts.lanes, RunLane):
            words = [*cuts.lanes.words()][1:3]
        else:
            words = [*zip(self.amount[:, cuts.group.entries], self.total, strict=True)]
        sums = (cuts.sums(*word) for word in words)
        terms = self._legal_terms(cuts.node, cuts.counts, *sums)
        return np.asarray(terms[0] + terms[1])

    def merits_of(self, children: Children) -> Floats:
        node = children.nodes(self.level)
        sums = (children.short_sums(own.take(children.entries)) for own in self.amount)
        return children.totals(self._legal_terms(node, np.ones_like(node), *sums))

    def _terms(self, G: Floats, H: Floats) -> Floats:
        T = np.maximum(abs(G) - self.criterion.l1, 0) if self.criterion.l1 else G
        with np.errstate(all="ignore"):
            return T * T / (H + self.criterion.l2)

    def _legal_terms(self, node: Ints, counts: Ints, G: Ints, H: Ints) -> Floats:
        """For runs of children that are of one node each."""
        g_unit, h_unit, eH, L = np.array([*self.unit, self.e[1], self.least_D]).take(node, axis=1)
        hessian = H * h_unit.repeat(counts)
        terms = self._terms(G * g_unit.repeat(counts), hessian)
        low = self._limit * (1 - 4 * U) - eH
        high = np.maximum(self._limit * (1 + 4 * U) + eH, L - self.criterion.l2)
        doubtful = (hessian <= high.repeat(counts)).ravel().nonzero()[0]
        low = low.repeat(counts).take(doubtful % terms.shape[-1])
        terms.put(doubtful, np.where(hessian.take(doubtful) < low, ILLEGAL, np.nan))
        return terms

    @cached_property
    def _least(self) -> int:
        """[split.min_child_hessian]: the least legal H, in the unit that divides every w h."""
        least = math.ceil(Fraction(self.criterion.min_child_hessian) / self._exact_units[1])
        return max(least, self.criterion.l2 == 0)

    @cached_property
    def _limit(self) -> float:
        """Half a unit below that, so that whole hessians are never close to it."""
        if self.criterion.min_child_hessian == 0 and self.criterion.l2 > 0:
            return -WIDEST
        return min(nearest((self._least - Fraction(1, 2)) * self._exact_units[1]), 2 * WIDEST)

    def slack(self, node: Ints, merit: Floats) -> Floats:
        eG, eH = self.e.take(node, axis=1)
        L = self.least_D.take(node)
        merit = abs(merit)
        m = self.level.sizes[node] if self.level.options.has_wide_splits else 2
        of_G = 2 * eG * np.sqrt(m * merit) / np.sqrt(L) + m * eG * eG / L
        return np.asarray(4 * (of_G + (eH / L + (m + 4) * U) * merit))

    def gains(self, node: Ints, merit: Floats) -> tuple[Floats, Floats]:
        """The node's own term may be far above the merit, so it has its own slack."""
        G, H = (self.total * self.unit).take(node, axis=1)
        uncut = self._terms(G, H)
        uncut[H + self.criterion.l2 < self.least_D.take(node)] = np.nan
        slack = self.slack(node, merit) + self.slack(node, uncut)
        return merit - uncut - slack, merit - uncut + slack

    def gain(self, node: Ints, merit: Floats) -> Floats:
        return np.asarray(np.mean(self.gains(node, merit), axis=0))

    @cached_property
    def _exact_units(self) -> list[Amount]:
        return [self.table.weight_unit * own.unit for own in self.table.targets]

    def _exact_sums(self, children: Children) -> list[Rationals]:
        w = self.exact_weights(children)
        products = (w * column for column in self.exact_targets(children))
        return [Rationals(children.sums(own.wholes), own.unit) for own in products]

    def allows(self, children: Children) -> Mask:
        return np.asarray(self._exact_sums(children)[1].wholes.astype(object) >= self._least)

    def quotients(self, children: Children) -> tuple[Ints, Ints]:
        T, D = shrunk(self.criterion, *self._exact_sums(children))
        return T.wholes**2, D.wholes

    @property
    def exact_unit(self) -> Amount:
        T, D = shrunk(
            self.criterion, *(Rationals(self.level.sizes[:0], unit) for unit in self._exact_units)
        )
        return Fraction(T.unit**2, D.unit)


def shrunk(criterion: SecondOrder, G: Rationals, H: Rationals) -> tuple[Rationals, Rationals]:
    """T and H + l2, in Python's integers. Where the second would be 0, they are 0 and 1."""
    l1 = Fraction(criterion.l1) / G.unit
    l2 = Fraction(criterion.l2) / H.unit
    T = G.wholes.astype(object)
    D = H.wholes.astype(object) * l2.denominator + l2.numerator
    if l1:
        T = np.sign(T) * np.maximum(abs(T) * l1.denominator - l1.numerator, 0)
    T[D == 0] = 0
    D[D == 0] = 1
    T_unit = Fraction(G.unit, l1.denominator)
    return Rationals(T, T_unit), Rationals(D, Fraction(H.unit, l2.denominator))
