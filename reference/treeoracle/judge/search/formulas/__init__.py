"""From the sums of a child's rows to its error, for each criterion.

    formula     what they all share, and the one bound on the floats
    classes     Gini and entropy
    means       squared error and Poisson
    medians     absolute error, which needs more than sums
    densities   the leave-one-out error

The boosters' second-order gain is in `judge.boosting`.
"""

from ....spec.criteria import CRITERIA
from .classes import EntropyFormula, GiniFormula
from .densities import LeaveOneOutFormula
from .formula import Formula
from .means import PoissonFormula, SquaredErrorFormula
from .medians import AbsoluteErrorFormula

__all__ = ["FORMULAS", "Formula"]

# A criterion of any other class, a subclass too, is judged by `spec`'s plain listing.
FORMULAS: dict[type, type[Formula]] = {
    type(CRITERIA["gini"]): GiniFormula,
    type(CRITERIA["entropy"]): EntropyFormula,
    type(CRITERIA["squared_error"]): SquaredErrorFormula,
    type(CRITERIA["poisson"]): PoissonFormula,
    type(CRITERIA["absolute_error"]): AbsoluteErrorFormula,
    type(CRITERIA["loo"]): LeaveOneOutFormula,
    type(CRITERIA["loo-uncorrected"]): LeaveOneOutFormula,
}
