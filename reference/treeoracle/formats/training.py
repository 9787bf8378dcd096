"""A training set, checked against the options that will be applied to it."""

from collections.abc import Iterable
from dataclasses import replace
from typing import Any

import numpy as np

from ..exact.arrays import Box, Floats, Ints
from ..exact.rationals import exactly
from ..model.dataset import MAX_WEIGHT, Dataset, Label, Schema
from ..model.errors import InputError
from ..spec.boosting.ensemble import Boosting
from ..spec.boxes import contains
from ..spec.criteria.poisson import Poisson
from ..spec.options import Options
from ..spec.subsets import MOST_VALUES, order_suffices
from .boosting import check_booster
from .columns import (
    NEVER_MISSING,
    Cells,
    absent,
    check_same_kind,
    is_text,
    numeric_column,
    read_vector,
    sorted_codes,
)
from .frames import Frame, encode, missing_advice, models_columns, read_frame
from .limits import check_size
from .options import read_options
from .values import Json, brief_list


def read_training(X: object, y: object, weights: object, stated: Json) -> tuple[Dataset, Options]:
    """All that growth needs."""
    frame = read_frame(X)
    options = read_options(stated, frame.index)
    dataset = read_dataset(frame, y, weights, options)
    n_trees = options.ensemble.n_trees
    check_size("the forest", n_trees * len(dataset.data), "rows in all its trees")
    return dataset, replace(options, nominal=tuple(dataset.schema.categories))


def training_frame(X: object, schema: Schema) -> Frame:
    """The columns that a model was grown on, in its order. X must have no others."""
    given = read_frame(X)
    frame = models_columns(given, schema)
    if frame is not given:
        refuse_left_out(sorted({*given.positions} - {*(frame.names or ())}), schema)
    for j, known in schema.categories.items():
        if j < len(frame.columns):
            values, _ = sorted_codes(frame.columns[j][~absent(frame.columns[j])], frame.place(j))
            check_same_kind(values, known, f"X, {frame.title(j)}")
    return frame


def refuse_left_out(names: Iterable[str], schema: Schema) -> None:
    """A tree that names only some features would be judged without its best rivals."""
    if unused := [name for name in names if name not in (schema.label_name, schema.weight_name)]:
        raise InputError(
            f"the tree's feature_names leave out {brief_list(unused)}. If it was not grown on "
            "such a column, pass that to --ignore or, in Python, leave it out of X"
        )


def read_dataset(frame: Frame, y: object, weights: object, options: Options) -> Dataset:
    """The training set, if the options can be applied to it."""
    n = len(frame.columns[0])
    D = len(frame.columns)
    if n == 0:
        raise InputError("X has no rows")
    nominal = _nominal_features(frame, options)
    data, categories = encode(frame, nominal, options.missing, missing_advice(options))
    if options.features_to_try(D) > D:
        raise InputError(f"max_features is {options.max_features}, but X has {D} columns")
    if options.needs_labels and y is None:
        what = "labels" if options.has_classes else "targets"
        raise InputError(f"the {what} y are missing; only density models go without")

    classes = targets = factors = None
    labels = np.zeros(n, np.int64)
    if options.has_classes:
        classes, labels = read_labels(y, n)
    elif options.needs_labels:
        targets = read_targets(y, n)
        if isinstance(options.criterion, Poisson) and (targets < 0).any():
            row = np.argmax(targets < 0)
            raise InputError(
                f"y, row {row}: {targets[row]} is negative, and poisson needs 0 or more"
            )
    wholes: Any = np.ones(n, np.int64)
    if weights is not None:
        wholes = read_weights(per_row(weights, "weights", n))
    if wholes.dtype.kind == "f":  # real weights: each row counts once or never, times its factor
        factors = wholes
        wholes = (factors > 0).astype(np.int64)

    schema = Schema(classes, categories, D, frame.names)
    dataset = Dataset(data, labels, wholes, schema, targets, factors)
    if options.box is not None:
        _check_box(options.box, data, wholes)
    if isinstance(options.ensemble, Boosting):
        check_booster(options.ensemble, dataset)
    if not options.is_multiway:
        _check_subsets(dataset, options, frame)
    return dataset


def _nominal_features(frame: Frame, options: Options) -> set[int]:
    """A column of words, or a categorical one, is nominal whether the options say so or not."""
    nominal = {*map(frame.index, options.nominal), *frame.categorical}
    if options.criterion.needs_labels:
        nominal.update(j for j, cells in enumerate(frame.columns) if is_text(cells))
    elif nominal:
        raise InputError(f"X, {frame.title(min(nominal))} is categorical; a density needs numbers")
    return nominal


def read_labels(y: object, n: int) -> tuple[tuple[Label, ...], Ints]:
    """The classes, sorted, and each row's index among them [input.labels]."""
    classes, labels = sorted_codes(per_row(y, "y", n), "y, row {}".format, NEVER_MISSING)
    advice = "; is it an id, or a measurement for the criterion squared_error?"
    check_size("the label", len(classes), "classes", advice)
    return classes, labels


def read_targets(y: object, n: int) -> Floats:
    """A finite number for each row [input.targets]. Adding 0 turns -0 into 0."""
    return numeric_column(per_row(y, "y", n), "y, row {}".format, NEVER_MISSING) + 0.0


def read_weights(weights: object) -> Ints | Floats:
    """None negative and not all zero [input.weights]. They are integers if they count rows."""
    cells = read_vector(weights, "weights")
    column = numeric_column(cells, "weights, row {}".format, NEVER_MISSING)
    if (column < 0).any():
        row = np.argmax(column < 0)
        raise InputError(f"weights, row {row}: {column[row]} is negative")
    if not column.any():
        raise InputError("all weights are 0")
    are_counts = (column == np.floor(column)).all() and exactly(column).sum() <= MAX_WEIGHT
    return column.astype(np.int64) if are_counts else column + 0.0


def _check_subsets(dataset: Dataset, options: Options, frame: Frame) -> None:
    """Where every partition must be tried, a feature may have only a few values [subset.limit]."""
    used = dataset.weights > 0
    if order_suffices(dataset.y[used], options):
        return
    for j in dataset.schema.categories:
        n_values = len(np.unique(dataset.data[used, j]))
        if n_values > MOST_VALUES:
            raise InputError(
                f"X, {frame.title(j)} has {n_values:,} values, and the limit for subset splits is "
                f"{MOST_VALUES} where every partition must be tried: in a booster, or with over "
                "two classes, absolute_error, poisson with a target of 0, or min_samples_leaf "
                "above 1"
            )


def per_row(values: object, name: str, n: int) -> Cells:
    """A vector with a value for each of the n rows of X."""
    vector = read_vector(values, name)
    if len(vector) != n:
        raise InputError(f"X has {n} rows, but {name} has {len(vector)} values")
    return vector


def _check_box(box: Box, data: Floats, weights: Ints) -> None:
    """It must hold every row that has weight [input.box]."""
    m, M = box
    if len(m) != data.shape[1]:
        raise InputError(f"box has {len(m)} features, but X has {data.shape[1]} columns")
    missed = ~contains(box, data) & (weights > 0)
    if missed.any():
        row = missed.argmax()
        j = np.argmax((data[row] < m) | (data[row] > M))
        raise InputError(
            f"box misses row {row}: in column {j}, {data[row, j]} is outside [{m[j]}, {M[j]}]"
        )
