"""Putting a model and a training set in the same terms: their classes and their nominal values."""

from dataclasses import replace

import numpy as np

from ..model.dataset import Categories, Dataset, translate
from ..model.errors import InputError, brief
from ..model.model import Model
from ..model.shape import Kind, Shape
from ..model.tree import Tree
from ..spec.splits import OneOf


def in_the_models_classes(dataset: Dataset, model: Model) -> Dataset:
    """Add the classes that only the model names. They stay sorted, whatever its own order."""
    found = dataset.schema.classes or ()
    named = model.schema.classes or ()
    weighted = np.flatnonzero(np.bincount(dataset.labels, dataset.weights))
    if len(strange := weighted[translate(found, named)[weighted] < 0]):
        raise InputError(
            f"the data has the label {brief(found[strange[0]])}, which is not among the "
            f"tree's classes {brief(list(named))}"
        )
    classes = tuple(np.sort(np.fromiter(named, object)))
    if model.options.ensemble.by_class and named != classes:
        raise InputError("the classes of a generative classifier must be in sorted order")
    labels = translate(found, classes).clip(min=0)[dataset.labels]
    return replace(dataset, labels=labels, schema=replace(dataset.schema, classes=classes))


def in_the_datas_ranks(model: Model, dataset: Dataset) -> Model:
    """Nominal values that only the model names come after the data's."""
    own = model.schema.categories
    categories = {
        j: tuple(dict.fromkeys((*values, *own.get(j, ()))))
        for j, values in dataset.schema.categories.items()
    }

    def ranked(tree: Tree) -> Tree:
        grown = tree.grown and ranked(tree.grown)
        return replace(tree, shape=_in_ranks(tree.shape, own, categories), grown=grown)

    schema = replace(model.schema, categories=categories)
    return replace(model, trees=tuple(map(ranked, model.trees)), schema=schema)


def _in_ranks(shape: Shape, own: Categories, categories: Categories) -> Shape:
    value = shape.value.copy()
    subsets = None if shape.subsets is None else shape.subsets.copy()
    for j, values in categories.items():
        if ((shape.feature == j) & (shape.kind == Kind.AT_MOST)).any():
            raise InputError(f"the tree puts a threshold on feature {j}, which holds text")
        ranks = translate(own.get(j, ()), values)
        edges = (shape.feature[shape.owner] == j) & (value >= 0)
        value[edges] = ranks[value[edges]]
        for i in np.flatnonzero((shape.feature == j) & (shape.kind == Kind.ONE_OF)):
            assert subsets is not None
            sides = (
                ranks[[*map(int, side)]].tolist() for side in (subsets[i].left, subsets[i].right)
            )
            subsets[i] = OneOf(j, *(tuple(sorted(side)) for side in sides))
    return replace(shape, value=value, subsets=subsets)
