"""The exact ruling on one node that is not plainly right."""

from fractions import Fraction
from functools import lru_cache

import numpy as np

from ..model.conventions import Conventions
from ..spec.node import Stop
from ..spec.options import Options
from ..spec.splits import Split, Test
from .candidates import NodeCandidates, disagreement
from .findings import Ruling, by_convention, decimal, worst
from .rivals import Rivals
from .rounding import roundoff, score_range
from .sums import NO_NOISE, Noise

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
ZERO_SUM = Ruling("wrong", "split.positive_sum", "child of zeros", "all targets of a child are 0")
# The conventions that may excuse a split, or a leaf, from the narrowest on.
HIDE_CUTS = ("float32_inputs", "min_gap", "ordered_subsets", "unlucky_draws")
BLUR_SCORES = ("float32_scores", "cancellation")
EXCUSES = (*HIDE_CUTS, *BLUR_SCORES)
LEAF_EXCUSES = ("zero_gain_optional", *HIDE_CUTS, "least_gain", *BLUR_SCORES, "least_impurity")


@lru_cache(maxsize=64)
def _steps(conventions: Conventions, names: tuple[str, ...]) -> list[tuple[str, Conventions]]:
    """Plain binary64, which has no name, and then one more of these conventions at a time."""
    steps = [("", Conventions(features_unknown=conventions.features_unknown))]
    for name in names:
        if value := getattr(conventions, name):
            steps.append((name, steps[-1][1].changed({name: value})))
    return steps


def leaf_rule(options: Options) -> str:
    """The rule that a leaf breaks if it has a split."""
    return "growth.continue" if options.min_gain is None else "stop.min_gain"


class Examination:
    """A ruling comes with the candidate that the node should have taken."""

    def __init__(
        self,
        candidates: NodeCandidates,
        conventions: Conventions,
        draws_unknown: bool,
        noise: Noise = NO_NOISE,
    ) -> None:
        self.noise = noise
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

    def _excuse(self, own: int | Split | None) -> tuple[str | None, int | None]:
        """The first convention under which the node passes: "" for rounding alone, or None.

        Where the build may not have seen the best split, a failure comes with one that it did see.
        """
        for name, allowed in _steps(self.conventions, LEAF_EXCUSES if own is None else EXCUSES):
            rivals = Rivals(self.candidates, allowed, self.draws_unknown, own, self.noise)
            better = rivals.objection()
            if better is None:
                return name or ("features_unknown" if self.draws_unknown else ""), self.best
        hides_cuts = allowed.float32_inputs or allowed.min_gap or allowed.ordered_subsets
        return None, better if hides_cuts or self.draws_unknown else self.best

    def of_split(self, own: int) -> tuple[Ruling, int | None]:
        if not self.has_better(own):
            return CANONICAL if own == self.best else TIED, self.best
        name, better = self._excuse(own)
        if name is None:
            return SUBOPTIMAL, better
        return by_convention(name, "split.best") if name else NEARLY_BEST, better

    def of_zero_child(self, test: Test | None) -> tuple[Ruling, int | None]:
        """A sum that is got by subtraction need not come out as 0 [split.positive_sum]."""
        node, criterion = self.candidates.node, self.options.criterion
        if test is None or not (self.noise.sums_round and self.noise.own):
            return ZERO_SUM, self.best
        x = node.data[:, test.feature]
        children = [criterion.summary(node, test.branch(x) == i) for i in range(test.n_children)]
        split = criterion.split(test, children, self.candidates.N, None)
        if split is None or not np.any(node.labels) or self._excuse(split)[0] is None:
            return ZERO_SUM, self.best
        return worst(by_convention("cancellation", ZERO_SUM.rule), self.of_gain(split)), self.best

    def of_gain(self, own: int | Split) -> Ruling:
        """Does a split gain more than `min_gain`?"""
        candidates, min_gain = self.candidates, self.options.min_gain
        if min_gain is None:
            return CANONICAL
        gain = candidates.gain(own.score if isinstance(own, Split) else candidates.score(own))
        if self.options.enough_gain(gain):
            return CANONICAL
        detail = f"its gain, {decimal(gain)}, is not above min_gain {min_gain}"
        if gain == Fraction(min_gain) and self.conventions.min_gain_inclusive:
            return by_convention("min_gain_inclusive", "stop.min_gain")
        for name, allowed in _steps(self.conventions, BLUR_SCORES):
            noise = self.noise.inherited if allowed.cancellation else 0
            lowest, _ = score_range(candidates, own, roundoff(allowed), True, noise)
            if self.options.enough_gain(candidates.gain(lowest)):
                nearly = Ruling("rounding", "rounding.gain", "gain within rounding", detail)
                return by_convention(name, "stop.min_gain") if name else nearly
        return Ruling("wrong", "stop.min_gain", "should have been a leaf", detail)

    def of_leaf(self) -> tuple[Ruling, int | None]:
        if not self.has_better(None):
            stop = Stop.NO_CANDIDATE if self.best is None else Stop.MIN_GAIN
            return Ruling("justified", stop.value), None
        rule = leaf_rule(self.options)
        if self.conventions.pruned:
            return by_convention("pruned", rule), self.best
        name, better = self._excuse(None)
        if name is None:
            return Ruling("premature", rule, "premature leaf", "no rule stops growth here"), better
        return by_convention(name, rule) if name else NEARLY_A_LEAF, better
