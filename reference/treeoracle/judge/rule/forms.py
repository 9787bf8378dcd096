"""The rulings that depend on no score. Each comes with a mask of the nodes that it applies to."""

import numpy as np

from ...exact.arrays import Mask
from ...exact.thresholds import midpoints
from ...model.conventions import Conventions
from ...model.shape import Kind
from ...spec.node import Stop
from ..rulings import Marks, Ruling
from ..search.search import Search
from ..walk import Walk
from .thresholds import ANYWHERE, MISPLACED, excuses

EMPTY = Ruling("wrong", "split.nonempty", "empty child", "a child gets no rows")
FLAT = Ruling("wrong", "box.zero_width", "flat child", "a child has no width")
NOT_DRAWN = Ruling("wrong", "draw.features", "feature not drawn", "the draw is {draw}")
TOO_SMALL = Ruling(
    "wrong",
    "split.min_samples_leaf",
    "child too small",
    "a child has {fewest} of the {least} rows that min_samples_leaf asks for",
)
NOT_BY_VALUE = Ruling(
    "wrong",
    "nominal.children",
    "wrong children",
    "a nominal split has one child for each value present, and at least two",
)
NOT_A_SUBSET = Ruling(
    "wrong",
    "subset.candidates",
    "wrong children",
    "a subset split has two children, and lists each value present for one of them",
)
NO_EDGE = Ruling(
    "wrong", "boosting.bins", "misplaced threshold", "the threshold is none of the bins' edges"
)


def stops_of(walk: Walk) -> dict[Stop, Mask]:
    """The nodes that each of the rules which need no search ends. Rows without weight are not
    asked for their labels [weights.limits].
    """
    options = walk.entries.options
    is_pure = np.zeros(len(walk.shape), bool)
    if options.criterion.is_pure(1):
        entries = walk.roots.entries
        y = np.where(walk.entries.weight.wholes[entries] != 0, walk.entries.y[entries], np.nan)
        is_pure = walk.gathered(np.fmin, y, np.inf) >= walk.gathered(np.fmax, y, -np.inf)
    return {
        Stop.PURE: is_pure,
        Stop.MIN_SAMPLES_SPLIT: walk.n_rows < options.min_samples_split,
        Stop.MAX_DEPTH: walk.depth >= (np.inf if options.max_depth is None else options.max_depth),
    }


def illegal_splits(search: Search, stops: dict[Stop, Mask], competing: Mask) -> Marks:
    """The splits that could not be right, whatever they score. The first reason counts."""
    walk = search.walk
    shape = walk.shape
    options = search.formula.options_of(None)
    nodes = np.arange(len(shape))
    fewest = walk.fewest_rows
    marks = [(fewest == 0, EMPTY)]
    for stop, ends in stops.items():
        detail = f"{stop} ends growth here"
        marks.append((ends, Ruling("wrong", stop.value, "should have been a leaf", detail)))

    other_kind = Kind.ONE_OF if options.is_multiway else Kind.BY_VALUE
    keeps_rows = np.bincount(walk.ends, minlength=len(shape)) > 0
    is_misfit = (shape.kind == other_kind.value) | keeps_rows | (shape.fan < 2)
    marks.append((is_misfit, NOT_BY_VALUE if options.is_multiway else NOT_A_SUBSET))
    parts_one_bin = (shape.kind == Kind.AT_MOST.value) & (search.own.below == search.own.above)
    marks.append((parts_one_bin, NO_EDGE))
    marks.append((fewest < options.min_samples_leaf, TOO_SMALL))
    marks.append((~competing[nodes, shape.feature], NOT_DRAWN))
    if walk.boxes is not None:
        m, M = (corner[nodes, shape.feature] for corner in walk.boxes)
        marks.append(((shape.threshold <= m) | (shape.threshold >= M), FLAT))
    return [(mask & ~shape.is_leaf, ruling) for mask, ruling in marks]


def threshold_marks(walk: Walk, conventions: Conventions) -> Marks:
    """The thresholds that are not the canonical ones [threshold.midpoint].

    Between the present and the missing values that is infinity [missing.candidates].
    """
    t = walk.shape.threshold
    a = walk.highest[walk.left]
    b = walk.lowest[walk.right]
    has_gap = a < b
    is_off = (walk.shape.kind == Kind.AT_MOST.value) & np.where(
        has_gap, t != midpoints(a, b), ~np.isinf(t)
    )
    marks = []
    for is_excused, ruling in excuses(t, a, b, conventions) if is_off.any() else ():
        marks.append((is_off & is_excused & has_gap, ruling))
        is_off = is_off & ~marks[-1][0]
    return [*marks, (is_off, ANYWHERE if conventions.threshold_anywhere else MISPLACED)]
