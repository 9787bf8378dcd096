"""The candidates of a level with their merits, less those that provably lose."""

from __future__ import annotations

from collections.abc import Iterator
from copy import copy
from dataclasses import replace

import numpy as np

from ..model.levels import Level
from ..model.shape import offsets
from ..spec.arrays import Floats, Ints, Mask
from .candidates import NONE, Candidates, run_starts
from .children import Children
from .cuts import Cuts
from .groups import Group
from .missing import CutsWithMissing
from .screens import screen_for
from .screens.screen import ILLEGAL
from .subsets import Subsets
from .table import Table, batches, per_block, slices

LOWEST = np.nextafter(ILLEGAL, 0)


class Scan:
    """The candidates of a level's competing features. None stands for all features."""

    def __init__(self, table: Table, level: Level, competing: Mask | None) -> None:
        self.table, self.level = table, level.grouped()
        self.screen = screen_for(level)(table, self.level)
        self._let_compete(competing)
        self.subsets = Subsets(self.screen, self.competing)

    def only(self, competing: Mask) -> Scan:
        """With other features competing."""
        scan = copy(self)
        scan._let_compete(competing)
        return scan

    def _let_compete(self, competing: Mask | None) -> None:
        level, D = self.level, self.table.D
        self.competing = np.ones((len(level), D), bool) if competing is None else competing
        # (lanes, nodes): each node's numeric features, and then the table's constant column.
        self._lanes: Ints | None = None
        if level.options.nominal or not (competing is None or competing.all()):
            numeric = self.competing.copy()
            numeric[:, list(level.options.nominal)] = False
            cells = numeric.ravel().nonzero()[0]
            node = cells // D
            counts = np.bincount(node, minlength=len(level))
            self._lanes = np.full((counts.max(initial=1), len(level)), D)
            self._lanes[np.arange(len(node)) - offsets(counts).take(node), node] = cells - node * D

    def floor(self, node: Ints, merit: Floats) -> Floats:
        """A candidate below this is worse than one of that merit. NaN gives NaN."""
        return merit - self.screen.slack(node, merit)

    def everything(self) -> Iterator[Candidates]:
        """All that leave enough rows."""
        yield from self._nominal()
        for cuts in self._cuts():
            yield cuts.candidates(self.screen.merits(cuts), np.arange(len(cuts)))

    def at(self, below: Floats) -> Iterator[Candidates]:
        """The nominal candidates, and the cuts that follow a value which is given for each node."""
        yield from self._nominal()
        for cuts in self._cuts():
            ranks = cuts.ranks(cuts.keys.take(cuts.position))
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
        is_whole = not parts
        boundaries_only = self.screen.concave and level.counts.n_classes.min(initial=2) > 1
        for cuts in self._cuts(boundaries_only, self.screen.symmetric and not by_feature):
            is_whole &= len(cuts.keys) == self._n_lanes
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
        found = Candidates.join(parts or [NONE])
        if not is_whole:  # a bar may have risen since
            loses = found.merit < self.floor(found.node, bar.take(found.node))
            found = found[(~loses).nonzero()[0]]
        return found.in_tie_order(self.table.D), vouched

    @property
    def _n_lanes(self) -> int:
        return self.table.D if self._lanes is None else len(self._lanes)

    def _cuts(self, boundaries_only: bool = False, first_only: bool = False) -> Iterator[Cuts]:
        """A block at a time. No block is empty."""
        table, level, start = self.table, self.screen.level, 0
        kind = CutsWithMissing if table.has_missing.any() else Cuts
        while start < len(level):
            end = level.bounds[start] + per_block(self._n_lanes * self.screen.width)
            stop = min(int(level.bounds.searchsorted(end)), len(level))
            if self._lanes is not None and self._lanes[0, start:stop].min() == table.D:
                start = stop  # no numeric feature competes in these nodes
                continue
            group = Group(table, level, start, stop, self.screen.by_entry)
            rows = level.row[group.entries]
            if self._lanes is None:
                feature = np.arange(table.D)[:, None].repeat(stop - start, axis=1)
                ranks = table.columns(rows)
            else:
                feature = self._lanes[:, start:stop]
                ranks = table.cells(rows, feature, group.sizes)
            for part in slices(len(ranks), len(rows) * self.screen.width // 2):
                cuts = kind(group, ranks[part], feature[part], boundaries_only, first_only)
                if len(cuts):
                    yield cuts
            start = stop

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
