"""The ways in which a build may declare that it departs from the rules on purpose."""

from dataclasses import dataclass, fields
from typing import Any

import numpy as np

from ..errors import InputError, brief
from ..spec.node import Floats
from .recipe import amount, flag, refuse_unknown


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


def read_conventions(stated: Any) -> Conventions:
    if stated is None:
        return Conventions()
    if not isinstance(stated, dict):
        raise InputError(f'conventions must be like {{"less_than": true}}, not {brief(stated)}')
    readers = {item.name: flag if item.default is False else amount for item in fields(Conventions)}
    refuse_unknown(stated, readers, "convention")
    values: dict[str, Any] = {
        name: readers[name](name, value) for name, value in stated.items() if value is not None
    }
    return Conventions(**values)
