"""One column of X, y or the weights, checked into numbers or into ranks."""

import math
import numbers
from collections.abc import Callable, Collection, Sequence
from contextlib import suppress
from decimal import Decimal
from typing import Any

import numpy as np
from numpy.typing import NDArray

from ..exact.arrays import Floats, Ints, Mask
from ..exact.rationals import Amount
from ..model.dataset import Label
from ..model.errors import InputError, brief
from .limits import check_size

Cells = NDArray[Any]
Place = Callable[[int], str]  # from an index to the words that locate it
NEVER_MISSING = "; a label, a target or a weight is never missing"


def _is_masked(values: object) -> bool:
    """Only an array with a mask is worth the time that numpy takes to load `ma`."""
    return hasattr(values, "mask") and np.ma.is_masked(values)


def unmasked(values: Any) -> Any:
    """A masked array as a plain one, with NaN or None for what is masked. Anything else stays."""
    if not _is_masked(values):
        return values
    are_floats = values.dtype.kind == "f"
    cells: Cells = np.array(values.data, None if are_floats else object)
    cells[values.mask] = np.nan if are_floats else None
    return cells


def read_vector(values: Any, name: str) -> Cells:
    """One value per row. A list keeps its Python objects as they are."""
    if isinstance(values, list | tuple | range):
        check_size(name, len(values), "rows")
        unwrapped = [cell[0] for cell in values if isinstance(cell, list) and len(cell) == 1]
        return np.fromiter(unwrapped if len(unwrapped) == len(values) else values, object)
    values = unmasked(values)
    has_nulls = getattr(values, "null_count", 0) != 0
    if hasattr(values, "to_pylist") and has_nulls and not _are_floats(values):
        # pyarrow gives numpy some other value in place of a dictionary's null.
        return read_vector(values.to_pylist(), name)
    try:
        vector: Cells = np.asarray(values)
    except MemoryError:
        raise
    except Exception as error:  # each library has errors of its own
        raise InputError(f"{name} cannot be made an array: {error}") from None
    if vector.ndim == 0 or vector.shape[1:] not in ((), (1,)):
        raise InputError(f"{name} must hold one value per row, not {brief(values)}")
    check_size(name, len(vector), "rows")
    were_cast = vector.dtype.kind == "f" and hasattr(values, "to_list") and not _are_floats(values)
    if were_cast and np.isnan(vector).any():  # pandas and polars make floats of integers with nulls
        return read_vector(values.to_list(), name)
    return vector.reshape(-1)


def type_name(column: Any) -> str:
    """As pandas, polars or pyarrow calls its type."""
    return str(column.dtype if hasattr(column, "dtype") else getattr(column, "type", ""))


def _are_floats(column: object) -> bool:
    """By the type that its library gives it, and not by what numpy makes of it."""
    return type_name(column).lower().startswith(("float", "double"))


def numeric_column(cells: Cells, place: Place, advice: str = "") -> Floats:
    """The cells as binary64. Each must be finite and be held exactly [input.finite].

    `advice` ends the message about a missing value. `_number` is the rule; the two ways before it
    only spare it the cells that are sure to pass.
    """
    if cells.dtype.kind in "biuf" and cells.dtype.itemsize <= 8:
        with np.errstate(invalid="ignore"):  # a signalling NaN is refused below
            column = np.asarray(cells, np.float64)  # `astype` would keep an unpickled, slow dtype
        safe = np.isfinite(column) if cells.dtype.kind == "f" else abs(column) < 2**53
        for row in np.flatnonzero(~safe).tolist():
            _number(cells[row], place, row, advice)
        return column
    if cells.dtype == object and set(map(type, cells)) <= {int, float, bool}:
        with suppress(OverflowError):
            column = cells.astype(np.float64)
            if (abs(column) < 2**53).all():
                return column
    return np.array(
        [_number(cell, place, row, advice) for row, cell in enumerate(cells)], np.float64
    )


def _native(cell: object) -> Any:
    """A numpy scalar as a Python one. Times stay, since some would turn into integers."""
    return cell.item() if isinstance(cell, np.generic) and cell.dtype.kind not in "mM" else cell


def _number(cell: object, place: Place, row: int, advice: str) -> float:
    """One cell as the binary64 that equals it."""
    cell = _native(cell)
    advice = advice if _is_missing(cell) else ""
    if not isinstance(cell, numbers.Real | Decimal) or isinstance(cell, np.timedelta64):
        raise InputError(f"{place(row)}: {brief(cell)} is not a number{advice}")
    try:
        number = float(cell)
    except OverflowError:
        raise InputError(f"{place(row)}: the number is too large for binary64") from None
    except ValueError:  # Decimal's signalling NaN
        number = math.nan
    if not math.isfinite(number):
        raise InputError(f"{place(row)}: {number} is not a finite number{advice}")
    if number != cell:
        raise InputError(f"{place(row)}: binary64 cannot hold {brief(cell)} exactly")
    return number


def sorted_codes(cells: Cells, place: Place, advice: str = "") -> tuple[tuple[Label, ...], Ints]:
    """The distinct values in sorted order, and each cell's index among them [input.labels]."""
    if cells.dtype.kind in "biuU" or (cells.dtype.kind == "f" and np.isfinite(cells).all()):
        distinct, _ = np.unique(cells, return_counts=True)  # without counts it loads numpy.ma
        return tuple(distinct.tolist()), distinct.searchsorted(cells).astype(np.int64, copy=False)
    given = list(cells)
    try:
        values = {cell: _native(cell) for cell in dict.fromkeys(given)}
        if any(map(_is_no_label, values.values())):
            _refuse_non_labels(given, place, advice)
        ordered = sorted(values, key=values.__getitem__)
    except TypeError as error:
        _refuse_non_labels(given, place, advice)
        row = next((i for i, cell in enumerate(given) if type(cell) is not type(given[0])), 0)
        raise InputError(f"{place(row)}: {brief(given[row])} cannot be sorted: {error}") from None
    index = {cell: code for code, cell in enumerate(ordered)}
    codes = np.fromiter(map(index.__getitem__, given), np.int64, len(given))
    return tuple(values[cell] for cell in ordered), codes


def _refuse_non_labels(cells: Sequence[object], place: Place, advice: str) -> None:
    """Name the first cell that can be no label, if there is one."""
    for row, cell in enumerate(map(_native, cells)):
        if _is_no_label(cell):
            cause = f"{brief(cell)} is a missing or infinite value"
            raise InputError(f"{place(row)}: {cause}{advice * _is_missing(cell)}")


def _is_missing(value: object) -> bool:
    """Is it None, NaN, NaT, NA or masked?"""
    if value is None or isinstance(value, Decimal):
        return value is None or value.is_nan()
    # NaN and NaT differ from themselves, and pandas's NA does not even answer with a truth value.
    same = value == value
    if isinstance(same, np.ndarray):  # an array answers with an array
        return same.ndim == 0 and _is_masked(value)
    return not (isinstance(same, bool | np.bool_) and same)


def _is_no_label(value: object) -> bool:
    """An infinity is none, since no file could hold it."""
    return _is_missing(value) or (isinstance(value, float | np.floating) and bool(np.isinf(value)))


def absent(cells: Cells) -> Mask:
    """Which cells are missing values [input.missing]? An infinity is none."""
    if cells.dtype.kind not in "OT":
        return np.asarray(cells != cells)
    return np.array([type(cell) not in (str, int) and _is_missing(cell) for cell in cells], bool)


def are_measurements(classes: Collection[object], n_rows: Amount) -> bool:
    """Are these distinct labels numbers, and too many to be meant as classes?"""
    are_many = len(classes) > 20 or len(classes) > max(5, n_rows // 2)
    return are_many and all(isinstance(label, int | float) for label in classes)


def is_text(cells: Cells) -> bool:
    """Is this a column of words, with nothing in it that reads as a number?"""
    if cells.dtype.kind not in "OUT":
        return False
    if not all(isinstance(cell, str) or _is_missing(cell) for cell in cells):
        return False
    words = {cell for cell in cells if isinstance(cell, str)}
    return bool(words) and not any(map(_reads_as_number, words))


def _reads_as_number(word: str) -> bool:
    """Such a word among others points to a column of numbers with a slip in it."""
    try:
        return math.isfinite(float(word))
    except ValueError:
        return False


def check_same_kind(values: Sequence[Any], known: Sequence[Any], column: str) -> None:
    """Beside a known 1, "1" is a mistake of type, and not a value that the model never saw."""
    try:
        sorted(value for value in (*values[:1], *known[:1]) if value is not None)
    except TypeError:
        raise InputError(
            f"{column} holds {brief(values[0])}, but the model knows its values as "
            f"{type(known[0]).__name__}, such as {brief(known[0])}"
        ) from None
