"""From trials to grades: whose fault a failure is, and which known mistakes explain it."""

import random
from collections.abc import Callable
from contextlib import AbstractContextManager
from dataclasses import dataclass, replace
from typing import Any

import numpy as np

from .cases import NO_CANDIDATE, Case
from .grades import PARTS, Grade, Status, is_class, is_later
from .mistakes import WHOLE_DATA, Steps, Way, ways
from .parts import Check, Part, Run, UnknownForm, first_that_works
from .solution import Module, Solution, Unreadable, describe

# It is entered round each call of the solution, with the grade that holds if that never returns.
Guard = Callable[[Grade], AbstractContextManager[object]]
Faults = dict[Check | None, str]  # by the check that sees each; an error is under None

SOUND = Status.PASS, Status.ABSENT
UNFILLED = "it has places that are not filled in"
STRAY = "it leaves no tree, and the rest is of the other edition, so it is not graded"
NAME_NOTES = {
    "train": "the exercise asks for a method train; without one, fit is called if it is there",
    "predict": "the exercise asks for a method predict",
}


@dataclass(frozen=True)
class Trial:
    """A part's answer to a case, or its error."""

    case: Case
    answer: Any
    error: BaseException | None
    faults: Faults
    advice: str | None  # its kind, if the faults are only advice


@dataclass(frozen=True)
class Grader:
    """Grades one solution."""

    solution: Solution
    guard: Guard
    grades: dict[str, Grade]  # of the parts that are done

    def grade(self, part: Part) -> None:
        """Enter the part's grade, and revise those that it sheds light on."""
        if module := self.solution.home(part.name):
            grade = (self._of_class if is_class(part.name) else self._tried)(part, module)
        elif why := self.solution.lacking.get(part.name):
            grade = Grade(part.name, Status.UNUSABLE, feedback=[why])
        else:
            grade = Grade(part.name, Status.ABSENT)
        self.grades[part.name] = grade

    def _of_class(self, part: Part, module: Module) -> Grade:
        """Right functions stand in for those that are not, so that what fails is its own fault.

        Its leaves are first left to it, since `predict` may rely on their form.
        """
        unsound = self._unsound(part)
        if any(self.grades[name].interrupted and "split" not in name for name in unsound):
            return self._waiting(part)
        if self._is_stray(part, module):
            return Grade(part.name, Status.ABSENT, notes=[STRAY])
        wrong = [name for name in unsound if self.grades[name].status != Status.WAITING]
        but_leaves = [name for name in wrong if "leaf" not in name]
        grade = self._tried(replace(part, replaced=but_leaves), module)
        if grade.status == Status.PASS:
            self._excuse_forms(part, module)
        elif wrong != but_leaves:
            grade = self._tried(replace(part, replaced=wrong), module)
        if self._unsound(part) and grade.status != Status.FAIL:
            grade = self._waiting(part)
        elif stood_in := [name for name in self._unsound(part) if not is_class(name)]:
            grade.notes.append(f"right functions stood in for {', '.join(stood_in)}")
        for method, note in NAME_NOTES.items():
            if not hasattr(module.names[part.name], method):
                grade.notes.append(note)
        return grade

    def _is_stray(self, part: Part, module: Module) -> bool:
        """Is it only a namesake: never readable, and beside steps of the other edition alone?"""
        steps = [name for name in PARTS if not is_class(name) and self.solution.home(name)]
        is_foreign = {*map(is_later, steps)} == {not is_later(part.name)}
        errors = (self._try(part, module, case).error for case in part.cases if not case.advice)
        return is_foreign and all(errors)

    def _unsound(self, part: Part) -> list[str]:
        """The parts that it calls, and that are there but have not passed."""
        return [name for name in part.helpers if self.grades[name].status not in SOUND]

    def _waiting(self, part: Part) -> Grade:
        """The grade of a class that shows no fault of its own."""
        said = f"these must pass first: {', '.join(self._unsound(part))}"
        return Grade(part.name, Status.WAITING, feedback=[said])

    def _excuse_forms(self, part: Part, module: Module) -> None:
        """A leaf or a method has a form of its own if it differs on most cases, and yet its tree
        is right with it and wrong without it.
        """
        for name, grade in self.grades.items():
            is_step = name.startswith(f"{part.name}.") or ("leaf" in name and name in part.helpers)
            if is_step and part.name.endswith("Tree") and 2 * grade.failed > grade.cases:
                without = replace(part, disabled=name.rpartition(".")[2])
                if self._try(without, module, part.cases[-1]).faults:
                    note = f"{part.name} is right with it, but its form is its own: "
                    self.grades[name] = Grade(name, Status.PASS, notes=[note + grade.feedback[-1]])

    def _tried(self, part: Part, module: Module) -> Grade:
        """The grade that the part's own answers earn."""
        trials = [self._try(part, module, case) for case in part.cases if not case.advice]
        errors = [trial.error for trial in trials if trial.faults and not trial.advice]
        if not errors:
            grade = Grade(part.name, Status.PASS, len(trials))
            trials += [self._try(part, module, case) for case in part.cases if case.advice]
            for trial in trials:
                for fault in trial.faults.values():
                    grade.advice.setdefault(str(trial.advice), [*trial.case.lines(), fault])
            return grade

        excuses = [*map(self.solution.missing, errors)]
        if all(excuses):
            return Grade(part.name, Status.UNUSABLE, feedback=excuses[:1])
        kinds = {*map(type, errors)}
        is_silent = all(trial.answer is None for trial in trials) and UnknownForm not in kinds
        if kinds == {NotImplementedError}:
            return Grade(part.name, Status.TODO, feedback=[UNFILLED])
        if is_silent and module.is_stub(part.name):  # the gap need not be why it fails
            return Grade(part.name, Status.TODO, feedback=[UNFILLED, *trials[0].faults.values()])

        grade = Grade(part.name, Status.FAIL, len(trials), len(errors))
        if "leaf" in part.name and kinds == {UnknownForm}:  # only a class can show that it is right
            return replace(grade, status=Status.WAITING, feedback=[str(errors[0])])
        _explain(part, [trial for trial in trials if not trial.advice], grade)
        again = (self._try(part, module, trial.case, own_rows=True).faults for trial in trials)
        if module.unset and not grade.mistakes and not any(again):
            grade.mistakes.append(WHOLE_DATA)
        return grade

    def _try(self, part: Part, module: Module, case: Case, own_rows: bool = False) -> Trial:
        """A variable for the whole data set gets more rows than the node, or its `own_rows`."""
        at_worst = Grade(part.name, Status.FAIL, feedback=[*case.lines()], interrupted=True)
        if case.advice:
            at_worst = Grade(
                part.name, Status.PASS, advice={case.advice: at_worst.feedback}, interrupted=True
            )
        random.seed(case.id)
        np.random.seed(random.getrandbits(32))
        runs = [Run(part, module, case, given) for given in case.forms()]
        answer = None
        error = None
        faults: Faults = {}
        try:
            with self.guard(at_worst):
                if module.unset:
                    module.load(case.node, own_rows)
                answer = first_that_works(part.attempt, runs)
        except BaseException as raised:
            error = raised
            if isinstance(error, Unreadable) or not part.has_wrong_trees:
                faults = {None: describe(error)}
        else:
            checks = () if answer is None and case.advice else part.checks  # rightly no split
            faults = {check: said for check in checks if (said := check(case, answer, ()))}
        if faults and part.replaced:
            faults = self._confirmed(faults, part, module, case)
        advice = NO_CANDIDATE if runs[0].is_unlucky else case.advice
        return Trial(case, answer, error, faults, advice)

    def _confirmed(self, faults: Faults, part: Part, module: Module, case: Case) -> Faults:
        """Those that a class also shows with its own functions, if it can be run with them.

        A stand-in sets only what the exercise asks for, and the class may rely on more.
        """
        if any(self.grades[name].interrupted for name in part.replaced):
            return faults
        own = self._try(replace(part, replaced=()), module, case)
        if own.error and not own.advice:
            return faults
        return {check: said for check, said in faults.items() if check and check in own.faults}


def _explain(part: Part, trials: list[Trial], grade: Grade) -> None:
    """Give the grade the smallest failing case of each check, and the mistakes that explain it."""
    answered = [trial for trial in trials if not trial.error]
    seen: set[Check | None] = set()
    for trial in trials:
        new = [check for check in trial.faults if check not in seen]
        seen.update(new)
        grade.feedback.extend(trial.case.lines() if new else ())
        way: Way = ()
        for check in new:
            grade.feedback.extend(trial.faults[check].splitlines())
            if check and 2 * len(answered) > len(trials):  # or else too little is seen
                way += _fewest(check, part.checks[check], answered)
        grade.mistakes.extend(each.words for each in way if each.words not in grade.mistakes)
        if part.working and any(new):
            grade.feedback.extend(part.working(trial.case, trial.answer, way))


def _fewest(check: Check, steps: Steps, trials: list[Trial]) -> Way:
    """The fewest mistakes that account for every answer, the right ones included."""
    for way in ways(steps):
        if not any(check(trial.case, trial.answer, way) for trial in trials):
            return way
    return ()
