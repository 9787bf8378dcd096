"""The candidates of a level with their merits, less those that provably lose."""

from __future__ import annotations

from collections.abc import Iterator
from copy import copy
from dataclasses import replace

import numpy as np

from ..exact.arrays import Floats, Ints, Mask
from ..model.ranges import offsets
from .blocks import Blocks
from .candidates import Candidates, run_starts
from .children import Children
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
        self.table, self.level = table, level
        self.screen = screen_for(level)(table, level, runs)
        self._let_compete(competing)
        self.subsets = Subsets(self.screen, self.competing)

    def only(self, competing: Mask) -> Scan:
        """With other features competing."""
        scan = copy(self)
        scan._let_compete(competing)
        return scan

    def _let_compete(self, competing: Mask | None) -> None:
        self.blocks = Blocks(self.screen, competing)
        every = len(self.level), self.table.D
        self.competing = np.ones(every, bool) if competing is None else competing

    def floor(self, node: Ints, merit: Floats) -> Floats:
        """A candidate below this is worse than one of that merit. NaN gives NaN."""
        return merit - self.screen.slack(node, merit)

    def everything(self) -> Iterator[Candidates]:
        """All that leave enough rows."""
        yield from self._nominal()
        for cuts in self.blocks.cuts():
            yield cuts.candidates(self.screen.merits(cuts), np.arange(len(cuts)))

    def at(self, below: Floats) -> Iterator[Candidates]:
        """The nominal candidates, and the cuts that follow a value which is given for each node."""
        yield from self._nominal()
        for cuts in self.blocks.cuts():
            ranks = cuts.lanes.ranks_around(cuts.position)[0]
            cuts.keep(cuts.values(ranks, cuts.feature.repeat(cuts.counts)) == cuts.spread(below))
            if len(cuts):
                yield cuts.candidates(self.screen.merits(cuts), np.arange(len(cuts)))

    def contenders(
        self, bar: Floats, by_feature: bool, leading: Ints | None = None
    ) -> tuple[Candidates, Mask]:
        """Those that may be the best of their feature, and no worse than their node's bar.

        A bar is a merit, or NaN for none. Unless `by_feature`, each rises to the highest merit
        of its node as the scan goes on. If a node has a `leading` feature, its bar rises to the
        floor of that feature's best cut. Also returns which features have a candidate that the
        screen can vouch for, as (nodes, D).
        """
        level = self.level
        parts = [part[part.merit != ILLEGAL] for part in self._nominal()] + self.subsets.best()
        vouched = np.zeros(self.competing.shape, bool)
        for part in parts:
            vouched[part.node, part.feature] = ~np.isnan(part.merit)
            if not by_feature:
                np.fmax.at(bar, part.node, part.merit)
        boundaries_only = self.screen.concave and level.counts.n_classes.min(initial=2) > 1
        for cuts in self.blocks.cuts(boundaries_only):
            if not by_feature:
                self.screen.thin(cuts, bar)
            if len(cuts) == 0:
                continue
            merit = self.screen.merits(cuts)
            top = np.fmax.reduceat(merit, offsets(cuts.counts)[:-1])
            if by_feature:
                legal = (top > ILLEGAL).nonzero()[0]
                vouched[cuts.node.take(legal), cuts.feature.take(legal)] = True
            else:
                np.fmax.at(bar, cuts.node, top)
            if leading is not None:
                leads = (cuts.feature == leading.take(cuts.node)).nonzero()[0]
                node = cuts.node.take(leads)
                np.fmax.at(bar, node, self.floor(node, top.take(leads)))
            floor = np.fmax(self.floor(cuts.node, np.fmax(top, bar.take(cuts.node))), LOWEST)
            loses = merit < floor.repeat(cuts.counts)  # never so for NaN
            parts.append(cuts.candidates(merit, (~loses).nonzero()[0]))
        found = Candidates.join(parts)
        if len(parts) > 1 or level.options.nominal:  # a bar may have risen since
            loses = found.merit < self.floor(found.node, bar.take(found.node))
            return found.in_tie_order(self.table.D, (~loses).nonzero()[0]), vouched
        return found.in_tie_order(self.table.D), vouched

    def children(self, candidates: Candidates) -> Iterator[Children]:
        """Those of a few of them at a time."""
        level, node = self.screen.true_level, candidates.node
        work = level.counts.n_classes.take(node)
        lines = run_starts(node * self.table.D + candidates.feature)
        work[lines] += level.sizes.take(node.take(lines))
        return (
            Children.of(self.table, level, candidates[part], self.subsets.sides)
            for part in batches(work)
        )

    def _nominal(self) -> Iterator[Candidates]:
        """Splits into subsets are left to `subsets`."""
        level, options = self.level, self.level.options
        for j in options.nominal if options.is_multiway else ():
            node = self.competing[:, j].nonzero()[0]
            if len(node) == 0:
                continue
            found = Candidates.by_value(node, j)
            children = Children.of(self.table, level, found)
            smallest = np.minimum.reduceat(children.sizes, children.first[:-1])
            legal = (smallest >= options.min_samples_leaf) & (np.diff(children.first) > 1)
            yield replace(found, merit=self.screen.merits_of(children))[legal]
