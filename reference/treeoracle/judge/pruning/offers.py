"""The splits that a right build may have seen at a node, and the gains that it may have got."""

from __future__ import annotations

import math
from collections.abc import Hashable, Iterable, Iterator
from dataclasses import dataclass
from fractions import Fraction
from functools import cached_property

import numpy as np

from ...exact.arrays import Ints
from ...exact.bits import Exact, digits
from ...model.conventions import Conventions
from ...model.levels import Level
from ...model.proposals import Ranking
from ...model.shape import Shape
from ...spec.splits import Split, weight_of
from ..candidates import NodeCandidates
from ..draws import settle_draws
from ..examine import Examination
from ..rivals import Rivals
from ..rounding import drift, node_impurity, roundoff, score_range
from .regrowth import LEAF, Unpruned

NO_CANDIDATES = Ranking(np.zeros(0, np.int64), np.zeros(0), np.zeros(0), np.zeros(0), 0)


@dataclass(frozen=True, eq=False)
class Offer:
    """A split. A build may compute any gain from `low` to `high` for it [rounding.gain]."""

    gain: Exact
    low: Exact
    high: Exact
    in_sums: Fraction  # what more it may be off by as a term of a branch's gain [rounding.pruning]
    added: int  # leaves
    children: tuple[Bud, ...] = ()  # of a split that the subject does not state


class Offers:
    """Those of one tree, to a build with these conventions; with None, to one that is exact."""

    def __init__(self, unpruned: Unpruned, allowed: Conventions | None) -> None:
        self.unpruned, self.allowed = unpruned, allowed
        self.n_searched = 0
        self._stated: dict[int, Offer] = {}
        self._buds: dict[Hashable, Bud] = {}

    def of_split(self, node: int) -> Offer:
        """The one that the unpruned tree has there."""
        if node not in self._stated:
            unpruned = self.unpruned
            rows, top = _rows_of(unpruned.level(node)), unpruned.top.item(node)
            self._stated[node] = self.offer(rows, unpruned.gains.split(node), top)
        return self._stated[node]

    def range_of(self, node: int) -> tuple[Exact, Exact]:
        return self.of_split(node).low, self.of_split(node).high

    def of_leaf(self, leaf: int) -> Bud:
        """One of the subject's."""
        if leaf not in self._buds:
            self._buds[leaf] = Bud(self, self.unpruned.level(leaf), leaf, leaf)
        return self._buds[leaf]

    def below(self, leaf: int, level: Level) -> Bud:
        """A node that is grown from a leaf. Tied splits often lead to the same one."""
        key = 0 if self.unpruned.draws_unknown else level.keys.item()
        box = level.boxes and np.array(level.boxes).tobytes()
        place = level.depth, key, box, np.sort(level.row).tobytes()
        return self._buds.setdefault(place, Bud(self, level, leaf, -1))

    def offer(
        self, rows: NodeCandidates, split: Split, top: int, children: tuple[Bud, ...] = ()
    ) -> Offer:
        gain, added = rows.gain(split.score), len(split.children) - 1
        if self.allowed is None:
            return Offer(gain, gain, gain, Fraction(0), added, children)
        u, noise = roundoff(self.allowed), self.unpruned.problem.noise(self.unpruned.t, top)
        cancelled = noise.inherited if self.allowed.cancellation else 0
        lowest, highest = score_range(rows, split, u, True, cancelled)
        high = rows.gain(lowest)
        # A density's split that may look flat may be given any gain, or be skipped.
        low = min(gain + gain - high, Fraction(0)) if highest is None else rows.gain(highest)
        in_sums = 4 * drift(len(rows.node.data), u) * (abs(digits(gain)) + error_of(rows))
        return Offer(gain, low, high, in_sums, added, children)


def _rows_of(level: Level) -> NodeCandidates:
    return NodeCandidates(level.spec_node(0), level.N.item(0), level.options, NO_CANDIDATES)


def error_of(rows: NodeCandidates) -> Fraction:
    """About the node's error per training row or, in a density tree, the size of its risk."""
    if rows.node.box is not None:
        return abs(digits(rows.gain(Fraction(0))))
    return digits(node_impurity(rows)) * weight_of(rows.summary) / rows.N


class Bud:
    """A node whose split is not stated: the subject's `leaf`, or one below it, numbered -1."""

    def __init__(self, tree: Offers, level: Level, leaf: int, number: int) -> None:
        self.tree, self.level, self.leaf, self.number = tree, level, leaf, number
        self.problem, self.t = tree.unpruned.problem, tree.unpruned.t

    def cannot_gain(self, amount: float) -> bool:
        """No branch gains more than the whole error. A risk can fall without end."""
        if self.level.stops[0]:
            return True
        return self.level.boxes is None and error_of(_rows_of(self.level)) * (1 + 2**-20) < amount

    @cached_property
    def may_stop(self) -> bool:
        """May it be a leaf of the fully grown tree?"""
        if self.level.stops[0]:
            return True
        verdict = self._examination.of_leaf()[0].verdict
        return verdict == "justified" if self.tree.allowed is None else verdict != "premature"

    @cached_property
    def offers(self) -> list[Offer]:
        """One for each way to part the rows."""
        return self._offers(c for pool in self._pools for c in self._choices(pool))

    @cached_property
    def weakest(self) -> list[Offer]:
        """Enough of them to hold the one that gains least, and the one that adds most leaves."""
        options = self.level.options
        if len(self._pools) < 2 or (options.nominal and options.is_multiway):
            return self.offers
        ranking, chosen, limit = self._examination.candidates.ranking, list[int](), math.inf
        tops = np.array([ranking.merit[pool].max() for pool in self._pools])  # NaN if unsure
        for i in np.nan_to_num(tops, nan=-np.inf).argsort().tolist():
            if not tops[i] > limit and (own := list(self._choices(self._pools[i]))):
                chosen, limit = chosen + own, np.fmin(limit, tops[i] + ranking.slack)
        return self._offers(chosen)

    @cached_property
    def _pools(self) -> list[Ints]:
        """Its candidates. If the draw is unknown, each feature's may have been the best."""
        if self.level.stops[0]:
            return []
        candidates = self._examination.candidates
        if not self._examination.draws_unknown:
            return [np.arange(len(candidates))]
        return [*map(candidates.of_feature, np.unique(candidates.ranking.feature).tolist())]

    def _offers(self, chosen: Iterable[int]) -> list[Offer]:
        found: dict[frozenset[Bud], Offer] = {}
        for c in chosen:
            split = (candidates := self._examination.candidates).split(c)
            assert split is not None
            places = np.arange(split.test.n_children)
            level = self.level.descend(Shape.of([split.test], places.tolist()))
            children = tuple(self.tree.below(self.leaf, level.only(places == i)) for i in places)
            if frozenset(children) not in found:
                found[frozenset(children)] = self.tree.offer(candidates, split, self.leaf, children)
        return list(found.values())

    def _choices(self, rest: Ints) -> Iterator[int]:
        """Those of some candidates that the judge would pass, from the best on."""
        examination, allowed = self._examination, self.tree.allowed
        candidates, unknown = examination.candidates, examination.draws_unknown
        while optima := candidates.optima(rest):
            if allowed is None:
                yield from filter(candidates.gains_enough, optima)
                return
            if (
                Rivals(candidates, allowed, unknown, optima[0], examination.noise).objection()
                is not None
            ):
                return
            yield from (c for c in optima if examination.of_gain(c).verdict != "wrong")
            rest = np.setdiff1d(rest, optima)

    @cached_property
    def _examination(self) -> Examination:
        problem, places = self.problem, (np.array([self.t]), np.array([self.number]))
        search = problem.method.search(self.level)
        draws = settle_draws(problem.model, self.level, places, search)
        search.compare(draws.competing, LEAF)
        self.tree.n_searched += 1
        allowed, noise = self.tree.allowed or Conventions(), problem.noise(self.t, self.leaf)
        return Examination(search.candidates(0), allowed, bool(draws.unknown[0]), noise)
