"""make_decision_split_node and make_density_split_node.

`spec` lists and scores the node's splits, under the rules or under the catalogue's mistakes.
"""

import sys
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from functools import cache
from numbers import Real
from types import FrameType

import numpy as np

from ..exact.arrays import Floats, Mask
from ..spec.boxes import cut_box
from ..spec.choice import legal_splits
from ..spec.splits import AtMost, Split
from .cases import Case, attribute, shown, table_of
from .mistakes import HIGHEST, ORIGIN, Way
from .parts import Run, node_question, numbers, read_test, scored
from .solution import Unreadable
from .steps import call_step, thresholds

SIDES = "left", "right"
CLOSE = 1e-11  # far above rounding, and far below the cases' gaps between values and scores


@dataclass(frozen=True)
class Cut:
    """What a split function did."""

    test: AtMost
    rows: Sequence[Floats]  # of each child, with any labels as a last column
    boxes: Sequence[Floats]
    variables: str  # the numbers that the function held as it returned

    def __str__(self) -> str:
        return f"it splits at {_words(self.test)}"


def split(run: Run) -> Cut | None:
    """None if it rightly makes no split. A profiler keeps the function's variables alive."""
    frames = []

    def note(frame: FrameType, event: str, _: object) -> None:
        if frame.f_code.co_name == run.part.name:
            frames.append(frame)
            sys.setprofile(None)

    sys.setprofile(note)
    try:
        node, returned = call_step(run)
    finally:
        sys.setprofile(None)
    test = read_test(node, run.case.D)
    if test is None:
        if _best(run.case, ()):
            raise Unreadable("it must set node.feature, .threshold, .left and .right")
        return None
    children = node.left, node.right
    if not np.iterable(returned) or [*map(id, returned)] != [*map(id, children)]:
        raise Unreadable("it must return node.left and node.right, in that order")
    boxes = [attribute(child, "box") for child in children if run.case.node.box]
    held = frames[0].f_locals.items() if frames else ()
    return Cut(
        test,
        [*map(table_of, children)],
        [numbers(box, "a child's box", 2, run.case.D) for box in boxes],
        ", ".join(f"{name} = {float(x):.6g}" for name, x in held if isinstance(x, Real)),
    )


@cache
def _best(case: Case, way: Way) -> list[Split]:
    """The splits that code with these mistakes could choose."""
    model = node_question(case, way).model
    drawn = model.trees[0].drawn[0]
    splits = [split for j in drawn for split in legal_splits(case.node, case.N, j, model.options)]
    lowest = min((float(split.score) for split in splits), default=0)
    return [split for split in splits if float(split.score) <= lowest + CLOSE * (1 + abs(lowest))]


def _words(test: AtMost) -> str:
    return f"x{test.feature} <= {shown(test.threshold)}"


def misplaced(case: Case, cut: Cut, way: Way) -> str | None:
    """Is the threshold no midpoint?"""
    due = thresholds(case.node.data[:, cut.test.feature], way)
    if np.isclose(cut.test.threshold, due, CLOSE, 1e-15).any():
        return None
    return f"{cut}, but the midpoints are {shown(due)}"


def not_the_best(case: Case, cut: Cut, way: Way) -> str | None:
    """Which rows a threshold parts is asked here, and not where it lies between them."""
    if misplaced(case, cut, ()) and (cut.boxes or not all(map(len, cut.rows))):
        return None  # there the score depends on the place, or there is no score
    best = [(split.feature, split.sizes[0]) for split in _best(case, way)]
    if not best or (cut.test.feature, sum(_goes_left(case, cut))) in best:
        return None
    if any(mistake in ORIGIN and not scored(case, cut.test, (mistake,)) for mistake in way):
        return None  # that formula gives a volume of 0 there, and minus infinity wins
    return f"{cut}, which is not a best split on the drawn features"


def _goes_left(case: Case, cut: Cut) -> Mask:
    """By <= or by <, whichever the solution seems to use."""
    x = case.node.data[:, cut.test.feature]
    at_most = x <= cut.test.threshold
    return at_most if sum(at_most) == len(cut.rows[0]) else x < cut.test.threshold


def wrong_rows(case: Case, cut: Cut, way: Way) -> str | None:
    """Their order is free."""
    left = _goes_left(case, cut)
    for side, rows, mask in zip(SIDES, cut.rows, [left, ~left], strict=True):
        due = table_of(case.node)[mask]
        if not len(rows):
            return f"{cut}, and the {side} child gets no rows"
        if sorted(rows.tolist()) != sorted(due.tolist()):
            return f"the {side} child's rows are {shown(rows)}, not {shown(due)}"
    return None


def wrong_box(case: Case, cut: Cut, way: Way) -> str | None:
    """Where boxes are shrunk, a face may lie at the child's outermost row, or at the node's."""
    assert case.node.box is not None
    boxes = cut_box(case.node.box, cut.test.feature, cut.test.threshold)
    for side, box, due, own in zip(SIDES, cut.boxes, boxes, cut.rows, strict=True):
        fits = np.isclose(box, due, CLOSE, 1e-15)
        for rows in (own, case.node.data) if way and own.size else ():
            # A flat side may have been widened.
            fits |= (box == [rows.min(axis=0), rows.max(axis=0)]) | (np.ptp(rows, axis=0) == 0)
        if not fits.all():
            return f"the {side} child's box is {shown(box)}, not {shown(due)}"
    return None


def split_working(case: Case, cut: Cut, way: Way) -> Iterator[str]:
    """Both splits by the right formula and, if it is known to be another, by the solution's."""
    if not not_the_best(case, cut, ()):
        return
    formula = tuple(mistake for mistake in way if mistake != HIGHEST)
    for whose, test in ("your", cut.test), ("the best", _best(case, ())[0].test):
        assert isinstance(test, AtMost)
        yield f"{whose} split, {_words(test)}:"
        right = _sums(scored(case, test, ()))
        if (yours := _sums(scored(case, test, formula))) != right:
            yield f"  your formula:  {yours}"
        yield f"  right formula: {right}"
    if cut.boxes:
        yield "vl and vr are shares of the box. True volumes divide el and er by the box's volume"
    if cut.variables:
        yield f"your variables at the end: {cut.variables}"


def _sums(split: Split | None) -> str:
    """What goes into a split's score, under the exercise's names."""
    if split is None:
        return "it has no score"
    terms = {"nl, nr": split.sizes, "vl, vr": split.volumes, "el, er": split.errors}
    said = [f"{k} = {float(v[0]):.4g}, {float(v[1]):.4g}" for k, v in terms.items() if v]
    counts = [] if split.volumes else [f"class counts {shown(split.children)}"]
    return "; ".join([*counts, *said, f"score {float(split.score):.6g}"])
