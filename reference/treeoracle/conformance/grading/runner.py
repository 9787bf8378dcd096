"""Grading files, each in child processes of its own."""

import json
import os
import re
import signal
import subprocess
import sys
import time
from collections.abc import Sequence
from concurrent.futures import ThreadPoolExecutor
from contextlib import suppress
from dataclasses import replace
from pathlib import Path
from tempfile import TemporaryDirectory
from threading import Event

from .grades import PARTS, FileGrade, Grade, Status
from .source import OWN, place

GRADES, PROBLEM, TRACE = ".grades", ".problem", ".trace"  # the child's files


def grade_files(files: Sequence[str], seconds: float, strict: bool) -> list[FileGrade]:
    cancelled = Event()
    with ThreadPoolExecutor(max(1, min(4, (os.cpu_count() or 1) - 1))) as pool:
        try:
            return list(pool.map(lambda file: _grade(file, seconds, strict, cancelled), files))
        finally:
            cancelled.set()


def read_grades(folder: Path) -> dict[str, Grade]:
    """The last that was recorded for each part."""
    grades = {}
    with suppress(OSError, ValueError, TypeError):  # the solution may have harmed the file
        for line in (folder / GRADES).read_text().splitlines():
            grade = Grade(**json.loads(line))
            grades[grade.name] = replace(grade, status=Status(grade.status))
    return grades


def _grade(file: str, seconds: float, strict: bool, cancelled: Event) -> FileGrade:
    grades: dict[str, Grade] = {}
    with TemporaryDirectory(prefix="treeoracle-", ignore_cleanup_errors=True) as scratch:
        folder = Path(scratch)
        while len(grades) < len(PARTS) and not cancelled.is_set():
            ending = _run(Path(file).absolute(), folder, seconds, cancelled)
            new = [grade for name, grade in read_grades(folder).items() if name not in grades]
            if not new:
                problem = f"while loading, {ending}"
                with suppress(OSError, ValueError):
                    problem = str(json.loads((folder / PROBLEM).read_text()))
                return FileGrade(file, [], strict, problem)
            if (last := new[-1]).interrupted:
                [last.feedback, *last.advice.values()][-1].append(ending)
            grades |= {grade.name: grade for grade in new}
    if all(grade.status == Status.ABSENT for grade in grades.values()):
        return FileGrade(file, [], strict, f"it defines none of {', '.join(PARTS)}")
    return FileGrade(file, list(grades.values()), strict)


def _run(path: Path, folder: Path, seconds: float, cancelled: Event) -> str:
    """Returns how the child ended, in case it did so too soon."""
    settings = {"PYTHONPATH": os.pathsep.join(map(os.path.abspath, sys.path)), "MPLBACKEND": "Agg"}
    settings |= {"OMP_NUM_THREADS": "1", "OPENBLAS_NUM_THREADS": "1", "PYTHONHASHSEED": "0"}
    child = subprocess.Popen(
        [sys.executable, "-P", "-Wignore", "-m", f"{__package__}.child", path, str(seconds)],
        stdin=subprocess.DEVNULL,
        stdout=subprocess.DEVNULL,
        stderr=subprocess.DEVNULL,
        cwd=folder,
        env=os.environ | settings,
        start_new_session=True,  # so that all that it starts is one group, which can be killed
    )
    try:
        # The child keeps its own time. This is for one whose watchdog has been put out.
        deadline = time.monotonic() + 60 + seconds * (1 + len(PARTS))
        while child.poll() is None and time.monotonic() < deadline and not cancelled.wait(0.02):
            pass
    finally:
        with suppress(OSError):
            os.killpg(child.pid, signal.SIGKILL) if hasattr(os, "killpg") else child.kill()
        child.wait()
    trace = ""
    with suppress(OSError):
        trace = (folder / TRACE).read_text(errors="replace")
    frame = re.search(rf'File "({OWN}[^"]*)", line (\d+)', trace)
    where = f" in {place(*frame.groups())}" if frame else ""
    if trace.startswith("Timeout"):
        return f"it ran out of its {seconds:g} s{where}; is there an endless loop?"
    return f"it crashed Python{where}, with status {child.returncode}"
