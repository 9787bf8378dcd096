"""The ways to score a split, one to a file.

In reading order:

    criterion        what is asked of every criterion
    impurity         what those of decision trees share; then `gini` and `entropy`
    loo              density trees; then `loo_uncorrected`, which has two common mistakes
    regression       what regression criteria share; then `squared_error`, `absolute_error`
                     and `poisson`
    second_order     the criterion of a booster's trees
"""

from .absolute_error import AbsoluteError
from .criterion import Criterion
from .entropy import Entropy
from .gini import Gini
from .loo import LeaveOneOut
from .loo_uncorrected import UncorrectedLeaveOneOut
from .poisson import Poisson
from .squared_error import SquaredError

GINI = Gini()
ENTROPY = Entropy()
LOO = LeaveOneOut()
LOO_UNCORRECTED = UncorrectedLeaveOneOut()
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
    """The criterion that `Options` means by a name."""
    if name not in CRITERIA:
        raise ValueError(f"criterion must be one of {', '.join(CRITERIA)}, not {name!r}")
    return CRITERIA[name]
