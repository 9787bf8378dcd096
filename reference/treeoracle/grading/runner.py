"""Grading submissions, each in child processes of its own."""

import json
import os
import re
import sys
from collections.abc import Sequence
from concurrent.futures import ThreadPoolExecutor
from dataclasses import replace
from tempfile import TemporaryDirectory
from threading import Event

from ..conformance.process import Breakdown, Child
from .grades import FIRST_SEVEN, PARTS, FileGrade, Grade, Status, is_later
from .source import OWN, place

SETTINGS = {
    "MPLBACKEND": "Agg",
    "OMP_NUM_THREADS": "1",
    "OPENBLAS_NUM_THREADS": "1",
    "PYTHONHASHSEED": "0",
}
PATIENCE = 60  # seconds. The child keeps its own time; this is for one whose watchdog is put out


def grade_files(files: Sequence[str], seconds: float, strict: bool) -> list[FileGrade]:
    """A few at a time. Each is a file or a folder."""
    cancelled = Event()
    with ThreadPoolExecutor(max(1, min(4, (os.cpu_count() or 1) - 1))) as pool:
        try:
            return list(pool.map(lambda file: _grade(file, seconds, strict, cancelled), files))
        finally:
            cancelled.set()


def _grade(file: str, seconds: float, strict: bool, cancelled: Event) -> FileGrade:
    grades: dict[str, Grade] = {}
    while len(grades) < len(PARTS):
        n_done = len(grades)
        ending = _run(os.path.realpath(file), seconds, grades, cancelled)
        if len(grades) == n_done:
            return FileGrade(file, [], strict, ending)
        if (last := [*grades.values()][-1]).interrupted:
            [last.feedback, *last.advice.values()][-1].append(ending)
    # The first edition's trees and functions are always listed, unless all is of the later one.
    present = [name for name in PARTS if grades[name].status != Status.ABSENT or grades[name].notes]
    usual = [] if present and all(map(is_later, present)) else FIRST_SEVEN
    return FileGrade(file, [grades[name] for name in PARTS if name in present + usual], strict)


def _run(path: str, seconds: float, grades: dict[str, Grade], cancelled: Event) -> str:
    """Enter the grades that one child gives. Returns how it ended, in case that was too soon."""
    command = [sys.executable, "-PB", "-Wignore", "-m", f"{__package__}.child", path, str(seconds)]
    search_path = {"PYTHONPATH": os.pathsep.join(map(os.path.abspath, sys.path))}
    request = json.dumps(grades, default=vars).encode() + b"\n"
    with TemporaryDirectory(prefix="treeoracle-", ignore_cleanup_errors=True) as scratch:
        child = Child(command, scratch, os.environ | SETTINGS | search_path)
        try:
            while not cancelled.is_set():
                message = json.loads(child.receive(child.send(request), PATIENCE + seconds))
                if isinstance(message, str):
                    return message
                grade = Grade(**message)
                grades[grade.name] = replace(grade, status=Status(grade.status))
                request = b""
        except (Breakdown, ValueError, TypeError):  # it has ended, or has written to our pipe
            pass
        finally:
            child.stop()
    frame = re.search(rf'File "({OWN}[^"]*)", line (\d+)', child.errors)
    where = f" in {place(*frame.groups())}" if frame else ""
    if child.errors.startswith("Timeout"):
        return f"it ran out of its {seconds:g} s{where}; is there an endless loop?"
    return f"it crashed Python{where}"
