"""The bootstrap of a tree, and feature draws for all the nodes of a level."""

from typing import Any

import numpy as np

from ..spec.draws import WORD, draw_bootstrap, draw_features, features_to_try, output
from ..spec.loo import WRONG_VOLUME
from ..spec.node import Ints, Mask
from ..spec.thresholds import midpoints
from .levels import Level
from .loo import LooScreen
from .search import ILLEGAL, Search, value_runs


def bootstrap(n: int, key: int) -> Ints:
    """`draw_bootstrap`, with all the words made at once unless one must be thrown away."""
    positions: Any = np.arange(n, dtype=np.uint64)
    words = np.asarray(output(output(key, 0), positions))
    if int(words.max()) >= WORD - n:
        return np.array(draw_bootstrap(n, key))
    return np.bincount((words % np.uint64(n)).astype(np.int64), minlength=n)


def usable_features(level: Level) -> Mask:
    """(D, segments): which features have a legal split in which node."""
    table, options = level.sample.table, level.sample.options
    if options.criterion in WRONG_VOLUME:
        return _usable_by_search(Search(level, LooScreen(level)))
    # A legal cut lies between the innermost rows that must stay left and must stay right.
    spare = np.minimum(options.min_samples_leaf, level.sizes)
    features = np.arange(table.D)[:, None]
    a = table.values(features, level.order[:, level.starts + spare - 1])
    b = table.values(features, level.order[:, level.ends - spare])
    usable = a < b
    if level.generation.boxes is not None:
        # This midpoint is on the box's face only if no value lies between a and b.
        usable &= midpoints(a, b) != level.generation.boxes[0][level.nodes].T
    for j in options.nominal:
        usable[j] = value_runs(level, j)[2]
    return usable


def _usable_by_search(search: Search) -> Mask:
    level = search.level
    usable: Mask = np.fmax.reduceat(search.merit, level.starts, axis=1) > ILLEGAL
    for lane, position in np.argwhere(np.isnan(search.merit)).tolist():
        segment = level.segment[position]
        usable[lane, segment] = usable[lane, segment] or search.split(lane, position) is not None
    return usable


def draw(level: Level, usable: Mask) -> list[tuple[int, ...]]:
    """The features drawn for each segment."""
    keys = level.generation.keys
    assert keys is not None
    D_try = features_to_try(len(usable), level.sample.options)
    return [
        draw_features(column.nonzero()[0].tolist(), D_try, keys[node])
        for column, node in zip(usable.T, level.nodes.tolist(), strict=True)
    ]


def as_lanes(drawn: list[tuple[int, ...]], usable: Mask) -> Ints:
    """(lanes, segments). A short draw is filled up with a feature that has no legal split."""
    width = max(1, *map(len, drawn))
    fillers = usable.argmin(axis=0).tolist()
    rows = [[*js, *[filler] * (width - len(js))] for js, filler in zip(drawn, fillers, strict=True)]
    return np.array(rows, np.int64).T
