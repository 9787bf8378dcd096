"""The ranges from which the thresholds of a level are drawn."""

from typing import NamedTuple

import numpy as np

from ...exact.arrays import Floats, Mask
from ...model.conventions import Conventions, to_float32
from ...model.levels import Level
from ...model.shape import Shape

FINE = 2.0**-12  # a gap of a smaller share of the range shows the grain of the generator


def as_seen(values: Floats, conventions: Conventions) -> Floats:
    """Halved, so that no difference overflows."""
    return (to_float32(values) if conventions.float32_inputs else values) / 2


class Ranges(NamedTuple):
    """Each is (nodes, D), or (D,) for one node."""

    width: Floats
    has_missing: Mask
    varies: Mask
    is_blurred: Mask  # may the build take it for constant, or not?
    may_fail: Mask  # it is constant, or a draw may leave a child too few rows

    @staticmethod
    def of(level: Level, conventions: Conventions) -> "Ranges":
        x, starts = as_seen(level.dataset.data[level.row], conventions), level.bounds[:-1]
        low, high = np.fmin.reduceat(x, starts), np.fmax.reduceat(x, starts)
        has_missing = np.logical_or.reduceat(np.isnan(x), starts) & ~np.isnan(low)
        may_fail = ~(low < high) | conventions.merges(2 * low, 2 * high)
        varies, is_blurred = ~may_fail | has_missing, may_fail & (has_missing | (low < high))
        if (least := level.options.min_samples_leaf) > 1:
            for end in low, high:
                may_fail |= np.add.reduceat(x == end[level.node], starts, dtype=np.int64) < least
        return Ranges(high - low, has_missing, varies, is_blurred, may_fail)

    def of_node(self, i: int) -> "Ranges":
        return Ranges(*(own[i] for own in self))

    def may_all_fail(self, k: int) -> Mask:
        """Can k draws, which go on until a feature varies, give no split?"""
        ends = (self.may_fail & self.varies).any(axis=-1) | ~self.varies.any(axis=-1)
        return np.asarray(ends & (self.may_fail.sum(axis=-1) >= k))


class Positions(NamedTuple):
    """Of each node's threshold. A share is NaN in a leaf, and where it is too coarse to test."""

    is_outside: Mask
    in_range: Floats
    in_gap: Floats

    @staticmethod
    def of(level: Level, splits: Shape, conventions: Conventions) -> "Positions":
        x, starts = as_seen(level.values(splits.feature), conventions), level.bounds[:-1]
        t = np.where(splits.is_leaf, np.nan, splits.threshold / 2)
        low, high = np.fmin.reduceat(x, starts), np.fmax.reduceat(x, starts)
        is_inside = (low <= t) & ((t < high) | (t == low) | ((t == high) & conventions.less_than))
        limit = np.where(x > t.take(level.node), -np.inf, np.inf)
        below = np.fmax.reduceat(np.minimum(x, limit), starts)
        above = np.fmin.reduceat(np.maximum(x, limit), starts)
        step = np.maximum(abs(low), abs(high)) * 2.0**-52 + 2.0**-1074
        if conventions.float32_thresholds:
            step = np.maximum(step * 2.0**29, 2.0**-149)
        with np.errstate(all="ignore"):
            is_fine = is_inside & (t < high) & ((high - low) * FINE**2 >= step * 16)
            in_range = np.where(is_fine, (t - low) / (high - low), np.nan)
            is_fine &= above - below >= FINE * (high - low)
            in_gap = np.where(is_fine, (t - below) / (above - below), np.nan)
        return Positions(~is_inside & ~splits.is_leaf, in_range, in_gap)
