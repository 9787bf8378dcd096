"""The candidates of a level with their merits, less those that provably lose."""

from collections.abc import Iterator

import numpy as np

from ..model.counts import Counts
from ..model.levels import Level
from ..model.shape import offsets
from ..spec.arrays import Floats, Ints, Mask
from .candidates import Candidates, run_lengths, run_starts
from .cuts import Cuts, Layout, all_cuts
from .screens import screen_for
from .table import Table


class Scan:
    """The candidates of a level's competing features. None stands for all features."""

    def __init__(self, table: Table, level: Level, competing: Mask | None) -> None:
        self.table, self.level = table, level.grouped()
        self.screen, self._layout = screen_for(self.level), Layout(table, self.level)
        self.competing = np.ones((len(level), table.D), bool) if competing is None else competing
        self._lanes = None if competing is None and not level.options.nominal else self._as_lanes()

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

    def everything(self, nodes: slice) -> Iterator[Candidates]:
        """All that leave enough rows in these nodes."""
        yield from self._nominal(nodes)
        for cuts in all_cuts(self._layout, nodes, self._lanes, boundaries_only=False):
            yield _chosen(cuts, self.screen.merits(cuts), slice(None))

    def contenders(self, bar: Floats, by_feature: bool) -> tuple[Candidates, Mask]:
        """Those that may be the best of their feature, and no worse than their node's bar.

        A bar is a merit, or NaN for none. Unless `by_feature`, each rises to the highest merit
        of its node as the scan goes on. Also returns which features have a candidate that the
        screen can vouch for, as (nodes, D).
        """
        level, nodes = self.level, slice(0, len(self.level))
        parts = list(self._nominal(nodes))
        vouched = np.zeros(self.competing.shape, bool)
        for part in parts:
            vouched[part.node, part.feature] = ~np.isnan(part.merit)
            if not by_feature:
                np.fmax.at(bar, part.node, part.merit)
        # Under a limit on leaves, the cut that would beat an inner one may be illegal.
        boundaries_only = self.screen.concave and level.options.min_samples_leaf == 1
        boundaries_only &= bool(level.counts.n_classes.min(initial=2) > 1)
        for cuts in all_cuts(self._layout, nodes, self._lanes, boundaries_only):
            merit, starts = self.screen.merits(cuts), run_starts(cuts.segment)
            segment, top = cuts.segment.take(starts), np.fmax.reduceat(merit, starts)
            node = cuts.node.take(segment)
            if by_feature:
                vouched[node, cuts.feature.take(segment)] = ~np.isnan(top)
            else:
                np.fmax.at(bar, node, top)
            floor = self.floor(node, np.fmax(top, bar.take(node)))
            loses = merit < floor.repeat(run_lengths(starts, len(merit)))  # never so for NaN
            parts.append(_chosen(cuts, merit, (~loses).nonzero()[0]))
        found = Candidates.join(parts)
        order = found.tie_order(self.table.D)
        loses = found.merit < self.floor(found.node, bar.take(found.node))
        return found[order[~loses.take(order)]], vouched

    def _nominal(self, nodes: slice) -> Iterator[Candidates]:
        level, entries = self.level, slice(*self.level.bounds[[nodes.start, nodes.stop]])
        for j in level.options.nominal:
            own = self.competing[:, j].take(level.node[entries]).nonzero()[0] + entries.start
            n_values = int(self.table.n_values[j])
            keys = level.node[own] * n_values + self.table.ranks[level.row[own], j]
            keys, child, n_rows = np.unique(keys, return_inverse=True, return_counts=True)
            weight, node = level.weight[own], keys // n_values
            children = Counts.tally(child, level.label[own], weight, len(keys), level.n_labels)
            first = run_starts(node)
            merit = self.screen.nominal_merits(node, children, first)
            legal = np.minimum.reduceat(n_rows, first) >= level.options.min_samples_leaf
            legal &= run_lengths(first, len(node)) > 1
            zeros = np.zeros(len(first), np.int64)
            yield Candidates(node[first], zeros + j, zeros + 0.0, zeros + 0.0, zeros, merit)[legal]


def _chosen(cuts: Cuts, merit: Floats, chosen: Ints | slice) -> Candidates:
    segment = cuts.segment[chosen]
    node, feature = cuts.node.take(segment), cuts.feature.take(segment)
    return Candidates(node, feature, *cuts.gaps(chosen), cuts.nl[chosen], merit[chosen])
