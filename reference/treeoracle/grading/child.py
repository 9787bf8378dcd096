"""The process that runs a solution: `python -m ...child SOLUTION SECONDS`, in a scratch folder.

It reads one line with the grades that are done, and prints the others, one to a line. Before each
call it prints the grade that holds if the call never returns. So the parent loses nothing when this
process ends, and can start another for the remaining parts.
"""

import faulthandler
import json
import math
import os
import sys
import time
from collections import defaultdict
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from pathlib import Path

import numpy as np

from ..model.errors import InputError
from .exercise import exercise
from .grader import Grader
from .grades import Grade, Status
from .solution import Solution

MOST_MEMORY = 2 << 30  # bytes
LARGEST_FILE = 64 << 20
REMOVED_FROM_NUMPY = {
    **{"float": float, "int": int, "bool": bool, "object": object, "str": str, "math": math},
    **dict.fromkeys(["Inf", "Infinity", "infty", "PINF"], np.inf),
    **{"NINF": -np.inf, "NaN": np.nan, "NAN": np.nan, "float_": np.float64, "round_": np.round},
    **{"product": np.prod, "cumproduct": np.cumprod, "alltrue": np.all, "sometrue": np.any},
    **{"in1d": np.isin, "row_stack": np.vstack, "asscalar": lambda a: a.item()},
    **{"asfarray": lambda a: np.asarray(a, float), "msort": lambda a: np.sort(a, axis=0)},
}


def main(path: Path, seconds: float) -> None:
    """A line that is not a grade but a text says why the solution cannot be loaded."""
    grades = {name: Grade(**fields) for name, fields in json.loads(input()).items()}
    spent: dict[str, float] = defaultdict(float)
    # The pipes to the parent are moved out of the solution's way.
    output = os.fdopen(os.dup(1), "w")
    trace = os.dup(2)
    for stream in range(3):
        os.dup2(os.open(os.devnull, os.O_RDWR), stream)

    def tell(message: object) -> None:
        print(json.dumps(message, default=vars), file=output, flush=True)

    @contextmanager
    def guard(grade: Grade | None) -> Iterator[None]:
        """The watchdog is a C thread, so no `except` in the solution can hold it up."""
        name = grade.name if grade else ""
        start = time.monotonic()
        if grade:
            tell(grade)
        faulthandler.dump_traceback_later(max(seconds - spent[name], 1e-3), exit=True, file=trace)
        try:
            yield
        finally:
            faulthandler.cancel_dump_traceback_later()
            spent[name] += time.monotonic() - start

    faulthandler.enable(trace)
    with suppress(ImportError, ValueError, OSError):  # not every system has these limits
        import resource

        resource.setrlimit(resource.RLIMIT_CORE, (0, 0))
        resource.setrlimit(resource.RLIMIT_FSIZE, (LARGEST_FILE, LARGEST_FILE))
        resource.setrlimit(resource.RLIMIT_DATA, (MOST_MEMORY, MOST_MEMORY))
    for name in REMOVED_FROM_NUMPY.keys() - vars(np).keys():
        setattr(np, name, REMOVED_FROM_NUMPY[name])
    try:
        with guard(None):
            grader = Grader(Solution(path), guard, grades)
    except (InputError, OSError) as error:
        tell(str(error))
        return
    for part in exercise():
        if part.name not in grades:
            try:
                grader.grade(part)
            except Exception as error:  # outside the solution's code, so it is not to blame
                problem = f"its answers cannot be judged: {error!r}"
                grades[part.name] = Grade(part.name, Status.UNUSABLE, feedback=[problem])
            for grade in grades.values():
                tell(grade)


if __name__ == "__main__":
    main(Path(sys.argv[1]), float(sys.argv[2]))
