"""What the criteria of regression trees share. A node's `labels` are then its targets, y."""

from abc import abstractmethod
from collections.abc import Sequence
from fractions import Fraction

import numpy as np

from ...exact.arrays import Box, Chosen, Floats, Ints
from ...exact.bits import Exact
from ...exact.rationals import Amount, Rationals, exactly
from ..node import Node
from ..splits import Fit, Summary
from .impurity import ImpurityCriterion


class RegressionCriterion(ImpurityCriterion):
    """Each only has to say which value fits some targets best, and how far they are from it."""

    kind = "regression"

    @abstractmethod
    def fit(self, y: Floats, w: Rationals) -> Fit:
        """That of the targets y with the weights w."""

    @staticmethod
    def impurity(counts: Sequence[Amount]) -> Exact:
        """The targets' mean loss about the value that fits them."""
        return Fraction(Fit(*counts).deviation)

    def summary(self, node: Node, rows: Chosen = slice(None)) -> Fit:
        """The fit of the chosen rows."""
        assert node.labels is not None
        return self.fit(node.labels[rows].astype(np.float64), exactly(node.row_weights[rows]))

    def leaf(self, node: Summary, N: Amount, box: Box | None) -> list[Fraction]:
        """The value that fits best [leaf.value]."""
        return [Fraction(Fit(*node).value)]

    def follows_the_mean(self, labels: Ints | Floats) -> bool:
        """Not unless a criterion says so. The absolute error, for one, does not."""
        return False


def mean(y: Rationals, w: Rationals) -> Fraction:
    """The sum of w y over the sum of w."""
    return Fraction((w * y).sum(), w.sum())
