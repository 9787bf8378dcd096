"""YDF's hyperparameters as options. A model records none of them."""

import importlib
import math

import numpy as np

from ...formats.values import Json, amount, refuse_unknown, whole
from ...model.conventions import Conventions
from ..export import NEGLIGIBLE, Foreign, refuse

ydf = importlib.import_module("ydf")

CRITERIA = {"CLASSIFICATION": "entropy", "REGRESSION": "squared_error"}
REQUIRED = {
    "allow_na_conditions": False,
    "categorical_algorithm": "CART",
    "honest": False,
    "missing_value_policy": "GLOBAL_IMPUTATION",
    "split_axis": "AXIS_ALIGNED",
    "sampling_with_replacement": True,
    "adapt_bootstrap_size_ratio_for_maximum_training_duration": False,
}
DEFAULT_LEAVES = 31


def settings_of(model: Foreign, stated: Json) -> Json:
    """Those stated, and else the defaults. Only a forest's have `num_trees`."""
    cart = ydf.CartLearner(label="y").hyperparameters
    forest = ydf.RandomForestLearner(label="y").hyperparameters
    refuse_unknown(stated, cart | forest, "hyperparameter")
    unlike = {key: due for key, due in REQUIRED.items() if stated.get(key, due) != due}
    refuse({f"{key}={stated[key]}, in place of {due}": True for key, due in unlike.items()})
    # CART gives a forest of one tree that answers with probabilities.
    is_cart = model.num_trees() == 1 and not model.winner_takes_all() and "num_trees" not in stated
    return {**(cart if is_cart else forest), **stated}


def number(settings: Json, key: str) -> int:
    return whole(key, settings[key], -(2**63))


def options_of(model: Foreign, settings: Json) -> dict[str, object]:
    criterion = CRITERIA[model.task().name]
    options: dict[str, object] = {"criterion": criterion, "nominal_splits": "subset"}
    options["max_features"] = _features_to_try(settings, criterion, len(model.input_features()))
    if settings["in_split_min_examples_check"]:
        options["min_samples_leaf"] = max(1, number(settings, "min_examples"))
    else:
        options["min_samples_split"] = max(2, number(settings, "min_examples"))
    is_best_first = settings["growing_strategy"] != "LOCAL"
    if (depth := number(settings, "max_depth")) >= 0:
        options["max_depth"] = depth if is_best_first else max(0, depth - 1)  # the root is at 1
    leaves = number(settings, "max_num_nodes") if settings["max_num_nodes"] else DEFAULT_LEAVES
    if is_best_first and leaves > 0:
        reason = "best-first growth with weights, since it ranks the leaves by their rows"
        refuse({reason: model._model.weighted_training()})
        options["max_leaf_nodes"] = leaves
    if "num_trees" in settings:
        options["n_trees"] = model.num_trees()
        options["bootstrap"] = settings["bootstrap_training_dataset"]
    return options


def _features_to_try(settings: Json, criterion: str, D: int) -> int | str:
    tried, key = number(settings, "num_candidate_attributes"), "num_candidate_attributes_ratio"
    if settings[key] not in (None, -1):
        tried = math.ceil(np.float32(amount(key, settings[key])) * np.float32(D))
    if tried == 0:
        tried = math.ceil(math.sqrt(D) if criterion == "entropy" else D / 3)
    # Its loop over the features runs while the number left to try is 0 or more.
    return tried + 1 if 0 < tried < D - 1 else "all"


def conventions_of(has_categories: bool, sums_round: bool) -> Conventions:
    return Conventions(
        less_than=True,
        float32_inputs=True,
        float32_thresholds=True,
        float32_scores=True,
        zero_gain_optional=True,
        any_tied_vote=True,
        ordered_subsets=has_categories,
        cancellation=NEGLIGIBLE * sums_round,
    )
