"""From the sums of a child's rows to its error, for each criterion.

    formula       what they all share, and the one bound on the floats
    classes       Gini and entropy
    many_classes  the same, in a time that does not grow with the number of classes
    means         squared error and Poisson
    medians       absolute error, which needs more than sums
    densities     the leave-one-out error

The boosters' second-order gain is in `judge.boosting`.
"""

from ....spec.criteria import CRITERIA
from ...walk import Entries
from ..columns import Columns
from .classes import EntropyFormula, GiniFormula
from .densities import LeaveOneOutFormula
from .formula import Formula
from .many_classes import SteppedEntropyFormula, SteppedGiniFormula
from .means import PoissonFormula, SquaredErrorFormula
from .medians import AbsoluteErrorFormula

__all__ = ["Formula", "formula_for"]

FEW_CLASSES = 4
MOST_COUNTED = 12  # classes, where values repeat
FORMULAS: dict[type, type[Formula]] = {
    type(CRITERIA["gini"]): SteppedGiniFormula,
    type(CRITERIA["entropy"]): SteppedEntropyFormula,
    type(CRITERIA["squared_error"]): SquaredErrorFormula,
    type(CRITERIA["poisson"]): PoissonFormula,
    type(CRITERIA["absolute_error"]): AbsoluteErrorFormula,
    type(CRITERIA["loo"]): LeaveOneOutFormula,
    type(CRITERIA["loo-uncorrected"]): LeaveOneOutFormula,
}
FOR_FEW_CLASSES: dict[type, type[Formula]] = {
    SteppedGiniFormula: GiniFormula,
    SteppedEntropyFormula: EntropyFormula,
}


def formula_for(entries: Entries, columns: Columns) -> Formula:
    """A criterion of any other class, a subclass too, gets the plain `Formula`.

    Counting each class costs time at every cut. It pays for a few classes, and for some more where
    values repeat, since the rows of one value then need not be kept apart by class.
    """
    kind = FORMULAS.get(type(entries.options.criterion), Formula)
    are_whole = entries.dataset.factors is None and max(entries.N.values()) < 2**53
    if kind in FOR_FEW_CLASSES and are_whole and not entries.options.nominal:
        most = min(MOST_COUNTED, FEW_CLASSES * columns.number.size // len(columns.value))
        kind = FOR_FEW_CLASSES[kind] if entries.y.max() < most else kind
    return kind(entries, columns)
