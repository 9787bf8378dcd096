"""The causes behind a whole run's failures."""

from collections import Counter
from collections.abc import Callable, Sequence
from dataclasses import dataclass

from .cases import Case
from .replies import Outcome


@dataclass(frozen=True)
class Diagnosis:
    causes: dict[str, int]  # each named cause, with the failed cases that it explains
    remarks: tuple[str, ...] = ()  # further lines for the summary


def diagnose_run(outcomes: Sequence[Outcome], ask: Callable[[Case], Outcome]) -> Diagnosis:
    """`outcomes` has every case of the run, passes too. `ask` puts a further case to the build."""
    failures = (o for o in outcomes if o.status == "failed")
    left = [o.report.causes for o in failures if o.report is not None and o.report.causes]
    found = {}
    while left:
        [(cause, n)] = Counter(cause for causes in left for cause in causes).most_common(1)
        found[cause], left = n, [causes for causes in left if cause not in causes]
    return Diagnosis(found)
