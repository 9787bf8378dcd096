"""Finding the table in a CSV file: its separator, its header and its rows."""

import re
from collections import Counter
from contextlib import suppress
from dataclasses import dataclass, replace
from itertools import islice, pairwise

from ..model.errors import InputError, brief
from .csv_cells import is_gap, marks_of
from .csv_grid import SAMPLE, Grid, Row, cut
from .limits import check_table_size

SEPARATORS = "\t;,|"  # where two fit equally, the earlier wins: commas may be decimal marks

Sample = tuple[str, ...]  # the first cells of a column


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


def read_layout(text: str, dialect: Dialect) -> tuple[list[str], Grid]:
    """The header, empty if there is none, and the rows."""
    if "\0" in text:
        raise InputError("it is not plain text; if it is UTF-16, pass --encoding utf-16")
    separator, header, empty = dialect.separator, dialect.header, dialect.keeps_empty_rows
    lines = text.replace("\ufeff", "").split("\n")  # files that were joined have a mark each
    if not lines[-1]:
        lines.pop()
    fits = {candidate: _fit(lines, candidate, empty) for candidate in separator or SEPARATORS}
    chosen = max(fits, key=lambda candidate: fits[candidate][0])
    width = fits[chosen][1]
    check_table_size("it", len(lines) - 1, width)
    whole, first = Grid(lines, 0, chosen, width, empty), list(islice(cut(lines, chosen), SAMPLE))
    if not first:
        if not any(whole.rows()):
            raise InputError("the file has no rows")
        return [], whole
    before = _end_of_titles(first)
    grid = Grid(lines[before:], before, chosen, width)
    line, cells = next(grid.rows())
    top, below = [cell.strip() for cell in cells], replace(whole, lines=lines[line:], before=line)
    sample = [cells for _, cells in islice(below.rows(), SAMPLE)]
    if width == 1 and not separator and any(re.search(r"\d +[-+.\d]", c) for [c] in sample):
        raise InputError("spaces may separate its columns; pass --separator ' ' or --separator ,")
    copies = below.lines.count(lines[line - 1]) if width > 1 else 0
    if header is None:
        header = _is_header(top, sample, below, copies, dialect.missing)
    if not header:
        if dialect.missing and all(len(cells) == width for at, cells in first if at <= before):
            return [], whole  # what looked like titles are rows with many gaps
        if before and dialect.header is None:
            raise InputError(
                f"line {before} does not fit the {width} columns below it. If it is a title, "
                "pass --no-header; if it heads one column with decimal commas, --separator ';'"
            )
        return [], replace(grid, keeps_empty=empty)
    if copies:
        raise InputError(f"the header, line {line}, comes again; if it is data, pass --no-header")
    if not sample:
        raise InputError("the file has a header but no rows")
    return top, below


def _fit(lines: list[str], separator: str, empty: bool) -> tuple[int, int]:
    """How many of the first rows this separator cuts alike, and into how many cells."""
    widths: Counter[int] = Counter()
    with suppress(InputError):  # the rows before a bad quote still count
        rows = (cells for _, cells in cut(lines, separator, empty=empty) if cells)
        widths.update(map(len, islice(rows, SAMPLE)))
    width = max(widths, key=lambda width: (widths[width], width), default=1)
    return widths[width] if width > 1 and 2 * widths[width] >= widths.total() else 0, width


def _end_of_titles(rows: list[Row]) -> int:
    """A title starts with a word in the first column, and fills far fewer cells than a row."""
    filled = [sum(bool(cell.strip()) for cell in cells) for _, cells in rows]
    end, enough = 0, min(max(filled), max(2, max(filled) - 1))
    for (line, cells), count in zip(rows, filled, strict=True):
        if count >= enough or not cells[0].strip() or marks_of(cells[0]):
            break
        end = line
    return end


def _is_header(
    top: list[str], sample: list[list[str]], below: Grid, copies: int, missing: bool
) -> bool:
    """Names stand above columns of numbers, or never come again. Data is like the rows below."""
    if all(map(is_gap, top)):
        return False
    if not sample:
        return not any(map(marks_of, top))
    columns = [tuple(c for c in cells if not is_gap(c)) for cells in zip(*sample, strict=True)]
    numeric = {j: c for j, c in enumerate(columns) if 2 * sum(map(bool, map(marks_of, c))) > len(c)}
    numeric |= {j: () for j, cells in enumerate(columns) if not cells and marks_of(top[j])}
    # A gap above numbers says nothing, unless those are the row numbers of pandas or R.
    is_index = not top[0] and (not missing or columns[0][:2] in (("0", "1"), ("1", "2")))
    gaps = [j for j in numeric if is_gap(top[j]) and not (j == 0 and is_index)]
    numeric = {j: cells for j, cells in numeric.items() if j not in gaps}
    words = [j for j in numeric if not marks_of(top[j])]
    texts = [
        j for j, cell in enumerate(top) if columns[j] and not is_gap(cell) and j not in numeric
    ]
    again = [j for j in texts if [*map(str.strip, below.column(j))].count(top[j]) > copies]
    if len(words) == len(numeric) and not again and (words or not gaps):
        return True
    if not words and again and (numeric or gaps or again == texts):
        return False
    lone = [] if copies else [columns[j] for j in texts]
    if numeric and not (words or _could_be_names(top, numeric, lone)):
        return False
    cause = f", column {words[0]}: {brief(top[words[0]])} is not a number, so it" if words else ""
    raise InputError(f"line {below.before}{cause} may be a header; pass --header or --no-header")


def _could_be_names(top: list[str], numeric: dict[int, Sample], lone: list[Sample]) -> bool:
    """Could these numbers head their columns? `lone` are those whose first word never recurs."""
    wholes = [int(top[j]) for j in numeric if re.fullmatch(r"\d{1,9}", top[j])]
    steps = {b - a for a, b in pairwise(wholes)}
    is_series = wholes in ([0], [0, 1]) or (len(wholes) > 2 and len(steps) == 1)
    if len(wholes) == len(numeric) and min(steps, default=1) > 0 and (is_series or lone):
        return True
    if any(len(cells) >= 5 * len(set(cells)) for cells in lone):  # the other words do recur
        return True
    odd = {top[j] for j, own in numeric.items() if own and _form(top[j]) not in map(_form, own)}
    return 2 * len(odd) > len(numeric) and sum(map(len, numeric.values())) > 3


def _form(number: str) -> str:
    """Its digits before the decimal mark, and the mark: 000 for 400, 0. for -5.1."""
    return re.sub(r"\d", "0", re.sub(r"(?<=[.,]).*", "", number.strip("-+ ")))
