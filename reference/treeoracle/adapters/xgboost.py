"""One tree of XGBoost's exact method, from a Booster or its scikit-learn wrapper."""

import importlib
import json
import math
from collections.abc import Mapping
from functools import partial

import numpy as np

from ..formats.values import Json
from ..model.claims import Answers, Claims, Stated
from ..model.conventions import Conventions, to_float32
from ..model.dataset import Schema
from ..model.shape import Shape
from ..model.tree import Tree
from ..spec.arrays import Floats
from . import boosting
from .export import (
    Arguments,
    Export,
    Foreign,
    Unsupported,
    expect_total,
    refuse,
    rows_to_weigh,
    stated_tree,
)
from .probes import with_answers
from .tasks import Task, lacks, rejections

xgboost = importlib.import_module("xgboost")

VERSIONS = "1.7", "4"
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
GRANTS = {"least_gain": 2 * LEAST_LOSS_CHANGE}  # per row, so this is its largest
LARGEST_EXACT_COUNT = 2**24  # a node's weight is stored as a float32


def export(model: Foreign, arguments: Arguments) -> Export:
    booster = _booster(model)
    parameters = _parameters(booster)
    reasons = {
        "multi-output models": parameters["num_target"] != "1",
        "several boosting rounds or trees (grow one)": int(parameters.get("num_trees", 1)) > 1,
        "sparse input, where XGBoost takes absent entries for missing values": arguments.is_sparse,
        "categorical features": "c" in (booster.feature_types or ()),
    }
    refuse(reasons | boosting.departures(parameters, PLAIN))
    names = tuple(booster.feature_names or ()) or None
    dataset, arrays = arguments.dataset(names), _arrays(booster)
    tree = _tree(arrays)
    # A Booster forgets its updater. But only the exact one, having seen no missing value, sends
    # those left at every split.
    is_exact = np.array(arrays["default_left"])[~tree.shape.is_leaf].all()
    refuse({"another updater, or missing values (leave updater and missing unset)": not is_exact})
    boosting.expect_two_classes(dataset)
    expect_total(tree, dataset.weights)
    leaf = rows_to_weigh(float(parameters["min_child_weight"]), dataset.weights, "min_child_weight")
    refuse({"min_child_weight on rows of weight 0": leaf > 1 and not dataset.weights.all()})
    options = {"max_depth": int(parameters["max_depth"]) or None, "min_samples_leaf": leaf}
    schema, N = Schema((0, 1), {}, booster.num_features(), names), int(dataset.weights.sum())
    whole = arguments.model([tree], options, _conventions(N), schema)
    return Export(with_answers(whole, dataset.data, partial(_answers, model, booster)), dataset)


def _answers(model: Foreign, booster: Foreign, queries: Floats) -> Answers:
    rows = xgboost.DMatrix(queries, feature_names=booster.feature_names, nthread=1)
    if model is booster:
        values = booster.predict(rows)
    elif hasattr(model, "predict_proba"):
        values = model.predict_proba(queries, validate_features=False)[:, 1]
    else:
        values = model.predict(queries, validate_features=False)
    leaves = booster.predict(rows, pred_leaf=True).reshape(-1, 1).astype(np.int64)
    return Answers(queries, probabilities=boosting.shares(values.astype(float), 2), leaves=leaves)


def _booster(model: Foreign) -> Foreign:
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


def _parameters(booster: Foreign) -> dict[str, str]:
    """Every setting by its name, out of the sections of the configuration."""
    parameters: dict[str, str] = {}
    sections = [json.loads(booster.save_config())["learner"]]
    for section in sections:
        sections += [value for value in section.values() if isinstance(value, Mapping)]
        parameters |= {key: value for key, value in section.items() if isinstance(value, str)}
    return parameters


def _conventions(N: float) -> Conventions:
    return Conventions(
        less_than=True,
        float32_inputs=True,
        float32_thresholds=True,
        float32_scores=True,
        zero_gain_optional=True,
        least_gain=2 * LEAST_LOSS_CHANGE / N,
        weightless_rows_count=True,
    )


def _arrays(booster: Foreign) -> Foreign:
    [tree] = json.loads(booster.save_raw("json"))["learner"]["gradient_booster"]["model"]["trees"]
    return tree


def _tree(tree: Foreign, K: int = 2) -> Tree:
    # The numbers are printed with just enough digits for float32.
    values, totals = to_float32(np.array([tree["split_conditions"], tree["sum_hessian"]]))
    children = np.column_stack([tree["left_children"], tree["right_children"]])
    shape = Shape.binary(children[:, 0] >= 0, np.array(tree["split_indices"]), values, children)
    leaves, exact = shape.is_leaf.nonzero()[0], (totals < LARGEST_EXACT_COUNT).nonzero()[0]
    shares = Stated(leaves, boosting.shares(values[leaves], K))
    return stated_tree(shape, Claims(count=Stated(exact, totals[exact]), probabilities=[shares]))


def answer(task: Task) -> Json:
    task.allow(["gini"], ["max_depth", "min_samples_leaf"])
    options = task.checked_options()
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
    tree, shares = _tree(_arrays(booster), K), boosting.shares(np.array(values), K).tolist()
    return task.reply([tree], _conventions(max(N, 1)), probabilities=shares)
