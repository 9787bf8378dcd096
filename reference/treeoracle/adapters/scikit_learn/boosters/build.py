"""The cases of boosters, where one of scikit-learn's two is the rules' own.

That takes `l2` 0. GradientBoosting chooses its splits without hessians, so it has only the squared
loss. HistGradientBoosting has the others, and missing values, while each value has its own bin.
"""

import importlib
from dataclasses import replace

import numpy as np

from ....formats.values import Json
from ...boosting.build import BoosterCase
from ...export import Foreign
from ...tasks import Task, lacks
from .. import answers, samples
from ..parameters import GRADIENT_BOOSTING, HISTOGRAM_BOOSTING
from . import gradient_boosting, histograms

ensemble = importlib.import_module("sklearn.ensemble")

MOST_BINS = 255


def answer(task: Task) -> Json:
    is_plain = task.is_regression and not task.options.get("missing")
    case = BoosterCase(task, ["min_samples_leaf", *["min_samples_split"] * bool(is_plain)])
    criterion = case.criterion
    lacks(
        {
            "boosters, before 1.4": not samples.STATES_SAMPLES,
            "l1 or l2 above 0": criterion.l1 or criterion.l2,
            "min_child_hessian": criterion.min_child_hessian,
            "min_gain": case.options.min_gain,
            "base_scores": case.boosting.base_scores,
            "negative weights, which it accepts": task.has_weight(lambda w: w < 0),
        }
    )
    values = {**vars(case.options), **vars(criterion), "n_rounds": case.boosting.n_trees}
    task.lacks_input(takes_infinities=not is_plain, is_float32=bool(is_plain))
    if is_plain:
        model = ensemble.GradientBoostingRegressor(**GRADIENT_BOOSTING.keywords(values))
    else:
        model = _binned(case).set_params(**HISTOGRAM_BOOSTING.keywords(values))
    said = answers.to_task(model.set_params(random_state=0), task)
    kind = gradient_boosting if is_plain else histograms
    conventions = replace(kind.CONVENTIONS, threshold_anywhere=not is_plain)
    start = [*kind.initial_scores(model)]
    return task.reply(kind.trees_of(model), conventions, initial_scores=start, **said)


def _binned(case: BoosterCase) -> Foreign:
    task = case.task
    columns = task.data.T if task.has_table else ()
    K = len(np.unique(task.y)) if case.loss.has_classes else 0
    lacks(
        {
            "softmax with two classes, or logistic with more": (
                (K > 2) != (case.loss.name == "softmax")
            ),
            "more values than bins": any(len(np.unique(x)) > MOST_BINS for x in columns),
        }
    )
    kind = "Classifier" if case.loss.has_classes else "Regressor"
    return getattr(ensemble, f"HistGradientBoosting{kind}")(early_stopping=False)
