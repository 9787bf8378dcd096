"""Answers as CSV."""

import csv
import io
from collections.abc import Iterable

from ..values import escaped
from .cells import marks_of


def csv_lines(rows: Iterable[Iterable[object]]) -> str:
    """Rows as CSV text, in which every label stays text."""
    text = io.StringIO()
    csv.writer(text, lineterminator="\n").writerows(map(_inert, row) for row in rows)
    return text.getvalue()


def _inert(cell: object) -> object:
    """Keep a spreadsheet from running a label as a formula, and a terminal from obeying it."""
    if not isinstance(cell, str):
        return cell
    is_formula = len(cell) > 1 and cell[0] in "=+-@" and not marks_of(cell)
    return "'" * is_formula + escaped(cell)
