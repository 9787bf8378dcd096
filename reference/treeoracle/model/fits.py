"""What the nodes of a regression tree predict."""

from fractions import Fraction

import numpy as np

from ..exact.arrays import Floats
from ..exact.rationals import Rationals
from ..spec.splits import Fit
from .counts import Counts


class Fits:
    """As a file states them, rounded. NaN stands for what it does not state."""

    # If known in bulk, each node's exact sum of w y or, about a median m, of w |y - m|.
    sums: Rationals | None = None

    def __init__(self, counts: Counts, values: Floats, deviations: Floats) -> None:
        self.counts = counts
        self.values = values
        self.deviations = deviations

    def of(self, node: int) -> Fit:
        """Of a node that states a weight and a value."""
        numbers = np.nan_to_num([self.values[node], self.deviations[node]]).tolist()
        return Fit(self.counts.weight(node), *map(Fraction, numbers))
