"""Which rows each tree of a model is grown on, and growing them all."""

from collections.abc import Iterator
from dataclasses import dataclass, replace
from functools import cached_property

import numpy as np

from ..errors import InputError, brief
from ..flat import FlatTree
from ..inputs.dataset import Dataset, check_total_weight
from ..inputs.recipe import Recipe
from ..progress import progress
from ..record import Record
from ..spec.draws import root_key, tree_key
from ..spec.forests import out_of_bag_accuracy
from ..spec.node import Box, Ints
from .answers import poll
from .draws import bootstrap
from .grow import grow
from .levels import Sample, Table


@dataclass(frozen=True)
class Plot:
    """The ground that one tree grows on."""

    dataset: Dataset
    table: Table
    rows: Ints  # the dataset's row for each of the table's
    weights: Ints  # per row of the table
    key: int

    @property
    def seen(self) -> Ints:
        """The dataset's rows that this tree drew."""
        return self.rows.compress(self.weights > 0)

    @property
    def unseen(self) -> Ints:
        return self.rows.compress(self.weights == 0)

    @cached_property
    def box(self) -> Box | None:
        return self.dataset.root_box(self.seen)


def plots(dataset: Dataset, recipe: Recipe) -> Iterator[Plot]:
    """One for each tree, in order, as in `spec.forests`."""
    plan, generative = recipe.plan, recipe.kind == "generative"
    for c in range(len(dataset.classes or ()) if generative else 1):
        weights = dataset.weights * (dataset.labels == c) if generative else dataset.weights
        rows = weights.nonzero()[0]
        if len(rows) == 0:
            raise InputError(f"class {brief((dataset.classes or ())[c])} has no row with weight")
        data = dataset.data if len(rows) == len(weights) else dataset.data[rows]
        table = Table(data, dataset.labels[rows] - c)
        for tree in range(c * plan.n_trees, (c + 1) * plan.n_trees):
            own, times = weights[rows], np.ones(len(rows), np.int64)
            if plan.bootstrap:
                times = bootstrap(len(rows), tree_key(plan.seed, tree))
                if own.max() > 1:  # the product could wrap round
                    check_total_weight(int(times.astype(object) @ own))
            yield Plot(dataset, table, rows, own * times, root_key(plan.seed, tree))


def grow_record(dataset: Dataset, recipe: Recipe) -> Record:
    class_counts = dataset.class_counts if recipe.kind == "generative" else None
    trees: list[FlatTree] = []
    unseen = []
    with progress("growing", recipe.plan.n_trees * len(class_counts or [1])) as show:
        for plot in plots(dataset, recipe):
            sample = Sample(plot.table, plot.weights, dataset.options)
            trees.append(grow(sample, plot.box, plot.key, lambda part: show(len(trees) + part)))
            unseen.append(plot.unseen)
    record = Record(
        recipe=replace(recipe, options=dataset.options),
        trees=tuple(trees),
        classes=dataset.classes,
        categories=dataset.categories,
        n_features=dataset.data.shape[1],
        feature_names=dataset.names,
        class_counts=class_counts,
    )
    if recipe.kind == "forest" and recipe.needs_labels:
        return replace(record, out_of_bag_accuracy=out_of_bag(record, dataset, unseen))
    return record


def out_of_bag(record: Record, dataset: Dataset, unseen: list[Ints]) -> float | None:
    """`unseen` lists, for each tree, the rows that it did not draw."""
    votes, _ = poll(record, dataset.data, unseen)
    right, wrong = votes == dataset.labels, (votes >= 0) & (votes != dataset.labels)
    accuracy = out_of_bag_accuracy(dataset.weights[right].tolist(), dataset.weights[wrong].tolist())
    return None if accuracy is None else float(accuracy)
