"""What the best of some random cuts may be in one node, and with what chance."""

import math
from functools import cached_property

import numpy as np

from ...exact.arrays import Floats, Ints
from ..rule.allowances.rounding import TreeAllowance
from .ranges import Ranges, as_seen

GRAIN = 2.0**-30  # no outcome is taken to be less likely, on one feature
BLOCK = 4  # the number of like cuts in `odds_on_any_gap`


class Chances:
    """The legal candidates have *places*, from the worst at 0 up. No split at all is at -1.

    Neighbours whose gains are within `rounding` of each other form a *class*. The build's choice is
    in the class of the best cut that it drew, however it rounded.
    """

    def __init__(self, allowance: TreeAllowance, rounding: float = 0.0) -> None:
        self.allowance = allowance
        self.rounding = rounding
        node = allowance.node
        self.node = node
        self.conventions = allowance.conventions
        ranges = Ranges.of(node.search.walk, np.array([node.number]), self.conventions)
        self.ranges = Ranges(*(field[0] for field in ranges))
        self.D = len(self.ranges.width)
        self.k = allowance.options.features_to_try(self.D)
        self.order = self._ranked()
        self.feature = node.feature[self.order]
        below, above = (as_seen(x, self.conventions) for x in allowance.gaps(self.order))
        # A threshold that is drawn inside the range never parts the present from the missing.
        gaps = np.where(above < np.inf, above - below, 0)
        width = self.ranges.width[self.feature]
        n_sides = 1 + self.ranges.has_missing[self.feature]  # missing values go to either
        self.mass = gaps / np.where(width > 0, width, 1) / n_sides  # the chance of each place

    def _ranked(self) -> Ints:
        """The candidate at each place."""
        node = self.node
        if np.isinf(node.found.high[node.legal]).any():  # floats cannot tell
            exact = sorted(node.legal.tolist(), key=lambda c: node.split(c).score, reverse=True)
            return np.array(exact)
        return node.legal[(-node.found.high[node.legal]).argsort(kind="stable")]

    @property
    def looks_pure(self) -> bool:
        return self.allowance.looks_pure(self.conventions)

    def _surely_gains(self, place: int) -> bool:
        """Must the build have preferred the candidate at a place to a leaf?"""
        needs_a_gain = self.allowance.least_gain(self.conventions) is not None
        if not needs_a_gain and not self.allowance.noise.inherited:
            return True
        return self.allowance.objection(self.order[[place]], None, self.conventions) is not None

    def may_be_leaf(self) -> bool:
        """Could every draw have been illegal, or have gained too little?"""
        found = self.node.found
        worst = np.full(self.D, len(self.order))  # the lowest place that a draw on each may get
        drawable = np.flatnonzero(self.mass)
        np.minimum.at(worst, self.feature[drawable], drawable)
        worst[self.ranges.may_fail | (worst == len(self.order))] = -1
        is_in_range = self.node.search.columns.value[found.above] < np.inf
        worst[self.node.feature[~found.is_legal & is_in_range]] = -1
        place = max(np.sort(worst).item(self.k - 1), worst[self.ranges.varies].min().item())
        return place < 0 or self.looks_pure or not self._surely_gains(place)

    def stretches(self, own: int | None) -> Floats:
        """The chances of ending no higher than the class of `own`, and lower than it.

        There is a row for the weakest honest draw of features, and one for the strongest.
        """
        first, end = self._class_of(-1 if own is None else int((self.order == own).argmax()))
        varies = self.ranges.varies
        means = _mean_products(self._below(end, max(first, 0))[:, varies], self.k)
        if first < 0:  # nothing is lower than no split
            means[:, 1] = 0
        L = int(varies.sum())
        # Of k among all D features, i vary. If none does, the draw goes on to one that does.
        ways = [math.comb(L, i) * math.comb(self.D - L, self.k - i) for i in range(len(means))]
        chance_of_i = np.array([n_ways / sum(ways) for n_ways in ways])
        weakest = chance_of_i @ means[[1, *range(1, len(means))]]
        return np.array([weakest, means[-1]])

    def odds_on_any_gap(self, own: int) -> float:
        """A bet that `own` is any of a few like cuts, where honest draws favour the wide gaps.

        The cuts of its feature form blocks, by their places. Within one, the chances to win are
        as the gaps' widths, but for how much more easily the highest beats the other draws.
        """
        j = self.node.feature[own]
        places = np.flatnonzero((self.feature == j) & (self.mass > GRAIN**0.5))[::-1]
        if len(at := np.flatnonzero(self.order[places] == own)) == 0:
            return 1.0
        block = places[at[0] - at[0] % BLOCK :][:BLOCK]
        first, _ = self._class_of(block.item(-1))
        _, end = self._class_of(block.item(0))
        high, low = np.delete(self._below(end, max(first, 0)), j, axis=1)
        ease = np.sort(high / low)[::-1][: self.k - 1].clip(max=2).prod() * (1 + 2.0**-10)
        if first < 0 or ease > 2:
            return 1.0
        mass = self.mass[places[at[0]]]
        return float((1 + (self.mass[block].sum() - mass) / mass / ease) / len(block))

    def _below(self, *places: int) -> Floats:
        """For each place and feature, the chance that a draw ends lower."""
        rest = [np.bincount(self.feature[i:], self.mass[i:], self.D) for i in places]
        return np.clip(1 - np.array(rest), GRAIN, 1)

    def _class_of(self, place: int) -> tuple[int, int]:
        """Its first place, and the one after its last."""
        borders = self._borders
        end = borders.searchsorted(place, "right")
        return borders.item(end - 1), borders.item(end)

    @cached_property
    def _borders(self) -> Ints:
        """The first place of each class, and one more. What may gain too little is with -1."""
        found = self.node.found.take(self.order)
        least, most = self.node.search.gains.range(found.node, found.low, found.high)
        least -= self.rounding
        is_border = least > np.maximum.accumulate(np.append(-np.inf, most))[:-1]
        floor = self.allowance.least_gain(self.conventions)
        n_weak = 0
        if floor is not None or self.allowance.noise.inherited:
            n_weak = int(np.flatnonzero(~(least > float(floor or 0))).max(initial=-1)) + 1
        is_border[:1] = True
        is_border[:n_weak] = False
        return np.hstack([-1, np.flatnonzero(is_border), len(self.order)])


def _mean_products(values: Floats, k: int) -> Floats:
    """Row i has, for each row of values, the mean product of i different ones, up to k."""
    means = np.zeros((min(k, values.shape[1]) + 1, len(values)))
    means[0] = 1
    sizes = np.arange(1, len(means))[:, None]
    for n, column in enumerate(values.T, 1):
        means[1:] += np.minimum(sizes / n, 1) * (column * means[:-1] - means[1:])
    return means
