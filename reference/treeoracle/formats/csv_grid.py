"""The rows and columns of a CSV file whose separator is known."""

import csv
import re
from collections.abc import Iterator
from dataclasses import dataclass
from functools import cached_property

import numpy as np

from ..model.errors import InputError
from ..model.progress import progress
from .columns import Cells

SAMPLE = 200  # rows that show the separator and the header

Row = tuple[int, list[str]]  # a line number and the cells that end on it


def cut(lines: list[str], separator: str, before: int = 0, empty: bool = False) -> Iterator[Row]:
    """The rows that are no comments, and that hold something unless the `empty` are wanted."""
    ended = (line + "\n" for line in lines)
    reader = csv.reader(ended, delimiter=separator, skipinitialspace=True, strict=True)
    start = 0
    try:
        for cells in reader:
            if reader.line_num > start + 1:
                _refuse_stray_quotes(
                    lines[start : reader.line_num], separator, len(cells), before + start
                )
            start = reader.line_num
            is_comment = len(cells) == 1 and cells[0].startswith("# ")
            if (empty or any(map(str.strip, cells))) and not is_comment:
                yield before + reader.line_num, cells
    except csv.Error as error:
        line = before + reader.line_num
        raise InputError(f"line {line}: {error}; is a quote left open?") from None


def _refuse_stray_quotes(lines: list[str], separator: str, width: int, before: int) -> None:
    """Quotes have joined these lines into one row. If each has as many cells as that row, they
    may as well be rows of their own, which two stray quotes would swallow.
    """
    unquoted = (re.sub(r'"[^"]*"', "", line) for line in lines if line.strip())
    if width > 1 and all(line.count(separator) == width - 1 for line in unquoted):
        raise InputError(
            f"a quote opens on line {before + 1} and closes on line {before + len(lines)}, but "
            "each of those lines could be a row; remove the stray quotes, or else the line breaks"
        )


@dataclass(frozen=True)
class Grid:
    """Some lines of a file, which are cut into rows of `width` cells."""

    lines: list[str]
    before: int  # lines of the file that come before these
    separator: str
    width: int
    keeps_empty: bool = False  # is a row of empty cells a row?

    def rows(self) -> Iterator[Row]:
        for line, cells in cut(self.lines, self.separator, self.before, self.keeps_empty):
            if len(cells) < self.width or any(map(str.strip, cells[self.width :])):
                if any(map(str.strip, cells)):
                    raise InputError(f"line {line} has {len(cells)} cells, not {self.width}")
                if len(cells) <= 1 < self.width:  # a blank line
                    continue
                cells = [""] * self.width
            yield line, cells[: self.width]

    def empty_rows(self) -> list[int]:
        """The lines of those with only empty cells. In one column, that is any blank line."""
        filler = f' \t"{self.separator}'
        return [
            number
            for number, line in enumerate(self.lines, self.before + 1)
            if not line.strip(filler) and (self.width == 1 or self.separator in line)
        ]

    def column(self, j: int) -> Cells:
        """The cells as they are spelt."""
        return self._cells[:, j]

    @cached_property
    def _cells(self) -> Cells:
        flat: list[str] = []
        with progress("reading", len(self.lines)) as show:
            for line, cells in self.rows():
                flat += cells
                show(line - self.before)
        return np.array(flat, object).reshape(-1, self.width)
