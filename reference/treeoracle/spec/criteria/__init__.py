"""The ways to score a split, one to a file."""

from .criterion import Criterion
from .entropy import Entropy
from .gini import Gini
from .loo import LeaveOneOut
from .loo_uncorrected import UncorrectedLeaveOneOut

GINI, ENTROPY, LOO, LOO_UNCORRECTED = Gini(), Entropy(), LeaveOneOut(), UncorrectedLeaveOneOut()
CRITERIA = {criterion.name: criterion for criterion in (GINI, ENTROPY, LOO, LOO_UNCORRECTED)}

__all__ = ["CRITERIA", "ENTROPY", "GINI", "LOO", "LOO_UNCORRECTED", "Criterion", "criterion_named"]


def criterion_named(name: str) -> Criterion:
    if name not in CRITERIA:
        raise ValueError(f"criterion must be one of {', '.join(CRITERIA)}, not {name!r}")
    return CRITERIA[name]
