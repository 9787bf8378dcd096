"""The candidates of a nominal feature, where a library has its own choice of subsets."""

from collections.abc import Iterator
from functools import partial

import numpy as np

from ...exact.arrays import Floats, Ints, Mask
from ...model.dialect import ValueSums
from ...spec.splits import OneOf, Test
from ..search.candidates import Candidates
from ..search.formulas import Formula
from ..search.nominal import partition
from ..search.runs import Runs, bounds_of
from ..search.search import Search
from .ranges import Ranges

CELLS_AT_ONCE = 1 << 20  # a node with k values may have 2 k partitions, of k cells each


class LibrarySearch(Search):
    def __init__(self, ranges: Ranges, formula: Formula) -> None:
        super().__init__(ranges.walk, formula, ranges.problem.is_exhaustive)
        self._ranges = ranges

    def nominal(self, runs: Runs) -> Iterator[Candidates]:
        """A booster has no labels, so each run is one value in one node."""
        feature = self.columns.feature[runs.number]
        for j in np.unique(feature).tolist():
            of_feature = runs.take(np.flatnonzero(feature == j))
            k = self._ranges.by_value[j].shape[2]
            bounds = bounds_of(of_feature.node)
            starts = bounds[: -1 : 1 + CELLS_AT_ONCE // k**2]
            for some in np.split(np.arange(bounds[-1]), starts[1:]):
                yield _of_feature(self, self._ranges, of_feature.take(some), j)


def _of_feature(search: Search, ranges: Ranges, runs: Runs, j: int) -> Candidates:
    """The library picks its partitions by floats. Each child then gets its exact sums."""
    assert ranges.dialect.partitions is not None
    nodes, first, slot = np.unique(runs.node, return_index=True, return_inverse=True)
    value_sums = _value_sums(ranges, nodes, j)
    tried = ranges.dialect.partitions(j, value_sums)

    exact = np.zeros((len(runs.sums), *value_sums.G.shape), np.int64)
    exact[:, slot, search.columns.value[runs.number].astype(np.int64)] = runs.sums
    sides = tried.sides[:, : exact.shape[2]]
    left = np.array([np.einsum("pv,pv->p", table[tried.node], sides) for table in exact])
    right = exact.sum(axis=2)[:, tried.node] - left

    fewest = np.minimum(left[0], right[0])
    enough_rows = fewest >= search.formula.options_of(None).min_samples_leaf
    least = runs.number[first[tried.node]]
    found = search.in_two(nodes[tried.node], (least, least), left, right, enough_rows)
    listing = search.listed(partial(_test, j, value_sums.n_rows > 0, tried.node, sides))
    found = found._replace(
        is_sure=found.is_sure & tried.is_sure,
        listing=np.full(len(sides), listing),
        item=np.arange(len(sides)),
    )
    return found.take(np.flatnonzero(fewest > 0))


def _value_sums(ranges: Ranges, nodes: Ints, j: int) -> ValueSums:
    G, H, G_doubt, H_doubt, n_rows = ranges.by_value[j][:, nodes]
    shape = ranges.walk.shape
    goes_left = np.zeros(G.shape, bool)
    for i in np.flatnonzero(shape.feature[nodes] == j).tolist():
        if isinstance(test := shape.test(nodes.item(i)), OneOf):
            goes_left[i, [*map(int, test.left)]] = True
    G_doubt += ranges.G_noise[nodes, None] * (n_rows > 0)
    H_doubt += ranges.H_noise[nodes, None] * (n_rows > 0)
    return ValueSums(G, H, n_rows, G_doubt, H_doubt, goes_left)


def _test(j: int, is_present: Mask, node: Ints, sides: Mask, item: int) -> Test:
    values: Floats = np.flatnonzero(is_present[node[item]]).astype(np.float64)
    goes_left = sides[item, is_present[node[item]]]
    return partition(j, values[goes_left].tolist(), values[~goes_left].tolist())
