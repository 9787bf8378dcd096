"""The rule where only the number of each node's features is known: `features_unknown`."""

from functools import cached_property

import numpy as np

from ...exact.arrays import Ints
from ...model.comparisons import merges
from ...model.conventions import Conventions
from ..rulings import Marks, by_convention
from ..search.candidates import Candidates
from ..search.search import Search
from ..search.standings import Standing, Standings
from .examination import leaf_rule, some_draw_explains
from .nodes import NodeRulings


class WatchfulStandings(Standings):
    """They also note the nodes that hold values which the conventions take for equal."""

    def __init__(self, search: Search, wanted: Ints, conventions: Conventions) -> None:
        value = search.columns.value
        self.conventions = conventions
        self.may_blur = (
            merges(conventions, value[:-1], value[1:]) & (value[:-1] < value[1:])
        ).any()
        self.is_blurred = np.zeros(len(search.walk.shape), bool)
        super().__init__(search, wanted)

    def add(self, found: Candidates) -> None:
        super().add(found)
        if self.may_blur:
            below = self.search.columns.value.take(found.below)
            above = self.search.columns.value.take(found.above)
            is_blurred = merges(self.conventions, below, above) & (below < above)
            self.is_blurred[found.node[is_blurred]] = True


class UnknownDrawRulings(NodeRulings):
    """A better feature is no objection if some draw could have left out all the better ones."""

    @cached_property
    def standings(self) -> WatchfulStandings:
        wanted = np.flatnonzero(self.is_open)
        return WatchfulStandings(self.batch.search, wanted, self.batch.conventions)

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
