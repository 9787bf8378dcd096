"""scikit-learn's Bagging of trees: a forest whose trees may each get some rows and some columns."""

from collections.abc import Iterator
from dataclasses import replace
from functools import partial

import numpy as np

from ...model.claims import Restated
from ...model.model import Resampling
from ..export import Arguments, Export, Foreign, model_with, refuse
from ..probes import with_answers
from . import answers, cart, parameters, samples

SUBSETS = "that the {} of its trees were drawn at random; they are only those of its seeds"


def export(model: Foreign, arguments: Arguments) -> Export:
    members = cart.members_of(model)
    is_continued = len(model._seeds) != len(members)
    refuse({"Bagging under warm_start, which forgets the rows of its earlier trees": is_continued})
    given = cart.rows_of(model, members[0], arguments)
    n, D = given.data.shape
    features = model.estimators_features_
    samples.expect_size(model._n_samples, n)
    draws = [np.bincount(rows, minlength=n) for rows in model.estimators_samples_]
    by_weight = hasattr(model, "_sample_weight")  # or else it multiplies the draws by the weights
    dataset = samples.unweighted(given) if by_weight else given
    by_index = samples.weighs_by_index(members[0], dataset, draws[0], members[0].tree_.value[0, 0])
    dataset = samples.as_fitted(members[0], dataset, by_index)
    weights = samples.or_all_rows([times * dataset.row_weights for times in draws])
    if not by_weight:
        samples.expect_rows(members[0], weights[0])

    resampling = Resampling()
    facts = [*_restated(model)]
    gaps = []
    if model.bootstrap:
        chances = getattr(model, "_sample_weight", None)
        chances = np.ones(n) if chances is None else np.asarray(chances, np.float64)
        resampling = Resampling(model._max_samples, chances)
    elif model._max_samples < n:
        resampling = Resampling(factors=[own.astype(np.float64) for own in weights])
        gaps.append(SUBSETS.format("rows"))
    if model.bootstrap_features or model._max_features < D:
        resampling = replace(resampling, features=features)
        gaps.append(SUBSETS.format("columns"))
    if by_weight and arguments.weights is None and model._sample_weight is not None:
        gaps.append(samples.UNSTATED_WEIGHTS)
    elif by_weight:
        facts += samples.restated_chances(model, given.row_weights)

    whole = cart.model_of(model, members, dataset, weights, arguments, model.bootstrap)
    whole = replace(whole, resampling=resampling, out_of_bag=answers.out_of_bag(model))
    whole = model_with(whole, facts, gaps)
    if cart.can_answer(whole):
        whole = with_answers(whole, dataset.data, partial(answers.predictions, model))
    assumed = [samples.SAME_ORDER] * (model.bootstrap or model._max_samples < n)
    export = Export(whole, dataset, {}, parameters.limits_of(whole, dataset), assumed)
    return samples.with_index_bug(export, members[0].class_weight) if by_index else export


def _restated(model: Foreign) -> Iterator[Restated]:
    """What it drew, against its parameters and its seeds."""
    n = model._n_samples
    D = model.n_features_in_
    T = len(model.estimators_)
    yield Restated("forest.trees", "n_estimators", model.n_estimators, "the number of trees", T)
    chances = getattr(model, "_sample_weight", None)
    for name, drawn, due in (
        ("max_samples", model._max_samples, n if chances is None else chances.sum()),
        ("max_features", model._max_features, D),
    ):
        if (limit := getattr(model, name)) is None:
            due = n
        else:
            due = max(1, int(limit if isinstance(limit, int | np.integer) else limit * due))
        yield Restated("forest.trees", "the number drawn", drawn, f"what {name} comes to", due)
    for t, (features, rows) in enumerate(model._get_estimators_indices()):
        own = model.estimators_features_[t].tolist()
        yield Restated("draw.features", "its columns", own, "its seed's", features.tolist(), t)
        for rule, drawn, repeats, due in (
            ("draw.features", features, model.bootstrap_features, model._max_features),
            ("draw.bootstrap", rows, model.bootstrap, model._max_samples),
        ):
            count = len(drawn if repeats else np.unique(drawn))
            yield Restated(rule, "the number drawn for it", count, "the number due", due, t)
