"""The rule where only the number of each node's features is known: `features_unknown`."""

from functools import cached_property

import numpy as np

from ...exact.arrays import Mask
from ...model.comparisons import merges
from ...model.conventions import Conventions
from ..rulings import Marks, by_convention
from ..search.candidates import Candidates
from ..search.search import Search
from ..search.standings import Standing, Standings
from .examination import leaf_rule, some_draw_explains
from .nodes import NodeRulings


class WatchfulStandings(Standings):
    """They also note each feature's best score among the cuts that the conventions hide."""

    def __init__(self, search: Search, is_wanted: Mask, conventions: Conventions) -> None:
        value = search.columns.value
        self.conventions = conventions
        self.may_hide = (merges(conventions, value[:-1], value[1:]) & (np.diff(value) > 0)).any()
        self.hidden_low = np.full((len(is_wanted), len(search.columns.first_column)), np.inf)
        super().__init__(search, np.flatnonzero(is_wanted))

    def add(self, found: Candidates) -> None:
        super().add(found)
        if self.may_hide:
            value = self.search.columns.value
            is_hidden = merges(self.conventions, value.take(found.below), value.take(found.above))
            hidden = found.take(np.flatnonzero(is_hidden & (found.below < found.above)))
            np.minimum.at(self.hidden_low, (hidden.node, hidden.feature), hidden.low)


class UnknownDrawRulings(NodeRulings):
    """A better feature is no objection if some draw could have left out all the better ones."""

    @cached_property
    def standings(self) -> WatchfulStandings:
        return WatchfulStandings(self.batch.search, self.is_open, self.batch.conventions)

    def plain_marks(self) -> Marks:
        conventions = self.batch.conventions
        table = self.table
        # Such a build may spend a draw on a feature that has no candidate.
        draws_any = np.where(self.is_leaf, conventions.features_unknown, conventions.own_draws)
        is_lucky = self.draws.unknown & some_draw_explains(
            harmless=table != Standing.BETTER.value,
            drawable=(table >= Standing.WORSE.value) | draws_any[:, None],
            ends_the_draw=table != Standing.CONSTANT.value,
            D_try=self.options.features_to_try(table.shape[1]),
        )
        is_split = self.is_best_on_its_feature & self.has_better
        is_leaf = self.leaves_with_a_split & ~self.is_pruned & (not conventions.pruned)
        return [
            *super().plain_marks(),
            (is_lucky & is_split, by_convention("features_unknown", "split.best")),
            (is_lucky & is_leaf, by_convention("features_unknown", leaf_rule(self.options))),
        ]
