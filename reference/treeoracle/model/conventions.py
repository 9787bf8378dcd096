"""The ways in which a build may declare that it departs from the rules on purpose."""

from dataclasses import dataclass

import numpy as np

from ..spec.arrays import Floats


@dataclass(frozen=True)
class Conventions:
    """docs/specification.md says exactly what each one excuses."""

    less_than: bool = False
    float32_inputs: bool = False
    float32_thresholds: bool = False
    float32_scores: bool = False
    min_gap: float = 0.0
    threshold_anywhere: bool = False
    zero_gain_optional: bool = False
    least_gain: float = 0.0
    min_gain_inclusive: bool = False
    features_unknown: bool = False
    pruned: bool = False
    any_tied_vote: bool = False

    def declared(self) -> dict[str, bool | float]:
        return {name: value for name, value in vars(self).items() if value}

    def last_left(self, thresholds: Floats) -> Floats:
        """The largest input that each threshold sends left, so that x <= t can route for all."""
        t = to_float32(thresholds) if self.float32_thresholds else thresholds
        with np.errstate(all="ignore"):
            if self.less_than:
                t = np.nextafter(t, -np.inf)
            if self.float32_inputs:
                # Find the float32 values around t; an input goes with the one it rounds to.
                near = t.astype(np.float32)
                below = np.where(near > t, np.nextafter(near, np.float32(-np.inf)), near)
                ends = np.stack([below, np.nextafter(below, np.float32(np.inf))])
                halfway = ends.astype(np.float64).clip(-(2.0**128), 2.0**128).mean(axis=0)
                t = np.where(to_float32(halfway) == below, halfway, np.nextafter(halfway, -np.inf))
        return t


def to_float32(values: Floats) -> Floats:
    with np.errstate(over="ignore", under="ignore"):
        return values.astype(np.float32).astype(np.float64)
