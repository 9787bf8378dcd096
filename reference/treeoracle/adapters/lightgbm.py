"""One tree of LightGBM with a bin for every value, from a Booster or its scikit-learn wrapper."""

import importlib
import re
from collections.abc import Mapping
from dataclasses import replace
from functools import partial

import numpy as np

from ..formats.frames import read_frame
from ..formats.values import Json
from ..model.claims import Answers, Claims, Stated
from ..model.conventions import Conventions, Grants, to_float32
from ..model.dataset import Schema
from ..model.shape import Shape
from ..model.tree import Tree
from ..spec.arrays import Floats, Ints
from . import boosting
from .export import Arguments, Export, Foreign, Unsupported, expect_total, refuse, stated_tree
from .probes import with_answers
from .tasks import Task, lacks, rejections

lightgbm = importlib.import_module("lightgbm")

VERSIONS = "4.0", "5"
GRANTS: Grants = {}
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
CONVENTIONS = Conventions(
    threshold_anywhere=True, zero_gain_optional=True, weightless_rows_count=True
)
CHILDREN = ("left_child", "right_child")  # leaf i is written as ~i
MOST_LEAVES = 131_072
# The library adds 1e-15 to the weights that it divides by, so its values are a little off.
BLUR = 1e-12
ZERO = float(np.float32(1e-35))  # it reads a value this near to 0 as 0


def export(model: Foreign, arguments: Arguments) -> Export:
    booster = _booster(model)
    fields, parameters = _read(booster)
    reasons = {
        "several boosting rounds or trees (grow one)": booster.num_trees() > 1,
        "categorical features": (
            re.search(r"(^| )-?\d", fields["feature_infos"]) or booster.pandas_categorical
        ),
    }
    refuse(reasons | boosting.departures(parameters, PLAIN))
    names = _feature_names(booster, arguments.X)
    dataset = arguments.dataset(names)
    boosting.expect_two_classes(dataset)
    _refuse_limits(parameters, dataset.weights)
    _refuse_rounding(arguments, dataset.data)
    _refuse_binning(dataset.data, parameters)
    tree = _tree(fields)
    expect_total(tree, dataset.weights)
    depth, leaf = int(parameters["max_depth"]), int(parameters["min_data_in_leaf"])
    options = {"max_depth": depth if depth > 0 else None, "min_samples_leaf": max(leaf, 1)}
    options["max_leaf_nodes"] = int(parameters["num_leaves"])
    schema = Schema((0, 1), {}, booster.num_feature(), names)
    whole = arguments.model([tree], options, CONVENTIONS, schema)
    return Export(with_answers(whole, dataset.data, partial(_answers, model, fields)), dataset)


def _answers(model: Foreign, fields: Mapping[str, str], queries: Floats, K: int = 2) -> Answers:
    queries = np.where(abs(queries) <= ZERO, 0.0, queries)
    leaves = np.ravel(model.predict(queries, pred_leaf=True)).astype(np.int64)
    classifies = hasattr(model, "predict_proba")
    values = model.predict_proba(queries)[:, 1] if classifies else model.predict(queries)
    _, totals = _leaves(fields)
    shares = boosting.shares(_unblur(values, totals.take(leaves, mode="clip")), K)
    return Answers(queries, probabilities=shares, leaves=leaves[:, None] + len(totals) - 1)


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
    lightest, leaf = int(weights[weights > 0].min()), int(parameters["min_data_in_leaf"])
    estimated = "min_data_in_leaf on rows of unequal weight, which LightGBM only estimates"
    refuse(
        {
            f"{estimated} (set min_data_in_leaf=0)": leaf and np.ptp(weights),
            "a least weight per leaf (set min_sum_hessian_in_leaf below any row's weight)": (
                float(parameters["min_sum_hessian_in_leaf"]) >= lightest * max(leaf, 1)
            ),
        }
    )


def _refuse_rounding(arguments: Arguments, data: Floats) -> None:
    """It reads a table by its columns' types, and any other array as float32 or float64."""
    X = arguments.X
    if not hasattr(X, "columns") and not isinstance(X, Mapping):
        dtype = X.dtype if arguments.is_sparse else np.asarray(X).dtype
        rounded = dtype != np.float64 and (to_float32(data) != data).any()
        refuse({"integers that LightGBM rounds to float32 (train on X.astype(float))": rounded})


def _refuse_binning(data: Floats, parameters: Mapping[str, str]) -> None:
    """Have the library bin the data again. It keeps one bin for 0, whether that occurs or not."""
    settings = {name: parameters[name] for name in BINNING + BINNING_CONTEXT if parameters[name]}
    binned = lightgbm.Dataset(data, params=settings | {"feature_pre_filter": False})
    binned.construct()
    for j, column in enumerate(data.T):
        values = np.unique(column)
        with np.errstate(over="ignore"):
            edges = np.nextafter((values[:-1] + values[1:]) / 2, np.inf)
        # An edge that misses its gap leaves one bin empty, and two values in another.
        missed = (edges < values[:-1]) | (edges >= values[1:])
        too_few = len(values) > 1 and binned.feature_num_bin(j) <= np.count_nonzero(values)
        if too_few or missed.any():
            raise Unsupported(
                "cannot judge binning that drops candidates: set min_data_in_bin=1 and raise "
                "max_bin; values share a bin anyway if they are two floats apart or less, within "
                "1e-35 of 0, or so large that their sum overflows"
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
    sizes = np.array(f"{fields['internal_count']} {fields['leaf_count']}".split(), float)
    counted = replace(claims, count=count, n_rows=Stated(np.arange(len(sizes)), sizes))
    return stated_tree(shape, counted if n_splits else claims)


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
        if task.queries is not None:
            booster.predict(task.queries)  # for it to refuse, if it will
    fields, settings = _read(booster)
    if is_table:
        _refuse_binning(task.data, settings)
    K, answers = boosting.n_classes(task), {}
    if task.queries is not None:
        shares = _answers(booster, fields, task.queries, K).probabilities
        answers["probabilities"] = np.asarray(shares).tolist()
    return task.reply([_tree(fields, K)], CONVENTIONS, **answers)


def _plain_cart(task: Task, distinct_rows: int) -> Json:
    task.allow(["gini"], ["max_depth", "min_samples_leaf"])
    options, weighted = task.checked_options(), task.weights is not None
    boosting.lacks_in_boosters(task)
    lacks({"infinities, which it accepts": task.has_value(np.isinf)})
    lacks({"min_samples_leaf on weighted rows": options.min_samples_leaf > 1 and weighted})
    n = task.n_rows + 2  # more than there can be bins, or levels
    parameters = {"objective": "regression", "learning_rate": 1, "boost_from_average": False}
    parameters |= {"min_data_in_bin": 1, "max_bin": n, "bin_construct_sample_cnt": n}
    parameters |= {"feature_pre_filter": False, "enable_bundle": False, "num_threads": 1}
    parameters |= {"min_data_in_leaf": 0 if weighted else min(options.min_samples_leaf, n)}
    parameters |= {"max_depth": min(options.max_depth or n, n), "verbose": -1}
    # No more leaves than could be needed, since each gets a histogram before growth starts.
    return parameters | {"num_leaves": min(distinct_rows + 1, MOST_LEAVES)}
