"""A dataset's columns as ranks, which pack into sort keys."""

from functools import cached_property

import numpy as np
from numpy.typing import NDArray

from ..model.dataset import Dataset
from ..model.shape import offsets
from ..spec.arrays import Floats, Ints, Mask

Words = NDArray[np.unsignedinteger]
BLOCK = 1 << 16  # elements handled in one step, so that temporaries stay in the cache


def slices(length: int, width: int) -> list[slice]:
    """Parts of range(length) that fill a block each, if an item has `width` elements."""
    step = max(1, BLOCK // max(1, width))
    return [slice(start, start + step) for start in range(0, length, step)]


class Table:
    """What is prepared once per dataset. Column D is an extra, constant one, for padding."""

    def __init__(self, dataset: Dataset) -> None:
        # glibc hands freed memory back to the system, and faults it in again for the next
        # temporary, until it has seen a larger block freed. This one is never touched.
        np.empty(30 << 20, np.uint8)
        self.n, self.D = dataset.data.shape
        ranks = np.zeros((self.D + 1, self.n), np.min_scalar_type(self.n))
        distinct, n_values = [], np.ones(self.D + 1, np.int64)
        for part in slices(self.D, self.n):
            columns = np.ascontiguousarray(dataset.data[:, part].T)
            order = columns.argsort()
            order += np.arange(0, columns.size, self.n)[:, None]
            ascending = columns.take(order)
            is_new = np.ones(columns.shape, bool)
            np.not_equal(ascending[:, 1:], ascending[:, :-1], out=is_new[:, 1:])
            counted = is_new.cumsum(axis=1, dtype=ranks.dtype)
            ranks[:-1][part].ravel()[order] = counted - 1
            n_values[:-1][part] = counted[:, -1]
            distinct.append(ascending[is_new])
        self.n_values = n_values
        self.rank_bits = int(n_values.max() - 1).bit_length()
        self._distinct, self._first = np.concatenate(distinct), offsets(n_values)
        # A row's ranks lie together, so that fetching them misses the cache only once.
        self.ranks: Words = np.empty(ranks.shape[::-1], np.min_scalar_type(n_values.max() - 1))
        for part in slices(self.n, self.D):
            self.ranks[part] = ranks[:, part].T

    def value(self, feature: Ints, rank: Ints) -> Floats:
        values: Floats = self._distinct.take(self._first.take(feature) + rank)
        return values

    def columns(self, rows: Ints) -> Words:
        """(D, rows): the ranks of these rows."""
        columns = np.empty((self.D, len(rows)), self.ranks.dtype)
        for part in slices(len(rows), self.D):
            columns[:, part] = self.ranks.take(rows[part], axis=0)[:, :-1].T
        return columns

    @cached_property
    def has_repeats(self) -> Mask:
        return self.n_values[:-1] < self.n

    def varies(self, rows: Ints, bounds: Ints) -> Mask:
        """(groups, D): has a feature two values among the rows from one bound to the next?"""
        varies = np.repeat(np.diff(bounds)[:, None] > 1, self.D, axis=1)
        changed = np.empty((len(varies), len(self._packed)), np.uint64)
        for i, words in enumerate(self._packed):
            own = words.take(rows)
            own[1:] ^= own[:-1].copy()
            own[bounds[:-1]] = 0
            changed[:, i] = np.bitwise_or.reduceat(own, bounds[:-1])
        varies[:, self.has_repeats] = changed.view(self.ranks.dtype)[:, : self.has_repeats.sum()]
        return varies

    @cached_property
    def _packed(self) -> NDArray[np.uint64]:
        """(words, n): the ranks of the columns that have repeats, several to a word."""
        ranks, per_word = self.ranks[:, :-1][:, self.has_repeats], 8 // self.ranks.itemsize
        padded = np.zeros((self.n, -(-ranks.shape[1] // per_word) * per_word), ranks.dtype)
        padded[:, : ranks.shape[1]] = ranks
        return np.ascontiguousarray(padded.view(np.uint64).T)
