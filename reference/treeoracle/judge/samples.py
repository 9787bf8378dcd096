"""The rows of each of the subject's trees. The judge never invents a sample."""

from functools import partial

from ..model.dataset import Dataset
from ..model.errors import InputError
from ..model.model import Model
from ..model.samples import Sample, draw_sample
from ..spec.draws import draw_bootstrap
from ..spec.forests.ensemble import Oracle
from .stated_samples import answer_of_tree, reweighted, stated_sample, under_conventions


def samples_of(model: Model, dataset: Dataset) -> tuple[Sample, ...]:
    """Those that the rules draw or, in a forest without a seed, those that the trees state."""
    options = model.options
    if len(model.trees) != (n_trees := options.ensemble.size(dataset.schema.n_classes)):
        raise InputError(f"the file has {len(model.trees)} trees; the data needs {n_trees}")
    samples: list[Sample] = []
    earlier: list[Oracle] = []  # for an ensemble that looks back
    for t in range(1 if model.is_booster else n_trees):  # all a booster's trees have the same rows
        own = reweighted(model, dataset, t) if model.resampling.by_tree else dataset
        if options.ensemble.bootstrap and options.seed is None:
            sample = stated_sample(model, own, t)
        else:
            sample = draw_sample(own, options, t, earlier, draw_bootstrap)
        samples.append(
            under_conventions(sample, model, own, t) if model.conventions.declared() else sample
        )
        earlier.append(partial(answer_of_tree, model, dataset, t, samples[t]))
    return tuple(samples * (n_trees // len(samples)))
