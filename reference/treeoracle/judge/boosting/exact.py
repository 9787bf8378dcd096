"""The exact merits of some of one node's candidates."""

from collections.abc import Sequence
from dataclasses import replace
from fractions import Fraction
from functools import cache, cached_property

import numpy as np

from ...exact.arrays import Floats, Ints, Mask
from ...exact.rationals import Amount, Rationals, exactly
from ...exact.thresholds import midpoints
from ...model.counts import widened
from ...model.shape import offsets
from ...spec.boosting.bins import edge_at
from ...spec.missing import with_missing_side
from ...spec.splits import PRESENT, AtMost, Fit, Split, Test
from .terms import Terms


class ExactNode:
    """A candidate that breaks [split.min_child_hessian] has no merit. Tests are on the bins."""

    def __init__(self, terms: Terms, node: int) -> None:
        self.terms, self.node, self.bins = terms, node, terms.nodes.bins
        self.rows, self.criterion = terms.nodes.rows[node], terms.replay.criterion
        self.y = np.column_stack([terms.gradients.g[self.rows], terms.gradients.h[self.rows]])
        self.weights = terms.replay.weights[self.rows]

    def goes_left(self, test: Test) -> Mask:
        codes = self.bins.codes[test.feature].take(self.rows)
        return np.asarray(test.branch(np.where(codes == self.bins.missing, np.nan, codes)) == 0)

    def fit(self, rows: Mask | slice = slice(None), j: int = -1) -> Fit:
        """By `spec`, for the node or for a child of a split on feature j."""
        criterion, weights = self.criterion, self.weights[rows]
        if extra := self.terms.model.dialect.extra_l2.get(j):
            criterion = replace(criterion, l2=criterion.l2 + extra)
        return criterion.fit(self.y[rows], weights) if weights.wholes.any() else Fit(0, 0)

    @cached_property
    def own(self) -> Fraction:
        """The node's term, from which gains are counted."""
        if self.node == 0 and self.terms.model.dialect.root_counts_as_zero:
            return Fraction(0)
        return _term(self.fit())

    def merit(self, test: Test) -> Fraction | None:
        """By `spec`."""
        left = self.goes_left(test)
        if not all(self._allows(self._products[1][side].sum()) for side in (left, ~left)):
            return None
        return _term(self.fit(left, test.feature)) + _term(self.fit(~left, test.feature))

    def merits(self, tests: Sequence[Test]) -> list[Fraction | None]:
        """The same for many, from running sums of whole numbers."""
        (g, h), l1 = self._products, Fraction(self.criterion.l1)
        wholes = np.array([widened(own.wholes, len(own)).astype(object) for own in (g, h)])
        totals = wholes.sum(axis=1)

        @cache
        def running(j: int) -> tuple[Ints, Ints]:
            codes = self.bins.codes[j].take(self.rows)
            order = codes.argsort(kind="stable")
            return codes[order], np.array([offsets(own[order]) for own in wholes])

        @cache
        def term(G: int, H: int, l2: float) -> Fraction | None:
            T, hessian = max(abs(G) * g.unit - l1, Fraction(0)), H * h.unit
            return T * T / (hessian + Fraction(l2)) if self._allows(hessian) else None

        def merit(test: Test) -> Fraction | None:
            if isinstance(test, AtMost):
                codes, sums = running(test.feature)
                present = codes.searchsorted(self.bins.missing)
                cut = (
                    present
                    if test.threshold == PRESENT
                    else codes.searchsorted(int(test.threshold) + 1)
                )
                left = sums[:, cut] + (totals - sums[:, present] if test.missing_left else 0)
            else:
                left = wholes[:, self.goes_left(test)].sum(axis=1)
            l2 = self.criterion.l2 + self.terms.model.dialect.extra_l2.get(test.feature, 0)
            one, other = term(*left, l2), term(*(totals - left), l2)
            return None if one is None or other is None else one + other

        return [merit(test) for test in tests]

    def gap(self, test: AtMost) -> tuple[Floats, Floats]:
        """The neighbouring values that a cut parts; infinity stands for the missing ones."""
        x, left = self.bins.columns[test.feature].take(self.rows), self.goes_left(test)
        above = np.fmin.reduce(x[~left], initial=np.inf, keepdims=True)
        return np.fmax.reduce(x[left], keepdims=True), above

    def split(self, test: Test) -> Split:
        """The candidate as the rules state it."""
        left, j = self.goes_left(test), test.feature
        fits = self.fit(left, j), self.fit(~left, j)
        if isinstance(test, AtMost) and test.threshold != PRESENT:
            a, b = self.gap(test)
            threshold = midpoints(a, b).item()
            if j in self.bins.edges:
                middle = self.bins.edges[j].searchsorted([a, b]).mean()
                threshold = edge_at(j, middle, self.bins.edges)
            test = replace(test, threshold=threshold)
            if self.terms.model.options.missing:
                test = with_missing_side(test, self.bins.columns[j].take(self.rows))
        return Split(test, fits, tuple(-_term(fit) for fit in fits))

    @cached_property
    def _products(self) -> tuple[Rationals, Rationals]:
        """w g and w h."""
        return self.weights * exactly(self.y[:, 0]), self.weights * exactly(self.y[:, 1])

    def _allows(self, H: Amount) -> bool:
        return self.criterion.min_child_hessian <= H and (H > 0 or self.criterion.l2 > 0)


def _term(fit: Fit) -> Fraction:
    return -Fraction(fit.weight * fit.deviation)
