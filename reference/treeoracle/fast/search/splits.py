"""From the winning candidates of a level to its splits and its children."""

from dataclasses import replace

import numpy as np

from ...model.counts import Counts
from ...model.ranges import offsets
from ...model.shape import Kind, Shape
from ...spec.splits import OneOf
from ..candidates.children import Children
from ..rows.arrays import as_tuples
from ..rows.halves import halves
from ..rows.levels import Level
from .search import Search


def split(search: Search) -> tuple[Shape, Level]:
    """A split or a leaf for each node, with its children not yet numbered, and those children."""
    level = search.level
    best = search.best
    kind, feature, rank, fan = np.zeros((4, len(level)), np.int64)
    threshold = np.zeros(len(level))
    kind[best.node] = Kind.AT_MOST.value
    feature[best.node] = best.feature
    threshold[best.node] = best.threshold
    rank[best.node] = best.rank
    fan[best.node] = 2
    nominal = best.node[best.is_nominal]
    if len(nominal):
        kind[nominal] = Kind.BY_VALUE.value if level.options.is_multiway else Kind.ONE_OF.value
        threshold[nominal] = 0
        ranges = Children.of(level, best, search.scan.subsets.sides)
        fan[best.node] = np.diff(ranges.first)
    first = offsets(fan)
    unknown = np.full(first[-1], -1)
    splits = Shape(kind, feature, threshold, first, unknown, unknown)

    ranks = level.table.cells(level.row, feature, level.sizes)
    if level.options.missing:
        missing_left = np.zeros(len(level), bool)
        missing_left[best.node] = best.missing_left
        missing = np.flatnonzero(ranks == level.table.missing[feature].repeat(level.sizes))
        saw_missing = level.node[missing]
        ranks[missing[missing_left[saw_missing]]] = 0
    if len(nominal):
        children = level.descend(splits, ranges.entries, ranges.start, ranges.sizes)
        splits = _with_values(splits, children)
    else:
        children = halves(level, splits, ranks > rank.astype(ranks.dtype).repeat(level.sizes))
    if level.options.missing:  # [missing.unseen]
        saw_none = kind == Kind.AT_MOST.value
        saw_none[saw_missing] = False
        left = splits.first[:-1][saw_none]
        missing_left[saw_none] = children.sizes[left] > children.sizes[left + 1]
        splits = replace(splits, missing_left=missing_left)
    return splits, children


def _with_values(splits: Shape, children: Level) -> Shape:
    """A nominal split's tests name the values that each of its children got."""
    is_nominal = splits.kind >= Kind.BY_VALUE.value
    edges = is_nominal[splits.owner]
    nominal = children.only(edges)
    feature = splits.feature[splits.owner[edges]]
    values = children.table.dataset.data[nominal.row, feature[nominal.node]].astype(np.int64)
    present = Counts.tally(nominal.node, values, None, len(nominal), int(values.max()) + 1)
    if children.options.is_multiway:
        value = splits.value.copy()
        value[edges] = present.label
        return replace(splits, value=value)
    sides = as_tuples(present.label, present.first)
    subsets = np.full(len(splits), None)
    subsets[is_nominal] = [*map(OneOf, feature[::2].tolist(), sides[::2], sides[1::2])]
    return replace(splits, subsets=subsets)
