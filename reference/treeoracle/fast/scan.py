"""The candidates of a level with their merits, less those that provably lose."""

from __future__ import annotations

from collections.abc import Iterator
from dataclasses import replace

import numpy as np

from ..exact.arrays import Floats, Ints, Mask
from ..model.ranges import offsets
from .blocks import Blocks
from .candidates import Candidates, run_starts
from .children import Children
from .cuts import Cuts
from .levels import Level
from .runs import Runs
from .screens import screen_for
from .screens.screen import ILLEGAL
from .subsets import Subsets
from .table import Table, batches

LOWEST = np.nextafter(ILLEGAL, 0)


class Scan:
    """The candidates of a level's competing features. None stands for all features."""

    def __init__(
        self, table: Table, level: Level, competing: Mask | None, runs: Runs | None = None
    ) -> None:
        self.table = table
        self.level = level
        self.screen = screen_for(level)(table, level, runs)
        self.blocks = Blocks(self.screen, competing)
        self.competing = np.ones((len(level), table.D), bool) if competing is None else competing
        self.subsets = Subsets(self.screen, self.competing)

    def contenders(self) -> Candidates:
        """Those that may be the best of their node, in the order of [ties.first]."""
        best = np.full(len(self.level), np.nan)  # the highest merit of each node so far
        parts = self._nominal()
        for part in parts:
            np.fmax.at(best, part.node, part.merit)
        for cuts in self._cuts():
            self.screen.thin(cuts, best)
            if len(cuts) == 0:
                continue
            merit = self.screen.merits(cuts)
            np.fmax.at(best, cuts.node, np.fmax.reduceat(merit, offsets(cuts.counts)[:-1]))
            floor = np.fmax(self._floor(cuts.node, best), LOWEST)
            loses = merit < floor.repeat(cuts.counts)  # never so for NaN
            parts.append(cuts.candidates(merit, (~loses).nonzero()[0]))
        found = Candidates.join(parts)
        if len(parts) > 1 or self.level.options.nominal:  # a later part may have beaten some
            loses = found.merit < self._floor(found.node, best)
            return found.in_tie_order(self.table.D, (~loses).nonzero()[0])
        return found.in_tie_order(self.table.D)

    def offering(self) -> tuple[Mask, Candidates]:
        """(nodes, D): where the screen finds a legal candidate. And elsewhere, those in doubt."""
        offers = np.zeros(self.competing.shape, bool)
        parts = self._nominal()
        for part in parts:
            offers[part.node, part.feature] = ~np.isnan(part.merit)
        for cuts in self._cuts():
            merit = self.screen.merits(cuts)
            has_legal = np.fmax.reduceat(merit, offsets(cuts.counts)[:-1]) > ILLEGAL
            offers[cuts.node[has_legal], cuts.feature[has_legal]] = True
            parts.append(cuts.candidates(merit, np.isnan(merit).nonzero()[0]))
        found = Candidates.join(parts)
        unsure = (~offers[found.node, found.feature]).nonzero()[0]
        return offers, found.in_tie_order(self.table.D, unsure)

    def _floor(self, node: Ints, best: Floats) -> Floats:
        """A candidate below this is worse than one with its node's best merit. NaN gives NaN."""
        merit = best.take(node)
        return merit - self.screen.slack(node, merit)

    def _cuts(self) -> Iterator[Cuts]:
        """Where the score is concave, a cut between two rows of one class is never the best."""
        are_mixed = self.screen.concave and self.level.counts.n_classes.min(initial=2) > 1
        return self.blocks.cuts(boundaries_only=are_mixed)

    def _nominal(self) -> list[Candidates]:
        """Each nominal feature's one candidate in each node, unless it is surely illegal."""
        return [part[part.merit != ILLEGAL] for part in self.by_value()] + self.subsets.best()

    def children(self, candidates: Candidates) -> Iterator[Children]:
        """Those of a few of them at a time."""
        level = self.screen.true_level
        node = candidates.node
        work = level.counts.n_classes.take(node)
        lines = run_starts(node * self.table.D + candidates.feature)
        work[lines] += level.sizes.take(node.take(lines))
        return (
            Children.of(self.table, level, candidates[part], self.subsets.sides)
            for part in batches(work)
        )

    def by_value(self) -> Iterator[Candidates]:
        """The splits into a child for each value that leave enough rows."""
        level = self.level
        options = self.level.options
        for j in options.nominal if options.is_multiway else ():
            node = self.competing[:, j].nonzero()[0]
            if len(node) == 0:
                continue
            found = Candidates.by_value(node, j)
            children = Children.of(self.table, level, found)
            smallest = np.minimum.reduceat(children.sizes, children.first[:-1])
            legal = (smallest >= options.min_samples_leaf) & (np.diff(children.first) > 1)
            yield replace(found, merit=self.screen.merits_of(children))[legal]
