"""The ranges from which the thresholds of some nodes are drawn."""

from typing import NamedTuple

import numpy as np

from ...exact.arrays import Floats, Ints, Mask
from ...model.comparisons import merges, to_float32
from ...model.conventions import Conventions
from ..walk import Walk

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
    def of(walk: Walk, nodes: Ints, conventions: Conventions) -> "Ranges":
        entries = walk.entries
        x = as_seen(entries.dataset.data[entries.row[walk.entries_of(nodes)]], conventions)
        n_rows = walk.n_rows[nodes]
        starts = n_rows.cumsum() - n_rows
        low = np.fmin.reduceat(x, starts)
        high = np.fmax.reduceat(x, starts)
        has_missing = np.logical_or.reduceat(np.isnan(x), starts) & ~np.isnan(low)
        may_fail = ~(low < high) | merges(conventions, 2 * low, 2 * high)
        varies = ~may_fail | has_missing
        is_blurred = may_fail & (has_missing | (low < high))
        if (least := entries.options.min_samples_leaf) > 1:
            for end in low, high:
                at_the_end = x == end.repeat(n_rows, axis=0)
                may_fail |= np.add.reduceat(at_the_end, starts, dtype=np.int64) < least
        return Ranges(high - low, has_missing, varies, is_blurred, may_fail)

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
    def of(walk: Walk, conventions: Conventions) -> "Positions":
        """The walk knows the least and the greatest value that went to each child."""
        children = np.array([walk.left, walk.right])
        lowest = as_seen(walk.lowest[children], conventions)
        highest = as_seen(walk.highest[children], conventions)
        low = np.fmin(*lowest)
        high = np.fmax(*highest)
        below = highest[0]
        above = lowest[1]
        t = np.where(walk.shape.is_leaf, np.nan, walk.shape.threshold / 2)
        is_inside = (low <= t) & ((t < high) | (t == low) | ((t == high) & conventions.less_than))
        step = np.maximum(abs(low), abs(high)) * 2.0**-52 + 2.0**-1074
        if conventions.float32_thresholds:
            step = np.maximum(step * 2.0**29, 2.0**-149)
        is_fine = is_inside & (t < high) & ((high - low) * FINE**2 >= step * 16)
        in_range = np.where(is_fine, (t - low) / (high - low), np.nan)
        is_fine &= above - below >= FINE * (high - low)
        in_gap = np.where(is_fine, ((t - below) / (above - below)).clip(0, 1), np.nan)
        return Positions(~is_inside & ~walk.shape.is_leaf, in_range, in_gap)
