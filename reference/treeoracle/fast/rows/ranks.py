"""Each value's rank among the distinct values of its column."""

import numpy as np

from ...exact.arrays import Floats, Ints
from .arrays import Words

LONG = 4096  # rows from which a column is worth a look of its own
SAMPLE = 512
GOLDEN = np.uint64(0x9E3779B97F4A7C15)  # 2^64 over the golden ratio, which spreads bits well


def rank_columns(columns: Floats, ranks: Words) -> Floats:
    """Fill in `ranks`, and return the distinct values of each column in turn, ascending."""
    n = columns.shape[1]
    if n < LONG:
        return _by_sorting(columns, ranks)
    values = []
    for column, own in zip(columns, ranks, strict=True):
        sample = np.sort(column[:: n // SAMPLE])
        if 3 * np.count_nonzero(sample[1:] != sample[:-1]) < 2 * len(sample):
            values.append(_by_hashing(column, own))
        else:
            values.append(_by_sorting(column[None], own))
    return np.concatenate(values)


def _by_hashing(column: Floats, ranks: Words) -> Floats:
    """Quicker where values are few. Those that lose their slot to another are looked up."""
    bits = min(len(column).bit_length() - 1, 16)
    slot = (column.view(np.uint64) * GOLDEN >> np.uint64(64 - bits)).view(np.int64)
    held = np.full(1 << bits, np.nan)
    held[slot] = column
    used = np.flatnonzero(~np.isnan(held))
    lost = np.flatnonzero(held.take(slot) != column)
    found = np.concatenate((held.take(used), column.take(lost)))
    distinct, rank = np.unique(found, return_inverse=True)
    by_slot = np.empty(len(held), ranks.dtype)
    by_slot[used] = rank[: len(used)]
    by_slot.take(slot, out=ranks, mode="wrap")
    ranks[lost] = rank[len(used) :]
    return distinct


def _by_sorting(columns: Floats, ranks: Words) -> Floats:
    order, ascending = sort(columns)
    is_new = np.ones(order.shape, bool)
    np.not_equal(ascending[:, 1:], ascending[:, :-1], out=is_new[:, 1:])
    ranks.ravel()[order] = is_new.cumsum(axis=1, dtype=ranks.dtype) - 1
    return ascending.compress(is_new.ravel())


def sort(columns: Floats) -> tuple[Ints, Floats]:
    """The flat indices that sort each row, and the sorted rows.

    `sort` is three times as quick as `argsort`, so each value carries its index in its lowest
    bits. That may swap values which differ only there, and a second pass puts them right.
    """
    low = (1 << columns.size.bit_length()) - 1
    bits = columns.view(np.int64)
    keys = bits ^ (bits >> 63 & 2**63 - 1)  # in the order of the values
    keys &= ~low
    keys |= np.arange(columns.size).reshape(columns.shape)
    keys.sort()
    keys &= low
    ascending = columns.take(keys)
    if (ascending[:, 1:] < ascending[:, :-1]).any():
        keys = np.take_along_axis(keys, ascending.argsort(kind="stable"), axis=1)
        ascending = columns.take(keys)
    return keys, ascending
