"""The rows of each of the subject's trees. The judge never invents a sample."""

from dataclasses import replace
from functools import partial

import numpy as np

from ..exact.arrays import Box, Floats, Ints, Mask
from ..model.counts import Counts
from ..model.dataset import MAX_WEIGHT, Dataset
from ..model.errors import InputError
from ..model.model import Model
from ..model.routes import find_nodes
from ..model.samples import Sample, draw_sample
from ..model.tree import Tree
from ..spec.forests.ensemble import Answer, Oracle
from ..spec.forests.growth import Bootstrap

# These conventions change what a tree is grown on, and not how one node is judged.
OF_SAMPLES = ("duplicates_count", "weightless_rows_count", "any_constant_side")


def dataset_of(model: Model, dataset: Dataset, t: int) -> Dataset:
    """With the weights that tree t gives the rows before any bootstrap."""
    if model.resampling.factors is None:
        return dataset
    factors = model.resampling.factors[t] * (dataset.weights > 0)
    return replace(dataset, weights=(factors > 0).astype(np.int64), factors=factors)


def whole_weights(stated: Ints | Floats, dataset: Dataset) -> tuple[Ints, Mask]:
    """A stated sample as `Sample.weights`, and where it is no multiple of a row's own weight."""
    own = dataset.weights if dataset.factors is None else dataset.factors
    if stated.dtype.kind == "i" and own.dtype.kind == "i":
        is_odd = stated % own.clip(min=1) > 0 if own.max() > 1 else np.zeros(len(own), bool)
        return stated.astype(np.int64), is_odd
    most = MAX_WEIGHT // int(dataset.weights.sum())  # so that the sample can be counted
    with np.errstate(all="ignore"):
        times = np.where((stated > 0) & (own > 0), np.rint(stated / own).clip(1, most), 0)
        fits = abs(stated - times * own) <= 4 * 2.0**-53 * stated
    return times.astype(np.int64) * dataset.weights, ~fits


def samples_of(model: Model, dataset: Dataset, draw: Bootstrap) -> tuple[Sample, ...]:
    """Those that the rules draw or, without a seed, those that the trees state."""
    options, samples = model.options, list[Sample]()
    if len(model.trees) != (due := options.ensemble.size(dataset.schema.n_classes)):
        raise InputError(f"the file has {len(model.trees)} trees; the data needs {due}")

    def answer(t: int, x: Floats) -> Answer:
        rows, route, K = samples[t].rows, model.routes[t], dataset.schema.n_classes
        leaves, labels = find_nodes(route, dataset.data[rows]), dataset.labels[rows]
        counts = Counts.tally(leaves, labels, samples[t].weights, len(route), K)
        tree = Tree(model.trees[t].shape, counts, samples[t].box)
        return tree.answer(tree.find(route, x[None]).item(), options.criterion, K)

    earlier: list[Oracle] = []
    for t in range(due):
        own = dataset_of(model, dataset, t)
        if options.ensemble.bootstrap and options.seed is None:
            sample = _stated_sample(model, own, t)
        else:
            sample = draw_sample(own, options, t, earlier, draw)
        samples.append(_under_conventions(sample, model, own, model.trees[t].box))
        if model.is_booster:  # all its trees have the same rows
            return (samples[0],) * due
        earlier.append(partial(answer, t))
    return tuple(samples)


def _stated_sample(model: Model, dataset: Dataset, t: int) -> Sample:
    claims, n = model.trees[t].claims, len(dataset.data)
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


def keeps_weightless_rows(model: Model, dataset: Dataset) -> bool:
    applies = model.options.criterion.needs_labels and not model.options.ensemble.bootstrap
    return model.conventions.weightless_rows_count and applies and not dataset.weights.all()


def _under_conventions(sample: Sample, model: Model, dataset: Dataset, box: Box | None) -> Sample:
    conventions, own = model.conventions, dataset.weights[sample.rows]
    if conventions.any_constant_side and box and sample.box and model.options.box is None:
        data = dataset.data[sample.rows]
        low, high = data.min(axis=0), data.max(axis=0)
        if len(box[0]) == len(low):
            free = (low == high) & (box[0] <= low) & (high <= box[1])
            m, M = np.where(free, box, sample.box)
            sample = replace(sample, box=(m, M))
    if keeps_weightless_rows(model, dataset):
        return replace(sample, rows=np.arange(len(dataset.data)), weights=dataset.weights)
    if conventions.duplicates_count:
        times, rest = np.divmod(sample.weights, own)
        # A sample that no draws can give is a fault of its own, and is not worth writing out.
        if not rest.any() and times.sum() <= (model.resampling.n_draws or len(dataset.data)):
            return replace(sample, rows=sample.rows.repeat(times), weights=own.repeat(times))
    return sample
