"""Which child is which: the order of nominal values, and the side for missing ones."""

import numpy as np

from ...model.conventions import Conventions
from ...model.shape import Kind
from ..rulings import Marks, Ruling, by_convention
from ..search.nominal import own_subset
from ..search.search import Search

WRONG_SIDE = Ruling(
    "wrong",
    "missing.unseen",
    "wrong side for missing values",
    "the node saw no missing value, so one goes to the child with more rows; right, if equal",
)
ANY_SIDE = by_convention("any_missing_side", "missing.unseen")
MIRRORED = Ruling("tied", "missing.candidates", "mirrored split", "the present values go right")
UNSORTED = Ruling("tied", "nominal.children", "unsorted children", "the values are not in order")
UNSORTED_SUBSET = Ruling(
    "tied",
    "subset.candidates",
    "unsorted children",
    "the least value goes right, or it lists values that the node lacks",
)


def side_marks(search: Search, conventions: Conventions) -> Marks:
    """The splits that part the rows rightly, but state their children in another way."""
    walk = search.walk
    shape = walk.shape
    is_cut = shape.kind == Kind.AT_MOST.value
    marks = [(is_cut & np.isnan(walk.highest[walk.left]), MIRRORED)]
    if shape.has_nominal and search.formula.has_the_rules_candidates:
        falls = (shape.value[1:] < shape.value[:-1]) & (shape.branch[1:] > 0)
        marks.append((np.isin(np.arange(len(shape)), shape.owner[1:][falls]), UNSORTED))
        differs = (shape.kind == Kind.ONE_OF.value) & (walk.n_rows > 0)
        for node in np.flatnonzero(differs).tolist():
            differs[node] = own_subset(search, node) != shape.test(node)
        marks.append((differs, UNSORTED_SUBSET))
    if search.options.missing:  # [missing.unseen]
        is_due_left = walk.n_rows[walk.left] > walk.n_rows[walk.right]
        is_wrong = is_cut & (shape.sends_missing_left != is_due_left) & ~walk.saw_missing
        marks.append((is_wrong, ANY_SIDE if conventions.any_missing_side else WRONG_SIDE))
    return marks
