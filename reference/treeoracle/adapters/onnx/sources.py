"""How an exported ensemble was trained, which its file does not record."""

import importlib
import warnings
from dataclasses import replace

import numpy as np

from ...formats.boosting import read_numbers
from ...formats.frames import read_frame
from ...formats.options import read_options
from ...formats.training import read_dataset
from ...formats.values import Json, whole
from ...model.dataset import Dataset, Schema
from ...model.errors import InputError, brief
from ...model.model import Model, Resampling
from .. import export_model
from ..export import Arguments, Export, Foreign, refuse, with_sample
from ..lightgbm.parameters import PARAMETERS as LIGHTGBM
from ..scikit_learn.parameters import CONVENTIONS, GRADIENT_BOOSTING, GRANTS, HISTOGRAM_BOOSTING
from ..xgboost.parameters import PARAMETERS as XGBOOST
from .graph import Graph
from .trees import Trees

RULES = "rules"
TREES = "scikit-learn"
# Each booster's package, the start of its classes' names, its table, and what keeps it quiet.
BOOSTERS = {
    "GradientBoosting": ("sklearn.ensemble", "GradientBoosting", GRADIENT_BOOSTING, {}),
    "HistGradientBoosting": ("sklearn.ensemble", "HistGradientBoosting", HISTOGRAM_BOOSTING, {}),
    "XGBoost": ("xgboost", "XGB", XGBOOST, {}),
    "LightGBM": ("lightgbm", "LGBM", LIGHTGBM, {"verbose": -1, "n_jobs": 1}),
}
PASS_THE_SOURCE = "options={'source': the fitted model}"
NO_SAMPLES = (
    f"a forest without its bootstrap samples, which ONNX does not record: pass {PASS_THE_SOURCE}, "
    "or the option 'samples' with the rows that each tree drew, or scikit-learn's random_state as "
    "--seed (in Python, 'seed'), or --no-bootstrap ('bootstrap': False)"
)


def source_name(stated: object, graph: Graph, trees: Trees, is_boosted: bool) -> str:
    """As stated, or else by the converter's traces."""
    names = {name.lower(): name for name in (TREES, *BOOSTERS, RULES)}
    if isinstance(stated, str):
        if stated.lower() not in names:
            known = ", ".join(names.values())
            raise InputError(
                f"source must be a fitted model or one of {known}, not {brief(stated)}"
            )
        return names[stated.lower()]
    if "lightgbm" in graph.maker or "lgbm" in graph.maker:
        return "LightGBM"
    if "xgb" in graph.maker or (graph.maker.startswith(("onnxml", "skl2onnx")) and trees.less_than):
        return "XGBoost"
    if not graph.maker.startswith("skl2onnx"):
        return RULES
    if not is_boosted:
        return TREES
    tracks_missing = any(split.missing_true for split in trees.splits.values())
    return "HistGradientBoosting" if tracks_missing else "GradientBoosting"


def assumed(name: str, stated: Json, arguments: Arguments, schema: Schema) -> Export:
    """A model without trees, with the options and conventions of that source; and the rows."""
    frame = read_frame(arguments.X.toarray() if arguments.is_sparse else arguments.X)
    options = read_options({**stated, "missing": True}, frame.index)
    refuse({"a density model": not options.criterion.needs_labels})
    dataset = read_dataset(frame, arguments.y, arguments.weights, options)
    for j, values in dataset.schema.categories.items():
        if isinstance(values[0], str):
            raise InputError(f"X, column {j} holds names; pass the numbers that the graph is given")
    if schema.n_features not in (None, D := len(frame.columns)):
        raise InputError(f"the graph takes {schema.n_features} features, but X has {D}")
    if schema.classes not in (None, classes := dataset.schema.classes):
        raise InputError(
            f"the graph has the labels {brief(schema.classes)}; y has {brief(classes)}"
        )
    if name in BOOSTERS:
        return _one_round(name, arguments, dataset)
    stated = {**stated, "nominal": options.nominal}
    if name == RULES:
        return Export(Model(read_options(stated), (), schema), dataset)
    if options.ensemble.n_trees > 1:
        stated = {"max_features": "sqrt" if classes else "all", **stated}
    options = read_options({**stated, "seed": None})
    conventions = CONVENTIONS.changed({**GRANTS, "features_unknown": options.max_features != "all"})
    return Export(Model(options, (), schema, conventions=conventions), dataset)


def _one_round(name: str, arguments: Arguments, dataset: Dataset) -> Export:
    """One round of the library's own training shows its defaults, its bins and its start."""
    package, prefix, table, quiet = BOOSTERS[name]
    refuse({f"{name}'s categories without {PASS_THE_SOURCE}": dataset.schema.categories})
    stated = {key: value for key, value in arguments.options.items() if value is not None}
    keywords = table.keywords({**stated, "n_rounds": 1})
    others = {key: value for key, value in stated.items() if key not in table.names}
    kind = "Classifier" if dataset.targets is None else "Regressor"
    weights = None if arguments.weights is None else dataset.row_weights
    try:
        with warnings.catch_warnings(action="ignore"):
            fitted = getattr(importlib.import_module(package), prefix + kind)(**quiet, **keywords)
            fitted.fit(dataset.data, dataset.y, sample_weight=weights)
    except ImportError:
        raise InputError(f"to judge an export of {name}, install that library") from None
    except Exception as error:  # each library has errors of its own
        reason = str(error).strip().partition("\n")[0]
        raise InputError(f"{name} cannot have been trained so: {reason}") from None
    export = export_model(fitted, Arguments(dataset.data, dataset.y, weights, others))
    schema = replace(export.dataset.schema, classes=dataset.schema.classes)
    # LightGBM tells which rows share a bin, but not where its edges lie between them.
    conventions = export.model.conventions.changed({"threshold_anywhere": name == "LightGBM"})
    model = replace(export.model, conventions=conventions)
    return export._replace(model=model, dataset=replace(export.dataset, schema=schema))


def with_samples(model: Model, dataset: Dataset, listed: Foreign, seed: object) -> Model:
    """Each tree's weights, from the rows that it drew or from scikit-learn's `random_state`."""
    n = len(dataset.data)
    n_trees = len(model.trees)
    if listed is None:
        refuse({NO_SAMPLES: seed is None})
        reason = f"a seed beside weights, whose use depends on the version; pass {PASS_THE_SOURCE}"
        refuse({reason: (dataset.row_weights != 1).any()})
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
    trees = map(with_sample, model.trees, (own * dataset.row_weights for own in times))
    return replace(model, trees=tuple(trees), resampling=Resampling(len(samples[0]), np.ones(n)))
