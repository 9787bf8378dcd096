"""One tree of XGBoost's exact method, from a Booster or its scikit-learn wrapper."""

import importlib
import json
import math
from collections.abc import Mapping
from typing import Any

import numpy as np

from ..formats.tree_writer import TREE_FORMAT
from . import Export, boosting
from .tasks import Task, lacks, rejections
from .training import Training, Unsupported, expect_total, refuse, rows_to_weigh, whole_if_possible

xgboost = importlib.import_module("xgboost")

PLAIN: boosting.Settings = {
    "other boosters": {"booster": "gbtree"},
    "other objectives": {"objective": "reg:squarederror", "scale_pos_weight": 1},
    "binning": {"tree_method": "exact"},
    "a start other than 0": {"base_score": 0},
    "shrinkage": {"learning_rate": 1},
    "regularisation": {"reg_lambda": 0, "reg_alpha": 0, "gamma": 0, "max_delta_step": 0},
    "sampling": dict.fromkeys(
        ("subsample", "colsample_bytree", "colsample_bylevel", "colsample_bynode"), 1
    ),
    "a limit on leaves": {"max_leaves": 0},
    "monotonic constraints": {"monotone_constraints": ""},
    "interaction constraints": {"interaction_constraints": ""},
}
LEAST_LOSS_CHANGE = 1e-6  # kRtEps in the source: a node that gains no more is not split
LARGEST_EXACT_COUNT = 2**24  # a node's weight is stored as a float32


def export(model: Any, training: Training) -> Export:
    booster = _booster(model)
    parameters = _parameters(booster)
    reasons = {
        "multi-output models": parameters["num_target"] != "1",
        "several boosting rounds or trees (grow one)": int(parameters.get("num_trees", 1)) > 1,
        "sparse input, where XGBoost takes absent entries for missing values": training.is_sparse,
        "categorical features": "c" in (booster.feature_types or ()),
    }
    refuse(reasons | boosting.departures(parameters, PLAIN))
    names = booster.feature_names and list(booster.feature_names)
    dataset = training.read(names)
    boosting.expect_two_classes(dataset)
    nodes = nodes_of(booster)
    if "count" in nodes[0]:
        expect_total(nodes[0]["count"], dataset.weights)
    leaf = rows_to_weigh(float(parameters["min_child_weight"]), dataset.weights, "min_child_weight")
    document = {
        "format": TREE_FORMAT,
        "options": {"max_depth": int(parameters["max_depth"]) or None, "min_samples_leaf": leaf},
        "conventions": _conventions(int(dataset.weights.sum())),
        "n_features": booster.num_features(),
        "feature_names": names,
        "classes": [0, 1],
        "nodes": nodes,
    }
    return Export(document, training.X, dataset.weights)


def _booster(model: Any) -> Any:
    name = type(model).__name__
    if isinstance(model, xgboost.XGBModel):
        refuse({f"an unfitted {name}": not model.__sklearn_is_fitted__()})
        refuse({"missing values (leave missing at NaN)": not math.isnan(model.missing)})
        refuse({"a custom objective": callable(model.objective)})
        model = model.get_booster()
    if not isinstance(model, xgboost.Booster):
        raise Unsupported(f"cannot judge XGBoost's {name}: pass a Booster or an XGBRegressor")
    try:
        rounds = model.num_boosted_rounds()
    except xgboost.core.XGBoostError:  # it has seen no data
        rounds = 0
    refuse({"an unfitted Booster": not rounds})
    return model


def _parameters(booster: Any) -> dict[str, str]:
    """Every setting by its name, out of the sections of the configuration."""
    parameters: dict[str, str] = {}
    sections = [json.loads(booster.save_config())["learner"]]
    for section in sections:
        sections += [value for value in section.values() if isinstance(value, Mapping)]
        parameters |= {key: value for key, value in section.items() if isinstance(value, str)}
    return parameters


def _conventions(N: float) -> dict[str, Any]:
    names = ("less_than", "float32_inputs", "float32_thresholds", "float32_scores")
    return dict.fromkeys((*names, "zero_gain_optional"), True) | {
        "least_gain": 2 * LEAST_LOSS_CHANGE / N
    }


def nodes_of(booster: Any, K: int = 2) -> list[dict[str, Any]]:
    [tree] = json.loads(booster.save_raw("json"))["learner"]["gradient_booster"]["model"]["trees"]
    # The numbers are printed with just enough digits for float32.
    values, totals = np.array([tree["split_conditions"], tree["sum_hessian"]], np.float32).tolist()
    nodes = []
    for i, children in enumerate(zip(tree["left_children"], tree["right_children"], strict=True)):
        node = {
            "feature": tree["split_indices"][i],
            "threshold": values[i],
            "children": [*children],
        }
        if children[0] < 0:
            node = {"probabilities": boosting.shares(values[i], K)}
        if totals[i] < LARGEST_EXACT_COUNT:
            node["count"] = whole_if_possible(totals[i])
        nodes.append(node)
    return nodes


def answer(task: Task) -> dict[str, Any]:
    task.allow(["gini"], ["max_depth", "min_samples_leaf"])
    options = task.recipe().options
    boosting.lacks_in_boosters(task)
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
    reply = {"nodes": nodes_of(booster, K), "conventions": _conventions(max(N, 1))}
    return reply | {"probabilities": [boosting.shares(value, K) for value in values]}
