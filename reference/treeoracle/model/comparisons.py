"""How a build compares a feature's values, where its conventions depart from exact x <= t."""

import numpy as np

from ..exact.arrays import Floats, Mask
from .conventions import Conventions


def to_float32(values: Floats) -> Floats:
    """The nearest float32 to each value, held as a double."""
    with np.errstate(over="ignore", under="ignore"):
        return values.astype(np.float32).astype(np.float64)


def merges(conventions: Conventions, a: Floats, b: Floats) -> Mask:
    """Which neighbouring values a < b does the build take for equal?"""
    gap = conventions.min_gap
    with np.errstate(over="ignore"):
        reach = a + gap
        if conventions.float32_inputs:  # such a build may also add the gap in float32
            a = to_float32(a)
            b = to_float32(b)
            reach = np.maximum(a + gap, to_float32(a + np.float32(gap)))
    return (b <= reach) & (b < np.inf)  # a missing value is like no other


def last_left(conventions: Conventions, thresholds: Floats) -> Floats:
    """The largest input that each threshold sends left, so that x <= t can route for all."""
    t = to_float32(thresholds) if conventions.float32_thresholds else thresholds
    with np.errstate(all="ignore"):
        if conventions.less_than:
            t = np.nextafter(t, -np.inf)
        if conventions.float32_inputs:
            # Find the float32 values around t; an input goes with the one it rounds to.
            near = t.astype(np.float32)
            below = np.where(near > t, np.nextafter(near, np.float32(-np.inf)), near)
            ends = np.stack([below, np.nextafter(below, np.float32(np.inf))])
            halfway = ends.astype(np.float64).clip(-(2.0**128), 2.0**128).mean(axis=0)
            t = np.where(to_float32(halfway) == below, halfway, np.nextafter(halfway, -np.inf))
    return np.where(thresholds == np.inf, thresholds, t)
