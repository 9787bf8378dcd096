"""How far floating point may take a right build from the exact values.

docs/specification.md derives each bound. `u` is the relative error of one rounding.
"""

import math
from collections.abc import Sequence
from fractions import Fraction

import numpy as np

from ..spec.loo import WRONG_COUNT
from ..spec.node import Box, Floats, Mask, Options
from ..spec.splits import Exact, Split

BINARY64, BINARY32 = Fraction(1, 2**53), Fraction(1, 2**24)
SMALLEST = {BINARY64: 2.0**-1074, BINARY32: 2.0**-149}

Range = tuple[Exact, Exact | None]  # the lowest and the highest; None if it may be skipped


def near_midpoint(t: Floats, midpoint: Floats, a: Floats, b: Floats, u: Fraction) -> Mask:
    """[rounding.threshold]"""
    with np.errstate(all="ignore"):
        return abs(t - midpoint) <= 4 * float(u) * np.maximum(abs(a), abs(b)) + SMALLEST[u]


def decision_range(split: Split, n_classes: int, options: Options, u: Fraction) -> Range:
    """The scores that a build may compute for this split [rounding.score]."""
    n, steps = sum(split.sizes), len(split.sizes) * (n_classes + 1) + 12
    error = steps * u * (n if options.criterion == "gini" else n.bit_length())
    score = split.score
    return score - error, score + error


def density_range(split: Split, N: int, options: Options, u: Fraction, steps: int = 12) -> Range:
    """The same for the leave-one-out error, where vr = 1 - vl can lose all of its digits."""
    others = sum(split.sizes) - 1 if options.criterion in WRONG_COUNT else N - 1
    vl, vr = split.volumes
    doubt = 4 * u * abs(vl)
    # The narrowest and the widest that each volume may come out; a nonzero 1 - vl is u or more.
    widths = [abs(vl)] * 2, [max(abs(vr) - doubt, min(abs(vr), u)), abs(vr) + doubt]
    low: Exact = Fraction(0)
    high: Exact = Fraction(0)
    for k, v, error, ends in zip(split.sizes, split.volumes, split.errors, widths, strict=True):
        size = k / (N * ends[0]) * (Fraction(k, N) + 2 * Fraction(k - 1, others))
        terms = [error * (abs(v) / end) for end in ends]
        low += min(terms) - steps * u * size
        high += max(terms) + steps * u * size
    return low, None if abs(vr) <= doubt else high


def cannot_round(children: Sequence[Sequence[int]], N: int, options: Options) -> bool:
    """Is every step from these counts to the gain exact, in any order [rounding.gain]?"""
    sizes = [sum(counts) for counts in children]
    divisors = [N, sum(sizes), *sizes]
    if options.criterion == "entropy":
        divisors += [count for counts in children for count in counts]
    return not options.is_density and N <= 2**10 and all(d.bit_count() == 1 for d in divisors)


def density_tolerance(box: Box, N: int, u: Fraction) -> Floats:
    """The relative error allowed in the density of each box [rounding.value]."""
    lower, upper = box
    with np.errstate(all="ignore"):
        logs = abs(np.log(upper - lower)).clip(max=745).sum(axis=-1)
    return np.asarray((2 * lower.shape[-1] + 8) * float(u) * (1 + math.log(N) + logs))
