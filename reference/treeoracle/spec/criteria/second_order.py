"""The criterion `second_order`, with which boosting grows each of its trees.

A row's loss, as its score moves by v, is taken to be g v + h v^2 / 2, where g and h are its
gradient and its hessian. With G and H their weighted sums over a leaf, and a price on v itself,

    G v + (H + l2) v^2 / 2 + l1 |v|    is least at    v = -T / (H + l2),

where T is G moved towards 0 by l1. The loss there is -T^2 / (H + l2), halved.
"""

from dataclasses import dataclass
from fractions import Fraction

import numpy as np

from ...exact.arrays import Box, Chosen, Floats
from ...exact.bits import Exact
from ...exact.rationals import Amount, Rationals, exactly
from ..node import Node
from ..splits import Fit, Summary
from .regression import RegressionCriterion


@dataclass(frozen=True, repr=False)
class SecondOrder(RegressionCriterion):
    """A node's `labels` have two columns, g and h."""

    learning_rate: float = 0.1
    l1: float = 0.0
    l2: float = 1.0
    min_child_hessian: float = 0.0

    name = "second_order"

    def fit(self, y: Floats, w: Rationals) -> Fit:
        """The leaf's value [leaf.step], and its error for each unit of weight [score.second_order].

        >>> print(*SecondOrder(0.5).fit(np.array([[1.0, 1.0], [5.0, 1.0]]), exactly(np.ones(2))))
        2 -1 -6
        """
        G, H = ((w * exactly(column)).sum() for column in y.T)
        l1 = Fraction(self.l1)
        l2 = Fraction(self.l2)
        T = G - l1 if G > l1 else G + l1 if G < -l1 else Fraction(0)
        step = -T / (H + l2) if H + l2 else Fraction(0)
        return Fit(w.sum(), Fraction(self.learning_rate) * step, T * step / w.sum())

    def allows(self, node: Node, rows: Chosen) -> bool:
        """H must reach its limit, and H + l2 can be divided by [split.min_child_hessian]."""
        h = exactly(np.asarray(node.labels)[rows, 1])
        H = (exactly(node.row_weights[rows]) * h).sum()
        return Fraction(self.min_child_hessian) <= H and H + Fraction(self.l2) > 0

    def gain(self, node: Summary, score: Exact, N: Amount, box: Box | None) -> Exact:
        """The fall in error itself, and not per training row, since l1 and l2 are not either."""
        return self.error(node) - score

    def is_pure(self, n_labels: int) -> bool:
        """Never: the gain alone says whether a split is worth making."""
        return False
