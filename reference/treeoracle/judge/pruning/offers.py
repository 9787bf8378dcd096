"""The splits that a right build may have seen at a node, and the gains that it may have got."""

from __future__ import annotations

from collections.abc import Hashable, Iterator
from fractions import Fraction
from functools import cached_property

import numpy as np

from ...exact.arrays import Ints
from ...exact.bits import Exact, digits
from ...model.conventions import Conventions
from ...spec.splits import weight_of
from ..rule.allowances.allowance import Allowance
from ..rule.allowances.drift import drift
from ..rule.allowances.rounding import TreeAllowance
from ..rule.examination import Examination
from ..rule.unstated import Unstated
from .grown import Grown


class Offers:
    """Those of one tree, to a build with these conventions; with None, to one that is exact."""

    def __init__(self, grown: Grown, allowed: Conventions | None) -> None:
        self.grown = grown
        self.allowed = allowed
        self.conventions = allowed or Conventions()
        self.n_searched = 0
        self._stated: dict[int, Offer] = {}
        self._buds: dict[Hashable, Bud] = {}

    def of_split(self, node: int) -> Offer:
        """The one that the grown tree has there."""
        if node not in self._stated:
            grown = self.grown
            top = grown.first + grown.top[node]
            allowance = grown.batch.allowance(grown.place(node).alone(), top, self.conventions)
            self._stated[node] = Offer(self, allowance, 0)
        return self._stated[node]

    def range_of(self, node: int) -> tuple[Exact, Exact]:
        return self.of_split(node).low, self.of_split(node).high

    def of_leaf(self, leaf: int) -> Bud:
        """One of the subject's."""
        if leaf not in self._buds:
            self._buds[leaf] = Bud(
                self, Unstated.at_leaf(self.grown.rulings, self.grown.first + leaf)
            )
        return self._buds[leaf]

    def below(self, node: Unstated) -> Bud:
        """One that is grown from a leaf."""
        return self._buds.setdefault(node.key, Bud(self, node))


class Offer:
    """Candidate c of a node. A build may compute any gain from `low` to `high` [rounding.gain]."""

    def __init__(self, tree: Offers, allowance: Allowance, c: int, bud: Bud | None = None) -> None:
        self.tree = tree
        self.allowance = allowance
        self.bud = bud  # whose split it is, unless the grown tree states it
        self.test = allowance.node.test(c)
        self.added = self.test.n_children - 1  # leaves
        self.gain = allowance.node.gain(c)
        self.low = self.high = self.gain
        if tree.allowed is not None:
            self.low, self.high = allowance.gain_range(c, tree.allowed)

    @cached_property
    def in_sums(self) -> Fraction:
        """What more it may be off by as a term of a branch's gain [rounding.pruning]."""
        if self.tree.allowed is None:
            return Fraction(0)
        e = drift(len(self.allowance.node.rows.row), self.tree.allowed.u)
        return 4 * e * (abs(digits(self.gain)) + error_of(self.allowance))

    @cached_property
    def children(self) -> tuple[Bud, ...]:
        return tuple(map(self.tree.below, self.bud.node.children(self.test))) if self.bud else ()


def error_of(allowance: Allowance) -> Fraction:
    """About the node's error per training row or, in a density tree, the size of its risk."""
    assert isinstance(allowance, TreeAllowance)
    rows = allowance.rows
    if rows.node.box is not None:
        return abs(digits(rows.gain(Fraction(0))))
    return digits(allowance.impurity) * weight_of(rows.summary) / rows.N


class Bud:
    """A node whose split is not stated. `leaf` is the subject's that it is, or was grown from."""

    def __init__(self, tree: Offers, node: Unstated) -> None:
        self.tree = tree
        self.node = node
        self.leaf = node.top - tree.grown.first
        self.is_below_a_leaf = node.among is not tree.grown.rulings

    def cannot_gain(self, amount: float) -> bool:
        """No branch gains more than the whole error. A risk can fall without end."""
        if self.node.is_stopped:
            return True
        has_an_error = self.node.rows.options.criterion.needs_labels
        return has_an_error and error_of(self._allowance) * (1 + 2**-20) < amount

    @cached_property
    def _allowance(self) -> Allowance:
        """One that knows the node's rows, but none of its candidates."""
        return self.tree.grown.batch.allowance(
            self.node.unsearched(), self.node.top, self.tree.conventions
        )

    @cached_property
    def may_stop(self) -> bool:
        """May it be a leaf of the fully grown tree?"""
        if self.node.is_stopped:
            return True
        verdict = self._examination.of_leaf()[0].verdict
        return verdict == "justified" if self.tree.allowed is None else verdict != "premature"

    @cached_property
    def offers(self) -> list[Offer]:
        """One for each way to part the rows."""
        found: dict[frozenset[Bud], Offer] = {}
        for pool in self._pools:
            for offer in self._choices(pool):
                found.setdefault(frozenset(offer.children), offer)
        return list(found.values())

    @cached_property
    def weakest(self) -> list[Offer]:
        """Enough of them to hold the one that gains least, and the one that adds most leaves."""
        may_be_wide = self.node.search.options.has_wide_splits
        chosen: list[Offer] = []
        weakest = -np.inf  # some score among those chosen is at least this
        for pool in self._pools:
            found = self.node.candidates.found
            is_needed = may_be_wide or not found.high[pool].min() < weakest
            if is_needed and (offers := list(self._choices(pool))):
                chosen += offers
                weakest = max(weakest, found.low[pool].min())
        return chosen

    @cached_property
    def _pools(self) -> list[Ints]:
        """Its candidates. If the draw is unknown, each feature's may have been the best.

        The weakest feature comes first.
        """
        if self.node.is_stopped:
            return []
        candidates = self._examination.node
        if not self._examination.draws_unknown:
            return [candidates.legal] if len(candidates.legal) else []
        return sorted(candidates.by_feature(), key=lambda pool: -candidates.found.high[pool].min())

    def _choices(self, pool: Ints) -> Iterator[Offer]:
        """Those of some candidates that the judge would pass, from the best on."""
        examination = self._examination
        allowed = self.tree.allowed
        for tied in examination.node.ranked(pool):
            if allowed is not None and examination.objection(tied[0], allowed) is not None:
                return
            for c in tied:
                may_gain = allowed is not None and examination.of_gain(c).verdict != "wrong"
                if may_gain or examination.gains_enough(c):
                    yield Offer(self.tree, examination.allowance, c, self)
            if allowed is None:
                return

    @cached_property
    def _examination(self) -> Examination:
        self.tree.n_searched += 1
        return self.node.examination(self.tree.conventions)
