"""The rows and columns of a CSV file whose separator is known."""

import csv
from collections.abc import Iterable, Iterator
from contextlib import suppress
from dataclasses import dataclass
from functools import cached_property
from itertools import chain, islice

import numpy as np

from ..model.errors import InputError
from ..model.progress import progress
from .columns import Cells
from .csv_cells import is_gap

SAMPLE = 200  # rows that show the separator, and which columns hold numbers
LINES_AT_ONCE = 1000

Row = tuple[int, list[str]]  # a line number and the cells that end on it


def cut(lines: list[str], separator: str, before: int = 0, empty: bool = False) -> Iterator[Row]:
    """The rows that are no comments, and that hold something unless the `empty` are wanted."""
    ended = (line + "\n" for line in lines)
    reader = csv.reader(ended, delimiter=separator, skipinitialspace=True, strict=True)
    try:
        for cells in reader:
            is_comment = len(cells) == 1 and cells[0].startswith("# ")
            if (empty or any(map(str.strip, cells))) and not is_comment:
                yield before + reader.line_num, cells
    except csv.Error as error:
        line = before + reader.line_num
        raise InputError(f"line {line}: {error}; is a quote left open?") from None


@dataclass(frozen=True)
class Grid:
    """`rows` says what the cells are. numpy only gets the same sooner, and reports no error."""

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

    def column(self, j: int, *, as_text: bool = True) -> Cells:
        """The cells as they are spelt or, if that is not needed, perhaps as numbers."""
        if self._by_numpy and not (as_text and self._by_numpy[j].dtype == float):
            return self._by_numpy[j]
        return self._by_rows[:, j]

    @cached_property
    def _by_rows(self) -> Cells:
        flat: list[str] = []
        with progress("reading", len(self.lines)) as show:
            for line, cells in self.rows():
                flat += cells
                show(line - self.before)
        return np.array(flat, object).reshape(-1, self.width)

    @cached_property
    def _by_numpy(self) -> list[Cells]:
        """The outer columns stay text, since a label is usually there, and its spelling counts."""
        sample = [cells for _, cells in islice(self.rows(), SAMPLE)]
        inner = list(zip(*sample, strict=True))[1:-1]
        firsts = (next((cell for cell in cells if not is_gap(cell)), "0") for cells in inner)
        kinds = ["O", *("f8" if c.strip("-. ")[:1].isdecimal() else "O" for c in firsts), "O"]
        unusual = '"' in "".join(self.lines) or max(map(len, self.lines)) > csv.field_size_limit()
        # It takes a column of numbers for numpy to stop at a comment or an empty row.
        if "f8" in kinds and self.separator != " " and not unusual:
            with suppress(ValueError):
                return self._load(self.lines, kinds)
            if self.keeps_empty or not self.empty_rows():
                with suppress(ValueError):
                    return self._with_gaps(kinds, {""}.union(*(filter(is_gap, c) for c in inner)))
        return []

    def _with_gaps(self, kinds: list[str], gaps: set[str]) -> list[Cells]:
        """numpy reads only nan as a missing number, so the inner gaps are spelt so for it."""
        between = self.separator
        spellings = [(between + gap + between, f"{between}nan{between}") for gap in gaps]

        def filled(start: int) -> list[str]:
            text = "\n".join(self.lines[start : start + LINES_AT_ONCE])
            for gap, nan in spellings:
                text = text.replace(gap, nan).replace(gap, nan)  # neighbours share a separator
            return text.split("\n")

        pieces = map(filled, range(0, len(self.lines), LINES_AT_ONCE))
        columns = self._load(chain.from_iterable(pieces), kinds)
        if words := [j for j in range(1, self.width - 1) if kinds[j] == "O"]:
            spelt = self._load(self.lines, ["O"] * len(words), words)
            for j, own in zip(words, spelt, strict=True):
                columns[j] = own
        return columns

    def _load(
        self, lines: Iterable[str], kinds: list[str], only: list[int] | None = None
    ) -> list[Cells]:
        row = np.dtype([(str(j), kind) for j, kind in enumerate(kinds)])
        table = np.loadtxt(lines, row, None, self.separator, usecols=only, ndmin=1)
        return [table[field] for field in row.names or ()]
