"""A fitted model as a side. Only its splits and leaves are read, so any training will do.

A library's categories are the codes that its trees test, since those are what an export takes.
"""

import json
from collections.abc import Iterable, Sequence
from dataclasses import replace
from functools import partial
from itertools import cycle, repeat
from types import SimpleNamespace

import numpy as np

from ...exact.arrays import Ints
from ...formats.columns import Cells
from ...model.conventions import Conventions
from ...model.dataset import Categories
from ...model.errors import InputError
from ...model.model import Model
from ...model.tree import Tree
from ..export import Foreign
from ..lightgbm import trees as lightgbm_trees
from ..xgboost import trees as xgboost_trees
from ..xgboost.parameters import CONVENTIONS
from .sides import Link, Member, Outputs, Side

IN_FLOAT32 = Conventions(float32_inputs=True)
# By a word in the name of the objective. Any other answers with the sum itself.
LINKS: dict[Link, tuple[str, ...]] = {
    "logistic": ("logistic", "binary ", "multi", "cross_entropy ", "log_loss", "exponential"),
    "exp": ("poisson", "gamma", "tweedie", "survival"),
    "square": ("sqrt",),
}


def _link(objective: str) -> Link:
    named = (link for link, words in LINKS.items() if any(w in f"{objective} " for w in words))
    return next(named, "identity")


def _predict(model: Foreign, rows: Cells, **keywords: object) -> Outputs:
    """By the methods that scikit-learn has made the custom."""
    said = model.predict(rows, **keywords)
    if not hasattr(model, "predict_proba"):
        if hasattr(model, "decision_function"):
            raise InputError("it has labels but no probabilities; pass a function of its scores")
        return Outputs(said)
    classes = getattr(model, "classes_", getattr(model, "classes", None))
    numbers = model.predict_proba(rows, **keywords)
    if np.size(said) > len(rows):  # each of several labels has a column
        return Outputs(numbers)
    return Outputs(numbers, np.ravel(said), None if classes is None else [*np.ravel(classes)])


def model_side(model: Foreign) -> Side:
    """Also of a function. A model of an unknown kind is only asked."""
    model = getattr(model, "best_estimator_", model)
    if isinstance(own := getattr(model, "model", None), Model):
        return _of_ours(model, own)
    if not hasattr(model, "predict"):
        if not callable(model):
            kinds = "a fitted model or its file, an ONNX graph, or a function"
            raise InputError(f"cannot ask a {type(model).__name__}: pass {kinds}")
        return Side(lambda rows: Outputs(model(rows)))
    readers = {"xgboost": _of_xgboost, "lightgbm": _of_lightgbm, "sklearn": _of_scikit_learn}
    for ancestor in type(model).__mro__:
        if reader := readers.get(ancestor.__module__.partition(".")[0]):
            try:
                return reader(model)
            except (AttributeError, ValueError) as error:  # as each says that it is not fitted
                raise InputError(f"cannot read this {type(model).__name__}: {error}") from None
    return Side(partial(_predict, model))


def _of_ours(public: Foreign, model: Model) -> Side:
    if not model.options.criterion.needs_labels:
        raise InputError("density trees are not compared")
    start = model.initial_scores or ()
    members = []
    for t, tree in enumerate(model.trees):
        if tree.fits is None:
            counts = tree.counts
            values = np.zeros((len(tree.shape), counts.label.max(initial=0) + 1))
            values[counts.node, counts.label] = counts.count / counts.total[counts.node]
        else:
            values = np.nan_to_num(tree.fits.values)
        share = 1 if start else 1 / len(model.trees)
        members.append(Member(tree.shape, values * share, t % max(len(start), 1)))
    return Side(
        partial(_predict, public),
        members,
        model.conventions,
        model.schema.n_features,
        model.schema.feature_names,
        model.schema.categories,
        takes_missing=model.options.missing,
        link="logistic" if start and model.options.has_classes else "identity",
    )


def _members(
    trees: Iterable[Tree], scores: Iterable[int], factors: Iterable[float]
) -> list[Member]:
    members = []
    for tree, score, factor in zip(trees, scores, factors, strict=False):
        assert tree.claims is not None
        values = np.zeros(len(tree.shape))
        values[tree.claims.value.nodes] = tree.claims.value.values * factor
        members.append(Member(tree.shape, values, score))
    return members


def _coded(known: dict[int, Sequence[int]]) -> tuple[Categories, dict[int, Ints]]:
    """The categories, and the code of each: then -1 for a missing one, and one for all others."""
    categories = {j: (*own, None) for j, own in known.items()}
    return categories, {j: np.array([*own, -1, max(own) + 1]) for j, own in known.items()}


def _of_xgboost(model: Foreign) -> Side:
    is_wrapper = hasattr(model, "get_booster")
    booster = model.get_booster() if is_wrapper else model
    parameters = xgboost_trees.parameters_of(booster)
    objective = parameters["objective"]
    if is_wrapper and booster.attr("best_iteration"):  # only the wrapper stops there
        booster = booster[: booster.best_iteration + 1]
    if objective == "multi:softmax":  # it would give no probabilities
        booster = booster.copy()
        booster.set_param("objective", "multi:softprob")
    side = Side(
        partial(_predict, model, validate_features=False)
        if is_wrapper
        else lambda rows: Outputs(booster.inplace_predict(rows, validate_features=False)),
        conventions=CONVENTIONS,
        missing_mark=getattr(model, "missing", np.nan),
        n_features=booster.num_features(),
        names=tuple(booster.feature_names or ()) or None,
    )
    stored = json.loads(booster.save_raw("json"))["learner"]["gradient_booster"]
    contents = stored.get("gbtree", stored)["model"]
    trees = contents.get("trees")
    if not trees or int(trees[0]["tree_param"]["size_leaf_vector"]) > 1:
        return side
    n_codes = 1 + max(code for own in trees for code in [0, *own["categories"]])
    nominal = {own["split_indices"][i] for own in trees for i in own["categories_nodes"]}
    categories, codes = _coded({j: range(n_codes) for j in nominal})
    return replace(
        side,
        members=_members(
            (xgboost_trees.read_tree(own, codes) for own in trees),
            contents["tree_info"],
            stored.get("weight_drop", repeat(1)),
        ),
        categories=categories,
        link=_link(objective),
    )


def _of_lightgbm(model: Foreign) -> Side:
    booster: Foreign = getattr(model, "booster_", model)
    header, trees, parameters = lightgbm_trees.read_text(booster)
    K = int(header["num_tree_per_iteration"])
    if booster.best_iteration > 0:
        trees = trees[: K * booster.best_iteration]
    # A feature's entry is its range in brackets, "none", or the code of each of its bins.
    infos = header["feature_infos"].split()
    categories, codes = _coded(
        {
            j: sorted({*map(int, info.split(":"))} - {-1})
            for j, info in enumerate(infos)
            if info[0] in "-0123456789"
        }
    )
    factor = float(parameters["sigmoid"])
    if parameters["boosting"] == "rf":
        factor *= K / len(trees)
    names = tuple(booster.feature_name())
    return Side(
        partial(_predict, model),
        _members(lightgbm_trees.read_trees(trees, codes, ()), cycle(range(K)), repeat(factor)),
        n_features=len(infos),
        names=None if names[0] == "Column_0" else names,
        categories=categories,
        link=_link(header.get("objective", "")),
        missing_mark=0 if parameters["zero_as_missing"] == "1" else np.nan,
        negligible=lightgbm_trees.ZERO,
    )


def _of_scikit_learn(model: Foreign) -> Side:
    """Its adapter imports the library, so it is loaded only here."""
    from ..scikit_learn.boosters import gradient_boosting, histograms

    D = model.n_features_in_
    names = tuple(getattr(model, "feature_names_in_", ())) or None
    side = Side(partial(_predict, model), n_features=D, names=names)
    try:
        side.ask(np.full((1, D), np.nan))
    except InputError:
        side = replace(side, takes_missing=False)
    if hasattr(model, "_predictors"):
        side = replace(side, categories=_encoded(model))
        # It takes a category that it has not seen for a missing one.
        codes = {j: np.array([*range(len(own) - 1), -1, -1]) for j, own in side.categories.items()}
        table: Foreign = SimpleNamespace(codes=codes)
        trees = histograms.trees_of(model, table)
    elif hasattr(model, "init_"):
        side = replace(side, conventions=IN_FLOAT32)
        trees = gradient_boosting.trees_of(model)
    else:
        return _with_plain_trees(side, model)
    members = _members(trees, cycle(range(model.n_trees_per_iteration_)), repeat(1))
    return replace(side, members=members, link=_link(str(model.loss)))


def _encoded(model: Foreign) -> Categories:
    """The categories that the encoder of a HistGradientBoosting knows."""
    if model.is_categorical_ is None:
        return {}
    listed = model._preprocessor.named_transformers_["encoder"].categories_
    pairs = zip(np.flatnonzero(model.is_categorical_).tolist(), listed, strict=True)
    return {j: (*own[own == own].tolist(), None) for j, own in pairs}


def _with_plain_trees(side: Side, model: Foreign) -> Side:
    """For a tree, or an ensemble that averages trees. Any other model stays unread."""
    from ..scikit_learn.trees import read_tree

    trees = getattr(model, "estimators_", [model])
    if not all(hasattr(tree, "tree_") for tree in trees):
        return side
    columns = getattr(model, "estimators_features_", repeat(np.arange(model.n_features_in_)))
    members = []
    for tree, features in zip(trees, columns, strict=False):
        shape = read_tree(tree, None).shape
        values = tree.tree_.value.reshape(len(shape), -1) / len(trees)
        members.append(Member(replace(shape, feature=features[shape.feature]), values))
    return replace(side, members=members, conventions=IN_FLOAT32)
