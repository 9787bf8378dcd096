"""Samples that a subject states, or that its library or its conventions change."""

from dataclasses import replace

import numpy as np

from ..exact.arrays import Floats, Ints, Mask
from ..model.counts import Counts
from ..model.dataset import MAX_WEIGHT, Dataset
from ..model.errors import InputError
from ..model.model import Model
from ..model.routes import find_nodes
from ..model.samples import Sample
from ..model.tree import Tree
from ..spec.forests.ensemble import Answer


def dataset_of(model: Model, dataset: Dataset, t: int) -> Dataset:
    """With the weights that tree t gives the rows before any bootstrap, and with every feature
    that it was not given made constant.
    """
    if model.resampling.features is not None:
        is_given = np.isin(np.arange(dataset.data.shape[1]), model.resampling.features[t])
        dataset = replace(dataset, data=np.where(is_given, dataset.data, 0))
    return reweighted(model, dataset, t)


def reweighted(model: Model, dataset: Dataset, t: int) -> Dataset:
    """With only the first of those two changes."""
    if model.resampling.factors is None:
        return dataset
    factors = model.resampling.factors[t] * (dataset.weights > 0)
    return replace(dataset, weights=(factors > 0).astype(np.int64), factors=factors)


def whole_weights(stated: Ints | Floats, dataset: Dataset) -> tuple[Ints, Mask]:
    """A stated sample as `Sample.weights`, and where it is no multiple of a row's own weight."""
    own = dataset.row_weights
    if stated.dtype.kind == "i" and own.dtype.kind == "i":
        is_odd = stated % own.clip(min=1) > 0 if own.max() > 1 else np.zeros(len(own), bool)
        return stated.astype(np.int64), is_odd
    most = MAX_WEIGHT // int(dataset.weights.sum())  # so that the sample can be counted
    with np.errstate(all="ignore"):
        times = np.where((stated > 0) & (own > 0), np.rint(stated / own).clip(1, most), 0)
        fits = abs(stated - times * own) <= 4 * 2.0**-53 * stated
    return times.astype(np.int64) * dataset.weights, ~fits


def stated_sample(model: Model, dataset: Dataset, t: int) -> Sample:
    """`chance.bootstraps` says whether it could have been drawn."""
    claims = model.trees[t].claims
    n = len(dataset.data)
    if claims is None or claims.weights is None:
        raise InputError(
            f"tree {t}: its bootstrap sample is not stated; state the seed of the rules' own "
            "draws, each tree's weights, or bootstrap false"
        )
    if len(claims.weights) != n:
        raise InputError(f"tree {t}: X has {n} rows, but weights has {len(claims.weights)} values")
    own = model.options.ensemble.weights(t, dataset.data, dataset.labels, dataset.weights, ())
    weights = whole_weights(claims.weights, dataset)[0] * (own > 0)
    if not weights.any():
        raise InputError(f"tree {t}: all weights are 0")
    return Sample.of(dataset, model.options, t, weights)


def under_conventions(sample: Sample, model: Model, dataset: Dataset, t: int) -> Sample:
    """`any_constant_side`, `weightless_rows_count` and `duplicates_count`."""
    conventions = model.conventions
    options = model.options
    box = model.trees[t].box
    if conventions.any_constant_side and box and sample.box and options.box is None:
        data = dataset.data[sample.rows]
        low = data.min(axis=0)
        high = data.max(axis=0)
        if len(box[0]) == len(low):
            m, M = np.where((low == high) & (box[0] <= low) & (high <= box[1]), box, sample.box)
            sample = replace(sample, box=(m, M))
    may_keep_rows = options.criterion.needs_labels and not options.ensemble.bootstrap
    if conventions.weightless_rows_count and may_keep_rows and not dataset.weights.all():
        return replace(sample, rows=np.arange(len(dataset.data)), weights=dataset.weights)
    if conventions.duplicates_count:
        own = dataset.weights[sample.rows]
        times, rest = np.divmod(sample.weights, own)
        # A sample that no draws can give is a fault of its own, and is not worth writing out.
        if not rest.any() and times.sum() <= (model.resampling.n_draws or len(dataset.data)):
            return replace(sample, rows=sample.rows.repeat(times), weights=own.repeat(times))
    return sample


def answer_of_tree(model: Model, dataset: Dataset, t: int, sample: Sample, x: Floats) -> Answer:
    """What tree t, with its true counts, says of the row x."""
    route = model.routes[t]
    K = dataset.schema.n_classes
    leaves = find_nodes(route, dataset.data[sample.rows])
    counts = Counts.tally(leaves, dataset.labels[sample.rows], sample.weights, len(route), K)
    tree = Tree(model.trees[t].shape, counts, sample.box)
    return tree.answer(tree.find(route, x[None]).item(), model.options.criterion, K)
