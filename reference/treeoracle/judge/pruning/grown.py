"""One of the subject's trees with the branches that were cut from it, and how the rules prune."""

import math
from collections.abc import Callable, Collection, Sequence
from dataclasses import dataclass
from functools import cache
from typing import NamedTuple, cast

import numpy as np

from ...exact.arrays import Ints, Mask
from ...exact.bits import Exact
from ...exact.thresholds import midpoints
from ...model.ranges import in_batches
from ...spec.pruning.best_first import best_first
from ...spec.pruning.cost_complexity import splits_from_below, worths
from ...spec.splits import AtMost, Test
from ..rule.draws import has_unseeded_draws
from ..rule.nodes import NodeRulings
from ..rule.unstated import Growth, Unstated
from ..search.candidates import Candidates
from ..search.gains import MARGIN, TINY
from ..search.node import NodeCandidates, all_candidates, optima
from ..search.runs import bounds_of
from ..search.search import BLOCK, Search

Children = Callable[[int], Sequence[int]]


class Place(NamedTuple):
    """Where to find a split: it is candidate c of some that a search has found."""

    search: Search
    found: Candidates
    c: int

    def alone(self) -> NodeCandidates:
        """Its node, with no candidate but this one."""
        return NodeCandidates(
            self.search, self.found.node.item(self.c), self.found.take(np.array([self.c]))
        )


@dataclass(frozen=True, eq=False)
class NearGain:
    """A gain that compares as the exact one does, which is only worked out where floats overlap."""

    low: float
    high: float
    exact: Callable[[], Exact]

    def __neg__(self) -> "NearGain":
        return NearGain(-self.high, -self.low, lambda: -self.exact())

    def __lt__(self, other: "NearGain") -> bool:
        return self.high < other.low or (self.low < other.high and self.exact() < other.exact())

    def __eq__(self, other: object) -> bool:
        assert isinstance(other, NearGain)
        return self.low <= other.high and other.low <= self.high and self.exact() == other.exact()


class Grown:
    """Tree t of a batch. Its own nodes keep their numbers, and those below its leaves follow."""

    def __init__(self, rulings: NodeRulings, t: int) -> None:
        self.rulings = rulings
        self.batch = batch = rulings.batch
        self.shape = shape = batch.problem.model.trees[t].shape
        self.first = batch.first.item(t - batch.members[0])  # the root's number in the batch
        nodes = self.first + np.arange(len(shape))
        self.waiting: Ints = np.flatnonzero(rulings.is_waiting[nodes])  # the leaves with a split
        self.draws_unknown = has_unseeded_draws(batch.problem.model) and len(self.waiting) > 0
        self._children: dict[int, Sequence[int]] = {}
        self._gains: dict[int, tuple[float, float]] = {}
        self._places: dict[int, Place] = {}
        self.top = list(range(len(shape)))  # of each node: itself, or the leaf it was grown from
        own = batch.search.own
        splits = np.flatnonzero(~shape.is_leaf)
        splits += self.first
        lows, highs = batch.search.gains.range(splits, own.low[splits], own.high[splits])
        for node, low, high in zip(
            (splits - self.first).tolist(), lows.tolist(), highs.tolist(), strict=True
        ):
            self._children[node] = shape.children(node)
            self._gains[node] = low, high
            self._places[node] = Place(batch.search, own, self.first + node)
        self.gain = cache(self._exact_gain)

    def children(self, node: int) -> Sequence[int]:
        return self._children.get(node, ())

    def _add(self, node: int, n_children: int, low: float, high: float) -> range:
        self._children[node] = children = range(len(self.top), len(self.top) + n_children)
        self._gains[node] = low, high
        self.top += [self.top[node]] * n_children
        return children

    def split_the_waiting_in_two(self) -> None:
        """Where only their gains matter, the search has already found all that is needed."""
        nodes = self.first + self.waiting
        lows, highs = self.batch.search.gains.range(nodes, *self.rulings.best_score(nodes))
        for leaf, low, high in zip(
            self.waiting.tolist(), lows.tolist(), highs.tolist(), strict=True
        ):
            self._add(leaf, 2, low, high)

    def grow_on(self, n_steps: float) -> None:
        """From all waiting leaves together, by the rules, for up to so many depths.

        With unknown draws that is once, and by the best of all features.
        """
        search = self.batch.search
        draws = self.rulings.draws
        nodes = self.first + self.waiting  # in `search`
        number = dict(zip(nodes.tolist(), self.waiting.tolist(), strict=True))
        while len(nodes) and n_steps > 0:
            found = _best_splits(search, nodes, draws.competing)
            tests = _tests(search, found)
            lows, highs = search.gains.range(found.node, found.low, found.high)
            splits = zip(found.node.tolist(), tests, lows.tolist(), highs.tolist(), strict=True)
            children: list[int] = []
            for c, (node, test, low, high) in enumerate(splits):
                self._places[number[node]] = Place(search, found, c)
                children += self._add(number[node], test.n_children, low, high)
            n_steps = 0 if self.draws_unknown or not tests else n_steps - 1
            if n_steps:
                growth = Growth(self.batch, search, found.node, tests)
                search = growth.search
                draws = growth.draws
                nodes = growth.children[~growth.is_stopped[growth.children]]
                number = dict(zip(growth.children.tolist(), children, strict=True))

    def place(self, node: int) -> Place:
        """That of a node's split. A waiting leaf's is looked for when it is first needed."""
        if node not in self._places:
            leaf = Unstated.at_leaf(self.rulings, self.first + node).candidates
            self._places[node] = Place(leaf.search, leaf.found, leaf.optima(leaf.legal)[0])
        return self._places[node]

    def _exact_gain(self, node: int) -> Exact:
        return self.place(node).alone().gain(0)

    def least_gain(self, nodes: Collection[int]) -> float:
        """No split at these nodes gains less."""
        return min((self._gains[node][0] for node in nodes), default=math.inf)

    def best_first(self, most: int | None) -> set[int]:
        """The splits that [growth.best_first] keeps."""

        def near_gain(node: int) -> Exact:
            return cast(Exact, NearGain(*self._gains[node], lambda: self.gain(node)))

        return set(
            self._children if most is None else best_first(0, self.children, near_gain, most)
        )

    def worthwhile(self, splits: Collection[int], alpha: float) -> set[int]:
        """Of the tree with just these splits, those that are worth more than 0 [growth.ccp_alpha].

        A worth only grows with the gains. So it is worked out from the least and from the most
        that they can be, and from the exact ones only where those two disagree.
        """
        order = splits_from_below(0, self.within(splits))
        kept = self._worth_anything(order, 0, alpha * (1 + MARGIN) + TINY)
        possible = self._worth_anything(order, 1, alpha * (1 - MARGIN) - TINY)
        doubtful = possible - kept
        for top in reversed(order):
            if top in doubtful:
                exact = worths(top, self.within(possible), self.gain, alpha)
                kept |= {node for node, worth in exact.items() if worth > 0}
                doubtful -= exact.keys()
        return kept

    def _worth_anything(self, order: list[int], end: int, alpha: float) -> set[int]:
        """As `worths`, in floats, with one end of each gain's range.

        Every term is off by `MARGIN` towards that end, which is more than the additions can undo.
        """
        worth: dict[int, float] = {}
        for node in order:
            children = self._children[node]
            below = sum(worth.get(child, 0.0) for child in children)
            total = self._gains[node][end] - alpha * (len(children) - 1) + below
            is_clear = math.isfinite(total)
            if (is_clear and total > 0) or (not is_clear and end == 1):
                worth[node] = total
        return set(worth)

    def within(self, splits: Collection[int]) -> Children:
        """The children of each node, in the tree that has just these splits."""
        return lambda node: self.children(node) if node in splits else ()


def _tests(search: Search, found: Candidates) -> list[Test]:
    """Those of some candidates, as far as it matters to the rows that their nodes hold."""
    if search.options.nominal or search.exhaustive:
        return [search.test(found, c) for c in range(len(found.node))]
    columns = search.columns
    thresholds = midpoints(columns.value[found.below], columns.value[found.above])
    missing_left = columns.missing_left[columns.column[found.below]]
    cuts = map(AtMost, found.feature.tolist(), thresholds.tolist(), missing_left.tolist())
    return [*map(search.formula.stated, cuts)]


def _best_splits(search: Search, nodes: Ints, competing: Mask) -> Candidates:
    """The canonical split of each of these nodes that has one which gains enough."""
    parts = [search.own.take(nodes[:0])]
    for batch in in_batches(search.walk.n_rows[nodes] * competing.shape[1], BLOCK):
        found = all_candidates(search, nodes[batch], competing)
        found = found.take(optima(search, found))
        bounds = bounds_of(found.node)
        first = bounds[:-1].copy()
        if search.options.has_subsets:  # [subset.candidates]
            for i in np.flatnonzero(np.diff(bounds) > 1).tolist():
                tied = found.take(np.arange(bounds[i], bounds[i + 1]))
                node = NodeCandidates(search, tied.node.item(0), tied)
                first[i] += node.optima(node.legal)[0]
        parts.append(found.take(first[: len(found.node)]))
    best = Candidates.join(parts)
    if (min_gain := search.options.min_gain) is None:
        return best
    least, most = search.gains.range(best.node, best.low, best.high)
    is_enough = least > min_gain
    for c in np.flatnonzero(~is_enough & (most > min_gain)).tolist():
        is_enough[c] = search.options.enough_gain(Place(search, best, c).alone().gain(0))
    return best.take(np.flatnonzero(is_enough))
