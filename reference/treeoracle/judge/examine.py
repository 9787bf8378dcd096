"""The exact ruling on one node that is not plainly right."""

from fractions import Fraction

from ..model.conventions import Conventions
from ..spec.node import Stop
from .candidates import NodeCandidates, disagreement
from .findings import Ruling, by_convention, decimal
from .rivals import Rivals
from .rounding import BINARY32, BINARY64, score_range

CANONICAL = Ruling("canonical", "split.best")
TIED = Ruling("tied", "ties.first", "tied split", "an earlier candidate has the same score")
UNLUCKY = by_convention("features_unknown", "split.best")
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
EXCUSES = ("float32_inputs", "min_gap", "unlucky_draws", "float32_scores")
LEAF_EXCUSES = ("zero_gain_optional", *EXCUSES[:-1], "least_gain", "float32_scores")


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

    def _excuse(self, own: int | None) -> tuple[str | None, int | None]:
        """Allow plain binary64 first, and then one more of the conventions at a time.

        Returns the one under which the node passes, which is "" for rounding alone, or None. Where
        the build may not have seen the best split, a failure comes with one that it did see.
        """
        declared = self.conventions.declared()
        allowed = Conventions(features_unknown=self.conventions.features_unknown)
        names = [
            name for name in (EXCUSES if own is not None else LEAF_EXCUSES) if name in declared
        ]
        for name in ["", *names]:
            allowed = allowed.changed({name: declared[name]} if name else {})
            better = Rivals(self.candidates, allowed, self.draws_unknown, own).objection()
            if better is None:
                return name or ("features_unknown" if self.draws_unknown else ""), self.best
        hides_cuts = allowed.float32_inputs or allowed.min_gap or self.draws_unknown
        return None, better if hides_cuts else self.best

    def of_split(self, own: int) -> tuple[Ruling, int | None]:
        if not self.has_better(own):
            return CANONICAL if own == self.best else TIED, self.best
        name, better = self._excuse(own)
        if name is None:
            return SUBOPTIMAL, better
        return by_convention(name, "split.best") if name else NEARLY_BEST, better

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
        name, better = self._excuse(None)
        if name is None:
            return Ruling("premature", rule, "premature leaf", "no rule stops growth here"), better
        return by_convention(name, rule) if name else NEARLY_A_LEAF, better
