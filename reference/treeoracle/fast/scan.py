"""The candidates of a level with their merits, less those that provably lose."""

from __future__ import annotations

from collections.abc import Iterator
from copy import copy
from dataclasses import replace
from itertools import chain

import numpy as np

from ..model.levels import Level
from ..model.shape import offsets
from ..spec.arrays import Floats, Ints, Mask
from .candidates import Candidates, run_lengths, run_starts
from .children import Children
from .cuts import Cuts
from .groups import Group
from .lanes import Lanes, SortedLanes
from .missing import CutsWithMissing
from .runs import RunLane, Runs
from .screens import screen_for
from .screens.screen import ILLEGAL
from .subsets import Subsets
from .table import Table, batches, slices

LOWEST = np.nextafter(ILLEGAL, 0)


class Scan:
    """The candidates of a level's competing features. None stands for all features.

    The columns that have no `runs` are sorted.
    """

    def __init__(
        self, table: Table, level: Level, competing: Mask | None, runs: Runs | None = None
    ) -> None:
        self.table, self.level, self.runs = table, level, runs
        self.screen = screen_for(level)(table, level, runs)
        self._let_compete(competing)
        self.subsets = Subsets(self.screen, self.competing)

    def only(self, competing: Mask) -> Scan:
        """With other features competing."""
        scan = copy(self)
        scan._let_compete(competing)
        return scan

    def _let_compete(self, competing: Mask | None) -> None:
        self._all_compete = competing is None
        every = len(self.level), self.table.D
        self.competing = np.ones(every, bool) if competing is None else competing

    def floor(self, node: Ints, merit: Floats) -> Floats:
        """A candidate below this is worse than one of that merit. NaN gives NaN."""
        return merit - self.screen.slack(node, merit)

    def everything(self) -> Iterator[Candidates]:
        """All that leave enough rows."""
        yield from self._nominal()
        for cuts in self._cuts():
            yield cuts.candidates(self.screen.merits(cuts), np.arange(len(cuts)))

    def has_cuts(self) -> Mask:
        """(nodes, D): has the feature a threshold that leaves enough rows?"""
        has_cuts = np.zeros_like(self.competing)
        for cuts in self._cuts():
            has_cuts[cuts.node, cuts.feature] = True
        return has_cuts

    def at(self, below: Floats) -> Iterator[Candidates]:
        """The nominal candidates, and the cuts that follow a value which is given for each node."""
        yield from self._nominal()
        for cuts in self._cuts():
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
        for cuts in self._cuts(boundaries_only, self.screen.symmetric and not by_feature):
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

    def _cuts(self, boundaries_only: bool = False, first_only: bool = False) -> Iterator[Cuts]:
        """A block at a time. No block is empty."""
        has_missing, least = self.table.has_missing.any(), self.level.options.min_samples_leaf
        # Which cuts leave enough rows is not known until each has a side for its missing values.
        early = 1 if has_missing else least
        sorted_lanes = self._sorted_lanes(early, boundaries_only and early == least, first_only)
        for lanes in chain(self._run_lanes(), sorted_lanes):
            cuts = CutsWithMissing(lanes) if has_missing else Cuts(lanes)
            if has_missing or isinstance(lanes, RunLane):
                cuts.keep_legal()
            if len(cuts):
                yield cuts

    def _run_lanes(self) -> Iterator[Lanes]:
        if (runs := self.runs) is None:
            return
        wanted = runs.n_cuts > 0
        if not self._all_compete:
            wanted &= self.competing.take(runs.nodes, axis=0).take(runs.layout.columns, axis=1)
        segments = wanted.ravel().nonzero()[0]
        counts = runs.n_cuts.take(segments)
        for part in batches(3 * counts):
            yield RunLane(runs, self.screen.level, segments[part], counts[part])

    def _sorted_lanes(self, least: int, boundaries_only: bool, first_only: bool) -> Iterator[Lanes]:
        table, level, width = self.table, self.screen.level, self.screen.width
        for nodes, features in self._to_sort():
            n_lanes = table.D if features is None else len(features)
            for some in batches(level.sizes.take(nodes) * (n_lanes * width)):
                group = Group(table, level, nodes[some], self.screen.by_entry)
                rows = level.row[group.entries]
                if features is None:
                    feature = np.arange(table.D)[:, None].repeat(len(group.nodes), axis=1)
                    ranks = table.columns(rows)
                else:
                    feature = features[:, some]
                    ranks = table.cells(rows, feature, group.sizes)
                for part in slices(len(ranks), len(rows) * width // 2):
                    yield SortedLanes(
                        group, ranks[part], feature[part], least, boundaries_only, first_only
                    )

    def _to_sort(self) -> Iterator[tuple[Ints, Ints | None]]:
        """Sets of nodes, each with `_features`."""
        runs, nominal, nodes = self.runs, self.level.options.nominal, np.arange(len(self.level))
        if runs is not None:
            if len(runs.layout.columns) + len(nominal) < self.table.D:
                yield from self._features(runs.nodes, [*nominal, *runs.layout.columns])
            nodes = runs.other_nodes(len(nodes))
        if len(nodes):
            yield from self._features(nodes, list(nominal))

    def _features(self, nodes: Ints, others: list[int]) -> Iterator[tuple[Ints, Ints | None]]:
        """(lanes, nodes): each node's own, and then the table's constant column. None for all."""
        D = self.table.D
        if not others and (self._all_compete or self.competing.all()):
            yield nodes, None
            return
        wanted = self.competing.take(nodes, axis=0)
        wanted[:, others] = False
        cells = wanted.ravel().nonzero()[0]
        if len(cells) == 0:
            return
        node = cells // D
        starts = run_starts(node)
        counts = run_lengths(starts, len(node))
        features = np.full((counts.max(), len(starts)), D)
        lane = np.arange(len(node)) - starts.repeat(counts)
        features[lane, np.arange(len(starts)).repeat(counts)] = cells - node * D
        yield nodes.take(node.take(starts)), features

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
