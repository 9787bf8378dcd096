"""What the rows give each node of a finished tree, where whole counts cannot say it."""

from dataclasses import replace

import numpy as np

from ..spec.criteria.regression import RegressionCriterion
from ..spec.options import Options
from ..spec.splits import Fit
from .counts import Counts
from .dataset import Dataset
from .fits import ExactFits
from .rows import NodeRows
from .samples import Sample
from .shape import Shape
from .tree import Tree


def measured(tree: Tree, route: Shape, dataset: Dataset, options: Options, sample: Sample) -> Tree:
    """The tree with its real weights and its fits, a node at a time in `spec`'s arithmetic.

    Its counts so far are of the whole weights alone. `route` is as in `Model.routes`.
    """
    criterion, counts = options.criterion, tree.counts
    if dataset.factors is None and dataset.targets is None:
        return tree
    rows = NodeRows(route, dataset.data, sample.rows)
    weights = dataset.true_weights(sample.rows, sample.weights)
    members = [sample.rows.searchsorted(rows.of(node)) for node in range(len(route))]
    if dataset.factors is not None:
        labels = dataset.labels[sample.rows] * criterion.has_classes
        sums = [
            sum(weights.wholes[members[node][labels[members[node]] == c]].tolist())
            for node, c in zip(counts.node.tolist(), counts.label.tolist(), strict=True)
        ]
        counts = Counts(counts.first, counts.label, np.array(sums, object), weights.unit)
    if not isinstance(criterion, RegressionCriterion):
        return replace(tree, counts=counts)
    assert dataset.targets is not None
    y = dataset.targets[sample.rows]
    fits = [
        criterion.fit(y[own], weights[own]) if weights[own].sum() else Fit(0, 0) for own in members
    ]
    return replace(tree, counts=counts, fits=ExactFits(fits))
