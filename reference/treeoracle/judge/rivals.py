"""Is there a candidate in this node that a right build would surely have preferred?"""

from fractions import Fraction

import numpy as np

from ..exact.arrays import Floats, Ints, Mask
from ..exact.bits import Exact
from ..model.conventions import Conventions, to_float32
from ..spec.splits import Split, weight_of
from .candidates import NodeCandidates
from .orderings import are_ordered
from .rounding import node_impurity, roundoff, score_range
from .sums import NO_NOISE, Noise


def looks_pure(node: NodeCandidates, allowed: Conventions, noise: float) -> bool:
    least = Fraction(allowed.least_impurity)
    if not (least or noise) or not node.options.criterion.needs_labels:
        return False
    return not node_impurity(node) > least + Fraction(noise) * node.N / weight_of(node.summary)


def visibly_vary(data: Floats, starts: Ints, allowed: Conventions) -> Mask:
    """(nodes, D), for the rows of some nodes in turn. To be missing counts as a value."""
    ends = np.array([np.fmin.reduceat(data, starts), np.fmax.reduceat(data, starts)])
    low, high = to_float32(ends) if allowed.float32_inputs else ends
    has_gaps = np.logical_or.reduceat(np.isnan(data), starts) & ~np.isnan(low)
    return np.asarray((high > low + allowed.min_gap / 2) | has_gaps)


class Rivals:
    """Of the candidate `own` [rounding.score] or, if that is None, of a leaf [rounding.gain].

    `allowed` is what the build need not see. With `draws_unknown`, any draw may excuse it.
    """

    def __init__(
        self,
        candidates: NodeCandidates,
        allowed: Conventions,
        draws_unknown: bool,
        own: int | Split | None,
        noise: Noise = NO_NOISE,
    ) -> None:
        self.candidates, self.allowed = candidates, allowed
        self.own = own
        self.ranking = ranking = candidates.ranking
        self.draws_unknown, self.u = draws_unknown, roundoff(allowed)
        self.noise = (noise.inherited if own is None else noise.own) if allowed.cancellation else 0
        self.visible = ~(allowed.merges(ranking.below, ranking.above) & candidates.is_numeric)
        if allowed.ordered_subsets and ranking.subsets:
            self.visible &= are_ordered(candidates)
        self.rivals = self.visible.copy()
        if own is not None:
            self.lowest, _ = score_range(candidates, own, self.u, noise=self.noise)
        if own is not None and not isinstance(own, Split):
            self.rivals &= ~(ranking.merit < ranking.merit[own] - ranking.slack)
            self.rivals[own] = False

    def objection(self) -> int | None:
        """A candidate that is better by more than rounding, whichever features were drawn."""
        feature, D = self.ranking.feature, (data := self.candidates.node.data).shape[1]
        if self.own is None and looks_pure(self.candidates, self.allowed, self.noise):
            return None
        if not self.draws_unknown:
            return self._first(self.rivals)

        # Some draw must explain the node: its own feature, and enough that do no better.
        drawable = np.bincount(feature[self.visible], minlength=D) > 0
        drawable |= self.allowed.own_draws
        needed = min(self.candidates.options.features_to_try(D), int(drawable.sum()))
        harmless = drawable & (np.bincount(feature[self.rivals], minlength=D) == 0)
        if self.own is not None:
            own = self.own.feature if isinstance(self.own, Split) else feature[self.own]
            if (better := self.on(int(own))) is not None:
                return better
            harmless[own] = True
        # A draw from all features goes on until it has one that varies, if there is one.
        redraws = (
            self.own is None and self.allowed.features_unknown and not self.allowed.unlucky_draws
        )
        varies = visibly_vary(data, np.array([0]), self.allowed)[0] if redraws else drawable
        found, top = list[int](), np.full(D, -np.inf)
        np.fmax.at(top, feature, self.ranking.merit)
        for j in top.argsort():
            if harmless.sum() >= needed and (harmless & varies).any():
                return None
            if drawable[j] and not harmless[j]:
                better = self.on(j)
                harmless[j] = better is None
                found += [] if better is None else [better]
        if harmless.sum() >= needed and (harmless & varies).any():
            return None
        return min(sorted(found), key=self.candidates.score, default=None)

    def on(self, j: int) -> int | None:
        """A candidate of feature j that is better by more than rounding."""
        return self._first(self.rivals & (self.ranking.feature == j))

    def _beats(self, score: Exact) -> bool:
        if self.own is not None:
            return score < self.lowest
        min_gain, least = self.candidates.options.min_gain, self.allowed.least_gain
        if min_gain is None and not (least or self.allowed.zero_gain_optional or self.noise):
            return True
        return self.candidates.gain(score) > Fraction(max(min_gain or 0, least))

    def _first(self, rivals: Mask) -> int | None:
        """The best of these rivals that beats the node's choice, however it is rounded."""
        rest = rivals.nonzero()[0]
        while (optima := self.candidates.optima(rest)) and self._beats(
            self.candidates.score(optima[0])
        ):
            for c in optima:
                _, highest = score_range(self.candidates, c, self.u, self.own is None, self.noise)
                if highest is not None and self._beats(highest):
                    return c
            rest = np.setdiff1d(rest, optima)
        return None
