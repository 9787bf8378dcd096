"""Thresholds on features with stated edges [boosting.bins]."""

import numpy as np

from ...exact.arrays import Floats
from ...model.comparisons import last_left
from ...model.model import Model
from ...model.shape import Kind
from ...spec.boosting.bins import edge_at
from ...spec.boosting.ensemble import Boosting
from ..rule.forms import NO_EDGE
from ..rule.thresholds import ANYWHERE, MISPLACED
from ..rulings import Marks, Ruling, by_convention
from ..search.search import Search

BINS = "boosting.bins"
OTHER_EDGE = Ruling("tied", BINS, "tied edge", "another edge in the same gap is the middle one")


def with_edges(marks: Marks, search: Search, model: Model) -> Marks:
    """Replace the marks on those thresholds, and on those that part the present from the missing.

    A library has no infinite threshold, so it may put the latter anywhere.
    """
    assert isinstance(model.options.ensemble, Boosting)
    edges = model.options.ensemble.bin_edges
    shape = search.walk.shape
    below = search.columns.value[search.own.below]
    above = search.columns.value[search.own.above]
    # A split with an empty child has no gap, and its `below` and `above` mean nothing.
    is_cut = (shape.kind == Kind.AT_MOST.value) & (search.walk.fewest_rows > 0) & (below < above)
    is_concerned = is_cut & (np.isin(shape.feature, [*edges]) | (above == np.inf))
    found: dict[Ruling, list[int]] = {}
    for node in np.flatnonzero(is_concerned).tolist():
        j = shape.feature.item(node)
        stated = shape.threshold.item(node)
        greatest_left = search.walk.route.threshold.item(node)
        is_free = model.conventions.threshold_anywhere
        if above[node] == np.inf:
            if abs(stated) == np.inf:
                continue
            otherwise = ANYWHERE if is_free or model.dialect.name else MISPLACED
        elif greatest_left == edge_at(j, (below[node] + above[node]) / 2, edges):
            continue
        else:
            otherwise = ANYWHERE if is_free else NO_EDGE
        ruling = _of_edge(stated, greatest_left, edges.get(j, np.zeros(0)), model) or otherwise
        found.setdefault(ruling, []).append(node)
    numbers = np.arange(len(shape))
    new = [(np.isin(numbers, nodes), ruling) for ruling, nodes in found.items()]
    return new + [(mask & ~is_concerned, ruling) for mask, ruling in marks]


def _of_edge(stated: float, greatest_left: float, edges: Floats, model: Model) -> Ruling | None:
    """The ruling on a threshold that is not the canonical one, if it is an edge at all."""
    if greatest_left in edges:
        return OTHER_EDGE
    if stated in edges or greatest_left in last_left(model.conventions, edges):
        names = ("float32_thresholds", "float32_inputs", "less_than")
        return by_convention(next(name for name in names if getattr(model.conventions, name)), BINS)
    return None
