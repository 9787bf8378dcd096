"""Do the thresholds look like the best of honest draws [draw.thresholds]?

As in `feature_ranks`, each test is a gambler whose stake has a mean of at most 1.
"""

import math
from collections.abc import Iterator
from random import Random

import numpy as np

from ...exact.arrays import Floats, Ints, Mask
from ...model.levels import Level
from ..feature_ranks import KEPT, TOO_FEW, TOO_MANY, copied_trees, implausible, odds
from ..findings import Objection
from ..problem import Problem
from .ranges import Positions

RULE = "draw.thresholds"
FEW_BINS, MANY_BINS = 16, 1 << 16
GRAIN = 2.0**-10  # by which a generator's grain may raise a bin's chance
SEEDS = 2**31  # two honest trees may get the same one
SHARED = math.log(len(TOO_FEW) + len(TOO_MANY) + 5)
# The effort of ranking nodes, in rows times features: at first, at each depth, and for each node.
FIRST_CREDIT, CREDIT_PER_DEPTH, COST_OF_NODE = 1 << 22, 1 << 19, 1 << 14
SHARE_OF_CELLS = 1 / 128
FEWEST_ROWS = 4


class Evidence:
    def __init__(self, problem: Problem, is_biased: bool) -> None:
        """If the luckier draws are those that survive, only the positions in the gaps count."""
        self.problem, self.is_biased, self.D = problem, is_biased, problem.dataset.data.shape[1]
        self.k, T = problem.model.options.features_to_try(self.D), len(problem.samples)
        self._log_stakes, self._log_stake_on_gaps = np.zeros((2, len(TOO_FEW))), 0.0
        self._in_gap, self._in_range = np.zeros(FEW_BINS), np.zeros(MANY_BINS)
        self._n_others, self._n_draws = 0, np.zeros(T)  # the nodes with no position, and with one
        self._credit, self._random = float(FIRST_CREDIT), Random(0)

    def add(self, tree: Ints, positions: Positions) -> None:
        for counts, shares in (
            (self._in_gap, positions.in_gap),
            (self._in_range, positions.in_range),
        ):
            bins = (shares[~np.isnan(shares)] * len(counts)).astype(np.int64)
            counts += np.bincount(bins.clip(max=len(counts) - 1), minlength=len(counts))
        has_none = np.isnan(positions.in_range)
        self._n_others += int(has_none.sum())
        self._n_draws += np.bincount(tree, ~has_none, len(self._n_draws))

    def choose(self, level: Level, tree: Ints, is_open: Mask) -> Mask:
        """The nodes to rank. The choice depends on nothing that happened in them or below."""
        chosen = np.zeros(len(level), bool)
        for depth in () if self.is_biased else level.depths:
            nodes = (is_open[depth] & (level.sizes[depth] >= FEWEST_ROWS)).nonzero()[0]
            nodes += depth.start
            self._credit += SHARE_OF_CELLS * self.D * level.sizes[nodes].sum()
            self._credit += CREDIT_PER_DEPTH * len(np.unique(tree[nodes])) / len(self._n_draws)
            while self._credit > 0 and len(nodes):
                i = self._random.randrange(len(nodes))
                chosen[nodes[i]] = True
                self._credit -= COST_OF_NODE + self.D * level.sizes[nodes[i]]
                nodes[i], nodes = nodes[-1], nodes[:-1]
        return chosen

    def bet(self, stretches: Floats) -> None:
        for stakes, ends, g in zip(self._log_stakes, stretches, (TOO_FEW, TOO_MANY), strict=True):
            stakes += np.log(KEPT + (1 - KEPT) * odds(ends, np.array(g)))

    def bet_on_gaps(self, factor: float) -> None:
        self._log_stake_on_gaps += math.log(KEPT + (1 - KEPT) * factor)

    def objections(self, false_alarm: float) -> Iterator[Objection]:
        bar, (few, many) = SHARED - math.log(false_alarm), self._log_stakes.max(axis=1)
        stakes = {
            "the splits score worse than is likely, as if too few cuts were drawn": few,
            "the splits score better than is likely, as if too many cuts were drawn": many,
            "the thresholds fall in narrow gaps more often than is likely": self._log_stake_on_gaps,
            "the thresholds are not spread evenly over their gaps": _log_stake(self._in_gap, 1, 0),
        }
        if not self.is_biased:
            coarse = self._in_range.reshape(FEW_BINS, -1).sum(axis=1)
            stakes["the thresholds keep to some places in their features' ranges"] = max(
                _log_stake(counts, self.k, self._n_others) for counts in (coarse, self._in_range)
            )
            rarity = self._n_draws * max(math.log(MANY_BINS / (1 + GRAIN) / self.k), 0)
            rarity = rarity.clip(max=math.log(SEEDS))
            yield from copied_trees(self.problem, RULE, rarity, SHARED, false_alarm)
        for what, stake in stakes.items():
            if stake > bar:
                yield implausible(RULE, None, what, stake - SHARED)


def _log_stake(counts: Floats, k: int, n_others: int) -> float:
    """That of a gambler who spreads the stake over the outcomes, by how often each has come.

    Each bin has a chance of at most k over their number. Beside them there is one other outcome.
    """
    prior, n = FEW_BINS / 2 / len(counts), counts.sum()
    total = FEW_BINS / 2 + 1
    spread = sum(math.lgamma(c + prior) - math.lgamma(prior) for c in counts[counts > 0].tolist())
    spread += math.lgamma(n_others + 1) + math.lgamma(total) - math.lgamma(n + n_others + total)
    return float(spread + n * math.log(len(counts) / k / (1 + GRAIN)))
