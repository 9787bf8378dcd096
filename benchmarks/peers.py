"""treeoracle and the compiled libraries, each set up to grow full, exact trees on one thread.

Each function imports its library and returns the job, so that only the job is timed.
"""

from collections.abc import Callable, Mapping
from functools import partial
from importlib import import_module
from typing import Any, NamedTuple

import numpy as np
from tables import Floats, Labels

import treeoracle

Job = Callable[[], object]
REGRESSION = ("squared_error", "absolute_error", "poisson")


class Task(NamedTuple):
    X: Floats
    y: Labels
    criterion: str = "gini"
    weights: Floats | None = None
    limits: Mapping[str, int] = {}  # under the names that treeoracle and scikit-learn share

    @property
    def is_regression(self) -> bool:
        return self.criterion in REGRESSION

    @property
    def has_gaps(self) -> bool:
        return bool(np.isnan(self.X).any())


def ours(task: Task, model: str = "tree") -> Job:
    """A regression tree works out its values when it is first asked, so each is asked once."""
    kind = "regression" if task.is_regression else "decision"
    options = {"criterion": task.criterion, "weights": task.weights, "missing": task.has_gaps}
    grower = getattr(treeoracle, f"grow_{kind}_{model}")
    grow = partial(grower, task.X, task.y, **options, **task.limits)
    return (lambda: grow().predict(task.X[:1])) if task.is_regression else grow


def sklearn(task: Task, model: str = "tree") -> Job:
    kind = "Regressor" if task.is_regression else "Classifier"
    settings = {"criterion": task.criterion, "random_state": 0, **task.limits}
    learner = getattr(import_module("sklearn.tree"), f"DecisionTree{kind}")
    if model == "forest":
        learner = getattr(import_module("sklearn.ensemble"), f"RandomForest{kind}")
        settings |= {"n_estimators": 20, "max_features": "sqrt", "n_jobs": 1}
    return lambda: learner(**settings).fit(task.X, task.y, task.weights)


def mlpack(task: Task) -> Job:
    train = import_module("mlpack").decision_tree_train
    plain = {"minimum_leaf_size": 1, "minimum_gain_split": 1e-300, "copy_all_inputs": True}
    weighed = {} if task.weights is None else {"weights": task.weights[:, None]}
    return partial(train, training=task.X, labels=task.y, **plain, **weighed)


def mlpack_density(X: Floats) -> Job:
    limits = {"min_leaf_size": 5, "max_leaf_size": 10}
    train = import_module("mlpack").det
    return partial(train, training=X, skip_pruning=True, copy_all_inputs=True, **limits)


def xgboost(task: Task) -> Job:
    library = import_module("xgboost")
    settings = {"tree_method": "exact", "eta": 1, "reg_lambda": 0, "min_child_weight": 0}
    settings |= {"base_score": 0, "max_depth": 1000, "nthread": 1}
    matrix = partial(library.DMatrix, task.X, task.y, weight=task.weights, nthread=1)
    return lambda: library.train(settings, matrix(), 1)


def ydf(task: Task) -> Job:
    library = import_module("ydf")
    columns = {f"x{j}": column for j, column in enumerate(task.X.T)} | {"y": task.y}
    kind = library.Task.REGRESSION if task.is_regression else library.Task.CLASSIFICATION
    settings = {"max_depth": -1, "min_examples": 1, "validation_ratio": 0.0, "num_threads": 1}
    learner = partial(library.CartLearner, label="y", task=kind, **settings)
    if task.weights is not None:
        columns["w"] = task.weights
        learner = partial(learner, weights="w")
    return lambda: learner().train(columns, verbose=0)


TREES: dict[str, Callable[[Task], Job]] = {
    "treeoracle": ours,
    "scikit-learn": sklearn,
    "mlpack": mlpack,
    "XGBoost": xgboost,
    "YDF": ydf,
}
_ensemble = partial(import_module, "sklearn.ensemble")
# With their libraries' defaults, but for early stopping.
BOOSTERS: dict[str, Callable[[], Any]] = {
    "XGBoost": lambda: import_module("xgboost").XGBClassifier(n_jobs=1),
    "LightGBM": lambda: import_module("lightgbm").LGBMClassifier(n_jobs=1, verbose=-1),
    "HistGradientBoosting": lambda: _ensemble().HistGradientBoostingClassifier(
        early_stopping=False
    ),
    "GradientBoosting": lambda: _ensemble().GradientBoostingClassifier(random_state=0),
}


def able(task: Task) -> list[str]:
    """The peers that grow this task's tree. mlpack and YDF try one side only for missing values."""
    names = ["scikit-learn"]
    if not task.has_gaps:
        names += {"gini": ["mlpack"], "entropy": ["YDF"], "squared_error": ["YDF"]}.get(
            task.criterion, []
        )
    # Squared error on labels of 0 and 1 ranks splits as Gini does.
    if task.criterion == "squared_error" or (task.criterion == "gini" and task.y.max() == 1):
        names.append("XGBoost")
    return names
