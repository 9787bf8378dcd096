"""The booster of `spec.boosting.growth`, with each tree from the one grower."""

from collections.abc import Callable
from dataclasses import replace

import numpy as np

from ..exact.arrays import Floats
from ..model.dataset import Dataset
from ..model.errors import InputError
from ..model.model import Model
from ..model.progress import progress
from ..model.routes import find_nodes
from ..model.shape import Kind
from ..model.tree import Tree
from ..spec.boosting.bins import Edges, binned, edge_at
from ..spec.boosting.ensemble import Boosting
from ..spec.forests.ensemble import ONE_TREE
from ..spec.options import Options
from .rows.table import Table


def grow_booster(
    dataset: Dataset, options: Options, grow_model: Callable[[Table, Options], Model]
) -> Model:
    boosting = options.ensemble
    rows = dataset.weights.nonzero()[0]
    assert isinstance(boosting, Boosting)
    y = dataset.y
    bins = binned(dataset.data, boosting.bin_edges)
    single = replace(options, ensemble=ONE_TREE)
    start = boosting.start(y[rows], dataset.true_weights(rows, dataset.weights[rows]))
    table = Table(replace(dataset, data=bins))

    def one_tree(t: int, g: Floats, h: Floats) -> tuple[Tree, Floats]:
        show(t)
        g = np.where(dataset.weights > 0, g, 0)
        _expect_finite(g, t)
        [tree] = grow_model(table.with_targets(np.column_stack([g, h])), single).trees
        assert tree.fits is not None
        _expect_finite(tree.fits.values, t)
        values = tree.fits.values.take(find_nodes(tree.shape, bins))
        return _at_edges(tree, boosting.bin_edges), values

    size = boosting.size(dataset.schema.n_classes)
    with progress("growing", size) as show, np.errstate(over="ignore", invalid="ignore"):
        trees = boosting.rounds(start, y, one_tree)
    return Model(options, tuple(trees), dataset.schema, initial_scores=tuple(start))


def _expect_finite(numbers: Floats, t: int) -> None:
    if not np.isfinite(numbers).all():
        raise InputError(
            f"tree {t}: a gradient or a value is beyond binary64; scale the targets down, lower "
            "the learning_rate or raise l2"
        )


def _at_edges(tree: Tree, edges: Edges) -> Tree:
    shape = tree.shape
    threshold = shape.threshold.copy()
    cuts = (shape.kind == Kind.AT_MOST.value).nonzero()[0]
    threshold[cuts] = [edge_at(shape.feature.item(i), threshold.item(i), edges) for i in cuts]
    return replace(tree, shape=replace(shape, threshold=threshold))
