"""The cells of a CSV column, as numbers or as names."""

import math
import re
import unicodedata
from collections.abc import Sequence

import numpy as np

from ..model.dataset import Label
from ..model.errors import InputError, brief
from ..spec.arrays import Floats
from .frames import Place

NUMBER = {
    mark: re.compile(
        rf"[-+\u2212]?(?:(?:\d+|[1-9]\d{{0,2}}(?:[{group}' \xa0\u202f]\d{{3}})+)(?:[{mark}]\d*)?"
        rf"|[{mark}]\d+)(?:[eE][-+]?\d+)?"
    )
    for mark, group in (".,", ",.")
}
PLAIN_SPELLING = {
    mark: str.maketrans(f"{mark}\u2212", ".-", f"{group}' \xa0\u202f")
    for mark, group in (".,", ",.")
}
MISSING = {"", "na", "n/a", "#n/a", "nan", "null", "?"}


def looks_numeric(cell: str) -> bool:
    return any(pattern.fullmatch(cell.strip()) for pattern in NUMBER.values())


def decimal_mark(columns: Sequence[Sequence[str]]) -> str | None:
    """The file's decimal mark, going by the first cell that only one mark can read."""
    if not any("," in "".join(cells) for cells in columns):
        return "."
    for row in zip(*columns, strict=True):
        for cell in row:
            readers = [mark for mark, pattern in NUMBER.items() if pattern.fullmatch(cell.strip())]
            if len(readers) == 1:
                return readers[0]
    return None


def read_numbers(cells: Sequence[str], mark: str | None, place: Place) -> Floats:
    column = _plain_numbers(cells) if mark == "." else None
    if column is None:
        return np.array([_number(cell.strip(), mark, place, i) for i, cell in enumerate(cells)])
    for row in np.flatnonzero(~(abs(column) < 2**53)).tolist():
        _number(cells[row].strip(), mark, place, row)
    return column


def _plain_numbers(cells: Sequence[str]) -> Floats | None:
    try:
        column = np.fromiter(map(float, cells), np.float64, len(cells))
    except ValueError:
        return None
    return None if "_" in "".join(cells) else column  # Python reads 1_0 as 10


def _number(cell: str, mark: str | None, place: Place, row: int) -> float:
    if mark is None and "," in cell and looks_numeric(cell):
        raise InputError(
            f"{place(row)}: {brief(cell)} may have a decimal comma or a thousands separator; "
            "pass --decimal , or --decimal ."
        )
    if not NUMBER[mark or "."].fullmatch(cell):
        cause = f"{brief(cell)} is not a number" if cell else "the cell is empty"
        if looks_numeric(cell):
            cause += f" with the file's decimal mark {brief(mark)}"
        elif cell.casefold() not in MISSING and "inf" not in cell.casefold():
            cause += "; if the column holds names, pass it to --nominal"
        raise InputError(f"{place(row)}: {cause}")
    spelling = cell.translate(PLAIN_SPELLING[mark or "."])
    number = float(spelling)
    digits = spelling.lstrip("+-").lstrip("0")
    if math.isinf(number) or (digits.isdecimal() and int(digits) != abs(number)):
        raise InputError(f"{place(row)}: binary64 cannot hold {brief(cell)}")
    return number


def holds_names(cells: Sequence[str]) -> bool:
    """Is the column plainly nominal? Cells such as $5, 12 cm or a date make it doubtful."""
    if looks_numeric(cells[0]):
        return False
    distinct = {cell.strip() for cell in cells}
    digit_first = sum(bool(re.match(r"\W*\d", cell)) for cell in distinct)
    words = [
        cell for cell in distinct if cell.casefold() not in MISSING and "inf" != cell.casefold()
    ]
    return (
        bool(words) and not any(map(looks_numeric, distinct)) and 2 * digit_first <= len(distinct)
    )


def read_names(
    cells: Sequence[str], mark: str | None, place: Place, known: Sequence[Label], keep_case: bool
) -> list[Label]:
    """Labels or nominal values: numbers if all are, and spelt as in `known` if it has them."""
    stripped = [unicodedata.normalize("NFC", cell.strip()) for cell in cells]
    first_rows = {cell: row for row, cell in reversed(list(enumerate(stripped)))}
    are_numbers = [bool(NUMBER[mark or "."].fullmatch(cell)) for cell in first_rows]
    for cell, row in first_rows.items():
        others_are_numbers = sum(are_numbers) == len(first_rows) - 1 > 0
        if not cell or (cell.casefold() in MISSING and others_are_numbers):
            raise InputError(
                f"{place(row)}: "
                + (f"{brief(cell)} is a missing value" if cell else "the cell is empty")
            )
    padded = any(re.match(r"0\d", cell) for cell in first_rows)  # codes such as 007 are text
    values: dict[str, Label] = {cell: cell for cell in first_rows}
    if all(are_numbers) and not padded and not any(isinstance(name, str) for name in known):
        values = {
            cell: _label_number(cell, mark or ".", place, first_rows[cell]) for cell in values
        }
    elif known:
        exact = {str(name): name for name in known}
        folded = {} if keep_case else {fold(text): name for text, name in exact.items()}
        values = {cell: exact.get(cell, folded.get(fold(cell), cell)) for cell in values}
    elif not keep_case:
        _refuse_mixed_case(first_rows, place)
    return [values[cell] for cell in stripped]


def _label_number(cell: str, mark: str, place: Place, row: int) -> int | float:
    if cell.lstrip("-").isdecimal() and len(cell) < 100:
        return int(cell)
    number = _number(cell, mark, place, row)
    return int(number) if number.is_integer() else number


def fold(name: str) -> str:
    """What is left of a name without its letter case, letter forms and closing full stop."""
    return unicodedata.normalize("NFKC", name).casefold().removesuffix(".")


def _refuse_mixed_case(first_rows: dict[str, int], place: Place) -> None:
    seen: dict[str, str] = {}
    for cell in sorted(first_rows, key=first_rows.__getitem__):
        if seen.setdefault(fold(cell), cell) != cell:
            raise InputError(
                f"{place(first_rows[cell])}: {brief(cell)} and {brief(seen[fold(cell)])} "
                "differ only in letter case or form; spell them alike, or pass --keep-case"
            )
