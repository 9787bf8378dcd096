"""Boosting as an ensemble."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass, field
from typing import TypeVar

import numpy as np

from ...exact.arrays import Floats, Ints
from ...exact.rationals import Rationals
from ..forests.ensemble import Ensemble
from .bins import Edges
from .losses import LOSSES, Loss

Grown = TypeVar("Grown")


@dataclass(frozen=True)
class Boosting(Ensemble):
    """It has `n_trees` rounds, each with a tree for every score."""

    loss: Loss = LOSSES["squared"]
    base_scores: tuple[float, ...] | None = None  # in place of those that fit best
    bin_edges: Edges = field(default_factory=dict, compare=False)

    name = "booster"

    @property
    def has_classes(self) -> bool:
        """The trees only ever see gradients, so the loss decides."""
        return self.loss.has_classes

    def size(self, n_classes: int) -> int:
        """Each round has a tree for each score."""
        return self.n_trees * self.loss.n_scores(n_classes)

    def start(self, y: Ints | Floats, w: Rationals) -> Sequence[float]:
        """Every row's scores before the first tree [boosting.start]."""
        return self.base_scores or self.loss.start(y, w)

    def rounds(
        self,
        start: Sequence[float],
        y: Ints | Floats,
        grow: Callable[[int, Floats, Floats], tuple[Grown, Floats]],
    ) -> list[Grown]:
        """Every tree [boosting.rounds].

        `grow(t, g, h)` gives tree t, and its value for each row. All trees of a round get the
        gradients of the scores from before it.
        """
        scores = np.tile(np.array(start, np.float64), (len(y), 1))
        trees: list[Grown] = []
        for _ in range(self.n_trees):
            g, h = self.loss.gradients(scores, y)
            for k in range(len(start)):
                tree, values = grow(len(trees), g[:, k], h[:, k])
                trees.append(tree)
                scores[:, k] += values
        return trees
