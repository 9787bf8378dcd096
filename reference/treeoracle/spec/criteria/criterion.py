"""What growth, the judge and prediction ask of every criterion."""

from abc import ABC, abstractmethod
from collections.abc import Sequence
from fractions import Fraction
from typing import Literal

from ...exact.arrays import Box, Chosen, Floats, Ints
from ...exact.bits import Exact
from ...exact.rationals import Amount
from ..node import Node
from ..splits import Split, Summary, Test

TreeKind = Literal["decision", "regression", "density"]


class Criterion(ABC):
    """N is the weight of the tree's whole training set, and `box` the node's, if it has one."""

    name: str
    kind: TreeKind  # of the trees that it grows
    default_min_samples_split = 2

    @property
    def needs_labels(self) -> bool:
        """Classes, or the targets of regression."""
        return self.kind != "density"

    @property
    def has_classes(self) -> bool:
        """Are the labels classes, and not targets?"""
        return self.kind == "decision"

    @abstractmethod
    def summary(self, node: Node, rows: Chosen = slice(None)) -> Summary:
        """All that the formulas need to know of a node's rows, or of the chosen ones."""

    @abstractmethod
    def split(
        self, test: Test, children: Sequence[Summary], N: Amount, box: Box | None
    ) -> Split | None:
        """The candidate with each child's error, or None if this criterion cannot score it."""

    @abstractmethod
    def gain(self, node: Summary, score: Exact, N: Amount, box: Box | None) -> Exact:
        """How much a split with this score improves on leaving the node whole [stop.min_gain]."""

    @abstractmethod
    def is_pure(self, n_labels: int) -> bool:
        """Has a node with so many distinct labels nothing left to learn [stop.pure]?"""

    @abstractmethod
    def leaf(self, node: Summary, N: Amount, box: Box | None) -> list[Fraction]:
        """A leaf's answer: a probability for each class, or else one density or one value."""

    def allows(self, node: Node, rows: Chosen) -> bool:
        """May these rows of the node make a child?"""
        return True

    def follows_the_mean(self, labels: Ints | Floats) -> bool:
        """With these labels, is an error strictly concave in one mean, and any child allowed?"""
        return False

    def root_box(self, data: Floats) -> Box | None:
        """The box of a tree that is grown on these rows, if its nodes have boxes."""
        return None

    def __repr__(self) -> str:
        return self.name
