"""A scored candidate split, and the rules that choose among candidates."""

from collections.abc import Sequence
from dataclasses import dataclass
from fractions import Fraction

import numpy as np

from .bits import Bits
from .node import Mask, Options

Exact = Fraction | Bits


@dataclass(frozen=True)
class Split:
    """One way to part a node's rows. The tuples have an entry for each child."""

    feature: int
    threshold: float | None  # None for a nominal feature
    sizes: tuple[int, ...]  # nl, nr
    errors: tuple[Exact, ...]  # el, er
    volumes: tuple[Fraction, ...] = ()  # vl, vr; density trees only

    @property
    def score(self) -> Exact:
        """el + er. Lower is better."""
        return sum(self.errors[1:], start=self.errors[0])


def is_better(score: Exact, best: Exact | None) -> bool:
    """The lowest score wins [split.best], and among equals the first [ties.first]."""
    return best is None or score < best


def leaves_enough_rows(parts: Sequence[Mask], options: Options) -> bool:
    """Every child needs `min_samples_leaf` rows [split.min_samples_leaf].

    This limit counts rows, whatever they weigh [weights.limits].
    """
    return all(np.count_nonzero(rows) >= options.min_samples_leaf for rows in parts)


def gains_enough(gain: Exact, options: Options) -> bool:
    """With `min_gain` set, the gain must be strictly above it [stop.min_gain].

    Without, even a split that gains nothing is taken [growth.continue]. The first cut of
    XOR is such a split.
    """
    return options.min_gain is None or gain > Fraction(options.min_gain)
