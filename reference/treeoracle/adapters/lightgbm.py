"""One tree of LightGBM with a bin for every value, from a Booster or its scikit-learn wrapper."""

import importlib
import re
from collections.abc import Mapping
from dataclasses import replace

import numpy as np

from ..formats.frames import read_frame
from ..formats.values import Json
from ..model.claims import Claims, Stated
from ..model.conventions import Conventions
from ..model.dataset import Schema
from ..model.shape import Shape
from ..model.tree import Tree
from ..spec.arrays import Floats, Ints
from . import boosting
from .export import Arguments, Export, Foreign, Unsupported, expect_total, refuse, stated_tree
from .tasks import Task, lacks, rejections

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
CONVENTIONS = Conventions(threshold_anywhere=True, zero_gain_optional=True)
CHILDREN = ("left_child", "right_child")  # leaf i is written as ~i
MOST_LEAVES = 131_072
# The library adds 1e-15 to the weights that it divides by, so its values are a little off.
BLUR = 1e-13


def export(model: Foreign, arguments: Arguments) -> Export:
    booster = _booster(model)
    fields, parameters = _read(booster)
    reasons = {
        "several boosting rounds or trees (grow one)": booster.num_trees() > 1,
        "categorical features": re.search(r"(^| )-?\d", fields["feature_infos"]),
    }
    refuse(reasons | boosting.departures(parameters, PLAIN))
    names = _feature_names(booster, arguments.X)
    dataset = arguments.dataset(names)
    boosting.expect_two_classes(dataset)
    _refuse_limits(parameters, dataset.weights)
    _refuse_binning(dataset.data, parameters)
    tree = _tree(fields)
    expect_total(tree, dataset.weights)
    depth, leaf = int(parameters["max_depth"]), int(parameters["min_data_in_leaf"])
    options = {"max_depth": depth if depth > 0 else None, "min_samples_leaf": max(leaf, 1)}
    conventions = replace(CONVENTIONS, pruned=fields["num_leaves"] == parameters["num_leaves"])
    schema = Schema((0, 1), {}, booster.num_feature(), names)
    return Export(arguments.model([tree], options, conventions, schema), dataset)


def _booster(model: Foreign) -> Foreign:
    name = type(model).__name__
    if isinstance(model, lightgbm.LGBMModel):
        refuse({f"an unfitted {name}": not model.__sklearn_is_fitted__()})
        model = model.booster_
    if not isinstance(model, lightgbm.Booster):
        raise Unsupported(f"cannot judge LightGBM's {name}: pass a Booster or an LGBMRegressor")
    refuse({"an unfitted Booster": not model.num_trees()})
    return model


def _read(booster: Foreign) -> tuple[dict[str, str], dict[str, str]]:
    """The model's fields and parameters, from its text, which is flat where its JSON is nested."""
    model, _, parameters = booster.model_to_string().partition("\nend of trees")
    settings = dict(re.findall(r"^\[(\w+): (.*)\]$", parameters, re.MULTILINE))
    refuse({"a model that does not record its parameters": not settings})
    return dict(re.findall(r"^(\w+)=(.*)$", model, re.MULTILINE)), settings


def _feature_names(booster: Foreign, X: Foreign) -> tuple[str, ...] | None:
    """The library invents names where there are none, and writes _ for each space."""
    names = booster.feature_name()
    if names == [f"Column_{j}" for j in range(len(names))]:
        return None
    given = {name.replace(" ", "_"): name for name in read_frame(X).names or ()}
    return tuple(given.get(name, name) for name in names)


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


def _tree(fields: Mapping[str, str], K: int = 2) -> Tree:
    """The splits keep their numbers, and the leaves follow them."""
    values, totals = _leaves(fields)
    n_splits, keys = len(values) - 1, ("split_feature", "threshold", *CHILDREN)
    feature, threshold, *pair = (
        np.pad(np.array(fields[k].split(), float), (0, len(values))) for k in keys
    )
    children = np.column_stack(pair).astype(np.int64)
    children = np.where(children >= 0, children, n_splits + ~children)
    shape = Shape.binary(np.arange(len(feature)) < n_splits, feature, threshold, children)
    leaves = shape.is_leaf.nonzero()[0]
    claims = Claims(probabilities=[Stated(leaves, boosting.shares(_unblur(values, totals), K))])
    count = Stated(np.append(0, leaves), np.append(totals.sum(), totals))
    return stated_tree(shape, replace(claims, count=count) if n_splits else claims)


def _leaves(fields: Mapping[str, str]) -> tuple[Floats, Floats]:
    """Their values and their weights. A lone root states no weight."""
    values, totals = (np.array(fields[key].split(), float) for key in ("leaf_value", "leaf_weight"))
    return values, np.rint(totals) if len(values) > 1 else np.zeros(1)


def _unblur(values: Floats, totals: Floats) -> Floats:
    shares = np.rint(values * totals) / np.maximum(totals, 1)
    return np.where(abs(values - shares) < BLUR, shares, values)


def answer(task: Task) -> Json:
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
    leaves = _leaves(fields)
    unblurred = dict(zip(leaves[0].tolist(), _unblur(*leaves).tolist(), strict=True))
    shares = boosting.shares(np.array([unblurred.get(value, value) for value in values]), K)
    return task.reply([_tree(fields, K)], CONVENTIONS, probabilities=shares.tolist())


def _plain_cart(task: Task, distinct_rows: int) -> Json:
    task.allow(["gini"], ["max_depth", "min_samples_leaf"])
    options, weighted = task.checked_options(), task.weights is not None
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
