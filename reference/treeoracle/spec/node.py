"""The Node: a plain object, whose fields are filled in as the tree grows."""

from __future__ import annotations

from collections.abc import Sequence
from dataclasses import dataclass, field
from enum import StrEnum

import numpy as np

from ..exact.arrays import Box, Chosen, Column, Floats, Ints
from ..exact.rationals import Amount, Weights, exactly
from .draws.generator import child_key
from .splits import AtMost, ByValue, OneOf, Test


class Stop(StrEnum):
    """The five rules that leave a node a leaf, and the two that make it one again."""

    PURE = "stop.pure"
    MIN_SAMPLES_SPLIT = "stop.min_samples_split"
    MAX_DEPTH = "stop.max_depth"
    NO_CANDIDATE = "stop.no_candidate"
    MIN_GAIN = "stop.min_gain"
    BEST_FIRST = "growth.best_first"
    CCP_ALPHA = "growth.ccp_alpha"


@dataclass(eq=False)
class Node:
    """Some training rows and, once the node is split, its test and its children."""

    data: Floats = field(default_factory=lambda: np.empty((0, 0)))  # (n, D)
    labels: Ints | Floats | None = None  # (n,) classes or targets; none in a density tree
    box: Box | None = None  # density trees only
    weights: Weights | None = None  # (n,), all positive; None weighs every row 1

    # The split is stored in these fields alone, so they may be assigned in any order.
    feature: int | None = None  # a leaf has none
    threshold: float | None = None  # of a numeric feature
    left: Node | None = field(default=None, repr=False)
    right: Node | None = field(default=None, repr=False)
    middle: tuple[Node, ...] = field(default=(), repr=False)  # the children between those two
    missing_left: bool | None = None  # where NaN goes, in a tree that allows it
    values: tuple[float, ...] | None = None  # of a nominal feature: one for each child
    sides: tuple[tuple[float, ...], tuple[float, ...]] | None = None  # or several for each of two

    # The stack loop fills in these.
    depth: int = 0
    key: int = 0  # seeds this node's feature draw
    feature_indices: tuple[int, ...] = ()  # the features that competed here
    stop: Stop | None = None

    @property
    def test(self) -> Test | None:
        """The question that the fields above ask of a row, or None at a leaf."""
        if self.feature is None:
            return None
        if self.threshold is not None:
            return AtMost(self.feature, self.threshold, bool(self.missing_left))
        if self.sides is not None:
            return OneOf(self.feature, *self.sides)
        return None if self.values is None else ByValue(self.feature, self.values)

    @property
    def children(self) -> tuple[Node, ...]:
        """From left to right. A leaf has none."""
        return tuple(child for child in (self.left, *self.middle, self.right) if child is not None)

    def set_split(self, test: Test | None, children: Sequence[Node] = ()) -> None:
        """Replace the node's split. With no test it becomes a leaf."""
        self.feature = test.feature if test else None
        self.threshold = test.threshold if isinstance(test, AtMost) else None
        self.missing_left = True if isinstance(test, AtMost) and test.missing_left else None
        self.values = test.values if isinstance(test, ByValue) else None
        self.sides = (test.left, test.right) if isinstance(test, OneOf) else None
        self.left = children[0] if children else None
        self.middle = tuple(children[1:-1])
        self.right = children[-1] if children else None

    @property
    def distinct_labels(self) -> Column:
        """In ascending order. Asked for counts too, numpy sorts, which is quicker than its hash."""
        return np.unique([] if self.labels is None else self.labels, return_counts=True)[0]

    @property
    def n_labels(self) -> int:
        """How many distinct classes or targets its rows have."""
        return len(self.distinct_labels)

    @property
    def row_weights(self) -> Weights:
        """A weight for each row, even if none were given."""
        return np.ones(len(self.data), np.int64) if self.weights is None else self.weights

    def weight(self, rows: Chosen = slice(None)) -> Amount:
        """The number of rows, or of chosen rows, each counted by its weight [weights.scores]."""
        return exactly(self.row_weights[rows]).sum()

    def subset(self, rows: Chosen) -> Node:
        """A new node that holds the chosen rows."""
        labels = None if self.labels is None else self.labels[rows]
        return Node(self.data[rows], labels, weights=self.row_weights[rows])

    def child(self, i: int, rows: Chosen) -> Node:
        """The same as this node's child number i: one level deeper, and with a key of its own."""
        child = self.subset(rows)
        child.depth = self.depth + 1
        child.key = child_key(self.key, i)
        return child
