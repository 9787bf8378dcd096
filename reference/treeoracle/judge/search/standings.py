"""How the best candidate of each feature compares with each node's own split, exactly."""

from enum import IntEnum

import numpy as np

from ...exact.arrays import Ints, Mask
from ...model.comparisons import merges
from ...model.conventions import Conventions
from .candidates import Candidates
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


class Standings:
    """Of the wanted nodes, whose parents are all wanted too. Tables here are (nodes, D).

    Given `conventions`, it also notes which nodes hold values that these take for equal.
    """

    def __init__(self, search: Search, wanted: Ints, conventions: Conventions | None) -> None:
        self.search = search
        n = len(search.walk.shape)
        D = len(search.columns.first_column)
        self.table = np.zeros((n, D), np.int8)
        # The best score of a feature lies between these.
        self.low = np.full((n, D), np.inf)
        self.high = np.full((n, D), np.inf)
        self.is_listed = np.zeros(n, bool)  # was its own split found among the candidates?
        self.is_first = np.ones(n, bool)  # and has its feature no earlier one with that score?
        self.is_blurred = np.zeros(n, bool)  # does it hold values that are taken for equal?
        value = search.columns.value
        may_merge = (
            conventions
            and (merges(conventions, value[:-1], value[1:]) & (value[:-1] < value[1:])).any()
        )
        for found in search.candidates(nested_layers(search.walk, wanted)):
            self._add(found)
            if may_merge and conventions:
                gaps = value.take(found.below), value.take(found.above)
                self.is_blurred[found.node[merges(conventions, *gaps) & (gaps[0] < gaps[1])]] = True

        own = search.own
        has_own = own.is_legal[:, None]
        is_usable = self.low < np.inf
        is_better = has_own & (self.high < own.low[:, None])
        if len(others := wanted[~own.is_legal[wanted]]):
            _, most = search.gain_range(others[:, None], self.low[others], self.high[others])
            is_better[others] = most > (
                -np.inf if search.options.min_gain is None else search.options.min_gain
            )
        np.maximum(self.table, is_usable * np.int8(Standing.WORSE), out=self.table)
        np.maximum(self.table, is_better * np.int8(Standing.BETTER), out=self.table)

    def _add(self, found: Candidates) -> None:
        """Floats settle all candidates but those whose range meets that of the node's own split."""
        search = self.search
        own = search.own
        table = self.table.ravel()
        cell = found.node * self.table.shape[1] + search.columns.feature.take(found.below)
        np.maximum.at(table, cell, np.int8(Standing.ILLEGAL))
        np.minimum.at(self.low.ravel(), cell, found.low)
        np.minimum.at(self.high.ravel(), cell, found.high)

        own_high = np.where(own.is_legal, own.high, np.nan)
        close = np.flatnonzero(found.low <= own_high.take(found.node))
        is_open = self.high.take(cell[close]) >= own.low[found.node[close]]
        close = close[is_open & (found.low[close] < np.inf)]
        rivals = found.take(close)
        owns = own.take(rivals.node)
        sign = signs(search, rivals, owns)
        np.maximum.at(table, cell[close], (Standing.TIED - sign).astype(np.int8))
        self._note_the_order(rivals, owns, sign == 0)

    def _note_the_order(self, rivals: Candidates, owns: Candidates, is_tied: Mask) -> None:
        """Among the ties on a split's own feature are the split itself, and any that come before."""
        search = self.search
        feature = search.columns.feature
        is_tied &= feature[rivals.below] == feature[owns.below]
        is_same = is_tied & (rivals.below == owns.below)
        is_earlier = is_tied & (rivals.below < owns.below)
        if search.options.nominal and not search.options.is_multiway:  # [subset.candidates]
            for i in np.flatnonzero(is_same & (owns.listing > 0)).tolist():
                rival, own = (getattr(search.test(each, i), "left", ()) for each in (rivals, owns))
                is_same[i] = rival == own
                is_earlier[i] = rival < own
        self.is_listed[rivals.node[is_same]] = True
        self.is_first[rivals.node[is_earlier]] = False
