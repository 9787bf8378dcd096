"""scikit-learn at the build's end of the protocol."""

import importlib
from dataclasses import replace

import numpy as np

from ...formats.values import Json
from ...spec.criteria import CRITERIA
from ..export import Foreign
from ..tasks import Task, lacks
from . import answers, parameters, samples
from .boosters import build as booster_build
from .trees import read_trees

ensemble = importlib.import_module("sklearn.ensemble")
sklearn_tree = importlib.import_module("sklearn.tree")

GRANTS = parameters.GRANTS
NO_PARAMETER = ("missing", "nominal_splits")


def answer(task: Task) -> Json:
    if "loss" in task.options:
        return booster_build.answer(task)
    model = _estimator(task)
    is_forest = "n_trees" in task.options
    said = answers.to_task(model, task)
    if task.queries is not None:
        said["leaves"] = _ends_of_paths(model, task)
    classes = None if task.is_regression else model.classes_.tolist()
    members = model.estimators_ if is_forest else [model]
    conventions = parameters.conventions_of(members[0], bool(task.has_real_weights))
    weights: list[Foreign]
    if resampled := samples.resamples(model):
        weights = samples.draws(model, task.n_rows)
    else:
        weights = [np.ones(task.n_rows) if task.weights is None else task.weights] * len(members)
    exported = read_trees(members, classes, task.data, task.y, weights, resampled)
    if is_forest:
        return task.reply(exported, replace(conventions, features_unknown=True), **said)
    importances = model.feature_importances_.tolist()
    return task.reply(exported, conventions, **said, importances=importances)


def _ends_of_paths(model: Foreign, task: Task) -> object:
    """`predict` has shown where `apply` ends. `decision_path` finds its way by other code."""

    def ends(tree: Foreign) -> Foreign:
        paths = tree.decision_path(task.queries)
        return paths.indices[paths.indptr[1:] - 1]

    if "n_trees" in task.options:
        return np.column_stack([ends(tree) for tree in model.estimators_]).tolist()
    return ends(model).tolist()


def _estimator(task: Task) -> Foreign:
    options = task.options
    is_forest = "n_trees" in task.options
    criterion = str(options.get("criterion", "gini"))
    lacks({"density trees": criterion in CRITERIA and not CRITERIA[criterion].needs_labels})
    task.allow([criterion], [*parameters.TREES.names, *NO_PARAMETER])  # it knows its own criteria
    task.checked_options(NO_PARAMETER)
    lacks(
        {
            "max_depth 0": options.get("max_depth") == 0,
            "max_leaf_nodes 1": options.get("max_leaf_nodes") == 1,
            "bootstrap without a forest": "bootstrap" in options and not is_forest,
            samples.UNSTATED: is_forest and not samples.STATES_SAMPLES,
        }
    )
    keywords = {name: _plain(value) for name, value in parameters.TREES.keywords(options).items()}
    seed = keywords.get("random_state", 0)
    keywords["random_state"] = seed % 2**32 if isinstance(seed, int) and seed > 0 else seed
    if keywords.setdefault("max_features", "sqrt" if is_forest else "all") == "all":
        keywords["max_features"] = None
    kind = "Regressor" if task.is_regression else "Classifier"
    tree = getattr(sklearn_tree, f"DecisionTree{kind}")
    _lacks_input(task, tree(criterion=criterion))
    return (getattr(ensemble, f"RandomForest{kind}") if is_forest else tree)(**keywords)


def _lacks_input(task: Task, tree: Foreign) -> None:
    options = task.options
    task.lacks_input(is_float32=True)
    all_zero = isinstance(task.y, np.ndarray) and task.y.size > 0 and not task.y.any()
    resampled = "n_trees" in options and options.get("bootstrap", True)
    lacks(
        {
            "missing values": options.get("missing") and not parameters.takes_nan(tree),
            "poisson with no target above 0": tree.criterion == "poisson" and all_zero,
            "negative weights, which it accepts": task.has_weight(lambda w: w < 0),
            "weights in a bootstrap, which it draws by": resampled and task.weights is not None,
        }
    )


def _plain(value: object) -> object:
    """JSON does not tell 1.0 from 1, but to the library the first is a fraction."""
    return int(value) if isinstance(value, float) and value.is_integer() else value
