"""scikit-learn's DecisionTreeClassifier and RandomForestClassifier."""

import importlib
import numbers
from collections.abc import Sequence
from typing import Any

import numpy as np

from ..errors import InputError
from ..formats.tree_writer import FOREST_FORMAT, TREE_FORMAT
from ..inputs.dataset import Dataset, read_weights
from ..spec.node import Ints
from . import Export
from .scikit_learn_options import conventions_of, expect_leaves, options_of, refuse_parameters
from .tasks import Task, lacks, rejections
from .training import Training, Unsupported, expect_total, refuse, whole_if_possible

base, ensemble, trees, utils = (
    importlib.import_module(f"sklearn.{name}") for name in ("base", "ensemble", "tree", "utils")
)

SAME_NAME = ("criterion", "max_depth", "min_samples_split", "min_samples_leaf", "bootstrap")
RENAMED = {"min_gain": "min_impurity_decrease", "n_trees": "n_estimators"}


def export(model: Any, training: Training) -> Export:
    members = _members(model)
    names = model.feature_names_in_.tolist() if hasattr(model, "feature_names_in_") else None
    # A forest that draws its samples by weight hands its trees whole numbers, whatever it is given.
    draws_by_weight = getattr(model, "bootstrap", False) and hasattr(model, "_sample_weight")
    dataset = training.read(names, weighted=not draws_by_weight)
    weights = dataset.weights if draws_by_weight else _with_class_weight(model, dataset)
    classes = _classes(model, dataset)
    header = {"classes": classes, "n_features": model.n_features_in_, "feature_names": names}
    header["conventions"] = conventions_of(members)
    unchecked = ["whether ccp_alpha should have pruned more"] * bool(members[0].ccp_alpha)
    if hasattr(model, "estimators_"):
        forest = _forest(model, weights, classes)
        if hasattr(model, "oob_score_") and "out_of_bag_accuracy" not in forest:
            unchecked.append("oob_score_, which here is not the out-of-bag accuracy of the rules")
        return Export(header | forest, training.X, weights, unchecked=tuple(unchecked))
    others = _bootstrap_of_member(model, weights)
    if not others:
        _expect_rows(model, weights)
    tree = {"options": options_of(model, weights), "nodes": nodes_of(model, classes)}
    return Export(
        {"format": TREE_FORMAT} | header | tree, training.X, weights, others, (*unchecked,)
    )


def _members(model: Any) -> list[Any]:
    """The model's trees, if it is one that can be judged."""
    name, is_tree = type(model).__name__, isinstance(model, trees.BaseDecisionTree)
    is_forest = isinstance(model, ensemble.RandomForestClassifier | ensemble.ExtraTreesClassifier)
    refuse({f"regression ({name})": isinstance(model, base.RegressorMixin)})
    if not is_tree and not is_forest:
        raise Unsupported(
            f"cannot judge a {name}: pass a DecisionTreeClassifier or a RandomForestClassifier"
        )
    refuse({f"an unfitted {name}": not hasattr(model, "tree_" if is_tree else "estimators_")})
    members = [model] if is_tree else list(model.estimators_)
    refuse({"models of scikit-learn before 1.4": not hasattr(members[0], "monotonic_cst")})
    for tree in members:
        refuse_parameters(tree)
        expect_leaves(tree)
        fractional = (tree.tree_.weighted_n_node_samples % 1).any()
        refuse({"fractional weights (sample_weight or class_weight)": fractional})
    return members


def _with_class_weight(model: Any, dataset: Dataset) -> Ints:
    if model.class_weight is None:
        return dataset.weights
    stated = "balanced" if model.class_weight == "balanced_subsample" else model.class_weight
    try:
        factors = utils.compute_sample_weight(stated, np.array(dataset.classes)[dataset.labels])
    except ValueError as error:
        raise InputError(f"the model's class_weight does not fit y: {error}") from None
    return read_weights(dataset.weights * factors, len(factors))


def _classes(model: Any, dataset: Dataset) -> list[Any]:
    """A forest numbers the classes 0.0, 1.0, ... for its members, which then know no others."""
    own, given = model.classes_, list(dataset.classes or ())
    numbered = own.dtype.kind == "f" and np.array_equal(own, np.arange(len(given)))
    return given if numbered else list(own.tolist())


def _expect_rows(tree: Any, weights: Ints) -> None:
    expect_total(tree.tree_.weighted_n_node_samples[0], weights)
    if (fitted := tree.tree_.n_node_samples[0]) != (given := np.count_nonzero(weights)):
        raise InputError(
            f"the model was fitted on {fitted} rows of nonzero weight, but these are {given}; "
            "pass the same rows, and their weights as weights="
        )


def _bootstrap_of_member(tree: Any, weights: Ints) -> dict[str, Ints]:
    """The sample that a forest would have drawn for this tree, if the root looks like it."""
    n, rows = len(weights), tree.tree_.n_node_samples[0]
    draws = int(tree.tree_.weighted_n_node_samples[0])
    plain = rows == n == draws
    if plain or not isinstance(tree.random_state, numbers.Integral) or not 0 < draws <= 100 * n:
        return {}
    drawn = np.random.RandomState(int(tree.random_state)).randint(0, n, draws)
    sample = np.bincount(drawn, minlength=n)
    return {"bootstrap weights left out": sample} if np.count_nonzero(sample) == rows else {}


def _forest(model: Any, weights: Ints, classes: Sequence[Any]) -> dict[str, Any]:
    if (fitted := model._n_samples) != len(weights):
        raise InputError(f"the model was fitted on {fitted} rows, but X has {len(weights)}")
    members, options = [], []
    for tree, sample in zip(model.estimators_, _samples(model), strict=True):
        _expect_rows(tree, own := sample * weights)
        options.append(options_of(tree, own) | {"bootstrap": bool(model.bootstrap)})
        members.append({"nodes": nodes_of(tree, classes)})
        members[-1] |= {"weights": own.tolist()} if model.bootstrap else {}
    unlike = len({(repr(o), t.ccp_alpha) for o, t in zip(options, model.estimators_, strict=True)})
    refuse({"a forest whose trees have different parameters (warm_start)": unlike > 1})
    forest: dict[str, Any] = {"format": FOREST_FORMAT, "options": options[0], "trees": members}
    if weights.max() == weights.min() and _has_plain_oob_score(model):
        forest["out_of_bag_accuracy"] = float(model.oob_score_)
    return forest


def _samples(forest: Any) -> list[Ints]:
    return [np.bincount(rows, minlength=forest._n_samples) for rows in forest.estimators_samples_]


def _has_plain_oob_score(forest: Any) -> bool:
    """The library also counts rows that every tree drew, and lets rounding decide close votes."""
    if forest.oob_score is not True or not hasattr(forest, "oob_score_"):
        return False
    shares = np.sort(forest.oob_decision_function_, axis=1)
    close = (np.diff(shares[:, -2:], axis=1) < 1e-9).any()
    impure = any(t.tree_.impurity[t.tree_.children_left < 0].any() for t in forest.estimators_)
    return bool(shares[:, -1].all() and not (close and impure))


def nodes_of(tree: Any, classes: Sequence[Any]) -> list[dict[str, Any]]:
    """In the library's own order, so that a finding's node is an index into `tree_`."""
    arrays = tree.tree_
    shares, totals = arrays.value[:, 0], arrays.weighted_n_node_samples.tolist()
    nodes = [
        {"count": whole_if_possible(total), "probabilities": p, "prediction": classes[vote]}
        for total, p, vote in zip(totals, shares.tolist(), shares.argmax(axis=1), strict=True)
    ]
    children = np.column_stack([arrays.children_left, arrays.children_right]).tolist()
    splits = zip(nodes, arrays.feature.tolist(), arrays.threshold.tolist(), children, strict=True)
    for node, feature, threshold, pair in splits:
        if pair[0] >= 0:
            node |= {"feature": feature, "threshold": threshold, "children": pair}
    return nodes


def answer(task: Task) -> dict[str, Any]:
    model = _estimator(task)
    with rejections(ValueError, TypeError):
        model.fit(task.data, task.labels, sample_weight=task.weights)
        answers = {}
        if task.queries is not None:
            answers["predictions"] = model.predict(task.queries).tolist()
            answers["probabilities"] = model.predict_proba(task.queries).tolist()
    classes = model.classes_.tolist()
    if not hasattr(model, "estimators_"):
        return {"nodes": nodes_of(model, classes), "conventions": conventions_of([model])} | answers
    members = [{"nodes": nodes_of(tree, classes)} for tree in model.estimators_]
    for member, sample in zip(members, _samples(model), strict=True) if model.bootstrap else ():
        member["weights"] = sample.tolist()
    conventions = conventions_of(model.estimators_) | {"features_unknown": True}
    return {"trees": members, "conventions": conventions} | answers


def _estimator(task: Task) -> Any:
    options, forest = task.options, "n_trees" in task.options
    lacks({"density trees": str(options.get("criterion")).startswith("loo")})
    task.allow(
        [str(options.get("criterion", "gini"))], [*SAME_NAME, *RENAMED, "max_features", "seed"]
    )
    task.lacks_missing_values()
    task.lacks_beyond_float32()
    resampled = forest and options.get("bootstrap", True)
    lacks(
        {
            "max_depth 0": options.get("max_depth") == 0,
            "bootstrap without a forest": "bootstrap" in options and not forest,
            "negative weights, which it accepts": task.has_weight(lambda w: w < 0),
            "weights in a bootstrap, which it draws by": resampled and task.weights is not None,
        }
    )
    parameters = {RENAMED.get(key, key): _plain(value) for key, value in options.items()}
    seed = parameters.pop("seed", 0)
    parameters["random_state"] = seed % 2**32 if isinstance(seed, int) and seed > 0 else seed
    if parameters.get("max_features") == "all":
        parameters["max_features"] = None
    return (ensemble.RandomForestClassifier if forest else trees.DecisionTreeClassifier)(
        **parameters
    )


def _plain(value: Any) -> Any:
    """JSON does not tell 1.0 from 1, but to the library the first is a fraction."""
    return whole_if_possible(value) if isinstance(value, float) else value
