"""treeoracle and the compiled libraries, each set up to grow full, exact trees on one thread.

Each function imports its library and returns the job, so that only the job is timed.
"""

from collections.abc import Callable
from functools import partial
from importlib import import_module
from typing import Literal

from tables import Floats, Table

import treeoracle

Job = Callable[[], object]
Criterion = Literal["gini", "entropy"]


def ours(table: Table, criterion: Criterion) -> Job:
    return partial(treeoracle.grow_decision_tree, *table, criterion)


def our_forest(table: Table, criterion: Criterion) -> Job:
    return partial(treeoracle.grow_decision_forest, *table, n_trees=20, criterion=criterion)


def sklearn(table: Table, criterion: Criterion) -> Job:
    learner = import_module("sklearn.tree").DecisionTreeClassifier
    return lambda: learner(criterion=criterion, random_state=0).fit(*table)


def sklearn_forest(table: Table, criterion: Criterion) -> Job:
    learner = import_module("sklearn.ensemble").RandomForestClassifier
    return lambda: learner(20, criterion=criterion, n_jobs=1, random_state=0).fit(*table)


def mlpack(table: Table, criterion: Criterion) -> Job:
    train = import_module("mlpack").decision_tree_train
    plain = {"minimum_leaf_size": 1, "minimum_gain_split": 1e-300, "copy_all_inputs": True}
    return partial(train, training=table[0], labels=table[1], **plain)


def mlpack_density(X: Floats) -> Job:
    limits = {"min_leaf_size": 5, "max_leaf_size": 10}
    train = import_module("mlpack").det
    return partial(train, training=X, skip_pruning=True, copy_all_inputs=True, **limits)


def xgboost(table: Table, criterion: Criterion) -> Job:
    library = import_module("xgboost")
    settings = {"tree_method": "exact", "eta": 1, "reg_lambda": 0, "min_child_weight": 0}
    settings |= {"base_score": 0, "max_depth": 1000, "nthread": 1}
    return lambda: library.train(settings, library.DMatrix(*table, nthread=1), 1)


def ydf(table: Table, criterion: Criterion) -> Job:
    learner = import_module("ydf").CartLearner
    columns = {f"x{j}": column for j, column in enumerate(table[0].T)} | {"y": table[1]}
    limits = {"max_depth": -1, "min_examples": 1, "validation_ratio": 0.0, "num_threads": 1}
    return lambda: learner(label="y", **limits).train(columns, verbose=0)


GROWERS = {
    "treeoracle": ours,
    "scikit-learn": sklearn,
    "mlpack": mlpack,
    "XGBoost": xgboost,
    "YDF": ydf,
    "treeoracle's forest": our_forest,
    "scikit-learn's forest": sklearn_forest,
}


def able(table: Table, criterion: Criterion) -> list[str]:
    """The peers that have this criterion for this many classes."""
    if criterion == "entropy":
        return ["scikit-learn", "YDF"]
    # Squared error on labels of 0 and 1 ranks splits as Gini does.
    return ["scikit-learn", "mlpack", *(["XGBoost"] if table[1].max() == 1 else [])]
