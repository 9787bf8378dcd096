"""The kinds of test that part a node's rows, and a test with its score."""

from dataclasses import dataclass
from fractions import Fraction
from functools import cached_property

import numpy as np

from .arrays import Floats, Ints
from .bits import Exact, total

Summary = tuple[int, ...]  # what a criterion needs to know of some rows: the weight of each class


@dataclass(frozen=True)
class AtMost:
    """x <= threshold goes to the left child, and any other value to the right [threshold.left]."""

    feature: int
    threshold: float
    n_children = 2

    def branch(self, x: Floats) -> Ints:
        """The child, counting from 0, that each value of the feature goes to."""
        return (x.astype(np.float64) > self.threshold).astype(np.int64)


@dataclass(frozen=True)
class ByValue:
    """A child for each of these values of a nominal feature [nominal.children]."""

    feature: int
    values: tuple[float, ...]

    @property
    def n_children(self) -> int:
        return len(self.values)

    def branch(self, x: Floats) -> Ints:
        """As for `AtMost`. A value that has no child gets -1 [nominal.unseen]."""
        children = {value: i for i, value in enumerate(self.values)}
        return np.array([children.get(value, -1) for value in x.tolist()], np.int64)


Test = AtMost | ByValue


@dataclass(frozen=True)
class Split:
    """A scored candidate. The tuples have an entry for each child."""

    test: Test
    children: tuple[Summary, ...]
    errors: tuple[Exact, ...]  # what each adds to the score
    volumes: tuple[Fraction, ...] = ()  # vl, vr; density trees only

    @property
    def feature(self) -> int:
        return self.test.feature

    @property
    def threshold(self) -> float | None:
        return self.test.threshold if isinstance(self.test, AtMost) else None

    @property
    def sizes(self) -> tuple[int, ...]:
        """nl and nr."""
        return tuple(map(sum, self.children))

    @cached_property
    def score(self) -> Exact:
        """Lower is better [split.best]."""
        return total(self.errors)


class Observer:
    """Watches the search for a node's best split. This one takes no notice."""

    def shortlist(self, j: int, tj: list[float]) -> list[float]:
        """The thresholds to try. Those that are known to lose may be left out."""
        return tj

    def scored(self, split: Split) -> None:
        """Hears of each legal candidate, as the search has just scored it."""


NOBODY = Observer()
