"""Judging one question under one mistake, within a counted effort."""

from dataclasses import dataclass
from enum import Enum, auto

import numpy as np

from ..judge.claims.answers import wrong_answer
from ..judge.kinds import objections
from ..judge.result import judge
from ..model.errors import InputError, InternalError
from ..model.traversal import depth_of
from .question import Mistake, Question
from .stumps import can_be_taken_apart, stumps

# Effort is counted and never timed, so that every machine names the same causes. Its unit is one
# cell of a table in one tree, under the judge's quick search.
PER_TRIAL = 3_000
PER_SCORED_CANDIDATE = 200
PER_REGROWTH = 30  # times as much, where the branches that `ccp_alpha` cut are grown again
MOST_FOR_A_SLOW_TRIAL = 1_500_000
WORTH_TAKING_APART = 100_000  # the lightest failing node alone refutes most mistakes


class Fit(Enum):
    """Would a learner with the mistake have made this subject?"""

    YES = auto()
    NO = auto()
    UNKNOWN = auto()


class OutOfEffortError(Exception):
    """The mistake on trial is given up, since not all that could refute it has been heard."""


@dataclass
class Effort:
    """How much work a diagnosis may still do."""

    left: int

    def spend(self, amount: int) -> None:
        """Pay before the work, so that none is begun which cannot be afforded."""
        if amount > self.left:
            raise OutOfEffortError
        self.left -= amount


def cost(question: Question, is_slow: bool = False) -> int:
    """What a trial may take. At each depth, a table has about a candidate for each of its cells."""
    cells = question.problem.dataset.data.size
    trees = question.model.trees
    times = PER_REGROWTH if question.model.options.ccp_alpha else 1
    if not is_slow:
        return PER_TRIAL + times * cells * len(trees)
    depths = sum(max(depth_of(tree.shape), 1) for tree in trees)
    return PER_TRIAL + times * PER_SCORED_CANDIDATE * _candidates(question, cells) * depths


def _candidates(question: Question, cells: int) -> int:
    """Equal values share a cut. In a table that is too large anyway, they are not worth sorting."""
    if cells > MOST_FOR_A_SLOW_TRIAL // 10:
        return cells
    columns = np.sort(question.problem.dataset.data, axis=0)
    return int(np.count_nonzero(columns[1:] != columns[:-1]))


def trial(mistake: Mistake, question: Question, effort: Effort) -> Fit:
    """Change the question as the mistake would, and see whether the subject then passes."""
    if not mistake.mark(question):
        return Fit.NO
    if not mistake.is_predictable(question):
        return Fit.UNKNOWN
    if not all(map(mistake.may_cause, question.faults)):
        return Fit.NO
    amount = cost(question, mistake.is_slow)
    if mistake.is_slow and amount > WORTH_TAKING_APART and can_be_taken_apart(question):
        return _trial_by_stumps(mistake, question, effort)
    if mistake.is_slow and amount > MOST_FOR_A_SLOW_TRIAL:
        return Fit.UNKNOWN
    try:
        with np.errstate(all="ignore"):
            changed = mistake.change(question)
            if changed is question:
                return Fit.NO if question.faults else Fit.YES
            effort.spend(amount)
            return Fit.YES if _passes(changed, question) else Fit.NO
    except (InputError, InternalError, ArithmeticError):
        # The changed question makes no sense. The verdict still stands.
        return Fit.UNKNOWN


def _passes(changed: Question, first: Question) -> bool:
    """One objection settles it, so the judge is stopped there."""
    problem = changed.problem
    if changed.answers is None:
        return all(own.ruling.verdict in changed.overlooked for own in objections(problem))
    truth = changed.truth
    if problem is not first.problem:  # the true counts may now be others
        result = judge(problem)
        if any(own.verdict not in changed.overlooked for own in result.findings):
            return False
        truth = result.subject
    return wrong_answer(problem, truth, changed.answers) is None


def _trial_by_stumps(mistake: Mistake, question: Question, effort: Effort) -> Fit:
    """Every failing node must fit, and no sound one that is tried may speak against it."""
    for stump in stumps(question):
        effort.spend(len(question.problem.dataset.data) // 10)  # for finding its rows
        fit = trial(mistake, stump, effort)
        if fit is Fit.NO or (fit is Fit.UNKNOWN and stump.faults):
            return fit
    return Fit.YES
