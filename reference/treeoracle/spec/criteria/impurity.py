"""What the criteria of decision trees share. Each only has to say what impurity is."""

from abc import abstractmethod
from collections.abc import Sequence
from fractions import Fraction

import numpy as np

from ...exact.arrays import Box, Chosen, Floats, Ints
from ...exact.bits import Exact
from ...exact.rationals import Amount, exactly
from ..node import Node
from ..splits import Split, Summary, Test, weight_of
from .criterion import Criterion, TreeKind


def shares(amounts: Sequence[Amount]) -> list[Fraction]:
    """Each class's share of the total [leaf.probabilities]."""
    whole = sum(amounts)
    return [Fraction(amount, whole) for amount in amounts]


class ImpurityCriterion(Criterion):
    """A child's error is its weight times its impurity, so a small pure child counts for little."""

    kind: TreeKind = "decision"

    @staticmethod
    @abstractmethod
    def impurity(counts: Sequence[Amount]) -> Exact:
        """How mixed the classes are: 0 if there is only one."""

    def scale(self, n: Amount) -> Fraction:
        """In a node of weight n, the score is (el + er) times this. It changes no order."""
        return Fraction(1)

    def summary(self, node: Node, rows: Chosen = slice(None)) -> Summary:
        """The weight of each of the node's classes, in their order [leaf.counts]."""
        assert node.labels is not None
        labels = node.labels[rows]
        weights = exactly(node.row_weights[rows])
        return tuple(weights[labels == c].sum() for c in node.distinct_labels)

    def error(self, counts: Summary) -> Exact:
        """n times the impurity."""
        return weight_of(counts) * self.impurity(counts)

    def split(self, test: Test, children: Sequence[Summary], N: Amount, box: Box | None) -> Split:
        """Any children can be scored, however many there are."""
        scale = self.scale(sum(map(weight_of, children)))
        errors = tuple(weight_of(counts) * scale * self.impurity(counts) for counts in children)
        return Split(test, tuple(children), errors)

    def gain(self, node: Summary, score: Exact, N: Amount, box: Box | None) -> Exact:
        """The fall in error per training row: (n * impurity - (el + er)) / N."""
        return (self.error(node) - score * (1 / self.scale(weight_of(node)))) * Fraction(1, N)

    def is_pure(self, n_labels: int) -> bool:
        """With one label, every child would give its parent's answer."""
        return n_labels == 1

    def leaf(self, node: Summary, N: Amount, box: Box | None) -> list[Fraction]:
        """Each class's share of the leaf's weight."""
        return shares(node)

    def follows_the_mean(self, labels: Ints | Floats) -> bool:
        """With two classes, the share of the first fixes the impurity."""
        return len(np.unique(labels)) <= 2
