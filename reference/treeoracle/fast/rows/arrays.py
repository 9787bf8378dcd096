"""Runs of equal keys, quick sorts, and blocks of work that fit the cache."""

from itertools import pairwise
from typing import TypeVar

import numpy as np
from numpy.typing import NDArray

from ...exact.arrays import Ints
from ...model.ranges import in_batches, offsets, spans

Words = NDArray[np.unsignedinteger]  # of as few bits as will do
Keys = NDArray[np.uint64]
Number = TypeVar("Number", bound=np.number)

BLOCK = 1 << 17  # elements handled in one step, so that temporaries stay in the cache


def slices(length: int, width: int) -> list[slice]:
    """Of so many items, with `width` elements each, into parts of about a block."""
    step = max(1, BLOCK // max(1, width))
    return [slice(start, start + step) for start in range(0, length, step)]


def batches(work: Ints) -> list[Ints]:
    """The places of some items, in batches that have about a block of work. None is empty."""
    return in_batches(work, BLOCK) if len(work) else []


def transposed(table: NDArray[Number]) -> NDArray[Number]:
    """In memory too. Going a block at a time, neither side is read or written out of the cache."""
    result = np.empty(table.shape[::-1], table.dtype)
    for part in slices(*table.shape):
        result[:, part] = table[part].T
    return result


def run_starts(keys: Ints) -> Ints:
    """Where each run of equal keys begins."""
    is_new = np.empty(len(keys), bool)
    is_new[:1] = True
    np.not_equal(keys[1:], keys[:-1], out=is_new[1:])
    return is_new.nonzero()[0]


def run_lengths(starts: Ints, end: int) -> Ints:
    """Given where each run starts, and where the last ends."""
    return np.concatenate((starts[1:], (end,))) - starts


def owners(lengths: Ints) -> Ints:
    """For each item of some back-to-back ranges, the number of its range.

    >>> owners(np.array([2, 3])).tolist(), places_within(np.array([2, 3])).tolist()
    ([0, 0, 1, 1, 1], [0, 1, 0, 1, 2])
    """
    return np.arange(len(lengths)).repeat(lengths)


def places_within(lengths: Ints) -> Ints:
    """For each such item, its place in its range."""
    return spans(0 * lengths, lengths)


def sums_between(amounts: Ints, start: Ints, stop: Ints) -> Ints:
    """Those of some ranges. A running sum may wrap round, which leaves its differences right."""
    running = offsets(amounts)
    return running.take(stop) - running.take(start)


def stable_order(keys: NDArray[np.integer], greatest: int) -> Ints:
    """A stable argsort of each row of keys, from 0 to `greatest`."""
    shift = (keys.shape[-1] - 1).bit_length()
    if keys.size < 2**12 or greatest.bit_length() + shift > 32:  # narrow keys sort in linear time
        return keys.astype(np.min_scalar_type(greatest), copy=False).argsort(kind="stable")
    packed = keys.astype(np.uint32)  # quicker still are 32 bits that carry their own places
    packed <<= shift
    packed |= np.arange(keys.shape[-1], dtype=np.uint32)
    packed.sort()
    packed &= (1 << shift) - 1
    return packed.astype(np.int64)


def as_tuples(items: Ints, bounds: Ints) -> list[tuple[int, ...]]:
    """The items from each bound to the next, as Python's integers."""
    listed = items.tolist()
    return [tuple(listed[start:stop]) for start, stop in pairwise(bounds.tolist())]
