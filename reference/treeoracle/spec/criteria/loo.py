"""The criterion `loo`: the leave-one-out error of a density tree.

A leaf with k of the N training rows and volume v has the density k / (N v). The integrated
squared error of that estimate is, up to a constant,

    (the integral of its square) - 2 (its mean over new rows).

The leaf adds k^2 / (N^2 v) to the integral. For the mean, each training row plays the new
row in turn and is left out of the estimate, which there falls to (k - 1) / ((N - 1) v).
"""

from collections.abc import Sequence
from fractions import Fraction

from ...exact.arrays import Box, Chosen, Floats
from ...exact.bits import Exact
from ...exact.rationals import Amount
from ..boxes import root_box, volume
from ..node import Node
from ..splits import AtMost, Split, Summary, Test
from .criterion import Criterion


class LeaveOneOut(Criterion):
    """A child's error depends only on its weight and on its share of its parent's box."""

    name = "loo"
    kind = "density"
    default_min_samples_split = 20

    def left_volume(self, t: float, m: float, M: float) -> Fraction:
        """The left child's share of a box whose side [m, M] is cut at t [score.loo].

        Shares can stand in for volumes, because the node's own volume is a factor of every
        candidate's score.

        >>> print(LeaveOneOut().left_volume(11, 10, 13))
        1/3
        """
        return (Fraction(t) - Fraction(m)) / (Fraction(M) - Fraction(m))

    def error(self, k: Amount, v: Fraction, n: Amount, N: Amount) -> Fraction:
        """What a child of weight k and volume v adds to the score [score.loo].

        Its parent's weight, n, plays no part: a row is left out of the whole training set.

        >>> print(LeaveOneOut().error(2, Fraction(1, 2), n=4, N=5))
        -2/25
        """
        return k / (N * v) * (Fraction(k, N) - 2 * Fraction(k - 1, N - 1))

    def summary(self, node: Node, rows: Chosen = slice(None)) -> Summary:
        """The rows' weight. Where they lie within the box makes no difference."""
        return (node.weight(rows),)

    def split(
        self, test: Test, children: Sequence[Summary], N: Amount, box: Box | None
    ) -> Split | None:
        """A cut that leaves a child no width has no score, since the error divides by it."""
        assert isinstance(test, AtMost) and box is not None
        (nl,), (nr,) = children
        t = test.threshold
        m = box[0].item(test.feature)
        M = box[1].item(test.feature)
        vl = self.left_volume(t, m, M)
        if t == m or vl in (0, 1):  # [box.zero_width]
            return None
        errors = self.error(nl, vl, nl + nr, N), self.error(nr, 1 - vl, nl + nr, N)
        return Split(test, tuple(children), errors, (vl, 1 - vl))

    def gain(self, node: Summary, score: Exact, N: Amount, box: Box | None) -> Exact:
        """The fall in risk: (the node's own error at v = 1, less the score) / its true volume."""
        assert box is not None
        (n,) = node
        return (self.error(n, Fraction(1), n, N) - score) * (1 / volume(box))

    def is_pure(self, n_labels: int) -> bool:
        """Never, as there are no labels. Only the limits, or a lack of candidates, end growth."""
        return False

    def leaf(self, node: Summary, N: Amount, box: Box | None) -> list[Fraction]:
        """k / (N V): a leaf spreads its share of the rows evenly over its box [leaf.density]."""
        assert box is not None
        return [sum(node) / (N * volume(box))]

    def root_box(self, data: Floats) -> Box:
        """The range of the rows."""
        return root_box(data)
