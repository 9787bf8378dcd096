"""The cuts of a level's competing features, a block at a time.

They come from the runs of a histogram where there is one, and otherwise from a sort.
"""

from collections.abc import Iterator
from itertools import chain

import numpy as np

from ..exact.arrays import Ints, Mask
from .candidates import run_lengths, run_starts
from .cuts import Cuts
from .groups import Group
from .lanes import Lanes, SortedLanes
from .missing import CutsWithMissing
from .runs import RunLane
from .screens.screen import Screen
from .table import batches, slices


class Blocks:
    """`competing` is (nodes, D), or None if all features compete."""

    def __init__(self, screen: Screen, competing: Mask | None) -> None:
        self.screen = screen
        self.table = screen.table
        self.level = screen.level
        self.competing = competing

    def cuts(self, boundaries_only: bool = False) -> Iterator[Cuts]:
        """Those that leave enough rows; see `SortedLanes`. No block is empty."""
        has_missing = self.table.has_missing.any()
        least = self.level.options.min_samples_leaf
        # Which cuts leave enough rows is not known until each has a side for its missing values.
        early = 1 if has_missing else least
        by_sorting = self._sorted_lanes(early, boundaries_only and early == least)
        for lanes in chain(self._run_lanes(), by_sorting):
            cuts = CutsWithMissing(lanes) if has_missing else Cuts(lanes)
            if has_missing or isinstance(lanes, RunLane):
                cuts.keep_legal()
            if len(cuts):
                yield cuts

    def _run_lanes(self) -> Iterator[Lanes]:
        if (runs := self.screen.runs) is None:
            return
        wanted = runs.n_cuts > 0
        if self.competing is not None:
            wanted &= self.competing.take(runs.nodes, axis=0).take(runs.layout.columns, axis=1)
        segments = wanted.ravel().nonzero()[0]
        counts = runs.n_cuts.take(segments)
        for part in batches(3 * counts):
            yield RunLane(runs, self.level, segments[part], counts[part])

    def _sorted_lanes(self, least: int, boundaries_only: bool) -> Iterator[Lanes]:
        table = self.table
        level = self.level
        width = self.screen.width
        for nodes, features in self._to_sort():
            n_lanes = table.D if features is None else len(features)
            for some in batches(level.sizes.take(nodes) * (n_lanes * width)) if n_lanes else ():
                group = Group(table, level, nodes[some], self.screen.by_entry)
                rows = level.row[group.entries]
                if features is None:
                    feature = np.arange(table.D)[:, None].repeat(len(group.nodes), axis=1)
                    ranks = table.columns(rows)
                else:
                    feature = features[:, some]
                    ranks = table.cells(rows, feature, group.sizes)
                for part in slices(len(ranks), len(rows) * width // 2):
                    yield SortedLanes(group, ranks[part], feature[part], least, boundaries_only)

    def _to_sort(self) -> Iterator[tuple[Ints, Ints | None]]:
        """Sets of nodes, each with the features of its lanes, or with None for all."""
        runs = self.screen.runs
        nodes = np.arange(len(self.level))
        if runs is not None:  # then no feature is nominal
            if len(runs.layout.columns) < self.table.D:
                yield self._features(runs.nodes, runs.layout.columns.tolist())
            nodes = runs.other_nodes(len(nodes))
        if self.level.options.nominal or not (self.competing is None or self.competing.all()):
            yield self._features(nodes, list(self.level.options.nominal))
        else:
            yield nodes, None

    def _features(self, nodes: Ints, left_out: list[int]) -> tuple[Ints, Ints]:
        """Those nodes that have any, and as (lanes, nodes) their own, padded with column D."""
        D = self.table.D
        if self.competing is None:
            return nodes, np.delete(np.arange(D), left_out)[:, None].repeat(len(nodes), axis=1)
        wanted = self.competing.take(nodes, axis=0)
        wanted[:, left_out] = False
        cells = wanted.ravel().nonzero()[0]
        node = cells // D
        starts = run_starts(node)
        counts = run_lengths(starts, len(node))
        n_nodes = len(starts)
        features = np.full((counts.max(initial=0), n_nodes), D)
        places = np.arange(0, len(node) * n_nodes, max(n_nodes, 1))
        places += (np.arange(n_nodes) - starts * n_nodes).repeat(counts)
        features.ravel()[places] = cells - node * D
        return nodes.take(node.take(starts)), features
