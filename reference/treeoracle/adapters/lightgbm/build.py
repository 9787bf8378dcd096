"""LightGBM at the build's end of the protocol, with a bin for every value."""

import importlib

import numpy as np

from ...formats.frames import read_frame
from ...formats.training import read_dataset
from ...formats.values import Json
from ...model.conventions import Conventions, Grants
from ...model.errors import InputError
from ..boosting.build import BoosterCase, Trained, reply_of
from ..boosting.reading import best_start
from ..export import Foreign
from ..tasks import Task, rejections
from .parameters import OBJECTIVES, PARAMETERS
from .trees import NO_SPLIT, near_zero_as_zero, read_text, read_trees

lightgbm = importlib.import_module("lightgbm")

GRANTS: Grants = {}
MOST_LEAVES = 131_072


def answer(task: Task) -> Json:
    return reply_of(task, ["min_samples_leaf"], _train)


def _train(case: BoosterCase) -> Trained:
    task = case.task
    base = case.boosting.base_scores
    task.lacks_input(takes_infinities=True)
    scores = None
    with rejections(lightgbm.basic.LightGBMError, ValueError, TypeError):
        margins = None if case.is_tree else case.margins(task.n_rows)
        rows = lightgbm.Dataset(task.data, task.y, weight=task.weights, init_score=margins)
        booster = lightgbm.train(_parameters(case), rows, case.boosting.n_trees)
        if task.queries is not None:
            scores = booster.predict(near_zero_as_zero(task.queries), raw_score=True) + (base or 0)
    # Its own initial scores are in the first round's leaves, and the given ones nowhere.
    start = base or _best_start(case)
    trees = read_trees(read_text(booster)[1], {}, () if base else start)
    trees += [NO_SPLIT] * (case.boosting.n_trees * case.K - len(trees))
    conventions = Conventions(
        float32_scores=True,
        threshold_anywhere=True,
        zero_gain_optional=True,
        weightless_rows_count=True,
        any_missing_side=case.options.missing,
    )
    return Trained(trees, start, scores, conventions)


def _parameters(case: BoosterCase) -> dict[str, Foreign]:
    n = case.task.n_rows + 2  # more than there can be bins
    parameters = case.keywords(PARAMETERS, case.K / max(case.K - 1, 1))
    # No more leaves than could be needed, since each gets a histogram before growth starts.
    n_distinct = len(np.unique(case.task.data, axis=0)) if case.task.has_table else 1
    parameters["num_leaves"] = min(parameters["num_leaves"], n_distinct + 1, MOST_LEAVES)
    # It insists on some limit to a child. The one on rows is an estimate, unless all h are equal.
    parameters["min_sum_hessian_in_leaf"] = max(parameters["min_sum_hessian_in_leaf"], 1e-14)
    is_estimate = case.loss.has_classes or case.task.weights is not None
    if is_estimate and parameters["min_data_in_leaf"] == 1:
        parameters["min_data_in_leaf"] = 0
    return parameters | {
        "objective": OBJECTIVES[case.loss.name][0],
        "num_class": case.K,
        "boost_from_average": not case.is_tree,
        "max_bin": n + 1,
        "min_data_in_bin": 1,
        "bin_construct_sample_cnt": n,
        "feature_pre_filter": False,
        "enable_bundle": False,
        "num_threads": 1,
        "verbose": -1,
    }


def _best_start(case: BoosterCase) -> list[float]:
    """Invalid rows that it has accepted may have none."""
    task = case.task
    try:
        dataset = read_dataset(read_frame(task.data), task.y, task.weights, case.options)
    except InputError:
        return [0.0] * case.K
    return best_start(case.loss, dataset)
