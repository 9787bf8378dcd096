"""What growth does with the samples of its trees: it weighs, merges and batches them."""

from collections.abc import Iterable, Iterator
from dataclasses import replace
from fractions import Fraction

import numpy as np

from ..exact.arrays import Floats, Ints
from ..exact.rationals import Amount, Rationals
from ..model.samples import Sample
from ..spec.options import Options

BATCH = 1 << 19  # about so many rows, of several trees, go down them together


def true_weight(sample: Sample, factors: Floats) -> Amount:
    """Under real weights. Those of one binary exponent add up in 64 bits, a half at a time."""
    fraction, exponent = np.frexp(factors.take(sample.rows))
    digits = (fraction * 2.0**53).astype(np.int64)
    least = int(exponent.min())
    sums = np.zeros((2, exponent.max() - least + 1), np.int64)
    for by_exponent, half in zip(sums, (digits >> 27, digits & 2**27 - 1), strict=True):
        np.add.at(by_exponent, exponent - least, half * sample.weights)
    whole = sum((high << 27) + low << i for i, (high, low) in enumerate(sums.T.tolist()))
    return Rationals(np.array([whole], object), Fraction(2) ** (least - 53)).sum()


def may_merge(options: Options) -> bool:
    """Does one heavier row do for its copies, since no limit counts rows [weights.limits]?

    [missing.unseen] still counts them, so the caller must know how many each stands for.
    """
    counts_rows = options.min_samples_leaf > 1 or options.min_samples_split > 2
    return options.criterion.is_pure(1) and not counts_rows


def with_copies_merged(sample: Sample, stand_ins: Ints) -> Sample:
    """With the weight of each row given to an equal one that stands in for it."""
    weights = np.bincount(stand_ins.take(sample.rows), sample.weights).astype(np.int64)
    rows = (weights > 0).nonzero()[0]
    return replace(sample, rows=rows, weights=weights.take(rows))


def grown_together(samples: Iterable[Sample]) -> Iterator[list[Sample]]:
    """Batches of about BATCH rows. A sample is not drawn before its batch is asked for."""
    batch: list[Sample] = []
    size = 0
    for sample in samples:
        batch.append(sample)
        size += len(sample.rows)
        if size >= BATCH:
            yield batch
            batch = []
            size = 0
    if batch:
        yield batch
