"""Finding the table in a CSV file: its separator, its header and its rows."""

import contextlib
import csv
import io
import itertools
from collections import Counter
from collections.abc import Iterator, Sequence
from dataclasses import dataclass

from ..model.errors import InputError, brief
from ..model.progress import progress
from .csv_cells import looks_numeric

SEPARATORS = "\t;,|"  # where two fit equally, the earlier wins: commas may be decimal marks
SAMPLE = 200  # rows that the layout is inferred from

Row = tuple[int, list[str]]  # a line number and the cells that end on it


@dataclass(frozen=True)
class Layout:
    header: list[str] | None
    lines: list[int]
    rows: list[list[str]]


def read_layout(text: str, separator: str | None, header: bool | None) -> Layout:
    """`separator` and `header` are inferred where they are None."""
    chosen = separator or max(SEPARATORS, key=lambda candidate: _fit(text, candidate))
    rows = []
    with progress("reading", text.count("\n") + 1) as show:
        for row in _rows(text, chosen):
            rows.append(row)
            show(row[0])
    if not rows:
        raise InputError("the file has no rows")
    width = _usual_width(rows)
    skipped = [
        cells for _, cells in itertools.takewhile(lambda row: _is_title(row[1], width), rows)
    ]
    first_line, body = rows[0][0], rows[len(skipped) :] or rows
    for line, cells in body:
        if len(cells) != width and (len(cells) < width or any(map(str.strip, cells[width:]))):
            raise InputError(f"line {line} has {len(cells)} cells, but other lines have {width}")
    has_header = _has_header(body[:SAMPLE], width) if header is None else header
    if skipped and not has_header and header is None:
        raise InputError(
            f"line {first_line}, {brief(chosen.join(skipped[0]))}, does not fit the {width} "
            "columns below it. If it is a title, pass --no-header; if it heads one column "
            "with decimal commas, pass --separator ';'"
        )
    names = [name.strip() for name in body[0][1][:width]] if has_header else None
    body = body[has_header:]
    if not body:
        raise InputError("the file has a header but no rows")
    return Layout(names, [line for line, _ in body], [cells for _, cells in body])


def _rows(text: str, separator: str) -> Iterator[Row]:
    """The rows that hold something, other than a comment."""
    reader = csv.reader(io.StringIO(text), delimiter=separator, skipinitialspace=True, strict=True)
    try:
        for cells in reader:
            is_comment = len(cells) == 1 and cells[0].startswith("# ")
            if any(map(str.strip, cells)) and not is_comment:
                yield reader.line_num, cells
    except csv.Error as error:
        raise InputError(f"line {reader.line_num}: {error}; is a quote left open?") from None


def _fit(text: str, separator: str) -> int:
    """How many of the first rows this separator cuts into the same number of cells."""
    widths: Counter[int] = Counter()
    with contextlib.suppress(InputError):  # the rows before a bad quote still count
        for _, cells in itertools.islice(_rows(text[: 1 << 20], separator), SAMPLE):
            widths[len(cells)] += 1
    count = max((n for width, n in widths.items() if width > 1), default=0)
    return count if 2 * count >= widths.total() else 0


def _usual_width(rows: Sequence[Row]) -> int:
    widths = Counter(len(cells) for _, cells in rows[:SAMPLE])
    return max(widths, key=lambda width: (widths[width], width))


def _is_title(cells: Sequence[str], width: int) -> bool:
    filled = [cell for cell in cells if cell.strip()]
    if len(filled) == 1 and width > 1:
        return bool(cells[0].strip()) and not looks_numeric(filled[0])
    return len(filled) < width - 1 and not looks_numeric(filled[0]) and bool(cells[0].strip())


def _has_header(rows: Sequence[Row], width: int) -> bool:
    """Names are words above columns of numbers or, failing those, words that never recur."""
    (line, top), below = rows[0], [cells for _, cells in rows[1:]]
    top = [cell.strip() for cell in top[:width]]
    if not below:
        return not any(map(looks_numeric, top))
    unsure = f"cannot tell whether line {line} is a header; pass --header or --no-header"
    numeric = [j for j in range(width) if 2 * sum(looks_numeric(r[j]) for r in below) > len(below)]
    words = [j for j in numeric if not looks_numeric(top[j])]
    texts = [j for j in range(width) if j not in numeric and top[j]]
    recurring = [j for j in texts if any(cells[j].strip() == top[j] for cells in below)]
    if words and (len(words) < len(numeric) or recurring):
        cause = f"{brief(top[words[0]])} is not a number"
        raise InputError(f"line {line}, column {words[0]} (counting from 0): {cause}; {unsure}")
    if numeric and not words:
        numbered = [top[j] for j in numeric] == [str(j) for j in numeric] and len(numeric) > 2
        alone = len(below) >= 20 and texts and not recurring and _repetitive(below, texts)
        if numbered or alone:
            raise InputError(unsure)
        return False
    if 0 < len(recurring) < len(texts):
        raise InputError(unsure)
    return not recurring


def _repetitive(rows: Sequence[Sequence[str]], columns: Sequence[int]) -> bool:
    """Does every value of these columns come at least twice?"""
    return len(rows) < SAMPLE - 1 and all(
        min(Counter(cells[j] for cells in rows).values()) > 1 for j in columns
    )
