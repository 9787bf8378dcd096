"""What a right build need not have seen in one node."""

from abc import ABC, abstractmethod
from fractions import Fraction
from functools import lru_cache

import numpy as np

from ....exact.arrays import Floats, Ints
from ....exact.bits import Exact
from ....model.comparisons import merges
from ....model.conventions import Conventions
from ...rulings import Ruling, by_convention
from ...search.node import NodeCandidates
from .orderings import are_ordered


@lru_cache(maxsize=64)
def steps(conventions: Conventions, names: tuple[str, ...]) -> list[tuple[str, Conventions]]:
    """Rounding alone, and then one more of the named conventions at a time, if it counts."""
    allowed = type(conventions)(features_unknown=conventions.features_unknown)
    found = [("", allowed)]
    for name in names:
        if value := getattr(conventions, name, False):
            allowed = allowed.changed({name: value})
            found.append((name, allowed))
    return found


class Allowance(ABC):
    """Each question comes with the conventions that are `allowed` in answering it. The judge asks
    with none at first, and then adds one at a time, so that it can say which one a node needs.

    A candidate `own` of None stands for staying a leaf.
    """

    def __init__(self, node: NodeCandidates, conventions: Conventions) -> None:
        self.node = node
        self.conventions = conventions
        self.options = node.search.options

    @abstractmethod
    def objection(self, rivals: Ints, own: int | None, allowed: Conventions) -> int | None:
        """The best of some legal candidates that the build must have preferred to its own choice.

        Against a split, the rival's whole range of scores lies below its own [rounding.score].
        Against a leaf, the rival's whole range of gains lies above `least_gain` [rounding.gain].
        """

    @abstractmethod
    def gain_range(self, c: int, allowed: Conventions) -> tuple[Exact, Exact]:
        """The least and the most that the build may have found a candidate to gain."""

    @abstractmethod
    def looks_pure(self, allowed: Conventions) -> bool:
        """May the build have taken the node's rows for all alike?"""

    @abstractmethod
    def broken_rule(self) -> Ruling:
        """Why the criterion does not allow the node's own split."""

    @abstractmethod
    def excuse_for_broken_rule(self) -> Ruling | None:
        """Why the build may have taken that split for legal, if it may."""

    def excuse_for_low_gain(self) -> Ruling | None:
        """Why the node's own split may stay whatever it gains, if it may."""
        return None

    def within(self, name: str, rule: str, rounding: Ruling) -> Ruling:
        """That of a node which passes at the step of this name. The first step has none."""
        return by_convention(name, rule) if name else rounding

    def least_gain(self, allowed: Conventions) -> Fraction | None:
        """What a split must surely gain for the build to be bound to make it; None for nothing."""
        min_gain = self.options.min_gain
        if min_gain is None and not (allowed.least_gain or allowed.zero_gain_optional):
            return None
        return Fraction(max(min_gain or 0, allowed.least_gain))

    def unhidden(self, legal: Ints, allowed: Conventions) -> Ints:
        """Those of some legal candidates that no convention hides from the build."""
        node = self.node
        if allowed.float32_inputs or allowed.min_gap:
            is_hidden = merges(allowed, *self.gaps(legal))
            if self.options.nominal:  # whose values are no numbers, and so are never merged
                is_hidden &= ~np.isin(node.feature[legal], self.options.nominal)
            legal = legal[~is_hidden]
        if allowed.ordered_subsets and self.options.has_subsets:
            legal = legal[are_ordered(node, legal)]
        return legal

    def gaps(self, cuts: Ints) -> tuple[Floats, Floats]:
        """The neighbouring values that each of some cuts parts."""
        value = self.node.search.columns.value
        return value[self.node.found.below[cuts]], value[self.node.found.above[cuts]]
