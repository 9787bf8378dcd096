"""XGBoost's `hist` and `exact` methods, from a Booster or its scikit-learn wrapper."""

import importlib
import math
from collections.abc import Mapping, Sequence
from dataclasses import replace
from functools import partial

import numpy as np

from ...exact.arrays import Floats, Ints
from ...formats.options import read_options
from ...model.claims import Answers, Restated
from ...model.dataset import Dataset, Schema
from ...model.model import Model
from ...model.shape import Kind
from ...spec.boosting.ensemble import Boosting
from ..boosting import reading as boosting
from ..boosting.categories import Rows, read_rows
from ..export import (
    Arguments,
    Export,
    Foreign,
    Unsupported,
    expect_labels,
    refuse,
    row_weights,
    y_of,
)
from ..probes import with_answers
from . import settings
from .candidates import bin_edges, listed_values
from .parameters import CONVENTIONS, LEAST_LOSS_CHANGE
from .trees import (
    initial_scores,
    numbers_of,
    parameters_of,
    read_tree,
    stored,
)

xgboost = importlib.import_module("xgboost")

OTHER_BINS = (
    "pass the same rows in the same order, with their weights as weights=, and see that the "
    "model's tree_method and max_bin are those that it was trained with"
)


def export(model: Foreign, arguments: Arguments) -> Export:
    booster = _booster(model)
    parameters = parameters_of(booster)
    settings.refuse_settings(parameters, arguments)
    loss, contents = settings.OBJECTIVES[parameters["objective"]], stored(booster)
    names, D = tuple(booster.feature_names or ()) or None, booster.num_features()
    frame = boosting.frame_of(_dense(arguments.X) if arguments.is_sparse else arguments.X, names, D)
    nominal = [j for j, kind in enumerate(booster.feature_types or ()) if kind == "c"]
    listed = listed_values(contents, arguments.X, frame)
    rows = read_rows(frame, arguments, read_options({"loss": loss}), nominal, listed)
    dataset, start = boosting.in_float32(rows.dataset), initial_scores(parameters, loss)
    if loss != "squared":
        expect_labels(dataset, max(len(start), 2), "labels that are not the numbers of classes")
    scale = np.where(
        y_of(dataset) == 1, settings.number(parameters, "scale_pos_weight"), 1.0
    ).astype(float)
    dataset = boosting.with_weights(dataset, scale * row_weights(dataset))

    options = settings.options_of(parameters, loss, len(contents["trees"]) // len(start))
    options["base_scores"] = settings.base_scores(parameters, loss, start, dataset)
    if parameters["updater"] == settings.HIST:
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
    whole = replace(
        whole, initial_scores=start, dialect=settings.dialect_of(parameters, whole, rows)
    )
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
        is_marked = not math.isnan(model.missing)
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


def _dense(X: Foreign) -> Floats:
    """The library takes an absent entry of a sparse matrix for a missing value."""
    entries, dense = X.tocoo(), np.full(X.shape, np.nan)
    dense[entries.row, entries.col] = entries.data
    return dense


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
    is_complete = ~np.isnan(dataset.data.min(axis=0))[shape.feature[cuts]]
    if parameters["updater"] == settings.EXACT:  # which sends NaN left, unless a feature has any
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
