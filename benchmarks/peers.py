"""The compiled libraries, each set up to grow a full, exact CART tree on one thread."""

from collections.abc import Callable
from importlib import import_module
from typing import Any

Job = Callable[[], Any]

sklearn_tree = import_module("sklearn.tree")
sklearn_ensemble = import_module("sklearn.ensemble")
mlpack, xgboost, ydf = map(import_module, ("mlpack", "xgboost", "ydf"))


def sklearn(X: Any, y: Any, criterion: str = "gini") -> Job:
    return lambda: sklearn_tree.DecisionTreeClassifier(criterion=criterion, random_state=0).fit(
        X, y
    )


def sklearn_forest(X: Any, y: Any) -> Job:
    return lambda: sklearn_ensemble.RandomForestClassifier(20, n_jobs=1, random_state=0).fit(X, y)


def mlpack_density(X: Any) -> Job:
    limits = {"min_leaf_size": 5, "max_leaf_size": 10}
    return lambda: mlpack.det(training=X, skip_pruning=True, copy_all_inputs=True, **limits)


def growers(X: Any, y: Any, criterion: str) -> dict[str, Job]:
    """Every peer that has this criterion for this many classes."""
    jobs = {"scikit-learn": sklearn(X, y, criterion)}
    if criterion == "entropy":
        columns = {f"x{j}": column for j, column in enumerate(X.T)} | {"y": y}
        limits = {"max_depth": -1, "min_examples": 1, "validation_ratio": 0.0, "num_threads": 1}
        jobs["YDF"] = lambda: ydf.CartLearner(label="y", **limits).train(columns, verbose=0)
        return jobs
    plain = {"minimum_leaf_size": 1, "minimum_gain_split": 1e-300, "copy_all_inputs": True}
    jobs["mlpack"] = lambda: mlpack.decision_tree_train(training=X, labels=y, **plain)
    if y.max() == 1:  # squared error on 0/1 labels ranks splits as Gini does
        settings = {"tree_method": "exact", "eta": 1, "reg_lambda": 0, "min_child_weight": 0}
        settings |= {"base_score": 0, "max_depth": 1000, "nthread": 1}
        jobs["XGBoost"] = lambda: xgboost.train(settings, xgboost.DMatrix(X, y, nthread=1), 1)
    return jobs
