"""The rows that each tree of a model is grown on, as in `spec.forests.growth`."""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np

from ..exact.arrays import Box, Ints, Mask
from ..spec.draws import root_key
from ..spec.forests.ensemble import Oracle
from ..spec.forests.growth import Bootstrap, times_drawn
from ..spec.options import Options
from .dataset import Dataset, check_total_weight
from .errors import InputError, brief


@dataclass(frozen=True)
class Sample:
    """The training set of one tree, and what its root starts with."""

    rows: Ints  # ascending
    weights: Ints  # of those rows; all positive
    box: Box | None
    key: int  # of the root [draw.keys]; 0 if no features are drawn

    @staticmethod
    def of(dataset: Dataset, options: Options, t: int, weights: Ints) -> "Sample":
        """That of tree t, given the weight in it of each of the dataset's rows."""
        rows = np.flatnonzero(weights)
        box = options.box
        if box is None and options.criterion.root_box(dataset.data[:1]) is not None:
            box = options.criterion.root_box(dataset.data[rows])  # only then is a copy worth it
        key = 0 if options.max_features == "all" else root_key(options.seed or 0, t)
        return Sample(rows, weights[rows], box, key)

    def unseen(self, dataset: Dataset) -> Mask:
        """The rows with weight that are not in this sample."""
        unseen: Mask = dataset.weights > 0
        unseen[self.rows] = False
        return unseen


def draw_sample(
    dataset: Dataset, options: Options, t: int, earlier: Sequence[Oracle], draw: Bootstrap
) -> Sample:
    """Tree t's: the weight that the ensemble gives each row, times how often the row is drawn.

    `earlier` matters only to an ensemble that looks back.
    """
    ensemble = options.ensemble
    weights = ensemble.weights(t, dataset.data, dataset.labels, dataset.weights, earlier)
    if not weights.any():
        label = (dataset.schema.classes or ())[t // ensemble.n_trees]
        raise InputError(f"class {brief(label)} has no row with weight")
    times = times_drawn(t, weights, options, draw) if ensemble.bootstrap else np.sign(weights)
    if times @ weights.astype(np.float64) > 2.0**52:  # beyond this, a product could wrap round
        check_total_weight(times.astype(object) @ weights)
    sample = Sample.of(dataset, options, t, weights * times)
    if dataset.factors is not None and not options.criterion.needs_labels:
        N = dataset.true_weights(sample.rows, sample.weights).sum()
        if N <= 1:
            raise InputError(
                f"the weights of a density tree's rows add up to {float(N)}. A weight counts rows, "
                "and one row is left out, so the total must be above 1; scale the weights up"
            )
    return sample
