"""XGBoost's `hist` and `exact` methods, from a Booster or its scikit-learn wrapper."""

import importlib
import math
from collections.abc import Mapping, Sequence
from dataclasses import replace
from functools import partial

import numpy as np

from ..formats.options import read_options
from ..model.claims import Answers, Restated
from ..model.dataset import Dataset, Schema
from ..model.dialect import Dialect
from ..model.model import Model
from ..model.shape import Kind
from ..spec.arrays import Floats, Ints
from ..spec.boosting.ensemble import Boosting
from ..spec.boosting.losses import LOSSES
from ..spec.criteria.second_order import SecondOrder
from . import boosting
from .boosting_categories import Rows, read_rows
from .export import (
    Arguments,
    Export,
    Foreign,
    Unsupported,
    expect_labels,
    refuse,
    row_weights,
    y_of,
)
from .probes import with_answers
from .xgboost_build import GRANTS, answer
from .xgboost_splits import Subsets, bin_edges, listed_values
from .xgboost_trees import (
    CONVENTIONS,
    LEAST_LOSS_CHANGE,
    initial_scores,
    numbers_of,
    parameters_of,
    read_tree,
    stored,
)

__all__ = ["GRANTS", "VERSIONS", "answer", "export"]

xgboost = importlib.import_module("xgboost")

VERSIONS = "1.7", "4"
OBJECTIVES = {
    "reg:squarederror": "squared",
    **dict.fromkeys(("binary:logistic", "reg:logistic"), "logistic"),
    **dict.fromkeys(("multi:softprob", "multi:softmax"), "softmax"),
}
HIST, EXACT = "grow_quantile_histmaker", "grow_colmaker,prune"
PLAIN: boosting.Settings = {
    "other boosters, such as dart": {"booster": "gbtree"},
    "several trees in a round": {"num_parallel_tree": 1},
    "multi-output models": {"num_target": 1, "multi_strategy": "one_output_per_tree"},
    "clipped steps": {"max_delta_step": 0},
    "row sampling": {"subsample": 1},
    "column sampling": {f"colsample_by{unit}": 1 for unit in ("tree", "level", "node")},
    "monotonic constraints": {"monotone_constraints": ""},
    "interaction constraints": {"interaction_constraints": ""},
    "a fixed side for missing values": {"default_direction": "learn"},
}
OPTIONS = {"learning_rate": "eta", "l1": "alpha", "l2": "lambda", "min_gain": "gamma"}
OPTIONS |= {"min_child_hessian": "min_child_weight"}
DEFAULTS = {"eta": 0.3, "alpha": 0, "lambda": 1, "gamma": 0, "min_child_weight": 1, "max_depth": 6}
OTHER_BINS = (
    "pass the same rows in the same order, with their weights as weights=, and see that the "
    "model's tree_method and max_bin are those that it was trained with"
)


def export(model: Foreign, arguments: Arguments) -> Export:
    booster = _booster(model)
    parameters = parameters_of(booster)
    _refuse_settings(parameters, arguments)
    loss, contents = OBJECTIVES[parameters["objective"]], stored(booster)
    names, D = tuple(booster.feature_names or ()) or None, booster.num_features()
    frame = boosting.frame_of(_dense(arguments.X) if arguments.is_sparse else arguments.X, names, D)
    nominal = [j for j, kind in enumerate(booster.feature_types or ()) if kind == "c"]
    listed = listed_values(contents, arguments.X, frame)
    rows = read_rows(frame, arguments, read_options({"loss": loss}), nominal, listed)
    dataset, start = boosting.in_float32(rows.dataset), initial_scores(parameters, loss)
    if loss != "squared":
        expect_labels(dataset, max(len(start), 2), "labels that are not the numbers of classes")
    scale = np.where(y_of(dataset) == 1, _number(parameters, "scale_pos_weight"), 1)
    dataset = boosting.with_weights(dataset, row_weights(dataset) * scale)

    options = _options(parameters, loss, len(contents["trees"]) // len(start))
    options["base_scores"] = _base_scores(parameters, loss, start, dataset)
    if parameters["updater"] == HIST:
        options["bin_edges"] = bin_edges(
            rows, int(parameters["max_bin"]), arguments.weights is not None
        )
    trees = [read_tree(arrays, rows.codes) for arrays in contents["trees"]]
    conventions = replace(
        CONVENTIONS,
        any_missing_side=True,
        least_gain=LEAST_LOSS_CHANGE,
        weightless_rows_count=not dataset.weights.all(),
    )
    schema = Schema(dataset.schema.classes, rows.categories, D, names)
    whole = arguments.model(trees, options, conventions, schema)
    whole = replace(whole, initial_scores=start, dialect=_dialect(parameters, whole, rows))
    _refuse_other_training(whole, dataset, contents["trees"][0]["base_weights"][0], parameters)
    whole = _with_rounds(whole, model, booster)
    numbers = [numbers_of(arrays) for arrays in contents["trees"]]
    whole = with_answers(whole, dataset.data, partial(_answers, model, whole, rows, numbers))
    limit = min(LEAST_LOSS_CHANGE, boosting.MOST_LOST * _error(dataset))
    return Export(whole, dataset, limits={"least_gain": limit})


def _booster(model: Foreign) -> Foreign:
    name = type(model).__name__
    if isinstance(model, xgboost.XGBModel):
        refuse({f"an unfitted {name}": not model.__sklearn_is_fitted__()})
        refuse(
            {
                "another mark for missing values (leave missing at NaN)": not math.isnan(
                    model.missing
                )
            }
        )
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


def _refuse_settings(parameters: Mapping[str, str], arguments: Arguments) -> None:
    refuse(boosting.departures(parameters, PLAIN))
    # Training gives a Booster a metric. Loading leaves it none, and the default parameters.
    is_plain = all(
        math.isclose(_number(parameters, k), v, rel_tol=1e-6) for k, v in DEFAULTS.items()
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
    refuse(reasons)


def _number(parameters: Mapping[str, str], name: str) -> float:
    """The shortest decimal that gives its float32, which is what the user wrote."""
    return float(str(np.float32(parameters.get(name, 1))))


def _dense(X: Foreign) -> Floats:
    """The library takes an absent entry of a sparse matrix for a missing value."""
    entries, dense = X.tocoo(), np.full(X.shape, np.nan)
    dense[entries.row, entries.col] = entries.data
    return dense


def _options(parameters: Mapping[str, str], loss: str, n_rounds: int) -> dict[str, object]:
    leaves = int(parameters["max_leaves"]) if parameters["updater"] == HIST else 0
    options: dict[str, object] = {key: _number(parameters, own) for key, own in OPTIONS.items()}
    options |= {"loss": loss, "n_rounds": n_rounds, "missing": True}
    return options | boosting.limits(int(parameters["max_depth"]), leaves)


def _base_scores(
    parameters: Mapping[str, str], loss: str, start: Sequence[float], dataset: Dataset
) -> Sequence[float] | None:
    """Those that it should have started from, where they are not the best ones."""
    release = boosting.release(xgboost)
    if parameters.get("boost_from_average") != "1" or release < (
        (3, 1) if len(start) > 1 else (2,)
    ):
        return start
    if loss == "logistic" and (release < (3,) or _number(parameters, "scale_pos_weight") != 1):
        # One Newton step from 0.
        return [4 * np.average(dataset.labels, weights=row_weights(dataset)) - 2]
    return None


def _dialect(parameters: Mapping[str, str], model: Model, rows: Rows) -> Dialect:
    criterion, ensemble = model.options.criterion, model.options.ensemble
    assert isinstance(criterion, SecondOrder) and isinstance(ensemble, Boosting)
    limits = (int(parameters[key]) for key in ("max_cat_to_onehot", "max_cat_threshold"))
    return Dialect(
        "xgboost",
        hessian_factor=2 if ensemble.loss is LOSSES["softmax"] else 1,
        least_hessian=1e-16 * ensemble.has_classes,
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
    weights = row_weights(dataset)
    if dataset.targets is None or not np.ptp(dataset.targets[weights > 0]):
        return float(weights.sum())
    return float(weights @ (dataset.targets - np.average(dataset.targets, weights=weights)) ** 2)


def _refuse_other_training(
    model: Model, dataset: Dataset, first_step: float, parameters: Mapping[str, str]
) -> None:
    """What the Booster does not record, but its trees give away."""
    ensemble, (shape, _) = model.options.ensemble, model.joined
    assert isinstance(ensemble, Boosting)
    # From the best initial scores, the first root has no step to take.
    weights = row_weights(dataset)
    scale = (
        math.sqrt(_error(dataset) / weights.sum()) / 64
        + 1e-5 * abs(np.array(model.initial_scores)).max()
    )
    is_off = ensemble.base_scores is None and abs(first_step) > scale
    refuse({"a base_margin, a custom objective or another model's initial scores": is_off})
    boosting.expect_weights(model, dataset)
    cuts = (shape.kind == Kind.AT_MOST.value).nonzero()[0]
    is_complete = ~np.isnan(dataset.data).any(axis=0)[shape.feature[cuts]]
    if parameters["updater"] == EXACT:  # which sends NaN left, unless a feature has any
        is_other = not shape.sends_missing_left[cuts[is_complete]].all()
        refuse({"another updater, or missing values that X lacks (leave both unset)": is_other})
    fits = []
    for j, edges in ensemble.bin_edges.items():
        thresholds, x = (
            np.unique(shape.threshold[cuts[shape.feature[cuts] == j]]),
            dataset.data[:, j],
        )
        is_inner = (np.fmin.reduce(x) <= thresholds) & (thresholds < np.fmax.reduce(x))
        fits += np.isin(thresholds[is_inner], edges).tolist()
    boosting.expect_bins(fits, OTHER_BINS)


def _with_rounds(whole: Model, model: Foreign, booster: Foreign) -> Model:
    """Only the wrapper knows how many were asked for. Training may have gone on from others."""
    if booster.attr("best_iteration") is not None:
        return replace(whole, unchecked=(boosting.EARLY_STOPPING,))
    asked, made = getattr(model, "n_estimators", None), whole.options.ensemble.n_trees
    if asked is None or made >= asked or model.callbacks:
        return whole
    fact = Restated("boosting.rounds", "the number of rounds", made, "n_estimators", asked)
    return replace(whole, restated=(fact,))


def _answers(
    model: Foreign, whole: Model, rows: Rows, numbers: Sequence[Ints], queries: Floats
) -> Answers:
    booster, coded = _booster(model), rows.coded(queries)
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
