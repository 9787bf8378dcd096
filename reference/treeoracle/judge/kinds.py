"""Which judgement a subject gets."""

from collections.abc import Iterator

from .boosting.judgement import BoosterJudgement
from .judgement import Judgement
from .problem import Problem
from .pruning.stated import JudgementWithGrown
from .rulings import Objection


def objections(problem: Problem) -> Iterator[Objection]:
    """What fails, as it is found, for a caller that may stop at the first."""
    return judgement_of(problem).objections()


def judgement_of(problem: Problem) -> Judgement:
    model = problem.model
    if model.is_booster:
        return BoosterJudgement(problem)
    if model.options.ccp_alpha and all(tree.grown for tree in model.trees):
        return JudgementWithGrown(problem)
    return Judgement(problem)
