"""Putting queries to a library's own model, so that its answers can be held to its nodes."""

import warnings
from collections.abc import Callable
from dataclasses import replace

import numpy as np

from ..exact.arrays import Floats, Ints
from ..model.claims import Answers, Restated
from ..model.comparisons import to_float32
from ..model.model import Model
from ..model.shape import Kind
from ..model.traversal import parent_edges
from ..spec.splits import OneOf

# Every query goes down every tree, so a forest gets fewer: these, divided by its size.
MOST_ROWS = 2**17
MOST_THRESHOLDS = 2**14
FEWEST_ROWS = 2048
FEWEST_THRESHOLDS = 512
MOST_MISSING = 512  # of those thresholds, so many are also asked about a missing value


def with_answers(model: Model, data: Floats, ask: Callable[[Floats], Answers]) -> Model:
    """Ask about the training rows, the last value on each side of the thresholds, and NaN."""
    K = model.schema.n_classes
    if model.features_used > data.shape[1]:
        return model  # the judge will refuse it
    splits = (~model.joined[0].is_leaf).nonzero()[0]
    T = len(model.trees)
    nodes = splits[spread(len(splits), max(MOST_THRESHOLDS // T, FEWEST_THRESHOLDS))]
    # The points beside all thresholds take every way that a row of plain numbers can.
    is_covered = len(nodes) == len(splits) and not (model.schema.categories or np.isnan(data.min()))
    most_rows = 0 if is_covered and len(data) > 4 * FEWEST_ROWS else MOST_ROWS // T
    rows = spread(len(data), max(most_rows, FEWEST_ROWS))
    queries = np.concatenate([data[rows], _beside_thresholds(model, nodes, data)])
    finite = ~np.isinf(to_float32(queries) if model.conventions.float32_inputs else queries)
    if not finite[: len(rows)].all():
        return model  # and this too
    with warnings.catch_warnings(action="ignore"):  # such as that the columns have lost their names
        answers = ask(queries if finite.all() else queries[finite.all(axis=1)])
    n = len(answers.queries)
    for name, due in ("predictions", (n,)), ("probabilities", (n, K)), ("leaves", (n, T)):
        if (given := getattr(answers, name)) is not None and given.shape != due:
            fact = Restated("file.tree", f"the shape of its {name}", given.shape, "that due", due)
            return replace(model, restated=(*model.restated, fact))
    gaps = []
    if len(rows) < len(data) or len(nodes) < len(splits):
        gaps.append(
            f"its own answers, beyond those for {len(rows):,} of {len(data):,} rows and beside "
            f"{len(nodes):,} of {len(splits):,} thresholds"
        )
    return replace(model, answers=answers, unchecked=(*model.unchecked, *gaps))


def spread(n: int, most: int) -> Ints:
    return np.arange(n) if n <= most else np.arange(most) * n // max(most, 1)


def _beside_thresholds(model: Model, nodes: Ints, data: Floats) -> Floats:
    """For each node two points that reach it, and that only its own threshold parts.

    If the model takes missing values, some nodes get a third point that lacks their feature.
    """
    shape, _ = model.joined
    parts_missing = shape.threshold == np.inf  # from all that are present
    last_left = np.where(parts_missing, np.finfo(np.float32).max, shape.threshold)
    with np.errstate(over="ignore"):
        first_right = np.where(parts_missing, np.nan, np.nextafter(shape.threshold, np.inf))
    for node in (shape.kind == Kind.ONE_OF.value).nonzero()[0].tolist():
        if isinstance(test := shape.test(node), OneOf):  # it gets the rank of a value on each side
            sides = (side or (0,) for side in (test.left, test.right))
            last_left[node], first_right[node] = (side[node % len(side)] for side in sides)
    points = np.nan_to_num(data[np.arange(len(nodes)) % len(data)], copy=False)
    D = data.shape[1]
    start = np.arange(0, points.size, D)
    edge = parent_edges(shape)[nodes]
    while len(below_root := (edge >= 0).nonzero()[0]):
        start = start.take(below_root)
        edge = edge.take(below_root)
        above = shape.owner.take(edge)
        x = points.take(cell := start + shape.feature.take(above))
        strays = ((shape.follow(above, x) != edge) & ~np.isnan(x)).nonzero()[0]
        turn = above.take(strays)
        is_left = edge.take(strays) == shape.first.take(turn)
        points.put(cell.take(strays), np.where(is_left, last_left[turn], first_right[turn]))
        edge = parent_edges(shape).take(above)
    pairs = np.stack([points, points])
    pairs[:, np.arange(len(nodes)), shape.feature[nodes]] = last_left[nodes], first_right[nodes]
    some = spread(len(nodes), MOST_MISSING if model.options.missing else 0)
    lacking = points[some]
    gaps = np.full(data.shape[1], np.nan)
    for j, values in model.schema.categories.items():
        gaps[j] = len(values) - 1  # the rank of None
    features = shape.feature[nodes[some]]
    lacking[np.arange(len(some)), features] = gaps[features]
    return np.concatenate([*pairs, lacking])
