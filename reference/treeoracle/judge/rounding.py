"""How far floating point may take a right build from the exact values.

docs/specification.md derives each bound. `u` is the relative error of one rounding.
"""

import math
from collections.abc import Callable
from fractions import Fraction

import numpy as np

from ..spec.arrays import Box, Floats, Mask
from ..spec.bits import Exact
from ..spec.criteria.entropy import Entropy
from ..spec.criteria.gini import Gini
from ..spec.criteria.loo import LeaveOneOut
from ..spec.criteria.regression import RegressionCriterion
from ..spec.splits import Amount, Split
from .candidates import NodeCandidates

BINARY64, BINARY32 = Fraction(1, 2**53), Fraction(1, 2**24)
SMALLEST = {BINARY64: 2.0**-1074, BINARY32: 2.0**-149}

Range = tuple[Exact, Exact | None]  # the lowest and the highest; None if it may be skipped
Bound = Callable[[NodeCandidates, Split, Fraction, bool], Range]  # as `score_range`


def score_range(node: NodeCandidates, c: int, u: Fraction, for_gain: bool = False) -> Range:
    """The scores that a build may compute for a legal candidate [rounding.score].

    `for_gain` widens them to cover the rest of the way to the gain [rounding.gain].
    """
    split = node.split(c)
    assert split is not None
    kind = next(kind for kind in type(node.options.criterion).__mro__ if kind in BOUNDS)
    return BOUNDS[kind](node, split, u, for_gain)


def _gini(node: NodeCandidates, split: Split, u: Fraction, for_gain: bool) -> Range:
    exact = for_gain and _cannot_round(node.N, sum(split.sizes), *split.sizes)
    return _within(node, split, 0 if exact else u * (1 + for_gain) * sum(split.sizes))


def _entropy(node: NodeCandidates, split: Split, u: Fraction, for_gain: bool) -> Range:
    n, counts = sum(split.sizes), [count for child in split.children for count in child]
    exact = for_gain and _cannot_round(node.N, n, *split.sizes, *counts)
    return _within(node, split, 0 if exact else u * (1 + for_gain) * int(n).bit_length())


def _within(node: NodeCandidates, split: Split, per_step: Amount) -> Range:
    error = (len(split.children) * (len(node.summary) + 1) + 12) * per_step
    return split.score - error, split.score + error


def _cannot_round(N: Amount, *divisors: Amount) -> bool:
    """Is every step to the gain exact, in any order, if it divides by these?"""
    return N <= 2**10 and all(isinstance(d, int) and d.bit_count() == 1 for d in (N, *divisors))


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
        size = (2 * Fraction(k, node.N) ** 2 - error * v) * (1 / ends[0])
        terms = [error * (abs(v) / end) for end in ends]
        low += min(terms) - size * (steps * u)
        high += max(terms) + size * (steps * u)
    return low, None if abs(vr) <= doubt else high


def _exact(node: NodeCandidates, split: Split, u: Fraction, for_gain: bool) -> Range:
    return split.score, split.score


BOUNDS: dict[type, Bound] = {
    RegressionCriterion: _exact,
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
    return np.asarray((2 * lower.shape[-1] + 8) * float(u) * (1 + math.log(N) + logs))


def are_densities(stated: Floats, true: Floats, tolerance: Floats | float) -> Mask:
    """Which densities agree with the true ones, within a relative tolerance [rounding.value]?"""
    with np.errstate(all="ignore"):
        near = abs(stated - true) <= tolerance * true + 2 * SMALLEST[BINARY64]
    return np.where(np.isinf(true), stated == true, near)
