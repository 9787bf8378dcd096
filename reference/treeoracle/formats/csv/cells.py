"""One cell of a CSV file as a number, a name or a gap.

A *mark* is the decimal mark, "." or ",". It is None if the file does not show which it uses.
"""

import math
import re
import unicodedata
from collections.abc import Callable, Sequence

from ...model.dataset import Label
from ...model.errors import InputError, brief

# Thousands may be grouped by the other mark, by an apostrophe or by any kind of space.
NUMBER = {
    mark: re.compile(
        rf"[-+\u2212]?(?:(?:\d+|[1-9]\d{{0,2}}(?:[{group}' \xa0\u202f]\d{{3}})+)(?:[{mark}]\d*)?"
        rf"|[{mark}]\d+)(?:[eE][-+]?\d+)?"
    )
    for mark, group in (".,", ",.")
}
MISSING = re.compile(r"\?|NA|na|<NA>|\\N|(?i:#?n/a|nan|null)|#[A-Z/0]+[!?]")  # as #DIV/0! is
NO_NUMBER = ("", "None", ".", "-nan")  # the words may be names, so they are gaps only among numbers


def is_gap(cell: str) -> bool:
    """Does it stand for a missing value in a column of numbers?"""
    return cell.strip() in NO_NUMBER or bool(MISSING.fullmatch(cell.strip()))


def marks_of(cell: str) -> list[str]:
    """The decimal marks with which this is a number.

    >>> marks_of("1.5"), marks_of("1,200"), marks_of("12 cm")
    (['.'], ['.', ','], [])
    """
    return [mark for mark, pattern in NUMBER.items() if pattern.fullmatch(cell.strip())]


def read_number(cell: str, mark: str | None, hint: str = "") -> float:
    """The nearest binary64. A whole number is refused if that would change it, as it may be an id.

    `hint` ends the refusal of a word.
    """
    marks = marks_of(cell)
    if not marks:
        raise InputError(f"{brief(cell)} is not a number{hint}")
    if mark is None and re.search("[.,]", cell):
        raise InputError(
            f"{brief(cell)} may have a decimal {'comma' if ',' in cell else 'point'} or a "
            "thousands separator; pass --decimal , or --decimal ."
        )
    mark = mark or "."
    if mark not in marks:
        raise InputError(f"{brief(cell)} is not a number with the file's decimal mark {mark!r}")
    ungrouped = re.sub(rf"[^-+\deE{mark}]", "", cell.replace("\u2212", "-"))
    number = float(ungrouped.replace(",", "."))
    digits = ungrouped.lstrip("+-0")
    if math.isinf(number) or (digits.isdecimal() and int(digits) != abs(number)):
        raise InputError(f"binary64 cannot hold {brief(cell)}")
    return number


def read_numeric_name(cell: str, mark: str | None) -> int | float:
    """A label or nominal value that is a number. A whole one keeps all its digits."""
    if re.fullmatch(r"-?\d{1,99}", cell):
        return int(cell)
    number = read_number(cell, mark)
    return int(number) if number.is_integer() else number


def name_reader(known: Sequence[Label], keep_case: bool) -> Callable[[str], Label]:
    """Reads the cells of one column as text, or as the one of a model's `known` names spelt so.

    With no names to go by, "Yes" beside "yes" may be a slip or a second class, so it is refused.
    """
    exact = {str(name): name for name in known}
    folded = {fold(text): name for text, name in exact.items()}

    def read(cell: str) -> Label:
        if cell in exact or keep_case:
            return exact.get(cell, cell)
        name = folded.setdefault(fold(cell), cell)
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
