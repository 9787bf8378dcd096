"""One tree of LightGBM with a bin for every value, from a Booster or its scikit-learn wrapper."""

import importlib
import re
from collections.abc import Mapping
from typing import Any

import numpy as np

from ..formats.tree_writer import TREE_FORMAT
from ..inputs.features import read_frame
from ..spec.node import Floats, Ints
from . import Export, boosting
from .tasks import Task, lacks, rejections
from .training import Training, Unsupported, expect_total, refuse

lightgbm = importlib.import_module("lightgbm")

PLAIN: boosting.Settings = {
    "other boosters": {"boosting": "gbdt", "linear_tree": False},
    "other objectives": {"objective": "regression", "reg_sqrt": False},
    "a start other than 0": {"boost_from_average": False},
    "shrinkage": {"learning_rate": 1},
    "regularisation": dict.fromkeys(
        ("lambda_l1", "lambda_l2", "max_delta_step", "path_smooth", "min_gain_to_split"), 0
    ),
    "feature costs": {
        "feature_contri": "",
        "cegb_penalty_split": 0,
        "cegb_penalty_feature_lazy": "",
        "cegb_penalty_feature_coupled": "",
    },
    "row sampling": {"bagging_fraction": 1, "data_sample_strategy": "bagging"},
    "feature sampling": {"feature_fraction": 1, "feature_fraction_bynode": 1},
    "random thresholds": {"extra_trees": False},
    "rounded gradients": {"use_quantized_grad": False},
    "missing values": {"zero_as_missing": False},
    "bundled features": {"enable_bundle": False},
    "forced splits or bins": {"forcedsplits_filename": "", "forcedbins_filename": ""},
    "monotonic constraints": {"monotone_constraints": ""},
    "interaction constraints": {"interaction_constraints": ""},
}
BINNING = ("max_bin", "max_bin_by_feature", "min_data_in_bin", "bin_construct_sample_cnt")
BINNING_CONTEXT = ("data_random_seed", "verbosity")  # the second stays set for the whole process
CONVENTIONS = {"threshold_anywhere": True, "zero_gain_optional": True}
CHILDREN = ("left_child", "right_child")  # leaf i is written as ~i
MOST_LEAVES = 131_072
# The library adds 1e-15 to the weights that it divides by, so its values are a little off.
BLUR = 1e-13


def export(model: Any, training: Training) -> Export:
    booster = _booster(model)
    fields, parameters = _read(booster)
    reasons = {
        "several boosting rounds or trees (grow one)": booster.num_trees() > 1,
        "categorical features": re.search(r"(^| )-?\d", fields["feature_infos"]),
    }
    refuse(reasons | boosting.departures(parameters, PLAIN))
    names = _feature_names(booster, training.X)
    dataset = training.read(names)
    boosting.expect_two_classes(dataset)
    _refuse_limits(parameters, dataset.weights)
    _refuse_binning(dataset.data, parameters)
    nodes = nodes_of(fields)
    if "count" in nodes[0]:
        expect_total(nodes[0]["count"], dataset.weights)
    depth, leaf = int(parameters["max_depth"]), int(parameters["min_data_in_leaf"])
    document = {
        "format": TREE_FORMAT,
        "options": {"max_depth": depth if depth > 0 else None, "min_samples_leaf": max(leaf, 1)},
        "conventions": CONVENTIONS | {"pruned": fields["num_leaves"] == parameters["num_leaves"]},
        "n_features": booster.num_feature(),
        "feature_names": names,
        "classes": [0, 1],
        "nodes": nodes,
    }
    return Export(document, training.X, dataset.weights)


def _booster(model: Any) -> Any:
    name = type(model).__name__
    if isinstance(model, lightgbm.LGBMModel):
        refuse({f"an unfitted {name}": not model.__sklearn_is_fitted__()})
        model = model.booster_
    if not isinstance(model, lightgbm.Booster):
        raise Unsupported(f"cannot judge LightGBM's {name}: pass a Booster or an LGBMRegressor")
    refuse({"an unfitted Booster": not model.num_trees()})
    return model


def _read(booster: Any) -> tuple[dict[str, str], dict[str, str]]:
    """The model's fields and parameters, from its text, which is flat where its JSON is nested."""
    model, _, parameters = booster.model_to_string().partition("\nend of trees")
    settings = dict(re.findall(r"^\[(\w+): (.*)\]$", parameters, re.MULTILINE))
    refuse({"a model that does not record its parameters": not settings})
    return dict(re.findall(r"^(\w+)=(.*)$", model, re.MULTILINE)), settings


def _feature_names(booster: Any, X: Any) -> list[str] | None:
    """The library invents names where there are none, and writes _ for each space."""
    names = booster.feature_name()
    if names == [f"Column_{j}" for j in range(len(names))]:
        return None
    given = {name.replace(" ", "_"): name for name in read_frame(X).names or ()}
    return [given.get(name, name) for name in names]


def _refuse_limits(parameters: Mapping[str, str], weights: Ints) -> None:
    lightest, leaf = int(weights.min()), int(parameters["min_data_in_leaf"])
    estimated = "min_data_in_leaf on rows of unequal weight, which LightGBM only estimates"
    refuse(
        {
            f"{estimated} (set min_data_in_leaf=0)": leaf and lightest < weights.max(),
            "a least weight per leaf (set min_sum_hessian_in_leaf below any row's weight)": (
                float(parameters["min_sum_hessian_in_leaf"]) >= lightest * max(leaf, 1)
            ),
        }
    )


def _refuse_binning(data: Floats, parameters: Mapping[str, str]) -> None:
    """Have the library bin the data again. It keeps one bin for 0, whether that occurs or not."""
    settings = {name: parameters[name] for name in BINNING + BINNING_CONTEXT if parameters[name]}
    binned = lightgbm.Dataset(data, params=settings | {"feature_pre_filter": False})
    binned.construct()
    for j, column in enumerate(data.T):
        values = np.unique(column)
        if len(values) > 1 and binned.feature_num_bin(j) <= np.count_nonzero(values):
            raise Unsupported(
                "cannot judge binning that drops candidates: set min_data_in_bin=1 and raise "
                "max_bin; neighbouring floats always share a bin, as do values within 1e-35 of 0"
            )


def nodes_of(fields: Mapping[str, str], K: int = 2) -> list[dict[str, Any]]:
    """The splits keep their numbers, and the leaves follow them."""
    values = [float(value) for value in fields["leaf_value"].split()]
    if len(values) == 1:  # a lone root states no weight
        return [{"probabilities": boosting.shares(values[0], K)}]
    columns = [fields[key].split() for key in ("split_feature", "threshold", *CHILDREN)]
    nodes: list[dict[str, Any]] = []
    for feature, threshold, *pair in zip(*columns, strict=True):
        children = [c if c >= 0 else len(values) - 1 + ~c for c in map(int, pair)]
        nodes.append({"feature": int(feature), "threshold": float(threshold), "children": children})
    totals = [round(float(weight)) for weight in fields["leaf_weight"].split()]
    nodes[0]["count"] = sum(totals)
    for value, total in zip(values, totals, strict=True):
        nodes.append({"count": total, "probabilities": boosting.shares(_unblur(value, total), K)})
    return nodes


def _unblur(value: float, total: int) -> float:
    share = float(np.rint(value * total)) / max(total, 1)
    return share if abs(value - share) < BLUR else value


def answer(task: Task) -> dict[str, Any]:
    is_table = isinstance(task.data, np.ndarray) and task.data.ndim == 2 and task.data.size > 0
    parameters = _plain_cart(task, len(np.unique(task.data, axis=0)) if is_table else 1)
    with rejections(lightgbm.basic.LightGBMError, ValueError, TypeError):
        rows = lightgbm.Dataset(task.data, task.labels, weight=task.weights)
        booster = lightgbm.train(parameters, rows, num_boost_round=1)
        values = [] if task.queries is None else booster.predict(task.queries).tolist()
    fields, settings = _read(booster)
    if is_table and np.isfinite(task.data).all():
        _refuse_binning(task.data, settings)
    K = boosting.n_classes(task)
    nodes = nodes_of(fields, K)
    leaves = [node["probabilities"] for node in nodes if "children" not in node]
    unblurred = dict(zip(map(float, fields["leaf_value"].split()), leaves, strict=True))
    answers = [unblurred.get(value, boosting.shares(value, K)) for value in values]
    return {"nodes": nodes, "conventions": CONVENTIONS, "probabilities": answers}


def _plain_cart(task: Task, distinct_rows: int) -> dict[str, Any]:
    task.allow(["gini"], ["max_depth", "min_samples_leaf"])
    options, weighted = task.recipe().options, task.weights is not None
    boosting.lacks_in_boosters(task)
    lacks({"min_samples_leaf on weighted rows": options.min_samples_leaf > 1 and weighted})
    n = task.n_rows + 2  # more than there can be bins, or levels
    parameters = {"objective": "regression", "learning_rate": 1, "boost_from_average": False}
    parameters |= {"min_data_in_bin": 1, "max_bin": n, "bin_construct_sample_cnt": n}
    parameters |= {"feature_pre_filter": False, "enable_bundle": False, "num_threads": 1}
    parameters |= {"min_data_in_leaf": 0 if weighted else min(options.min_samples_leaf, n)}
    parameters |= {"max_depth": min(options.max_depth or n, n), "verbose": -1}
    # No more leaves than could be needed, since each gets a histogram before growth starts.
    return parameters | {"num_leaves": min(distinct_rows + 1, MOST_LEAVES)}
