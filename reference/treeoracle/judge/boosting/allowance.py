"""The allowance of a booster's node. Exact scores order the candidates, and ranges excuse."""

from dataclasses import replace
from fractions import Fraction
from functools import cached_property

import numpy as np

from ...exact.arrays import Floats, Ints, Mask
from ...exact.bits import Exact, digits
from ...model.conventions import Conventions
from ...spec.node import Stop
from ..rule.allowances.allowance import Allowance
from ..rule.allowances.harm import MOST_HARM, spread_of
from ..rule.forms import TOO_SMALL
from ..rulings import Ruling, by_convention
from ..search.node import NodeCandidates, each_node
from .ranges import Ends, Ranges

LIGHT = "split.min_child_hessian"
NOT_TRIED = Ruling(
    "wrong", "subset.candidates", "wrong children", "the library does not try this partition"
)
NEARLY_HEAVY = Ruling(
    "rounding", "rounding.sums", "hessian within rounding", "a child is too light, but only just"
)
CELLS_AT_ONCE = 1 << 16


class BoosterAllowance(Allowance):
    """`ancestors` keeps the candidates of the nodes higher up that had to be looked at."""

    def __init__(
        self,
        node: NodeCandidates,
        conventions: Conventions,
        ranges: Ranges,
        ancestors: dict[int, NodeCandidates],
    ) -> None:
        super().__init__(node, conventions)
        self.ranges = ranges
        self.ancestors = ancestors
        self.number = node.number

    def _children(self, chosen: Ints) -> Floats:
        """(terms, 2, candidates): the sums of G, H and their doubts, each from the child's rows."""
        node = self.node
        columns = node.search.columns
        below = node.found.below[chosen]
        goes_right = columns.number[columns.column[below][:, None], node.rows.row] > below[:, None]
        for i in np.flatnonzero(node.found.listing[chosen]).tolist():
            goes_right[i] = node.rows.children(node.test(chosen.item(i)))[1]
        return np.stack([self._terms @ side.T for side in (~goes_right, goes_right)], axis=1)

    @cached_property
    def _terms(self) -> Floats:
        return np.array([own[self.node.rows.entries] for own in self.ranges.terms[:4]])

    def _merits(self, chosen: Ints) -> tuple[Ends, Mask]:
        """The range of the sum of each candidate's terms, and which candidates are surely legal."""
        ranges = self.ranges
        sums = self._children(chosen)
        low, high = ranges.term_range(
            sums, self.number, ranges.l2_by_feature[self.node.feature[chosen]]
        )
        lightest = ranges.H_range(sums, self.number)[0].min(axis=0)
        is_sure = (
            self.node.found.is_sure[chosen]
            & (lightest >= ranges.least_H)
            & (lightest + ranges.l2 > 0)
        )
        return (low.sum(axis=0), high.sum(axis=0)), is_sure

    def objection(self, rivals: Ints, own: int | None, allowed: Conventions) -> int | None:
        """The best rivals come first, a few at a time."""
        rivals = rivals[self.node.found.high[rivals].argsort(kind="stable")]
        step = 1 + CELLS_AT_ONCE // len(self.node.rows.row)
        for first in range(0, len(rivals), step):
            some = rivals[first : first + step]
            merits, is_sure = self._merits(some)
            if own is None:
                least = self.ranges.scaled(float(self.least_gain(allowed) or 0), 2)[self.number]
                objects = self.ranges.gain_range(merits, self.number)[0] > least
            else:
                objects = merits[0] > self._merits(np.array([own]))[0][1]
            if (objects & is_sure).any():
                return self.node.optima(np.sort(some[objects & is_sure]))[0]
        return self._beyond_rounding(rivals, own, allowed)

    @cached_property
    def _most_hidden(self) -> Fraction | None:
        """The most gain that rounding may hide under `squared` [rounding.harm], as in a tree.

        Among classes the doubts are capped instead. A library is held to the arithmetic that it is
        known to have, and to what that costs the whole model.
        """
        replay = self.ranges.replay
        if replay.loss.has_classes or replay.dialect.name or not replay.spread:
            return None
        rows = self.node.rows
        weights = rows.walk.entries.weight[rows.entries]
        spread = max(replay.spread, spread_of(rows.formula.y[rows.entries, 0], weights))
        share = max(MOST_HARM, Fraction(self.conventions.cancellation))
        return share * weights.sum() * Fraction(spread) ** 2

    def _beyond_rounding(self, rivals: Ints, own: int | None, allowed: Conventions) -> int | None:
        """The best rival, if its lead is more than rounding may ever hide."""
        node = self.node
        if not len(rivals) or self._most_hidden is None or not (own is None or own in node.legal):
            return None
        best = node.optima(np.sort(rivals))[0]
        to_beat = (self.least_gain(allowed) or 0) if own is None else node.gain(own)
        _, is_sure = self._merits(np.array([best]))
        return best if is_sure and node.gain(best) > to_beat + self._most_hidden else None

    def gain_range(self, c: int, allowed: Conventions) -> tuple[Exact, Exact]:
        ends = self.ranges.gain_range(self._merits(np.array([c]))[0], self.number)
        low, high = (self.ranges.exact_gain(end.item(), self.number) for end in ends)
        if self._most_hidden is None:
            return low, high
        gain = digits(self.node.gain(c))
        return max(low, gain - self._most_hidden), min(high, gain + self._most_hidden)

    def looks_pure(self, allowed: Conventions) -> bool:
        """Do the rows' g / h vary by no more than `least_impurity`?"""
        ranges = self.ranges
        G, H, squares = (
            own[self.number] for own in (ranges.sums.G, ranges.sums.H, ranges.sums.squares)
        )
        spread = squares * (1 - 16 * ranges.replay.drift) - G**2 / H
        least = ranges.scaled(allowed.least_impurity, 2, 0)[self.number]
        return bool(allowed.least_impurity and spread <= least * H)

    def broken_rule(self) -> Ruling:
        if self.node.is_listed or self.node.search.formula.has_the_rules_candidates:
            hessian = np.ldexp(self._own_children[1].min(), self.ranges.replay.weight_power)
            detail = f"a child's hessians add up to {hessian:.6g}, which is too little"
            return Ruling("wrong", LIGHT, "child too light", detail)
        if self.node.feature[-1] in self.options.nominal:
            return NOT_TRIED
        words = {
            "fewest": "too few, as the library counts,",
            "least": self.options.min_samples_leaf,
        }
        return replace(TOO_SMALL, detail=TOO_SMALL.detail.format(**words))

    @cached_property
    def _own_children(self) -> Floats:
        return self._children(np.array([self.node.own]))

    def excuse_for_broken_rule(self) -> Ruling | None:
        heaviest = self.ranges.H_range(self._own_children, self.number)[1].min()
        may_be_heavy = heaviest >= self.ranges.least_H and heaviest + self.ranges.l2 > 0
        is_light = self.broken_rule().rule == LIGHT
        return self.within("", LIGHT, NEARLY_HEAVY) if is_light and may_be_heavy else None

    def excuse_for_low_gain(self) -> Ruling | None:
        """A library that prunes upwards keeps a weak split if it keeps one below it."""
        shape = self.node.search.walk.shape
        holds_a_split = not shape.is_leaf[shape.children(self.number)].all()
        own = self.node.own
        if not (self.ranges.dialect.prunes_upwards and holds_a_split) or own is None:
            return None
        may_gain = self.gain_range(own, self.conventions)[1] > 0
        return by_convention("prunes_upwards", Stop.MIN_GAIN.value) if may_gain else None

    def within(self, name: str, rule: str, rounding: Ruling) -> Ruling:
        """What passes as rounding in binary64 passes by convention in float32."""
        return super().within(name or self.ranges.replay.precision, rule, rounding)

    def is_dropped(self, j: int) -> bool:
        """May some node higher up have found no split on feature j that gains enough?"""
        search = self.node.search
        node = self.number
        while node != (node := search.walk.parent.item(node)):
            if node not in self.ancestors:
                self.ancestors[node] = next(each_node(search, np.array([node]), None))
            above = self.ancestors[node]
            allowance = BoosterAllowance(above, self.conventions, self.ranges, self.ancestors)
            on_feature = above.legal[above.feature[above.legal] == j]
            if allowance.objection(on_feature, None, Conventions()) is None:
                return True
        return False

    def unhidden(self, legal: Ints, allowed: Conventions) -> Ints:
        rivals = super().unhidden(legal, allowed)
        if not getattr(allowed, "drops_features", False):
            return rivals
        feature = self.node.feature[rivals]
        return rivals[~np.isin(feature, [*filter(self.is_dropped, np.unique(feature).tolist())])]

    def gaps(self, cuts: Ints) -> tuple[Floats, Floats]:
        """On a feature with edges, `Columns` only knows the bins."""
        below, above = super().gaps(cuts)
        edges = self.ranges.replay.boosting.bin_edges
        for j in edges.keys() & set(self.node.feature[cuts].tolist()):
            own = (self.node.feature[cuts] == j) & (above < np.inf)
            x = np.sort(self.node.rows.node.data[:, j])
            first_above = x.searchsorted(edges[j][below[own].astype(np.int64)], "right")
            below[own] = x[first_above - 1]
            above[own] = x[first_above]
        return below, above
