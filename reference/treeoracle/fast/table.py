"""A dataset's columns as ranks, which pack into sort keys."""

from functools import cached_property

import numpy as np
from numpy.typing import NDArray

from ..model.dataset import Dataset
from ..spec.arrays import Floats, Ints, Mask

Words = NDArray[np.unsignedinteger]
BLOCK = 1 << 16  # elements handled in one step, so that temporaries stay in the cache


def per_block(width: int) -> int:
    """How many items of so many elements fill a block."""
    return max(1, BLOCK // max(1, width))


def slices(length: int, width: int) -> list[slice]:
    step = per_block(width)
    return [slice(start, start + step) for start in range(0, length, step)]


class Table:
    """What is prepared once per dataset."""

    def __init__(self, dataset: Dataset) -> None:
        # glibc hands freed memory back to the system, and faults it in again for the next
        # temporary, until it has seen a larger block freed. This one is never touched.
        np.empty(30 << 20, np.uint8)
        self.labels, (self.n, self.D) = dataset.labels, dataset.data.shape
        self.values = np.empty((self.D, self.n))  # each column's distinct ones, ascending
        for part in slices(self.n, self.D):
            self.values[:, part] = dataset.data[part].T
        ranks = np.empty((self.D, self.n), np.min_scalar_type(self.n))
        for part in slices(self.D, self.n):
            order, ascending = _sort(self.values[part])
            rank = np.zeros(order.shape, np.int64)
            np.cumsum(ascending[:, 1:] != ascending[:, :-1], axis=1, out=rank[:, 1:])
            ranks[part].ravel()[order] = rank.astype(ranks.dtype)
            rank += np.arange(0, rank.size, self.n)[:, None]
            self.values[part].ravel()[rank] = ascending
        self.greatest = int(ranks.max())
        self.has_repeats: Mask = ranks.max(axis=1) < self.n - 1
        # A row's ranks lie together, so that fetching them misses the cache only once. Column D
        # is a constant one, for padding.
        self.ranks: Words = np.zeros((self.n, self.D + 1), np.min_scalar_type(self.greatest))
        for part in slices(self.n, self.D):
            self.ranks[part, :-1] = ranks[:, part].T

    def columns(self, rows: Ints) -> Words:
        """(D, rows): the ranks of these rows."""
        columns = np.empty((self.D, len(rows)), self.ranks.dtype)
        for part in slices(len(rows), self.D):
            columns[:, part] = self.ranks.take(rows[part], axis=0)[:, :-1].T
        return columns

    def varies(self, rows: Ints, bounds: Ints) -> Mask:
        """(groups, D): has a feature two values among the rows from one bound to the next?"""
        varies: Mask = np.repeat(np.diff(bounds)[:, None] > 1, self.D, axis=1)
        changed = np.empty((len(varies), len(self._packed)), np.uint64)
        for i, words in enumerate(self._packed):
            own = words.take(rows)
            changed[:, i] = np.bitwise_or.reduceat(own, bounds[:-1])
            changed[:, i] ^= np.bitwise_and.reduceat(own, bounds[:-1])
        varies[:, self.has_repeats] = changed.view(self.ranks.dtype)[:, : self.has_repeats.sum()]
        return varies

    @cached_property
    def _packed(self) -> NDArray[np.uint64]:
        """(words, n): the ranks of the columns that have repeats, several to a word."""
        ranks, per_word = self.ranks[:, :-1][:, self.has_repeats], 8 // self.ranks.itemsize
        padded = np.zeros((self.n, -(-ranks.shape[1] // per_word) * per_word), ranks.dtype)
        padded[:, : ranks.shape[1]] = ranks
        return np.ascontiguousarray(padded.view(np.uint64).T)

    @cached_property
    def stand_ins(self) -> Ints | None:
        """For each row, an equal one that stands for all its copies. None if copies are few."""
        if not self.has_repeats.all():
            return None
        # Equal rows have equal fingerprints, so sorting those brings them together.
        factors = np.sqrt(np.arange(self.D + 1) + np.pi)
        prints = np.einsum("ij,j->i", self.ranks, factors) + self.labels
        [order], [ascending] = _sort(prints[None])
        is_new = np.append(True, ascending[1:] != ascending[:-1])
        if 3 * is_new.sum() > 2 * self.n:
            return None
        stand_ins = np.empty(self.n, np.int64)
        stand_ins[order] = order[is_new].take(is_new.cumsum() - 1)
        same = [np.array_equal(a.take(stand_ins, axis=0), a) for a in (self.ranks, self.labels)]
        return stand_ins if all(same) else None


def _sort(columns: Floats) -> tuple[Ints, Floats]:
    """The flat indices that sort each row, and the sorted rows.

    `sort` is three times as quick as `argsort`, so each value carries its index in its lowest
    bits. That may swap values which differ only there, and a second pass puts them right.
    """
    low, bits = (1 << columns.size.bit_length()) - 1, columns.view(np.int64)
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
