"""A training set, checked against the recipe that will be applied to it."""

from dataclasses import dataclass, replace
from typing import Any

import numpy as np

from ..errors import InputError
from ..spec.boxes import contains, root_box
from ..spec.node import Box, Floats, Ints, Options
from .features import (
    Categories,
    encode,
    is_text,
    numeric_column,
    read_frame,
    read_vector,
    sorted_codes,
)
from .recipe import Recipe

MAX_WEIGHT = 2**53  # so that every count is exact in binary64, and so in any JSON parser


@dataclass(frozen=True)
class Dataset:
    data: Floats  # (n, D); a nominal feature holds the ranks of its values
    labels: Ints  # (n,) class indices; all 0 where there are no classes
    weights: Ints  # (n,), possibly 0
    classes: tuple[Any, ...] | None
    categories: Categories
    names: tuple[str, ...] | None
    options: Options  # the recipe's, with `nominal` settled
    box: Box | None  # the recipe's

    @property
    def class_counts(self) -> tuple[int, ...]:
        return tuple(np.bincount(self.labels, self.weights).astype(np.int64).tolist())

    def root_box(self, rows: Ints) -> Box | None:
        """The box of a tree that is grown on these rows."""
        if self.box is not None or not self.options.is_density:
            return self.box
        return root_box(self.data[rows])


def read_dataset(X: Any, y: Any, weights: Any, recipe: Recipe) -> Dataset:
    frame = read_frame(X)
    n, D = len(frame.columns[0]), len(frame.columns)
    if n == 0:
        raise InputError("X has no rows")
    nominal = {frame.index(column) for column in recipe.nominal}
    if not recipe.options.is_density:
        nominal.update(j for j, cells in enumerate(frame.columns) if is_text(cells))
    data, categories = encode(frame, nominal)
    options = replace(recipe.options, nominal=tuple(sorted(nominal)))
    if isinstance(options.max_features, int) and options.max_features > D:
        raise InputError(f"max_features is {options.max_features}, but X has {D} columns")

    classes, labels = None, np.zeros(n, np.int64)
    if recipe.needs_labels:
        if y is None:
            raise InputError("the labels y are missing; only density models go without")
        classes, labels = sorted_codes(_per_row(y, "y", n), lambda row: f"y, row {row}")
    checked = read_weights(weights, n)
    if recipe.box is not None:
        _check_box(recipe.box, data, checked)
    return Dataset(data, labels, checked, classes, categories, frame.names, options, recipe.box)


def read_weights(weights: Any, n: int) -> Ints:
    """Whole numbers, none negative and not all zero [input.weights]."""
    if weights is None:
        return np.ones(n, np.int64)
    column = numeric_column(_per_row(weights, "weights", n), lambda row: f"weights, row {row}")
    for row in np.flatnonzero((column < 0) | (column != np.floor(column))):
        raise InputError(
            f"weights, row {row}: {column[row]} is not a whole number, 0 or more; "
            "fractional weights are not supported"
        )
    if not column.any():
        raise InputError("all weights are 0")
    check_total_weight(sum(map(int, column.tolist())))
    return column.astype(np.int64)


def check_total_weight(total: int) -> None:
    if total > MAX_WEIGHT:
        raise InputError("the weights of a tree's rows add up to more than 2^53, the limit")


def _per_row(values: Any, name: str, n: int) -> Any:
    vector = read_vector(values, name)
    if len(vector) != n:
        raise InputError(f"X has {n} rows, but {name} has {len(vector)} values")
    return vector


def _check_box(box: Box, data: Floats, weights: Ints) -> None:
    m, M = box
    if len(m) != data.shape[1]:
        raise InputError(f"box has {len(m)} features, but X has {data.shape[1]} columns")
    for row in np.flatnonzero(~contains(box, data) & (weights > 0)):
        j = np.argmax((data[row] < m) | (data[row] > M))
        raise InputError(
            f"box misses row {row}: in column {j}, {data[row, j]} is outside [{m[j]}, {M[j]}]"
        )
