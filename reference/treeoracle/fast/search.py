"""Exact answers about the candidates of a level: screen in floating point, then ask `spec`."""

from collections.abc import Iterator
from dataclasses import replace

import numpy as np

from ..exact.arrays import Ints, Mask
from ..model.proposals import Comparison, Ranking, Standing
from ..model.shape import Kind, Shape
from ..model.subtrees import with_leaves
from .candidates import Candidates, run_lengths, run_starts
from .exact import scores_for
from .levels import Level
from .runs import Runs
from .scan import Scan
from .screens.screen import ILLEGAL
from .table import Table, batches


class Search:
    """`competing` is (nodes, D), or None if all features compete. No node may be empty."""

    def __init__(
        self, table: Table, level: Level, competing: Mask | None = None, runs: Runs | None = None
    ) -> None:
        self.scan = Scan(table, level, competing, runs)
        self.table, self.level = table, self.scan.level
        self.scores = scores_for(self.scan.screen, self.scan.children)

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
        rivals = (place[1:] == place[:-1]).nonzero()[0] + 1
        tied = self.scores.surely_tied(found, rivals, winners.take(place.take(rivals)))
        if tied.all():
            return
        is_open = np.zeros(len(found), bool)
        is_open[rivals[~tied]] = is_open[winners.take(place.take(rivals[~tied]))] = True
        chosen = is_open.nonzero()[0]
        keys, starts = self.scores.keys(found[chosen]), run_starts(place.take(chosen))
        with np.errstate(all="ignore"):  # numpy would report what floats do inside a comparison
            lowest = np.minimum.reduceat(keys, starts).repeat(run_lengths(starts, len(chosen)))
            best = chosen[keys == lowest]
        first = best.take(run_starts(place.take(best)))
        winners[place.take(first)] = first

    def compare(self, own_splits: Shape) -> Comparison:
        """Each node's own split against its rivals, as `ExactSearch.compare` takes and gives it."""
        (own, found, vouched), n_nodes = self._own_and_rivals(own_splits), len(self.level)
        self._compared, own_index = found, np.full(n_nodes, -1)
        own_index[own.node] = np.arange(len(own))

        has_own = own_index.take(found.node) >= 0
        rivals, against_leaf = found[has_own.nonzero()[0]], found[(~has_own).nonzero()[0]]
        theirs = own_index.take(rivals.node)
        signs = self._signs(Candidates.join([rivals, own]), theirs + len(rivals))

        standing = vouched * Standing.WORSE.value
        for outcome, some, holds in (
            (Standing.WORSE, found, np.isnan(found.merit)),
            (Standing.TIED, rivals, signs == 0),
            (Standing.BETTER, rivals, signs > 0),
            (Standing.BETTER, against_leaf, self.scores.gain_enough(against_leaf)),
        ):
            standing[some.node[holds], some.feature[holds]] = outcome.value
        is_first, gains_enough = own_index >= 0, np.zeros(n_nodes, bool)
        ahead = (signs > 0) | ((signs == 0) & (rivals.place < own.place.take(theirs)))
        is_first[rivals.node[ahead & (rivals.feature == own.feature.take(theirs))]] = False
        gains_enough[own.node] = self.scores.gain_enough(own)
        return Comparison(standing, is_first, gains_enough)

    def leaders(self) -> Mask:
        """After `compare`, (nodes, D): the features that may have a node's best candidate."""
        found, top = self._compared, np.full(len(self.level), np.nan)
        np.fmax.at(top, found.node, found.merit)
        leads = ~(found.merit < self.scan.floor(found.node, top.take(found.node)))
        leaders = np.zeros_like(self.scan.competing)
        leaders[found.node[leads], found.feature[leads]] = True
        return leaders

    def _own_and_rivals(self, splits: Shape) -> tuple[Candidates, Candidates, Mask]:
        """The splits that are legal, and `Scan.contenders` with their merits for bars.

        A right cut is among the best of its feature, so one scan finds it and its rivals.
        """
        scan, bar = self.scan, np.full(len(splits), np.nan)
        feature = np.where(splits.kind == Kind.AT_MOST.value, splits.feature, -1)
        found, vouched = scan.contenders(bar, by_feature=True, leading=feature)
        own = found[(found.feature == feature.take(found.node)).nonzero()[0]]
        same = own.missing_left == splits.sends_missing_left.take(own.node)
        same &= own.below == splits.threshold.take(own.node)
        same &= (own.merit >= bar.take(own.node)) | np.isnan(bar.take(own.node))
        own, missed = self.scores.legal(own[same.nonzero()[0]]), ~splits.is_leaf
        missed[own.node] = False
        if missed.any():
            own = Candidates.join([own, self._own(with_leaves(splits, missed))])
        again, bar = missed & ~np.isnan(bar), np.full(len(splits), np.nan)
        bar[own.node] = own.merit
        if again.any():  # their bars were too high
            more, _ = scan.only(scan.competing & again[:, None]).contenders(bar, by_feature=True)
            parts = found[~again.take(found.node)], more[again.take(more.node)]
            found = Candidates.join(parts).in_tie_order(self.table.D)
        loses = found.merit < scan.floor(found.node, bar.take(found.node))
        return own, self.scores.legal(found[~loses] if loses.any() else found), vouched

    def _own(self, splits: Shape) -> Candidates:
        """Those that are legal candidates."""
        feature = np.where(splits.is_leaf | (splits.kind == Kind.ONE_OF.value), -1, splits.feature)
        chosen = self.scan.competing & (np.arange(self.table.D) == feature[:, None])
        found = Candidates.join(
            [*self.scan.only(chosen).at(splits.threshold), *self.scan.subsets.own(splits)]
        )
        same = found.is_nominal | (found.missing_left == splits.sends_missing_left.take(found.node))
        return self.scores.legal(found if same.all() else found[same])

    def _signs(self, found: Candidates, others: Ints) -> Ints:
        """1, 0 or -1 for each of the first candidates that is better than another, tied or worse.

        The screen must not be able to show that it is worse.
        """
        node, merit = found.node[: len(others)], found.merit[: len(others)]
        signs = (found.merit.take(others) < self.scan.floor(node, merit)).astype(np.int64)
        unsure = (signs == 0).nonzero()[0]
        unsure = unsure[~self.scores.surely_tied(found, unsure, others.take(unsure))]
        if len(unsure):
            starts = run_starts(node.take(unsure))
            keys = self.scores.keys(found[np.append(unsure, others.take(unsure.take(starts)))])
            these, those = keys[: len(unsure)], keys[len(unsure) :]
            those = those.repeat(run_lengths(starts, len(unsure)))
            with np.errstate(all="ignore"):
                signs[unsure] = (these < those).astype(np.int64) - (these > those)
        return signs

    def ranking(self, i: int) -> Ranking:
        return next(self.rankings(np.array([i])))

    def rankings(self, nodes: Ints, features: Mask | None = None) -> Iterator[Ranking]:
        """Those of some nodes, in turn. Small ones are listed together.

        `features` is (nodes of the level, D), for a caller that wants fewer than compete.
        """
        table, features = self.table, self.scan.competing if features is None else features
        for part in batches(self.level.sizes.take(nodes) * features[nodes].sum(axis=1).clip(1)):
            scan = Scan(table, self.level.take(nodes[part]), features[nodes[part]])
            n_nodes = len(scan.level)
            parts = [*scan.everything(), *scan.subsets.everything()]
            found = Candidates.join(parts).in_tie_order(table.D)
            found = replace(found, merit=np.where(found.merit == ILLEGAL, np.nan, found.merit))
            slack = np.zeros(n_nodes)
            np.fmax.at(slack, found.node, scan.screen.slack(found.node, found.merit))
            bounds = found.node.searchsorted(np.arange(n_nodes + 1))
            for i in range(n_nodes):
                own = found[bounds[i] : bounds[i + 1]]
                fields = own.feature, own.below, own.above, own.merit
                places = (own.place * own.is_nominal).tolist() if scan.subsets.listed else []
                subsets = {c: scan.subsets.listed[k - 1] for c, k in enumerate(places) if k}
                yield Ranking(*fields, slack.item(i), own.missing_left, subsets)
