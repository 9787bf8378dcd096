"""Do the features look as if they had been drawn honestly [draw.features]?"""

import math
from collections.abc import Iterator

import numpy as np

from ...exact.arrays import Floats
from ..problem import Problem
from ..rule.nodes import NodeRulings
from ..rule.unknown_draws import WatchfulStandings
from ..rulings import Objection
from ..search.search import Search
from .feature_counts import bets_on_leaves, bets_on_records, bets_on_uses
from .feature_ranks import bets_on_ranks, bets_on_reuse, log_rarities
from .gamblers import Stakes, copied_trees, implausible
from .pools import Pools
from .showing import Showing

RULE = "draw.features"
SHARED = math.log(9)  # the suspicions, of which the last is that of copies, share the false alarm


class DrawnFeatures:
    """Each suspicion has a few gamblers. The mean of their stakes is as fair as each one."""

    def __init__(self, problem: Problem) -> None:
        self.problem = problem
        self.pools = Pools(problem)
        self._bets = [bets_on_leaves, bets_on_ranks, bets_on_reuse, bets_on_uses]
        if any(tree.drawn for tree in problem.model.trees):
            self._bets.append(bets_on_records)
        self._log_stakes: Stakes = {}
        self._log_rarity = np.zeros(len(problem.samples))  # of each tree's coming out alike again

    def add(self, rulings: NodeRulings, search: Search, rounding: Floats) -> None:
        standings = rulings.standings
        if search is not standings.search:
            standings = WatchfulStandings(search, rulings.is_open, rulings.batch.conventions)
        assert isinstance(standings, WatchfulStandings)
        showing = Showing(rulings, standings, rounding)
        for bets in self._bets:
            for suspicion, log_factors in bets(showing, self.pools).items():
                self._log_stakes[suspicion] = self._log_stakes.get(suspicion, 0) + log_factors
        self._log_rarity += log_rarities(showing, self.pools, len(self._log_rarity))

    def objections(self, false_alarm: float) -> Iterator[Objection]:
        """The strongest suspicion comes first, since one fault may raise several."""
        found = []
        for suspicion, stakes in self._log_stakes.items():
            feature = stakes.argmax() % stakes.shape[-1]  # if the suspicion is of one
            rarity = np.logaddexp.reduce(stakes.ravel()) - math.log(stakes.size) - SHARED
            if rarity > -math.log(false_alarm):
                found.append((rarity, suspicion.format(feature)))
        for rarity, what in sorted(found, reverse=True):
            yield implausible(RULE, None, what, rarity)
        yield from copied_trees(self.problem, RULE, self._log_rarity, SHARED, false_alarm)
