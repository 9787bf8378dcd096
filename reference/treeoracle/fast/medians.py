"""The weighted medians of many ranges of rows at once.

This is the descent of a wavelet matrix (Claude and Navarro, 2012). For each binary digit of the
ranks, from the highest, the rows with a 0 move in front of those with a 1 and otherwise keep their
order. So a range becomes two ranges, and its median is in one of them. The work is
(rows + ranges) times digits.
"""

from typing import NamedTuple

import numpy as np

from ..exact.arrays import Ints
from ..model.ranges import offsets, spans
from .children import Children
from .levels import stable_order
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
    # Lines whose ranks have more digits come first, and the others join in later.
    rows = spans(ranges.line_start, ranges.line_size)
    highest = np.maximum.reduceat(rank.take(rows), offsets(ranges.line_size)[:-1])
    digits = np.frexp(highest)[1]
    wait = digits.max(initial=0) - digits
    lines = stable_order(wait, 64)
    order = stable_order(wait.take(ranges.line), 64)
    sizes = ranges.line_size.take(lines)
    shift = np.empty(len(lines), np.int64)
    shift[lines] = offsets(sizes)[:-1] - ranges.line_start.take(lines)
    shift = shift.take(ranges.line)
    start = (ranges.start + shift).take(order)
    stop = (ranges.stop + shift).take(order)
    rows = spans(ranges.line_start.take(lines), sizes)
    rank = rank.take(rows).astype(np.int32)
    amount = amount.take(rows)
    weight = None if weight is None else weight.take(rows)
    room = limit.take(order)
    below = np.zeros(len(order), amount.dtype)
    n_rows = np.bincount(wait, ranges.line_size).cumsum().astype(np.int64).tolist()
    n_ranges = np.bincount(wait.take(ranges.line), minlength=len(n_rows)).cumsum().tolist()

    for step, digit in enumerate(reversed(range(digits.max(initial=0)))):
        m, q = (own[min(step, len(own) - 1)] for own in (n_rows, n_ranges))
        is_zero = rank[:m] & 1 << digit == 0
        moved = np.concatenate((is_zero.nonzero()[0], (~is_zero).nonzero()[0]))
        rank[:m] = rank.take(moved)
        amount[:m] = amount.take(moved)
        zeros = offsets(is_zero.astype(np.int64))  # where each place goes among the zeros
        low = zeros.take(start[:q])
        high = zeros.take(stop[:q])
        if weight is None:
            lower = high - low
        else:
            weight[:m] = weight.take(moved)
            weights = offsets(weight[: zeros[-1]])
            lower = weights.take(high) - weights.take(low)
        goes_up = (lower <= room[:q]).astype(np.int64)
        amounts = offsets(amount[: zeros[-1]])
        room[:q] -= lower * goes_up
        below[:q] += (amounts.take(high) - amounts.take(low)) * goes_up
        for end, place in (start[:q], low), (stop[:q], high):  # among the ones, or the zeros
            end += zeros[-1] - 2 * place
            end *= goes_up
            end += place

    back = np.empty_like(order)
    back[order] = np.arange(len(order))
    return Found(rank.take(start).take(back), limit - room.take(back), below.take(back))
