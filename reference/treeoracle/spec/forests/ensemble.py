"""An ensemble is two rules: which rows each tree is grown on, and how answers are combined."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass
from fractions import Fraction
from typing import ClassVar

from ...exact.arrays import Floats, Ints
from ...exact.rationals import Amount

Answer = list[Fraction]  # a probability for each class, or one density, or one value
Oracle = Callable[[Floats], Answer]  # a grown tree, which answers for a row


@dataclass(frozen=True)
class Ensemble:
    """The plainest ensemble is one tree, grown on all rows."""

    n_trees: int = 1
    bootstrap: bool = False  # resample each tree's rows?

    name: ClassVar[str] = "tree"
    by_class: ClassVar[bool] = False  # has each class `n_trees` trees of its own?
    looks_back: ClassVar[bool] = False  # does a tree's training set depend on the earlier trees?

    @property
    def has_classes(self) -> bool:
        """Does it need classes, whatever its trees are grown on?"""
        return self.by_class

    def size(self, n_classes: int) -> int:
        """How many trees it has in all."""
        return self.n_trees * (n_classes if self.by_class else 1)

    def weights(
        self, t: int, data: Floats, labels: Ints, weights: Ints, earlier: Sequence[Oracle]
    ) -> Ints:
        """The weight of each training row in tree t, before any bootstrap."""
        return weights

    def combine(self, answers: Sequence[Answer], class_counts: Sequence[Amount]) -> Answer:
        """The answer for a row, given each tree's, and the weight of each class in training."""
        return answers[0]


ONE_TREE = Ensemble()
