"""From the winning candidates of a level to its splits and its children."""

from collections.abc import Callable
from dataclasses import replace

import numpy as np

from ..exact.arrays import Ints
from ..model.counts import Counts
from ..model.ranges import offsets, spans
from ..model.shape import Kind, Shape
from .candidates import Candidates
from .halves import Halves
from .levels import Level
from .search import Search

RowCounter = Callable[[Shape, Level], Ints]


def split(
    search: Search, best: Candidates, n_rows: RowCounter | None = None
) -> tuple[Shape, Level]:
    """A split or a leaf for each node, with its children not yet numbered, and those children.

    `n_rows` gives the children's sizes, if an entry may stand for several rows.
    """
    table = search.table
    level = search.level
    kind, feature, rank, fan = np.zeros((4, len(level)), np.int64)
    threshold = np.zeros(len(level))
    missing_left = None
    kind[best.node] = Kind.AT_MOST.value
    feature[best.node] = best.feature
    fan[best.node] = 2
    threshold[best.node] = best.threshold
    rank[best.node] = best.rank
    if level.options.missing:
        missing_left = np.zeros(len(level), bool)
        missing_left[best.node] = best.missing_left
    ranks = table.cells(level.row, feature, level.sizes)
    value = np.full(2 * len(best), -1)
    splits = Shape(kind, feature, threshold, offsets(fan), value, value, missing_left)
    if missing_left is not None:
        missing = (ranks == table.missing.take(feature).repeat(level.sizes)).nonzero()[0]
        saw_missing = level.node.take(missing)
        ranks[missing.compress(missing_left.take(saw_missing))] = 0
    if level.options.nominal and best.is_nominal.any():
        nominal = best[best.is_nominal]
        if level.options.is_multiway:
            splits = _by_value(splits, nominal.node, level)
        else:
            kind[nominal.node] = Kind.ONE_OF.value
            threshold[nominal.node] = 0
            subsets = np.full(len(level), None)
            subsets[nominal.node] = search.scan.subsets.tests(nominal)
            splits = replace(splits, subsets=subsets)
        children = level.descend(splits)
    else:  # ranks are quicker to fetch than values
        goes_right = ranks > rank.astype(ranks.dtype).repeat(level.sizes)
        children = Halves(level, splits, goes_right)
    if missing_left is not None:  # [missing.unseen]
        saw_none = splits.kind == Kind.AT_MOST.value
        saw_none[saw_missing] = False
        sizes = children.sizes if n_rows is None else n_rows(splits, children)
        left = splits.first[:-1][saw_none]
        missing_left[saw_none] = sizes.take(left) > sizes.take(left + 1)
    return splits, children


def _by_value(splits: Shape, nodes: Ints, level: Level) -> Shape:
    """With a child for each value in these nodes."""
    kind = splits.kind.copy()
    fan = splits.fan.copy()
    kind[nodes] = Kind.BY_VALUE.value
    own = kind.take(level.node) == Kind.BY_VALUE.value
    ranks = level.values(splits.feature)[own].astype(np.int64)
    present = Counts.tally(level.node[own], ranks, None, len(level), int(ranks.max()) + 1)
    fan[nodes] = present.n_classes[nodes]
    first = offsets(fan)
    value = np.full(fan.sum(), -1)
    value[spans(first[nodes], fan[nodes])] = present.label
    return replace(splits, kind=kind, first=first, child=value, value=value)
