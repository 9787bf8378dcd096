"""The second-order gain, for the one search. A `Dialect` may change which candidates there are."""

import math
from collections.abc import Sequence
from dataclasses import replace
from fractions import Fraction

import numpy as np

from ...exact.arrays import Floats, Ints, Mask
from ...exact.rationals import Rationals, exactly
from ...exact.rounded import nearest
from ...model.dialect import BinnedCuts
from ...spec.boosting.bins import edge_at
from ...spec.options import Options
from ...spec.splits import AtMost
from ..search.candidates import Candidates
from ..search.columns import Columns
from ..search.formulas.formula import SLACK, Estimate, Formula, Reader
from ..search.runs import Runs, running_sums
from ..walk import Walk
from .ranges import Ranges


class SecondOrderFormula(Formula):
    """A child's error is -T^2 / (H + l2), where T is G moved towards 0 by l1 [score.second_order].

    The divisor is within 5 u. T is 0, or within 6 u of |G| and no larger than that. So the error
    is within 19 u of G^2 / (H + l2).
    """

    sums_decide = True
    is_rational = True

    def __init__(self, columns: Columns, ranges: Ranges) -> None:
        self.ranges = ranges
        self.dialect = ranges.dialect
        self.criterion = ranges.criterion
        self.edges = ranges.replay.boosting.bin_edges
        self.root_counts_as_zero = self.dialect.root_counts_as_zero
        self.has_the_rules_candidates = not (self.dialect.partitions or self.dialect.row_counter)
        self._options: dict[int | None, Options] = {}  # by feature
        super().__init__(ranges.walk.entries, columns)

    def statistics(self) -> Sequence[Rationals]:
        """Whether a row has weight, w g and w h. The limits are put in the units of those sums."""
        g = np.hstack([tree.g for tree in self.ranges.gradients])
        h = np.hstack([tree.h for tree in self.ranges.gradients])
        self.y = np.column_stack([g, h])
        weight = self.entries.weight
        G = weight * exactly(g)
        H = weight * exactly(h)
        self.unit = Fraction(G.unit) ** 2 / H.unit
        self._l1 = _whole_if_possible(Fraction(self.criterion.l1) / G.unit)
        self._least_H = Fraction(self.criterion.min_child_hessian) / H.unit
        features = [*range(len(self.columns.first_column)), None]  # the last is for a whole node
        l2 = [self._l2_of(j) for j in features]
        in_units = {value: _whole_if_possible(Fraction(value) / H.unit) for value in set(l2)}
        self._exact_l2 = np.array([in_units[value] for value in l2], object)
        self._l2 = np.array([*map(nearest, self._exact_l2)])
        self._l2[self._l2 == np.inf] = np.nan
        return [Rationals((weight.wholes != 0).astype(np.int64)), G, H]

    def _divisor(self, sums: Ints, read: Reader, feature: Ints | None) -> Floats:
        H = read(sums, 2)
        l2 = self._exact_l2 if H.dtype == object else self._l2
        by_feature = feature is not None and self.dialect.extra_l2
        return np.asarray(H + l2[feature if by_feature else -1])

    def _shrunk(self, G: Floats) -> Floats:
        """|T|, or G itself without l1."""
        l1 = self._l1 if G.dtype == object else nearest(self._l1)
        return np.maximum(abs(G) - np.asarray(l1, G.dtype), 0) if l1 else G

    def quotient(self, sums: Ints, read: Reader, feature: Ints | None) -> tuple[Floats, Floats]:
        T = self._shrunk(read(sums, 1))
        return T * T, self._divisor(sums, read, feature)

    def error(self, sums: Ints, feature: Ints | None) -> Estimate:
        G = self.digits.floats(sums, 1)
        divisor = self._divisor(sums, self.digits.floats, feature)
        size = G * G / divisor
        return -(self._shrunk(G) ** 2 / divisor if self._l1 else size), size

    def are_alike(self, these: Candidates, those: Candidates) -> Mask:
        """Their features must also have the same l2."""
        same_l2 = self._l2[these.feature] == self._l2[those.feature]
        return np.asarray(super().are_alike(these, those) & same_l2)

    def allows(self, sums: Ints) -> Mask:
        """[split.min_child_hessian]. Exact sums decide where floats cannot."""
        is_allowed = super().allows(sums)
        if not self._least_H and self.criterion.l2:
            return is_allowed
        H = self.digits.floats(sums, 2)
        least = nearest(self._least_H)
        is_heavy = H > least * (1 + SLACK)
        if len(close := np.flatnonzero(~is_heavy & ~(H < least * (1 - SLACK)))):
            fewest = max(math.ceil(self._least_H), 0 if self.criterion.l2 else 1)
            is_heavy[close] = self.digits.wholes(sums[:, close], 2) >= fewest
        return np.asarray(is_allowed & is_heavy)

    def unsplit(self, walk: Walk, sums: Ints) -> Estimate:
        error, size = self.error(sums, None)
        if self.root_counts_as_zero:
            error[walk.depth == 0] = size[walk.depth == 0] = 0
        return error, size

    def gain_unit(self, walk: Walk) -> Floats:
        """A booster's gain is not divided by N."""
        return np.full(len(walk.shape), nearest(self.unit))

    def _l2_of(self, feature: int | None) -> float:
        """That of the children of a split on a feature, or with None that of a whole node."""
        extra = 0 if feature is None else self.dialect.extra_l2.get(feature, 0)
        return self.criterion.l2 + extra

    def options_of(self, feature: int | None) -> Options:
        """A library that counts rows in its own way applies `min_samples_leaf` in `enough_rows`."""
        if feature not in self._options:
            options = self.entries.options
            criterion = replace(self.criterion, l2=self._l2_of(feature))
            least = 1 if self.dialect.row_counter else options.min_samples_leaf
            self._options[feature] = replace(options, criterion=criterion, min_samples_leaf=least)
        return self._options[feature]

    def gap(self, column: Ints, below: Floats, above: Floats) -> tuple[Ints, Ints]:
        """On a feature with edges, `Columns` holds the numbers of the bins [boosting.bins]."""
        ends = np.array([below, above])
        feature = self.columns.feature[self.columns.first_number[column]]
        for j in self.edges.keys() & set(feature.tolist()):
            values = ends[:, feature == j]
            bins = self.edges[j].searchsorted(values)
            ends[:, feature == j] = np.where(values < np.inf, bins, values)
        return super().gap(column, *ends)

    def stated(self, cut: AtMost) -> AtMost:
        return replace(cut, threshold=edge_at(cut.feature, cut.threshold, self.edges))

    def enough_rows(
        self, runs: Runs, bounds: Ints, segment: Ints, cut: Ints, fewest: Ints
    ) -> tuple[Mask, Mask]:
        """A library may not count a child's rows, but estimate them from its share of H."""
        if self.dialect.row_counter is None:
            return super().enough_rows(runs, bounds, segment, cut, fewest)

        def sides(of_bins: Ints) -> tuple[Ints, Ints]:
            [running] = running_sums(of_bins[None])
            at_cut = running.take(cut)
            at_bounds = running.take(bounds)
            return at_cut - at_bounds.take(segment), at_bounds.take(segment + 1) - at_cut

        walk = self.ranges.walk
        H = self.digits.floats(runs.sums, 2)
        rows_per_H = walk.n_rows[runs.node[bounds[:-1]]] / np.add.reduceat(H, bounds[:-1])
        estimates = np.nan_to_num(H * rows_per_H.repeat(np.diff(bounds)))
        last = runs.number[bounds[1:] - 1]  # of each segment; missing values come last
        lacks_some = (self.columns.value[last] == np.inf) & (H[bounds[1:] - 1] > 0)
        number = runs.number.take(cut)
        cuts = BinnedCuts(
            feature=self.columns.feature.take(number),
            missing_left=self.columns.missing_left[self.columns.column].take(number),
            has_missing=lacks_some.take(segment),
            n_rows=walk.n_rows.take(runs.node.take(cut)),
            estimates=estimates,
            sides=sides,
        )
        return self.dialect.row_counter(cuts)


def _whole_if_possible(number: Fraction) -> int | Fraction:
    """Arrays of integers are far quicker than arrays of fractions."""
    return number.numerator if number.denominator == 1 else number
