"""The candidates of a level with their merits, less those that provably lose."""

from collections.abc import Iterator
from dataclasses import replace

import numpy as np

from ...exact.arrays import Mask
from ...model.ranges import offsets
from ..candidates.candidates import Candidates
from ..candidates.children import Children
from ..cuts.cuts import Cuts
from ..cuts.listing import list_cuts
from ..cuts.runs import Runs
from ..rows.arrays import batches, run_starts, stable_order
from ..rows.levels import Level
from ..screens import screen_for
from ..screens.screen import ILLEGAL
from .subsets import Subsets

LOWEST = np.nextafter(ILLEGAL, 0)


class Scan:
    """The candidates of a level's competing features. None stands for all features."""

    def __init__(self, level: Level, competing: Mask | None, runs: Runs | None = None) -> None:
        self.level = level
        self.screen = screen_for(level)(level, runs)
        shape = len(level), level.table.D
        self.competing = np.ones(shape, bool) if competing is None else competing
        self.subsets = Subsets(self.screen, self.competing)

    def contenders(self) -> Candidates:
        """Those that may be the best of their node, in the order of [ties.first]."""
        screen = self.screen
        best = np.full(len(self.level), np.nan)  # the highest merit of each node so far
        parts = self._nominal()
        for part in parts:
            np.fmax.at(best, part.node, part.merit)
        for cuts in self.cuts(may_skip=True):
            screen.thin(cuts)
            if len(cuts) == 0:
                continue
            merit = screen.merits(cuts)
            np.fmax.at(best, cuts.node, np.fmax.reduceat(merit, offsets(cuts.counts)[:-1]))
            floor = np.fmax(screen.floor(cuts.node, best), LOWEST)
            loses = merit < floor.repeat(cuts.counts)  # never so for NaN
            parts.append(cuts.candidates(merit, (~loses).nonzero()[0]))
        found = Candidates.join(parts)
        loses = found.merit < screen.floor(found.node, best)  # to one of a later part
        return self.in_tie_order(found, ~loses)

    def offering(self) -> tuple[Mask, Candidates]:
        """(nodes, D): where the screen finds a legal candidate. And elsewhere, those in doubt."""
        offers = np.zeros_like(self.competing)
        parts = self._nominal()
        for part in parts:
            offers[part.node, part.feature] = ~np.isnan(part.merit)
        for cuts in self.cuts(may_skip=True):
            merit = self.screen.merits(cuts)
            has_legal = np.fmax.reduceat(merit, offsets(cuts.counts)[:-1]) > ILLEGAL
            offers[cuts.node[has_legal], cuts.feature[has_legal]] = True
            parts.append(cuts.candidates(merit, np.flatnonzero(np.isnan(merit))))
        found = Candidates.join(parts)
        return offers, self.in_tie_order(found, ~offers[found.node, found.feature])

    def in_tie_order(self, found: Candidates, wanted: Mask) -> Candidates:
        """By node, and then as in [ties.first]. Those of each feature are in order already."""
        kept = wanted.nonzero()[0]
        keys = found.node * self.level.table.D + found.feature
        return found[kept[stable_order(keys[kept], self.competing.size)]]

    def cuts(self, may_skip: bool) -> Iterator[Cuts]:
        """Those of the numeric features. A concave score lets some be skipped in mixed nodes."""
        screen = self.screen
        skips = may_skip and screen.concave and self.level.counts.n_classes.min(initial=2) > 1
        return list_cuts(
            screen.level, self.competing, screen.runs, screen.width, screen.by_entry, skips
        )

    def _nominal(self) -> list[Candidates]:
        """Each nominal feature's one candidate in each node, unless it is surely illegal."""
        return [part[part.merit != ILLEGAL] for part in self.by_value()] + self.subsets.best()

    def by_value(self) -> Iterator[Candidates]:
        """The splits into a child for each value that leave enough rows."""
        options = self.level.options
        for j in options.nominal if options.is_multiway else ():
            found = Candidates.by_value(np.flatnonzero(self.competing[:, j]), j)
            if len(found):
                children = Children.of(self.level, found)
                smallest = np.minimum.reduceat(children.sizes, children.first[:-1])
                legal = (smallest >= options.min_samples_leaf) & (np.diff(children.first) > 1)
                yield replace(found, merit=self.screen.merits_of(children))[legal]

    def children(self, candidates: Candidates) -> Iterator[Children]:
        """Those of a few of them at a time. Each line costs its rows, and each child its counts."""
        level = self.level
        node = candidates.node
        work = level.counts.n_classes[node]
        lines = run_starts(node * level.table.D + candidates.feature)
        work[lines] += level.sizes[node[lines]]
        return (Children.of(level, candidates[part], self.subsets.sides) for part in batches(work))
