"""A LightGBM Booster, its scikit-learn wrapper or its file."""

import importlib
import re
from collections.abc import Collection, Mapping, Sequence
from dataclasses import replace
from functools import partial

import numpy as np

from ...exact.arrays import Floats, Mask
from ...formats.columns import is_text
from ...formats.files import FilePath
from ...formats.files import read_text as read_file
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
from ..boosting import reading as boosting
from ..boosting.categories import Rows, read_rows
from ..export import (
    Arguments,
    Export,
    Foreign,
    Unsupported,
    refuse,
    with_weights,
)
from ..parameters import Values
from ..probes import with_answers
from .assumptions import of_rows, of_training
from .candidates import Counter, Subsets, bin_edges, lost_cells, row_bins
from .parameters import OBJECTIVES, PARAMETERS
from .trees import NO_SPLIT, Fields, near_zero_as_zero, read_text, read_trees

lightgbm = importlib.import_module("lightgbm")

PRINTED = 1e-5  # its text has six digits for gains and for the sums of inner nodes
BLUR = 5e-6  # and for its parameters: the most that one is then off by
BLURRED = "the digits of its parameters beyond the six that it keeps; options can state them"


def load(path: FilePath) -> Foreign:
    """Without `tree_sizes` it reads the trees in one thread, where an error ends no process."""
    text = re.sub(r"(?m)^tree_sizes=.*\n", "", read_file(path))
    if "\nend of parameters" not in text:
        raise InputError("it is cut short, or does not record its parameters")
    with boosting.loading(lightgbm.basic.LightGBMError):
        return lightgbm.Booster(model_str=text)


def outline(booster: Foreign) -> Model:
    """What it takes to find its columns in a table."""
    loss = boosting.loss_named(read_text(booster)[2]["objective"], OBJECTIVES)
    options = read_options({"loss": loss.name, "missing": True})
    return Model(options, (), Schema(n_features=booster.num_feature()))


def export(model: Foreign, arguments: Arguments) -> Export:
    booster = _booster(model)
    header, members, printed = read_text(booster)
    arguments, stated = arguments.apart(PARAMETERS)
    of_wrapper = {} if model is booster else PARAMETERS.stated(model.get_params())
    parameters = _in_force(printed, PARAMETERS.stated(booster.params) | of_wrapper | stated)
    refuse(PARAMETERS.departures(stated))
    loss = boosting.loss_named(parameters["objective"], OBJECTIVES)
    K = int(header["num_tree_per_iteration"])
    names = _feature_names(booster, arguments.X)
    frame = arguments.frame(names, booster.num_feature())
    # A feature's entry is its range in brackets, "none", or the code of each of its bins.
    infos = header["feature_infos"].split()
    nominal = {j: info.split(":") for j, info in enumerate(infos) if info[0] in "-0123456789"}
    rows = read_rows(frame, arguments, loss.name, nominal, _listed_values(booster, frame, nominal))
    _refuse_rounding(arguments, rows.dataset.data)
    if K > 1:
        boosting.expect_classes(rows.dataset, K)

    dataset = boosting.in_float32(rows.dataset, _class_weights(model, arguments.y))
    best = boosting.best_start(loss, dataset)
    start = best if parameters["boost_from_average"] == "1" else [0.0] * K
    # Each tree records its rate, but adding the start to one sets that to 1.
    rates = [float(fields["shrinkage"]) for fields in members]
    is_shifted = any(abs(s) > 1e-3 and rate != 1 for s, rate in zip(start, rates, strict=False))
    refuse({"an init_score": is_shifted})
    scaled = _with_positives_scaled(dataset, parameters) if loss.name == "logistic" else dataset
    is_best = start is best and scaled is dataset
    asked = int(parameters["num_iterations"])
    trees = read_trees(members, rows.codes, start)
    trees, gaps = _with_last_round(trees, K, booster, asked, "num_iterations" in stated)

    coded = rows.coded(dataset.data)
    bins = row_bins(coded, nominal, parameters)
    assumed = [*of_rows(infos, coded)]
    if (lost := lost_cells(coded, bins, nominal)).any():
        coded[lost] = 0
        scaled = replace(scaled, data=np.where(lost, 0, scaled.data))
        gaps.append(f"{count_of(int(lost.sum()), 'value')} that bundling took for 0")
    options = boosting.options_of(PARAMETERS, parameters, loss.name, len(trees) // K)
    options |= {"missing": True, "base_scores": None if is_best else start}
    options["bin_edges"] = bin_edges(coded, bins, nominal, join_shapes([t.shape for t in trees]))
    conventions = Conventions(
        float32_gradients=True,
        any_missing_side=True,
        weightless_rows_count=not scaled.weights.all(),
    )
    is_blurred = any(
        _may_be_rounded(parameters[name]) for name in PARAMETERS.fractional - {*stated}
    )
    dialect = replace(
        _dialect(parameters, rows, nominal, bins[0] >= 0),
        hessian_factor=K / max(K - 1, 1),
        lone_root=partial(_lone_root, np.subtract(best, start).tolist()),
        blur=BLUR * is_blurred,
    )
    whole = arguments.model(
        trees,
        options,
        conventions,
        rows.schema(names),
        initial_scores=tuple(start),
        dialect=dialect,
        unchecked=(*gaps, boosting.TRUSTED_BINS, *[BLURRED] * is_blurred),
    )
    may_have_margin = rates[0] != 1 or float(parameters["learning_rate"]) == 1
    boosting.expect_weights(
        whole, scaled, ["an init_score"] * (may_have_margin and loss.has_classes)
    )
    assumed += of_training(whole, rates, asked, may_have_margin)
    whole = with_answers(whole, dataset.data, partial(_answers, model, whole, rows))
    return Export(whole, scaled, assumptions=assumed)


def _in_force(printed: Fields, stated: Values) -> Fields:
    """What is stated of a model has all its digits, and its trees are held to that."""
    known = stated.keys() & {*PARAMETERS.fractional, *PARAMETERS.wholes}
    parameters = {**printed, **{name: str(stated[name]) for name in known}}
    is_bagged = int(parameters["bagging_freq"]) > 0
    refuse(
        PARAMETERS.departures(
            {k: v for k, v in printed.items() if is_bagged or "bagging_" not in k}
        )
    )
    return parameters


def _may_be_rounded(number: str) -> bool:
    """Is it as if printed with six digits, and too untidy to have been meant so?"""
    value = float(number)
    return float(f"{value:.3g}") != value == float(f"{value:.6g}")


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


def _listed_values(
    booster: Foreign, frame: Frame, nominal: Collection[int]
) -> dict[int, Sequence[Label]]:
    """The model has a list for each categorical column of a frame, but does not say for which.

    Where X has no such types, as in a CSV file, they may well be its nominal features.
    """
    lists = booster.pandas_categorical or []
    columns = [j for j, own in enumerate(frame.columns) if j in frame.categorical or is_text(own)]
    if len(nominal) == len(lists) and {*columns} <= {*nominal}:
        columns = [*nominal]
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
    return with_weights(dataset, dataset.row_weights * factors[dataset.labels])


def _with_last_round(
    trees: list[Tree], K: int, booster: Foreign, asked: int, is_stated: bool
) -> tuple[list[Tree], list[str]]:
    """A round without a split ends training, and is dropped. It is put back to be judged."""
    if booster.best_iteration > 0:
        return trees, [boosting.EARLY_STOPPING]
    if len(trees) >= asked * K or all(len(tree.shape) == 1 for tree in trees[-K:]):
        return trees, []
    # A model that was loaded, or is still being trained, may have been cut short on purpose.
    if not is_stated and (booster.best_iteration < 0 or hasattr(booster, "train_set")):
        return trees, [f"why training ended after {len(trees) // K:,} of {asked:,} rounds"]
    return trees + [NO_SPLIT] * K, []


def _dialect(
    parameters: Fields, rows: Rows, nominal: Mapping[int, Sequence[str]], is_used: Mask
) -> Dialect:
    least = int(parameters["min_data_in_leaf"])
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
    coded = rows.coded(queries)
    firsts = [len(tree.shape) // 2 for tree in whole.trees]
    ends = model.predict(coded, pred_leaf=True, num_iteration=-1).reshape(len(coded), -1)
    leaves = np.pad(ends, [(0, 0), (0, len(firsts) - ends.shape[1])]) + np.array(firsts)
    output = getattr(model, "predict_proba", model.predict)(coded, num_iteration=-1)
    return boosting.answers_of(whole, queries, output, leaves)
