"""The two things that every step handles: a Node, and the Options of its tree."""

from __future__ import annotations

from dataclasses import dataclass, field
from typing import Literal

import numpy as np
from numpy.typing import NDArray

Floats = NDArray[np.float64]
Ints = NDArray[np.int64]
Mask = NDArray[np.bool_]
Box = tuple[Floats, Floats]  # the lower corner m and the upper corner M

Criterion = Literal[
    "gini",
    "entropy",
    "loo",
    "loo-uncorrected",
    # Each of the two mistakes of loo-uncorrected alone, so that the judge can tell them apart.
    "loo-wrong-volume",
    "loo-wrong-count",
]


@dataclass(frozen=True)
class Options:
    """The criterion and the limits that a tree is grown under."""

    criterion: Criterion = "gini"
    max_depth: int | None = None
    min_samples_split: int = 2
    min_samples_leaf: int = 1
    min_gain: float | None = None
    nominal: tuple[int, ...] = ()  # the features whose values are names, not amounts
    max_features: int | Literal["sqrt", "all"] = "all"

    @property
    def is_density(self) -> bool:
        return self.criterion.startswith("loo")


@dataclass(eq=False)
class Node:
    """Some training rows and, once the node is split, the test that parts them."""

    data: Floats = field(default_factory=lambda: np.empty((0, 0)))  # (n, D)
    labels: Ints | None = None  # (n,); decision trees only
    box: Box | None = None  # density trees only
    weights: Ints | None = None  # (n,), all positive; None weighs every row 1
    depth: int = 0
    key: int = 0  # seeds this node's feature draw

    feature: int | None = None
    threshold: float | None = None  # of a numeric split
    values: tuple[float, ...] = ()  # of a nominal split, one for each child
    children: tuple[Node, ...] = field(default=(), repr=False)
    feature_indices: tuple[int, ...] = ()  # the features that competed here
    stop: str | None = None  # the rule that left this node a leaf

    @property
    def left(self) -> Node | None:
        return self.children[0] if self.children else None

    @property
    def right(self) -> Node | None:
        return self.children[-1] if self.children else None

    def weight(self, rows: Mask | None = None) -> int:
        """The number of rows, or of chosen rows, each counted by its weight [weights.scores]."""
        weights = np.ones(len(self.data), np.int64) if self.weights is None else self.weights
        return int(weights.sum() if rows is None else weights[rows].sum())

    def class_counts(self) -> list[int]:
        """The weight of each class that is present, in the order of the classes."""
        assert self.labels is not None
        return [self.weight(self.labels == label) for label in np.unique(self.labels)]

    def child(self, rows: Mask, box: Box | None = None) -> Node:
        """A node one level down that holds the chosen rows."""
        return Node(
            data=self.data[rows],
            labels=None if self.labels is None else self.labels[rows],
            weights=None if self.weights is None else self.weights[rows],
            box=box,
            depth=self.depth + 1,
        )
