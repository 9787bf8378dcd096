"""The rows that reach a node, and the sums over some of them that scores are made from."""

from collections.abc import Callable
from dataclasses import dataclass
from enum import Enum, auto
from functools import cached_property

import numpy as np

from ...exact.arrays import Box, Floats, Ints

SAFE = 1e100  # products of two or three amounts within this factor of 1 stay in range


class Basis(Enum):
    """What is summed over a group of rows. Each gives a list of numbers."""

    CLASSES = auto()  # the weight of each class; without classes, the one weight
    MOMENTS = auto()  # the weighted sums of `Reached.moments`
    TARGETS = auto()  # the weight of each of `Reached.distinct`


# The sums of some groups, along the last axis. With False, every row weighs 1.
Sums = Callable[[Basis, bool], Floats]


@dataclass(frozen=True, eq=False)
class Reached:
    """A node of the subject, as a supposed learner sees it."""

    table: Floats  # the whole training set
    rows: Ints
    labels: Ints  # of those rows; all 0 where there are no classes
    weights: Floats
    targets: Floats | None
    N: float  # the weight of the whole tree
    K: int
    box: Box | None
    key: int
    depth: int = 0
    used: frozenset[int] = frozenset()  # the features of the splits above it
    parent: "Reached | None" = None
    above: "Reached | None" = None  # the root, unless this is it

    @property
    def root(self) -> "Reached":
        return self.above or self

    @property
    def D(self) -> int:
        return int(self.table.shape[1])

    @property
    def y(self) -> Floats:
        assert self.targets is not None
        return self.targets

    @cached_property
    def counts(self) -> Floats:
        return np.bincount(self.labels, self.weights, self.K).astype(np.float64)

    @cached_property
    def n(self) -> float:
        return np.float64(self.weights.sum())  # so that dividing by 0 raises nothing

    @cached_property
    def log_volume(self) -> float:
        assert self.box is not None
        m, M = self.box
        return float(
            np.where(np.isinf(M - m), np.log(M / 2 - m / 2) + np.log(2), np.log(M - m)).sum()
        )

    @cached_property
    def has_exact_sums(self) -> bool:
        return self.targets is None and self.n <= 2**53 and not (self.weights % 1).any()

    @cached_property
    def is_extreme(self) -> bool:
        """May squares of its weights or targets overflow or underflow?"""
        amounts = abs(np.append(self.weights, () if self.targets is None else self.targets))
        return bool(((amounts > SAFE) | (amounts < 1 / SAFE) & (amounts > 0)).any())

    @cached_property
    def distinct(self) -> Floats:
        return np.unique(self.y)

    @cached_property
    def centre(self) -> float:
        """The target nearest to the mean, so that whole targets keep whole sums; not 0."""
        mean = np.dot(self.weights / self.n, self.y)
        return float(self.y[abs(self.y - mean).argmin()] or mean)

    @cached_property
    def moments(self) -> Floats:
        """1, z, z^2, y and y ln(y / centre) for each row, where z = y - centre."""
        y, z = self.y, self.y - self.centre
        return np.array([np.ones(len(y)), z, z * z, y, y * log_ratio(z, self.centre)])

    def tally(self, basis: Basis, weighted: bool, places: Ints, group: Ints) -> Floats:
        """The sums of each group, given the group of the row at each of some places."""
        weights, size = self.weights[places] if weighted else np.ones(len(places)), group.max() + 1
        if basis is Basis.MOMENTS:
            return np.stack([np.bincount(group, weights * m[places]) for m in self.moments], -1)
        labels, K = self.labels, self.K
        if basis is Basis.TARGETS:
            labels, K = self.distinct.searchsorted(self.y), len(self.distinct)
        counts = np.bincount(group * K + labels[places], weights, size * K)
        return counts.reshape(-1, K).astype(np.float64, copy=False)

    def whole(self, basis: Basis, weighted: bool) -> Floats:
        """The `Sums` of all rows, as the one child of one candidate."""
        places = np.arange(len(self.rows))
        return self.tally(basis, weighted, places, 0 * places)[None]


def log_ratio(excess: Floats, base: Floats | float) -> Floats:
    """ln((base + excess) / base). It stays finite, so that 0 ln 0 comes out as 0."""
    return np.asarray(np.log1p(np.fmax(excess / base, -1 + 2**-53)))
