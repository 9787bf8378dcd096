"""scikit-learn's DecisionTreeClassifier and RandomForestClassifier."""

import importlib
from collections.abc import Sequence
from typing import Any

import numpy as np

from ..formats.tree_writer import FOREST_FORMAT, TREE_FORMAT
from ..inputs.dataset import Dataset
from ..inputs.recipe import DENSITY_CRITERIA
from ..spec.node import Ints
from . import Export
from . import scikit_learn_samples as samples
from .scikit_learn_options import conventions_of, expect_leaves, options_of, refuse_parameters
from .tasks import Task, lacks, rejections
from .training import Training, Unsupported, refuse, whole_if_possible

base = importlib.import_module("sklearn.base")
ensemble = importlib.import_module("sklearn.ensemble")
trees = importlib.import_module("sklearn.tree")

SAME_NAME = ("max_depth", "min_samples_split", "min_samples_leaf", "max_features", "bootstrap")
RENAMED = {"min_gain": "min_impurity_decrease", "n_trees": "n_estimators", "seed": "random_state"}


def export(model: Any, training: Training) -> Export:
    members = _members(model)
    names = model.feature_names_in_.tolist() if hasattr(model, "feature_names_in_") else None
    dataset = training.read(names, weighted=not samples.draws_by_weight(model))
    weights, classes = samples.row_weights(model, dataset), _classes(model, dataset)
    others: dict[str, Ints] = {}
    if hasattr(model, "estimators_"):
        document = _forest(model, weights, classes)
    else:
        if not (others := samples.bootstrap_of_member(model, dataset)):
            samples.expect_rows(model, weights)
        document = {"format": TREE_FORMAT, "options": options_of(model, weights)}
        document["nodes"] = nodes_of(model, classes)
    document |= {"classes": classes, "n_features": model.n_features_in_, "feature_names": names}
    document["conventions"] = conventions_of(members)
    gaps = {
        "whether ccp_alpha should have pruned more": members[0].ccp_alpha,
        "oob_score_, which here is not the out-of-bag accuracy of the rules": (
            hasattr(model, "oob_score_") and "out_of_bag_accuracy" not in document
        ),
    }
    return Export(document, training.X, weights, others, tuple(gap for gap in gaps if gaps[gap]))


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
        totals = tree.tree_.weighted_n_node_samples
        refuse({samples.FRACTIONAL: (totals % 1).any(), "a tree without rows": not totals[0]})
    return members


def _classes(model: Any, dataset: Dataset) -> list[Any]:
    """A forest numbers the classes 0.0, 1.0, ... for its members, which then know no others."""
    own, given = model.classes_, list(dataset.classes or ())
    numbered = own.dtype.kind == "f" and np.array_equal(own, np.arange(len(given)))
    return given if numbered else list(own.tolist())


def _forest(model: Any, weights: Ints, classes: Sequence[Any]) -> dict[str, Any]:
    members, options = [], []
    for tree, own in zip(model.estimators_, samples.tree_weights(model, weights), strict=True):
        samples.expect_rows(tree, own)
        options.append(options_of(tree, own) | {"bootstrap": bool(model.bootstrap)})
        members.append({"nodes": nodes_of(tree, classes)})
        members[-1] |= {"weights": own.tolist()} if model.bootstrap else {}
    alphas = {tree.ccp_alpha for tree in model.estimators_}
    unlike = len(alphas) > 1 or any(other != options[0] for other in options)
    refuse({"a forest whose trees have different parameters (warm_start)": unlike})
    forest: dict[str, Any] = {"format": FOREST_FORMAT, "options": options[0], "trees": members}
    if weights.max() == weights.min() and _has_plain_oob_score(model):
        forest["out_of_bag_accuracy"] = float(model.oob_score_)
    return forest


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
    if model.bootstrap:
        drawn = samples.tree_weights(model, np.ones(task.n_rows, np.int64))
        for member, weights in zip(members, drawn, strict=True):
            member["weights"] = weights.tolist()
    conventions = conventions_of(model.estimators_) | {"features_unknown": True}
    return {"trees": members, "conventions": conventions} | answers


def _estimator(task: Task) -> Any:
    options, forest = task.options, "n_trees" in task.options
    criterion = str(options.get("criterion", "gini"))
    lacks({"density trees": criterion in DENSITY_CRITERIA})
    task.allow([criterion], [*SAME_NAME, *RENAMED])  # the library itself knows its criteria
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
    seed = parameters.get("random_state", 0)
    parameters["random_state"] = seed % 2**32 if isinstance(seed, int) and seed > 0 else seed
    if parameters.get("max_features") == "all":
        parameters["max_features"] = None
    estimator = ensemble.RandomForestClassifier if forest else trees.DecisionTreeClassifier
    return estimator(**parameters)


def _plain(value: Any) -> Any:
    """JSON does not tell 1.0 from 1, but to the library the first is a fraction."""
    return whole_if_possible(value) if isinstance(value, float) else value
