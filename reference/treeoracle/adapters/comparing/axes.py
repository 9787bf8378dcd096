"""The values of one feature that are worth asking about.

The thresholds of all trees cut the feature into intervals, and no tree can tell two values of one
interval apart. So an axis has each interval's two ends, where a misplaced threshold shows, and one
*plain* value well inside it. A set of an axis's values is an integer with a bit for each.
"""

from collections.abc import Sequence
from dataclasses import dataclass, replace

import numpy as np

from ...exact.arrays import Floats, Mask
from ...formats.columns import Cells, is_text
from ...model.assembly import join_shapes
from ...model.shape import Kind
from .sides import Side

UNSEEN = "(unseen)"  # a category that no model has, where the categories are words


@dataclass(frozen=True)
class Scope:
    """Which values may be asked about."""

    float32: bool
    missing: bool
    fractions: bool
    negligible: float  # from minus this up to, and not including, this: only 0
    float32_thresholds: bool  # none may lie between a threshold and its nearest float32


def bits(mask: Mask) -> int:
    return int.from_bytes(np.packbits(mask, bitorder="little").tobytes(), "little")


def lowest(members: int) -> int:
    return (members & -members).bit_length() - 1


def is_near(values: Floats, thresholds: Floats) -> Mask:
    """Within two steps of float32, so that rounding could put the value on the other side."""
    return np.isclose(values, thresholds, rtol=2.0**-22, atol=2.0**-148)


def cuts_of(side: Side, D: int, float32_thresholds: bool = False) -> list[Floats]:
    """For each feature, the last value that each of the side's thresholds sends left."""
    if not side.members:
        return [np.zeros(0)] * D
    shape = join_shapes([member.shape for member in side.members])
    shape = shape.route(replace(side.conventions, float32_thresholds=float32_thresholds))
    is_cut = shape.kind == Kind.AT_MOST.value
    return [np.sort(shape.threshold[is_cut & (shape.feature == j)]) for j in range(D)]


class Axis:
    """`values` are in ascending order, and end with NaN if that may be asked about."""

    def __init__(
        self, scope: Scope, cuts: Floats, exact: Floats, rounded: Floats, categories: set[object]
    ) -> None:
        """`cuts` are those of both sides. `exact` are the source's, and `rounded` in float32."""
        self.scope = scope
        self.exact = exact
        self.rounded = rounded
        values = _listed(categories) if categories else np.zeros(1)
        is_plain = np.ones(len(values), bool)
        self.zero = 0
        if values.dtype != object:
            cuts = np.unique(np.append(cuts, rounded) if scope.float32_thresholds else cuts)
            values = self._with_intervals(values, cuts[np.isfinite(cuts)])
            bounds = np.concatenate([[-np.inf], cuts, [np.inf]])
            above = bounds.searchsorted(values)
            is_plain = ~is_near(values, bounds[above]) & ~is_near(values, bounds[above - 1])
            self.zero = int(values.searchsorted(0))
        self.plain = bits(is_plain)
        self.values: Cells = np.append(values, [np.nan] * scope.missing)
        self.everything = (1 << len(self.values)) - 1

    def _with_intervals(self, values: Floats, cuts: Floats) -> Floats:
        """A plain value is a multiple of as large a power of 2 as fits, so it is a short number."""
        dtype: type[np.floating] = np.float32 if self.scope.float32 else np.float64
        with np.errstate(all="ignore"):
            nearest = cuts.astype(dtype)
            last = np.where(nearest > cuts, np.nextafter(nearest, dtype(-np.inf)), nearest)
            first = np.nextafter(last, dtype(np.inf))
            lower = np.append(cuts[:1] - abs(cuts[:1]) - 2, cuts) / 2
            upper = np.append(cuts, cuts[-1:] + abs(cuts[-1:]) + 2) / 2
            step = 2 ** np.floor(np.log2(upper - lower))
            plain = np.round((lower + upper) / step) * step
            # Where the last value on the left would be read as 0, the one before stands in for it.
            last = np.where(self.admits(last), last, np.nextafter(last, dtype(-np.inf)))
            values = np.concatenate([values, last, first, plain]).astype(dtype).astype(np.float64)
        if not self.scope.fractions:
            values = np.append(np.floor(values), np.ceil(values))
        return np.unique(values[np.isfinite(values) & self.admits(values)]) + 0.0  # no -0.0

    def is_rounded_past(self, values: Floats) -> Mask:
        """Which values change sides at some split, once the source's thresholds are float32?"""
        return np.asarray(self.exact.searchsorted(values) != self.rounded.searchsorted(values))

    def admits(self, cells: Cells) -> Mask:
        """Which values may be asked about?"""
        is_admitted: Mask = (cells == cells) | self.scope.missing
        if not is_text(cells):
            cells = cells.astype(np.float64)
            is_admitted &= (np.floor(cells) == cells) | self.scope.fractions
            least = self.scope.negligible
            is_admitted &= (cells == 0) | ~((-least <= cells) & (cells < least))
            is_admitted &= ~(self.is_rounded_past(cells) & self.scope.float32_thresholds)
        return is_admitted

    def nearest(self, members: int, origin: int) -> int:
        """The first from the origin up, or else the last below it; a plain one if there is any."""
        members = members & self.plain or members
        if upward := members >> origin:
            return origin + lowest(upward)
        return members.bit_length() - 1


def _listed(categories: set[object]) -> Cells:
    """With one more, which neither side has seen."""
    if any(isinstance(value, str) for value in categories):
        return np.array([*sorted(categories, key=str), UNSEEN], object)
    numbers = np.array([*categories], np.float64)
    return np.append(numbers, numbers.max() + 1)


def axes_of(sides: Sequence[Side], D: int, scope: Scope) -> list[Axis]:
    """The source is the first side. A mark for missing values is asked about as a threshold is."""
    cuts = [cuts_of(side, D, side.conventions.float32_thresholds) for side in sides]
    rounded = cuts_of(sides[0], D, float32_thresholds=True)
    marks = [side.missing_mark for side in sides if np.isfinite(side.missing_mark)]
    axes = []
    for j, own in enumerate(zip(*cuts, strict=True)):
        categories = {value for side in sides for value in side.categories.get(j, ())} - {None}
        axes.append(Axis(scope, np.concatenate([*own, marks]), own[0], rounded[j], categories))
    return axes
