"""A CSV file as named columns."""

import re
import unicodedata
from collections import Counter
from collections.abc import Callable, Sequence
from contextlib import suppress
from dataclasses import dataclass
from functools import cached_property, partial
from itertools import islice

import numpy as np

from ..model.dataset import Label
from ..model.errors import InputError, brief, located
from ..spec.arrays import Floats
from .columns import Cells
from .csv_cells import fold, marks_of, name_reader, read_number, read_numeric_name
from .csv_layout import read_layout
from .files import FilePath, read_text
from .values import brief_list


@dataclass(frozen=True)
class Dialect:
    """What the user says about a file. None leaves it to be inferred."""

    encoding: str = "utf-8"
    separator: str | None = None
    decimal: str | None = None
    header: bool | None = None
    keep_case: bool = False
    keep_na: bool = False


class Column:
    def __init__(self, table: "CsvTable", j: int) -> None:
        self.table, self.j, self.heading = table, j, table.header[j] if table.header else None
        self.name = f"column {j}" if self.heading == "" else self.heading
        self.title = f"column {brief(self.heading or j)}"
        self.plain: Floats | None = None  # if its numbers are too plain to need a closer look
        cells = table.grid.column(j, as_text=False)
        with suppress(ValueError):
            if cells.dtype == float or "_" not in "".join(cells):  # Python reads 1_0 as 10
                numbers = cells.astype(np.float64)
                self.plain = numbers if (abs(numbers) < 2**53).all() else None

    @cached_property
    def distinct(self) -> list[str]:
        return list(dict.fromkeys(self.table.grid.column(self.j)))

    @cached_property
    def holds_names(self) -> bool:
        """Is it plainly nominal? Cells such as $5, 12 cm or a date make it doubtful."""
        if self.plain is not None or any(map(marks_of, self.distinct)):
            return False
        names = set(map(str.strip, self.distinct))
        return 2 * sum(bool(re.match(r"\W*\d", name)) for name in names) <= len(names)

    def is_margin(self) -> bool:
        """Is it unnamed, and either empty or the row numbers that pandas and R write?"""
        if self.heading or (self.heading is None and self.plain is not None):
            return False
        content = "".join(map(str.strip, self.distinct))
        return not content or (self.j == 0 and self.heading == "" and content.isdecimal())

    def numbers(self) -> Floats:
        if self.plain is not None and self.table.mark == ".":
            return self.plain
        return self._read(partial(read_number, mark=self.table.mark)).astype(np.float64)

    def labels(self, known: Sequence[Label] = ()) -> Cells:
        """Labels or nominal values: numbers if all are, except for codes such as 007."""
        mark, dialect = self.table.mark, self.table.dialect
        cells = map(str.strip, self.distinct)
        numbers = ((mark or ".") in marks_of(c) and not re.match(r"0\d", c) for c in cells)
        if all(numbers) and not any(isinstance(name, str) for name in known):
            return self._read(partial(read_numeric_name, mark=mark))
        return self._read(name_reader(known, dialect.keep_case, dialect.keep_na))

    def _read(self, read: Callable[[str], Label]) -> Cells:
        cells, values = self.table.grid.column(self.j).tolist(), {}
        for cell in self.distinct:
            try:
                if not cell.strip():
                    raise InputError("the cell is empty")
                values[cell] = read(unicodedata.normalize("NFC", cell.strip()))
            except InputError as error:
                line, _ = next(islice(self.table.grid.rows(), cells.index(cell), None))
                raise InputError(f"{self.table.path}, row {line}, {self.title}: {error}") from None
        return np.array([values[cell] for cell in cells], object)


class CsvTable:
    def __init__(self, path: FilePath, dialect: Dialect) -> None:
        self.path, self.dialect = path, dialect
        text = read_text(path, dialect.encoding, "name its encoding with --encoding")
        with located(path):
            self.header, self.grid = read_layout(text, dialect.separator, dialect.header)
            columns = (Column(self, j) for j in range(self.grid.width))
            self.columns = [column for column in columns if not column.is_margin()]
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
