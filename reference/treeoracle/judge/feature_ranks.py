"""Do the features that the splits use look as if they had been drawn honestly [draw.features]?

At a node, rank the L usable features by their best scores. A split is on the best of the k that
were drawn, so the chance that b or more features beat it is

    S(b) = C(L - b, k) / C(L, k).

Each test is a gambler who starts with 1 and bets on every node. A bet multiplies the stake by a
factor whose mean, under honest draws, is at most 1, whatever happened above that node. So the
final stake has a mean of at most 1, and reaches x with a chance of at most 1 / x.
"""

import math
from collections import defaultdict
from collections.abc import Iterator
from functools import cached_property

import numpy as np

from ..exact.arrays import Floats, Ints, Mask
from ..model.levels import Level
from ..model.proposals import Standing
from .draws import count_standings
from .findings import Objection, Ruling
from .problem import Problem

# A gambler for each: that the number of features drawn is about so many times the one stated.
TOO_FEW, TOO_MANY = (1 / 8, 1 / 4, 1 / 2, 3 / 4), (4 / 3, 2, 4, 8)
KEPT = 0.1  # the share of a stake that is not bet, so that no single node ruins a gambler
SURE_LOSS = 2.5  # standard deviations of the logarithm of a stake
SUSPICIONS = {  # what was seen, and the gamblers who bet on it
    "the splits are on worse features than is likely, as if too few were drawn": slice(0, 4),
    "the splits are on better features than is likely, as if too many were drawn": slice(4, 8),
    "each tree keeps to a few features, as if they were not drawn afresh at each node": slice(8, 9),
}
N_GAMBLERS = len(TOO_FEW) + len(TOO_MANY) + 1
SHARED = math.log(N_GAMBLERS + 1)  # the gamblers and the test for copies share the risk


class FeatureRanks:
    """The evidence of the nodes whose draws no seed gives."""

    def __init__(self, problem: Problem, beyond_rounding: bool = False) -> None:
        self.beyond_rounding = beyond_rounding  # is a feature better only if it surely looks so?
        self.problem, self.D = problem, problem.dataset.data.shape[1]
        self.k, T = problem.model.options.features_to_try(self.D), len(problem.samples)
        self._log_stakes = np.zeros(N_GAMBLERS)
        self._squares = np.zeros(N_GAMBLERS - 1)  # of the terms of those that bet on ranks
        self._used = np.zeros((T, self.D), bool)  # by each tree, at smaller depths
        self._log_rarity = np.zeros(T)  # of each tree's coming out the same again

    def add(
        self, level: Level, tree: Ints, feature: Ints, standing: Ints, counted: Mask | bool = True
    ) -> None:
        """`feature` is that of each node's split, or -1; `standing` covers all features."""
        L, tied, better = count_standings(standing)
        is_split = (feature >= 0) & (standing[np.arange(len(tree)), feature] == Standing.TIED.value)
        bets = (is_split | (better > 0)) & counted & ~self._is_blurred(level)
        self._bet_on_ranks(np.array([L, tied, better, is_split])[:, bets])
        L = np.maximum(L, 1)
        rarity = np.log(L / np.minimum(L, self.k)) * (is_split & bets)
        self._log_rarity += np.bincount(tree, rarity, len(self._used))
        for depth in level.depths:
            few = self._used.sum(axis=1) <= self.k  # the trees that have kept to few features
            nodes = few.take(tree[depth]).nonzero()[0] + depth.start
            if len(betting := nodes[bets[nodes]]):
                used = self._used[tree[betting]]
                n_usable = (used & (standing[betting] > Standing.ABSENT.value)).sum(axis=1)
                again = is_split[betting] & used[np.arange(len(used)), feature[betting]]
                self._bet_on_reuse(again, n_usable, L[betting])
            nodes = nodes[is_split[nodes]]
            self._used[tree[nodes], feature[nodes]] = True

    def _bet_on_ranks(self, nodes: Ints) -> None:
        """A column for each node. Most columns are the same as many others."""
        sizes = (self.D + 1,) * 3 + (2,)
        kinds, times = np.unique(np.ravel_multi_index(tuple(nodes), sizes), return_counts=True)
        L, tied, better, is_split = np.unravel_index(kinds, sizes)
        ends, k = np.array([better, better + tied]), np.minimum(L, self.k)
        # A build may draw among all D features, and go on until one is usable. None draws fewer.
        weakest = self._misses(ends, self.D, self.k) - self._misses(L, self.D, self.k) * ends / L
        # Where a leaf or a doubtful split hides the rank, every gambler loses as much as can be.
        few, many = np.array([TOO_FEW, TOO_MANY])[:, :, None]
        factors = (
            np.where(is_split, odds(weakest, few), few),
            is_split * odds(self._misses(ends, L, k), many),
        )
        terms = np.log(KEPT + (1 - KEPT) * np.concatenate(factors))
        self._log_stakes[:-1] += terms @ times
        self._squares += terms**2 @ times

    def _bet_on_reuse(self, again: Mask, n_used: Ints, L: Ints) -> None:
        """Of each node's L usable features, its tree has used `n_used` at smaller depths."""
        chance = 1 - self._misses(n_used, L, np.minimum(L, self.k))  # that one of those is drawn
        factors = np.where(chance > 0, again / np.maximum(chance, 1e-300), 1)
        self._log_stakes[-1] += np.log(KEPT + (1 - KEPT) * factors).sum()

    def _misses(self, some: Ints, pool: Ints | int, k: Ints | int) -> Floats:
        """The chance that k draws from a pool, without replacement, miss `some` given ones."""
        log = self._log_factorials
        rest = np.maximum(pool - some, k).astype(np.int64)
        chance = np.exp(log[rest] - log[rest - k] - (log[pool] - log[pool - k]))
        return np.asarray(chance * (pool - some >= k))

    @cached_property
    def _log_factorials(self) -> Floats:
        return np.array([math.lgamma(n + 1) for n in range(self.D + 1)])

    def _is_blurred(self, level: Level) -> Mask:
        """Which nodes hold values that the build takes for equal, and so may rank otherwise?"""
        if self.clusters.size == 0:
            return np.zeros(len(level), bool)
        clusters = self.clusters.take(level.row, axis=0)
        entry, j = (clusters >= 0).nonzero()
        keys = np.sort(clusters[entry, j] * len(level) + level.node[entry])
        return np.bincount(keys[1:][keys[1:] == keys[:-1]] % len(level), minlength=len(level)) > 0

    @cached_property
    def clusters(self) -> Ints:
        """For each row and each column that has such values: the number of their cluster, or -1."""
        data, conventions = self.problem.dataset.data, self.problem.model.conventions
        columns = []
        for j in range(self.D) if conventions.float32_inputs or conventions.min_gap else ():
            values = np.unique(data[:, j])
            if (merged := conventions.merges(values[:-1], values[1:])).any():
                cluster = np.append(0, (~merged).cumsum()) + j * len(data)
                cluster[~np.append(False, merged) & ~np.append(merged, False)] = -1
                columns.append(cluster[values.searchsorted(data[:, j])])
        return np.array(columns, np.int64).reshape(-1, len(data)).T.copy()

    def is_hopeless(self) -> bool:
        """Have the gamblers lost by more than bad luck, so that more trees would not save them?

        The one on reuse makes few bets, or none in stumps, but wins them all from a cheat.
        """
        have_lost = self._log_stakes[:-1] < -SURE_LOSS * np.sqrt(self._squares)
        return bool(have_lost.all() and self._log_stakes[-1] <= 0)

    def suspects_too_few(self, false_alarm: float) -> bool:
        """Of all the suspicions, this alone can come of rounding near ties the other way."""
        return bool(self._log_stakes[: len(TOO_FEW)].max() - SHARED > -math.log(false_alarm))

    def revise(self, careful: "FeatureRanks") -> None:
        """Take over the stakes on too few features."""
        self._log_stakes[: len(TOO_FEW)] = careful._log_stakes[: len(TOO_FEW)]

    def objections(self, false_alarm: float) -> Iterator[Objection]:
        bar = -math.log(false_alarm)
        for what, gamblers in SUSPICIONS.items():
            if (rarity := self._log_stakes[gamblers].max() - SHARED) > bar:
                yield implausible("draw.features", None, what, rarity)
        yield from copied_trees(
            self.problem, "draw.features", self._log_rarity, SHARED, false_alarm
        )


def copied_trees(
    problem: Problem, rule: str, log_rarity: Floats, shared: float, false_alarm: float
) -> Iterator[Objection]:
    """`log_rarity` is that of each tree's coming out the same again, on the same sample."""
    twins = defaultdict(list)
    for t in log_rarity.nonzero()[0].tolist():
        shape, sample = problem.model.trees[t].shape, problem.samples[t]
        parts = sample.rows, sample.weights, shape.feature, shape.threshold, shape.child
        twins[tuple(part.tobytes() for part in parts)].append(t)
    for first, *copies in twins.values():
        rarity = of_copies(log_rarity[first], len(copies), len(log_rarity)) - shared
        if rarity > -math.log(false_alarm):
            what = f"it is tree {first} again: the trees do not have draws of their own"
            yield implausible(rule, copies[0], what, rarity)


def odds(ends: Floats, g: Floats) -> Floats:
    """The mean of g u^(g - 1) for u from S(b + tied) to S(b): that rank's stretch of [0, 1].

    The function's mean over all of [0, 1] is 1. It falls with u where g is below 1, and rises
    where g is above, so draws that are more, or fewer, than S assumes only lower its mean.
    """
    high = ends[0].clip(1e-300, 1)
    ratio = (ends[1] / high).clip(0, 1 - 1e-9)
    return np.asarray(high ** (g - 1) * (1 - ratio**g) / (1 - ratio))


def of_copies(log_rarity: float, n_copies: int, T: int) -> float:
    """Minus the logarithm of the chance that any one of T trees has so many copies."""
    return n_copies * log_rarity - (n_copies + 2) * math.log(T)


def implausible(rule: str, tree: int | None, what: str, log_rarity: float) -> Objection:
    exponent = math.floor(min(log_rarity, 1e6) / math.log(10))
    detail = f"{what}. Honest draws look like this with a chance below 1e-{exponent}"
    return Objection(tree, 0, Ruling("wrong value", rule, "implausible draws", detail))
