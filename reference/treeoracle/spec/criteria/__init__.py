"""The ways to score a split, one to a file."""

from .absolute_error import AbsoluteError
from .criterion import Criterion
from .entropy import Entropy
from .gini import Gini
from .loo import LeaveOneOut
from .loo_uncorrected import UncorrectedLeaveOneOut
from .poisson import Poisson
from .squared_error import SquaredError

GINI, ENTROPY, LOO, LOO_UNCORRECTED = Gini(), Entropy(), LeaveOneOut(), UncorrectedLeaveOneOut()
CRITERIA: dict[str, Criterion] = {
    criterion.name: criterion
    for criterion in (
        GINI,
        ENTROPY,
        LOO,
        LOO_UNCORRECTED,
        SquaredError(),
        AbsoluteError(),
        Poisson(),
    )
}

__all__ = ["CRITERIA", "ENTROPY", "GINI", "LOO", "LOO_UNCORRECTED", "Criterion", "criterion_named"]


def criterion_named(name: str) -> Criterion:
    if name not in CRITERIA:
        raise ValueError(f"criterion must be one of {', '.join(CRITERIA)}, not {name!r}")
    return CRITERIA[name]
