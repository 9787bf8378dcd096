"""Each node's best split: screen in floating point, and settle exactly what is left."""

from functools import cached_property

import numpy as np

from ...exact.arrays import Floats, Mask
from ..candidates.candidates import Candidates
from ..cuts.runs import Runs
from ..rows.arrays import run_lengths, run_starts
from ..rows.levels import Level
from .exact import scores_for
from .scan import Scan


class Search:
    """`competing` is (nodes, D), or None if all features compete. No node may be empty."""

    def __init__(
        self, level: Level, competing: Mask | None = None, runs: Runs | None = None
    ) -> None:
        self.level = level
        self.scan = Scan(level, competing, runs)
        self.scores = scores_for(self.scan.screen, self.scan.children)

    @cached_property
    def best(self) -> Candidates:
        """The split that `spec` gives each node that does not stay a leaf [ties.first].

        A contender that surely ties with its node's first cannot win, and needs no score.
        """
        found = self.scores.legal(self.scan.contenders())
        firsts = run_starts(found.node)
        if len(firsts) < len(found):
            first = firsts.repeat(run_lengths(firsts, len(found)))
            may_win = first == np.arange(len(found))
            rivals = (~may_win).nonzero()[0]
            may_win[rivals] = ~self.scores.surely_tied(found, rivals, first[rivals])
            if np.count_nonzero(may_win) > len(firsts):
                best = self.scores.best_among(found, may_win.nonzero()[0])
                firsts = best[run_starts(found.node[best])]
            found = found[firsts]
        return self.scores.gaining_enough(found)

    def rough_gains(self) -> Floats:
        """That of each node's split, or NaN."""
        gains = np.full(len(self.level), np.nan)
        gains[self.best.node] = self.scan.screen.gain(self.best.node, self.best.merit)
        return gains

    def offering(self) -> Mask:
        """(nodes, D): which of the competing features have a legal candidate."""
        offers, unsure = self.scan.offering()
        legal = self.scores.legal(unsure)
        offers[legal.node, legal.feature] = True
        return offers
