"""The rule for all the nodes of a batch at once, as far as it needs no allowance.

A *mark* is a ruling with a mask of the nodes that it applies to. A node passes here only if it has
a mark for its choice, and no mark on it fails. The marks for a choice are these:

    a split   is among its feature's candidates, no feature has a better one, and it gains enough
    a leaf    is ended by a stop rule, or has no legal candidate that may gain enough

Every other node is left over, to be examined by itself in `nodes`.
"""

from functools import cached_property

import numpy as np

from ...exact.arrays import Floats, Ints, Mask
from ...spec.node import Stop
from ..batch import Batch
from ..rulings import CANONICAL, SEVERITY, TIED, Marks, Ruling, Tally, by_convention, justified
from ..search.standings import Standing, Standings, count
from .draws import Draws, is_seeded
from .forms import illegal_splits, stops_of
from .known_draws import known_draws
from .sides import side_marks

PURE_SPLIT = by_convention("cancellation", Stop.PURE.value)


class PlainRulings:
    """Masks here have an item for each node of the batch.

    A node without rows gets no ruling. It lies below a split with an empty child, which fails.
    """

    def __init__(self, batch: Batch) -> None:
        self.batch = batch
        self.walk = batch.walk
        self.options = batch.options
        self.is_leaf = self.walk.shape.is_leaf
        self.stops = stops_of(self.walk)
        self.is_stopped: Mask = np.logical_or.reduce([*self.stops.values()])
        is_ended = self.is_leaf & self.is_stopped
        self.is_judged: Mask = self.walk.n_rows > 0
        if boxes := self.walk.boxes:  # nothing can be scored in a wrong tree's flat box
            self.is_judged &= (boxes[0] < boxes[1]).all(axis=1) | is_ended
        self.is_open: Mask = self.is_judged & ~is_ended  # it needs a search
        self.is_pruned = batch.is_pruned()
        # What the checks of pruning and of draws need to know:
        self.is_waiting = np.zeros_like(is_ended)  # a leaf that pruning has to account for
        self.faulty: set[int] = set()
        self.wrong_trees: set[int] = set()

    def settle(self, tally: Tally) -> Mask:
        """Count the nodes that pass at once, each under its ruling. Return those left over."""
        choices = [(self.is_leaf & ends, justified(stop)) for stop, ends in self.stops.items()]
        choices += self.plain_marks()
        choices.append((self.may_look_mixed & self.batch.search.own.is_legal, PURE_SPLIT))
        marks = [*self.illegal, *choices, *self.forms]
        worst = _worst(marks)
        fails = np.array([ruling.fails(self.batch.problem.strict) for _, ruling in marks])
        has_choice = np.logical_or.reduce([mask for mask, _ in choices])
        passes = self.is_judged & has_choice & ~fails[worst]
        for is_leaf in False, True:
            counts = np.bincount(worst[passes & (self.is_leaf == is_leaf)])
            for i in np.flatnonzero(counts).tolist():
                tally[is_leaf, marks[i][1]] += counts.item(i)
        return np.asarray(self.is_judged & ~passes)

    def plain_marks(self) -> Marks:
        """Those for the choices of the open nodes."""
        first_feature = (self.table == Standing.TIED.value).argmax(axis=1)
        is_first = (first_feature == self.walk.shape.feature) & self.standings.is_first
        is_optimum = self.is_best_on_its_feature & ~self.has_better
        is_leaf = self.is_leaf & self.is_open
        has_candidate = count(self.table >= Standing.WORSE.value) > 0
        self.is_waiting = self.leaves_with_a_split & self.is_pruned
        return [
            (is_optimum & is_first, CANONICAL),
            (is_optimum & ~is_first, TIED),
            (is_leaf & ~has_candidate, justified(Stop.NO_CANDIDATE)),
            (is_leaf & has_candidate & ~self.has_better, justified(Stop.MIN_GAIN)),
            (self.is_waiting.copy(), self.waiting),
        ]

    @cached_property
    def standings(self) -> Standings:
        return Standings(self.batch.search, np.flatnonzero(self.is_open))

    @cached_property
    def draws(self) -> Draws:
        model = self.batch.problem.model
        if is_seeded(model) or any(model.trees[t].drawn for t in self.batch.members):
            return known_draws(model, self.standings, np.flatnonzero(self.is_open))
        return Draws.before_a_look(model, self.walk)

    @cached_property
    def table(self) -> Ints:
        """(nodes, D): each feature's `Standing`. One that did not compete counts as constant."""
        return np.asarray(self.standings.table * self.draws.competing)

    @cached_property
    def has_better(self) -> Mask:
        return count(self.table == Standing.BETTER.value) > 0

    @cached_property
    def is_best_on_its_feature(self) -> Mask:
        """Of the splits that may be made at all."""
        own = self.batch.search.own
        is_best = self.table[own.node, self.walk.shape.feature] == Standing.TIED.value
        is_best &= self.standings.is_listed & ~self.is_stopped
        return np.asarray(is_best & self.surely_gains(own.node, own.low, own.high))

    @cached_property
    def leaves_with_a_split(self) -> Mask:
        """Those with one that surely gains enough."""
        found = self.is_leaf & self.has_better
        leaves = np.flatnonzero(found)
        found[leaves] = self.surely_gains(leaves, *self.best_score(leaves))
        return found

    def best_score(self, leaves: Ints) -> tuple[Floats, Floats]:
        """The range of the best score among the features that compete at each of these leaves."""
        competing = self.draws.competing[leaves]
        low = self.standings.low[leaves].min(axis=1, where=competing, initial=np.inf)
        high = self.standings.high[leaves].min(axis=1, where=competing, initial=np.inf)
        return low, high

    def surely_gains(self, nodes: Ints, low: Floats, high: Floats) -> Mask | bool:
        """Does a split with this range of scores pass [stop.min_gain] at each of the nodes?"""
        min_gain = self.options.min_gain
        return min_gain is None or self.batch.search.gains.range(nodes, low, high)[0] > min_gain

    @property
    def waiting(self) -> Ruling:
        """That of a leaf which has a split, unless `pruning` finds that it should have made it."""
        return justified(Stop.CCP_ALPHA if self.options.max_leaf_nodes is None else Stop.BEST_FIRST)

    @cached_property
    def may_look_mixed(self) -> Mask:
        """The pure nodes that the convention `cancellation` lets a build split all the same."""
        drift = self.batch.drift
        is_excused = drift is not None and drift.may_look_mixed(self.options.min_gain)
        return self.stops[Stop.PURE] & is_excused

    @cached_property
    def illegal(self) -> Marks:
        stops = {**self.stops, Stop.PURE: self.stops[Stop.PURE] & ~self.may_look_mixed}
        return illegal_splits(self.batch.search, stops, self.draws.competing)

    @cached_property
    def forms(self) -> Marks:
        """Those on how each split is stated."""
        marks = self.batch.threshold_marks()
        if self.options.missing or self.options.nominal:
            marks += side_marks(self.batch.search, self.batch.conventions)
        return marks


def _worst(marks: Marks) -> Ints:
    """For each node, the place of the most severe mark on it; the first of equally severe ones."""
    place = np.zeros(len(marks[0][0]), np.int64)
    by_severity = sorted(range(len(marks)), key=lambda i: (SEVERITY.index(marks[i][1].verdict), -i))
    for i in by_severity:
        np.putmask(place, marks[i][0], i)
    return place
