"""From a batch's table of sums to its true trees."""

from collections.abc import Iterator
from itertools import pairwise

import numpy as np

from ...exact.rationals import Rationals
from ...model.model import Model
from ...model.summed_counts import SummedCounts
from ..rule.allowances.drift import Drift
from ..search.search import Search
from .regression import with_real_sums
from .truth import TrueTree


def true_trees(model: Model, search: Search, drift: Drift | None) -> Iterator[TrueTree]:
    trees = counted_trees(model, search)
    return trees if drift is None else with_real_sums(trees, search, drift)


def nodes_of_trees(search: Search) -> list[slice]:
    return [slice(*ends) for ends in pairwise([*search.walk.roots.node.tolist(), None])]


def counted_trees(model: Model, search: Search) -> Iterator[TrueTree]:
    """With thousands of classes the counts are not kept, and are summed again when asked for."""
    walk = search.walk
    counts = search.totals.counts()
    for i, nodes in enumerate(nodes_of_trees(search)):
        n_rows = walk.n_rows[nodes]
        if counts is not None:
            true = counts.take(np.arange(len(walk.shape))[nodes])
        else:
            weight = walk.entries.weight[walk.order]
            if walk.entries.dataset.factors is not None:  # as `Counts` has real weights
                weight = Rationals(weight.wholes.astype(object), weight.unit)
            true = SummedCounts(walk.start[nodes], n_rows, search.formula.label[walk.order], weight)
        box = walk.roots.boxes and (walk.roots.boxes[0][i], walk.roots.boxes[1][i])
        shape = model.trees[walk.roots.tree[i]].shape
        yield TrueTree(shape, true, box, n_rows=n_rows, weight_drift=np.zeros(len(n_rows)))
