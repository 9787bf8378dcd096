"""The exact ruling on one node that is not plainly right.

It fails if some candidate would have looked better to the build however that rounded, whichever of
its conventions applied, and whichever features it drew.
"""

from functools import cached_property

import numpy as np

from ...exact.arrays import Ints, Mask
from ...model.comparisons import to_float32
from ...model.conventions import Conventions
from ...spec.node import Stop
from ...spec.options import Options
from ..findings import decimal
from ..rulings import CANONICAL, TIED, Ruling, by_convention, justified, worst
from ..search.node import NodeCandidates
from ..search.standings import count
from .allowances.allowance import Allowance, steps

SUBOPTIMAL = Ruling("wrong", "split.best", "sub-optimal split", "another split scores lower")
NEARLY_BEST = Ruling(
    "rounding",
    "rounding.score",
    "score within rounding",
    "a better split exists, by less than rounding can hide",
)
NEARLY_A_LEAF = Ruling(
    "rounding", "rounding.gain", "leaf within rounding", "it has a split that rounding can hide"
)
# The conventions that may excuse a split, or a leaf, from the narrowest on.
HIDE_CUTS = ("drops_features", "float32_inputs", "min_gap", "ordered_subsets", "unlucky_draws")
BLUR_SCORES = ("float32_scores", "cancellation")
EXCUSES = (*HIDE_CUTS, *BLUR_SCORES)
LEAF_EXCUSES = ("zero_gain_optional", *HIDE_CUTS, "least_gain", *BLUR_SCORES, "least_impurity")


def leaf_rule(options: Options) -> str:
    """The rule that a leaf breaks if it has a split."""
    return "growth.continue" if options.min_gain is None else "stop.min_gain"


def some_draw_explains(harmless: Mask, drawable: Mask, ends_the_draw: Mask, D_try: int) -> Mask:
    """Could a whole draw hold only features that offer nothing better than the node's choice?

    The masks run over the features along their last axis. A draw takes D_try of the drawable
    features, or all if there are fewer, and goes on until it has one of those that end it.
    """
    harmless = harmless & drawable
    needed = np.minimum(D_try, count(drawable))
    return np.asarray((count(harmless) >= needed) & (count(harmless & ends_the_draw) > 0))


class Examination:
    """A ruling on a choice comes with the candidate that the node should have taken."""

    def __init__(self, node: NodeCandidates, allowance: Allowance, draws_unknown: bool) -> None:
        self.node = node
        self.allowance = allowance
        self.draws_unknown = draws_unknown
        self.options = node.search.options

    @cached_property
    def optima(self) -> list[int]:
        return self.node.optima(self.node.legal)

    @property
    def best(self) -> int | None:
        return self.optima[0] if self.optima else None

    def of_split(self) -> tuple[Ruling, int | None]:
        """Is the node's own split the best [split.best]?"""
        own = self.node.own
        if own in self.optima:
            return CANONICAL if own == self.best else TIED, self.best
        excuse = CANONICAL if own in self.node.legal else self.allowance.excuse_for_broken_rule()
        if excuse is None:
            return self.allowance.broken_rule(), self.best
        name, better = self._first_excuse(own, EXCUSES)
        if name is None:
            return SUBOPTIMAL, better
        return worst(excuse, self.allowance.within(name, "split.best", NEARLY_BEST)), better

    def of_own_gain(self) -> Ruling:
        """A split that cannot be scored has failed already."""
        own = self.node.own
        if (
            self.options.min_gain is None
            or own is None
            or not self.node.rows.split(self.node.test(own))
        ):
            return CANONICAL
        return self.of_gain(own)

    def of_gain(self, c: int) -> Ruling:
        """Does a candidate gain more than `min_gain` [stop.min_gain]?"""
        if self.gains_enough(c):
            return CANONICAL
        if excuse := self.allowance.excuse_for_low_gain():
            return excuse
        rule = Stop.MIN_GAIN.value
        gain = self.node.gain(c)
        if gain == self.options.min_gain and self.allowance.conventions.min_gain_inclusive:
            return by_convention("min_gain_inclusive", rule)
        detail = f"its gain, {decimal(gain)}, is not above min_gain {self.options.min_gain}"
        for name, allowed in steps(self.allowance.conventions, BLUR_SCORES):
            if self.options.enough_gain(self.allowance.gain_range(c, allowed)[1]):
                nearly = Ruling("rounding", "rounding.gain", "gain within rounding", detail)
                return self.allowance.within(name, rule, nearly)
        return Ruling("wrong", rule, "should have been a leaf", detail)

    def gains_enough(self, c: int) -> bool:
        return self.options.min_gain is None or self.options.enough_gain(self.node.gain(c))

    def of_leaf(self) -> tuple[Ruling, int | None]:
        """May the node be a leaf, though none of the first three stop rules ends it?"""
        if self.best is None:
            return justified(Stop.NO_CANDIDATE), None
        if not self.gains_enough(self.best):
            return justified(Stop.MIN_GAIN), None
        rule = leaf_rule(self.options)
        if self.allowance.conventions.pruned:
            return by_convention("pruned", rule), self.best
        name, better = self._first_excuse(None, LEAF_EXCUSES)
        if name is None:
            return Ruling("premature", rule, "premature leaf", "no rule stops growth here"), better
        return self.allowance.within(name, rule, NEARLY_A_LEAF), better

    def _first_excuse(
        self, own: int | None, names: tuple[str, ...]
    ) -> tuple[str | None, int | None]:
        """The first step at which no objection is left, or else None and the last objection."""
        for name, allowed in steps(self.allowance.conventions, names):
            if (better := self.objection(own, allowed)) is None:
                return name or "features_unknown" * self.draws_unknown, self.best
        return None, better

    def objection(self, own: int | None, allowed: Conventions) -> int | None:
        """A candidate that the build must have preferred to `own`, or with None to a leaf."""
        if own is None and self.allowance.looks_pure(allowed):
            return None
        rivals = self.allowance.unhidden(self.rivals(self.node.legal, own, allowed), allowed)
        if not self.draws_unknown:
            return self.allowance.objection(rivals, own, allowed)

        # The draw held the split's own feature, and then only such as leave no objection.
        feature = self.node.feature
        D = len(self.node.search.columns.first_column)
        drawable = np.full(D, allowed.own_draws)
        if not allowed.own_draws:
            drawable[feature[self.allowance.unhidden(self.node.legal, allowed)]] = True
        harmless = np.bincount(feature[rivals], minlength=D) == 0
        draws_on = own is None and allowed.features_unknown and not allowed.unlucky_draws
        ends_the_draw = self._visibly_varies(allowed) if draws_on else drawable
        top = np.full(D, np.inf)
        np.minimum.at(top, feature[rivals], self.node.found.high[rivals])
        weakest_first = [j for j in (-top).argsort().tolist() if not harmless[j]]
        if own is not None:
            on_its_own = self.allowance.objection(
                rivals[feature[rivals] == feature[own]], own, allowed
            )
            if on_its_own is not None:
                return on_its_own
            drawable[feature[own]] = harmless[feature[own]] = True
        found: list[int] = []
        while not some_draw_explains(
            harmless, drawable, ends_the_draw, self.options.features_to_try(D)
        ):
            if not weakest_first:
                return next(iter(self.node.optima(np.array(sorted(found), np.int64))), None)
            j = weakest_first.pop(0)
            better = self.allowance.objection(rivals[feature[rivals] == j], own, allowed)
            harmless[j] = better is None
            found += [] if better is None else [better]
        return None

    def rivals(self, among: Ints, own: int | None, allowed: Conventions) -> Ints:
        """Those of some candidates that may be exactly better than `own`, or may gain enough."""
        found = self.node.found
        if own is not None:
            may_be_better: Mask = (found.low[among] <= found.high[own]) & (among != own)
            return among[may_be_better]
        if (least := self.allowance.least_gain(allowed)) is None:
            return among
        gains = self.node.search.gains
        _, most = gains.range(found.node[among], found.low[among], found.high[among])
        return among[most > float(least)]

    def _visibly_varies(self, allowed: Conventions) -> Mask:
        """For each feature. To be missing counts as a value."""
        data = self.node.rows.node.data
        ends = np.array([np.fmin.reduce(data), np.fmax.reduce(data)])
        low, high = to_float32(ends) if allowed.float32_inputs else ends
        has_gaps = np.isnan(data).any(axis=0) & ~np.isnan(low)
        return np.asarray((high > low + allowed.min_gap / 2) | has_gaps)
