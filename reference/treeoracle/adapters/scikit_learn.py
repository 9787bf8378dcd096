"""scikit-learn's DecisionTreeClassifier and RandomForestClassifier."""

import importlib
from collections.abc import Sequence
from dataclasses import replace

import numpy as np

from ..formats.values import Json
from ..model.claims import Claims, Stated
from ..model.dataset import Dataset, Label, Schema
from ..model.shape import Shape
from ..model.tree import Tree
from ..spec.arrays import Ints
from ..spec.criteria import CRITERIA
from . import scikit_learn_samples as samples
from .export import Arguments, Export, Foreign, Unsupported, refuse, stated_tree
from .scikit_learn_options import conventions_of, expect_leaves, options_of, refuse_parameters
from .tasks import Task, lacks, rejections

base = importlib.import_module("sklearn.base")
ensemble = importlib.import_module("sklearn.ensemble")
trees = importlib.import_module("sklearn.tree")

SAME_NAME = ("max_depth", "min_samples_split", "min_samples_leaf", "max_features", "bootstrap")
RENAMED = {"min_gain": "min_impurity_decrease", "n_trees": "n_estimators", "seed": "random_state"}


def export(model: Foreign, arguments: Arguments) -> Export:
    members = _members(model)
    names = tuple(model.feature_names_in_.tolist()) if hasattr(model, "feature_names_in_") else None
    dataset = arguments.dataset(names, weighted=not samples.draws_by_weight(model))
    weights, classes = samples.row_weights(model, dataset), _classes(model, dataset)
    others: dict[str, Ints] = {}
    if hasattr(model, "estimators_"):
        exported, options = _forest(model, weights, classes)
    else:
        exported, options = [_tree(model, classes)], options_of(model, weights)
        if not (others := samples.bootstrap_of_member(model, dataset)):
            samples.expect_rows(model, exported[0], weights)
    accuracy = float(model.oob_score_) if _has_plain_oob_score(model, weights) else None
    gaps = {
        "whether ccp_alpha should have pruned more": members[0].ccp_alpha,
        "oob_score_, which here is not the out-of-bag accuracy of the rules": (
            hasattr(model, "oob_score_") and accuracy is None
        ),
    }
    schema = Schema(classes, {}, model.n_features_in_, names)
    whole = arguments.model(exported, options, conventions_of(members), schema)
    whole = replace(whole, out_of_bag_accuracy=accuracy, unchecked=tuple(filter(gaps.get, gaps)))
    return Export(whole, replace(dataset, weights=weights), others)


def _members(model: Foreign) -> list[Foreign]:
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


def _classes(model: Foreign, dataset: Dataset) -> tuple[Label, ...]:
    """A forest numbers the classes 0.0, 1.0, ... for its members, which then know no others."""
    own, given = model.classes_, dataset.schema.classes or ()
    numbered = own.dtype.kind == "f" and np.array_equal(own, np.arange(len(given)))
    return given if numbered else tuple(own.tolist())


def _forest(model: Foreign, weights: Ints, classes: Sequence[Label]) -> tuple[list[Tree], Json]:
    members, options = [], []
    for tree, own in zip(model.estimators_, samples.tree_weights(model, weights), strict=True):
        members.append(_tree(tree, classes, own if model.bootstrap else None))
        samples.expect_rows(tree, members[-1], own)
        options.append(options_of(tree, own))
    alphas = {tree.ccp_alpha for tree in model.estimators_}
    unlike = len(alphas) > 1 or any(other != options[0] for other in options)
    refuse({"a forest whose trees have different parameters (warm_start)": unlike})
    return members, {**options[0], "n_trees": len(members), "bootstrap": bool(model.bootstrap)}


def _has_plain_oob_score(forest: Foreign, weights: Ints) -> bool:
    """The library also counts rows that every tree drew, and lets rounding decide close votes."""
    if not hasattr(forest, "oob_score_") or forest.oob_score is not True or np.ptp(weights):
        return False
    shares = np.sort(forest.oob_decision_function_, axis=1)
    close = (np.diff(shares[:, -2:], axis=1) < 1e-9).any()
    impure = any(t.tree_.impurity[t.tree_.children_left < 0].any() for t in forest.estimators_)
    return bool(shares[:, -1].all() and not (close and impure))


def _tree(tree: Foreign, classes: Sequence[Label], weights: Ints | None = None) -> Tree:
    """In the library's own order, so that a finding's node is an index into `tree_`."""
    arrays = tree.tree_
    children = np.column_stack([arrays.children_left, arrays.children_right])
    shape = Shape.binary(children[:, 0] >= 0, arrays.feature, arrays.threshold, children)
    nodes, shares = np.arange(len(shape)), arrays.value[:, 0]
    claims = Claims(
        count=Stated(nodes, arrays.weighted_n_node_samples),
        prediction=Stated(nodes, np.fromiter(classes, object)[shares.argmax(axis=1)]),
        probabilities=[Stated(nodes, shares)],
        weights=weights,
    )
    return stated_tree(shape, claims)


def answer(task: Task) -> Json:
    model = _estimator(task)
    with rejections(ValueError, TypeError):
        model.fit(task.data, task.labels, sample_weight=task.weights)
        answers = {}
        if task.queries is not None:
            answers["predictions"] = model.predict(task.queries).tolist()
            answers["probabilities"] = model.predict_proba(task.queries).tolist()
    classes = model.classes_.tolist()
    if not hasattr(model, "estimators_"):
        return task.reply([_tree(model, classes)], conventions_of([model]), **answers)
    drawn = samples.tree_weights(model, np.ones(task.n_rows, np.int64))
    pairs = zip(model.estimators_, drawn, strict=True)
    members = [_tree(tree, classes, own if model.bootstrap else None) for tree, own in pairs]
    conventions = replace(conventions_of(model.estimators_), features_unknown=True)
    return task.reply(members, conventions, **answers)


def _estimator(task: Task) -> Foreign:
    options, forest = task.options, "n_trees" in task.options
    criterion = str(options.get("criterion", "gini"))
    lacks({"density trees": criterion in CRITERIA and not CRITERIA[criterion].needs_labels})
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


def _plain(value: object) -> object:
    """JSON does not tell 1.0 from 1, but to the library the first is a fraction."""
    return int(value) if isinstance(value, float) and value.is_integer() else value
