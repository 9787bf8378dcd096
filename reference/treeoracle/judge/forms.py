"""The rulings on splits that do not depend on any score."""

import numpy as np

from ..exact.arrays import Ints, Mask
from ..model.levels import STOPS
from ..model.shape import Kind
from .findings import Ruling, by_convention
from .thresholds import GRADES
from .tracing import Traces

UNSORTED = {
    Kind.AT_MOST: Ruling(
        "tied", "missing.candidates", "mirrored split", "the present values go right"
    ),
    Kind.BY_VALUE: Ruling(
        "tied", "nominal.children", "unsorted children", "the values are not in order"
    ),
    Kind.ONE_OF: Ruling(
        "tied",
        "subset.candidates",
        "unsorted children",
        "the least value goes right, or it lists values that the node lacks",
    ),
}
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
WRONG_SIDE = Ruling(
    "wrong",
    "missing.unseen",
    "wrong side for missing values",
    "the node saw no missing value, so one goes to the child with more rows; right, if equal",
)
ANY_SIDE = by_convention("any_missing_side", "missing.unseen")
FLAT = Ruling("wrong", "box.zero_width", "flat child", "a child has no width")
EMPTY = Ruling("wrong", "split.nonempty", "empty child", "a child gets no rows")


def illegal_splits(traces: Traces, competing: Mask, stops: Ints) -> dict[int, Ruling]:
    """Those that could not be right, whatever they score. The last reason counts."""
    level, splits, smallest = traces.level, traces.splits, traces.smallest
    nodes, least, found = np.arange(len(level)), level.options.min_samples_leaf, dict[int, Ruling]()

    def where(holds: Mask) -> list[int]:
        return list(nodes[holds & ~splits.is_leaf].tolist())

    if level.boxes is not None:
        m, M = (corner[nodes, splits.feature] for corner in level.boxes)
        found |= dict.fromkeys(where((splits.threshold <= m) | (splits.threshold >= M)), FLAT)
    for i in where(~competing[nodes, splits.feature]):
        detail = f"the draw is {competing[i].nonzero()[0].tolist()}"
        found[i] = Ruling("wrong", "draw.features", "feature not drawn", detail)
    for i in where((smallest > 0) & (smallest < least)):
        detail = f"a child has {smallest[i]} of the {least} rows that min_samples_leaf asks for"
        found[i] = Ruling("wrong", "split.min_samples_leaf", "child too small", detail)
    misfit = NOT_BY_VALUE if level.options.is_multiway else NOT_A_SUBSET
    found |= dict.fromkeys(where(traces.misfit), misfit)
    for i in where(stops > 0):
        rule = str(STOPS[stops[i]])
        found[i] = Ruling("wrong", rule, "should have been a leaf", f"{rule} ends growth here")
    return found | dict.fromkeys(where(smallest == 0), EMPTY)


def form_of(traces: Traces, i: int) -> list[Ruling]:
    """On a split's threshold, the order of its children and its side for missing values."""
    rulings = [GRADES[traces.grade[i]]]
    if traces.unsorted[i]:
        rulings.append(UNSORTED[Kind(traces.splits.kind[i])])
    if traces.wrong_side[i]:
        rulings.append(ANY_SIDE if traces.conventions.any_missing_side else WRONG_SIDE)
    return rulings


def form_keys(traces: Traces) -> Ints:
    """A small number per node. Splits with the same one have the same `form_of`."""
    order = traces.unsorted * traces.splits.kind
    return np.asarray((traces.grade * len(Kind) + order) * 2 + traces.wrong_side)
