"""A training set, and the names that go with its numbers."""

from collections.abc import Hashable, Mapping, Sequence
from dataclasses import dataclass, field, replace

import numpy as np

from ..exact.arrays import Floats, Ints
from ..exact.rationals import Amount, Rationals, exactly
from .errors import InputError

Label = Hashable  # a class, or a value of a nominal feature, as the user wrote it
# A missing nominal value is one more value, None, which ranks last [missing.nominal].
Categories = Mapping[int, tuple[Label, ...]]  # the values of each nominal feature, by rank

MAX_WEIGHT = 2**53  # so that every count is exact in binary64, and so in any JSON parser


@dataclass(frozen=True)
class Schema:
    """What the columns and classes are called. A file may leave any of it unsaid."""

    classes: tuple[Label, ...] | None = None
    categories: Categories = field(default_factory=dict)
    n_features: int | None = None
    feature_names: tuple[str, ...] | None = None
    label_name: str | None = None
    weight_name: str | None = None

    @property
    def n_classes(self) -> int:
        """Where there are no classes, all rows count as of one."""
        return len(self.classes or [None])


@dataclass(frozen=True)
class Dataset:
    """n rows of D features. A row's true weight is its whole weight times its factor, if any."""

    data: Floats  # (n, D); a nominal feature holds its values' ranks, and another may hold NaN
    labels: Ints  # (n,) class indices; all 0 where there are no classes
    weights: Ints  # (n,), possibly 0; with real weights, 0 or 1
    schema: Schema
    targets: Floats | None = None  # (n,) for regression; (n, 2), g and h, for a booster's tree
    factors: Floats | None = None  # (n,) real weights, by which the whole ones are multiplied

    @property
    def y(self) -> Ints | Floats:
        """The targets or, where there are none, the labels."""
        return self.labels if self.targets is None else self.targets

    @property
    def row_weights(self) -> Ints | Floats:
        """The weights as they were given: whole, or real."""
        return self.weights if self.factors is None else self.factors

    def take(self, rows: Ints) -> "Dataset":
        """These rows alone."""
        return replace(
            self,
            data=self.data[rows],
            labels=self.labels[rows],
            weights=self.weights[rows],
            targets=None if self.targets is None else self.targets[rows],
            factors=None if self.factors is None else self.factors[rows],
        )

    def true_weights(self, rows: Ints, wholes: Ints) -> Rationals:
        """Those of some rows, given their whole weights in a tree."""
        weights = Rationals(wholes)
        return weights if self.factors is None else weights * exactly(self.factors.take(rows))

    @property
    def class_counts(self) -> tuple[Amount, ...]:
        """The true weight of each class."""
        if self.factors is not None:
            weights = exactly(self.factors)
            return tuple(weights[self.labels == c].sum() for c in range(self.schema.n_classes))
        return tuple(np.bincount(self.labels, self.weights).astype(np.int64).tolist())


def check_total_weight(total: int) -> None:
    """Refuse a tree whose counts would not all be exact in binary64."""
    if total > MAX_WEIGHT:
        raise InputError("the weights of a tree's rows add up to more than 2^53, the limit")


def translate(values: Sequence[Label], known: Sequence[Label]) -> Ints:
    """Each value's index in `known`, or -1."""
    index = {value: code for code, value in enumerate(known)}
    return np.array([index.get(value, -1) for value in values], np.int64)
