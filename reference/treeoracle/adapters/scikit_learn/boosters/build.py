"""The cases of boosters, where one of scikit-learn's two is the rules' own.

That takes `l2` 0. GradientBoosting chooses its splits without hessians, so it has only the squared
loss. HistGradientBoosting has the others, and missing values, while each value has its own bin.
"""

import importlib
from dataclasses import replace

import numpy as np

from ....exact.arrays import Floats
from ....formats.values import Json
from ....model.claims import nothing
from ....model.tree import Tree
from ...boosting.build import BoosterCase
from ...export import Foreign
from ...tasks import Task, lacks, rejections
from .. import samples
from . import gradient_boosting, histograms

ensemble = importlib.import_module("sklearn.ensemble")

MOST_BINS = 255


def answer(task: Task) -> Json:
    is_plain = task.is_regression and not task.options.get("missing")
    more = ("min_samples_leaf", "min_samples_split") if is_plain else ("min_samples_leaf",)
    case = BoosterCase(task, more)
    options, criterion = case.options, case.criterion
    lacks(
        {
            "boosters, before 1.4": not samples.STATES_SAMPLES,
            "l1 or l2 above 0": criterion.l1 or criterion.l2,
            "min_child_hessian": criterion.min_child_hessian,
            "min_gain": options.min_gain,
            "base_scores": case.boosting.base_scores,
            "negative weights, which it accepts": task.has_weight(lambda w: w < 0),
        }
    )
    model = (_plain if is_plain else _binned)(case)
    model.set_params(learning_rate=criterion.learning_rate, max_depth=options.max_depth)
    model.set_params(max_leaf_nodes=options.max_leaf_nodes, random_state=0)
    answers = {}
    with rejections(ValueError, TypeError):
        model.set_params(min_samples_leaf=options.min_samples_leaf)
        model.fit(task.data, task.y, sample_weight=task.weights)
        if task.queries is not None:
            answers["predictions"] = model.predict(task.queries).tolist()
            if not task.is_regression:
                answers["probabilities"] = model.predict_proba(task.queries).tolist()
    if is_plain:
        start, trees = gradient_boosting.initial_scores(model), gradient_boosting.trees_of(model)
        return task.reply(trees, gradient_boosting.CONVENTIONS, initial_scores=[*start], **answers)
    _lacks_light_rows(task, model)
    trees = list(map(_without_gains, histograms.trees_of(model)))
    conventions = replace(histograms.CONVENTIONS, threshold_anywhere=True)
    start = histograms.initial_scores(model)
    return task.reply(trees, conventions, initial_scores=[*start], **answers)


def _plain(case: BoosterCase) -> Foreign:
    case.task.lacks_beyond_float32()
    return ensemble.GradientBoostingRegressor(
        n_estimators=case.boosting.n_trees, min_samples_split=case.options.min_samples_split
    )


def _binned(case: BoosterCase) -> Foreign:
    task = case.task
    columns = task.data.T if isinstance(task.data, np.ndarray) and task.data.ndim == 2 else ()
    K = len(np.unique(task.y)) if case.loss.has_classes else 0
    lacks(
        {
            "softmax with two classes, or logistic with more": (
                (K > 2) != (case.loss.name == "softmax")
            ),
            "more values than bins": any(len(np.unique(x)) > MOST_BINS for x in columns),
            "values so large that it clips its edges": task.has_value(lambda x: abs(x) > 1e299),
            "a column that is all NaN, a known fault": any(np.isnan(x).all() for x in columns),
            "neighbouring floats, a known fault": any(map(_has_neighbours, columns)),
            "weights of 0, whose rows count for its limits": task.has_weight(lambda w: w == 0),
        }
    )
    kind = "Classifier" if case.loss.has_classes else "Regressor"
    model = getattr(ensemble, f"HistGradientBoosting{kind}")
    return model(max_iter=case.boosting.n_trees, early_stopping=False)


def _has_neighbours(x: Floats) -> bool:
    """Does some midpoint round up to the value above it?"""
    values = np.unique(x)
    with np.errstate(all="ignore"):
        return bool(((values[:-1] + values[1:]) / 2 == values[1:]).any())


def _lacks_light_rows(task: Task, model: Foreign) -> None:
    """Its limit on a child's hessians cannot be turned off."""
    weights = np.ones(task.n_rows) if task.weights is None else task.weights
    hessians = weights[:, None]
    if not task.is_regression:
        first = np.bincount(model.classes_.searchsorted(task.y), weights) / weights.sum()
        *later, _ = model.staged_predict_proba(task.data)
        shares = np.array([np.tile(first, (task.n_rows, 1)), *later])
        hessians = hessians * shares * (1 - shares)
    lacks({"rows whose hessians are below its limit": hessians.min() < histograms.LEAST_HESSIAN})


def _without_gains(tree: Tree) -> Tree:
    """That of a root lacks the root's own term."""
    assert tree.claims is not None
    return replace(tree, claims=replace(tree.claims, gain=nothing(np.float64)))
