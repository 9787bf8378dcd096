"""What `Criterion.summary` says of a node and its parts, with their shared work done once."""

from abc import ABC, abstractmethod
from fractions import Fraction
from functools import cached_property
from itertools import accumulate, zip_longest
from operator import mul

import numpy as np

from ..exact.arrays import Ints, Mask
from ..exact.rationals import Amount, Rationals, exactly
from ..model.counts import widened
from ..spec.criteria import Criterion
from ..spec.criteria.poisson import Poisson
from ..spec.criteria.squared_error import SquaredError
from ..spec.node import Node
from ..spec.splits import Fit, Summary

NOTHING: Summary = ()  # that of rows without weight


class Summaries(ABC):
    """Unlike those of `spec`, counts are in ascending order, and leave out absent classes."""

    def __init__(self, node: Node, criterion: Criterion) -> None:
        self.node, self.criterion = node, criterion

    @abstractmethod
    def of(self, rows: Mask) -> Summary: ...

    @cached_property
    def whole(self) -> Summary:
        return self.of(np.ones(len(self.node.data), bool))

    def of_sides(self, goes_left: Mask) -> tuple[Summary, ...]:
        return self.of(goes_left), self.of(~goes_left)


def summaries_of(node: Node, criterion: Criterion) -> Summaries:
    if type(criterion) in (SquaredError, Poisson):
        return Moments(node, criterion)
    if criterion.kind == "regression":
        return Fits(node, criterion)
    return (RealCounts if isinstance(node.weights, Rationals) else WholeCounts)(node, criterion)


class Fits(Summaries):
    """Each is fitted afresh, as a median must be."""

    def of(self, rows: Mask) -> Summary:
        rows = rows & (exactly(self.node.row_weights).wholes > 0)
        return self.criterion.summary(self.node, rows) if rows.any() else NOTHING


def _classes(node: Node) -> Ints:
    """A criterion without classes sees one."""
    labels = np.zeros(len(node.data)) if node.labels is None else node.labels
    return np.asarray(labels, np.int64)


class Sums(Summaries):
    """A summary that follows from some sums of whole numbers. Only the smaller side is added up."""

    @abstractmethod
    def sums(self, rows: Ints | slice) -> list[int]: ...

    @abstractmethod
    def summary(self, sums: list[int]) -> Summary: ...

    def of(self, rows: Mask) -> Summary:
        return self.summary(self.sums(rows.nonzero()[0]))

    @cached_property
    def _totals(self) -> list[int]:
        return self.sums(slice(None))

    @cached_property
    def whole(self) -> Summary:
        return self.summary(self._totals)

    def of_sides(self, goes_left: Mask) -> tuple[Summary, ...]:
        is_left = 2 * np.count_nonzero(goes_left) <= len(goes_left)
        smaller = self.sums((goes_left if is_left else ~goes_left).nonzero()[0])
        larger = [whole - part for whole, part in zip_longest(self._totals, smaller, fillvalue=0)]
        sides = self.summary(smaller), self.summary(larger)
        return sides if is_left else sides[::-1]


class WholeCounts(Sums):
    """Whole weights total at most 2^53, so binary64 adds them exactly."""

    def __init__(self, node: Node, criterion: Criterion) -> None:
        super().__init__(node, criterion)
        self._labels, self._weights = _classes(node), np.asarray(node.row_weights, np.float64)

    def sums(self, rows: Ints | slice) -> list[int]:
        counts = np.bincount(self._labels[rows], self._weights[rows])
        return list(counts.astype(np.int64).tolist())

    def summary(self, sums: list[int]) -> Summary:
        return tuple(sorted(filter(None, sums)))


class RealCounts(Sums):
    def __init__(self, node: Node, criterion: Criterion) -> None:
        super().__init__(node, criterion)
        weights, self._labels = exactly(node.row_weights), _classes(node)
        self._wholes, self._unit = weights.wholes.astype(object), weights.unit
        self._n_classes = int(self._labels.max()) + 1

    def sums(self, rows: Ints | slice) -> list[int]:
        table = np.zeros(self._n_classes, object)
        np.add.at(table, self._labels[rows], self._wholes[rows])
        return list(table)

    def summary(self, sums: list[int]) -> Summary:
        return tuple(_amount(count, self._unit) for count in sorted(sums) if count)


class Moments(Sums):
    """The sums of w, of w y and, for squared error, of w y^2."""

    def __init__(self, node: Node, criterion: Criterion) -> None:
        super().__init__(node, criterion)
        assert node.labels is not None
        w, y = exactly(node.row_weights), exactly(np.asarray(node.labels, np.float64))
        self._weight_unit, self._unit = w.unit, y.unit
        terms = accumulate([w, y, y] if type(criterion) is SquaredError else [w, y], mul)
        self._terms = [widened(own.wholes, len(own)) for own in terms]

    def sums(self, rows: Ints | slice) -> list[int]:
        return [int(terms[rows].sum()) for terms in self._terms]

    def summary(self, sums: list[int]) -> Summary:
        n, first, *second = sums
        if n == 0:
            return NOTHING
        above, below = self._unit.as_integer_ratio()
        deviations = (Fraction((n * s - first**2) * above**2, (n * below) ** 2) for s in second)
        return Fit(_amount(n, self._weight_unit), Fraction(first * above, n * below), *deviations)


def _amount(wholes: int, unit: Amount) -> Amount:
    """An integer where it is whole, as `Rationals.sum` has it."""
    above, below = wholes * unit.numerator, unit.denominator
    return Fraction(above, below) if above % below else above // below
