"""One tree, in the flat form that is grown quickly, stored, judged and shown."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field
from fractions import Fraction
from functools import cached_property

import numpy as np

from ..exact.arrays import Box, Floats, Ints
from ..exact.rationals import Amount
from ..spec.boxes import contains
from ..spec.criteria import Criterion
from ..spec.forests.ensemble import Answer
from .boxes import boxes_of
from .claims import Claims
from .counts import Counts
from .fits import Fits
from .routes import find_nodes
from .shape import Shape

OUTSIDE = -1  # where a row beyond the root's box ends up


@dataclass(frozen=True)
class Tree:
    """Node 0 is the root."""

    shape: Shape
    counts: Counts  # a density tree has one class, and so has a regression tree
    box: Box | None = None
    drawn: Mapping[int, Sequence[int]] = field(default_factory=dict)  # features, by node
    claims: Claims | None = None  # None if we grew or counted it, so that it is all true
    fits: Fits | None = None  # of a regression tree
    grown: "Tree | None" = None  # as it was before [growth.ccp_alpha], if its source states that

    @staticmethod
    def stating(shape: Shape, claims: Claims) -> "Tree":
        """One that states no class counts."""
        none = np.zeros(0, np.int64)
        return Tree(shape, Counts(np.zeros(len(shape) + 1, np.int64), none, none), claims=claims)

    @cached_property
    def N(self) -> Amount:
        """The weight of the leaves, since a file may state no other."""
        total: int = sum(self.counts.total[self.shape.is_leaf].tolist())
        return total * self.counts.unit

    @cached_property
    def boxes(self) -> Box:
        """The lower and the upper corner of every node's box, one row each."""
        assert self.box is not None
        return boxes_of(self.shape, np.zeros(1, np.int64), self.box)

    def box_of(self, node: int) -> Box | None:
        return None if self.box is None else (self.boxes[0][node], self.boxes[1][node])

    def find(self, route: Shape, data: Floats) -> Ints:
        """The node that answers for each row, or OUTSIDE. `route` is as in `Model.routes`."""
        nodes = find_nodes(route, data)
        return nodes if self.box is None else np.where(contains(self.box, data), nodes, OUTSIDE)

    def answer(self, node: int, criterion: Criterion, n_classes: int) -> Answer:
        """`spec.answers.answer` for a row that ends up there."""
        if self.fits is not None:  # its value is rounded once, as a threshold is [leaf.value]
            return [Fraction(np.nan_to_num(self.fits.values[node]))]
        summary: list[Amount] = [0] * (n_classes if criterion.has_classes else 1)
        for c, count in ({} if node == OUTSIDE else self.counts.of(node)).items():
            summary[c] = count
        if not any(summary):  # outside the box, or in a wrong tree's empty leaf
            return list(map(Fraction, summary))
        return criterion.leaf(tuple(summary), self.N, self.box_of(node))
