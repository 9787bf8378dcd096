"""X, in any array-like form, checked into a matrix of binary64 values."""

from collections import Counter
from collections.abc import Collection, Mapping, Sequence
from dataclasses import dataclass
from functools import cached_property
from typing import Any

import numpy as np
from numpy.typing import ArrayLike

from ..exact.arrays import Floats, Ints
from ..model.dataset import Categories, Label, Schema, translate
from ..model.errors import InputError, brief
from ..model.model import Model
from ..spec.options import Options
from .columns import (
    Cells,
    Place,
    absent,
    check_same_kind,
    numeric_column,
    read_vector,
    sorted_codes,
    type_name,
    unmasked,
)
from .limits import check_table_size


@dataclass(frozen=True)
class Frame:
    """Columns of equal length whose cells are still unchecked."""

    columns: Sequence[Cells] | Cells
    names: tuple[str, ...] | None
    categorical: frozenset[int] = frozenset()  # the columns whose type says that they are nominal
    is_numbered: bool = False  # a data frame whose columns are called 0, 1, 2, and so have no names

    def place(self, j: int) -> Place:
        """The words that locate each cell of column j."""
        return lambda row: f"X, row {row}, {self.title(j)}"

    def title(self, j: int) -> str:
        """What messages call column j."""
        return f"column {brief(self.names[j] if self.names else j)}"

    def select(self, names: Sequence[str] | None) -> "Frame":
        """The named columns in that order. If either side has no names, position counts."""
        if names is None or (self.names is None and not self.positions.keys() >= set(names)):
            return self
        chosen = [self.index(name) for name in names]
        categorical = frozenset(i for i, j in enumerate(chosen) if j in self.categorical)
        return Frame([self.columns[j] for j in chosen], tuple(names), categorical)

    def index(self, column: int | str) -> int:
        """That of a column which is given by its name or its index."""
        if isinstance(column, int) and column < len(self.columns):
            return column
        if str(column) in self.positions:
            return self.positions[str(column)]
        has = f"{len(self.columns)} columns" if self.names is None else brief(list(self.names))
        raise InputError(f"X has no column {brief(column)}; it has {has}")

    @cached_property
    def positions(self) -> dict[str, int]:
        """Each column's index, by its name."""
        names = _numbers(len(self.columns)) if self.is_numbered else self.names or ()
        return {name: j for j, name in enumerate(names)}


# A table of pandas, polars or pyarrow is array-like too.
ColumnLike = ArrayLike | Sequence[Label]
TableLike = ArrayLike | Sequence[Sequence[Label]] | Mapping[Any, ColumnLike] | Frame


def _numbers(D: int) -> tuple[str, ...]:
    """The names of columns that have none."""
    return tuple(map(str, range(D)))


def read_frame(X: Any) -> Frame:
    """Take X apart into columns, without changing or rounding anything [input.shape]."""
    if isinstance(X, Frame):
        return X
    for method, kind in ("toarray", "a sparse matrix"), ("collect", "a lazy table"):
        if hasattr(type(X), method):
            raise InputError(f"X is {kind}; pass X.{method}()")
    keys = _keys(X)
    frame = Frame(_matrix(X).T, None) if keys is None else _named_columns(X, list(keys))
    if len(frame.columns) == 0:
        raise InputError("X has no columns")
    check_table_size("X", len(frame.columns[0]), len(frame.columns))
    return frame


def _keys(X: Any) -> Any:
    """What the columns are called, if they are."""
    if isinstance(X, Mapping):
        return X
    if isinstance(X, np.ndarray):
        return X.dtype.names
    # pyarrow's `columns` are the columns themselves. pandas gives any column as an attribute.
    return getattr(X, "column_names" if hasattr(type(X), "column_names") else "columns", None)


def _named_columns(X: Any, keys: list[object]) -> Frame:
    """A dict, a structured array or a data frame, whose columns all have one length."""
    names = tuple(map(str, keys))
    if len(set(names)) < len(names):
        raise InputError(f"X has two columns named {brief(Counter(names).most_common(1)[0][0])}")
    columns = [read_vector(X[key], f"X, column {brief(key)}") for key in keys]
    if len({len(column) for column in columns}) > 1:
        raise InputError(f"X has columns of different lengths: {brief([*map(len, columns)])}")
    categorical = frozenset(j for j, key in enumerate(keys) if _is_categorical(X[key]))
    is_numbered = names == _numbers(len(names)) and not any(isinstance(key, str) for key in keys)
    return Frame(columns, None if is_numbered else names, categorical, is_numbered)


def _is_categorical(column: Any) -> bool:
    """By the type that pandas, polars or pyarrow gives it."""
    return type_name(column).startswith(("category", "Categorical", "Enum", "dictionary"))


def _matrix(X: Any) -> Cells:
    """Rows as a 2-D array, in which every cell still has its value."""
    X = list(map(unmasked, X)) if isinstance(X, list | tuple) else unmasked(X)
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
    kind = "" if isinstance(X, np.ndarray) else matrix.dtype.kind
    if kind in ("U", "S") or (kind == "f" and (abs(matrix) >= np.float64(2**53)).any()):
        return np.array(X, dtype=object)
    return matrix


def models_columns(frame: Frame, schema: Schema) -> Frame:
    """In the model's order. Those of a model without names are called 0, 1, 2."""
    if schema.feature_names is None and frame.names:
        numbers = _numbers(len(frame.names))
        if set(frame.names) == set(numbers):
            return frame.select(numbers)
    return frame.select(schema.feature_names)


def missing_advice(options: Options, are_queries: bool = False) -> str:
    """What to say of a missing value that the options do not allow."""
    if not options.criterion.needs_labels:
        return "; density trees take no missing values"
    how = "grow the model with" if are_queries else "pass"
    return f"; to allow missing values, {how} --missing (in Python, missing=True)"


def encode(
    frame: Frame, nominal: Collection[int], missing: bool = False, advice: str = ""
) -> tuple[Floats, Categories]:
    """The (n, D) matrix, with each nominal value replaced by its rank, and those values."""
    whole = frame.columns
    plain = isinstance(whole, np.ndarray) and whole.dtype == np.float64 and not nominal
    if plain and (not np.isinf(whole).any() if missing else np.isfinite(whole).all()):
        return np.asarray(whole).T, {}  # it needs no copy
    columns = np.full((len(frame.columns), len(frame.columns[0])), np.nan)
    categories = {}
    for j, cells in enumerate(frame.columns):
        rows: Ints | slice = slice(None)
        place = frame.place(j)
        if missing:
            rows = np.flatnonzero(~absent(cells))
            place = _among(place, rows)
        if j in nominal:
            values, codes = sorted_codes(cells[rows], place, advice)
            categories[j] = values if len(codes) == len(cells) else (*values, None)
            columns[j] = len(values)  # a missing value ranks last [missing.nominal]
            columns[j, rows] = codes
        else:
            columns[j, rows] = numeric_column(cells[rows], place, advice)
    return columns.T, categories


def _among(place: Place, rows: Ints) -> Place:
    """The same for a column that holds only these rows."""
    return lambda i: place(rows.item(i))


def encode_queries(X: object, model: Model) -> Floats:
    """X as the trees know it: columns in their order, nominal values as their ranks."""
    schema = model.schema
    frame = models_columns(read_frame(X), schema)
    D = len(frame.columns)
    box = model.trees[0].box
    stated = schema.n_features if box is None else len(box[0])
    needed = stated or max(D, model.features_used)
    if D != needed:
        raise InputError(f"X has {D} columns, but the model needs {needed}")
    advice = missing_advice(model.options, are_queries=True)
    data, categories = encode(frame, schema.categories, model.options.missing, advice)
    for j, values in categories.items():
        check_same_kind(values, schema.categories[j], f"X, {frame.title(j)}")
        data[:, j] = translate(values, schema.categories[j])[data[:, j].astype(np.int64)]
    return data
