"""YDF's hyperparameters as options. A model records none of them."""

import math

import numpy as np

from ...formats.values import Json, amount, refuse_unknown, whole
from ...model.conventions import Conventions
from ..export import NEGLIGIBLE, Foreign, refuse
from ..parameters import Parameters

CRITERIA = {"CLASSIFICATION": "entropy", "REGRESSION": "squared_error"}
PARAMETERS = Parameters(
    names={
        "n_trees": "num_trees",
        "bootstrap": "bootstrap_training_dataset",
        "max_features": "num_candidate_attributes",
        "seed": "random_seed",
    },
    plain={
        "splits on whether a value is missing": {"allow_na_conditions": False},
        "other subsets": {"categorical_algorithm": "CART"},
        "honest trees": {"honest": False},
        "another imputation": {"missing_value_policy": "GLOBAL_IMPUTATION"},
        "oblique splits": {"split_axis": "AXIS_ALIGNED"},
        "other samples": {
            "sampling_with_replacement": True,
            "adapt_bootstrap_size_ratio_for_maximum_training_duration": False,
        },
    },
)
DEFAULT_LEAVES = 31


def settings_of(model: Foreign, stated: Json, cart: Json, forest: Json) -> Json:
    """Those stated, and else one learner's defaults. Only a forest's have `num_trees`."""
    refuse_unknown(stated, {**cart, **forest}, "hyperparameter")
    refuse(PARAMETERS.departures(stated))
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
    tried = number(settings, "num_candidate_attributes")
    key = "num_candidate_attributes_ratio"
    if settings[key] not in (None, -1):
        tried = math.ceil(np.float32(amount(key, settings[key])) * np.float32(D))
    if tried == 0:
        tried = math.ceil(math.sqrt(D) if criterion == "entropy" else D / 3)
    return tried if 0 < tried < D else "all"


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
