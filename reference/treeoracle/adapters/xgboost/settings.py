"""XGBoost's parameters, as our options and a dialect, or as reasons to refuse."""

import importlib
import math
from collections.abc import Mapping, Sequence
from functools import partial

import numpy as np

from ...model.dataset import Dataset
from ...model.dialect import Dialect
from ...model.model import Model
from ...spec.boosting.ensemble import Boosting
from ...spec.criteria.second_order import SecondOrder
from ..boosting import reading as boosting
from ..boosting.categories import Rows
from ..export import Arguments, refuse, row_weights
from .candidates import Subsets
from .parameters import PARAMETERS

xgboost = importlib.import_module("xgboost")

OBJECTIVES = {
    "reg:squarederror": "squared",
    **dict.fromkeys(("binary:logistic", "reg:logistic"), "logistic"),
    **dict.fromkeys(("multi:softprob", "multi:softmax"), "softmax"),
}
HIST, EXACT = "grow_quantile_histmaker", "grow_colmaker,prune"
DEFAULTS = {"eta": 0.3, "alpha": 0, "lambda": 1, "gamma": 0, "min_child_weight": 1, "max_depth": 6}


def refuse_settings(parameters: Mapping[str, str], arguments: Arguments) -> None:
    if parameters["booster"] == "gblinear":  # which has few of the parameters
        refuse(PARAMETERS.departures(parameters))
    # Training gives a Booster a metric. Loading leaves it none, and the default parameters.
    is_plain = all(
        math.isclose(number(parameters, k), v, rel_tol=1e-6) for k, v in DEFAULTS.items()
    )
    is_lost = is_plain and parameters["n_metrics"] == "0" and not arguments.options
    reasons = {
        f"the objective {parameters['objective']}": parameters["objective"] not in OBJECTIVES,
        "approx, a GPU or another updater (set tree_method to hist or exact, on the CPU)": (
            parameters["updater"] not in (HIST, EXACT)
        ),
        "a saved model, which has lost its parameters (pass at least learning_rate in options=)": (
            is_lost and parameters["disable_default_eval_metric"] == "0"
        ),
    }
    refuse(reasons | PARAMETERS.departures(parameters))


def number(parameters: Mapping[str, str], name: str) -> float:
    """The shortest decimal that gives its float32, which is what the user wrote."""
    return float(str(np.float32(parameters.get(name, 1))))


def options_of(parameters: Mapping[str, str], loss: str, n_rounds: int) -> dict[str, object]:
    leaves = int(parameters["max_leaves"]) if parameters["updater"] == HIST else 0
    options: dict[str, object] = {
        key: number(parameters, own) for key, own in PARAMETERS.names.items()
    }
    del options["max_depth"], options["max_leaf_nodes"]
    options |= {"loss": loss, "n_rounds": n_rounds, "missing": True}
    return options | boosting.limits(int(parameters["max_depth"]), leaves)


def base_scores(
    parameters: Mapping[str, str], loss: str, start: Sequence[float], dataset: Dataset
) -> Sequence[float] | None:
    """Those that it should have started from, where they are not the best ones."""
    release = boosting.release(xgboost)
    if parameters.get("boost_from_average") != "1" or release < (
        (3, 1) if len(start) > 1 else (2,)
    ):
        return start
    if loss == "logistic" and (release < (3,) or number(parameters, "scale_pos_weight") != 1):
        # One Newton step from 0.
        return [4 * np.average(dataset.labels, weights=row_weights(dataset)) - 2]
    return None


def dialect_of(parameters: Mapping[str, str], model: Model, rows: Rows) -> Dialect:
    criterion, ensemble = model.options.criterion, model.options.ensemble
    assert isinstance(criterion, SecondOrder) and isinstance(ensemble, Boosting)
    limits = (int(parameters[key]) for key in ("max_cat_to_onehot", "max_cat_threshold"))
    return Dialect(
        "xgboost",
        hessian_factor=2 if ensemble.loss.name == "softmax" else 1,
        least_hessian=1e-16 * ensemble.has_classes,
        adds_in_float32=True,
        level_by_level=parameters["grow_policy"] == "depthwise",
        prunes_upwards=parameters["updater"] == EXACT and bool(model.options.min_gain),
        lone_root=partial(_lone_root, criterion.min_child_hessian),
        partitions=Subsets(rows.codes, criterion, *limits),
    )


def _lone_root(least: float, t: int, H: float, value: float) -> float:
    return value if least <= H else 0.0
