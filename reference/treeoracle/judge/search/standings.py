"""How the best candidate of each feature compares with each node's own split, exactly."""

from enum import IntEnum

import numpy as np

from ...exact.arrays import Ints, Mask
from .candidates import Candidates
from .nominal import subset_order
from .runs import nested_layers
from .search import Search
from .ties import signs


class Standing(IntEnum):
    """In a node without a legal split of its own, a feature is BETTER if it may gain enough."""

    CONSTANT = 0
    ILLEGAL = 1  # it varies, but has no legal candidate
    WORSE = 2
    TIED = 3
    BETTER = 4


def count(features: Mask) -> Ints:
    """How many are true along the last axis. `sum` is slow on short rows."""
    return np.asarray(np.einsum("...j->...", features, dtype=np.int64))


class Standings:
    """Of the wanted nodes, whose parents are all wanted too. Tables here are (nodes, D).

    A candidate whose range of scores starts above that of the node's own split is worse, and one
    whose range ends below it is better. Any other is set against the split in exact arithmetic.
    """

    def __init__(self, search: Search, wanted: Ints) -> None:
        self.search = search
        n = len(search.walk.shape)
        D = len(search.columns.first_column)
        self.table = np.zeros((n, D), np.int8)
        # The best score of a feature lies between these. `low` is NaN until it has a candidate.
        self.low = np.full((n, D), np.nan)
        self.high = np.full((n, D), np.inf)
        self.is_listed = np.zeros(n, bool)  # was its own split found among the candidates?
        self.is_first = np.ones(n, bool)  # and has its feature no earlier one with that score?
        own = search.own
        self._ceiling = np.minimum(own.high, np.finfo(float).max)  # all illegal ones start above
        for found in search.candidates(nested_layers(search.walk, wanted)):
            self.add(found)

        varies = ~np.isnan(self.low)
        self.low[~varies] = np.inf
        is_usable = self.low < np.inf
        is_better = self.high < own.low[:, None]
        others = np.flatnonzero(~own.is_legal)
        is_better[others] = is_usable[others]
        if search.options.min_gain is not None:
            _, most = search.gains.range(others[:, None], self.low[others], self.high[others])
            is_better[others] = most > search.options.min_gain
        self._at_least(varies, Standing.ILLEGAL)
        self._at_least(is_usable, Standing.WORSE)
        self._at_least(is_better, Standing.BETTER)

    def _at_least(self, cells: Mask, standing: Standing) -> None:
        np.maximum(self.table, cells * np.int8(standing), out=self.table)

    def add(self, found: Candidates) -> None:
        """A *cell* is one feature in one node. Once it is surely better, its ties do not matter."""
        own = self.search.own
        cell = found.node * self.table.shape[1] + found.feature
        np.fmin.at(self.low.ravel(), cell, found.low)
        close = np.flatnonzero(found.low <= self._ceiling.take(found.node))
        node = found.node.take(close)
        cell = cell.take(close)
        np.minimum.at(self.high.ravel(), cell, found.high.take(close))
        is_open = own.is_legal.take(node) & (self.high.take(cell) >= own.low.take(node))
        rivals = found.take(close[is_open])
        owns = own.take(rivals.node)
        sign = signs(self.search, rivals, owns)
        np.maximum.at(self.table.ravel(), cell[is_open], (Standing.TIED - sign).astype(np.int8))

        # Among the ties on a split's own feature are the split itself, and any that come before.
        is_tied = (sign == 0) & (rivals.feature == owns.feature)
        order = np.sign(rivals.below - owns.below)
        if self.search.options.nominal:
            order += subset_order(self.search, rivals, owns, is_tied)
        self.is_listed[rivals.node[is_tied & (order == 0)]] = True
        self.is_first[rivals.node[is_tied & (order < 0)]] = False
