"""What the best of some random cuts may be in one node, and with what chance."""

import math
from bisect import bisect_left
from fractions import Fraction
from functools import cached_property

import numpy as np

from ...exact.arrays import Floats, Ints
from ...model.conventions import Conventions
from ..candidates import NodeCandidates
from ..rivals import looks_pure
from ..rounding import roundoff, score_range
from ..sums import Noise
from .ranges import Ranges, as_seen

GRAIN = 2.0**-30  # no outcome is taken to be less likely, on one feature
BLOCK = 4


class Chances:
    """The legal candidates have *places*, from the worst at 0 up. No split at all is at -1.

    Neighbours that rounding could swap form a *class*. The build's choice is in the class of the
    best cut that it drew, however it rounded.
    """

    def __init__(
        self, candidates: NodeCandidates, ranges: Ranges, conventions: Conventions, noise: Noise
    ) -> None:
        self.candidates, self.ranges, self.noise = candidates, ranges, noise
        self.conventions, self.u = conventions, roundoff(conventions)
        ranking, D = candidates.ranking, len(ranges.width)
        self.k = candidates.options.features_to_try(D)
        self.order, self._is_apart = self._ranked()
        self.feature = ranking.feature[self.order]
        below, above = (as_seen(x[self.order], conventions) for x in (ranking.below, ranking.above))
        # A threshold that is drawn inside the range never parts the present from the missing.
        gaps, width = np.where(above < np.inf, above - below, 0), ranges.width[self.feature]
        self.mass = gaps / np.where(width > 0, width, 1) / (1 + ranges.has_missing[self.feature])

    def _ranked(self) -> tuple[Ints, Ints]:
        """The candidate at each place, and the places that the ranking tells from the one below."""
        candidates, merit = self.candidates, self.candidates.ranking.merit
        unranked = list(filter(candidates.is_legal, np.isnan(merit).nonzero()[0].tolist()))
        order = merit.argsort(kind="stable")[: np.count_nonzero(~np.isnan(merit))]
        if unranked:
            legal = sorted([*order.tolist(), *unranked], key=candidates.score, reverse=True)
            return np.array(legal), np.arange(1, len(legal))
        return order, (np.diff(merit[order]) > candidates.ranking.slack).nonzero()[0] + 1

    @property
    def looks_pure(self) -> bool:
        return looks_pure(self.candidates, self.conventions, self.noise.inherited)

    def _surely_gains(self, place: int) -> bool:
        node, conventions, noise = self.candidates, self.conventions, self.noise.inherited
        bar = max(node.options.min_gain or 0, conventions.least_gain)
        if node.options.min_gain is None and not (bar or noise or conventions.zero_gain_optional):
            return True
        _, highest = score_range(node, self.order.item(place), self.u, True, noise)
        return highest is not None and node.gain(highest) > Fraction(bar)

    def may_be_leaf(self) -> bool:
        """Could every draw have been illegal, or have gained too little?"""
        ranking, ranges = self.candidates.ranking, self.ranges
        worst, drawable = np.full(len(ranges.width), len(self.order)), self.mass.nonzero()[0]
        np.minimum.at(worst, self.feature[drawable], drawable)
        worst[ranges.may_fail | (worst == len(self.order))] = -1
        worst[np.delete(ranking.feature, self.order)] = -1  # which have an illegal candidate
        place = max(np.sort(worst).item(self.k - 1), worst[ranges.varies].min().item())
        return place < 0 or self.looks_pure or not self._surely_gains(place)

    def stretches(self, own: int | None) -> Floats:
        """The chances of ending no higher than the class of `own`, and lower than it.

        There is a row for the weakest honest draw of features, and one for the strongest.
        """
        first, end = self._class_of(-1 if own is None else int((self.order == own).argmax()))
        D, varies = len(self.ranges.width), self.ranges.varies
        means = _mean_products(self._below(end, max(first, 0))[:, varies], self.k)
        means[:, 1] *= first >= 0
        L, k = int(varies.sum()), self.k
        # Of k among all D features, i vary. If none does, the draw goes on to one that does.
        ways = [math.comb(L, i) * math.comb(D - L, k - i) for i in range(len(means))]
        weakest = np.array([own / sum(ways) for own in ways]) @ means[[1, *range(1, len(means))]]
        return np.array([weakest, means[-1]])

    def odds_on_any_gap(self, own: int) -> float:
        """A bet that `own` is any of a few like cuts, where honest draws favour the wide gaps.

        The cuts of its feature form blocks, by their places. Within one, the chances to win are
        as the gaps' widths, but for how much more easily the highest beats the other draws.
        """
        j = self.candidates.ranking.feature[own]
        places = ((self.feature == j) & (self.mass > GRAIN**0.5)).nonzero()[0][::-1]
        if len(at := (self.order[places] == own).nonzero()[0]) == 0:
            return 1.0
        block = places[at[0] - at[0] % BLOCK :][:BLOCK]
        (first, _), (_, end) = self._class_of(block.item(-1)), self._class_of(block.item(0))
        high, low = np.delete(self._below(end, max(first, 0)), j, axis=1)
        ease = np.sort(high / low)[::-1][: self.k - 1].clip(max=2).prod() * (1 + 2.0**-10)
        if first < 0 or ease > 2:
            return 1.0
        mass = self.mass[places[at[0]]]
        return float((1 + (self.mass[block].sum() - mass) / mass / ease) / len(block))

    def _below(self, *places: int) -> Floats:
        """For each place and feature, the chance that a draw ends lower."""
        D = len(self.ranges.width)
        rest = [np.bincount(self.feature[i:], self.mass[i:], D) for i in places]
        return np.clip(1 - np.array(rest), GRAIN, 1)

    def _class_of(self, place: int) -> tuple[int, int]:
        """Its first place, and the one after its last. What may gain too little is with -1."""
        n, apart = len(self.order), self._is_apart
        apart = apart[apart >= (start := self._first_to_gain)]
        middle = apart.searchsorted(place, "right")
        first = next(filter(self._is_border, apart[:middle][::-1]), -1 if start else 0)
        if place < 0 and not start:
            return -1, 0
        return int(first), int(next(filter(self._is_border, apart[middle:]), n))

    @cached_property
    def _first_to_gain(self) -> int:
        if not len(self.order) or self._surely_gains(0):
            return 0
        return bisect_left(range(len(self.order)), True, key=self._surely_gains)

    def _is_border(self, place: int) -> bool:
        (lowest, _), (_, highest) = (
            score_range(self.candidates, c, self.u, noise=self.noise.own)
            for c in self.order[place - 1 : place + 1].tolist()
        )
        return highest is not None and highest < lowest


def _mean_products(values: Floats, k: int) -> Floats:
    """Row i has, for each row of values, the mean product of i different ones, up to k."""
    means = np.zeros((min(k, values.shape[1]) + 1, len(values)))
    means[0], sizes = 1, np.arange(1, len(means))[:, None]
    for n, column in enumerate(values.T, 1):
        means[1:] += np.minimum(sizes / n, 1) * (column * means[:-1] - means[1:])
    return means
