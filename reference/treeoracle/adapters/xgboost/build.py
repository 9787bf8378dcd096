"""XGBoost at the build's end of the protocol."""

import importlib
from dataclasses import replace

from ...formats.values import Json
from ..boosting.build import BoosterCase, Trained, reply_of
from ..boosting.reading import release
from ..tasks import Task, lacks, rejections
from .parameters import CONVENTIONS, LEAST_LOSS_CHANGE, OBJECTIVES, PARAMETERS
from .trees import initial_scores, parameters_of, read_tree, stored

xgboost = importlib.import_module("xgboost")

LEAST_GAIN = 2 * LEAST_LOSS_CHANGE  # its gains are half of Gini's, and of those under softmax
GRANTS = {"least_gain": LEAST_GAIN}


def answer(task: Task) -> Json:
    return reply_of(task, (), _train)


def _train(case: BoosterCase) -> Trained:
    task = case.task
    options = case.options
    base = case.boosting.base_scores
    task.lacks_input(is_float32=True)
    lacks({"the best initial scores, before 3.1": not base and release(xgboost) < (3, 1)})
    parameters = case.keywords(PARAMETERS, 2 if case.K > 1 else 1)
    parameters |= {"objective": OBJECTIVES[case.loss.name][0], "nthread": 1, "verbosity": 0}
    if case.K > 1:
        parameters["num_class"] = case.K
    if options.min_samples_leaf > 1:  # of a decision tree, whose hessians count its rows
        parameters["min_child_weight"] = options.min_samples_leaf
    # The exact method ignores max_leaves, and applies gamma only after growth.
    is_exact = not options.max_leaf_nodes and not options.min_gain
    binned = {"tree_method": "hist", "max_bin": task.n_rows + 2, "grow_policy": "lossguide"}
    parameters |= {"tree_method": "exact"} if is_exact else binned
    scores = None
    with rejections(ValueError, TypeError):
        margins = case.margins(task.n_rows)
        rows = xgboost.DMatrix(
            task.data, task.y, weight=task.weights, base_margin=margins, nthread=1
        )
        booster = xgboost.train(parameters, rows, case.boosting.n_trees)
        if task.queries is not None:
            queries = xgboost.DMatrix(task.queries, base_margin=case.margins(len(task.queries)))
            scores = booster.predict(queries, output_margin=True).astype(float)
    N = task.n_rows if task.weights is None else float(task.weights.sum())
    conventions = replace(
        CONVENTIONS,
        least_gain=LEAST_GAIN / (max(N, 1) if case.is_tree else 1),  # a tree's gains are per row
        weightless_rows_count=True,
        any_missing_side=options.missing,
        threshold_anywhere=options.missing or not is_exact,
    )
    trees = [read_tree(arrays, {}) for arrays in stored(booster)["trees"]]
    start = base or initial_scores(parameters_of(booster), case.loss.name)
    return Trained(trees, start, scores, conventions)
