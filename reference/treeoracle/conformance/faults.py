"""Which of the fuzzer's failures are one fault.

One bug breaks many rules, on tables with any options at all. But shrinking strips a table of what
the bug does not need. So a failure is put down to a known fault if its table has all that this
needs. A second bug can hide behind the first in this way, until that is mended.
"""

from collections import Counter
from collections.abc import Iterable, Mapping
from dataclasses import dataclass, replace

from .capabilities import extras, is_booster, is_ordinary, is_small
from .replies import REQUIRED, Outcome


@dataclass(frozen=True)
class Fault:
    smallest: Outcome
    table: int  # the number of the one that led to it
    needs: set[str]
    rules: Counter[str]  # of the failed tables that are put down to it

    def accounts_for(self, failure: Outcome) -> bool:
        """Wrong answers from right trees are kept apart, so that each can get its own cause."""
        same_step = bool(failure.report) == bool(self.smallest.report)
        return same_step and _part(failure) == _part(self.smallest) and self.needs <= needs(failure)


def needs(failure: Outcome) -> set[str]:
    """What its table has that the plainest lack."""
    table = failure.case.input
    others = {
        "nominal": "nominal" in table,
        "weights": "weights" in table or "n_trees" in table["options"],  # as a bootstrap has
        "max_features": "max_features" in table["options"],
        "awkward": not is_ordinary(table),
        "large": not is_small(table),
    }
    return extras(table) | {name for name, holds in others.items() if holds}


def _part(failure: Outcome) -> object:
    """The part of a build that failed: that which refuses cases, or a kind of model."""
    if failure.rule == REQUIRED:
        return REQUIRED
    return is_booster(failure.case.input) or failure.case.input.keys() & {"labels", "targets"}


def distinct(faults: Iterable[Fault], causes: Mapping[str, str]) -> list[Fault]:
    """The faults in their order, each with those folded in that only repeat it.

    Where both have a named cause, by their case's id, that decides. Otherwise a fault repeats one
    that needs no more and is related to it. Kinds of model share code, so a need or a broken rule
    in common relates them too.
    """

    def repeats(fault: Fault, simpler: Fault) -> bool:
        cause, other = (causes.get(own.smallest.case.id) for own in (fault, simpler))
        if cause and other:
            return cause == other
        in_common = simpler.needs or simpler.rules & fault.rules
        is_related = bool(in_common) or _part(fault.smallest) == _part(simpler.smallest)
        return is_related and simpler.needs <= fault.needs

    kept: list[Fault] = []
    for fault in sorted(faults, key=lambda fault: len(fault.needs)):
        if simpler := next((own for own in kept if repeats(fault, own)), None):
            simpler.rules.update(fault.rules)
        else:
            kept.append(replace(fault, rules=fault.rules.copy()))
    return sorted(kept, key=lambda fault: fault.table)
