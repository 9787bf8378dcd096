"""A program as a side: it reads rows as CSV until its input ends, and prints a line for each."""

import csv
import io
import os
import signal
import subprocess
import threading
from collections.abc import Sequence
from contextlib import suppress
from functools import partial
from tempfile import TemporaryFile

import numpy as np

from ...formats.columns import Cells
from ...model.errors import InputError, brief
from ...model.wording import plain
from .sides import Outputs, Side

LONGEST_OUTPUT = 2**29  # bytes


def command_side(command: Sequence[str], timeout: float) -> Side:
    return Side(partial(_ask, command, timeout))


def _ask(command: Sequence[str], timeout: float, rows: Cells) -> Outputs:
    text = io.StringIO()
    # Every common language reads this spelling of a missing value.
    cells = np.where(rows != rows, "NaN", rows.astype(object))
    csv.writer(text, lineterminator="\n").writerows(cells.tolist())
    lines = _run(command, timeout, text.getvalue()).replace(",", " ").strip().splitlines()
    if len(lines) != len(rows):
        raise InputError(f"it printed {len(lines):,} lines for {len(rows):,} rows")
    try:
        return Outputs(np.loadtxt(lines, ndmin=2, comments=None))
    except ValueError as error:
        raise InputError(f"it must print the same count of numbers on each line: {error}") from None


def _run(command: Sequence[str], timeout: float, text: str) -> str:
    """Its input and its errors go through files, so that no full pipe can block it."""
    with TemporaryFile() as rows, TemporaryFile() as errors:
        rows.write(text.encode())
        rows.seek(0)
        try:
            child = subprocess.Popen(
                command, stdin=rows, stdout=subprocess.PIPE, stderr=errors, start_new_session=True
            )
        except OSError as error:
            raise InputError(f"cannot start {brief(command[0])}: {error.strerror}") from None
        timer = threading.Timer(timeout, _kill, [child])
        with child:
            assert child.stdout is not None
            try:
                timer.start()
                output = child.stdout.read(LONGEST_OUTPUT)
                if len(output) == LONGEST_OUTPUT:
                    raise InputError(f"it printed more than {LONGEST_OUTPUT >> 20} MB")
                status = child.wait()
                if not timer.is_alive() or status == -signal.SIGKILL:
                    raise InputError(f"it did not end within {timeout:g} s; see --timeout")
            finally:
                timer.cancel()
                _kill(child)
        if status:
            errors.seek(max(errors.seek(0, os.SEEK_END) - 300, 0))
            said = errors.read().decode(errors="replace").strip()
            raise InputError(f"it ended with status {status}; its last words: {plain(said)}")
    return output.decode("utf-8-sig", errors="replace")


def _kill(child: subprocess.Popen[bytes]) -> None:
    """With all that it has started, which its own session has made one group."""
    with suppress(OSError):
        os.killpg(child.pid, signal.SIGKILL) if hasattr(os, "killpg") else child.kill()
