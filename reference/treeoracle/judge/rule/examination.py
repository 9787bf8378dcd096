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

NO_OBJECTION = CANONICAL  # the mildest ruling, so that `worst` takes any other before it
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
        excuses = []
        if own not in self.node.legal:
            excuse = self.allowance.excuse_for_broken_rule()
            if excuse is None:
                return self.allowance.broken_rule(), self.best
            excuses.append(excuse)
        name, better = self._first_excuse(own, EXCUSES)
        if name is None:
            return self.allowance.broken_rule() if excuses else SUBOPTIMAL, better
        excuses.append(self.allowance.within(name, "split.best", NEARLY_BEST))
        return worst(*excuses), better

    def of_own_gain(self) -> Ruling:
        """As `of_gain`, for the node's own split. One without a score has failed already."""
        own = self.node.own
        if own is None or self.options.min_gain is None:
            return NO_OBJECTION
        has_score = self.node.rows.split(self.node.test(own)) is not None
        return self.of_gain(own) if has_score else NO_OBJECTION

    def of_gain(self, c: int) -> Ruling:
        """Does a candidate gain more than `min_gain` [stop.min_gain]?"""
        if self.gains_enough(c):
            return NO_OBJECTION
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
        """Allow one more of the named conventions at a time, until no objection is left.

        Return the name of the last one allowed, or "" if rounding was enough, with the best
        candidate. If an objection outlasts them all, return None with that objection.
        """
        for name, allowed in steps(self.allowance.conventions, names):
            better = self.objection(own, allowed)
            if better is None and self.draws_unknown:
                return name or "features_unknown", self.best
            if better is None:
                return name, self.best
        return None, better

    def objection(self, own: int | None, allowed: Conventions) -> int | None:
        """A candidate that the build must have preferred to `own`, or with None to a leaf."""
        if own is None and self.allowance.looks_pure(allowed):
            return None
        rivals = self.allowance.unhidden(self.rivals(self.node.legal, own, allowed), allowed)
        if self.draws_unknown:
            return self._objection_to_every_draw(rivals, own, allowed)
        return self.allowance.objection(rivals, own, allowed)

    def _objection_to_every_draw(
        self, rivals: Ints, own: int | None, allowed: Conventions
    ) -> int | None:
        """The draw held the split's own feature, and besides only such as leave no objection.

        Those are *harmless*. Features with rivals are examined from the weakest on, since those
        are the likeliest to be harmless, until there are enough for a whole draw.
        """
        feature = self.node.feature
        D = len(self.node.search.columns.first_column)
        D_try = self.options.features_to_try(D)

        def objection_on(j: int) -> int | None:
            return self.allowance.objection(rivals[feature[rivals] == j], own, allowed)

        drawable = np.full(D, allowed.own_draws)
        if not allowed.own_draws:
            drawable[feature[self.allowance.unhidden(self.node.legal, allowed)]] = True
        harmless = np.bincount(feature[rivals], minlength=D) == 0
        best_score = np.full(D, np.inf)
        np.minimum.at(best_score, feature[rivals], self.node.found.high[rivals])
        weakest_first = [j for j in (-best_score).argsort().tolist() if not harmless[j]]
        if own is not None:
            if (better := objection_on(feature.item(own))) is not None:
                return better
            drawable[feature[own]] = True
            harmless[feature[own]] = True
        draws_on = own is None and allowed.features_unknown and not allowed.unlucky_draws
        ends_the_draw = self._visibly_varies(allowed) if draws_on else drawable

        objections: list[int] = []
        while not some_draw_explains(harmless, drawable, ends_the_draw, D_try):
            if not weakest_first:
                strongest = self.node.optima(np.array(sorted(objections), np.int64))
                return strongest[0] if strongest else None
            j = weakest_first.pop(0)
            if (better := objection_on(j)) is None:
                harmless[j] = True
            else:
                objections.append(better)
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
        """For each feature: must the build have seen two values? To be missing counts as one."""
        data = self.node.rows.node.data
        ends = np.array([np.fmin.reduce(data), np.fmax.reduce(data)])
        low, high = to_float32(ends) if allowed.float32_inputs else ends
        is_partly_missing = np.isnan(data).any(axis=0) & ~np.isnan(low)
        return np.asarray((high > low + allowed.min_gap / 2) | is_partly_missing)
