"""What the criteria of decision trees share. Each only has to say what impurity is."""

from abc import abstractmethod
from collections.abc import Sequence
from fractions import Fraction

import numpy as np

from ..arrays import Box, Mask
from ..bits import Exact
from ..node import Node
from ..splits import Split, Summary, Test
from .criterion import Criterion


def shares(amounts: Sequence[int] | Sequence[Fraction]) -> list[Fraction]:
    """Each class's share of the total [leaf.probabilities]."""
    whole = sum(amounts)
    return [Fraction(amount, whole) for amount in amounts]


class ImpurityCriterion(Criterion):
    needs_labels = True

    @staticmethod
    @abstractmethod
    def impurity(counts: Sequence[int]) -> Exact:
        """How mixed the classes are: 0 if there is only one."""

    def scale(self, n: int) -> Fraction:
        """In a node of weight n, the score is (el + er) times this. It changes no order."""
        return Fraction(1)

    def summary(self, node: Node, rows: Mask | slice = slice(None)) -> Summary:
        """The weight of each of the node's classes, in their order [leaf.counts]."""
        assert node.labels is not None
        classes, codes = np.unique(node.labels, return_inverse=True)
        counts = np.bincount(codes[rows], node.row_weights[rows], minlength=len(classes))
        return tuple(map(int, counts))

    def error(self, counts: Summary) -> Exact:
        """n times the impurity."""
        return sum(counts) * self.impurity(counts)

    def split(self, test: Test, children: Sequence[Summary], N: int, box: Box | None) -> Split:
        scale = self.scale(sum(map(sum, children)))
        errors = tuple(sum(counts) * scale * self.impurity(counts) for counts in children)
        return Split(test, tuple(children), errors)

    def gain(self, node: Summary, score: Exact, N: int, box: Box | None) -> Exact:
        """The fall in error per training row: (n * impurity - (el + er)) / N."""
        return (self.error(node) - score * (1 / self.scale(sum(node)))) * Fraction(1, N)

    def is_pure(self, n_labels: int) -> bool:
        return n_labels == 1

    def leaf(self, node: Summary, N: int, box: Box | None) -> list[Fraction]:
        return shares(node)
