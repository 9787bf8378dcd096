"""treeoracle and the compiled libraries, each set up to grow full, exact trees on one thread.

Each function imports its library and returns the job, so that only the job is timed.
"""

from collections.abc import Callable
from functools import partial
from importlib import import_module

import numpy as np
from tables import Floats, Table

import treeoracle

Job = Callable[[], object]
REGRESSION = ("squared_error", "absolute_error", "poisson")


def ours(table: Table, criterion: str, weights: Floats | None = None, what: str = "tree") -> Job:
    """A regression tree works out its values when it is first asked, so each is asked once."""
    kind = "regression" if criterion in REGRESSION else "decision"
    options = {"criterion": criterion, "weights": weights, "missing": has_gaps(table)}
    grow = partial(getattr(treeoracle, f"grow_{kind}_{what}"), *table, **options)
    return (lambda: grow().predict(table[0][:1])) if kind == "regression" else grow


def has_gaps(table: Table) -> bool:
    return bool(np.isnan(table[0]).any())


def sklearn(table: Table, criterion: str, weights: Floats | None = None) -> Job:
    kind = "Regressor" if criterion in REGRESSION else "Classifier"
    learner = getattr(import_module("sklearn.tree"), f"DecisionTree{kind}")
    return lambda: learner(criterion=criterion, random_state=0).fit(*table, weights)


def sklearn_forest(table: Table, criterion: str, weights: Floats | None = None) -> Job:
    kind = "Regressor" if criterion in REGRESSION else "Classifier"
    learner = getattr(import_module("sklearn.ensemble"), f"RandomForest{kind}")
    settings = {"criterion": criterion, "max_features": "sqrt", "n_jobs": 1, "random_state": 0}
    return lambda: learner(20, **settings).fit(*table, weights)


def mlpack(table: Table, criterion: str, weights: Floats | None = None) -> Job:
    train = import_module("mlpack").decision_tree_train
    plain = {"minimum_leaf_size": 1, "minimum_gain_split": 1e-300, "copy_all_inputs": True}
    weighed = {} if weights is None else {"weights": weights[:, None]}
    return partial(train, training=table[0], labels=table[1], **plain, **weighed)


def mlpack_density(X: Floats) -> Job:
    limits = {"min_leaf_size": 5, "max_leaf_size": 10}
    train = import_module("mlpack").det
    return partial(train, training=X, skip_pruning=True, copy_all_inputs=True, **limits)


def xgboost(table: Table, criterion: str, weights: Floats | None = None) -> Job:
    library = import_module("xgboost")
    settings = {"tree_method": "exact", "eta": 1, "reg_lambda": 0, "min_child_weight": 0}
    settings |= {"base_score": 0, "max_depth": 1000, "nthread": 1}
    return lambda: library.train(settings, library.DMatrix(*table, weight=weights, nthread=1), 1)


def ydf(table: Table, criterion: str, weights: Floats | None = None) -> Job:
    library = import_module("ydf")
    columns = {f"x{j}": column for j, column in enumerate(table[0].T)} | {"y": table[1]}
    task = library.Task.REGRESSION if criterion in REGRESSION else library.Task.CLASSIFICATION
    settings = {"max_depth": -1, "min_examples": 1, "validation_ratio": 0.0, "num_threads": 1}
    learner = partial(library.CartLearner, label="y", task=task, **settings)
    if weights is not None:
        columns, learner = columns | {"w": weights}, partial(learner, weights="w")
    return lambda: learner().train(columns, verbose=0)


GROWERS: dict[str, Callable[..., Job]] = {
    "treeoracle": ours,
    "scikit-learn": sklearn,
    "mlpack": mlpack,
    "XGBoost": xgboost,
    "YDF": ydf,
    "treeoracle's forest": partial(ours, what="forest"),
    "scikit-learn's forest": sklearn_forest,
}


def able(table: Table, criterion: str) -> list[str]:
    """The peers that have this criterion for this table, and try both sides for missing values."""
    others = {"gini": ["mlpack"], "entropy": ["YDF"], "squared_error": ["YDF"]}.get(criterion, [])
    # Squared error on labels of 0 and 1 ranks splits as Gini does.
    is_squared = criterion == "squared_error" or (criterion == "gini" and table[1].max() == 1)
    return [
        "scikit-learn",
        *([] if has_gaps(table) else others),
        *(["XGBoost"] if is_squared else []),
    ]
