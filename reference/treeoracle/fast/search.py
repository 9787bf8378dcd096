"""Exact answers about the candidates of a level: screen in floating point, then ask `spec`."""

import numpy as np

from ..model.levels import Level
from ..model.proposals import Comparison, Ranking, Standing
from ..spec.arrays import Floats, Ints, Mask
from .candidates import NONE, Candidates, run_lengths, run_starts
from .exact import Scores
from .scan import Scan
from .screens import screen_for
from .table import Table, per_block

__all__ = ["Search", "Table", "usable_features"]


class Search:
    """`competing` is (nodes, D), or None if all features compete. No node may be empty."""

    def __init__(self, table: Table, level: Level, competing: Mask | None = None) -> None:
        self.scan = Scan(table, level, competing)
        self.table, self.level, self.scores = table, self.scan.level, Scores(self.scan.screen)
        self._listed, self._all = range(0), NONE

    def best(self) -> Candidates:
        """The split that `spec` gives each node that does not stay a leaf."""
        found, _ = self.scan.contenders(np.full(len(self.level), np.nan), by_feature=False)
        found = self.scores.legal(found)
        winners = run_starts(found.node)
        if len(winners) < len(found):
            self._settle(found, winners)
            found = found[winners]
        return (
            found if self.level.options.min_gain is None else found[self.scores.gain_enough(found)]
        )

    def _settle(self, found: Candidates, winners: Ints) -> None:
        """Replace each node's first contender by the first of its best [ties.first]."""
        place = np.arange(len(winners)).repeat(run_lengths(winners, len(found)))
        rivals = (~self.scores.surely_tied(found, found[winners.take(place)])).nonzero()[0]
        if len(rivals) == 0:
            return
        contested = place[rivals[run_starts(place[rivals])]]
        groups = self.scores.groups(found[np.concatenate((winners[contested], rivals))]).tolist()
        leading = dict(zip(contested.tolist(), groups, strict=False))
        challenges = rivals.tolist(), place[rivals].tolist(), groups[len(contested) :]
        for rival, i, group in zip(*challenges, strict=True):
            if self.scores.sign(group, leading[i]) > 0:
                winners[i], leading[i] = rival, group

    def compare(self, feature: Ints, below: Floats) -> Comparison:
        """`feature` is that of each node's own split, or -1. It sends x <= `below` left."""
        own, n_nodes = self._own_splits(feature, below), len(self.level)
        bar, own_index = np.full(n_nodes, np.nan), np.full(n_nodes, -1)
        bar[own.node], own_index[own.node] = own.merit, np.arange(len(own))
        found, vouched = self.scan.contenders(bar, by_feature=True)
        found = self.scores.legal(found)

        has_own = own_index.take(found.node) >= 0
        rivals, against_leaf = found[has_own], found[~has_own]
        theirs = own[own_index.take(rivals.node)]
        signs = self._signs(rivals, theirs)

        standing = vouched * Standing.WORSE.value
        for outcome, holders in (
            (Standing.WORSE, found[np.isnan(found.merit)]),
            (Standing.TIED, rivals[signs == 0]),
            (Standing.BETTER, rivals[signs > 0]),
            (Standing.BETTER, against_leaf[self.scores.gain_enough(against_leaf)]),
        ):
            standing[holders.node, holders.feature] = outcome.value
        is_first, gains_enough = own_index >= 0, np.zeros(n_nodes, bool)
        ahead = (signs > 0) | ((signs == 0) & (rivals.nl < theirs.nl))
        is_first[rivals.node[ahead & (rivals.feature == theirs.feature)]] = False
        gains_enough[own.node] = self.scores.gain_enough(own)
        return Comparison(standing, is_first, gains_enough)

    def _own_splits(self, feature: Ints, below: Floats) -> Candidates:
        """Those that are legal candidates."""
        chosen = self.scan.competing & (np.arange(self.table.D) == feature[:, None])
        parts = []
        for part in Scan(self.table, self.level, chosen).everything(range(len(self.level))):
            value = below.take(part.node)
            parts.append(part[part.is_nominal | ((part.below <= value) & (value < part.above))])
        return self.scores.legal(Candidates.join(parts))

    def _signs(self, these: Candidates, those: Candidates) -> Ints:
        """`Scores.sign` for pairs, of which the screen cannot show the first to be worse."""
        better = those.merit < self.scan.floor(these.node, these.merit)
        signs = better.astype(np.int64)
        unsure = (~better & ~self.scores.surely_tied(these, those)).nonzero()[0]
        if len(unsure):
            starts = run_starts(those.node[unsure])
            others = self.scores.groups(those[unsure[starts]]).repeat(
                run_lengths(starts, len(unsure))
            )
            groups = self.scores.groups(these[unsure])
            signs[unsure] = list(map(self.scores.sign, groups.tolist(), others.tolist()))
        return signs

    def ranking(self, i: int) -> Ranking:
        if i not in self._listed:  # a small node's neighbours come at little extra cost
            bounds, D = self.level.bounds, self.table.D
            stop = int(bounds.searchsorted(bounds[i] + per_block(16 * D))) - 1
            self._listed = range(i, max(i + 1, stop))
            self._all = Candidates.join(list(self.scan.everything(self._listed))).in_tie_order(D)
        found = self._all[slice(*self._all.node.searchsorted([i, i + 1]))]
        slack = np.fmax.reduce(self.scan.screen.slack(found.node, found.merit), initial=0.0)
        return Ranking(found.feature, found.below, found.above, found.merit, float(slack))


def usable_features(table: Table, level: Level) -> Mask:
    """(nodes, D): which features have a legal candidate in which node."""
    level = level.grouped()
    usable, least = table.varies(level.row, level.bounds), level.options.min_samples_leaf
    # Two values make a legal candidate, unless a limit on leaves or the criterion forbids it.
    unsure = np.full(table.D, not screen_for(level).symmetric)
    if least > 1:
        usable &= (level.sizes >= 2 * least)[:, None]
        unsure |= table.has_repeats
        unsure[list(level.options.nominal)] = True
    if unsure.any():
        search = Search(table, level, usable & unsure)
        found, vouched = search.scan.contenders(np.full(len(level), np.nan), by_feature=True)
        found = search.scores.legal(found[~vouched[found.node, found.feature]])
        vouched[found.node, found.feature] = True
        usable &= vouched | ~unsure
    return usable
