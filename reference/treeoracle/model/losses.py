"""Impurities in binary64, for where exact ones are too slow or, for Poisson, too long."""

from fractions import Fraction

import numpy as np

from ..exact.arrays import Floats, Ints
from ..exact.rationals import Rationals, Weights
from ..spec.criteria import Criterion
from ..spec.criteria.absolute_error import AbsoluteError
from ..spec.criteria.impurity import ImpurityCriterion
from ..spec.criteria.poisson import Poisson


def half_deviance(y: Floats, mean: Floats | float) -> Floats:
    """y ln(y / mean) - (y - mean), whose second part adds up to 0 about the true mean.

    With x = y / mean - 1 that is mean (x^2 / 2 - x^3 / 6 + ...), which does not cancel.
    """
    with np.errstate(all="ignore"):
        x = (y - mean) / mean
        series = x * x * (1 / 2 - x * (1 / 6 - x * (1 / 12 - x * (1 / 20 - x / 30))))
        log = np.where((x > -1 / 2) & (x < 1), np.log1p(x), np.log(y) - np.log(mean))
        plain = np.where(y > 0, y * log, 0) - (y - mean)
        return np.where(abs(x) < 2.0**-9, mean * series, plain)


def shares_of(weights: Weights) -> Floats:
    """Each row's share of the total."""
    own = weights.wholes if isinstance(weights, Rationals) else weights
    scaled = np.asarray(own / own.max(), np.float64)
    return np.asarray(scaled / scaled.sum())


def impurity_of(criterion: Criterion, labels: Ints | Floats, weights: Weights) -> float:
    """That of some rows, given their classes or targets [leaf.counts] [leaf.value]."""
    assert isinstance(criterion, ImpurityCriterion)
    shares = shares_of(weights)
    if criterion.has_classes:
        counts = np.bincount(labels.astype(np.int64), shares)
        return float(criterion.impurity([*map(Fraction, counts.tolist())]))
    y = labels[shares > 0].astype(np.float64)
    shares = shares[shares > 0]
    with np.errstate(all="ignore"):
        order = y.argsort()
        median = y[order[shares[order].cumsum().searchsorted(1 / 2)]]
        if isinstance(criterion, AbsoluteError):
            return float(shares @ abs(y - median))
        shift = shares @ (y - median)
        if isinstance(criterion, Poisson):
            return float(shares @ half_deviance(y, median + shift))
        return float(shares @ (y - median - shift) ** 2)
