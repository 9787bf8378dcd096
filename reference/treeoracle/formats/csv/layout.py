"""Finding the table in a CSV file: its separator, its decimal mark, its header and its rows."""

import io
import re
from collections import Counter
from contextlib import suppress
from dataclasses import dataclass
from itertools import islice, pairwise

from ...model.errors import InputError, brief
from ...model.progress import progress
from ..limits import check_table_size
from .cells import is_gap, marks_of
from .grid import Grid, Row, cut, is_blank

SEPARATORS = "\t;,|"  # where two fit equally, the earlier wins: commas may be decimal marks
SAMPLE = 200  # rows that show the separator and the header


@dataclass(frozen=True)
class Dialect:
    """What the user says about a file. None leaves it to be inferred."""

    encoding: str = "utf-8"
    separator: str | None = None
    decimal: str | None = None
    header: bool | None = None
    keep_case: bool = False
    keep_na: bool = False
    missing: bool = False  # may a feature's value be missing?
    are_queries: bool = False

    @property
    def keeps_empty_rows(self) -> bool:
        """A query may lack every value. A training row has at least its label."""
        return self.missing and self.are_queries


def read_layout(text: str, dialect: Dialect) -> tuple[list[str], Grid, str | None]:
    """The header, which is empty if there is none, the rows below it, and their decimal mark."""
    if "\0" in text:
        raise InputError("it is not plain text; if it is UTF-16, pass --encoding utf-16")
    lines = list(io.StringIO(text.replace("\ufeff", "")))  # joined files have such a mark each
    fits = {
        separator: _fit(lines, separator, dialect.keeps_empty_rows)
        for separator in dialect.separator or SEPARATORS
    }
    separator = max(fits, key=lambda separator: fits[separator][0])
    width = fits[separator][1]
    check_table_size("it", len(lines) - 1, width)
    rows = []
    with progress("reading", len(lines)) as show:
        for row in cut(lines, separator):
            rows.append(row)
            show(len(rows))
    header, grid = _part_header(rows, width, dialect)
    if not grid.lines:
        raise InputError("the file has a header but no rows" if header else "the file has no rows")
    return header, grid, dialect.decimal or _decimal_mark(grid, separator)


def _fit(lines: list[str], separator: str, counts_empty: bool) -> tuple[int, int]:
    """How many of the first rows this separator cuts alike, and into how many cells.

    It scores 0 unless they are at least half of those rows, and have several cells.
    """
    widths: Counter[int] = Counter()
    rows = (cells for _, cells in cut(lines, separator) if cells)
    lengths = (len(cells) for cells in rows if counts_empty or not is_blank(cells))
    with suppress(InputError):  # the rows before a bad quote still count
        widths.update(islice(lengths, SAMPLE))
    width = max(widths, key=lambda width: (widths[width], width), default=1)
    is_usual = width > 1 and 2 * widths[width] >= widths.total()
    return widths[width] * is_usual, width


def _decimal_mark(grid: Grid, separator: str) -> str | None:
    """The point, unless semicolons or a number with a comma cast doubt on it. Then it is shown by
    the first cell that only one mark can read, if there is one.
    """
    cells = grid.cells.ravel()
    if separator != ";" and not any(marks_of(cell) for cell in cells if "," in cell):
        return "."
    readings = (marks_of(cell) for cell in cells if "." in cell or "," in cell)
    return next((marks[0] for marks in readings if len(marks) == 1), None)


def _part_header(rows: list[Row], width: int, dialect: Dialect) -> tuple[list[str], Grid]:
    """Titles may come first. The next row that holds something is the header, or is data."""

    def grid_after(last: int) -> Grid:
        return Grid([row for row in rows if row[0] > last], width, dialect.keeps_empty_rows)

    first = list(islice((row for row in rows if not is_blank(row[1])), SAMPLE))
    if not first:
        return [], grid_after(0)
    titles = _titles(first)
    line, top = first[len(titles)]
    names = [cell.strip() for cell in Grid([(line, top)], width, False).cells[0]]
    below = grid_after(line)
    has_spaced_numbers = any(re.search(r"\d +[-+.\d]", cell) for cell in below.cells[:SAMPLE, 0])
    if width == 1 and has_spaced_numbers and not dialect.separator:
        raise InputError("spaces may separate its columns; pass --separator ' ' or --separator ,")

    copies = sum(cells == top for _, cells in rows) - 1 if width > 1 else 0
    has_header = dialect.header
    if has_header is None:
        has_header = _is_header(names, line, below, copies, dialect.missing)
    if has_header:
        if copies:
            raise InputError(
                f"the header, line {line}, comes again; if it is data, pass --no-header"
            )
        return names, below
    if not titles or (dialect.missing and all(len(cells) == width for _, cells in titles)):
        return [], grid_after(0)  # what looked like titles are rows with many gaps
    last_title, _ = titles[-1]
    if dialect.header is None:
        raise InputError(
            f"line {last_title} does not fit the {width} columns below it. If it is a title, "
            "pass --no-header; if it heads one column with decimal commas, --separator ';'"
        )
    return [], grid_after(last_title)


def _titles(rows: list[Row]) -> list[Row]:
    """A title starts with a word in the first column, and fills far fewer cells than a row."""
    filled = [sum(bool(cell.strip()) for cell in cells) for _, cells in rows]
    enough = max(filled) - (max(filled) > 2)
    titles = []
    for (line, cells), count in zip(rows, filled, strict=True):
        if count >= enough or not cells[0].strip() or marks_of(cells[0]):
            break
        titles.append((line, cells))
    return titles


def _is_header(top: list[str], line: int, below: Grid, copies: int, missing: bool) -> bool:
    """Names stand above columns of numbers, or never come again. Data is like the rows below.

    Each cell of the top row is evidence. Where it points both ways, the user is asked. `copies`
    says how often that whole row comes again.
    """
    if all(map(is_gap, top)):
        return False
    if not below.lines:
        return not any(map(marks_of, top))

    columns = [[cell for cell in cells if not is_gap(cell)] for cells in below.cells[:SAMPLE].T]
    has_row_numbers = not top[0] and (not missing or columns[0][:2] in (["0", "1"], ["1", "2"]))
    words: list[int] = []  # the columns of numbers that have a word at the top,
    numbers: list[int] = []  # a number,
    gaps: list[int] = []  # or a gap. Above row numbers, a blank is a name
    new: list[int] = []  # the columns of words whose first never comes again,
    again: list[int] = []  # and those whose first does
    for j, cells in enumerate(columns):
        is_numeric = 2 * sum(map(bool, map(marks_of, cells))) > len(cells)
        if marks_of(top[j]) and (is_numeric or not cells):
            numbers.append(j)
        elif is_numeric:
            is_no_name = is_gap(top[j]) and not (j == 0 and has_row_numbers)
            (gaps if is_no_name else words).append(j)
        elif cells and not is_gap(top[j]):
            times = [*map(str.strip, below.cells[:, j])].count(top[j])
            (again if times > copies else new).append(j)

    if not numbers and not again and (words or not gaps):
        return True
    if not words and again and (numbers or gaps or not new):
        return False
    if numbers and not words:
        under_new_words = [] if copies else [columns[j] for j in new]
        if not _could_be_names([(top[j], columns[j]) for j in numbers], under_new_words):
            return False
    cause = f", column {words[0]}: {brief(top[words[0]])} is not a number, so it" if words else ""
    raise InputError(f"line {line}{cause} may be a header; pass --header or --no-header")


def _could_be_names(numbers: list[tuple[str, list[str]]], under_new_words: list[list[str]]) -> bool:
    """Could these numbers head the columns that come with them, as years and wavelengths do?"""
    wholes = [int(top) for top, _ in numbers if re.fullmatch(r"\d{1,9}", top)]
    steps = {later - earlier for earlier, later in pairwise(wholes)}
    all_ascend = len(wholes) == len(numbers) and min(steps, default=1) > 0
    is_series = wholes in ([0], [0, 1]) or (len(wholes) > 2 and len(steps) == 1)
    if all_ascend and (is_series or under_new_words):
        return True
    if any(len(cells) >= 5 * len(set(cells)) for cells in under_new_words):  # other words do recur
        return True
    odd = {top for top, cells in numbers if cells and _form(top) not in map(_form, cells)}
    return 2 * len(odd) > len(numbers) and sum(len(cells) for _, cells in numbers) > 3


def _form(number: str) -> str:
    """Its digits before the decimal mark, and the mark.

    >>> _form("400"), _form("-5.1")
    ('000', '0.')
    """
    return re.sub(r"\d", "0", re.sub(r"(?<=[.,]).*", "", number.strip("-+ ")))
