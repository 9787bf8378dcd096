"""Some candidates of a level, as arrays."""

from __future__ import annotations

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np

from ..spec.arrays import Floats, Ints, Mask
from ..spec.thresholds import midpoints


@dataclass(frozen=True)
class Candidates:
    """A nominal feature has one candidate in a node, whose `below`, `above` and `nl` are 0."""

    node: Ints
    feature: Ints
    below: Floats
    above: Floats
    nl: Ints
    merit: Floats

    @staticmethod
    def join(parts: Sequence[Candidates]) -> Candidates:
        if len(parts) == 1:
            return parts[0]
        fields = zip(*(vars(part).values() for part in (NONE, *parts)), strict=True)
        return Candidates(*map(np.concatenate, fields))

    def __len__(self) -> int:
        return len(self.node)

    def __getitem__(self, index: Ints | Mask | slice) -> Candidates:
        return Candidates(*[field[index] for field in vars(self).values()])

    @property
    def is_nominal(self) -> Mask:
        return np.asarray(self.nl == 0)

    @property
    def threshold(self) -> Floats:
        return midpoints(self.below, self.above)

    def in_tie_order(self, D: int) -> Candidates:
        """By node, then as in [ties.first]. Each feature's thresholds already ascend."""
        keys = self.node * D + self.feature
        return self if (keys[:-1] <= keys[1:]).all() else self[keys.argsort(kind="stable")]


_INTS, _FLOATS = np.zeros(0, np.int64), np.zeros(0)
NONE = Candidates(_INTS, _INTS, _FLOATS, _FLOATS, _INTS, _FLOATS)


def run_starts(keys: Ints) -> Ints:
    """Where each run of equal keys begins."""
    is_new = np.empty(len(keys), bool)
    is_new[:1] = True
    np.not_equal(keys[1:], keys[:-1], out=is_new[1:])
    return is_new.nonzero()[0]


def run_lengths(starts: Ints, end: int) -> Ints:
    """Given where each run starts, and where the last ends."""
    return np.concatenate((starts[1:], (end,))) - starts
