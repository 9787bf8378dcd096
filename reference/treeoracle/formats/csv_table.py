"""A CSV file as named columns."""

import re
from collections.abc import Collection, Sequence
from dataclasses import dataclass
from functools import cached_property

from ..model.dataset import Categories, Label
from ..model.errors import InputError, brief, located
from ..spec.arrays import Floats
from .csv_cells import decimal_mark, fold, holds_names, read_names, read_numbers
from .csv_layout import read_layout
from .files import FilePath, read_text
from .frames import Cells, Frame, Place, read_vector


@dataclass(frozen=True)
class Dialect:
    """What the user says about a file. None leaves it to be inferred."""

    encoding: str = "utf-8"
    separator: str | None = None
    decimal: str | None = None
    header: bool | None = None
    keep_case: bool = False


class CsvTable:
    def __init__(self, path: FilePath, dialect: Dialect) -> None:
        self.path, self.dialect = path, dialect
        text = read_text(path, dialect.encoding, "name its encoding with --encoding")
        with located(path):
            if "\0" in text:
                raise InputError("it is not plain text; if it is UTF-16, pass --encoding utf-16")
            layout = read_layout(text, dialect.separator, dialect.header)
            self.lines, header = layout.lines, layout.header
            columns = list(zip(*layout.rows, strict=False))
            kept = [j for j, cells in enumerate(columns) if not _is_margin(cells, header, j)]
            if not kept:
                raise InputError("the file has no column of data")
            self.columns = [columns[j] for j in kept]
            self.names = header and tuple(header[j] or f"column {j}" for j in kept)
            if self.names and len(set(self.names)) < len(self.names):
                twice = next(name for name in self.names if self.names.count(name) > 1)
                raise InputError(f"two columns are named {brief(twice)}")

    def match(self, name: str) -> int | None:
        """The column of this name or, failing that, the one that is spelt nearly so."""
        if not self.names:
            return None
        if name in self.names:
            return self.names.index(name)
        alike = [j for j, other in enumerate(self.names) if _fold(other) == _fold(name)]
        return alike[0] if len(alike) == 1 else None

    def find(self, column: str, *, by_number: bool = True) -> int:
        """A column by its name, or by its number counting from 0 (from -1 at the end)."""
        j, width = self.match(column), len(self.columns)
        if j is None and by_number and re.fullmatch(r"-?\d{1,9}", column):
            j = int(column) % width if -width <= int(column) < width else None
        if j is None:
            has = f"no header, and columns 0 to {width - 1}"
            if self.names:
                has = ", ".join(map(brief, self.names[:12])) + (", ..." if width > 12 else "")
            raise InputError(f"{self.path} has no column {brief(column)}; it has {has}")
        return j

    def title(self, j: int) -> str:
        return f"column {brief(self.names[j])}" if self.names else f"column {j} (counting from 0)"

    def _place(self, j: int) -> Place:
        return lambda row: f"{self.path}, row {self.lines[row]}, {self.title(j)}"

    @cached_property
    def _mark(self) -> str | None:
        return self.dialect.decimal or decimal_mark(self.columns)

    def holds_names(self, j: int) -> bool:
        return holds_names(self.columns[j])

    def numbers(self, j: int) -> Floats:
        return read_numbers(self.columns[j], self._mark, self._place(j))

    def labels(self, j: int, known: Sequence[Label] = ()) -> Cells:
        cells, keep_case = self.columns[j], self.dialect.keep_case
        return read_vector(
            read_names(cells, self._mark, self._place(j), known, keep_case), "labels"
        )

    def frame(self, columns: Sequence[int], nominal: Collection[int], known: Categories) -> Frame:
        """These columns as features. `nominal` and `known` go by place among them."""
        if not columns:
            raise InputError(f"{self.path} has no column left to use as a feature")
        cells = [
            self.labels(j, known.get(i, ())) if i in nominal else self.numbers(j)
            for i, j in enumerate(columns)
        ]
        return Frame(cells, tuple(self.names[j] for j in columns) if self.names else None)


def _fold(name: str) -> str:
    return re.sub(r"[\s_-]", "", fold(name))


def _is_margin(cells: Sequence[str], header: Sequence[str] | None, j: int) -> bool:
    """Is this an unnamed column that is empty, or that only numbers the rows?"""
    if header is not None and j < len(header) and header[j]:
        return False
    if header is not None and j == 0 and cells[0] in ("0", "1"):
        return list(cells) == [str(int(cells[0]) + i) for i in range(len(cells))]
    return not any(map(str.strip, cells))
