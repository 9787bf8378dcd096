"""Some candidates of a level, as arrays."""

from __future__ import annotations

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np

from ...exact.arrays import Floats, Ints, Mask
from ...exact.thresholds import midpoints
from ...spec.splits import PRESENT

MISSING_LEFT = 1 << 62


@dataclass
class Candidates:
    """A nominal one has 0 from `place` to `nl`, but for a subset's place; see `Subsets`."""

    node: Ints
    feature: Ints
    place: Ints  # the rank of `below`, plus MISSING_LEFT if so. It gives the order of [ties.first]
    below: Floats
    above: Floats
    nl: Ints  # the weight on the left, as the screen sees it
    merit: Floats

    @staticmethod
    def join(parts: Sequence[Candidates]) -> Candidates:
        if len(parts) == 1:
            return parts[0]
        fields = zip(*[vars(part).values() for part in parts or [NONE]], strict=True)
        return Candidates(*map(np.concatenate, fields))

    @staticmethod
    def by_value(node: Ints, j: int) -> Candidates:
        """The splits of a nominal feature into a child for each value, without their merits."""
        zero = np.zeros_like(node)
        no_value = np.zeros(len(node))
        return Candidates(node, zero + j, zero, no_value, no_value, zero, no_value)

    def __len__(self) -> int:
        return len(self.node)

    def __getitem__(self, index: Ints | Mask | slice) -> Candidates:
        return Candidates(*[field[index] for field in vars(self).values()])

    @property
    def is_nominal(self) -> Mask:
        return np.equal(self.nl, 0)

    @property
    def threshold(self) -> Floats:
        return np.where(self.above == PRESENT, PRESENT, midpoints(self.below, self.above))

    @property
    def missing_left(self) -> Mask:
        return self.place >= MISSING_LEFT

    @property
    def rank(self) -> Ints:
        """That of `below`."""
        return self.place & MISSING_LEFT - 1


NONE = Candidates.by_value(np.zeros(0, np.int64), 0)
