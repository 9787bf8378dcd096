"""A node's candidates, with the sums of their children in binary64.

Each child's sums are added up from its own rows. None is a difference, so none has cancelled.
"""

from collections.abc import Callable
from functools import lru_cache
from itertools import combinations
from typing import NamedTuple

import numpy as np

from ...exact.arrays import Floats, Ints, Mask
from ...model.dialect import ValueSums
from ...model.model import Model
from ...spec.splits import PRESENT, AtMost, Test
from ..listing import partition
from .bins import Histogram
from .gradients import G_DOUBT, H_DOUBT, ROWS, G, H


class Candidates(NamedTuple):
    """A row of places for each of some features, in the order of [ties.first]."""

    features: Ints
    left: Floats  # (terms, features, places)
    right: Floats
    exists: Mask  # is the place a candidate, and may its children have enough rows?
    is_sure: Mask  # have they, however the subject counts, and did it try this one?
    test: Callable[[int, int], Test]  # at a row and a place, as `Nodes.own` names it


def cuts(histogram: Histogram, model: Model) -> Candidates:
    """[missing.candidates]"""
    features, sums, bins = histogram
    present, missing = sums[:, :, :-1], sums[:, :, -1:]
    left, right = _running_sums(present)
    is_used, goes_on = present[ROWS] > 0, right[ROWS] > 0
    exists, width = is_used & goes_on, present.shape[2]
    if (has_missing := missing[ROWS] > 0).any():
        exists = np.hstack([exists | (is_used & has_missing), exists & has_missing])
        left, right = np.dstack([left, left + missing]), np.dstack([right + missing, right])
    is_sure, least = exists, model.options.min_samples_leaf
    if counter := model.dialect.row_counter:
        masks = counter(features, int(sums[ROWS, 0].sum()), sums[H], exists.shape[1] // width)
        exists, is_sure = (exists & own.reshape(exists.shape) for own in masks)
    elif least > 1:
        exists = is_sure = exists & (np.minimum(left[ROWS], right[ROWS]) >= least)

    def test(row: int, place: int) -> Test:
        side, i = divmod(place, width)
        last = i if bins is None else bins.item(row, i)
        return AtMost(features.item(row), last if goes_on[row, i] else PRESENT, side == 1)

    return Candidates(features, left, right, exists, is_sure, test)


def _running_sums(sums: Floats) -> tuple[Floats, Floats]:
    """Those up to each bin, and those beyond it.

    numpy runs through integers several times as fast as floats, and through two floats that it
    takes for one complex number nearly as fast as through one.
    """
    left, right = np.empty((2, *sums.shape))
    left[ROWS] = sums[ROWS].astype(np.int64).cumsum(axis=1)
    right[ROWS] = left[ROWS, :, -1:] - left[ROWS]
    pair = np.empty(sums.shape[1:], np.complex128)
    for a, b in [(G, H), (G_DOUBT, H_DOUBT)][: len(sums) // 2]:
        pair.real, pair.imag = sums[a], sums[b]
        up, down = pair.cumsum(axis=1), pair[:, :0:-1].cumsum(axis=1)[:, ::-1]
        left[a], left[b], right[a, :, :-1], right[b, :, :-1] = (
            up.real,
            up.imag,
            down.real,
            down.imag,
        )
        right[a, :, -1] = right[b, :, -1] = 0
    return left, right


def subsets(j: int, sums: Floats, noise: Floats, own: Test | None, model: Model) -> Candidates:
    """`sums` are by value, with their doubts. `noise` is what G and H may be off by besides."""
    values, dialect = sums[ROWS].nonzero()[0], model.dialect
    if dialect.partitions is None:
        sides = _all_partitions(len(values))
        is_sure = np.ones(len(sides), bool)
    else:
        on_left = np.zeros(sums.shape[1], bool)
        if own is not None and own.feature == j:
            on_left = own.branch(np.arange(len(on_left), dtype=np.float64)) == 0
        doubts = sums[[G_DOUBT, H_DOUBT]] + noise[:, None] * (sums[ROWS] > 0)
        given = ValueSums(sums[G], sums[H], sums[ROWS], doubts[0], doubts[1], on_left)
        sides, is_sure = dialect.partitions(j, given)
        sides = sides[:, values]
    left, right = (sums[:, None, values] @ side.T for side in (sides, ~sides))
    least = 1 if dialect.row_counter else model.options.min_samples_leaf
    exists = np.minimum(left[ROWS], right[ROWS]) >= least

    def test(row: int, place: int) -> Test:
        return partition(j, {*values[sides[place]].tolist()}, {*values[~sides[place]].tolist()})

    return Candidates(np.array([j]), left, right, exists, exists & is_sure, test)


@lru_cache(maxsize=16)
def _all_partitions(k: int) -> Mask:
    """The left values of each, in the order of [subset.candidates]."""
    lefts = sorted((0, *more) for size in range(k - 1) for more in combinations(range(1, k), size))
    sides = np.zeros((len(lefts), k), bool)
    for side, left in zip(sides, lefts, strict=True):
        side[list(left)] = True
    return sides
