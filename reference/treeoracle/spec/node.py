"""The Node: a plain object, whose fields are filled in as the tree grows."""

from __future__ import annotations

from dataclasses import dataclass, field
from enum import StrEnum

import numpy as np

from ..exact.arrays import Box, Floats, Ints, Mask
from ..exact.rationals import Amount, Weights, exactly
from .splits import AtMost, Test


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

    feature: int | None = None  # a leaf has none
    threshold: float | None = None
    left: Node | None = field(default=None, repr=False)
    right: Node | None = field(default=None, repr=False)

    # A split that is not plainly x <= t has another test, and may have more than two children.
    other_test: Test | None = None
    middle: tuple[Node, ...] = field(default=(), repr=False)

    # The stack loop fills in these.
    depth: int = 0
    key: int = 0  # seeds this node's feature draw
    feature_indices: tuple[int, ...] = ()  # the features that competed here
    stop: Stop | None = None

    @property
    def test(self) -> Test | None:
        if self.other_test is None and self.feature is not None and self.threshold is not None:
            return AtMost(self.feature, self.threshold)
        return self.other_test

    @property
    def children(self) -> tuple[Node, ...]:
        return tuple(child for child in (self.left, *self.middle, self.right) if child is not None)

    @property
    def row_weights(self) -> Weights:
        return np.ones(len(self.data), np.int64) if self.weights is None else self.weights

    def weight(self, rows: Mask | slice = slice(None)) -> Amount:
        """The number of rows, or of chosen rows, each counted by its weight [weights.scores]."""
        return exactly(self.row_weights[rows]).sum()

    def subset(self, rows: Mask) -> Node:
        """A new node that holds the chosen rows."""
        labels = None if self.labels is None else self.labels[rows]
        return Node(self.data[rows], labels, weights=self.row_weights[rows])
