"""The cells of a CSV column, as numbers or as names."""

import math
import re
import unicodedata
from collections.abc import Callable, Sequence

from ..model.dataset import Label
from ..model.errors import InputError, brief

NUMBER = {
    mark: re.compile(
        rf"[-+\u2212]?(?:(?:\d+|[1-9]\d{{0,2}}(?:[{group}' \xa0\u202f]\d{{3}})+)(?:[{mark}]\d*)?"
        rf"|[{mark}]\d+)(?:[eE][-+]?\d+)?"
    )
    for mark, group in (".,", ",.")
}
MISSING = re.compile(r"\?|NA|na|<NA>|\\N|(?i:#?n/a|nan|null)|#[A-Z/0]+[!?]")  # as #DIV/0! is
NO_NUMBER = ("None", ".", "-nan")  # these may be names, so they are missing only among numbers


def is_gap(cell: str) -> bool:
    """Does it stand for a missing value in a column of numbers?"""
    text = cell.strip()
    return not text or text in NO_NUMBER or bool(MISSING.fullmatch(text))


def marks_of(cell: str) -> list[str]:
    """The decimal marks with which this is a number."""
    return [mark for mark, pattern in NUMBER.items() if pattern.fullmatch(cell.strip())]


def read_number(cell: str, mark: str | None, hint: str = "") -> float:
    """`mark` is None if the file does not show which decimal mark it uses."""
    if not (marks := marks_of(cell)):
        raise InputError(f"{brief(cell)} is not a number{hint}")
    if mark is None and re.search("[.,]", cell):
        kind = "comma" if "," in cell else "point"
        doubt = f"a decimal {kind} or a thousands separator"
        raise InputError(f"{brief(cell)} may have {doubt}; pass --decimal , or --decimal .")
    if (mark or ".") not in marks:
        raise InputError(f"{brief(cell)} is not a number with the file's decimal mark {mark!r}")
    spelling = re.sub(rf"[^-+\deE{mark or '.'}]", "", cell.replace("\u2212", "-"))
    number, digits = float(spelling.replace(",", ".")), spelling.lstrip("+-0")
    if math.isinf(number) or (digits.isdecimal() and int(digits) != abs(number)):
        raise InputError(f"binary64 cannot hold {brief(cell)}")
    return number


def read_numeric_name(cell: str, mark: str | None) -> int | float:
    if re.fullmatch(r"-?\d{1,99}", cell):
        return int(cell)
    number = read_number(cell, mark)
    return int(number) if number.is_integer() else number


def name_reader(known: Sequence[Label], keep_case: bool) -> Callable[[str], Label]:
    """Reads the cells of one column as text, or as the one of `known` that is spelt so."""
    exact = {str(name): name for name in known}
    folded = {fold(text): name for text, name in exact.items()}

    def read(cell: str) -> Label:
        if cell in exact:
            return exact[cell]
        name = cell if keep_case else folded.setdefault(fold(cell), cell)
        if name != cell and not known:
            raise InputError(
                f"{brief(cell)} and {brief(name)} differ only in letter case or form; "
                "spell them alike, or pass --keep-case"
            )
        return name

    return read


def fold(name: str) -> str:
    """What is left of a name without its letter case, letter forms and closing full stop."""
    return unicodedata.normalize("NFKC", name).casefold().removesuffix(".")
