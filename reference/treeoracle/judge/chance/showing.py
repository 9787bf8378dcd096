"""What the nodes of a batch show of the features that they drew, where no seed gives those."""

import numpy as np

from ...exact.arrays import Floats, Mask
from ..rule.nodes import NodeRulings
from ..rule.unknown_draws import WatchfulStandings
from ..search.standings import Standing, count


class Showing:
    """Arrays have an item for each of `nodes`, and tables are (nodes, D).

    A bet is fair only if it is placed before the node draws. So the choice of `nodes`, and the
    attributes down to `is_sure`, depend on nothing but a node's rows and the nodes above it.

    `rounding` has, for each node of the batch, how far the build's gains may be off.
    """

    def __init__(
        self, rulings: NodeRulings, standings: WatchfulStandings, rounding: Floats
    ) -> None:
        self.rulings = rulings
        self.walk = walk = rulings.walk
        self.options = rulings.options
        search = standings.search
        self._rounding = rounding
        own = search.own
        self._least_own, self._most_own = search.gains.range(own.node, own.low, own.high)
        self.nodes = nodes = np.flatnonzero(self._is_seen())
        self.is_leaf = rulings.is_leaf[nodes]
        table = standings.table[nodes]
        low = standings.low[nodes]

        # Each feature's best gain, which may be out by `room` to us or to the build.
        least, self.gain = search.gains.range(nodes[:, None], low, low)
        widths = np.nan_to_num(self.gain - least, posinf=0).max(axis=1, initial=0)
        self.room = (self._rounding[nodes] + 2 * widths)[:, None]
        self.n_varying = count(table >= Standing.ILLEGAL.value)
        self.is_usable = table >= Standing.WORSE.value
        # A feature is *clear* if the build sees its best candidate.
        self.is_clear = self.is_usable & ~self._is_blurred(standings, low)
        # It is *sure* if a node that drew it cannot have stayed a leaf, were there room for more.
        self.is_sure = self.is_clear & self._gains_more(self._floor()[nodes])

        # The outcome. A feature is *passed over* if it was surely not drawn.
        self.is_chosen = np.arange(table.shape[1]) == walk.shape.feature[nodes, None]
        self.is_chosen[self.is_leaf] = False
        self.is_tied = self.is_clear & (table == Standing.TIED.value)
        self.is_better = self.is_clear & (table == Standing.BETTER.value)
        is_near = self.gain < self._most_own[nodes, None] + self.room
        self.is_passed_over = self.is_better & ~is_near & own.is_legal[nodes, None]
        is_full, bar = self._best_first()
        self.lacked_room = self.is_leaf & is_full[nodes]
        at_leaves = self.is_sure & self._gains_more(bar[nodes])
        self.is_passed_over[self.is_leaf] = at_leaves[self.is_leaf]

    def _is_seen(self) -> Mask:
        """The nodes that drew, and that no later draw can have taken away.

        `ccp_alpha` cuts no split that gains more than alpha per added leaf, below others that do.
        A node that has failed is left out, since a second finding would add nothing.
        """
        rulings = self.rulings
        is_seen = rulings.is_open & ~rulings.is_stopped
        is_seen[[*rulings.faulty]] = False
        if alpha := self.options.ccp_alpha:
            worth = self._least_own - self._rounding - alpha * (self.walk.shape.fan - 1)
            is_seen &= self._is_below(worth > 0)
        return np.asarray(is_seen)

    def _is_below(self, is_strong: Mask) -> Mask:
        """For each node of the batch: are all the splits above it strong?"""
        is_below = np.ones(len(is_strong), bool)
        for nodes in self.walk.generations[1:]:
            parents = self.walk.parent[nodes]
            is_below[nodes] = is_below[parents] & is_strong[parents]
        return is_below

    def _is_blurred(self, standings: WatchfulStandings, low: Floats) -> Mask:
        """May a convention hide the feature's best candidate?"""
        hidden_low = standings.hidden_low[self.nodes]
        is_blurred = np.zeros(low.shape, bool)
        if standings.may_hide:
            _, gain = standings.search.gains.range(self.nodes[:, None], hidden_low, hidden_low)
            is_blurred = gain >= self.gain - self.room
        if standings.conventions.ordered_subsets:
            is_blurred[:, [*self.options.nominal]] = True
        return is_blurred

    def _gains_more(self, bar: Floats) -> Mask:
        """Which features must the build have found to gain more than each node's bar?"""
        is_known = self.gain < np.inf
        gains_more = is_known & (self.gain > bar[:, None] + self.room)
        return np.asarray(gains_more | (bar[:, None] == -np.inf))

    def _floor(self) -> Floats:
        """For each node of the batch, the greatest gain that lets it stay a leaf."""
        options = self.options
        conventions = self.rulings.batch.conventions
        floor = max(options.min_gain or 0, conventions.least_gain, options.ccp_alpha)
        floor += conventions.least_impurity  # no gain exceeds the node's impurity
        needs_a_gain = floor or options.min_gain is not None
        if not (needs_a_gain or conventions.zero_gain_optional or conventions.cancellation):
            floor = -np.inf
        if options.prunes and options.has_wide_splits:
            floor = np.inf  # a wide split may be passed over, whatever it gains
        return np.full(len(self.walk.shape), floor)

    def _best_first(self) -> tuple[Mask, Floats]:
        """For each node of the batch: may its tree have run out of leaves, and if it is a leaf,
        how much can it then have offered?

        A leaf whose splits above are all stronger than the tree's weakest was waiting when that
        one was made [growth.best_first]. So it offered no more.
        """
        walk = self.walk
        most = self.options.max_leaf_nodes or np.inf
        if self.options.ccp_alpha:  # then the leaves that were spent are not known
            is_full = (walk.roots.n_rows > most)[walk.root]
            return is_full, np.where(is_full, np.inf, -np.inf)
        is_leaf = walk.shape.is_leaf
        is_full = walk.is_full
        if not is_full.any():
            return is_full, np.full(len(is_full), -np.inf)
        weakest = np.full(len(walk.roots.node), np.inf)
        np.fmin.at(weakest, walk.root[~is_leaf], (self._most_own + self._rounding)[~is_leaf])
        bar = weakest[walk.root]
        bar[~self._is_below(self._least_own - self._rounding > bar)] = np.inf
        return is_full, np.where(is_full, bar, -np.inf)
