"""From a range of scores to a range of gains [stop.min_gain]."""

import numpy as np

from ...exact.arrays import Floats, Ints
from ..walk import Walk
from .formulas.formula import Formula, score_range

MARGIN = 2.0**-28  # it covers the subtraction, and the error of `Formula.gain_unit`
TINY = 1e-300  # it covers an underflow


class Gains:
    """A gain is the score of leaving a node whole, less that of its split, times a unit."""

    def __init__(self, walk: Walk, formula: Formula, sums: Ints) -> None:
        self._low, self._high = score_range(*formula.unsplit(walk, sums))
        unit = formula.gain_unit(walk)
        self._unit = np.where((unit > TINY) & (unit < np.inf), unit, np.nan)

    def range(self, node: Ints, low: Floats, high: Floats) -> tuple[Floats, Floats]:
        """It is endless where floats cannot tell. An illegal split gains minus infinity."""
        least = (self._low[node] - high) * self._unit[node]
        least = np.fmax(least - abs(least) * MARGIN - TINY, -np.inf)
        most = (self._high[node] - low) * self._unit[node]
        most = np.fmin(most + abs(most) * MARGIN + TINY, np.inf)
        return least, np.where(low < np.inf, most, -np.inf)
