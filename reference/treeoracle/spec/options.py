"""Everything but the data that decides what is grown."""

import math
from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from fractions import Fraction
from typing import Literal

from ..exact.arrays import Box, Ints
from ..exact.bits import Exact
from .criteria import GINI, Criterion, criterion_named
from .forests.ensemble import ONE_TREE, Ensemble
from .node import Node


class _CriterionField:
    """A field that holds a Criterion, and may be given its name."""

    def __get__(self, options: object, owner: object = None) -> Criterion:
        criterion: Criterion = GINI if options is None else vars(options)["criterion"]
        return criterion

    def __set__(self, options: object, given: Criterion | str) -> None:
        vars(options)["criterion"] = criterion_named(given) if isinstance(given, str) else given


@dataclass(frozen=True)
class Options:
    """[input.options] defines each."""

    criterion: _CriterionField = _CriterionField()
    max_depth: int | None = None
    min_samples_split: int = 2
    min_samples_leaf: int = 1
    min_gain: float | None = None
    nominal: tuple[int, ...] = ()  # the features whose values are names, not amounts
    max_features: int | Literal["sqrt", "all"] = "all"
    missing: bool = False  # may a value be NaN?
    nominal_splits: Literal["multiway", "subset"] = "multiway"

    # These say how a tree's root comes about, so `forests.growth` reads them and `grow` does not.
    box: Box | None = None
    seed: int | None = None  # not stated: growth takes 0, and the judge assumes nothing
    ensemble: Ensemble = ONE_TREE

    # These say what is kept of the grown tree.
    max_leaf_nodes: int | None = None
    ccp_alpha: float = 0.0

    @property
    def needs_labels(self) -> bool:
        """A generative classifier does, although its trees are density trees."""
        return self.criterion.needs_labels or self.ensemble.by_class

    @property
    def has_classes(self) -> bool:
        """Are the labels classes, for the trees or for their ensemble?"""
        return self.criterion.has_classes or self.ensemble.has_classes

    @property
    def prunes(self) -> bool:
        """May a split that growth makes be undone again?"""
        return self.max_leaf_nodes is not None or self.ccp_alpha > 0

    @property
    def is_multiway(self) -> bool:
        """Does a nominal split have a child for each value, and not two subsets?"""
        return self.nominal_splits == "multiway"

    @property
    def has_wide_splits(self) -> bool:
        """Can a split have more than two children?"""
        return bool(self.nominal) and self.is_multiway

    @property
    def has_subsets(self) -> bool:
        """Can a split be one into two subsets of a feature's values?"""
        return bool(self.nominal) and not self.is_multiway

    def allows(self, node: Node, children: Sequence[Ints]) -> bool:
        """May the node's rows be parted so?"""
        allowed = all(self.criterion.allows(node, rows) for rows in children)
        return allowed and self.enough_rows(map(len, children))

    def enough_rows(self, children: Iterable[int]) -> bool:
        """Does every child have `min_samples_leaf` rows [split.min_samples_leaf]?

        This limit counts rows, whatever they weigh [weights.limits].
        """
        return all(n_rows >= self.min_samples_leaf for n_rows in children)

    def enough_gain(self, gain: Exact) -> bool:
        """With `min_gain` set, the gain must be strictly above it [stop.min_gain].

        Without, even a split that gains nothing is taken [growth.continue]. The first cut of
        XOR is such a split.
        """
        return self.min_gain is None or gain > Fraction(self.min_gain)

    def features_to_try(self, D: int) -> int:
        """D_try: how many of the D features compete at a node [draw.features]."""
        if self.max_features == "sqrt":
            return math.isqrt(D)
        return D if self.max_features == "all" else self.max_features
