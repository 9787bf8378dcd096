"""scikit-learn's decision trees and random forests, for classification and for regression."""

import importlib
from dataclasses import replace
from functools import partial

import numpy as np

from ...formats.values import Json
from ...model.dataset import Dataset, Label, Schema
from ...model.model import Model
from ...spec.options import Options
from ..export import Arguments, Export, Foreign, Unsupported, refuse, y_of
from ..probes import with_answers
from . import claims, samples
from . import options as parameters

ensemble = importlib.import_module("sklearn.ensemble")
trees = importlib.import_module("sklearn.tree")

FORESTS = (
    ensemble.RandomForestClassifier,
    ensemble.RandomForestRegressor,
    ensemble.ExtraTreesClassifier,
    ensemble.ExtraTreesRegressor,
)


def export(model: Foreign, arguments: Arguments) -> Export:
    members = _members(model)
    names = tuple(model.feature_names_in_.tolist()) if hasattr(model, "feature_names_in_") else None
    kind = Options(parameters.criterion_of(members[0]), missing=parameters.takes_nan(members[0]))
    given = arguments.dataset(names, kind)
    dataset, classes = samples.as_fitted(model, given), _classes(model, given)
    others = samples.bootstrap_of_member(model, dataset) if members[0] is model else {}
    weights = samples.tree_weights(model, dataset)
    exported, settings = [], []
    for tree, own in zip(members, weights, strict=True):
        exported.append(claims.tree(tree, classes, own if samples.resamples(model) else None))
        if not others and (not samples.draws_by_weight(model) or model.warm_start):
            samples.expect_rows(exported[-1], own)
        settings.append(parameters.options_of(tree, own))
    X = arguments.X if arguments.is_sparse else dataset.data
    whole = arguments.model(
        claims.with_grown(exported, members, X, y_of(dataset), weights),
        settings[0] if members[0] is model else _of_forest(model, settings),
        parameters.conventions_of(members[0], weights[0].dtype.kind == "f"),
        Schema(classes, {}, model.n_features_in_, names),
    )
    whole = replace(whole, restated=tuple(claims.restated(model, members)))
    if samples.resamples(model):
        whole = _with_bootstrap(whole, model, given, dataset, arguments.weights)
    if all(fact.agrees for fact in whole.restated):  # or else its own code may not even run
        whole = with_answers(whole, dataset.data, partial(claims.answers, model))
        paths = claims.paths(model, whole, dataset.data)
        whole = replace(whole, restated=(*whole.restated, *paths))
    return Export(whole, dataset, others, parameters.limits_of(whole, dataset))


def _members(model: Foreign) -> list[Foreign]:
    """The model's trees, if it is one that can be judged."""
    name, is_tree = type(model).__name__, isinstance(model, trees.BaseDecisionTree)
    if not is_tree and not isinstance(model, FORESTS):
        raise Unsupported(f"cannot judge a {name}: pass a decision tree or a random forest")
    refuse({f"an unfitted {name}": not hasattr(model, "tree_" if is_tree else "estimators_")})
    members = [model] if is_tree else list(model.estimators_)
    refuse({"a forest without trees": not members})
    refuse({samples.UNSTATED: not is_tree and not hasattr(model, "_n_samples")})
    is_older = claims.STATES_SHARES and not hasattr(members[0], "monotonic_cst")
    refuse({"a model that was saved by scikit-learn before 1.4, and loaded later": is_older})
    for tree in members:
        parameters.refuse_parameters(tree)
        totals = tree.tree_.weighted_n_node_samples
        refuse({"a tree without rows": not totals[tree.tree_.children_left < 0].any()})
    return members


def _classes(model: Foreign, dataset: Dataset) -> tuple[Label, ...] | None:
    """A forest numbers the classes 0.0, 1.0, ... for its members, which then know no others."""
    if (given := dataset.schema.classes) is None:
        return None
    own = model.classes_
    numbered = own.dtype.kind == "f" and np.array_equal(own, np.arange(len(given)))
    return given if numbered else tuple(own.tolist())


def _of_forest(forest: Foreign, settings: list[Json]) -> Json:
    unlike = forest.warm_start and any(other != settings[0] for other in settings)
    refuse({"a forest whose trees have different parameters (warm_start)": unlike})
    return {**settings[0], "n_trees": len(settings), "bootstrap": samples.resamples(forest)}


def _with_bootstrap(
    whole: Model, forest: Foreign, given: Dataset, dataset: Dataset, weights: object
) -> Model:
    """`given` has the caller's weights, and `dataset` those that multiply the draws."""
    restated, gaps = list(whole.restated), []
    if samples.draws_by_weight(forest):
        if weights is not None or forest._sample_weight is None:
            restated += samples.restated_chances(forest, given)
        else:  # they may hold weights that the caller has left out
            gaps.append("the weights by which it drew its rows; pass them as weights=")
    elif dataset.factors is not None and getattr(weights, "dtype", None) == np.float32:
        raise Unsupported("cannot judge float32 weights, which a bootstrap before 1.9 rounds")
    if hasattr(forest, "oob_score_") and (callable(forest.oob_score) or not forest.oob_score):
        gaps.append("oob_score_, which comes from the caller's own scorer or from an earlier fit")
    return replace(
        whole,
        resampling=samples.resampling(forest, dataset),
        out_of_bag=claims.out_of_bag(forest),
        restated=tuple(restated),
        unchecked=tuple(gaps),
    )
