"""Exact answers about the candidates of a level: screen in floating point, then ask `spec`."""

import numpy as np

from ..exact.arrays import Ints, Mask
from .candidates import Candidates, run_lengths, run_starts
from .exact import scores_for
from .levels import Level
from .runs import Runs
from .scan import Scan
from .table import Table


class Search:
    """`competing` is (nodes, D), or None if all features compete. No node may be empty."""

    def __init__(
        self, table: Table, level: Level, competing: Mask | None = None, runs: Runs | None = None
    ) -> None:
        self.scan = Scan(table, level, competing, runs)
        self.table = table
        self.level = self.scan.level
        self.scores = scores_for(self.scan.screen, self.scan.children)

    def best(self) -> Candidates:
        """The split that `spec` gives each node that does not stay a leaf."""
        found = self.scores.legal(self.scan.contenders())
        winners = run_starts(found.node)
        if len(winners) < len(found):
            self._settle(found, winners)
            found = found[winners]
        return (
            found if self.level.options.min_gain is None else found[self.scores.gain_enough(found)]
        )

    def offering(self) -> Mask:
        """(nodes, D): which of the competing features have a legal candidate."""
        offers, unsure = self.scan.offering()
        legal = self.scores.legal(unsure)
        offers[legal.node, legal.feature] = True
        return offers

    def _settle(self, found: Candidates, winners: Ints) -> None:
        """Replace each node's first contender by the first of its best [ties.first]."""
        place = np.arange(len(winners)).repeat(run_lengths(winners, len(found)))
        rivals = (place[1:] == place[:-1]).nonzero()[0] + 1
        tied = self.scores.surely_tied(found, rivals, winners.take(place.take(rivals)))
        if tied.all():
            return
        is_open = np.zeros(len(found), bool)
        is_open[rivals[~tied]] = is_open[winners.take(place.take(rivals[~tied]))] = True
        chosen = is_open.nonzero()[0]
        keys = self.scores.keys(found[chosen])
        starts = run_starts(place.take(chosen))
        with np.errstate(all="ignore"):  # numpy would report what floats do inside a comparison
            lowest = np.minimum.reduceat(keys, starts).repeat(run_lengths(starts, len(chosen)))
            best = chosen[keys == lowest]
        first = best.take(run_starts(place.take(best)))
        winners[place.take(first)] = first
