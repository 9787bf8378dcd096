"""Which conventions a failing subject would need to be granted."""

from dataclasses import replace

from ..model.conventions import NEED_A_GRANT
from .kinds import judgement_of, objections
from .problem import Problem
from .rulings import Objection


def ungranted(problem: Problem, found: list[Objection]) -> dict[str, str]:
    """Judge again as the subject asks, and see which of the conventions withheld it then uses."""
    granted = vars(problem.model.conventions)
    declared = problem.asked.declared()
    asked = {
        name: declared[name]
        for name in declared
        if name in NEED_A_GRANT and declared[name] > granted[name]
    }
    if not asked or not any(objection.ruling.fails(strict=False) for objection in found):
        return {}
    problem = replace(problem, strict=False)
    judgement = judgement_of(problem.under(asked))
    if (n_left := len([*judgement.objections()])) >= len(found):
        return {}
    used = asked.keys() & judgement.conventions_used()
    for name in [name for name in asked if name in used and granted[name]]:
        # It was granted in part, and that part may be all that is needed.
        if (
            len(used) > 1
            and len([*objections(problem.under({**asked, name: granted[name]}))]) <= n_left
        ):
            used.remove(name)
    values = {
        name: "" if asked[name] is True else f"={asked[name]!r}" for name in asked if name in used
    }
    return {name: f"--allow {name}{value}" for name, value in values.items()}
