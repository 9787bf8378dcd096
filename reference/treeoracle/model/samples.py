"""The rows that each tree of a model is grown on, as in `spec.forests.growth`."""

from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass, replace
from fractions import Fraction

import numpy as np

from ..exact.arrays import Box, Ints, Mask
from ..exact.rationals import Amount, Rationals
from ..spec.draws import root_key
from ..spec.forests.ensemble import Oracle
from ..spec.forests.growth import Bootstrap, times_drawn
from ..spec.options import Options
from .dataset import Dataset, check_total_weight
from .errors import InputError, brief

BATCH = 1 << 19  # about so many rows, of several trees, go down them together


@dataclass(frozen=True)
class Sample:
    rows: Ints  # ascending
    weights: Ints  # of those rows; all positive
    box: Box | None
    key: int  # of the root

    @staticmethod
    def of(dataset: Dataset, options: Options, t: int, weights: Ints) -> "Sample":
        """That of tree t, given the weight in it of each of the dataset's rows."""
        rows = (weights != 0).nonzero()[0]
        box = options.box
        if box is None and options.criterion.root_box(dataset.data[:1]) is not None:
            box = options.criterion.root_box(dataset.data[rows])  # only then is a copy worth it
        return Sample(rows, weights[rows], box, root_key(options.seed or 0, t))

    def true_weight(self, dataset: Dataset) -> Amount:
        """Under real weights. Those of one binary exponent add up in 64 bits, a half at a time."""
        assert dataset.factors is not None
        fraction, exponent = np.frexp(dataset.factors.take(self.rows))
        digits, least = (fraction * 2.0**53).astype(np.int64), int(exponent.min())
        sums = np.zeros((2, exponent.max() - least + 1), np.int64)
        for own, half in zip(sums, (digits >> 27, digits & 2**27 - 1), strict=True):
            np.add.at(own, exponent - least, half * self.weights)
        whole = sum((high << 27) + low << i for i, (high, low) in enumerate(sums.T.tolist()))
        return Rationals(np.array([whole], object), Fraction(2) ** (least - 53)).sum()

    def merged(self, stand_ins: Ints) -> "Sample":
        """With the weight of each row given to an equal one that stands in for it."""
        weights = np.bincount(stand_ins.take(self.rows), self.weights).astype(np.int64)
        rows = (weights > 0).nonzero()[0]
        return replace(self, rows=rows, weights=weights.take(rows))

    def unseen(self, dataset: Dataset) -> Mask:
        """The rows with weight that are not in this sample."""
        unseen: Mask = dataset.weights > 0
        unseen[self.rows] = False
        return unseen


def may_merge(options: Options) -> bool:
    """Does one heavier row do for its copies, since no limit counts rows [weights.limits]?

    [missing.unseen] still counts them, so the caller must know how many each stands for.
    """
    counts_rows = options.min_samples_leaf > 1 or options.min_samples_split > 2
    return options.criterion.is_pure(1) and not counts_rows


def draw_sample(
    dataset: Dataset, options: Options, t: int, earlier: Sequence[Oracle], draw: Bootstrap
) -> Sample:
    """Tree t's. `earlier` matters only to an ensemble that looks back."""
    own = options.ensemble.weights(t, dataset.data, dataset.labels, dataset.weights, earlier)
    if not own.any():
        classes = dataset.schema.classes or ()
        label = brief(classes[t // options.ensemble.n_trees])
        raise InputError(f"class {label} has no row with weight")
    times = times_drawn(t, own, options, draw)
    if np.dot(times, own.astype(np.float64)) > 2.0**52:  # beyond this, a product could wrap round
        check_total_weight(int(times.astype(object) @ own))
    sample = Sample.of(dataset, options, t, own * times)
    if dataset.factors is not None and not options.criterion.needs_labels:
        N = sample.true_weight(dataset)
        if N <= 1:
            raise InputError(
                f"the weights of a density tree's rows add up to {float(N)}. A weight counts rows, "
                "and one row is left out, so the total must be above 1; scale the weights up"
            )
    return sample


def batches(samples: Iterable[Sample]) -> Iterator[list[Sample]]:
    batch: list[Sample] = []
    size = 0
    for sample in samples:
        batch.append(sample)
        size += len(sample.rows)
        if size >= BATCH:
            yield batch
            batch, size = [], 0
    if batch:
        yield batch
