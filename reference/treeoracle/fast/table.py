"""A dataset's columns as ranks, which pack into sort keys."""

from copy import copy
from dataclasses import replace
from functools import cached_property
from typing import Self

import numpy as np

from ..exact.arrays import Floats, Ints, Mask
from ..exact.rationals import Amount, Rationals, exactly
from ..model.dataset import Dataset
from ..model.ranges import in_batches
from ..spec.splits import PRESENT
from .kinds import Words
from .levels import Keys
from .ranks import rank_columns, sort

BLOCK = 1 << 17  # elements handled in one step, so that temporaries stay in the cache


def per_block(width: int) -> int:
    """How many items of so many elements fill a block."""
    return max(1, BLOCK // max(1, width))


def slices(length: int, width: int) -> list[slice]:
    step = per_block(width)
    return [slice(start, start + step) for start in range(0, length, step)]


def batches(work: Ints) -> list[Ints]:
    """The places of some items, in batches that have about a block of work. None is empty."""
    return in_batches(work, BLOCK) if len(work) else []


def by_row(columns: Words) -> Words:
    """The transpose, in memory too."""
    rows = np.empty(columns.shape[::-1], columns.dtype)
    for part in slices(len(rows), len(columns)):
        rows[part] = columns[:, part].T
    return rows


class Table:
    """What is prepared once per dataset. A missing value ranks above all others, as PRESENT."""

    def __init__(self, dataset: Dataset) -> None:
        # glibc hands freed memory back to the system, and faults it in again for the next
        # temporary, until it has seen a larger block freed. This one is never touched.
        np.empty(30 << 20, np.uint8)
        self.dataset = dataset
        self.n, self.D = dataset.data.shape
        self.values = np.empty((self.D, self.n))  # each column's distinct ones, ascending
        for part in slices(self.n, self.D):
            self.values[:, part] = dataset.data[part].T
        self.has_missing: Mask = np.isnan(self.values.min(axis=1))
        for j in self.has_missing.nonzero()[0]:
            np.fmin(self.values[j], PRESENT, out=self.values[j])
        ranks = np.zeros((self.D + 1, self.n), np.min_scalar_type(self.n))
        for part in slices(self.D, self.n):
            rank_columns(self.values[part], ranks[:-1][part])
        self.highest: Ints = ranks[:-1].max(axis=1).astype(np.int64)  # per column
        self.greatest = int(self.highest.max())
        self.has_repeats = self.highest < self.n - 1
        self.missing: Ints = np.where(self.has_missing, self.highest, -1)  # the rank, per column
        # (D + 1, rows). The last column is a constant one, for padding.
        self.ranks: Words = ranks.astype(np.min_scalar_type(self.greatest), copy=False)

    def with_targets(self, targets: Floats) -> Self:
        """The same rows, as for another round of boosting."""
        table = copy(self)
        table.dataset = replace(self.dataset, targets=targets)
        for name in "targets", "target_ranks", "derivatives", "stand_ins":
            vars(table).pop(name, None)
        return table

    def columns(self, rows: Ints) -> Words:
        """(D, rows): the ranks of these rows."""
        columns = np.empty((self.D, len(rows)), self.ranks.dtype)
        for part in slices(len(rows), self.D):
            columns[:, part] = self._by_row.take(rows[part], axis=0).T
        return columns

    @cached_property
    def _by_row(self) -> Words:
        """A row's ranks lie together here, so that fetching all misses the cache only once."""
        return by_row(self.ranks[:-1])

    @cached_property
    def in_eights(self) -> Words:
        """(rows, D and up to 7 more): the ranks, and zeros up to a multiple of 8."""
        return np.pad(self._by_row, ((0, 0), (0, -self.D % 8)))

    def cells(self, rows: Ints, feature: Ints, sizes: Ints) -> Words:
        """The ranks of some runs of rows, each run in its own feature, or in several."""
        places = (feature * self.n).repeat(sizes, axis=-1)
        places += rows
        ranks: Words = self.ranks.take(places)
        return ranks

    def varies(self, rows: Ints, bounds: Ints) -> Mask:
        """(runs, D): has a feature two values among the rows from one bound to the next?"""
        varies: Mask = np.repeat(np.diff(bounds)[None] > 1, self.D, axis=0)
        change = np.empty(len(rows), np.uint64)
        for words, features, fields in self._packed:
            own = words.take(rows)
            np.bitwise_xor(own[1:], own[:-1], out=change[1:])
            change[bounds[:-1]] = 0
            varies[features] = np.bitwise_or.reduceat(change, bounds[:-1]) & fields[:, None] != 0
        return np.ascontiguousarray(varies.T)

    @cached_property
    def _packed(self) -> list[tuple[Keys, list[int], Keys]]:
        """The columns with repeats, several to a word: the words, the columns and their bits."""
        layouts: list[dict[int, range]] = []
        end = 0
        for j in self.has_repeats.nonzero()[0].tolist():
            width = self.highest.item(j).bit_length()
            if not layouts or end + width > 63:
                layouts.append({})
                end = 0
            layouts[-1][j] = range(end, end + width)
            end = end + width
        packed = []
        for layout in layouts:
            low = np.array([1 << bits.start for bits in layout.values()], np.uint64)
            high = np.array([1 << bits.stop for bits in layout.values()], np.uint64)
            words = np.einsum("j,ji->i", low, self.ranks[list(layout)])
            packed.append((words, list(layout), high - low))
        return packed

    @cached_property
    def stand_ins(self) -> Ints | None:
        """For each row, an equal one that stands for all its copies. None if copies are few."""
        if not self.has_repeats.all():
            return None
        # Equal rows have equal fingerprints, so sorting those brings them together.
        dataset = self.dataset
        reals = [own for own in (dataset.targets, dataset.factors) if own is not None]
        prints = np.einsum("ji,j->i", self.ranks, np.sqrt(np.arange(self.D + 1) + np.pi))
        for own in dataset.labels, *(own.view(np.int64) % 999_983 / np.e for own in reals):
            prints += own
        [order], [ascending] = sort(prints[None])
        is_new = np.append(True, ascending[1:] != ascending[:-1])
        if 3 * is_new.sum() > 2 * self.n:
            return None
        stand_ins = np.empty(self.n, np.int64)
        stand_ins[order] = order[is_new].take(is_new.cumsum() - 1)
        parts = self._by_row, dataset.labels, *reals
        same = all(np.array_equal(part.take(stand_ins, axis=0), part) for part in parts)
        return stand_ins if same else None

    @cached_property
    def targets(self) -> Rationals:
        assert self.dataset.targets is not None
        return exactly(self.dataset.targets)

    @cached_property
    def derivatives(self) -> list[Rationals]:
        """Under boosting the targets have two columns, g and h."""
        assert self.dataset.targets is not None
        return [*map(exactly, self.dataset.targets.T)]

    @cached_property
    def target_ranks(self) -> Ints:
        assert self.dataset.targets is not None
        return np.unique(self.dataset.targets, return_inverse=True)[1]

    def weights(self, rows: Ints, wholes: Ints) -> Rationals:
        """`Dataset.true_weights`, in one unit for all rows."""
        return (
            Rationals(wholes) if self._factors is None else self._factors[rows] * Rationals(wholes)
        )

    @property
    def weight_unit(self) -> Amount:
        return 1 if self._factors is None else self._factors.unit

    @cached_property
    def _factors(self) -> Rationals | None:
        return None if self.dataset.factors is None else exactly(self.dataset.factors)
