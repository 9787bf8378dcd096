"""The weighted medians of many ranges of rows at once.

This is the descent of a wavelet matrix (Claude and Navarro, 2012). For each binary digit of the
ranks, from the highest, the rows with a 0 move in front of those with a 1 and otherwise keep their
order. So a range becomes two ranges, and its median is in one of them. The work is
(rows + ranges) times digits.
"""

from typing import NamedTuple

import numpy as np

from ...exact.arrays import Ints
from ...model.ranges import offsets
from ..rows.arrays import sums_between
from .children import Children
from .partitions import Unions


class Found(NamedTuple):
    """Per range."""

    rank: Ints
    weight_below: Ints  # of its rows of lower rank
    amount_below: Ints


def first_past(
    ranges: Children, limit: Ints, rank: Ints, weight: Ints | None, amount: Ints
) -> Found:
    """In each range, the lowest rank at which the weight so far passes a limit.

    `rank`, `weight` and `amount` have an entry for each of `entries`. Weights are 1 unless given.
    Sums may wrap round, if the weights of each range and the amounts wanted do not.
    """
    if isinstance(ranges, Unions):
        weight = np.ones(len(rank), np.int64) if weight is None else weight
        return Found(*ranges.first_past(limit, rank, weight, amount))
    start = ranges.start
    stop = ranges.stop
    room = limit.copy()
    below = np.zeros(len(limit), amount.dtype)
    rank = rank.astype(np.int32)
    for digit in reversed(range(int(rank.max(initial=0)).bit_length())):
        is_zero = rank & 1 << digit == 0
        moved = np.concatenate((is_zero.nonzero()[0], (~is_zero).nonzero()[0]))
        rank = rank.take(moved)
        amount = amount.take(moved)
        zeros = offsets(is_zero.astype(np.int64))  # where each place goes among the zeros
        n_zeros = zeros[-1]
        low = zeros.take(start)
        high = zeros.take(stop)
        if weight is None:
            lower = high - low
        else:
            weight = weight.take(moved)
            lower = sums_between(weight[:n_zeros], low, high)
        # To the ones. A product is quicker than a choice.
        goes_up = (lower <= room).astype(np.int64)
        room -= lower * goes_up
        below += sums_between(amount[:n_zeros], low, high) * goes_up
        start = low + (start + n_zeros - 2 * low) * goes_up
        stop = high + (stop + n_zeros - 2 * high) * goes_up
    return Found(rank.take(start), limit - room, below)
