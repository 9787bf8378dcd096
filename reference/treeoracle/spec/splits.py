"""The kinds of test that part a node's rows, and a test with its score."""

import math
from dataclasses import dataclass
from fractions import Fraction
from functools import cached_property
from typing import NamedTuple

import numpy as np

from ..exact.arrays import Floats, Ints
from ..exact.bits import Exact, total
from ..exact.rationals import Amount

Summary = tuple[Amount, ...]  # what a criterion needs to know of some rows: each class's weight
PRESENT = math.inf  # the threshold that parts the values that are present from the missing ones


class Fit(NamedTuple):
    """The summary of some rows in a regression tree."""

    weight: Amount
    value: Amount  # what a leaf of them predicts [leaf.value]
    deviation: Amount = 0  # the targets' mean loss about that value, where that is rational


def weight_of(summary: Summary) -> Amount:
    """The weight of the rows that it sums up."""
    return summary.weight if isinstance(summary, Fit) else sum(summary)


@dataclass(frozen=True)
class AtMost:
    """x <= threshold goes to the left child, and any other value to the right [threshold.left]."""

    feature: int
    threshold: float
    missing_left: bool = False  # does NaN go left [missing.side]?
    n_children = 2

    def branch(self, x: Floats) -> Ints:
        """The child, counting from 0, that each value of the feature goes to."""
        x = x.astype(np.float64)
        goes_right = x > self.threshold if self.missing_left else ~(x <= self.threshold)
        return goes_right.astype(np.int64)


@dataclass(frozen=True)
class ByValue:
    """A child for each of these values of a nominal feature [nominal.children]."""

    feature: int
    values: tuple[float, ...]

    @property
    def n_children(self) -> int:
        """One for each value."""
        return len(self.values)

    def branch(self, x: Floats) -> Ints:
        """As for `AtMost`. A value that has no child gets -1 [nominal.unseen]."""
        children = {value: i for i, value in enumerate(self.values)}
        return np.array([children.get(value, -1) for value in x.tolist()], np.int64)


@dataclass(frozen=True)
class OneOf:
    """Some values of a nominal feature go to the left child, and the others that the node saw go
    to the right [subset.candidates].
    """

    feature: int
    left: tuple[float, ...]
    right: tuple[float, ...]
    n_children = 2

    def branch(self, x: Floats) -> Ints:
        """As for `ByValue`."""
        branch = np.full(len(x), -1)
        branch[np.isin(x, self.left)] = 0
        branch[np.isin(x, self.right)] = 1
        return branch


Test = AtMost | ByValue | OneOf


@dataclass(frozen=True)
class Split:
    """A scored candidate. The tuples have an entry for each child."""

    test: Test
    children: tuple[Summary, ...]
    errors: tuple[Exact, ...]  # what each adds to the score
    volumes: tuple[Fraction, ...] = ()  # vl, vr; density trees only

    @property
    def feature(self) -> int:
        """The one that its test reads."""
        return self.test.feature

    @property
    def threshold(self) -> float | None:
        """None for a nominal split."""
        return self.test.threshold if isinstance(self.test, AtMost) else None

    @property
    def sizes(self) -> tuple[Amount, ...]:
        """nl and nr."""
        return tuple(map(weight_of, self.children))

    @cached_property
    def score(self) -> Exact:
        """Lower is better [split.best]."""
        return total(self.errors)
