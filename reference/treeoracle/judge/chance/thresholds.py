"""Do the thresholds look like the best of honest draws [draw.thresholds]?"""

import math
from collections.abc import Iterator
from random import Random

import numpy as np

from ...exact.arrays import Floats, Ints
from ..problem import Problem
from ..rule.nodes import NodeRulings
from ..rulings import Objection
from ..search.node import NodeCandidates, each_node
from ..search.search import Search
from .drawn_nodes import RULE, DrawnRulings
from .gamblers import TOO_FEW, TOO_MANY, copied_trees, implausible, log_factor, odds

FEW_BINS = 16
MANY_BINS = 1 << 16
GRAIN = 2.0**-10  # by which a generator's grain may raise a bin's chance
SEEDS = 2**31  # two honest trees may get the same one
SHARED = math.log(len(TOO_FEW) + len(TOO_MANY) + 5)  # with the tests of positions and copies
# The effort of ranking nodes, in rows times features.
FIRST_CREDIT = 1 << 22
CREDIT_PER_DEPTH = 1 << 19
COST_OF_NODE = 1 << 14
SHARE_OF_CELLS = 1 / 128
FEWEST_ROWS = 4


class DrawnThresholds:
    """Where the luckier draws are those that survive, only the positions in the gaps count."""

    def __init__(self, problem: Problem) -> None:
        self.problem = problem
        self.D = problem.dataset.data.shape[1]
        self.k = problem.model.options.features_to_try(self.D)
        self._log_stakes = np.zeros((2, len(TOO_FEW)))  # on too few draws, and on too many
        self._log_stake_on_gaps = 0.0
        self._in_gap = np.zeros(FEW_BINS)
        self._in_range = np.zeros(MANY_BINS)
        self._n_others = 0  # the nodes with no position
        self._n_draws = np.zeros(len(problem.samples))  # those with one, in each tree
        self._credit = float(FIRST_CREDIT)
        self._random = Random(0)

    def add(self, rulings: NodeRulings, search: Search, rounding: Floats, is_biased: bool) -> None:
        """Count where every threshold of a batch lies, and bet on the ranks of some."""
        assert isinstance(rulings, DrawnRulings)
        in_range = rulings.positions.in_range[rulings.is_open]
        in_gap = rulings.positions.in_gap[rulings.is_open]
        for counts, shares in (self._in_gap, in_gap), (self._in_range, in_range):
            bins = (shares[~np.isnan(shares)] * len(counts)).astype(np.int64)
            np.add.at(counts, bins.clip(max=len(counts) - 1), 1)
        self._n_others += int(np.isnan(in_range).sum())
        np.add.at(self._n_draws, rulings.walk.tree[rulings.is_open], ~np.isnan(in_range))
        if not is_biased:
            for node in each_node(search, self._choose(rulings), None):
                self._bet_on_rank(rulings, node, rounding.item(node.number))

    def _bet_on_rank(self, rulings: DrawnRulings, node: NodeCandidates, rounding: float) -> None:
        """No bet is made where the node has failed already, or its chances are not known."""
        is_legal = node.own is None or node.own in node.legal
        if not is_legal or node.number in rulings.faulty:
            return
        chances = rulings.chances(node, rounding)
        is_clear = chances.ranges.varies.any() and not chances.ranges.is_blurred.any()
        if not is_clear or chances.looks_pure:
            return
        few, many = chances.stretches(node.own)
        self._log_stakes += log_factor(np.array([odds(few, TOO_FEW), odds(many, TOO_MANY)]))
        if node.own is not None:
            self._log_stake_on_gaps += float(log_factor(chances.odds_on_any_gap(node.own)))

    def _choose(self, rulings: NodeRulings) -> Ints:
        """The nodes to rank. The choice depends on nothing that happened in them or below."""
        walk = rulings.walk
        chosen = []
        for nodes in walk.generations:
            nodes = nodes[~rulings.is_stopped[nodes] & (walk.n_rows[nodes] >= FEWEST_ROWS)]
            self._credit += SHARE_OF_CELLS * self.D * walk.n_rows[nodes].sum()
            self._credit += CREDIT_PER_DEPTH * len(np.unique(walk.tree[nodes])) / len(self._n_draws)
            left = nodes.tolist()
            while self._credit > 0 and left:
                chosen.append(left.pop(self._random.randrange(len(left))))
                self._credit -= COST_OF_NODE + self.D * walk.n_rows[chosen[-1]]
        return np.array(chosen, np.int64)

    def objections(self, false_alarm: float, is_biased: bool) -> Iterator[Objection]:
        stakes = {
            "the thresholds are not spread evenly over their gaps": _log_stake(self._in_gap, 1, 0)
        }
        if not is_biased:
            few, many = self._log_stakes.max(axis=1)
            narrow = self._log_stake_on_gaps
            stakes["the splits score worse than is likely, as if too few cuts were drawn"] = few
            stakes["the splits score better than is likely, as if too many cuts were drawn"] = many
            stakes["the thresholds fall in narrow gaps more often than is likely"] = narrow
            coarse = self._in_range.reshape(FEW_BINS, -1).sum(axis=1)
            fine = _log_stake(self._in_range, self.k, self._n_others)
            stake = max(_log_stake(coarse, self.k, self._n_others), fine)
            stakes["the thresholds keep to some places in their features' ranges"] = stake
            rarity = self._n_draws * max(math.log(MANY_BINS / (1 + GRAIN) / self.k), 0)
            rarity = rarity.clip(max=math.log(SEEDS))
            yield from copied_trees(self.problem, RULE, rarity, SHARED, false_alarm)
        for what, stake in stakes.items():
            if stake - SHARED > -math.log(false_alarm):
                yield implausible(RULE, None, what, stake - SHARED)


def _log_stake(counts: Floats, k: int, n_others: int) -> float:
    """That of a gambler who spreads the stake over the outcomes, by how often each has come.

    Each bin has a chance of at most k over their number. Beside them there is one other outcome.
    """
    prior = FEW_BINS / 2 / len(counts)
    n = counts.sum()
    total = FEW_BINS / 2 + 1
    spread = sum(math.lgamma(c + prior) - math.lgamma(prior) for c in counts[counts > 0].tolist())
    spread += math.lgamma(n_others + 1) + math.lgamma(total) - math.lgamma(n + n_others + total)
    return float(spread + n * math.log(len(counts) / k / (1 + GRAIN)))
