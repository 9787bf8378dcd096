"""The nodes that need a search: those that are split, or that no stop rule ends."""

from __future__ import annotations

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np

from ..exact.arrays import Floats, Ints, Mask
from ..fast.runs import Runs
from ..model.levels import Level
from ..model.shape import Shape


@dataclass(frozen=True)
class OpenNodes:
    level: Level
    splits: Shape
    numbers: Ints
    stops: Ints
    x: Floats  # as in `Traces`
    runs: Runs | None

    @staticmethod
    def join(depths: Sequence[OpenNodes]) -> OpenNodes:
        if len(depths) == 1:
            return depths[0]
        level, runs = Level.join([own.level for own in depths]), [own.runs for own in depths]
        splits = Shape.join([own.splits for own in depths])
        parts = zip(*((own.numbers, own.stops, own.x) for own in depths), strict=True)
        numbers, stops, x = map(np.concatenate, parts)
        return OpenNodes(level, splits, numbers, stops, x, runs[0] and Runs.join(runs, level))

    def only(self, wanted: Mask) -> OpenNodes:
        x, runs = self.x.compress(wanted.repeat(self.level.sizes)), self.runs
        fields = self.numbers[wanted], self.stops[wanted], x, runs and runs.only(wanted)
        return OpenNodes(self.level.only(wanted), self.splits.take(wanted.nonzero()[0]), *fields)
