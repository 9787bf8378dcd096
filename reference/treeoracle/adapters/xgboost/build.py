"""XGBoost as a build that answers protocol cases."""

import importlib
from dataclasses import replace

import numpy as np

from ...formats.values import Json
from ...model.claims import Claims, Stated
from ...model.conventions import Conventions
from ...model.tree import Tree
from ..boosting import build as boosting
from ..boosting.reading import release
from ..export import Foreign
from ..tasks import Task, lacks, rejections
from .parameters import CONVENTIONS, LEAST_LOSS_CHANGE
from .trees import (
    initial_scores,
    parameters_of,
    read_tree,
    stored,
)

xgboost = importlib.import_module("xgboost")

GRANTS = {"least_gain": 2 * LEAST_LOSS_CHANGE}  # per row in a decision tree, so this is its largest
OBJECTIVES = {
    "squared": "reg:squarederror",
    "logistic": "binary:logistic",
    "softmax": "multi:softprob",
}
LARGEST_EXACT_COUNT = 2**24  # a node's weight is stored as a float32


def _conventions(N: float) -> Conventions:
    least_gain = 2 * LEAST_LOSS_CHANGE / N
    return replace(
        CONVENTIONS, zero_gain_optional=True, least_gain=least_gain, weightless_rows_count=True
    )


def _decision_tree(booster: Foreign, K: int) -> Tree:
    tree = read_tree(stored(booster)["trees"][0], {})
    assert tree.claims is not None
    value, totals = tree.claims.value, tree.claims.hessian.values
    exact = (totals < LARGEST_EXACT_COUNT).nonzero()[0]
    shares = Stated(value.nodes, boosting.shares(value.values, K))
    return replace(tree, claims=Claims(count=Stated(exact, totals[exact]), probabilities=[shares]))


def answer(task: Task) -> Json:
    return _booster(task) if "loss" in task.options else _one_tree(task)


def _booster(task: Task) -> Json:
    case = boosting.BoosterCase(task, ())
    options, base, n = case.options, case.boosting.base_scores, task.n_rows + 2
    task.lacks_beyond_float32()
    lacks({"the best initial scores, before 3.1": not base and release(xgboost) < (3, 1)})
    # The exact method ignores max_leaves, and applies gamma only after growth.
    is_exact = not options.max_leaf_nodes and not options.min_gain
    parameters: dict[str, object] = {
        "objective": OBJECTIVES[case.loss.name],
        "tree_method": "exact",
    }
    parameters |= case.settings(2 if case.K > 1 else 1) | (
        {"num_class": case.K} if case.K > 1 else {}
    )
    parameters |= {"max_depth": min(options.max_depth or n, n), "nthread": 1, "verbosity": 0}
    if not is_exact:
        parameters |= {"tree_method": "hist", "max_bin": n, "grow_policy": "lossguide"}
        parameters["max_leaves"] = min(options.max_leaf_nodes or 0, n)
    answers = {}
    with rejections(ValueError, TypeError):
        rows = xgboost.DMatrix(
            task.data, task.y, weight=task.weights, base_margin=case.margins(n - 2)
        )
        booster = xgboost.train(parameters, rows, case.boosting.n_trees)
        if task.queries is not None:
            queries = xgboost.DMatrix(task.queries, base_margin=case.margins(len(task.queries)))
            scores = booster.predict(queries, output_margin=True)
            answers["scores"] = scores.reshape(-1, case.K).tolist()
    conventions = replace(
        CONVENTIONS,
        least_gain=2 * LEAST_LOSS_CHANGE,
        weightless_rows_count=True,
        any_missing_side=options.missing,
        threshold_anywhere=options.missing or not is_exact,
    )
    trees = [read_tree(arrays, {}) for arrays in stored(booster)["trees"]]
    start = base or initial_scores(parameters_of(booster), case.loss.name)
    return task.reply(trees, conventions, initial_scores=list(start), **answers)


def _one_tree(task: Task) -> Json:
    task.allow(["gini"], ["max_depth", "min_samples_leaf"])
    options = task.checked_options()
    boosting.lacks_in_decision_trees(task)
    task.lacks_beyond_float32()
    leaf = options.min_samples_leaf
    lacks({"min_samples_leaf on weighted rows": leaf > 1 and task.weights is not None})
    parameters = {"tree_method": "exact", "eta": 1, "reg_lambda": 0, "base_score": 0, "nthread": 1}
    parameters |= {"min_child_weight": leaf if leaf > 1 else 0, "verbosity": 0}
    deepest = task.n_rows + 1  # it insists on a limit, and no right tree reaches this one
    parameters["max_depth"] = min(options.max_depth or deepest, deepest)
    with rejections(ValueError, TypeError):
        rows = xgboost.DMatrix(task.data, task.labels, weight=task.weights, nthread=1)
        booster = xgboost.train(parameters, rows, num_boost_round=1)
        values = [] if task.queries is None else booster.inplace_predict(task.queries).tolist()
    K = boosting.n_classes(task)
    N = task.n_rows if task.weights is None else float(task.weights.sum())
    tree, shares = _decision_tree(booster, K), boosting.shares(np.array(values), K).tolist()
    return task.reply([tree], _conventions(max(N, 1)), probabilities=shares)
