"""The question that the judge is asked."""

from collections.abc import Mapping
from dataclasses import dataclass, field, replace
from functools import cached_property

import numpy as np

from ..exact.arrays import Ints
from ..model.conventions import Conventions, Grants, to_float32
from ..model.dataset import Categories, Dataset, translate
from ..model.errors import InputError, brief
from ..model.model import Model
from ..model.samples import Sample
from ..model.shape import Kind, Shape
from ..model.tree import Tree
from ..spec.splits import OneOf
from .audited import Audited
from .exhaustive import Exhaustive
from .samples import OF_SAMPLES, dataset_of, keeps_weightless_rows, samples_of
from .sums import NO_NOISE, Noise, TreeSums

Method = Exhaustive | Audited


@dataclass(frozen=True)
class Problem:
    model: Model  # with the data's classes, names and nominal values filled in
    dataset: Dataset
    samples: tuple[Sample, ...]  # one per tree
    method: Method
    class_order: Ints  # the sorted class at each place in the subject's own lists
    asked: Conventions  # by the subject; `model` has those that count
    strict: bool = False
    false_alarm: float = 1e-9  # the most that its chance may be, for an honest subject's draws
    # Other row weights that would be worth a try if the subject fails, by description.
    other_weights: Mapping[str, Ints] = field(default_factory=dict)

    @property
    def is_exhaustive(self) -> bool:
        return isinstance(self.method, Exhaustive)

    @cached_property
    def _sums(self) -> dict[int, TreeSums]:
        return {}

    def sums(self, t: int) -> TreeSums:
        if t not in self._sums:
            dataset = dataset_of(self.model, self.dataset, t)
            self._sums[t] = TreeSums(self.model, t, dataset, self.samples[t])
        return self._sums[t]

    def noise(self, t: int, node: int) -> Noise:
        return self.sums(t).noise_at(node) if self.model.conventions.cancellation else NO_NOISE

    def of_tree(self, t: int) -> "Problem":
        """With the rows' weights and the features of tree t, where each tree has its own."""
        if not self.model.resampling.by_tree:
            return self
        dataset = self.sums(t).dataset
        if (features := self.model.resampling.features) is not None:  # the others become constant
            is_given = np.isin(np.arange(dataset.data.shape[1]), features[t])
            dataset = replace(dataset, data=np.where(is_given, dataset.data, 0))
        method = _method(self.model, dataset, self.is_exhaustive)
        return replace(self, dataset=dataset, method=method)

    def under(self, changes: Grants) -> "Problem":
        """The same question under other conventions."""
        model = replace(self.model, conventions=self.model.conventions.changed(changes))
        return replace(
            self, model=model, samples=samples_of(model, self.dataset, self.method.bootstrap)
        )


def prepare(
    model: Model, dataset: Dataset, *, strict: bool, exhaustive: bool, grants: Grants | None = None
) -> Problem:
    """Check that a model and a training set can belong together."""
    asked, model = (
        model.conventions,
        replace(model, conventions=model.conventions.under(grants or {})),
    )
    if strict:
        model = replace(
            model, conventions=model.conventions.changed(dict.fromkeys(OF_SAMPLES, False))
        )
    _check_features(model, dataset)
    dataset = _in_the_models_classes(dataset, model)
    own, classes = model.schema, dataset.schema.classes or ()
    if model.options.ensemble.by_class and own.classes not in (None, classes):
        raise InputError("the classes of a generative classifier must be in sorted order")
    categories = {
        j: tuple(dict.fromkeys((*values, *own.categories.get(j, ()))))
        for j, values in dataset.schema.categories.items()
    }
    trees = [_ranked(tree, own.categories, categories) for tree in model.trees]
    schema = replace(
        own,
        classes=dataset.schema.classes,
        categories=categories,
        n_features=dataset.data.shape[1],
        feature_names=own.feature_names or dataset.schema.feature_names,
    )
    options = replace(model.options, nominal=tuple(categories))
    model = replace(model, options=options, trees=tuple(trees), schema=schema)
    method = _method(model, dataset, exhaustive)
    samples, order = (
        samples_of(model, dataset, method.bootstrap),
        translate(own.classes or classes, classes),
    )
    return Problem(model, dataset, samples, method, order, asked, strict)


def _method(model: Model, dataset: Dataset, exhaustive: bool) -> Method:
    # `fast` takes no rows without weight, but boosters are judged without it.
    if exhaustive or (keeps_weightless_rows(model, dataset) and not model.is_booster):
        return Exhaustive()
    return Audited(dataset, rows_repeat=model.conventions.duplicates_count)


def _check_features(model: Model, dataset: Dataset) -> None:
    D = dataset.data.shape[1]
    if model.schema.n_features not in (None, D):
        raise InputError(f"the tree has {model.schema.n_features} features, but the data has {D}")
    if model.features_used > D:
        raise InputError(
            f"the tree splits on feature {model.features_used - 1}, but the data has "
            f"features 0 to {D - 1}"
        )
    is_plain = model.options.criterion.needs_labels and not model.is_booster
    if model.conventions.random_thresholds and (dataset.schema.categories or not is_plain):
        raise InputError(
            "random_thresholds cannot be judged for density trees, boosters or nominal features"
        )
    if model.conventions.float32_inputs:
        if not model.options.criterion.needs_labels:
            raise InputError("float32_inputs cannot be judged for density trees; pass rounded data")
        data = dataset.data
        if np.isinf(
            to_float32(np.array([np.fmin.reduce(data, None), np.fmax.reduce(data, None)]))
        ).any():
            place = "X, row {}, column {}".format(*np.argwhere(np.isinf(to_float32(data)))[0])
            raise InputError(f"{place}: the value is beyond the build's float32 inputs")


def _in_the_models_classes(dataset: Dataset, model: Model) -> Dataset:
    """Add the classes that only the model names. They stay sorted, whatever its own order."""
    found, named = dataset.schema.classes, model.schema.classes
    if found is None or named is None:
        return dataset
    weighted = np.bincount(dataset.labels, dataset.weights).nonzero()[0]
    if len(strange := weighted[translate(found, named)[weighted] < 0]):
        raise InputError(
            f"the data has the label {brief(found[strange[0]])}, which is not among the "
            f"tree's classes {brief(list(named))}"
        )
    classes = tuple(np.sort(np.fromiter(named, object)))
    labels = translate(found, classes).clip(min=0)[dataset.labels]
    return replace(dataset, labels=labels, schema=replace(dataset.schema, classes=classes))


def _ranked(tree: Tree, own: Categories, categories: Categories) -> Tree:
    grown = tree.grown and _ranked(tree.grown, own, categories)
    return replace(tree, shape=_in_ranks(tree.shape, own, categories), grown=grown)


def _in_ranks(shape: Shape, own: Categories, categories: Categories) -> Shape:
    """The shape with its nominal values ranked as in the data."""
    if not categories:
        return shape
    value, subsets = shape.value.copy(), None if shape.subsets is None else shape.subsets.copy()
    for j, values in categories.items():
        if ((shape.feature == j) & (shape.kind == Kind.AT_MOST)).any():
            raise InputError(f"the tree puts a threshold on feature {j}, which holds text")
        ranks = translate(own.get(j, ()), values)
        edges = (shape.feature[shape.owner] == j) & (value >= 0)
        value[edges] = ranks[value[edges]]
        for i in ((shape.feature == j) & (shape.kind == Kind.ONE_OF)).nonzero()[0]:
            assert subsets is not None
            sides = (
                ranks[[*map(int, side)]].tolist() for side in (subsets[i].left, subsets[i].right)
            )
            subsets[i] = OneOf(j, *(tuple(sorted(side)) for side in sides))
    return replace(shape, value=value, subsets=subsets)
