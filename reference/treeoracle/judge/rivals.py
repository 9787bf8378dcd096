"""Is there a candidate in this node that a right build would surely have preferred?"""

from dataclasses import dataclass
from fractions import Fraction

import numpy as np

from ..model.conventions import to_float32
from ..spec.arrays import Mask
from ..spec.bits import Exact
from .candidates import NodeCandidates
from .rounding import BINARY64, score_range


@dataclass(frozen=True)
class Allowance:
    """What the build is allowed not to see."""

    u: Fraction = BINARY64
    float32_inputs: bool = False
    min_gap: float = 0.0
    least_gain: Fraction | None = None  # a leaf may forgo a gain up to this
    draws_unknown: bool = False
    draws_any_feature: bool = False  # even one that has no legal cut

    @property
    def hides_cuts(self) -> bool:
        return self.float32_inputs or self.min_gap > 0 or self.draws_unknown


class Rivals:
    """Of the candidate `own` [rounding.score] or, if that is None, of a leaf [rounding.gain]."""

    def __init__(self, candidates: NodeCandidates, allowed: Allowance, own: int | None) -> None:
        self.candidates, self.allowed, self.own = candidates, allowed, own
        self.ranking = ranking = candidates.ranking
        self.visible = ~self._merged()
        self.rivals = self.visible.copy()
        if own is not None:
            self.lowest, _ = score_range(candidates, own, allowed.u)
            self.rivals &= ~(ranking.merit < ranking.merit[own] - ranking.slack)
            self.rivals[own] = False

    def objection(self) -> int | None:
        """A candidate that is better by more than rounding, whichever features were drawn."""
        feature, D = self.ranking.feature, self.candidates.node.data.shape[1]
        if not self.allowed.draws_unknown:
            return self._first(self.rivals)

        # Some draw must explain the node: its own feature, and enough that do no better.
        drawable = np.bincount(feature[self.visible], minlength=D) > 0
        drawable |= self.allowed.draws_any_feature
        needed = min(self.candidates.options.features_to_try(D), int(drawable.sum()))
        harmless = drawable & (np.bincount(feature[self.rivals], minlength=D) == 0)
        if self.own is not None:
            if (better := self._first(self.rivals & (feature == feature[self.own]))) is not None:
                return better
            harmless[feature[self.own]] = True
        # A draw from all features goes on until it has one that varies, if there is one.
        varies = self._varies() if self.own is None and self.allowed.draws_any_feature else drawable
        objection, top = None, np.full(D, -np.inf)
        np.fmax.at(top, feature, self.ranking.merit)
        for j in top.argsort():
            if harmless.sum() >= needed and (harmless & varies).any():
                return None
            if drawable[j] and not harmless[j]:
                better = self._first(self.rivals & (feature == j))
                harmless[j], objection = better is None, objection if better is None else better
        return None if harmless.sum() >= needed and (harmless & varies).any() else objection

    def _beats(self, score: Exact) -> bool:
        if self.own is not None:
            return score < self.lowest
        least = self.allowed.least_gain
        return least is None or self.candidates.gain(score) > least

    def _first(self, rivals: Mask) -> int | None:
        """The best of these rivals that beats the node's choice, however it is rounded."""
        rest = rivals.nonzero()[0]
        while (optima := self.candidates.optima(rest)) and self._beats(
            self.candidates.score(optima[0])
        ):
            for c in optima:
                _, highest = score_range(self.candidates, c, self.allowed.u, self.own is None)
                if highest is not None and self._beats(highest):
                    return c
            rest = np.setdiff1d(rest, optima)
        return None

    def _merged(self) -> Mask:
        """The cuts between values that the build takes for equal."""
        a, b, gap = self.ranking.below, self.ranking.above, self.allowed.min_gap
        with np.errstate(over="ignore"):
            reach = a + gap
            if self.allowed.float32_inputs:  # such a build may also add the gap in float32
                a, b = to_float32(a), to_float32(b)
                reach = np.maximum(a + gap, to_float32(a + np.float32(gap)))
        return (b <= reach) & self.candidates.is_numeric

    def _varies(self) -> Mask:
        data = self.candidates.node.data
        ends = np.array([data.min(axis=0), data.max(axis=0)])
        low, high = to_float32(ends) if self.allowed.float32_inputs else ends
        return np.asarray(high > low + self.allowed.min_gap / 2)
