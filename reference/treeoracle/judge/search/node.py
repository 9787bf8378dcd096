"""All the candidates of one node, for a closer look."""

from collections.abc import Iterator
from functools import cached_property

import numpy as np

from ...exact.arrays import Ints, Mask
from ...exact.bits import Exact
from ...model.ranges import in_batches
from ...spec.splits import Split, Test
from ..walk import Walk
from .candidates import Candidates
from .runs import Layer, bounds_of
from .search import BLOCK, Search
from .ties import signs


class NodeCandidates:
    """A candidate is known by its place in `found`. They lie in the order of their features.

    `own` is the node's own split, legal or not, or None in a leaf. If the search did not list it,
    it comes last, and `is_listed` is false.
    """

    def __init__(self, search: Search, number: int, found: Candidates) -> None:
        self.search = search
        self.number = number
        self.rows = search.rows(number)
        self.found = found
        self.own: int | None = None
        self.is_listed = True
        self._tests: dict[int, Test] = {}
        if not search.walk.shape.is_leaf[number]:
            self._find_own()
        self.feature = self.found.feature

    def _find_own(self) -> None:
        search = self.search
        own = search.own.take(np.array([self.number]))
        same = self.found.below == own.below
        if own.listing and not search.options.is_multiway:  # then `below` only names the feature
            test = search.test(own, 0)
            sizes = self.found.left[0]
            same &= (sizes == own.left[0]) | (sizes == own.right[0]) | (sizes == 0)
            same[same] = [search.test(self.found, c) == test for c in np.flatnonzero(same).tolist()]
        self.is_listed = bool(same.any())
        self.own = int(same.argmax()) if self.is_listed else len(same)
        if not self.is_listed:
            self.found = Candidates.join([self.found, own])

    @cached_property
    def legal(self) -> Ints:
        """The legal candidates. An unlisted subset is one, unless a library never tries it."""
        may_count = self.is_listed or self.search.formula.has_the_rules_candidates
        return np.flatnonzero(self.found.is_legal[: None if may_count else -1])

    def by_feature(self) -> list[Ints]:
        """The legal candidates of each feature that has any."""
        feature = self.feature[self.legal]
        return [self.legal[feature == j] for j in np.unique(feature)]

    def test(self, c: int) -> Test:
        if c not in self._tests:
            self._tests[c] = self.search.test(self.found, c)
        return self._tests[c]

    def split(self, c: int) -> Split:
        """That of a candidate whose children have weight."""
        split = self.rows.split(self.test(c))
        assert split is not None
        return split

    def gain(self, c: int) -> Exact:
        return self.rows.gain(self.split(c).score)

    def optima(self, among: Ints) -> list[int]:
        """Those of some legal candidates with the lowest score, in the order of [ties.first]."""
        among = among[self.found.low[among] <= self.found.high[among].min(initial=np.inf)]
        if len(among) > 1:
            among = among[optima(self.search, self.found.take(among))]
        if len(among) > 1 and self.search.options.has_subsets:
            return sorted(among.tolist(), key=self._turn)
        return list(among.tolist())

    def _turn(self, c: int) -> tuple[int, tuple[float, ...]]:
        is_subset = self.feature[c] in self.search.options.nominal
        return self.found.below.item(c), getattr(self.test(c), "left", ()) if is_subset else ()

    def ranked(self, among: Ints) -> Iterator[list[int]]:
        """Some legal candidates from the best on, with those that tie together."""
        while len(among):
            yield (best := self.optima(among))
            among = np.setdiff1d(among, best, assume_unique=True)


def each_node(search: Search, nodes: Ints, competing: Mask | None) -> Iterator[NodeCandidates]:
    """Search some nodes again, and keep all candidates. `competing` is (all nodes, D)."""
    n_cells = search.walk.n_rows[nodes] * len(search.columns.number)
    for batch in in_batches(n_cells, BLOCK // 4) if len(nodes) else ():
        found = all_candidates(search, nodes[batch], competing)
        first = found.node.searchsorted([nodes[batch], nodes[batch] + 1])
        for node, start, stop in zip(nodes[batch].tolist(), *first.tolist(), strict=True):
            yield NodeCandidates(search, node, found.take(np.arange(start, stop)))


def all_candidates(search: Search, nodes: Ints, competing: Mask | None) -> Candidates:
    """Those of the competing features, by node and then in the order of `below`."""
    parts = search.candidates(separate_layers(search.walk, nodes))
    found = Candidates.join([search.own.take(nodes[:0]), *parts])
    order = (found.node * len(search.columns.value) + found.below).argsort(kind="stable")
    if competing is not None:
        order = order[competing[found.node, found.feature][order]]
    return found.take(order)


def separate_layers(walk: Walk, wanted: Ints) -> list[Layer]:
    """For any nodes. Each gets its runs straight from its own entries."""
    layers = []
    for batch in in_batches(walk.n_rows[wanted], len(walk.ends)):
        nodes = wanted[batch]
        slot = np.arange(len(nodes)).repeat(walk.n_rows[nodes])
        layers.append(Layer(nodes, walk.entries_of(nodes), slot, nodes[:0]))
    return layers


def optima(search: Search, found: Candidates) -> Ints:
    """The places of the candidates with their node's lowest score. Each node's lie together.

    Only those can win whose range starts below the end of every other's. Of these one is set
    against the rest. If none beats it, it and its equals win; otherwise those that beat it go on.
    """
    places = np.flatnonzero(found.is_legal)
    won = [places[:0]]
    while len(places):
        bounds = bounds_of(found.node[places])
        sizes = np.diff(bounds)
        ceiling = np.minimum.reduceat(found.high[places], bounds[:-1])
        may_win: Mask = found.low[places] <= ceiling.repeat(sizes)
        if not may_win.all():
            places = places[may_win]
            continue
        champion = places[bounds[:-1] + sizes // 2].repeat(sizes)
        sign = np.zeros(len(places), np.int64)
        if len(rivals := np.flatnonzero(places != champion)):
            sign[rivals] = signs(search, found.take(places[rivals]), found.take(champion[rivals]))
        is_beaten = (np.minimum.reduceat(sign, bounds[:-1]) < 0).repeat(sizes)
        won.append(places[(sign == 0) & ~is_beaten])
        places = places[sign < 0]
    return np.sort(np.hstack(won))
