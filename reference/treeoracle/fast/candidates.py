"""Some candidates of a level, as arrays."""

from __future__ import annotations

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np

from ..exact.arrays import Floats, Ints, Mask
from ..exact.thresholds import midpoints
from ..spec.splits import PRESENT
from .levels import stable_order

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
    second: Ints  # of two classes, the second's part of that; otherwise of no meaning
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
        no_rank = np.zeros_like(node)
        no_value = np.zeros(len(node))
        return Candidates(
            node, no_rank + j, no_rank, no_value, no_value, no_rank, no_rank, no_value
        )

    def __len__(self) -> int:
        return len(self.node)

    def __getitem__(self, index: Ints | Mask | slice) -> Candidates:
        return Candidates(*[field[index] for field in vars(self).values()])

    @property
    def is_nominal(self) -> Mask:
        return np.asarray(self.nl == 0)

    @property
    def threshold(self) -> Floats:
        return np.where(self.above == PRESENT, PRESENT, midpoints(self.below, self.above))

    @property
    def missing_left(self) -> Mask:
        return np.asarray(self.place >= MISSING_LEFT)

    @property
    def rank(self) -> Ints:
        """That of `below`."""
        return self.place & (MISSING_LEFT - 1)

    def in_tie_order(self, D: int, kept: Ints | None = None) -> Candidates:
        """All or those kept: by node, then as in [ties.first]. Each feature's are in order."""
        keys = self.node * D + self.feature
        keys = keys if kept is None else keys.take(kept)
        order = stable_order(keys, int(keys.max(initial=0)))
        return self[order if kept is None else kept.take(order)]


_INTS = np.zeros(0, np.int64)
_FLOATS = np.zeros(0)
NONE = Candidates(_INTS, _INTS, _INTS, _FLOATS, _FLOATS, _INTS, _INTS, _FLOATS)


def run_starts(keys: Ints) -> Ints:
    """Where each run of equal keys begins."""
    is_new = np.empty(len(keys), bool)
    is_new[:1] = True
    np.not_equal(keys[1:], keys[:-1], out=is_new[1:])
    return is_new.nonzero()[0]


def run_lengths(starts: Ints, end: int) -> Ints:
    """Given where each run starts, and where the last ends."""
    return np.concatenate((starts[1:], (end,))) - starts
