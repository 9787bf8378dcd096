"""Many ranges of one array at once."""

import numpy as np

from ..exact.arrays import Ints


def offsets(lengths: Ints) -> Ints:
    """Where each of some back-to-back ranges starts, and last where they end."""
    result = np.zeros(len(lengths) + 1, object if lengths.dtype == object else np.int64)
    np.add.accumulate(lengths, out=result[1:])
    return result


def spans(starts: Ints, lengths: Ints) -> Ints:
    """The indices of several ranges, back to back.

    >>> spans(np.array([5, 0]), np.array([2, 3])).tolist()
    [5, 6, 0, 1, 2]
    """
    ends = offsets(lengths)
    indices: Ints = (starts - ends[:-1]).repeat(lengths)
    indices += np.arange(len(indices))
    return indices


def widened(wholes: Ints, n: int) -> Ints:
    """As Python's integers, if a sum of n of them could overflow."""
    fits = wholes.dtype != object and int(abs(wholes).max(initial=0)) * n < 2**63
    return wholes if fits else wholes.astype(object, copy=False)


def range_sums(wholes: Ints, start: Ints, stop: Ints) -> Ints:
    """Exactly. A running sum may wrap round, which leaves its differences right."""
    sums = offsets(widened(wholes, int((stop - start).max(initial=0))))
    return sums.take(stop) - sums.take(start)


def in_batches(sizes: Ints, most: int) -> list[Ints]:
    """The places of some items, in batches whose sizes pass `most` by one item at most."""
    if sizes.sum() < most:
        return [np.arange(len(sizes))]
    batch = (sizes.cumsum() - sizes) // most
    return np.split(np.arange(len(sizes)), np.flatnonzero(np.diff(batch)) + 1)
