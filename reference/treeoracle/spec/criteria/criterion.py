"""What growth, the judge and prediction ask of every criterion."""

from abc import ABC, abstractmethod
from collections.abc import Sequence
from fractions import Fraction

from ..arrays import Box, Floats, Mask
from ..bits import Exact
from ..node import Node
from ..splits import Split, Summary, Test


class Criterion(ABC):
    """N is the weight of the tree's whole training set, and `box` the node's, if it has one."""

    name: str
    needs_labels: bool
    default_min_samples_split = 2

    @abstractmethod
    def summary(self, node: Node, rows: Mask | slice = slice(None)) -> Summary:
        """All that the formulas need to know of a node's rows, or of the chosen ones."""

    @abstractmethod
    def split(
        self, test: Test, children: Sequence[Summary], N: int, box: Box | None
    ) -> Split | None:
        """The candidate with each child's error, or None if this criterion cannot score it."""

    @abstractmethod
    def gain(self, node: Summary, score: Exact, N: int, box: Box | None) -> Exact:
        """How much a split with this score improves on leaving the node whole [stop.min_gain]."""

    @abstractmethod
    def is_pure(self, n_labels: int) -> bool:
        """Has a node with so many distinct labels nothing left to learn [stop.pure]?"""

    @abstractmethod
    def leaf(self, node: Summary, N: int, box: Box | None) -> list[Fraction]:
        """A leaf's answer: a probability for each class, or one density."""

    def root_box(self, data: Floats) -> Box | None:
        """The box of a tree that is grown on these rows, if its nodes have boxes."""
        return None

    def __repr__(self) -> str:
        return self.name
