"""Naming a booster's mistake: under which one changed rule would the judge have passed it?"""

from collections.abc import Sequence
from dataclasses import dataclass, replace

from ...model.errors import InputError
from ..boosting.judgement import BoosterJudgement
from ..findings import Verdict
from ..problem import Problem
from .boosting_mistakes import Mistake, Scope, mistakes, with_options

MOST_CELLS = 10_000_000  # in all trees together; a larger booster gets no cause
LEAST_FINDINGS = 2  # in a booster on its own; too many mistakes fit a single one


@dataclass(frozen=True)
class Booster:
    problem: Problem
    faults: Sequence[Verdict]  # one for each finding


def booster_causes(boosters: Sequence[Booster]) -> tuple[str, ...]:
    """The mistakes that would have made all these boosters, the sound ones too."""
    faulty = [booster for booster in boosters if booster.faults]
    if not faulty or any(_cells(booster) > MOST_CELLS for booster in boosters):
        return ()
    # Most mistakes are ruled out by a small faulty booster, or by a first round.
    boosters = sorted(boosters, key=lambda booster: (not booster.faults, _cells(booster)))
    if len(boosters) == 1:
        if len(faulty[0].faults) < LEAST_FINDINGS:
            return ()
        boosters = [_first_round(boosters[0]), *boosters]
    shown = {None, *(verdict for booster in faulty for verdict in booster.faults)}
    found = [m for m in mistakes() if m.must_show in shown and m.shows(faulty[0].problem)]
    found = [mistake for mistake in found if all(_fits(mistake, own) for own in boosters)]
    return tuple(m.words for m in [m for m in found if not m.is_vague] or found[:1])


def _cells(booster: Booster) -> int:
    return booster.problem.dataset.data.size * len(booster.problem.model.trees)


def _first_round(booster: Booster) -> Booster:
    problem = with_options(booster.problem, n_trees=1)
    K = len(problem.model.initial_scores or ())
    model = replace(problem.model, trees=problem.model.trees[:K], answers=None)
    return Booster(replace(problem, model=model), [])


def _fits(mistake: Mistake, booster: Booster) -> bool:
    """The judge follows the subject's own trees, so splits and values can be ruled on apart."""

    def is_touched(verdict: Verdict) -> bool:
        scope = Scope.VALUES if verdict == "wrong value" else Scope.SPLITS
        return scope in mistake.scope

    if not all(map(is_touched, booster.faults)):
        return False
    if not mistake.shows(booster.problem):
        return not booster.faults
    try:
        changed = replace(mistake.change(booster.problem), strict=False)
        return not any(is_touched(o.ruling.verdict) for o in BoosterJudgement(changed).objections())
    except InputError:  # the data does not suit the change
        return False
