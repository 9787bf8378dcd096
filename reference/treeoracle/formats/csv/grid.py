"""The rows and columns of a CSV file whose separator is known."""

import csv
import re
from collections.abc import Iterable, Iterator

import numpy as np

from ...model.errors import InputError
from ..columns import Cells

Row = tuple[int, tuple[str, ...]]  # the line on which it ends, counted from 1, and its cells


def is_blank(cells: Iterable[str]) -> bool:
    """Do they hold nothing but white space?"""
    return not "".join(cells).strip()


def cut(lines: list[str], separator: str) -> Iterator[Row]:
    """Every row that is no comment, even a blank one. Each line must have its ending."""
    reader = csv.reader(lines, delimiter=separator, skipinitialspace=True, strict=True)
    start = 0
    try:
        for cells in reader:
            end = reader.line_num
            if end > start + 1 and _could_be_rows(lines[start:end], separator, len(cells)):
                raise InputError(
                    f"a quote opens on line {start + 1} and closes on line {end}, but each of "
                    "those lines could be a row; remove the stray quotes, or else the line breaks"
                )
            if len(cells) != 1 or not cells[0].startswith("# "):
                yield end, tuple(cells)
            start = end
    except csv.Error as error:
        raise InputError(f"line {start + 1}: {error}; is a quote left open?") from None


def _could_be_rows(lines: list[str], separator: str, width: int) -> bool:
    """Quotes have joined these lines into one row. If each has as many cells as that row, they
    may as well be rows of their own, which two stray quotes would swallow.
    """
    unquoted = (re.sub(r'"[^"]*"', "", line) for line in lines if line.strip())
    return width > 1 and all(line.count(separator) == width - 1 for line in unquoted)


class Grid:
    """Rows of one width. Blank cells beyond it are dropped.

    An *empty* row has only blank cells. A blank line is one if there is a single column, and is
    otherwise no row at all.
    """

    def __init__(self, rows: list[Row], width: int, keeps_empty: bool) -> None:
        self.lines: list[int] = []  # of each row that is kept
        self.empty_lines: list[int] = []  # of each empty row, kept or not
        flat: list[str] = []
        for line, cells in rows:
            if is_blank(cells):
                if len(cells) <= 1 < width:
                    continue
                self.empty_lines.append(line)
                if not keeps_empty:
                    continue
                cells = ("",) * width
            elif len(cells) != width and (len(cells) < width or not is_blank(cells[width:])):
                raise InputError(f"line {line} has {len(cells)} cells, not {width}")
            self.lines.append(line)
            flat += cells[:width]
        self.cells: Cells = np.array(flat, object).reshape(-1, width)  # as they are spelt
