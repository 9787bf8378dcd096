"""The exact ruling on one node that is not plainly right."""

from collections.abc import Iterator
from dataclasses import replace
from fractions import Fraction

from ..model.conventions import Conventions
from ..spec.node import Stop
from .candidates import NodeCandidates, disagreement
from .findings import Ruling, by_convention, decimal
from .rivals import Allowance, Rivals
from .rounding import BINARY32, BINARY64, score_range

CANONICAL = Ruling("canonical", "split.best")
TIED = Ruling("tied", "ties.first", "tied split", "an earlier candidate has the same score")
UNLUCKY = by_convention("features_unknown", "split.best")


class Examination:
    """A ruling comes with the candidate that the node should have taken."""

    def __init__(
        self, candidates: NodeCandidates, conventions: Conventions, draws_unknown: bool
    ) -> None:
        self.candidates, self.options = candidates, candidates.options
        self.conventions, self.draws_unknown = conventions, draws_unknown
        self.optima = candidates.optima()
        self.best = self.optima[0] if self.optima else None

    def has_better(self, own: int | None) -> bool:
        """Does some candidate beat the node's own or, if it has none, gain enough?"""
        if self.best is None or own is None:
            return self.best is not None and self.candidates.gains_enough(self.best)
        if own not in self.optima and not self.candidates.score(self.best) < self.candidates.score(
            own
        ):
            raise disagreement("the best split scores no better than the chosen one")
        return own not in self.optima

    def _allowances(self, *, leaf: bool) -> Iterator[tuple[str, Allowance]]:
        """First plain binary64, then one more declared convention at a time, each with its name."""
        min_gain, conventions = self.options.min_gain, self.conventions
        allowed = Allowance(least_gain=None if min_gain is None else Fraction(min_gain))
        if self.draws_unknown:
            any_feature = conventions.features_unknown
            allowed = replace(allowed, draws_unknown=True, draws_any_feature=any_feature)
        yield "features_unknown" if self.draws_unknown else "", allowed
        if leaf and conventions.zero_gain_optional:
            allowed = replace(allowed, least_gain=allowed.least_gain or Fraction(0))
            yield "zero_gain_optional", allowed
        if conventions.float32_inputs:
            allowed = replace(allowed, float32_inputs=True)
            yield "float32_inputs", allowed
        if conventions.min_gap:
            allowed = replace(allowed, min_gap=conventions.min_gap)
            yield "min_gap", allowed
        if leaf and conventions.least_gain:
            least = Fraction(max(min_gain or 0, conventions.least_gain))
            allowed = replace(allowed, least_gain=least)
            yield "least_gain", allowed
        if conventions.float32_scores:
            yield "float32_scores", replace(allowed, u=BINARY32)

    def of_split(self, own: int) -> tuple[Ruling, int | None]:
        """Where the build may not have seen the best split, it is shown one that it did see."""
        if not self.has_better(own):
            return CANONICAL if own == self.best else TIED, self.best
        for name, allowed in self._allowances(leaf=False):
            better = Rivals(self.candidates, allowed, own).objection()
            if better is None and name:
                return by_convention(name, "split.best"), self.best
            if better is None:
                detail = "a better split exists, by less than rounding can hide"
                return Ruling(
                    "rounding", "rounding.score", "score within rounding", detail
                ), self.best
        ruling = Ruling("wrong", "split.best", "sub-optimal split", "another split scores lower")
        return ruling, better if allowed.hides_cuts else self.best

    def of_gain(self, own: int) -> Ruling:
        """Does a split gain more than `min_gain`?"""
        candidates, min_gain = self.candidates, self.options.min_gain
        if min_gain is None or candidates.gains_enough(own):
            return CANONICAL
        gain = candidates.gain(candidates.score(own))
        detail = f"its gain, {decimal(gain)}, is not above min_gain {min_gain}"
        if gain == Fraction(min_gain) and self.conventions.min_gain_inclusive:
            return by_convention("min_gain_inclusive", "stop.min_gain")
        for u in (BINARY64, BINARY32) if self.conventions.float32_scores else (BINARY64,):
            lowest, _ = score_range(candidates, own, u, for_gain=True)
            if self.options.enough_gain(candidates.gain(lowest)):
                if u == BINARY32:
                    return by_convention("float32_scores", "stop.min_gain")
                return Ruling("rounding", "rounding.gain", "gain within rounding", detail)
        return Ruling("wrong", "stop.min_gain", "should have been a leaf", detail)

    def of_leaf(self) -> tuple[Ruling, int | None]:
        if not self.has_better(None):
            stop = Stop.NO_CANDIDATE if self.best is None else Stop.MIN_GAIN
            return Ruling("justified", stop.value), None
        rule = "growth.continue" if self.options.min_gain is None else "stop.min_gain"
        if self.conventions.pruned:
            return by_convention("pruned", rule), self.best
        for name, allowed in self._allowances(leaf=True):
            better = Rivals(self.candidates, allowed, None).objection()
            if better is None and name:
                return by_convention(name, rule), self.best
            if better is None:
                detail = "it has a split that rounding can hide"
                return Ruling(
                    "rounding", "rounding.gain", "leaf within rounding", detail
                ), self.best
        ruling = Ruling("premature", rule, "premature leaf", "no rule stops growth here")
        return ruling, better if allowed.hides_cuts else self.best
