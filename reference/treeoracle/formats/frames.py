"""X, in any array-like form, checked into a matrix of binary64 values."""

import math
import numbers
from collections.abc import Callable, Collection, Mapping, Sequence
from dataclasses import dataclass
from decimal import Decimal
from typing import Any

import numpy as np
from numpy.typing import ArrayLike, NDArray

from ..model.dataset import Categories, Label, translate
from ..model.errors import InputError, brief
from ..model.model import Model
from ..spec.arrays import Floats, Ints

Cells = NDArray[Any]
Place = Callable[[int], str]  # from an index to the words that locate it


@dataclass(frozen=True)
class Frame:
    """Columns of equal length whose cells are still unchecked."""

    columns: Sequence[Cells] | Cells
    names: tuple[str, ...] | None

    def place(self, j: int) -> Place:
        column = j if self.names is None else brief(self.names[j])
        return lambda row: f"X, row {row}, column {column}"

    def select(self, names: Sequence[str] | None) -> "Frame":
        """The named columns in that order. If either side has no names, position counts."""
        if names is None or self.names is None:
            return self
        return Frame([self.columns[self.index(name)] for name in names], tuple(names))

    def index(self, column: int | str) -> int:
        if isinstance(column, int) and column < len(self.columns):
            return column
        if isinstance(column, str) and column in (self.names or ()):
            return (self.names or ()).index(column)
        has = f"{len(self.columns)} columns" if self.names is None else brief(list(self.names))
        raise InputError(f"X has no column {brief(column)}; it has {has}")


# A data frame of pandas or polars is array-like too.
ColumnLike = ArrayLike | Sequence[Label]
TableLike = ArrayLike | Sequence[Sequence[Label]] | Mapping[str, ColumnLike] | Frame


def read_frame(X: Any) -> Frame:
    """Take X apart into columns, without changing or rounding anything [input.shape]."""
    if isinstance(X, Frame):
        return X
    if hasattr(X, "toarray"):
        raise InputError("X is a sparse matrix; pass X.toarray()")
    if isinstance(X, Mapping) or (hasattr(X, "columns") and not hasattr(X, "column_names")):
        keys = list(X if isinstance(X, Mapping) else X.columns)
        if len(set(keys)) < len(keys):
            twice = next(key for key in keys if keys.count(key) > 1)
            raise InputError(f"X has two columns named {brief(twice)}")
        columns = [read_vector(X[key], f"X, column {brief(key)}") for key in keys]
        if len({len(column) for column in columns}) > 1:
            raise InputError(f"X has columns of different lengths: {brief([*map(len, columns)])}")
        frame = Frame(columns, tuple(keys) if all(isinstance(k, str) for k in keys) else None)
    else:
        frame = Frame(_matrix(X).T, None)
    if len(frame.columns) == 0:
        raise InputError("X has no columns")
    return frame


def _matrix(X: Any) -> Cells:
    if np.ma.is_masked(X):
        i, j, *_ = np.argwhere(np.atleast_2d(X.mask)).tolist()[0]
        raise InputError(f"X, row {i}, column {j} is masked; missing values are refused")
    try:
        matrix = np.asarray(X)
    except ValueError:
        lengths = [len(row) if hasattr(row, "__len__") else 1 for row in X]
        row = next((i for i, length in enumerate(lengths) if length != lengths[0]), None)
        if row is None:
            raise InputError("X has cells that are lists; each must be one value") from None
        raise InputError(
            f"X is ragged: row {row} has {lengths[row]} values, but row 0 has {lengths[0]}"
        ) from None
    if matrix.size == 0 and matrix.ndim < 2:
        raise InputError("X has no rows")
    if matrix.ndim != 2:
        hint = "; write one feature as [[x] for x in X], one row as [X]" * (matrix.ndim == 1)
        raise InputError(f"X must be a table of rows and columns, not {matrix.ndim}-D{hint}")
    # From a list, numpy turns numbers that stand beside text into text, and rounds large
    # integers that stand beside floats.
    if not isinstance(X, np.ndarray) and (
        matrix.dtype.kind in "US" or (matrix.dtype.kind == "f" and (abs(matrix) >= 2**53).any())
    ):
        return np.array(X, dtype=object)
    return matrix


def read_vector(values: object, name: str) -> Cells:
    """One value per row. A list keeps its Python objects as they are."""
    if isinstance(values, list | tuple | range):
        single = [cell[0] for cell in values if isinstance(cell, list) and len(cell) == 1]
        cells = single if len(single) == len(values) else values
        return np.fromiter(cells, dtype=object, count=len(cells))
    if np.ma.is_masked(values):
        raise InputError(f"{name} has masked values; missing values are refused")
    vector: Cells = np.asarray(values)
    if vector.shape[1:] == (1,):
        return vector[:, 0]
    if vector.ndim != 1:
        raise InputError(f"{name} must hold one value per row, not {brief(values)}")
    return vector


def numeric_column(cells: Cells, place: Place) -> Floats:
    """The cells as binary64. Each must be finite and be held exactly [input.finite]."""
    if cells.dtype.kind in "biuf" and cells.dtype.itemsize <= 8:
        column = cells.astype(np.float64, copy=False)
        safe = np.isfinite(column) if cells.dtype.kind == "f" else abs(column) < 2**53
        for row in np.flatnonzero(~safe).tolist():
            _number(cells[row], place, row)
        return column
    return np.array([_number(cell, place, row) for row, cell in enumerate(cells)], np.float64)


def _native(cell: object) -> Any:
    """A numpy scalar as a Python one. Times stay, since some would turn into integers."""
    return cell.item() if isinstance(cell, np.generic) and cell.dtype.kind not in "mM" else cell


def _number(cell: object, place: Place, row: int) -> float:
    cell = _native(cell)
    if not isinstance(cell, numbers.Real | Decimal) or isinstance(cell, np.timedelta64):
        raise InputError(f"{place(row)}: {brief(cell)} is not a number")
    try:
        number = float(cell)
    except OverflowError:
        raise InputError(f"{place(row)}: the number is too large for binary64") from None
    if not math.isfinite(number):
        raise InputError(f"{place(row)}: {number} is not a finite number")
    if number != cell:
        raise InputError(f"{place(row)}: binary64 cannot hold {brief(cell)} exactly")
    return number


def sorted_codes(cells: Cells, place: Place) -> tuple[tuple[Label, ...], Ints]:
    """The distinct values in sorted order, and each cell's index among them [input.labels]."""
    if cells.dtype.kind in "biuU" or (cells.dtype.kind == "f" and np.isfinite(cells).all()):
        distinct = np.unique(cells)
        return tuple(distinct.tolist()), distinct.searchsorted(cells).astype(np.int64, copy=False)
    values = [_native(cell) for cell in cells]
    try:
        first_rows = {value: row for row, value in reversed(list(enumerate(values)))}
        for row in sorted(row for value, row in first_rows.items() if _is_missing(value)):
            raise InputError(f"{place(row)}: {brief(values[row])} is a missing or infinite value")
        ordered = tuple(sorted(first_rows))
    except TypeError as error:
        row = next((i for i, v in enumerate(values) if type(v) is not type(values[0])), 0)
        raise InputError(f"{place(row)}: {brief(values[row])} cannot be sorted: {error}") from None
    index = {value: code for code, value in enumerate(ordered)}
    return ordered, np.array([index[value] for value in values], np.int64)


def _is_missing(value: object) -> bool:
    # NaN differs from itself, and pandas's NA does not even answer with a truth value.
    same = value == value
    if value is None or not isinstance(same, bool | np.bool_) or not same:
        return True
    return isinstance(value, float) and math.isinf(value)


def is_text(cells: Cells) -> bool:
    """Is this a column of words, with nothing in it that reads as a number?"""
    if cells.dtype.kind not in "OU" or len(cells) == 0 or not isinstance(cells[0], str):
        return False
    words = [cell for cell in cells.tolist() if isinstance(cell, str)]
    others = (cell for cell in cells.tolist() if not isinstance(cell, str))
    return all(map(_is_missing, others)) and not any(map(_reads_as_number, set(words)))


def _reads_as_number(word: str) -> bool:
    try:
        return math.isfinite(float(word))
    except ValueError:
        return False


def encode(frame: Frame, nominal: Collection[int]) -> tuple[Floats, Categories]:
    """The (n, D) matrix, with each nominal value replaced by its rank, and those values."""
    whole = frame.columns
    plain = isinstance(whole, np.ndarray) and whole.dtype == np.float64 and not nominal
    if plain and np.isfinite(whole).all():
        return np.asarray(whole).T, {}
    columns = np.empty((len(frame.columns), len(frame.columns[0])))
    categories = {}
    for j, cells in enumerate(frame.columns):
        if j in nominal:
            categories[j], columns[j] = sorted_codes(cells, frame.place(j))
        else:
            columns[j] = numeric_column(cells, frame.place(j))
    return columns.T, categories


def encode_queries(X: object, model: Model) -> Floats:
    """X as the trees know it: columns in their order, nominal values as their ranks."""
    schema, box = model.schema, model.trees[0].box
    frame = read_frame(X).select(schema.feature_names)
    D, expected = len(frame.columns), schema.n_features if box is None else len(box[0])
    if D != (needed := expected or max(D, model.features_used)):
        raise InputError(f"X has {D} columns, but the model needs {needed}")
    data, categories = encode(frame, schema.categories)
    for j, values in categories.items():
        data[:, j] = translate(values, schema.categories[j])[data[:, j].astype(np.int64)]
    return data
