"""What growth does with the samples of its trees: it merges equal rows, and batches the trees."""

from collections.abc import Iterable, Iterator
from dataclasses import replace

import numpy as np

from ..exact.arrays import Ints
from ..model.samples import Sample
from ..spec.options import Options
from .rows.ranks import sort
from .rows.table import Table

BATCH = 1 << 19  # about so many rows, of several trees, go down them together


def find_stand_ins(table: Table, options: Options) -> Ints | None:
    """For each row, an equal one that stands for all its copies. None if that would not pay.

    One heavier row does for its copies unless some rule counts rows: a limit [weights.limits], the
    side of a missing value [missing.unseen], or a criterion that splits a node of one row's copies.
    """
    counts_rows = options.min_samples_leaf > 1 or options.min_samples_split > 2 or options.missing
    if counts_rows or not options.criterion.is_pure(1) or not table.has_repeats.all():
        return None
    # Equal rows have equal fingerprints, so sorting those brings them together.
    dataset = table.dataset
    reals = [column for column in (dataset.targets, dataset.factors) if column is not None]
    prints = np.einsum("ji,j->i", table.ranks, np.sqrt(np.arange(table.D + 1) + np.pi))
    prints += dataset.labels
    for column in reals:
        prints += column.view(np.int64) % 999_983 / np.e
    [order], [ascending] = sort(prints[None])
    is_new = np.append(True, ascending[1:] != ascending[:-1])
    if 3 * is_new.sum() > 2 * table.n:
        return None
    stand_ins = np.empty_like(order)
    stand_ins[order] = order[is_new][is_new.cumsum() - 1]
    parts = table.by_row, dataset.labels, *reals
    are_equal = all(np.array_equal(part.take(stand_ins, axis=0), part) for part in parts)
    return stand_ins if are_equal else None


def with_copies_merged(sample: Sample, stand_ins: Ints | None) -> Sample:
    """With the weight of each row given to the one that stands in for it."""
    if stand_ins is None:
        return sample
    weights = np.bincount(stand_ins[sample.rows], sample.weights).astype(np.int64)
    rows = np.flatnonzero(weights > 0)
    return replace(sample, rows=rows, weights=weights[rows])


def grown_together(samples: Iterable[Sample], most_rows: int) -> Iterator[list[Sample]]:
    """Batches of about so many rows. A sample is not drawn before its batch is asked for."""
    batch: list[Sample] = []
    size = 0
    for sample in samples:
        batch.append(sample)
        size += len(sample.rows)
        if size >= most_rows:
            yield batch
            batch = []
            size = 0
    if batch:
        yield batch
