"""The subsets that a library tries: it sorts a node's values, and cuts that order here and there.

Many nodes are dealt with at once, so each table here is (nodes, values).
"""

import numpy as np

from ...exact.arrays import Floats, Ints, Mask
from ...model.dialect import Partitions, ValueSums


def in_bins(sums: ValueSums, bins: Ints, n_bins: int) -> ValueSums:
    """From sums by value to sums by the library's bins. `bins` has that of each value."""
    n_nodes, k = sums.G.shape
    cell = (np.arange(n_nodes)[:, None] * n_bins + bins[:k]).ravel()
    merged = np.array([np.bincount(cell, table.ravel(), n_nodes * n_bins) for table in sums])
    merged = merged.reshape(-1, n_nodes, n_bins)
    return ValueSums(*merged)._replace(own=merged[-1] > 0)


class Scan:
    """The members in the order of their keys. Cut i parts the first i + 1 from all other values.

    Equal keys keep the order of the values or, with a `sign` of -1, its reverse. Where the doubts
    leave the order open, the values in `own` come first, and a cut between such keys is not clear.
    """

    def __init__(
        self, keys: Floats, doubts: Floats, is_member: Mask, own: Mask, sign: int = 1
    ) -> None:
        self.cut = np.arange(keys.shape[1])
        turn = np.broadcast_to(sign * self.cut, keys.shape)
        self.order = np.lexsort((turn, keys + np.where(own, -doubts, doubts), ~is_member))
        self.exists = self.sorted(is_member) > 0
        highest = np.maximum.accumulate(self.sorted(keys + doubts), axis=1)
        lows = np.where(self.exists, self.sorted(keys - doubts), np.inf)
        lowest_later = np.full(keys.shape, np.inf)
        lowest_later[:, :-1] = np.minimum.accumulate(lows[:, :0:-1], axis=1)[:, ::-1]
        self.is_clear: Mask = highest <= lowest_later

    def sorted(self, table: Floats | Ints | Mask) -> Floats:
        return np.take_along_axis(table.astype(np.float64), self.order, axis=1)

    def running(self, table: Floats | Ints) -> Floats:
        """For each cut, the sum over the values before it."""
        return self.sorted(table).cumsum(axis=1)

    def partitions(self, is_tried: Mask, is_sure: Mask | bool = True) -> Partitions:
        """Those of some cuts. One is sure only if it is also clear."""
        node, cut = np.nonzero(is_tried & self.exists)
        place = self.order.argsort(axis=1)
        return Partitions(node, place[node] <= cut[:, None], (self.is_clear & is_sure)[node, cut])


def joined(*parts: Partitions) -> Partitions:
    return Partitions(*(np.concatenate(field) for field in zip(*parts, strict=True)))
