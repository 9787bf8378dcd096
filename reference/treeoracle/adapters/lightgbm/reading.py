"""LightGBM's `gbdt`, from a Booster or its scikit-learn wrapper."""

import importlib
from collections.abc import Mapping, Sequence
from dataclasses import replace
from functools import partial

import numpy as np

from ...exact.arrays import Floats, Mask
from ...formats.columns import is_text
from ...formats.frames import Frame, read_frame
from ...formats.options import read_options
from ...model.assembly import join_shapes
from ...model.claims import Answers
from ...model.comparisons import to_float32
from ...model.conventions import Conventions
from ...model.dataset import Dataset, Label, Schema, translate
from ...model.dialect import Dialect
from ...model.errors import InputError
from ...model.model import Model
from ...model.tree import Tree
from ...model.wording import count_of
from ...spec.boosting.losses import LOSSES
from ..boosting import reading as boosting
from ..boosting.categories import Rows, read_rows
from ..export import Arguments, Export, Foreign, Unsupported, refuse, row_weights
from ..probes import with_answers
from .candidates import Counter, Subsets, bin_edges, lost_cells, row_bins
from .parameters import PARAMETERS
from .trees import NO_SPLIT, OBJECTIVES, Fields, near_zero_as_zero, read_text, read_trees

lightgbm = importlib.import_module("lightgbm")

LOSS_OF = {objective: LOSSES[loss] for loss, objective in OBJECTIVES.items()}
OPTIONS = {"learning_rate": "learning_rate", "l1": "lambda_l1", "l2": "lambda_l2"}
OPTIONS |= {"min_gain": "min_gain_to_split", "min_child_hessian": "min_sum_hessian_in_leaf"}
PRINTED = 1e-5  # its text has six digits for gains and for the sums of inner nodes


def export(model: Foreign, arguments: Arguments) -> Export:
    booster = _booster(model)
    header, members, parameters = read_text(booster)
    objective = parameters["objective"]
    is_bagged = int(parameters["bagging_freq"]) > 0
    in_force = {k: v for k, v in parameters.items() if is_bagged or "bagging_fraction" not in k}
    reasons = {f"the objective {objective}": objective not in LOSS_OF}
    refuse(reasons | PARAMETERS.departures(in_force))
    loss, K = LOSS_OF[objective], int(header["num_tree_per_iteration"])
    names, infos = _feature_names(booster, arguments.X), header["feature_infos"].split()
    X = arguments.X.toarray() if arguments.is_sparse else arguments.X
    frame = boosting.frame_of(X, names, booster.num_feature())
    # A feature's entry is its range in brackets, "none", or the code of each of its bins.
    nominal = {j: info.split(":") for j, info in enumerate(infos) if info[0] in "-0123456789"}
    kind = read_options({"loss": loss.name})
    rows = read_rows(frame, arguments, kind, nominal, _listed_values(booster, frame))
    _refuse_rounding(arguments, rows.dataset.data)
    if loss.n_scores(n_classes := rows.dataset.schema.n_classes) != K:
        raise InputError(f"the model has {K} classes, but y has {n_classes}")

    dataset = boosting.in_float32(rows.dataset, _class_weights(model, arguments.y))
    best = boosting.best_start(loss, dataset)
    start = best if parameters["boost_from_average"] == "1" else [0.0] * K
    # Adding the start to a tree sets its shrinkage to 1.
    is_shifted = any(
        abs(s) > 1e-3 and own["shrinkage"] != "1" for s, own in zip(start, members, strict=False)
    )
    refuse({"an init_score": is_shifted})
    scaled = _with_positives_scaled(dataset, parameters) if loss.name == "logistic" else dataset
    is_best = start is best and scaled is dataset
    trees = read_trees(members, rows.codes, start)
    trees, unchecked = _with_last_round(trees, K, booster, int(parameters["num_iterations"]))

    coded = rows.coded(dataset.data)
    bins = row_bins(coded, nominal, parameters)
    if (lost := lost_cells(coded, bins, nominal)).any():
        coded[lost], scaled = 0, replace(scaled, data=np.where(lost, 0, scaled.data))
        unchecked += (f"{count_of(int(lost.sum()), 'value')} that bundling took for 0",)
    options = _options(parameters) | {"loss": loss.name, "n_rounds": len(trees) // K}
    options["base_scores"] = None if is_best else start
    options["bin_edges"] = bin_edges(coded, bins, nominal, join_shapes([t.shape for t in trees]))
    conventions = Conventions(
        float32_gradients=True,
        any_missing_side=True,
        weightless_rows_count=not scaled.weights.all(),
    )
    schema = Schema(dataset.schema.classes, rows.categories, len(infos), names)
    whole = arguments.model(trees, options, conventions, schema)
    least = whole.options.min_samples_leaf if int(parameters["min_data_in_leaf"]) else 0
    dialect = replace(
        _dialect(parameters, rows, nominal, least, bins[0] >= 0),
        hessian_factor=K / max(K - 1, 1),
        lone_root=partial(_lone_root, np.subtract(best, start).tolist()),
    )
    whole = replace(whole, initial_scores=tuple(start), dialect=dialect, unchecked=unchecked)
    boosting.expect_weights(whole, scaled)
    return Export(with_answers(whole, dataset.data, partial(_answers, model, whole, rows)), scaled)


def _booster(model: Foreign) -> Foreign:
    name = type(model).__name__
    if isinstance(model, lightgbm.LGBMModel):
        refuse({f"an unfitted {name}": not model.__sklearn_is_fitted__()})
        model = model.booster_
    if not isinstance(model, lightgbm.Booster):
        raise Unsupported(f"cannot judge LightGBM's {name}: pass a Booster or an LGBMRegressor")
    refuse({"an unfitted Booster": not model.num_trees()})
    return model


def _feature_names(booster: Foreign, X: Foreign) -> tuple[str, ...] | None:
    """The library invents names where there are none, and writes _ for each space."""
    names = booster.feature_name()
    if names == [f"Column_{j}" for j in range(len(names))]:
        return None
    given = {name.replace(" ", "_"): name for name in read_frame(X).names or ()}
    return tuple(given.get(name, name) for name in names)


def _listed_values(booster: Foreign, frame: Frame) -> dict[int, Sequence[Label]]:
    """The model has a list for each categorical column of a frame, but does not say for which."""
    lists = booster.pandas_categorical or []
    columns = [j for j, own in enumerate(frame.columns) if j in frame.categorical or is_text(own)]
    if columns and len(columns) != len(lists):
        raise InputError(
            f"the model was fitted on {len(lists)} categorical columns, but X has {len(columns)}"
        )
    return dict(zip(columns, lists, strict=False))


def _refuse_rounding(arguments: Arguments, data: Floats) -> None:
    """It reads a table by its columns' types, and any other array as float32 or float64."""
    X = arguments.X
    if not hasattr(X, "columns") and not isinstance(X, Mapping):
        dtype = X.dtype if arguments.is_sparse else np.asarray(X).dtype
        rounded = dtype != np.float64 and not np.array_equal(to_float32(data), data, True)
        refuse({"integers that LightGBM rounds to float32 (train on X.astype(float))": rounded})


def _class_weights(model: Foreign, y: Foreign) -> Floats | float:
    """The wrapper multiplies the rows' weights by them."""
    if getattr(model, "class_weight", None) is None:
        return 1.0
    weighting = importlib.import_module("sklearn.utils.class_weight")
    return np.asarray(weighting.compute_sample_weight(model.class_weight, np.ravel(y)))


def _with_positives_scaled(dataset: Dataset, parameters: Fields) -> Dataset:
    """These factors enter the gradients, but not the initial score."""
    sizes = np.bincount(dataset.labels)
    factors = sizes.max() / sizes if parameters["is_unbalance"] == "1" else np.ones(2)
    factors[1] *= float(parameters["scale_pos_weight"])
    return boosting.with_weights(dataset, row_weights(dataset) * factors[dataset.labels])


def _with_last_round(
    trees: list[Tree], K: int, booster: Foreign, asked: int
) -> tuple[list[Tree], tuple[str, ...]]:
    """A round without a split ends training, and is dropped. It is put back to be judged."""
    if booster.best_iteration > 0:
        return trees, (boosting.EARLY_STOPPING,)
    if len(trees) >= asked * K or all(len(tree.shape) == 1 for tree in trees[-K:]):
        return trees, ()
    if booster.best_iteration < 0:  # it was loaded, or trained a round at a time
        return trees, (f"why training ended after {len(trees) // K:,} of {asked:,} rounds",)
    return trees + [NO_SPLIT] * K, ()


def _options(parameters: Fields) -> dict[str, object]:
    options: dict[str, object] = {key: float(parameters[own]) for key, own in OPTIONS.items()}
    options |= {"min_samples_leaf": max(int(parameters["min_data_in_leaf"]), 1), "missing": True}
    return options | boosting.limits(int(parameters["max_depth"]), int(parameters["num_leaves"]))


def _dialect(
    parameters: Fields, rows: Rows, nominal: Mapping[int, Sequence[str]], least: int, is_used: Mask
) -> Dialect:
    bins = {j: translate([*map(str, rows.codes[j])], own).clip(min=0) for j, own in nominal.items()}
    subsets = Subsets(bins, {j: len(own) for j, own in nominal.items()}, least, parameters)
    return Dialect(
        "lightgbm",
        least_hessian=1e-15,
        start_in_leaves=True,
        drops_features=True,
        extra_l2={j: float(parameters["cat_l2"]) for j in nominal if not subsets.is_one_hot(j)},
        printed=PRINTED,
        partitions=subsets,
        row_counter=Counter(least, is_used, np.isnan(rows.dataset.data.min(axis=0))),
    )


def _lone_root(first: Sequence[float], t: int, H: float, value: float) -> float:
    """It adds nothing but, in the first round, takes the scores to the best initial ones."""
    return first[t] if t < len(first) else 0.0


def _answers(model: Foreign, whole: Model, rows: Rows, queries: Floats) -> Answers:
    queries = near_zero_as_zero(queries)
    coded, firsts = rows.coded(queries), [len(tree.shape) // 2 for tree in whole.trees]
    ends = model.predict(coded, pred_leaf=True, num_iteration=-1).reshape(len(coded), -1)
    leaves = np.pad(ends, [(0, 0), (0, len(firsts) - ends.shape[1])]) + np.array(firsts)
    output = getattr(model, "predict_proba", model.predict)(coded, num_iteration=-1)
    return boosting.answers_of(whole, queries, output, leaves)
