"""A CSV file as named columns."""

import math
import re
import unicodedata
from collections import Counter
from collections.abc import Callable, Sequence
from contextlib import suppress
from functools import cache, cached_property, partial
from itertools import islice

import numpy as np

from ..exact.arrays import Floats
from ..model.dataset import Label
from ..model.errors import InputError, brief, located
from .columns import NEVER_MISSING, Cells
from .csv_cells import MISSING, fold, is_gap, marks_of, name_reader, read_number, read_numeric_name
from .csv_layout import Dialect, read_layout
from .files import FilePath, read_text
from .values import brief_list


class Column:
    def __init__(self, table: "CsvTable", j: int) -> None:
        self.table, self.j, self.heading = table, j, table.header[j] if table.header else None
        self.name = f"column {j}" if self.heading == "" else self.heading
        self.title = f"column {brief(self.heading or j)}"
        self.plain = _plain_numbers(table.grid.column(j))

    @cached_property
    def distinct(self) -> list[str]:
        return list(dict.fromkeys(self.table.grid.column(self.j)))

    @cached_property
    def holds_names(self) -> bool:
        """Is it plainly nominal? Cells such as $5, 12 cm or a date make it doubtful."""
        if self.plain is not None and not (self.table.dialect.keep_na and self.is_void):
            return False
        names = self._names()
        are_words = 2 * sum(bool(re.match(r"\W*\d", name)) for name in names) <= len(names)
        return bool(names) and are_words and not any(map(marks_of, names))

    @cached_property
    def is_void(self) -> bool:
        """Does it hold nothing but gaps?"""
        return self.plain is not None and bool(np.isnan(self.plain).all())

    @cached_property
    def is_empty(self) -> bool:
        return self.is_void and not any(map(str.strip, self.distinct))

    def is_margin(self) -> bool:
        """Is it unnamed, and either empty or the row numbers that pandas and R write?"""
        if self.heading is None:  # columns then go by position, so one of gaps keeps its place
            return self.is_empty and not self.table.dialect.missing
        if self.heading:
            return False
        return self.is_empty or (self.j == 0 and "".join(map(str.strip, self.distinct)).isdecimal())

    def numbers(self, advice: str | None = NEVER_MISSING, hint: str = "") -> Floats:
        """`advice` ends the refusal of a gap; None allows gaps. `hint` ends that of a word."""
        is_plain = self.plain is not None and self.table.mark == "."
        if self.plain is not None and is_plain and not (advice and np.isnan(self.plain).any()):
            return self.plain
        read = partial(read_number, mark=self.table.mark, hint=hint)
        return self._read(read, is_gap, advice).astype(np.float64)

    def labels(self, known: Sequence[Label] = (), advice: str | None = NEVER_MISSING) -> Cells:
        """Labels or nominal values: numbers if all are, except for codes such as 007."""
        mark, known = self.table.mark, [name for name in known if name is not None]
        numbers = ((mark or ".") in marks_of(c) and not re.match(r"0\d", c) for c in self._names())
        read: Callable[[str], Label] = partial(read_numeric_name, mark=mark)
        if not all(numbers) or any(isinstance(name, str) for name in known):
            read = name_reader(known, self.table.dialect.keep_case)
        spelt = set(known)
        return self._read(read, lambda c: c not in spelt and self._is_no_name(c), advice, True)

    def _names(self) -> set[str]:
        return {cell for cell in map(str.strip, self.distinct) if not self._is_no_name(cell)}

    def _is_no_name(self, cell: str) -> bool:
        return not cell or (bool(MISSING.fullmatch(cell)) and not self.table.dialect.keep_na)

    def _read(
        self,
        read: Callable[[str], Label],
        is_missing: Callable[[str], bool],
        advice: str | None,
        are_names: bool = False,
    ) -> Cells:
        cells, values = self.table.grid.column(self.j).tolist(), dict[str, Label]()
        for cell in self.distinct:
            text = unicodedata.normalize("NFC", cell.strip())
            try:
                if not is_missing(text):
                    values[cell] = read(text)
                elif advice is not None:
                    cause = f"{brief(text)} is a missing value" if text else "the cell is empty"
                    as_name = "; if it is a name, pass --keep-na" * (are_names and bool(text))
                    raise InputError(cause + advice + as_name)
            except InputError as error:
                line, _ = next(islice(self.table.grid.rows(), cells.index(cell), None))
                raise InputError(f"{self.table.path}, row {line}, {self.title}: {error}") from None
        return np.array([*map(values.get, cells)], object)


def _plain_numbers(cells: Cells) -> Floats | None:
    """The numbers, with NaN for gaps, if all are too plain to need a closer look."""
    try:
        numbers = _floats(cells)
    except ValueError:
        return None
    has_underscores = "_" in "".join(cells)  # Python reads 1_0 as 10
    return None if has_underscores or (abs(numbers) >= 2**53).any() else numbers


def _floats(cells: Cells) -> Floats:
    with suppress(ValueError):
        return cells.astype(np.float64)
    is_known_gap = cache(is_gap)
    numbers = (math.nan if not c[-1:].isdecimal() and is_known_gap(c) else float(c) for c in cells)
    return np.fromiter(numbers, np.float64, len(cells))


class CsvTable:
    def __init__(self, path: FilePath, dialect: Dialect) -> None:
        self.path, self.dialect = path, dialect
        text = read_text(path, dialect.encoding, "name its encoding with --encoding")
        with located(path):
            self.header, self.grid = read_layout(text, dialect)
            columns = (Column(self, j) for j in range(self.grid.width))
            self.columns = [column for column in columns if not column.is_margin()]
        while (
            self.columns and not (self.header or dialect.are_queries) and self.columns[-1].is_empty
        ):
            self.columns.pop()  # each line ends with a separator
        self.named = {c.name: c for c in self.columns if c.name is not None}
        if self.header and len(self.named) < len(self.columns):
            [(twice, _)] = Counter(column.name for column in self.columns).most_common(1)
            raise InputError(f"{path}: two columns are named {brief(twice)}")
        self._folded: dict[str, Column | None] = {}
        for name, column in self.named.items():
            self._folded[_fold(name)] = None if _fold(name) in self._folded else column

    def match(self, name: str) -> Column | None:
        """The column of this name or, failing that, the one that is spelt nearly so."""
        return self.named.get(name) or self._folded.get(_fold(name))

    def find(self, name: str, *, by_number: bool = True) -> Column:
        """A column by its name, or by its number counting from 0 (from -1 at the end)."""
        if column := self.match(name):
            return column
        width = len(self.columns)
        if by_number and re.fullmatch(r"-?\d{1,9}", name) and -width <= int(name) < width:
            return self.columns[int(name)]
        has = brief_list(self.named) or f"no header, and columns 0 to {width - 1}"
        raise InputError(f"{self.path} has no column {brief(name)}; it has {has}")

    @cached_property
    def mark(self) -> str | None:
        """By the first cell that only one mark can read. Semicolons often go with commas."""
        cells = (cell for c in self.columns if c.plain is None for cell in c.distinct)
        commas = ("," in cell and marks_of(cell) for cell in cells)
        if self.dialect.decimal or not (self.grid.separator == ";" or any(commas)):
            return self.dialect.decimal or "."
        marks = (marks_of(c) for _, row in self.grid.rows() for c in row if "." in c or "," in c)
        return next((own[0] for own in marks if len(own) == 1), None)


def _fold(name: str) -> str:
    return re.sub(r"[\s_-]", "", fold(name))
