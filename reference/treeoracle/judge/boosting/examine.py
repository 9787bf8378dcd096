"""The ruling on one node, from its rows. Exact merits order the candidates; ranges excuse."""

from collections.abc import Callable
from fractions import Fraction
from functools import cached_property

import numpy as np

from ...exact.arrays import Ints, Mask
from ...spec.node import Stop
from ...spec.splits import AtMost, Test
from ..candidates import disagreement
from ..examine import CANONICAL, NEARLY_A_LEAF, NEARLY_BEST, SUBOPTIMAL, TIED
from ..findings import Ruling, by_convention, decimal, worst
from .candidates import cuts, subsets
from .exact import ExactNode
from .gradients import H_DOUBT, ROWS, SQUARES, G, H
from .terms import Terms

LIGHT, GAIN = "split.min_child_hessian", Stop.MIN_GAIN.value
PREMATURE = Ruling("premature", GAIN, "premature leaf", "no rule stops growth here")
NOT_TRIED = Ruling(
    "wrong", "subset.candidates", "wrong children", "the library does not try this partition"
)
NEARLY_HEAVY = Ruling(
    "rounding", "rounding.sums", "hessian within rounding", "a child is too light, but only just"
)


class Examination:
    """It lists the candidates of the given features. Arrays here have an entry for each."""

    def __init__(self, terms: Terms, node: int, features: Mask, exhaustive: bool = False) -> None:
        self.terms, self.node, self.exhaustive = terms, node, exhaustive
        self.model, self.exact = terms.model, ExactNode(terms, node)
        self._list(features)
        noise, l2 = terms.noise[:, node], terms.feature_l2[self.feature]
        self.merit = terms.term(self.left, l2) + terms.term(self.right, l2)
        both = self.sides.swapaxes(0, 1)  # (terms, children, candidates)
        self.low, self.high = (own.sum(axis=0) for own in terms.term_range(both, noise, l2))
        lightest, self.heaviest = (own.min(axis=0) for own in terms.h_range(both, noise))
        self.is_sure &= (lightest >= terms.least_h) & (lightest + terms.l2 > 0)

    def _list(self, features: Mask) -> None:
        terms, nodes, bins = self.terms, self.terms.nodes, self.terms.nodes.bins
        rows, summed = nodes.rows[self.node], terms.gradients.terms[: H_DOUBT + 1]
        histograms = bins.histograms(bins.numeric[features[bins.numeric]], rows, summed)
        self._blocks = [cuts(histogram, self.model) for histogram in histograms]
        own, noise = nodes.shape.test(self.node), terms.noise[:, self.node]
        for j in filter(features.item, bins.categories):
            sums = bins.value_sums(j, rows, summed)
            self._blocks.append(subsets(j, sums, noise, own, self.model))
        places, sides = [np.zeros((5, 0), np.int64)], [np.zeros((2, len(summed), 0))]
        for b, block in enumerate(self._blocks):
            row, place = block.exists.nonzero()
            found = block.features[row], block.is_sure[row, place], np.full(len(row), b), row, place
            places.append(np.array(found))
            sides.append(np.array([block.left[:, row, place], block.right[:, row, place]]))
        listed = np.hstack(places)
        order = listed[0].argsort(kind="stable")
        self.feature, self._places = listed[0, order], listed[2:, order].T
        self.is_sure: Mask = listed[1, order] > 0
        self.left, self.right = self.sides = np.dstack(sides)[:, :, order]

    def test(self, c: int) -> Test:
        block, row, place = self._places[c].tolist()
        return self._blocks[int(block)].test(row, place)

    @cached_property
    def optimum(self) -> tuple[int, Fraction] | None:
        """The first of the best legal candidates, and its merit."""
        terms, chosen = self.terms, np.arange(len(self.merit))
        if self.exhaustive:
            merits = [self.exact.merit(self.test(c)) for c in chosen.tolist()]
        else:
            floor = (
                self.merit.max(where=self.is_sure, initial=-np.inf) - 2 * terms.margin[self.node]
            )
            chosen = chosen[~(self.merit < floor) & (self.heaviest >= terms.least_h)]
            if self._all_tie(chosen) and self.is_sure[chosen].any():
                chosen = chosen[: self.is_sure[chosen].argmax() + 1]
            merits = self.exact.merits([self.test(c) for c in chosen.tolist()])
        legal = [(c, m) for c, m in zip(chosen.tolist(), merits, strict=True) if m is not None]
        return max(legal, key=lambda pair: pair[1], default=None)

    def _all_tie(self, chosen: Ints) -> bool:
        """They do if l1 leaves every T at 0 or, unregularised, if all rows are alike."""
        terms, y = self.terms, self.exact.y[self.exact.weights.wholes > 0]
        if terms.replay.criterion.l1:
            both = self.sides[:, :, chosen].swapaxes(0, 1)
            return not np.any(terms.g_range(both, terms.noise[:, self.node]))
        extra = terms.model.dialect.extra_l2.keys() & {*self.feature[chosen].tolist()}
        return not terms.replay.criterion.l2 and not extra and bool((y == y[:1]).all())

    def audit(self) -> None:
        """Hold the merits in binary64, and the exact ones, to `spec`'s for a few candidates."""
        some = np.linspace(0, len(self.merit) - 1, min(len(self.merit), 4), dtype=np.int64)
        for c in some.tolist():
            merit = self.exact.merit(test := self.test(c))
            if [merit] != self.exact.merits([test]):
                raise disagreement("two exact merits of a candidate differ")
            if merit is not None and (near := decimal(merit)) is not None:
                off = abs(self.terms.gradients.scaled(near, 2) - self.merit[c])
                if abs(near) > 2.0**-1000 and off > self.terms.margin[self.node]:
                    raise disagreement("a candidate's merit is not what its rows give")

    def of_split(self) -> tuple[Ruling, int | None]:
        """With the candidate that the node should have taken."""
        terms, test = self.terms, self.terms.nodes.own[self.node]
        best = self.optimum[0] if self.optimum else None
        if (own := self._find(test)) is None:
            return self._not_listed(test), best
        [merit] = [self.exact.merit(test)] if self.exhaustive else self.exact.merits([test])
        rulings = [CANONICAL]
        if merit is None:
            if self.heaviest[own] < terms.least_h or self.heaviest[own] + terms.l2 <= 0:
                hessian = terms.gradients.unscaled(self.sides[:, H, own].min(), 0)
                detail = f"a child's hessians add up to {hessian:.6g}, which is too little"
                return Ruling("wrong", LIGHT, "child too light", detail), best
            rulings.append(self._blurred(NEARLY_HEAVY, LIGHT))
        if self.optimum and own != best:
            excuse, rival = self.objection(self.low > self.high[own])
            if rival is not None:
                if merit is not None and merit >= self.optimum[1]:
                    raise disagreement("the best split scores no better than the chosen one")
                return SUBOPTIMAL, rival
            if excuse:
                rulings.append(by_convention(excuse, "split.best"))
            is_tied = merit == self.optimum[1]
            rulings.append(TIED if is_tied else self._blurred(NEARLY_BEST, "split.best"))
        return worst(*rulings, self._of_gain(merit)), best

    def _find(self, test: Test) -> int | None:
        n_left, n = self.exact.goes_left(test).sum(), len(self.exact.rows)
        sizes = self.left[ROWS]
        fitting = (self.feature == test.feature) & ((sizes == n_left) | (sizes == n - n_left))
        return next((c for c in fitting.nonzero()[0].tolist() if self.test(c) == test), None)

    def _not_listed(self, test: Test) -> Ruling:
        least, left = self.model.options.min_samples_leaf, self.exact.goes_left(test)
        smallest = int(min(left.sum(), (~left).sum()))
        if not isinstance(test, AtMost) and (smallest >= least or self.model.dialect.row_counter):
            return NOT_TRIED
        has = "too few, as the library counts," if self.model.dialect.row_counter else smallest
        detail = f"a child has {has} of the {least} rows that min_samples_leaf asks for"
        return Ruling("wrong", "split.min_samples_leaf", "child too small", detail)

    def _of_gain(self, merit: Fraction | None) -> Ruling:
        terms, options, shape = self.terms, self.model.options, self.terms.nodes.shape
        if merit is not None and options.enough_gain(merit - self.exact.own):
            return CANONICAL
        high = terms.high[self.node]
        is_held = not shape.is_leaf[shape.children(self.node)].all()
        if self.model.dialect.prunes_upwards and is_held and high > 0:
            return by_convention("prunes_upwards", GAIN)
        near = terms.gradients.unscaled(terms.gain[self.node], 2).item()
        gain = near if merit is None else decimal(merit - self.exact.own)
        detail = f"its gain, {gain}, is not above min_gain {options.min_gain}"
        is_equal = merit is not None and merit - self.exact.own == options.min_gain
        if is_equal and self.model.conventions.min_gain_inclusive:
            return by_convention("min_gain_inclusive", GAIN)
        if high > terms.min_gain:
            nearly = Ruling("rounding", "rounding.gain", "gain within rounding", detail)
            return self._blurred(nearly, GAIN)
        return Ruling("wrong", GAIN, "should have been a leaf", detail)

    def of_leaf(self) -> tuple[Ruling, int | None]:
        terms, conventions = self.terms, self.model.conventions
        if self.optimum is None:
            return Ruling("justified", Stop.NO_CANDIDATE.value), None
        if not self.model.options.enough_gain(self.optimum[1] - self.exact.own):
            return Ruling("justified", GAIN), None
        gains = self.low - terms.own_high[self.node]
        excuse, rival = self.objection(gains > terms.min_gain)
        if rival is None:
            ruling = by_convention(excuse, GAIN) if excuse else self._blurred(NEARLY_A_LEAF, GAIN)
            return ruling, self.optimum[0]
        sums, scaled = terms.sums[:, self.node], terms.gradients.scaled
        spread = sums[SQUARES] * (1 - 16 * terms.replay.precision.drift) - sums[G] ** 2 / sums[H]
        excuses = {
            "least_gain": gains[rival] <= scaled(conventions.least_gain, 2),
            "least_impurity": spread <= scaled(conventions.least_impurity, 2, 0) * sums[H],
            "pruned": True,
        }
        for name, holds in excuses.items():
            if holds and getattr(conventions, name):
                return by_convention(name, GAIN), rival
        return PREMATURE, rival

    def objection(self, beats: Mask) -> tuple[str, int | None]:
        """Of these candidates the best that the subject must have seen, or what hides them all."""
        rivals, excuse = (beats & self.is_sure).nonzero()[0], ""
        first = self.optimum[0] if self.optimum else -1
        rivals = rivals[np.lexsort([-self.merit[rivals], rivals != first])]
        for c in rivals.tolist():
            if not (hidden := self._hidden_by(c)):
                return "", c
            excuse = excuse or hidden
        return excuse, None

    def _hidden_by(self, c: int) -> str:
        conventions, j = self.model.conventions, self.feature.item(c)
        if self.model.dialect.drops_features and self._is_dropped(j):
            return "drops_features"
        may_merge = conventions.float32_inputs or conventions.min_gap
        test = self.test(c)
        if may_merge and isinstance(test, AtMost) and conventions.merges(*self.exact.gap(test)):
            return "min_gap" if conventions.min_gap else "float32_inputs"
        return ""

    @cached_property
    def _is_dropped(self) -> Callable[[int], bool]:
        """May some node higher up have found no split on feature j that gains enough?"""
        terms, known = self.terms, dict[int, bool]()
        above: Ints = terms.nodes.shape.owner[terms.nodes.shape.path(self.node)]

        def offers_nothing(node: int, j: int) -> bool:
            other = Examination(terms, node, np.arange(len(terms.feature_l2)) == j)
            return not (other.is_sure & (other.low - terms.own_high[node] > terms.min_gain)).any()

        def is_dropped(j: int) -> bool:
            if j not in known:
                known[j] = any(offers_nothing(node, j) for node in above[::-1].tolist())
            return known[j]

        return is_dropped

    def _blurred(self, ruling: Ruling, rule: str) -> Ruling:
        """What passes as rounding in binary64 passes by convention in float32."""
        name = self.terms.replay.precision.convention
        return by_convention(name, rule) if name else ruling
