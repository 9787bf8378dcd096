"""How an exported ensemble was trained, which its file does not record."""

import importlib
import warnings
from dataclasses import replace

import numpy as np

from ...exact.arrays import Floats, Ints
from ...formats.boosting import read_numbers
from ...formats.options import read_options
from ...formats.values import Json, whole
from ...model.conventions import Conventions
from ...model.dataset import Dataset, Schema
from ...model.errors import InputError, brief
from ...model.model import Model, Resampling
from .. import export_model
from ..export import NEGLIGIBLE, Arguments, Export, Foreign, refuse, row_weights
from .graph import Graph
from .nodes import LT, Nodes

RULES, TREES = "rules", "scikit-learn"
# Each booster's package and classes, and what it calls our options.
OF_SCIKIT_LEARN = {"min_samples_leaf": "min_samples_leaf", "max_leaf_nodes": "max_leaf_nodes"}
REGULARISERS = {"l1": "reg_alpha", "l2": "reg_lambda", "min_child_hessian": "min_child_weight"}
BOOSTERS = {
    "GradientBoosting": ("sklearn.ensemble", "GradientBoosting", OF_SCIKIT_LEARN),
    "HistGradientBoosting": (
        "sklearn.ensemble",
        "HistGradientBoosting",
        OF_SCIKIT_LEARN | {"l2": "l2_regularization"},
    ),
    "XGBoost": ("xgboost", "XGB", REGULARISERS | {"min_gain": "gamma"}),
    "LightGBM": (
        "lightgbm",
        "LGBM",
        REGULARISERS
        | {"min_gain": "min_split_gain", "min_samples_leaf": "min_child_samples"}
        | {"max_leaf_nodes": "num_leaves"},
    ),
}
ONE_ROUND: dict[str, Json] = {
    "GradientBoosting": {"n_estimators": 1},
    "HistGradientBoosting": {"max_iter": 1},
    "XGBoost": {"n_estimators": 1},
    "LightGBM": {"n_estimators": 1, "verbose": -1, "n_jobs": 1},
}
SCIKIT_LEARNS = Conventions(
    float32_inputs=True,
    min_gap=float(np.float32(1e-7)),
    min_gain_inclusive=True,
    cancellation=NEGLIGIBLE,
)
PASS_THE_SOURCE = "options={'source': the fitted model}"
NO_SAMPLES = (
    f"a forest without its bootstrap samples, which ONNX does not record: pass {PASS_THE_SOURCE}, "
    "or the option 'samples' with the rows that each tree drew, or scikit-learn's random_state as "
    "--seed (in Python, 'seed'), or --no-bootstrap ('bootstrap': False)"
)


def source_name(stated: str | None, graph: Graph, nodes: Nodes, is_boosted: bool) -> str:
    """As stated, or else by the converter's traces."""
    names = {name.lower(): name for name in (TREES, *BOOSTERS, RULES)}
    if stated is not None:
        if stated.lower() not in names:
            known = ", ".join(names.values())
            raise InputError(
                f"source must be a fitted model or one of {known}, not {brief(stated)}"
            )
        return names[stated.lower()]
    if "lightgbm" in graph.maker or "lgbm" in graph.maker:
        return "LightGBM"
    if graph.maker.startswith(("onnxmltools", "skl2onnx")) and (nodes.mode == LT).any():
        return "XGBoost"
    if "xgb" in graph.maker:
        return "XGBoost"
    if not graph.maker.startswith("skl2onnx"):
        return RULES
    if not is_boosted:
        return TREES
    return "HistGradientBoosting" if nodes.missing_true.any() else "GradientBoosting"


def stand_in(name: str, arguments: Arguments, dataset: Dataset) -> Export:
    """One round of the library's own training shows its defaults, its bins and its start."""
    package, prefix, renamed = BOOSTERS[name]
    refuse({f"{name}'s categories without {PASS_THE_SOURCE}": dataset.schema.categories})
    try:
        library = importlib.import_module(package)
    except ImportError:
        raise InputError(f"to judge an export of {name}, install that library") from None
    renamed = renamed | {"learning_rate": "learning_rate", "max_depth": "max_depth"}
    stated = {key: value for key, value in arguments.options.items() if value is not None}
    keywords = {renamed[key]: stated.pop(key) for key in renamed.keys() & stated.keys()}
    kind, y = (
        ("Classifier", dataset.labels)
        if dataset.targets is None
        else ("Regressor", dataset.targets)
    )
    weights = None if arguments.weights is None else row_weights(dataset)
    try:
        with warnings.catch_warnings(action="ignore"):
            fitted = getattr(library, prefix + kind)(**ONE_ROUND[name], **keywords)
            fitted.fit(dataset.data, y, sample_weight=weights)
    except Exception as error:  # each library has errors of its own
        reason = str(error).strip().partition("\n")[0]
        raise InputError(f"{name} cannot have been trained so: {reason}") from None
    export = export_model(fitted, Arguments(dataset.data, y, weights, stated))
    schema = replace(export.dataset.schema, classes=dataset.schema.classes)
    # LightGBM tells which rows share a bin, but not where its edges lie between them.
    conventions = export.model.conventions.changed({"threshold_anywhere": name == "LightGBM"})
    model = replace(export.model, conventions=conventions, trees=())
    return export._replace(model=model, dataset=replace(export.dataset, schema=schema))


def by_options(name: str, stated: Json, dataset: Dataset, n_trees: int) -> Export:
    """For a source that needs no library. Its model has no trees."""
    if name == TREES and n_trees > 1:
        stated = {"max_features": "sqrt" if dataset.targets is None else "all", **stated}
    options = read_options({**stated, "seed": None} if name == TREES else stated)
    conventions = Conventions()
    if name == TREES:
        conventions = replace(SCIKIT_LEARNS, features_unknown=options.max_features != "all")
    return Export(Model(options, (), Schema(), conventions=conventions), dataset)


def with_samples(
    model: Model, dataset: Dataset, listed: Foreign, seed: object, n_trees: int
) -> tuple[Model, list[Ints | Floats]]:
    """Each tree's weights, from the rows that it drew or from scikit-learn's `random_state`."""
    n = len(dataset.data)
    if listed is None:
        refuse({NO_SAMPLES: seed is None})
        reason = f"a seed beside weights, whose use depends on the version; pass {PASS_THE_SOURCE}"
        refuse({reason: (row_weights(dataset) != 1).any()})
        generator = np.random.RandomState(whole("seed", seed, 0, 2**32 - 1))
        seeds = [generator.randint(2**31 - 1) for _ in range(n_trees)]
        listed = [np.random.RandomState(own).randint(0, n, n) for own in seeds]
    if not hasattr(listed, "__len__") or len(listed) != n_trees:
        raise InputError(f"samples must list the drawn rows of each of the {n_trees} trees")
    samples = [read_numbers(f"samples of tree {t}", rows) for t, rows in enumerate(listed)]
    for t, rows in enumerate(samples):
        if not len(rows) or not np.isin(rows, np.arange(n)).all():
            raise InputError(f"samples of tree {t}: list its rows by number, from 0 to {n - 1}")
    times = [np.bincount(rows.astype(np.int64), minlength=n) for rows in samples]
    resampling = Resampling(len(samples[0]), np.ones(n))
    return replace(model, resampling=resampling), [own * row_weights(dataset) for own in times]
