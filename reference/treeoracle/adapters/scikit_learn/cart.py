"""scikit-learn's trees and forests, with the best thresholds or with random ones."""

import importlib
from collections.abc import Sequence
from dataclasses import replace
from functools import partial

import numpy as np

from ...exact.arrays import Floats, Ints
from ...formats.frames import Frame
from ...model.dataset import Dataset, Label, Schema
from ...model.model import Model
from ...spec.options import Options
from ..export import Arguments, Export, Foreign, Unsupported, model_with, refuse
from ..probes import with_answers
from . import answers, parameters, samples
from .trees import STATES_SHARES, of_forest, of_members, read_trees

ensemble = importlib.import_module("sklearn.ensemble")
sklearn_tree = importlib.import_module("sklearn.tree")


def export(model: Foreign, arguments: Arguments) -> Export:
    members = members_of(model)
    refuse({samples.UNSTATED: members[0] is not model and not hasattr(model, "_n_samples")})
    given = rows_of(model, members[0], arguments)
    dataset = samples.as_fitted(model, given)
    others = samples.bootstrap_of_member(model, dataset) if members[0] is model else {}
    weights = samples.or_all_rows(samples.tree_weights(model, dataset))
    if not others and (not samples.draws_by_weight(model) or model.warm_start):
        for tree, own in zip(members, weights, strict=True):
            samples.expect_rows(tree, own)
    whole = model_of(model, members, dataset, weights, arguments, samples.resamples(model))
    if members[0] is not model:
        whole = model_with(whole, of_forest(model))
    if samples.resamples(model):
        whole = _with_bootstrap(whole, model, given, dataset, arguments.weights)
    if can_answer(whole):
        whole = with_answers(whole, dataset.data, partial(answers.of_trees, model))
        whole = model_with(whole, answers.paths(model, whole, dataset.data))
    assumed = [samples.SAME_ORDER] * samples.resamples(model)
    return Export(whole, dataset, others, parameters.limits_of(whole, dataset), assumed)


def members_of(model: Foreign) -> list[Foreign]:
    """The model's trees, if they can be judged."""
    members = (
        [model] if isinstance(model, sklearn_tree.BaseDecisionTree) else list(model.estimators_)
    )
    if not isinstance(members[0], sklearn_tree.BaseDecisionTree):
        name = type(model).__name__
        inner = type(members[0]).__name__
        raise Unsupported(f"cannot judge a {name} of {inner}: its estimator must be a tree")
    is_older = STATES_SHARES and not hasattr(members[0], "monotonic_cst")
    refuse({"a model that was saved by scikit-learn before 1.4, and loaded later": is_older})
    for tree in members:
        parameters.refuse_parameters(tree)
    return members


def names_of(model: Foreign) -> tuple[str, ...] | None:
    return tuple(model.feature_names_in_.tolist()) if hasattr(model, "feature_names_in_") else None


def _takes_nan(model: Foreign, tree: Foreign) -> bool:
    return parameters.takes_nan(tree) and not isinstance(model, ensemble.AdaBoostClassifier)


def rows_of(model: Foreign, tree: Foreign, arguments: Arguments) -> Dataset:
    kind = Options(parameters.criterion_of(tree), missing=_takes_nan(model, tree))
    return arguments.dataset(frame_of(model, arguments), kind)


def frame_of(model: Foreign, arguments: Arguments) -> Frame:
    return arguments.frame(names_of(model), model.n_features_in_)


def schema_of(model: Foreign, dataset: Dataset) -> Schema:
    return Schema(_classes_of(model, dataset), {}, model.n_features_in_, names_of(model))


def can_answer(whole: Model) -> bool:
    """The code of a model that contradicts itself may not even run."""
    return all(fact.agrees for fact in whole.restated)


def model_of(
    model: Foreign,
    members: list[Foreign],
    dataset: Dataset,
    weights: Sequence[Ints | Floats],
    arguments: Arguments,
    bootstrap: bool,
) -> Model:
    """A tree or any ensemble of plain trees. `weights` are those of the rows in each tree."""
    schema = schema_of(model, dataset)
    X = arguments.X.tocsr() if arguments.is_sparse else dataset.data
    columns = getattr(model, "estimators_features_", None)
    trees = read_trees(members, schema.classes, X, dataset.y, weights, bootstrap, columns)
    options, *others = map(parameters.options_of, members, weights)
    if members[0] is not model:
        unlike = getattr(model, "warm_start", False) and any(own != options for own in others)
        refuse({"a forest whose trees have different parameters (warm_start)": unlike})
        options = {**options, "n_trees": len(members), "bootstrap": bootstrap}
        options["missing"] = _takes_nan(model, members[0])
    conventions = parameters.conventions_of(members[0], weights[0].dtype.kind == "f")
    facts = tuple(of_members(model, members))
    return arguments.model(trees, options, conventions, schema, restated=facts)


def _classes_of(model: Foreign, dataset: Dataset) -> tuple[Label, ...] | None:
    """A forest numbers the classes 0.0, 1.0, ... for its members, which then know no others."""
    if (given := dataset.schema.classes) is None:
        return None
    own = model.classes_
    numbered = own.dtype.kind == "f" and np.array_equal(own, np.arange(len(given)))
    return given if numbered else tuple(own.tolist())


def _with_bootstrap(
    whole: Model, forest: Foreign, given: Dataset, dataset: Dataset, weights: object
) -> Model:
    """`given` has the caller's weights, and `dataset` those that multiply the draws."""
    facts = list(whole.restated)
    gaps = []
    if samples.draws_by_weight(forest):
        if weights is not None or forest._sample_weight is None:
            facts += samples.restated_chances(forest, samples.with_class_weight(forest, given))
        else:  # they may hold weights that the caller has left out
            gaps.append(samples.UNSTATED_WEIGHTS)
    elif dataset.factors is not None and getattr(weights, "dtype", None) == np.float32:
        raise Unsupported("cannot judge float32 weights, which a bootstrap before 1.9 rounds")
    if hasattr(forest, "oob_score_") and (callable(forest.oob_score) or not forest.oob_score):
        gaps.append("oob_score_, which comes from the caller's own scorer or from an earlier fit")
    return replace(
        whole,
        resampling=samples.resampling(forest, dataset),
        out_of_bag=answers.out_of_bag(forest),
        restated=tuple(facts),
        unchecked=tuple(gaps),
    )
