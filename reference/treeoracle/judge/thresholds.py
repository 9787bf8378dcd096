"""Where each threshold lies in the gap that it cuts."""

import numpy as np

from ..exact.arrays import Floats, Ints, Mask
from ..exact.thresholds import midpoints
from ..model.conventions import Conventions, to_float32
from .findings import Ruling, by_convention
from .rounding import BINARY32, BINARY64, near_midpoint

RULE = "threshold.midpoint"
EXACT = 0
ANYWHERE = by_convention("threshold_anywhere", RULE)
GRADES = (
    Ruling("canonical", RULE),
    Ruling(
        "rounding",
        "rounding.threshold",
        "threshold within rounding",
        "the threshold is beside the midpoint, by no more than rounding explains",
    ),
    by_convention("less_than", "threshold.left"),
    by_convention("float32_inputs", RULE),
    by_convention("float32_thresholds", RULE),
    ANYWHERE,
    Ruling("wrong", RULE, "misplaced threshold", "the threshold is not the midpoint of its gap"),
)


def grade(t: Floats, a: Floats, b: Floats, conventions: Conventions) -> Ints:
    """For thresholds that send a left and b right: the first of GRADES that fits each."""
    middle = midpoints(a, b)
    if (t == middle).all():
        return np.full(len(t), EXACT)
    near = near_midpoint(t, middle, a, b, BINARY64)
    parts_them = (a <= t) & (t < b)
    seen_a, seen_b = (to_float32(a), to_float32(b)) if conventions.float32_inputs else (a, b)
    seen = midpoints(seen_a, seen_b), seen_a, seen_b
    fits: list[Mask | bool] = [
        t == middle,
        near & parts_them,
        near & (t == b) & conventions.less_than,
        conventions.float32_inputs and near_midpoint(t, *seen, BINARY64),
        conventions.float32_thresholds and near_midpoint(to_float32(t), *seen, BINARY32),
        conventions.threshold_anywhere,
    ]
    grades = np.full(len(t), len(fits))
    for place in reversed(range(len(fits))):
        np.copyto(grades, place, where=fits[place])
    return grades


def grade_of_present(t: Floats, conventions: Conventions) -> Ints:
    """As `grade`, for cuts that part the present from the missing. Their gap has no middle."""
    finite = GRADES.index(ANYWHERE) if conventions.threshold_anywhere else len(GRADES) - 1
    return np.where(np.isinf(t), EXACT, finite)
