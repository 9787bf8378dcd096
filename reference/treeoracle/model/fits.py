"""What the nodes of a regression tree predict."""

from collections.abc import Sequence
from fractions import Fraction
from functools import cached_property

import numpy as np

from ..exact.arrays import Floats
from ..exact.rationals import Amount, Rationals
from ..exact.rounded import nearest
from ..spec.splits import Fit
from .counts import Counts


class Fits:
    """As a file states them, rounded. NaN stands for what it does not state."""

    # Where they are known in bulk, each node's exact sum of w y, or its exact absolute error.
    sums: Rationals | None = None
    absolute_errors: Rationals | None = None

    def __init__(self, counts: Counts, values: Floats, deviations: Floats) -> None:
        self.counts, self.values, self.deviations = counts, values, deviations

    def of(self, node: int) -> Fit:
        """Of a node that states a weight and a value."""
        numbers = np.nan_to_num([self.values[node], self.deviations[node]]).tolist()
        return Fit(self.counts.weight(node), *map(Fraction, numbers))


class ExactFits(Fits):
    """Those that the rows give. A node without rows has a weight of 0, and NaN in the arrays."""

    def __init__(self, fits: Sequence[Fit]) -> None:
        self._fits = fits

    def of(self, node: int) -> Fit:
        return self._fits[node]

    @cached_property
    def values(self) -> Floats:  # type: ignore[override]
        return self._rounded([fit.value for fit in self._fits])

    @cached_property
    def deviations(self) -> Floats:  # type: ignore[override]
        return self._rounded([fit.deviation for fit in self._fits])

    def _rounded(self, numbers: Sequence[Amount]) -> Floats:
        return np.where([fit.weight > 0 for fit in self._fits], [*map(nearest, numbers)], np.nan)
