"""The question that the judge is asked."""

from dataclasses import dataclass, field, replace
from typing import Any, Literal

import numpy as np

from ..errors import InputError, brief
from ..fast.forests import Plot, plots
from ..flat import Shape
from ..formats.files import located
from ..inputs.conventions import to_float32
from ..inputs.dataset import Dataset, read_dataset, read_weights
from ..inputs.features import read_frame, translate
from ..record import Record
from ..spec.node import Ints


@dataclass(frozen=True)
class Skipped:
    """A cut, in each node and feature, that a diagnosis supposes was never tried."""

    end: Literal["first", "last"]
    by_row: bool = False  # it leaves exactly `min_samples_leaf` rows; else it is the outermost
    unless_alone: bool = False


@dataclass(frozen=True)
class Trial:
    record: Record  # with the data's classes, names and nominal values filled in
    dataset: Dataset
    plots: tuple[Plot, ...]  # one per tree
    strict: bool = False
    skipped: Skipped | None = None
    # Other row weights that would be worth a try if the subject fails, by description.
    other_weights: dict[str, Ints] = field(default_factory=dict)


def prepare(record: Record, X: Any, y: Any, weights: Any, strict: bool) -> Trial:
    """Check that a record which was read and a training set can belong together."""
    recipe = replace(record.recipe, nominal=record.recipe.options.nominal)
    dataset = read_dataset(read_frame(X).select(record.feature_names), y, weights, recipe)
    D = dataset.data.shape[1]
    if record.n_features not in (None, D):
        raise InputError(f"the tree has {record.n_features} features, but the data has {D}")
    if record.features_used > D:
        raise InputError(
            f"the tree splits on feature {record.features_used - 1}, but the data has "
            f"features 0 to {D - 1}"
        )
    _check_conventions(record, dataset)
    dataset = _in_the_records_classes(dataset, record)
    categories = {
        j: tuple(dict.fromkeys((*values, *record.categories.get(j, ()))))
        for j, values in dataset.categories.items()
    }
    trees = [replace(t, shape=_in_ranks(t.shape, record, categories)) for t in record.trees]
    record = replace(
        record,
        recipe=replace(recipe, options=dataset.options),
        trees=tuple(trees),
        classes=dataset.classes,
        categories=categories,
        n_features=D,
        feature_names=record.feature_names or dataset.names,
    )
    return Trial(record, dataset, _plots(record, dataset), strict)


def _check_conventions(record: Record, dataset: Dataset) -> None:
    if not record.conventions.float32_inputs:
        return
    if dataset.options.is_density:
        raise InputError("float32_inputs cannot be judged for density trees; pass rounded data")
    for row, j in np.argwhere(np.isinf(to_float32(dataset.data))):
        raise InputError(
            f"X, row {row}, column {j}: the value is beyond the build's float32 inputs"
        )


def _in_the_records_classes(dataset: Dataset, record: Record) -> Dataset:
    """Add the classes that only the file names. They stay sorted, whatever the file's order."""
    if dataset.classes is None or record.classes is None:
        return dataset
    weighted = np.unique(dataset.labels[dataset.weights > 0])
    for c in weighted[translate(dataset.classes, record.classes)[weighted] < 0]:
        raise InputError(
            f"the data has the label {brief(dataset.classes[c])}, which is not among the "
            f"tree's classes {brief(list(record.classes))}"
        )
    classes = tuple(sorted(record.classes))
    labels = translate(dataset.classes, classes).clip(min=0)[dataset.labels]
    return replace(dataset, classes=classes, labels=labels)


def _in_ranks(shape: Shape, record: Record, categories: dict[int, tuple[Any, ...]]) -> Shape:
    """The shape with its nominal values ranked as in the data."""
    value = shape.value.copy()
    for j, values in categories.items():
        edges = shape.feature[shape.owner] == j
        if edges.any() and j not in record.categories:
            raise InputError(f"the tree puts a threshold on feature {j}, which holds text")
        value[edges] = translate(record.categories.get(j, ()), values)[value[edges]]
    return replace(shape, value=value)


def _plots(record: Record, dataset: Dataset) -> tuple[Plot, ...]:
    """The rows of each tree: those that it states, or else those that the rules draw."""
    recipe = record.recipe
    stated = [(tree.stated or {}).get("weights") for tree in record.trees]
    if not recipe.seeded and all(weights is not None for weights in stated):
        recipe = replace(recipe, plan=replace(recipe.plan, bootstrap=False))
    grounds = list(plots(dataset, recipe))
    if len(grounds) != len(record.trees):
        raise InputError(f"the file has {len(record.trees)} trees; the data needs {len(grounds)}")
    classes = tuple((record.stated or {}).get("classes") or dataset.classes or ())
    if recipe.kind == "generative" and classes != dataset.classes:
        raise InputError("the classes of a generative classifier must be in sorted order")
    for t, weights in enumerate(stated):
        if weights is not None and record.recipe.plan.bootstrap and not recipe.seeded:
            with located(f"tree {t}"):
                own = read_weights(weights, len(dataset.data))[grounds[t].rows]
                grounds[t] = replace(grounds[t], weights=read_weights(own, len(own)))
    return tuple(grounds)
