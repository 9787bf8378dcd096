"""Where each threshold lies in the gap that it cuts."""

from fractions import Fraction

import numpy as np

from ...exact.arrays import Floats, Mask
from ...exact.thresholds import midpoints
from ...model.comparisons import to_float32
from ...model.conventions import BINARY32, BINARY64, SMALLEST, Conventions
from ..rulings import Ruling, by_convention

RULE = "threshold.midpoint"
NEARLY_THE_MIDPOINT = Ruling(
    "rounding",
    "rounding.threshold",
    "threshold within rounding",
    "the threshold is beside the midpoint, by no more than rounding explains",
)
ANYWHERE = by_convention("threshold_anywhere", RULE)
MISPLACED = Ruling(
    "wrong", RULE, "misplaced threshold", "the threshold is not the midpoint of its gap"
)


def excuses(t: Floats, a: Floats, b: Floats, conventions: Conventions) -> list[tuple[Mask, Ruling]]:
    """For thresholds that send a left and b right: what may excuse each, from the narrowest on."""
    is_near = _is_near(t, a, b, BINARY64)
    found = [
        (is_near & (a <= t) & (t < b), NEARLY_THE_MIDPOINT),
        (is_near & (t == b) & conventions.less_than, by_convention("less_than", "threshold.left")),
    ]
    if conventions.float32_inputs:
        a = to_float32(a)
        b = to_float32(b)
        found.append((_is_near(t, a, b, BINARY64), by_convention("float32_inputs", RULE)))
    if conventions.float32_thresholds:
        is_near = _is_near(to_float32(t), a, b, BINARY32)
        found.append((is_near, by_convention("float32_thresholds", RULE)))
    return found


def _is_near(t: Floats, a: Floats, b: Floats, u: Fraction) -> Mask:
    """Is t within four roundings of the midpoint of a and b [rounding.threshold]?"""
    size = np.maximum(abs(a), abs(b))
    return np.asarray(abs(t - midpoints(a, b)) <= 4 * float(u) * size + SMALLEST[u])
