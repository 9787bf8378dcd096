"""The ways in which a build may declare that it departs from the rules on purpose."""

from collections.abc import Mapping
from dataclasses import dataclass, replace
from fractions import Fraction

import numpy as np

from ..exact.arrays import Floats, Mask

# By name. For a convention that is a number, True grants whatever the subject asks.
Grants = Mapping[str, bool | float]

# Each of these could excuse a useless tree, so it counts only if the caller grants it.
NEED_A_GRANT: tuple[str, ...] = (
    "pruned",
    "least_gain",
    "min_gap",
    "unlucky_draws",
    "merged_leaves",
)
NEED_A_GRANT += ("cancellation", "least_impurity", "random_thresholds")

BINARY64 = Fraction(1, 2**53)  # u: the largest relative error of one rounding
BINARY32 = Fraction(1, 2**24)
SMALLEST = {BINARY64: 2.0**-1074, BINARY32: 2.0**-149}  # the step between subnormal numbers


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
    unlucky_draws: bool = False
    duplicates_count: bool = False
    weightless_rows_count: bool = False
    merged_leaves: bool = False
    any_constant_side: bool = False
    needs_two_classes: bool = False
    any_missing_side: bool = False
    ordered_subsets: bool = False
    cancellation: float = 0.0
    least_impurity: float = 0.0
    float32_gradients: bool = False
    random_thresholds: bool = False

    def declared(self) -> dict[str, bool | float]:
        return {name: value for name, value in vars(self).items() if value}

    def changed(self, changes: Grants) -> "Conventions":
        return replace(self, **changes)  # type: ignore[arg-type]

    def under(self, grants: Grants) -> "Conventions":
        """What counts, if the subject asks for these and the caller grants those."""
        asked, plain = vars(self), vars(Conventions())
        given = {
            k: asked[k] if v is True and plain[k] is not False else v for k, v in grants.items()
        }
        return self.changed({name: plain[name] for name in NEED_A_GRANT} | given)

    def capped(self, largest: Grants) -> Grants:
        """The grants of `--allow`, which give a subject no more than it asks."""
        asked = self.declared()
        return {k: v if v is True else min(v, asked.get(k, v)) for k, v in largest.items()}

    @property
    def u(self) -> Fraction:
        """The roundoff of its scores, gains and values."""
        return BINARY32 if self.float32_scores else BINARY64

    @property
    def own_draws(self) -> bool:
        """Does the build draw features in its own way, among all of them?"""
        return self.features_unknown or self.unlucky_draws

    def merges(self, a: Floats, b: Floats) -> Mask:
        """Which neighbouring values a < b does the build take for equal?"""
        with np.errstate(over="ignore"):
            reach = a + self.min_gap
            if self.float32_inputs:  # such a build may also add the gap in float32
                a, b = to_float32(a), to_float32(b)
                reach = np.maximum(a + self.min_gap, to_float32(a + np.float32(self.min_gap)))
        return (b <= reach) & (b < np.inf)  # a missing value is like no other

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
        return np.where(thresholds == np.inf, thresholds, t)


def to_float32(values: Floats) -> Floats:
    with np.errstate(over="ignore", under="ignore"):
        return values.astype(np.float32).astype(np.float64)
