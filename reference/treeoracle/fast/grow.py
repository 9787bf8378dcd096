"""Growing a tree level by level. No node's split depends on the order of growth."""

from collections.abc import Callable

import numpy as np

from ..flat import LEAF, Counts, FlatTree, Shape, offsets
from ..spec.node import Box
from .draws import as_lanes, draw, usable_features
from .levels import Level, Sample
from .screens import Screen
from .search import Search, screen_maker


def grow(sample: Sample, box: Box | None, key: int, report: Callable[[float], None]) -> FlatTree:
    """The tree that `spec.grow` gives. `report` hears the share of rows that are in leaves."""
    make_screen = screen_maker(sample)
    generation = sample.root(box, key)
    shapes: list[Shape] = []
    counts = [generation.counts]
    drawn: dict[int, tuple[int, ...]] = {}
    numbered = 0  # the nodes of earlier generations
    while (wanted := generation.may_split()).any():
        level = lanes = generation.open(wanted)
        if generation.keys is not None:
            usable = usable_features(level)
            features = draw(level, usable)
            drawn.update(zip((numbered + level.nodes).tolist(), features, strict=True))
            lanes = level.only(as_lanes(features, usable))
        numbered += len(wanted)
        shapes.append(_best_splits(lanes, make_screen(lanes), numbered))
        generation = level.descend(shapes[-1])
        counts.append(generation.counts)
        report(1 - len(generation.rows) / len(sample.rows))
    return FlatTree(_join(shapes, n_leaves=len(wanted)), Counts.join(counts), box, drawn)


def _best_splits(level: Level, screen: Screen, first_child: int) -> Shape:
    """The splits of the level's whole generation."""
    search = Search(level, screen)
    best = search.optima().firsts()
    if level.sample.options.min_gain is not None:
        best = best[search.gain_enough(best)]
    n_nodes, nodes = len(level.generation.sizes), level.nodes[best.segment]
    feature, threshold = np.full(n_nodes, LEAF), np.full(n_nodes, np.nan)
    feature[nodes] = level.feature(best.lane, best.segment)
    threshold[nodes] = search.thresholds(best)
    fan = 2 * (feature != LEAF)
    values = {}
    if level.sample.options.nominal:
        for i in np.isnan(threshold[nodes]).nonzero()[0]:
            segment, node = best.segment[i], nodes[i]
            rows = level.rows(segment)
            values[node] = np.unique(level.sample.table.columns[feature[node]].take(rows))
            fan[node] = len(values[node])
    first = offsets(fan)
    value = np.full(first[-1], -1)
    for node, present in values.items():
        value[first[node] : first[node + 1]] = present
    return Shape(feature, threshold, first, first_child + np.arange(len(value)), value)


def _join(shapes: list[Shape], n_leaves: int) -> Shape:
    """One shape from those of the generations, and a last generation of leaves."""
    no_edges = np.zeros(0, np.int64)
    return Shape(
        np.concatenate([*(shape.feature for shape in shapes), np.full(n_leaves, LEAF)]),
        np.concatenate([*(shape.threshold for shape in shapes), np.full(n_leaves, np.nan)]),
        offsets(np.concatenate([*(shape.fan for shape in shapes), np.zeros(n_leaves, np.int64)])),
        np.concatenate([*(shape.child for shape in shapes), no_edges]),
        np.concatenate([*(shape.value for shape in shapes), no_edges]),
    )
