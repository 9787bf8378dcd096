"""A program as a side: it reads rows as CSV until its input ends, and prints a line for each."""

import csv
import io
import re
from collections.abc import Sequence
from decimal import Decimal
from functools import partial

import numpy as np

from ...conformance.process import Breakdown, Child, with_last_words
from ...exact.arrays import Floats
from ...formats.columns import Cells
from ...model.errors import InputError
from ...model.wording import count_of
from .sides import Outputs, Side

FEWEST_DIGITS = 6  # as %f and %g print. Whoever prints fewer has rounded on purpose


def command_side(command: Sequence[str], timeout: float) -> Side:
    return Side(partial(_ask, command, timeout))


def _ask(command: Sequence[str], timeout: float, rows: Cells) -> Outputs:
    request = io.StringIO()
    # Every common language reads this spelling of a missing value.
    cells = np.where(rows != rows, "NaN", rows.astype(object))
    csv.writer(request, lineterminator="\n").writerows(cells.tolist())
    child = Child(command)
    try:
        text = child.finish(request.getvalue().encode(), timeout)
    except Breakdown as breakdown:
        raise InputError(with_last_words(breakdown, child.errors)) from None
    text = re.sub(r"[][,]", " ", text)
    lines = text.strip().splitlines()
    if len(lines) != len(rows):
        raise InputError(f"it printed {count_of(len(lines), 'line')} for {len(rows):,} rows")
    try:
        numbers = np.loadtxt(lines, ndmin=2, comments=None)
    except ValueError as error:
        raise InputError(f"it must print the same count of numbers on each line: {error}") from None
    return Outputs(numbers, grain=_grain(text, numbers))


def _grain(text: str, numbers: Floats) -> Floats:
    """Half a unit in the last place of each number, if it was printed as the longest of them was.

    A format fixes either the significant digits or the decimals, so both are counted.
    """
    words = [own for own in map(Decimal, set(text.split())) if own.is_finite()]
    n_digits = max([FEWEST_DIGITS, *(len(own.as_tuple().digits) for own in words)])
    last = min([-FEWEST_DIGITS, *(int(own.as_tuple().exponent) for own in words)])
    first = np.floor(np.log10(abs(np.nan_to_num(numbers)).clip(np.finfo(float).tiny)))
    return np.asarray(10 ** np.maximum(first + 1 - n_digits, last) / 2)
