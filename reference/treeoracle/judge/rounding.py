"""How far floating point may take a right build from the exact values.

docs/specification.md derives each bound. `u` is the relative error of one rounding.
"""

import math
from collections.abc import Callable
from fractions import Fraction
from functools import lru_cache

import numpy as np

from ..exact.arrays import Box, Floats, Mask
from ..exact.bits import Exact
from ..exact.rationals import Amount, Rationals
from ..model.conventions import Conventions
from ..spec.criteria.absolute_error import AbsoluteError
from ..spec.criteria.entropy import Entropy
from ..spec.criteria.gini import Gini
from ..spec.criteria.impurity import ImpurityCriterion
from ..spec.criteria.loo import LeaveOneOut
from ..spec.criteria.poisson import Poisson
from ..spec.criteria.squared_error import SquaredError
from ..spec.splits import Fit, Split, weight_of
from .candidates import NodeCandidates
from .losses import impurity_of

BINARY64, BINARY32 = Fraction(1, 2**53), Fraction(1, 2**24)
SMALLEST = {BINARY64: 2.0**-1074, BINARY32: 2.0**-149}
MOST_DRIFT = Fraction(1, 2**16)  # of a sum, which binary32 would reach within 256 rows
DRIFT_OF_N = Fraction(1, 2**32)  # of the sum of all real weights of a tree
MOST_OF_ERROR = Fraction(1, 2**10)  # in regression, more of a node's error is never rounding

Range = tuple[Exact, Exact | None]  # the lowest and the highest; None if it may be skipped
Bound = Callable[[NodeCandidates, Split, Fraction, bool], Range]  # as `score_range`


def roundoff(conventions: Conventions) -> Fraction:
    """u."""
    return BINARY32 if conventions.float32_scores else BINARY64


def digits(u: Fraction) -> int:
    return u.denominator.bit_length() - 1


def drift(n_rows: int, u: Fraction) -> Fraction:
    """The error of a sum over so many rows, as a share of its terms' sizes [rounding.score]."""
    return min((n_rows + 4) * u, MOST_DRIFT)


def score_range(
    node: NodeCandidates, c: int | Split, u: Fraction, for_gain: bool = False, noise: float = 0.0
) -> Range:
    """The scores that a build may compute for a legal candidate [rounding.score].

    `for_gain` widens them to cover the rest of the way to the gain [rounding.gain], and `noise`
    by so much per training row.
    """
    split, criterion = c if isinstance(c, Split) else node.parts(c), node.options.criterion
    # Tied candidates often share their split, and each convention asks again.
    if (key := (id(split), digits(u), for_gain)) not in node.ranges:
        kind = next(kind for kind in type(criterion).__mro__ if kind in BOUNDS)
        node.ranges[key] = split, BOUNDS[kind](node, split, u, for_gain)  # which keeps its id
    low, high = node.ranges[key][1]
    if for_gain and _is_real(node) and criterion.needs_labels:
        more = node.gain(split.score) * DRIFT_OF_N + Fraction(noise)
    elif noise:
        more = Fraction(noise)
    else:
        return low, high
    assert isinstance(criterion, ImpurityCriterion) and high is not None
    more = more * (node.N * criterion.scale(sum(split.sizes)))
    return low - more, high + more


def _drift(node: NodeCandidates, u: Fraction) -> Fraction:
    return drift(node.n_rows, u)


def _is_real(node: NodeCandidates) -> bool:
    return isinstance(node.node.weights, Rationals)


def _gini(node: NodeCandidates, split: Split, u: Fraction, for_gain: bool) -> Range:
    n = sum(split.sizes)
    exact = for_gain and _cannot_round(node, n, *split.sizes)
    return _within(node, split, u, 0 if exact else (1 + for_gain) * n)


def _entropy(node: NodeCandidates, split: Split, u: Fraction, for_gain: bool) -> Range:
    n, counts = sum(split.sizes), [count for child in split.children for count in child]
    exact = for_gain and _cannot_round(node, n, *split.sizes, *counts)
    size: Amount = int(n).bit_length()
    if _is_real(node):
        size = digits(u) + Fraction(abs(_ln(n)) / math.log(2))
    return _within(node, split, u, 0 if exact else (1 + for_gain) * size)


def _within(node: NodeCandidates, split: Split, u: Fraction, size: Amount) -> Range:
    error = (len(split.children) * (len(node.summary) + 1) + 12) * u
    if _is_real(node):
        error += 8 * _drift(node, u)
    return split.score - error * size, split.score + error * size


def _cannot_round(node: NodeCandidates, *divisors: Amount) -> bool:
    """Is every step to the gain exact, in any order, if it divides by these?"""
    is_small = node.N <= 2**10 and not _is_real(node)
    return is_small and all(int(d).bit_count() == 1 for d in (node.N, *divisors))


def _ln(x: Amount) -> float:
    return math.log(x.numerator) - math.log(x.denominator)


def _reach(node: NodeCandidates, k: Amount) -> Amount:
    """The weight whose drift a child of weight k may carry, if its sums are got by subtraction."""
    return min(weight_of(node.summary), node.n_rows * k)


@lru_cache(maxsize=1)  # it is asked for again with each of a node's candidates
def node_impurity(node: NodeCandidates) -> Exact:
    """Exact, except that Poisson's half deviance is right to about twelve digits."""
    criterion, rows = node.options.criterion, node.node
    assert isinstance(criterion, ImpurityCriterion) and rows.labels is not None
    if not isinstance(criterion, Poisson):
        return criterion.impurity(node.summary)
    scale = math.frexp(rows.labels.max())[1]  # so that nothing overflows
    scaled = impurity_of(criterion, np.ldexp(rows.labels, -scale), rows.row_weights)
    return Fraction(scaled) * Fraction(2) ** scale


def _squared_error(node: NodeCandidates, split: Split, u: Fraction, for_gain: bool) -> Range:
    whole, fits, d = Fit(*node.summary), [Fit(*own) for own in split.children], _drift(node, u)
    apart = sum(_reach(node, k) * (value - whole.value) ** 2 for k, value, _ in fits)
    off_centre = sum(k * (2 * d * value) ** 2 for k, value, _ in fits)
    return _of_regression(node, split, d, apart, for_gain, off_centre)


def _absolute_error(node: NodeCandidates, split: Split, u: Fraction, for_gain: bool) -> Range:
    median = Fraction(Fit(*node.summary).value)
    apart = sum(_reach(node, k) * abs(Fraction(value) - median) for k, value, _ in split.children)
    return _of_regression(node, split, _drift(node, u), apart, for_gain)


def _poisson(node: NodeCandidates, split: Split, u: Fraction, for_gain: bool) -> Range:
    mean = Fit(*node.summary).value
    logs = max(abs(_ln(x)) for child in split.children for x in child if x)
    sums = sum(_reach(node, k) * (value + mean) for k, value, _ in split.children)
    return _of_regression(node, split, _drift(node, u), sums * Fraction(1 + logs), for_gain)


def _of_regression(
    node: NodeCandidates, split: Split, d: Fraction, size: Amount, for_gain: bool, more: Amount = 0
) -> Range:
    error = weight_of(node.summary) * node_impurity(node)
    assert isinstance(error, Fraction)
    width = (1 + for_gain) * min(8 * d * (error + size) + more, MOST_OF_ERROR * error)
    return split.score - width, split.score + width


def _leave_one_out(node: NodeCandidates, split: Split, u: Fraction, for_gain: bool) -> Range:
    """Here vr = 1 - vl can lose all of its digits."""
    steps = 6 * node.node.data.shape[1] + 48 if for_gain else 12
    vl, vr = split.volumes
    doubt = 4 * u * abs(vl)
    # The narrowest and the widest that each volume may come out; a nonzero 1 - vl is u or more.
    widths = [abs(vl)] * 2, [max(abs(vr) - doubt, min(abs(vr), u)), abs(vr) + doubt]
    low: Exact = Fraction(0)
    high: Exact = Fraction(0)
    for k, v, error, ends in zip(split.sizes, split.volumes, split.errors, widths, strict=True):
        # The error is (a - b) / v with a = (k / N)^2. Before they cancel, its size is (a + b) / v.
        slack = (2 * Fraction(k, node.N) ** 2 - error * v) * (steps * u / ends[0])
        if _is_real(node):
            slack = _doubt_of_real_term(node, k, steps * u, _drift(node, u)) / ends[0]
        terms = [error * (abs(v) / end) for end in ends]
        low += min(terms) - slack
        high += max(terms) + slack
    return low, None if abs(vr) <= doubt else high


def _doubt_of_real_term(node: NodeCandidates, k: Amount, steps: Fraction, d: Fraction) -> Fraction:
    """At v = 1. With real weights k and N drift, and k - 1 and N - 1 cancel."""
    criterion, N, n = node.options.criterion, node.N, weight_of(node.summary)
    assert isinstance(criterion, LeaveOneOut)
    # The term is (k / N)^2 - 2 k (k - 1) / (N others), which at k = 2 gives the others away.
    others = 4 / (N * (Fraction(2, N) ** 2 - criterion.error(2, Fraction(1), n, N)))
    size = Fraction(k, N) ** 2 + 2 * k * (k + 1) / (N * abs(others))
    lost = min(abs(1 + 1 / Fraction(others)), Fraction(2**16))
    return size * (steps + 2 * d * _reach(node, k) / k + (2 + lost) * DRIFT_OF_N)


BOUNDS: dict[type, Bound] = {
    SquaredError: _squared_error,
    AbsoluteError: _absolute_error,
    Poisson: _poisson,
    Gini: _gini,
    Entropy: _entropy,
    LeaveOneOut: _leave_one_out,
}


def near_midpoint(t: Floats, midpoint: Floats, a: Floats, b: Floats, u: Fraction) -> Mask:
    """[rounding.threshold]"""
    with np.errstate(all="ignore"):
        return abs(t - midpoint) <= 4 * float(u) * np.maximum(abs(a), abs(b)) + SMALLEST[u]


def density_tolerance(box: Box, N: Amount, u: Fraction) -> Floats:
    """The relative error allowed in the density of each box [rounding.value]."""
    lower, upper = box
    with np.errstate(all="ignore"):
        logs = abs(np.log(upper - lower)).clip(max=745).sum(axis=-1)
    return np.asarray((2 * lower.shape[-1] + 8) * float(u) * (1 + abs(_ln(N)) + logs))


def are_densities(stated: Floats, true: Floats, tolerance: Floats | float) -> Mask:
    """Which densities agree with the true ones, within a relative tolerance [rounding.value]?"""
    with np.errstate(all="ignore"):
        near = abs(stated - true) <= tolerance * true + 2 * SMALLEST[BINARY64]
    return np.where(np.isinf(true), stated == true, near)
