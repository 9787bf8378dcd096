"""The process that runs a solution: `python -m ...child SOLUTION SECONDS`, in a scratch folder.

The grades go to a file. Before each call it gets the grade that holds if the call never returns,
so the parent loses nothing when this process ends, and can start another for the remaining parts.
"""

import faulthandler
import json
import math
import random
import sys
import time
from collections.abc import Callable, Iterator, Mapping, Sequence
from contextlib import contextmanager, suppress
from dataclasses import dataclass, replace
from functools import cache
from pathlib import Path
from typing import Any

import numpy as np

from ...model.errors import InputError
from . import mistakes
from .cases import Case, Part, Unreadable, table
from .grades import PARTS, Grade, Status
from .leaves import LeafFunction, PurityFunction
from .mistakes import RIGHT, Mistake, Way
from .runner import GRADES, PROBLEM, TRACE, read_grades
from .solution import Solution, describe
from .splits import SplitFunction
from .trees import TreeClass

MOST_MEMORY, LARGEST_FILE = 2 << 30, 64 << 20  # bytes
EXERCISE: Sequence[Part[Any]] = (
    SplitFunction(PARTS[0], "decision-split", mistakes.DECISION_SPLIT),
    LeafFunction(PARTS[1], "decision-leaf", [[Mistake.COUNTS]]),
    PurityFunction(PARTS[2], "decision-leaf"),
    SplitFunction(PARTS[3], "density-split", mistakes.DENSITY_SPLIT),
    LeafFunction(PARTS[4], "density-leaf", mistakes.DENSITY_LEAF),
    TreeClass(PARTS[5], "decision-tree", [mistakes.N_MIN], helpers=PARTS[:3]),
    TreeClass(PARTS[6], "density-tree", mistakes.DENSITY_TREE, helpers=PARTS[3:5]),
)
REMOVED_FROM_NUMPY = {
    **{"float": float, "int": int, "bool": bool, "object": object, "str": str, "math": math},
    **dict.fromkeys(["Inf", "Infinity", "infty", "PINF"], np.inf),
    **{"NINF": -np.inf, "NaN": np.nan, "NAN": np.nan, "float_": np.float64, "round_": np.round},
    **{"product": np.prod, "cumproduct": np.cumprod, "alltrue": np.all, "sometrue": np.any},
    **{"in1d": np.isin, "row_stack": np.vstack, "asscalar": lambda a: a.item()},
    **{"asfarray": lambda a: np.asarray(a, float), "msort": lambda a: np.sort(a, axis=0)},
}


@dataclass(frozen=True, eq=False)
class Trial:
    case: Case
    answer: Any = None
    error: type[BaseException] | None = None
    problem: str = ""  # the error in words
    excuse: str | None = None  # if the error comes of something that could not be loaded


class Grader:
    """Grades one part. `guard` is entered round each call of the solution."""

    def __init__(self, part: Part[Any], solution: Solution, guard: Callable[[Grade], Any]) -> None:
        self.part, self.solution, self.guard = part, solution, guard
        self._fault = cache(self._find_fault)

    def grade(self, earlier: Mapping[str, Grade]) -> Grade:
        name, solution = self.part.name, self.solution
        if name not in solution.names:
            if name in solution.lacking:
                return Grade(name, Status.UNUSABLE, feedback=[solution.lacking[name]])
            return Grade(name, Status.ABSENT)
        helpers = [earlier[helper] for helper in self.part.helpers]
        unsound = [h for h in helpers if h.status not in (Status.PASS, Status.ABSENT)]
        if not unsound:
            return self._with_advice(self._verdict(Grade(name, Status.FAIL)))
        names = " and ".join(helper.name for helper in unsound)
        waiting = Grade(name, Status.WAITING, feedback=[f"it calls {names}, which must pass first"])
        if any(helper.interrupted for helper in unsound):
            return waiting
        # Its faults may be its helpers'. Only a named mistake is surely its own.
        assert isinstance(self.part, TreeClass)
        self.part = replace(self.part, trusts_helpers=False)
        grade = self._verdict(waiting)
        return grade if grade.mistakes else waiting

    def _verdict(self, if_interrupted: Grade) -> Grade:
        """`if_interrupted` is the grade that holds if a call never returns."""

        def try_all(own_rows: bool) -> list[Trial]:
            cases = [case for case in self.part.cases() if not case.advice]
            lines = if_interrupted.feedback
            return [
                self._try(case, replace(if_interrupted, feedback=lines or [*table(case)]), own_rows)
                for case in cases
            ]

        name, trials = self.part.name, try_all(own_rows=False)
        if if_interrupted.status == Status.WAITING:  # an exception may be a helper's doing
            trials = [trial for trial in trials if trial.error is None]
        failures = [trial for trial in trials if self._fault(trial, RIGHT)]
        if not failures:
            return Grade(name, Status.PASS, len(trials))
        if all(trial.excuse for trial in failures):
            return Grade(name, Status.UNUSABLE, feedback=[failures[0].excuse or ""])
        if all(trial.error is NotImplementedError for trial in failures) or (
            all(trial.answer is None for trial in trials) and self.solution.is_stub(name)
        ):
            return Grade(name, Status.TODO, feedback=["it has places that are not filled in"])
        # If the node's own rows in place of the global data set mend it, that was the mistake.
        way = self._explain(trials)
        if way is None and self.solution.unset:
            way = self._explain(try_all(own_rows=True))
            # On the node's own rows a global N is n, which says nothing of the solution.
            way = None if way is None or Mistake.N_IS_n in way else way | {Mistake.WHOLE_DATA}
        causes = (way or RIGHT) - {Mistake.FLAT}
        words = {m.value.partition(":")[0]: m.value for m in Mistake if m in causes}
        first = failures[0]
        feedback = [*table(first.case), *(self._fault(first, RIGHT) or "").splitlines()]
        feedback += self.part.working(first.case, first.answer)
        return Grade(name, Status.FAIL, len(trials), len(failures), [*words.values()], feedback)

    def _with_advice(self, grade: Grade) -> Grade:
        for case in self.part.cases() if grade.status == Status.PASS else ():
            if case.advice and case.advice not in grade.advice:
                advised = replace(grade, advice={**grade.advice, case.advice: [*table(case)]})
                if fault := self._fault(self._try(case, advised), RIGHT):
                    advised.advice[case.advice] += fault.splitlines()
                    grade = advised
        return grade

    def _try(self, case: Case, if_interrupted: Grade, own_rows: bool = False) -> Trial:
        data, labels = case.node.data, case.node.labels
        labels = np.zeros(len(data), np.int64) if labels is None else np.asarray(labels, np.int64)
        if not own_rows:
            data = np.vstack([data, data[np.arange(10) % len(data)] + 0.25])
            labels = np.append(labels, np.arange(10))
        random.seed(case.id)
        np.random.seed(random.getrandbits(32))
        with self.guard(replace(if_interrupted, interrupted=True)):
            try:
                if self.solution.unset:
                    self.solution.load(data.copy(), labels.copy())
                return Trial(case, self.part.attempt(self.solution, case))
            except Unreadable as error:
                return Trial(case, None, Unreadable, str(error))
            except BaseException as error:
                return Trial(case, None, type(error), describe(error), self.solution.missing(error))

    def _find_fault(self, trial: Trial, way: Way) -> str | None:
        if trial.error is None:
            return self.part.fault(trial.case, trial.answer, way)
        return None if way and self.part.may_crash(trial.case, trial.error, way) else trial.problem

    def _explain(self, trials: list[Trial]) -> Way | None:
        """The fewest mistakes that account for every trial, the passes included."""
        if sum(trial.error is None for trial in trials) < len(trials) / 2:
            return None  # too little was seen
        order = list(trials)
        for way in mistakes.ways(self.part.steps):
            misfit = next((trial for trial in order if self._fault(trial, way)), None)
            if misfit is None:
                return way
            order.sort(key=lambda trial: trial is not misfit)  # it may well refute the next too
        return None


def main(path: Path, seconds: float) -> None:
    folder = Path.cwd()
    trace = (folder / TRACE).open("w")
    grades, spent = read_grades(folder), dict.fromkeys(["", *PARTS], 0.0)

    def record(grade: Grade) -> None:
        with (folder / GRADES).open("a") as file:
            print(json.dumps(vars(grade)), file=file)

    @contextmanager
    def guard(grade: Grade | None) -> Iterator[None]:
        """The watchdog is a C thread, so no `except` in the solution can hold it up."""
        name, start = grade.name if grade else "", time.monotonic()
        if grade:
            record(grade)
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
    sys.dont_write_bytecode = True
    sys.path.append(str(path.parent))  # for the solution's own modules
    try:
        with guard(None):
            solution = Solution(path, PARTS)
    except InputError as error:
        (folder / PROBLEM).write_text(json.dumps(str(error)))
        return
    for part in EXERCISE:
        if part.name not in grades:
            try:
                grades[part.name] = Grader(part, solution, guard).grade(grades)
            except Exception as error:  # outside the solution's code, so it is not to blame
                problem = f"its answers cannot be judged: {error!r}"
                grades[part.name] = Grade(part.name, Status.UNUSABLE, feedback=[problem])
            record(grades[part.name])


if __name__ == "__main__":
    main(Path(sys.argv[1]), float(sys.argv[2]))
