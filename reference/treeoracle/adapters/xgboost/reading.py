"""An XGBoost Booster, its scikit-learn wrapper or its file."""

import importlib
import math
from collections.abc import Mapping, Sequence
from dataclasses import replace
from functools import partial
from pathlib import Path

import numpy as np

from ...exact.arrays import Floats, Ints
from ...formats.files import FilePath
from ...formats.options import read_options
from ...model.claims import Answers
from ...model.dataset import Dataset, Schema
from ...model.dialect import Dialect
from ...model.model import Model
from ...model.shape import Kind
from ...spec.criteria.second_order import SecondOrder
from ..boosting import reading as boosting
from ..boosting.categories import Rows, read_rows
from ..export import (
    Arguments,
    Export,
    Foreign,
    Unsupported,
    expect_labels,
    model_with,
    refuse,
    with_weights,
)
from ..parameters import Values
from ..probes import with_answers
from .assumptions import of_missing_values, of_training
from .candidates import Subsets, bin_edges, listed_values
from .parameters import CONVENTIONS, EXACT, HIST, LEAST_LOSS_CHANGE, OBJECTIVES, PARAMETERS
from .trees import initial_scores, log_odds, numbers_of, parameters_of, read_tree, stored

xgboost = importlib.import_module("xgboost")

UPDATERS = {"auto": HIST, "hist": HIST, "exact": EXACT, "approx": None}  # by tree_method
OTHER_BINS = (
    "pass the same rows in the same order, with their weights as weights=, and state the "
    "tree_method and max_bin that it was trained with"
)
MARGIN = "a base_margin or a custom objective"


def load(path: FilePath) -> Foreign:
    """From its bytes, since the library would go by the file's name."""
    with boosting.loading(xgboost.core.XGBoostError):
        return xgboost.Booster(model_file=bytearray(Path(path).read_bytes()))


def outline(booster: Foreign) -> Model:
    """What it takes to find its columns in a table."""
    options = read_options({"loss": _loss(parameters_of(booster)), "missing": True})
    listed = listed_values(stored(booster), None)
    return Model(options, (), Schema(None, listed, booster.num_features(), _names(booster)))


def export(model: Foreign, arguments: Arguments) -> Export:
    booster = _booster(model)
    arguments, stated = arguments.apart(PARAMETERS)
    recorded = parameters_of(booster)
    # Training gives a Booster a metric. Loading leaves it none, and the default parameters.
    is_saved = recorded["n_metrics"] == recorded["disable_default_eval_metric"] == "0"
    if model is not booster:
        stated = PARAMETERS.stated(model.get_params()) | stated
    loss = _loss(recorded)
    parameters = _in_force(recorded, stated)
    contents = stored(booster)
    start = initial_scores(parameters, loss)
    rows, dataset = _rows(booster, contents, arguments, parameters, len(start))

    trees = [read_tree(arrays, rows.codes) for arrays in contents["trees"]]
    options = boosting.options_of(PARAMETERS, parameters, loss, len(trees) // len(start))
    options |= {"missing": True, "base_scores": _base_scores(parameters, start, dataset)}
    edges = {}
    if is_binned := parameters["updater"] == HIST:
        edges = bin_edges(rows, int(parameters["max_bin"]), arguments.weights is not None)
    conventions = replace(
        CONVENTIONS,
        any_missing_side=True,
        least_gain=LEAST_LOSS_CHANGE,
        weightless_rows_count=not dataset.weights.all(),
    )
    options["bin_edges"] = edges
    whole = arguments.model(trees, options, conventions, rows.schema(_names(booster)))
    whole = replace(whole, initial_scores=start, dialect=_dialect(parameters, whole, rows))

    causes = [MARGIN] * (loss != "squared" or model is booster)
    boosting.expect_weights(whole, dataset, causes + ["row sampling (subsample)"] * is_saved)
    assumed = [
        *of_training(model, whole, stated, is_saved),
        *of_missing_values(model, whole, dataset, parameters),
    ]
    if is_binned:
        whole = _with_bins(whole, edges, dataset)
    # Only the wrapper knows how many rounds were asked for.
    asked = stated.get("n_estimators", 0 if is_saved or model is booster else 100)
    stops_early = booster.attr("best_iteration") is not None
    whole = boosting.with_rounds(whole, "n_estimators", asked, stops_early, may_go_on=True)
    numbers = [numbers_of(arrays) for arrays in contents["trees"]]
    whole = with_answers(whole, dataset.data, partial(_answers, model, whole, rows, numbers))
    limit = min(LEAST_LOSS_CHANGE, boosting.MOST_LOST * _error(dataset))
    return Export(whole, dataset, limits={"least_gain": limit}, assumptions=assumed)


def _booster(model: Foreign) -> Foreign:
    name = type(model).__name__
    if isinstance(model, xgboost.XGBModel):
        refuse({f"an unfitted {name}": not model.__sklearn_is_fitted__()})
        is_marked = model.missing is None or not math.isnan(model.missing)
        refuse({"another mark for missing values (leave missing at NaN)": is_marked})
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


def _names(booster: Foreign) -> tuple[str, ...] | None:
    return tuple(booster.feature_names or ()) or None


def _loss(parameters: Values) -> str:
    return boosting.loss_named(parameters["objective"], OBJECTIVES).name


def _in_force(recorded: Values, stated: Values) -> Values:
    """What is stated of a model goes before what it records, so that its trees are held to that.

    A recorded number becomes the shortest decimal that gives its float32, as the user wrote it.
    """
    refuse(PARAMETERS.departures({**recorded, **stated}))
    parameters = {"scale_pos_weight": 1, **recorded, **stated}
    for name in parameters.keys() & PARAMETERS.fractional:
        parameters[name] = float(str(np.float32(parameters[name])))
    if stated.get("tree_method", "auto") not in ("auto", recorded["tree_method"]):
        parameters["updater"] = UPDATERS.get(stated["tree_method"])
    reason = "approx, a GPU or another updater (set tree_method to hist or exact, on the CPU)"
    refuse({reason: parameters["updater"] not in (HIST, EXACT)})
    if parameters["updater"] == EXACT:  # which ignores it
        parameters["max_leaves"] = 0
    return parameters


def _rows(
    booster: Foreign, contents: Foreign, arguments: Arguments, parameters: Values, K: int
) -> tuple[Rows, Dataset]:
    """As they are given, and with the targets and the weights that training used."""
    X = arguments.X
    loss = _loss(parameters)
    if arguments.is_sparse:  # it takes an absent entry for a missing value
        entries = X.tocoo()
        X = np.full(X.shape, np.nan)
        X[entries.row, entries.col] = entries.data
    frame = replace(arguments, X=X).frame(_names(booster), booster.num_features())
    y = np.asarray(arguments.y)
    are_shares = loss == "logistic" and y.dtype.kind == "f" and (y % 1 > 0).any()
    refuse({"fractional targets under the logistic loss": are_shares})
    nominal = [j for j, kind in enumerate(booster.feature_types or ()) if kind == "c"]
    listed = listed_values(contents, X, frame)
    rows = read_rows(frame, arguments, loss, nominal, listed)
    dataset = boosting.in_float32(rows.dataset)
    if loss != "squared":
        expect_labels(dataset, max(K, 2), "labels that are not the numbers of classes")
    scale = np.where(dataset.y == 1, parameters["scale_pos_weight"] if K == 1 else 1.0, 1.0)
    return rows, with_weights(dataset, scale * dataset.row_weights.astype(np.float64))


def _base_scores(
    parameters: Values, start: Sequence[float], dataset: Dataset
) -> Sequence[float] | None:
    """Those that it should have started from, where they are not the best ones."""
    release = boosting.release(xgboost)
    has_several = len(start) > 1
    if parameters.get("boost_from_average") != "1" or release < ((3, 1) if has_several else (2,)):
        return start
    if dataset.targets is not None:
        return None
    shares = np.bincount(dataset.labels, dataset.row_weights) / dataset.row_weights.sum()
    if not has_several and (release < (3,) or parameters["scale_pos_weight"] != 1):
        return [4 * shares[1] - 2]  # one Newton step from 0
    if shares.min() > 1e-3:  # only for a rare class does its arithmetic show
        return None
    logarithms = np.log(shares + LEAST_LOSS_CHANGE)
    return [*(logarithms - logarithms.mean() if has_several else log_odds(shares[1:])).tolist()]


def _dialect(parameters: Values, model: Model, rows: Rows) -> Dialect:
    criterion = model.options.criterion
    assert isinstance(criterion, SecondOrder)
    limits = (int(parameters[key]) for key in ("max_cat_to_onehot", "max_cat_threshold"))
    return Dialect(
        "xgboost",
        hessian_factor=2 if _loss(parameters) == "softmax" else 1,
        least_hessian=1e-16 * model.options.has_classes,
        adds_in_float32=True,
        level_by_level=parameters["grow_policy"] == "depthwise",
        prunes_upwards=parameters["updater"] == EXACT and bool(model.options.min_gain),
        lone_root=partial(_lone_root, criterion.min_child_hessian),
        partitions=Subsets(rows.codes, criterion, *limits),
    )


def _lone_root(least: float, t: int, H: float, value: float) -> float:
    return value if least <= H else 0.0


def _error(dataset: Dataset) -> float:
    """About the most that all splits of a tree can gain."""
    weights = dataset.row_weights
    if dataset.targets is None or not np.ptp(dataset.targets[weights > 0]):
        return float(weights.sum())
    return float(weights @ (dataset.targets - np.average(dataset.targets, weights=weights)) ** 2)


def _with_bins(model: Model, edges_of: Mapping[int, Floats], dataset: Dataset) -> Model:
    shape, _ = model.joined
    fits = []
    for j, edges in edges_of.items():
        cuts = np.unique(shape.threshold[(shape.kind == Kind.AT_MOST.value) & (shape.feature == j)])
        x = dataset.data[:, j]
        is_inner = (np.fmin.reduce(x) <= cuts) & (cuts < np.fmax.reduce(x))
        fits += np.isin(cuts[is_inner], edges).tolist()
    boosting.expect_bins(fits, OTHER_BINS)
    return model_with(model, gaps=[boosting.TRUSTED_BINS])


def _answers(
    model: Foreign, whole: Model, rows: Rows, numbers: Sequence[Ints], queries: Floats
) -> Answers:
    booster = _booster(model)
    coded = rows.coded(queries)
    named = {"feature_names": booster.feature_names, "feature_types": booster.feature_types}
    matrix = xgboost.DMatrix(coded, **named, enable_categorical=True, nthread=1)
    ends = booster.predict(matrix, pred_leaf=True).reshape(len(coded), -1).astype(np.int64)
    leaves = np.array([own[end] for own, end in zip(numbers, ends.T, strict=True)]).T
    if model is not booster:
        ask = getattr(model, "predict_proba", model.predict)
        rounds = (0, booster.num_boosted_rounds())
        output = ask(coded, validate_features=False, iteration_range=rounds)
    else:
        output = booster.predict(matrix)
    if output.ndim == 1 and len(whole.initial_scores or ()) > 1:  # multi:softmax gives the class
        return Answers(queries, predictions=output, leaves=leaves, in_ranks=True)
    return boosting.answers_of(whole, queries, output, leaves)
