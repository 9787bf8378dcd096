"""Which conventions a failing subject would need to be granted."""

from dataclasses import replace

from ..model.conventions import NEED_A_GRANT
from .kinds import judgement_of, objections
from .problem import Problem
from .rulings import Objection


def ungranted(problem: Problem, found: list[Objection]) -> dict[str, str]:
    """Judge again as the subject asks, and see which of the conventions withheld it then uses.

    Each comes with the option that would grant it. There are none unless fewer nodes then fail.
    """
    granted = vars(problem.model.conventions)
    declared = problem.asked.declared()
    withheld = [
        name for name in declared if name in NEED_A_GRANT and declared[name] > granted[name]
    ]
    if not withheld or not any(objection.ruling.fails(strict=False) for objection in found):
        return {}
    asked = {name: declared[name] for name in withheld}
    problem = replace(problem, strict=False)
    judgement = judgement_of(problem.under(asked))
    n_left = len(list(judgement.objections()))
    if n_left >= len(found):
        return {}
    in_use = judgement.conventions_used()
    needed = [name for name in asked if name in in_use]
    for name in list(needed):
        if granted[name] and len(needed) > 1:  # the part that was granted may be enough
            with_that_part = problem.under({**asked, name: granted[name]})
            if len(list(objections(with_that_part))) <= n_left:
                needed.remove(name)
    return {name: _option(name, asked[name]) for name in needed}


def _option(name: str, value: object) -> str:
    return f"--allow {name}" if value is True else f"--allow {name}={value!r}"
