"""The candidates of a level with their merits, less those that provably lose."""

from collections.abc import Iterator

import numpy as np

from ..model.counts import Counts
from ..model.levels import Level
from ..model.shape import offsets
from ..spec.arrays import Floats, Ints, Mask
from .candidates import NONE, Candidates, run_lengths, run_starts
from .cuts import all_cuts
from .screens import screen_for
from .table import Table


class Scan:
    """The candidates of a level's competing features. None stands for all features."""

    def __init__(self, table: Table, level: Level, competing: Mask | None) -> None:
        self.table, self.level = table, level.grouped()
        self.screen = screen_for(self.level)
        self.competing = np.ones((len(level), table.D), bool) if competing is None else competing
        self._lanes = None
        if level.options.nominal or not (competing is None or competing.all()):
            self._lanes = self._as_lanes()

    def _as_lanes(self) -> Ints:
        """(lanes, nodes): each node's numeric features, and then the table's constant column."""
        numeric = self.competing.copy()
        numeric[:, list(self.level.options.nominal)] = False
        node, feature = np.divmod(numeric.ravel().nonzero()[0], self.table.D)
        counts = np.bincount(node, minlength=len(numeric))
        lanes = np.full((counts.max(initial=1), len(numeric)), self.table.D)
        lanes[np.arange(len(node)) - offsets(counts).take(node), node] = feature
        return lanes

    def floor(self, node: Ints, merit: Floats) -> Floats:
        """A candidate below this is worse than one of that merit. NaN gives NaN."""
        return merit - self.screen.slack(node, merit)

    def everything(self, nodes: range) -> Iterator[Candidates]:
        """All that leave enough rows in these nodes."""
        yield from self._nominal(nodes)
        for cuts in all_cuts(self.table, self.level, nodes, self._lanes, boundaries_only=False):
            yield cuts.candidates(self.screen.merits(cuts), np.arange(len(cuts.nl)))

    def contenders(self, bar: Floats, by_feature: bool) -> tuple[Candidates, Mask]:
        """Those that may be the best of their feature, and no worse than their node's bar.

        A bar is a merit, or NaN for none. Unless `by_feature`, each rises to the highest merit
        of its node as the scan goes on. Also returns which features have a candidate that the
        screen can vouch for, as (nodes, D).
        """
        level, nodes = self.level, range(len(self.level))
        parts = [NONE, *self._nominal(nodes)] if level.options.nominal else []
        vouched = np.zeros(self.competing.shape, bool)
        for part in parts:
            vouched[part.node, part.feature] = ~np.isnan(part.merit)
            if not by_feature:
                np.fmax.at(bar, part.node, part.merit)
        boundaries_only = self.screen.concave and level.counts.n_classes.min(initial=2) > 1
        for cuts in all_cuts(self.table, self.level, nodes, self._lanes, boundaries_only):
            merit, segment = self.screen.merits(cuts), cuts.counts.nonzero()[0]
            top = np.fmax.reduceat(merit, cuts.first.take(segment))
            node = cuts.node.take(segment)
            if by_feature:
                vouched[node, cuts.feature.take(segment)] = ~np.isnan(top)
            else:
                np.fmax.at(bar, node, top)
            floor = self.floor(node, np.fmax(top, bar.take(node)))
            loses = merit < floor.repeat(cuts.counts.take(segment))  # never so for NaN
            parts.append(cuts.candidates(merit, (~loses).nonzero()[0]))
        found = Candidates.join(parts)
        if len(parts) > 1:  # a bar may have risen since
            loses = found.merit < self.floor(found.node, bar.take(found.node))
            found = found[(~loses).nonzero()[0]]
        return found.in_tie_order(self.table.D), vouched

    def _nominal(self, nodes: range) -> Iterator[Candidates]:
        level = self.level
        for j in level.options.nominal:
            entries = slice(level.bounds[nodes.start], level.bounds[nodes.stop])
            own = self.competing[:, j].take(level.node[entries]).nonzero()[0] + entries.start
            n_values = self.table.greatest + 1
            keys = level.node[own] * n_values + self.table.ranks[level.row[own], j]
            keys, child, n_rows = np.unique(keys, return_inverse=True, return_counts=True)
            weight, node = level.weight[own], keys // n_values
            children = Counts.tally(child, level.label[own], weight, len(keys), level.n_labels)
            first = run_starts(node)
            merit = self.screen.nominal_merits(children, first)
            legal = np.minimum.reduceat(n_rows, first) >= level.options.min_samples_leaf
            legal &= run_lengths(first, len(node)) > 1
            feature, nl = np.full(len(first), j), np.zeros_like(first)
            no_value = np.zeros(len(first))
            yield Candidates(node[first], feature, no_value, no_value, nl, merit)[legal]
