"""A CSV file as named columns."""

import re
import unicodedata
from collections import Counter
from collections.abc import Callable, Sequence
from contextlib import suppress
from functools import cached_property, partial

import numpy as np

from ...exact.arrays import Floats
from ...model.dataset import Label
from ...model.errors import InputError, brief, located
from ..columns import NEVER_MISSING, Cells
from ..files import FilePath, read_text
from ..values import brief_list
from .cells import MISSING, fold, is_gap, marks_of, name_reader, read_number, read_numeric_name
from .grid import is_blank
from .layout import Dialect, read_layout


class CsvTable:
    """`columns` are those that hold data. A user counts these, and no others."""

    def __init__(self, path: FilePath, dialect: Dialect) -> None:
        self.path = path
        self.dialect = dialect
        text = read_text(path, dialect.encoding, "name its encoding with --encoding")
        with located(path):
            self.header, self.grid, self.mark = read_layout(text, dialect)
        columns = [Column(self, j) for j in range(self.grid.cells.shape[1])]
        while columns and not (self.header or dialect.are_queries) and is_blank(columns[-1].cells):
            columns.pop()  # each line ends with a separator
        self.columns = [column for column in columns if not column.is_margin()]
        self._named = {column.name: column for column in self.columns if column.name}
        if self.header and len(self._named) < len(self.columns):
            [(twice, _)] = Counter(column.name for column in self.columns).most_common(1)
            raise InputError(f"{path}: two columns are named {brief(twice)}")
        self._folded: dict[str, Column | None] = {}  # None where several are spelt nearly so
        for name, column in self._named.items():
            self._folded[_fold(name)] = None if _fold(name) in self._folded else column

    def match(self, name: str) -> "Column | None":
        """The column of this name or, failing that, the one that is spelt nearly so."""
        return self._named.get(name) or self._folded.get(_fold(name))

    def find(self, name: str, *, by_number: bool = True) -> "Column":
        """A column by its name, or by its number counting from 0 (from -1 at the end)."""
        if column := self.match(name):
            return column
        width = len(self.columns)
        if by_number and re.fullmatch(r"-?\d{1,9}", name) and -width <= int(name) < width:
            return self.columns[int(name)]
        has = brief_list(self._named) or f"no header, and columns 0 to {width - 1}"
        raise InputError(f"{self.path} has no column {brief(name)}; it has {has}")


class Column:
    """In its readers, `advice` ends the refusal of a gap. With None, gaps are allowed."""

    def __init__(self, table: CsvTable, j: int) -> None:
        self.table = table
        self.j = j
        self.cells: list[str] = table.grid.cells[:, j].tolist()
        self.heading = table.header[j] if table.header else None
        self.name = f"column {j}" if self.heading == "" else self.heading
        self.title = f"column {brief(self.heading or j)}"  # in messages

    def is_margin(self) -> bool:
        """Is it unnamed, and either blank or the row numbers that pandas and R write?"""
        if self.heading is None:  # columns then go by position, so one of gaps keeps its place
            return is_blank(self.cells) and not self.table.dialect.missing
        if self.heading:
            return False
        text = "".join(map(str.strip, self.cells))
        return not text or (self.j == 0 and text.isdecimal())

    @cached_property
    def holds_names(self) -> bool:
        """Is it plainly nominal? A number makes it doubtful, as do many cells like $5 or 12 cm."""
        is_void = all(map(is_gap, self.cells)) and not self.table.dialect.keep_na
        if is_void or any(map(marks_of, self.cells)):
            return False
        names = self._names()
        return bool(names) and 2 * sum(bool(re.match(r"\W*\d", n)) for n in names) <= len(names)

    def numbers(self, advice: str | None = NEVER_MISSING, hint: str = "") -> Floats:
        """The cells as numbers, with NaN for gaps. `hint` ends the refusal of a word."""
        plain = _plain_numbers(self.cells, self.table.mark)
        if plain is not None and (advice is None or not np.isnan(plain).any()):
            return plain
        read = partial(read_number, mark=self.table.mark, hint=hint)
        return self._read(read, is_gap, advice, "").astype(np.float64)

    def labels(self, known: Sequence[Label] = (), advice: str | None = NEVER_MISSING) -> Cells:
        """Labels or nominal values, with None for gaps. `known` are a model's own.

        They are numbers if all are, except for codes such as 007.
        """
        mark = self.table.mark
        known = [name for name in known if name is not None]
        are_numbers = all(
            (mark or ".") in marks_of(name) and not re.match(r"0\d", name) for name in self._names()
        )
        read: Callable[[str], Label] = partial(read_numeric_name, mark=mark)
        if not are_numbers or any(isinstance(name, str) for name in known):
            read = name_reader(known, self.table.dialect.keep_case)
        spelt = set(known)
        return self._read(
            read,
            lambda cell: cell not in spelt and self._is_no_name(cell),
            advice,
            "; if it is a name, pass --keep-na",
        )

    def _names(self) -> set[str]:
        return {cell for cell in map(str.strip, set(self.cells)) if not self._is_no_name(cell)}

    def _is_no_name(self, cell: str) -> bool:
        return not cell or (bool(MISSING.fullmatch(cell)) and not self.table.dialect.keep_na)

    def _read(
        self,
        read: Callable[[str], Label],
        is_missing: Callable[[str], bool],
        advice: str | None,
        way_out: str,
    ) -> Cells:
        """Read each distinct cell once. `way_out` says how to keep a word that counts as a gap."""
        values: dict[str, Label] = {}
        for cell in dict.fromkeys(self.cells):
            text = unicodedata.normalize("NFC", cell.strip())
            try:
                if not is_missing(text):
                    values[cell] = read(text)
                elif advice is not None and text:
                    raise InputError(f"{brief(text)} is a missing value{advice}{way_out}")
                elif advice is not None:
                    raise InputError(f"the cell is empty{advice}")
            except InputError as error:
                line = self.table.grid.lines[self.cells.index(cell)]
                raise InputError(f"{self.table.path}, row {line}, {self.title}: {error}") from None
        return np.array([*map(values.get, self.cells)], object)


def _plain_numbers(cells: list[str], mark: str | None) -> Floats | None:
    """The numbers, with NaN for gaps, if `float` is sure to read all as `read_number` does.

    It is many times faster. But it knows only the point, takes 1_0 for 10, and rounds large ids.
    """
    if re.search("_" if mark == "." else "[_.]", "".join(cells)):
        return None
    if mark == ",":
        cells = [cell.replace(",", ".") for cell in cells]
    try:
        numbers = _floats(cells)
    except ValueError:
        return None
    return None if (abs(numbers) >= 2**53).any() else numbers


def _floats(cells: list[str]) -> Floats:
    """Gaps are looked for only if there may be some, and not among cells that end in a digit."""
    with suppress(ValueError):
        return np.array(cells, np.float64)
    return np.array(["nan" if not c[-1:].isdecimal() and is_gap(c) else c for c in cells], float)


def _fold(name: str) -> str:
    """A heading without its letter case, spaces, hyphens and underscores."""
    return re.sub(r"[\s_-]", "", fold(name))
