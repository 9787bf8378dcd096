"""Do the features that the splits use look as if they had been drawn honestly [draw.features]?

At a node, rank the L usable features by their best scores. A split is on the best of the k that
were drawn, so the chance that b or more features beat it is

    S(b) = C(L - b, k) / C(L, k).

If b beat it and t tie with it, the node stands for the stretch of [0, 1] from S(b + t) to S(b).
"""

import math
from collections.abc import Iterator

import numpy as np

from ...exact.arrays import Floats, Ints, Mask
from ..problem import Problem
from ..rule.nodes import NodeRulings
from ..rule.unknown_draws import UnknownDrawRulings
from ..rulings import Objection
from ..search.node import each_node
from ..search.standings import Standing, count
from .gamblers import TOO_FEW, TOO_MANY, copied_trees, implausible, log_factor, odds

RULE = "draw.features"
SHARED = math.log(len(TOO_FEW) + len(TOO_MANY) + 2)  # with the tests for reuse and for copies
WORSE = "the splits are on worse features than is likely, as if too few were drawn"
BETTER = "the splits are on better features than is likely, as if too many were drawn"
REUSED = "each tree keeps to a few features, as if they were not drawn afresh at each node"


class FeatureRanks:
    """With `beyond_rounding`, a feature is better only if the build must have found it so."""

    def __init__(self, problem: Problem, beyond_rounding: bool = False) -> None:
        self.problem = problem
        self.beyond_rounding = beyond_rounding
        self.D = problem.dataset.data.shape[1]
        self.k = problem.model.options.features_to_try(self.D)
        self.log_stakes = {
            WORSE: np.zeros(len(TOO_FEW)),
            BETTER: np.zeros(len(TOO_MANY)),
            REUSED: np.zeros(1),
        }
        self._log_rarity = np.zeros(len(problem.samples))  # of each tree's coming out alike again
        self._log_factorials = np.array([math.lgamma(n + 1) for n in range(self.D + 1)])

    def add(self, rulings: NodeRulings) -> None:
        """Bet on a batch's nodes, but not on those with values that the build takes for equal."""
        assert isinstance(rulings, UnknownDrawRulings)
        walk = rulings.walk
        standing = self._careful_table(rulings) if self.beyond_rounding else rulings.standings.table
        is_usable = standing >= Standing.WORSE.value
        L = count(is_usable)
        tied = count(standing == Standing.TIED.value)
        better = count(standing == Standing.BETTER.value)
        feature = walk.shape.feature
        is_split = standing[np.arange(len(L)), feature] == Standing.TIED.value
        is_split &= ~rulings.is_leaf
        bets = (is_split | ((better > 0) & ~rulings.is_justified)) & ~rulings.standings.is_blurred
        self._bet_on_ranks(np.array([L, tied, better, is_split])[:, bets])
        L = np.maximum(L, 1)
        rarity = np.log(L / np.minimum(L, self.k)) * (is_split & bets)
        self._log_rarity += np.bincount(walk.tree, rarity, len(self._log_rarity))

        used = np.zeros((len(walk.roots.node), self.D), bool)  # by each tree, at smaller depths
        for nodes in walk.generations:
            nodes = nodes[count(used)[walk.root[nodes]] <= self.k]  # in trees that keep to few
            betting = nodes[bets[nodes]]
            before = used[walk.root[betting]]
            again = is_split[betting] & before[np.arange(len(betting)), feature[betting]]
            self._bet_on_reuse(again, count(before & is_usable[betting]), L[betting])
            nodes = nodes[is_split[nodes]]
            used[walk.root[nodes], feature[nodes]] = True

    def _careful_table(self, rulings: UnknownDrawRulings) -> Ints:
        """The standings, with each feature that rounding could have hidden counted as worse."""
        standing = rulings.standings.table.astype(np.int64)
        is_better = standing == Standing.BETTER.value
        wanted = np.flatnonzero(is_better.any(axis=1) & rulings.batch.search.own.is_legal)
        allowed = rulings.batch.conventions
        for node in each_node(rulings.batch.search, wanted, None):
            examination = rulings.examination(node)
            rivals = examination.rivals(node.legal, node.own, allowed)
            rivals = examination.allowance.unhidden(rivals, allowed)
            for j in np.flatnonzero(is_better[node.number]).tolist():
                on_feature = rivals[node.feature[rivals] == j]
                if examination.allowance.objection(on_feature, node.own, allowed) is None:
                    standing[node.number, j] = Standing.WORSE
        return standing

    def _bet_on_ranks(self, nodes: Ints) -> None:
        """`nodes` has a column for each: L, t, b, and whether its split is its feature's best.

        Most columns are the same as many others, so each kind is worked out once.
        """
        sizes = (self.D + 1,) * 3 + (2,)
        kinds, times = np.unique(np.ravel_multi_index(tuple(nodes), sizes), return_counts=True)
        L, tied, better, is_split = np.unravel_index(kinds, sizes)
        ends = np.array([better, better + tied])
        # A build may draw among all D features, and go on until one is usable. None draws fewer.
        weakest = self._misses(ends, self.D, self.k) - self._misses(L, self.D, self.k) * ends / L
        strongest = self._misses(ends, L, np.minimum(L, self.k))
        # Where a leaf or a doubtful split hides the rank, every gambler loses as much as can be.
        few = np.where(is_split, odds(weakest, TOO_FEW[:, None]), TOO_FEW[:, None])
        many = is_split * odds(strongest, TOO_MANY[:, None])
        self.log_stakes[WORSE] += log_factor(few) @ times
        self.log_stakes[BETTER] += log_factor(many) @ times

    def _bet_on_reuse(self, again: Mask, n_used: Ints, L: Ints) -> None:
        """Of each node's L usable features, its tree has used `n_used` at smaller depths."""
        chance = 1 - self._misses(n_used, L, np.minimum(L, self.k))  # that one of those is drawn
        self.log_stakes[REUSED] += log_factor(np.where(chance > 0, again / chance, 1)).sum()

    def _misses(self, some: Ints, pool: Ints | int, k: Ints | int) -> Floats:
        """The chance that k draws from a pool, without replacement, miss `some` given ones."""
        log = self._log_factorials
        rest = np.maximum(pool - some, k).astype(np.int64)
        chance = np.exp(log[rest] - log[rest - k] - (log[pool] - log[pool - k]))
        return np.asarray(chance * (pool - some >= k))

    def suspects_too_few(self, false_alarm: float) -> bool:
        """Of all the suspicions, this alone can come of rounding near ties the other way."""
        return bool(self.log_stakes[WORSE].max() - SHARED > -math.log(false_alarm))

    def objections(self, false_alarm: float) -> Iterator[Objection]:
        for what, stakes in self.log_stakes.items():
            if (rarity := stakes.max() - SHARED) > -math.log(false_alarm):
                yield implausible(RULE, None, what, rarity)
        yield from copied_trees(self.problem, RULE, self._log_rarity, SHARED, false_alarm)
