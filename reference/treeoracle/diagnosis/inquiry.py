"""Which mistakes are worth naming?

That the subject passes a changed question is needed, but it is not enough. A tiny tree passes under
many unrelated mistakes, and so does any tree under a change that only loosens the question. Hence:

- what passed must pass under the mistake too;
- it must explain several findings, on enough rows, unless the finding itself points at it;
- a mistake that only loosens is tried last, and its words say no more than the fit proves;
- all that fit are named, or none: if more than three fit, or one of them may be a coincidence.
"""

from collections.abc import Iterable, Sequence
from contextlib import suppress
from dataclasses import dataclass, replace
from itertools import filterfalse

from ..judge.problem import Problem
from ..judge.result import Result
from .catalogue import catalogue
from .of_data import AT_DATA_VALUES
from .question import LEAST_ROWS, Mistake, Question
from .trial import Effort, Fit, OutOfEffortError, cost, trial

MOST_CAUSES = 3
LEAST_FINDINGS = 2
ROWS_LOOKED_AT = 10_000
EFFORT_FOR_A_SUBJECT = 8_000_000


@dataclass(frozen=True)
class Cause:
    """A mistake that fits, with the failed questions that pass under it."""

    words: str
    explained: Sequence[Question]
    is_evident: bool

    @property
    def is_convincing(self) -> bool:
        """Is the fit too good to be a coincidence of a few rows?"""
        n_findings = sum(len(question.faults) for question in self.explained)
        # The copies of a row add no cut, and so no chance to go wrong in another way.
        tables = (own.problem.dataset.data[:ROWS_LOOKED_AT] for own in self.explained)
        n_rows = sum(len({row.tobytes() for row in table}) for table in tables)
        return self.is_evident or (n_findings >= LEAST_FINDINGS and n_rows >= LEAST_ROWS)


def diagnose(problem: Problem, result: Result) -> tuple[str, ...]:
    """The causes that each explain all the faults of one subject, the likeliest first."""
    question = Question.about_trees(problem, result)
    if not question.faults:
        return ()
    causes = find_causes([question], catalogue(question), Effort(EFFORT_FOR_A_SUBJECT))
    return tuple(cause.words for cause in causes)


def find_causes(
    questions: Sequence[Question], mistakes: Sequence[Mistake], effort: Effort
) -> list[Cause]:
    """The rival causes of the faults in these questions, which one learner has answered."""
    # Most mistakes are refuted by the first small question that failed.
    questions = sorted(questions, key=lambda question: (not question.faults, cost(question)))
    if not any(question.faults for question in questions):
        return []
    exact = [mistake for mistake in mistakes if not mistake.is_vague]
    vague = [mistake for mistake in mistakes if mistake.is_vague]
    found = (
        _that_fit(exact, questions, effort)
        or _that_fit(_under_one_criterion(exact, questions), questions, effort)
        or _beside_data_values(exact, questions, effort)
        or _that_fit(vague, questions, effort)
    )
    is_convincing = all(cause.is_convincing for cause in found)
    return found if is_convincing and len(found) <= MOST_CAUSES else []


def _that_fit(
    mistakes: Iterable[Mistake], questions: Sequence[Question], effort: Effort
) -> list[Cause]:
    """A mistake may have several forms under the same words. The first that fits is enough."""
    found: dict[str, Cause] = {}
    for mistake in mistakes:
        with suppress(OutOfEffortError):
            if mistake.words not in found and (own := _explained(mistake, questions, effort)):
                found[mistake.words] = Cause(mistake.words, own, mistake.is_evident)
    return list(found.values())


def _explained(mistake: Mistake, questions: Sequence[Question], effort: Effort) -> list[Question]:
    """The failed questions that pass under a mistake, or none if any question refutes it.

    Where there is no telling what it would do, it explains nothing and is not refuted. That must be
    the exception among the failures.
    """
    explained: list[Question] = []
    n_failed = sum(bool(question.faults) for question in questions)
    for question in questions:
        if not question.faults and 2 * len(explained) <= n_failed:
            return []
        fit = trial(mistake, question, effort)
        if fit is Fit.NO:
            return []
        if fit is Fit.YES and question.faults:
            explained.append(question)
    return explained if 2 * len(explained) > n_failed else []


def _under_one_criterion(
    mistakes: Sequence[Mistake], questions: Sequence[Question]
) -> list[Mistake]:
    """If the cases of just one criterion fail, the mistake may be in that criterion's code."""

    def criterion(question: Question) -> str:
        return question.model.options.criterion.name

    def narrowed(mistake: Mistake) -> Mistake:
        return replace(
            mistake,
            words=f"{mistake.words} (under {min(failing)})",
            change=lambda own: mistake.change(own) if criterion(own) in failing else own,
        )

    failing = {criterion(question) for question in questions if question.faults}
    is_apart = len(failing) == 1 and any(criterion(own) not in failing for own in questions)
    return [narrowed(mistake) for mistake in mistakes if is_apart]


def _beside_data_values(
    mistakes: Sequence[Mistake], questions: Sequence[Question], effort: Effort
) -> list[Cause]:
    """Thresholds at data values show at every split, and would hide any second mistake.

    So they are excused, and the faults that remain must be convincing evidence by themselves.
    """
    misplaced = [own for own in questions if any(map(AT_DATA_VALUES.may_cause, own.faults))]
    if not misplaced or not all(map(AT_DATA_VALUES.mark, questions)):
        return []
    excused = [
        replace(
            AT_DATA_VALUES.change(own), faults=(*filterfalse(AT_DATA_VALUES.may_cause, own.faults),)
        )
        for own in filter(AT_DATA_VALUES.is_predictable, questions)
    ]
    excused.sort(key=lambda question: not question.faults)
    return [
        replace(cause, words=f"{AT_DATA_VALUES.words}, together with {cause.words}")
        for cause in _that_fit(mistakes, excused, effort)
    ]
