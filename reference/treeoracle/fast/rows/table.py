"""A dataset's columns as ranks, which pack into sort keys."""

from collections.abc import Sequence
from copy import copy
from dataclasses import replace
from functools import cached_property
from typing import Self

import numpy as np

from ...exact.arrays import Floats, Ints, Mask
from ...exact.rationals import Amount, Rationals, exactly
from ...model.dataset import Dataset
from ...model.ranges import offsets
from ...model.samples import Sample
from ...spec.splits import PRESENT
from .arrays import Keys, Words, slices, transposed
from .ranks import rank_columns


class Table:
    """What is prepared once per dataset. A missing value ranks above all others, as PRESENT."""

    def __init__(self, dataset: Dataset) -> None:
        # glibc hands freed memory back to the system, and faults it in again for the next
        # temporary, until it has seen a larger block freed. This one is never touched.
        np.empty(30 << 20, np.uint8)
        self.dataset = dataset
        self.n, self.D = dataset.data.shape
        columns = transposed(dataset.data)
        self.has_missing: Mask = np.isnan(columns.min(axis=1))
        columns[self.has_missing] = np.fmin(columns[self.has_missing], PRESENT)
        ranks = np.zeros((self.D + 1, self.n), np.min_scalar_type(self.n))
        parts = [rank_columns(columns[part], ranks[:-1][part]) for part in slices(*columns.shape)]
        del columns  # to make room
        self._values = np.concatenate(parts)
        # Per column:
        self.highest: Ints = ranks[:-1].max(axis=1).astype(np.int64)
        self.has_repeats = self.highest < self.n - 1
        self.missing: Ints = np.where(self.has_missing, self.highest, -1)  # a missing value's rank
        self._first_value = offsets(self.highest + 1)

        self.greatest = int(self.highest.max())
        # (D + 1, rows). The last column is a constant one, for padding.
        self.ranks: Words = ranks.astype(np.min_scalar_type(self.greatest), copy=False)

    def with_targets(self, targets: Floats) -> Self:
        """The same rows, for a round of boosting."""
        table = copy(self)
        table.dataset = replace(self.dataset, targets=targets)
        return table

    def values(self, ranks: Ints, feature: Ints) -> Floats:
        """Those that these ranks stand for, each in its own feature."""
        return self._values.take(ranks + self._first_value.take(feature))

    def columns(self, rows: Ints) -> Words:
        """(D, rows): the ranks of these rows."""
        columns = np.empty((self.D, len(rows)), self.ranks.dtype)
        for part in slices(len(rows), self.D):
            columns[:, part] = self.by_row.take(rows[part], axis=0).T
        return columns

    @cached_property
    def by_row(self) -> Words:
        """A row's ranks lie together here, so that fetching all misses the cache only once."""
        return self.ranks[:-1].T.copy()

    @cached_property
    def in_eights(self) -> Words:
        """(rows, D and up to 7 more): the ranks, and zeros up to a multiple of 8."""
        return np.pad(self.by_row, ((0, 0), (0, -self.D % 8)))

    def cells(self, rows: Ints, feature: Ints, sizes: Ints) -> Words:
        """The ranks of some runs of rows, each run in its own feature, or in several."""
        places: Ints = (feature * self.n).repeat(sizes, axis=-1)
        places += rows
        return self.ranks.take(places)

    def varies(self, rows: Ints, bounds: Ints) -> Mask:
        """(runs, D): has a feature two values among the rows from one bound to the next?

        It has if any of its bits changes from a row to the next. A column without repeats has in
        any two rows.
        """
        varies: Mask = np.repeat(np.diff(bounds)[None] > 1, self.D, axis=0)
        change = np.empty(len(rows), np.uint64)
        for all_words, features, fields in self._packed:
            words = all_words.take(rows)
            np.bitwise_xor(words[1:], words[:-1], out=change[1:])
            change[bounds[:-1]] = 0
            varies[features] = np.bitwise_or.reduceat(change, bounds[:-1]) & fields[:, None] != 0
        return varies.T.copy()

    @cached_property
    def _packed(self) -> list[tuple[Keys, Ints, Keys]]:
        """The columns with repeats, several to a word: the words, the columns and their bits."""
        packed = []
        features = np.flatnonzero(self.has_repeats)
        while len(features):
            widths = np.frexp(self.highest[features[:63]])[1]
            ends = offsets(widths)
            units = (1 << ends[ends < 63]).astype(np.uint64)
            fitting, features = np.split(features, [len(units) - 1])
            words = np.einsum("j,ji->i", units[:-1], self.ranks[fitting])
            packed.append((words, fitting, np.diff(units)))
        return packed

    @cached_property
    def targets(self) -> list[Rationals]:
        """Exactly, by column. Regression has one, and boosting two: g and h."""
        assert self.dataset.targets is not None
        return [*map(exactly, self.dataset.targets.reshape(self.n, -1).T)]

    @cached_property
    def target_ranks(self) -> Ints:
        assert self.dataset.targets is not None
        return np.unique(self.dataset.targets, return_inverse=True)[1]

    def weights(self, rows: Ints, wholes: Ints) -> Rationals:
        """`Dataset.true_weights`, in one unit for all rows."""
        weights = Rationals(wholes)
        return weights if self._factors is None else self._factors[rows] * weights

    def total_weights(self, samples: Sequence[Sample]) -> Ints:
        """The true weight of each. Under real weights they are Fractions, as objects."""
        totals = [self.weights(sample.rows, sample.weights).sum() for sample in samples]
        return np.array(totals, np.int64 if self._factors is None else object)

    @property
    def weight_unit(self) -> Amount:
        return 1 if self._factors is None else self._factors.unit

    @cached_property
    def _factors(self) -> Rationals | None:
        return None if self.dataset.factors is None else exactly(self.dataset.factors)
