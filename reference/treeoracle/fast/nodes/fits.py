"""What all nodes of a regression tree predict, worked out in bulk when it is first asked for."""

from collections.abc import Callable
from fractions import Fraction
from functools import cached_property

import numpy as np

from ...exact.arrays import Floats, Ints
from ...exact.rationals import Rationals, exactly
from ...exact.rounded import nearest, nearest_floats
from ...model.dataset import Dataset
from ...model.fits import Fits
from ...model.ranges import range_sums, widened
from ...model.rows import Subtrees
from ...model.samples import Sample
from ...model.shape import Shape
from ...spec.criteria import Criterion
from ...spec.criteria.regression import RegressionCriterion
from ...spec.criteria.second_order import SecondOrder
from ...spec.splits import Fit
from ..candidates.children import Children
from ..candidates.medians import first_past
from ..screens.second_order import shrunk


class Rows:
    """Those of a tree. Nothing here refers to the dataset, which its owner may go on to change."""

    def __init__(self, shape: Shape, leaf: Ints, dataset: Dataset, sample: Sample) -> None:
        self.shape = shape
        self.leaf = leaf
        self._wholes = sample.weights
        self._factors = None if dataset.factors is None else dataset.factors[sample.rows]

    @cached_property
    def nodes(self) -> Subtrees:
        return Subtrees(self.shape, self.leaf)

    @cached_property
    def weights(self) -> Rationals:
        """In the order of `nodes`."""
        return self.weights_of(self.nodes.order)

    def weights_of(self, chosen: Ints) -> Rationals:
        wholes = Rationals(self._wholes.take(chosen))
        return wholes if self._factors is None else exactly(self._factors.take(chosen)) * wholes

    def sums(self, amounts: Rationals) -> Rationals:
        """Per node."""
        sums = range_sums(amounts.wholes, self.nodes.start, self.nodes.stop)
        return Rationals(sums, amounts.unit)


class Means(Fits):
    """Under `poisson`, which has no rational deviation. Each is a quotient of whole numbers."""

    def __init__(self, rows: Rows, targets: Floats, criterion: Criterion) -> None:
        self._rows = rows
        self._given = targets
        self._criterion = criterion

    def of(self, node: int) -> Fit:
        weight = int(self._weights.wholes[node])
        quotients = self._values, self._deviations
        numbers = (Fraction(int(a.wholes[node]), int(b[node])) * a.unit for a, b in quotients)
        return Fit(weight * self._weights.unit, *numbers)

    @cached_property
    def values(self) -> Floats:  # type: ignore[override]
        return _rounded(*self._values)

    @cached_property
    def deviations(self) -> Floats:  # type: ignore[override]
        return _rounded(*self._deviations)

    @cached_property
    def sums(self) -> Rationals:  # type: ignore[override]
        return self._rows.sums(self._rows.weights * self._y)

    @cached_property
    def _y(self) -> Rationals:
        return exactly(self._given.take(self._rows.nodes.order))

    @cached_property
    def _weights(self) -> Rationals:
        return self._rows.sums(self._rows.weights)

    @cached_property
    def _values(self) -> tuple[Rationals, Ints]:
        return Rationals(self.sums.wholes, self._y.unit), self._weights.wholes

    @cached_property
    def _deviations(self) -> tuple[Rationals, Ints]:
        return Rationals(np.zeros(len(self._weights), np.int64)), self._weights.wholes


def _rounded(above: Rationals, below: Ints) -> Floats:
    """The nearest float to each quotient.

    Short numbers are exact as floats. Their unit is a power of two, since only `Steps` have
    another, and those come as Python's integers.
    """
    unit = Fraction(above.unit)
    parts = above.wholes, np.maximum(below, 1)
    are_short = all(part.dtype != object and abs(part).max() <= 2**53 for part in parts)
    if are_short and 2**-900 < unit < 2**900:
        return np.divide(*parts) * float(unit)
    pairs = zip(parts, unit.as_integer_ratio(), strict=True)
    return nearest_floats(*(part.astype(object) * n if n > 1 else part for part, n in pairs))


class MeansAndVariances(Means):
    @cached_property
    def _deviations(self) -> tuple[Rationals, Ints]:
        squares = self._rows.sums(self._rows.weights * self._y * self._y)
        W, S, Q = (own.wholes.astype(object) for own in (self._weights, self.sums, squares))
        return Rationals(W * Q - S * S, self._y.unit**2), W * W


class Medians(Means):
    @cached_property
    def _values(self) -> tuple[Rationals, Ints]:
        W = self._weights.wholes
        low = self._median((W - 1) >> 1)[0]
        high = self._high[0]
        return Rationals(low + high, self._y.unit), np.full(len(W), 2)

    @cached_property
    def _deviations(self) -> tuple[Rationals, Ints]:
        return Rationals(self.sums.wholes, self._y.unit), self._weights.wholes

    @cached_property
    def sums(self) -> Rationals:  # type: ignore[override]
        """The absolute errors, as in `AbsoluteErrorScreen`."""
        median, weight_below, sum_below = (part.astype(object) for part in self._high)
        W = self._weights.wholes
        S = self._rows.sums(self._rows.weights * self._y)
        return Rationals(S.wholes - 2 * sum_below - median * (W - 2 * weight_below), S.unit)

    @cached_property
    def _high(self) -> tuple[Ints, Ints, Ints]:
        return self._median(self._weights.wholes >> 1)

    def _median(self, limit: Ints) -> tuple[Ints, Ints, Ints]:
        """Per node, the first target to pass a weight, and the sums of w and w y below it."""
        nodes = self._rows.nodes
        w = self._rows.weights
        n = len(self._given)
        _, example, rank = np.unique(self._given.take(nodes.order), True, True)
        line = np.arange(n), np.array([0]), np.array([n]), np.zeros_like(nodes.start)
        ranges = Children(*line, nodes.start, nodes.stop, np.arange(len(limit) + 1))
        amounts = (widened(own.wholes, n) for own in (w, w * self._y))
        found = first_past(ranges, limit, rank, *amounts)
        median = widened(self._y.wholes.take(example), 2).take(found.rank)
        return median, found.weight_below, found.amount_below


class Steps(Means):
    """Those of boosting [leaf.step]."""

    sums = None  # type: ignore[assignment]

    @cached_property
    def _parts(self) -> tuple[Rationals, Rationals, Fraction]:
        """T, H + l2 and the learning rate."""
        criterion = self._criterion
        assert isinstance(criterion, SecondOrder)
        rows = self._rows
        columns = self._given.take(self._rows.nodes.order, axis=0).T
        G, H = (rows.sums(rows.weights * exactly(column)) for column in columns)
        return *shrunk(criterion, G, H), Fraction(criterion.learning_rate)

    @cached_property
    def _values(self) -> tuple[Rationals, Ints]:
        T, D, rate = self._parts
        return Rationals(-T.wholes, rate * T.unit / D.unit), D.wholes

    @cached_property
    def _deviations(self) -> tuple[Rationals, Ints]:
        T, D, _ = self._parts
        W = self._weights
        return Rationals(-(T.wholes**2), Fraction(T.unit**2, D.unit * W.unit)), D.wholes * W.wholes


class FitsOneByOne(Fits):
    """For a criterion without a formula here: each node's fit, in `spec`'s arithmetic."""

    def __init__(self, rows: Rows, targets: Floats, criterion: Criterion) -> None:
        assert isinstance(criterion, RegressionCriterion)
        y = targets.take(rows.nodes.order, axis=0)
        members = map(np.arange, rows.nodes.start, rows.nodes.stop)
        self._fits = [criterion.fit(y[own], rows.weights[own]) for own in members]
        self.values = np.array([nearest(fit.value) for fit in self._fits])
        self.deviations = np.array([nearest(fit.deviation) for fit in self._fits])

    def of(self, node: int) -> Fit:
        return self._fits[node]


FITS: dict[str, Callable[[Rows, Floats, Criterion], Fits]] = {
    "squared_error": MeansAndVariances,
    "absolute_error": Medians,
    "poisson": Means,
    "second_order": Steps,
}
