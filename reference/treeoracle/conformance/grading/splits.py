"""make_decision_split_node and make_density_split_node."""

import math
from collections.abc import Iterator
from dataclasses import dataclass
from numbers import Integral

import numpy as np

from ...exact.arrays import Floats, Mask
from ...model.errors import brief
from ...show.numbers import rounded
from ...spec.choice import score
from ...spec.criteria import GINI
from ...spec.splits import AtMost, Split
from .cases import Case, Part, Unreadable, call, changed, numbers, read, shown
from .mistakes import ON_ROWS, ON_ROWS_TOO, Mistake, Way, candidates
from .solution import Solution

SIDES = "left", "right"
CLOSE = 1e-9  # far above rounding, and far below the cases' gaps between values and scores


@dataclass(frozen=True)
class Cut:
    test: AtMost
    rows: list[Floats]  # of each child, with any labels as a last column
    boxes: list[Floats]
    untidy: str | None  # what is wrong with the return value or the parent


class SplitFunction(Part[Cut | None]):
    def attempt(self, solution: Solution, case: Case) -> Cut | None:
        node, returned = call(solution, self.name, case)
        if not case.optima and getattr(node, "feature", None) is None:
            return None
        j, D = read(node, "node.feature"), case.node.data.shape[1]
        if not isinstance(j, Integral) or not 0 <= int(j) < D:
            raise Unreadable(f"node.feature is {brief(j)}, which is not the index of a feature")
        t = numbers(read(node, "node.threshold"), "node.threshold").item()

        def field(side: str, name: str, *shape: int) -> Floats:
            return numbers(read(node, f"node.{side}.{name}"), f"node.{side}.{name}", *shape)

        rows = [field(side, "data", -1, D) for side in SIDES]
        boxes = [field(side, "box", 2, D) for side in SIDES if case.node.box]
        if not boxes:
            labels = [
                field(side, "labels", len(own)) for side, own in zip(SIDES, rows, strict=True)
            ]
            rows = list(map(np.column_stack, zip(rows, labels, strict=True)))
        pair = returned if isinstance(returned, tuple | list) else ()
        untidy = changed(case, node)
        if list(map(id, pair)) != [id(node.left), id(node.right)]:
            untidy = "it must return node.left and node.right, in that order"
        return Cut(AtMost(int(j), t), rows, boxes, untidy)

    def fault(self, case: Case, answer: Cut | None, way: Way) -> str | None:
        if answer is None:
            return None
        if not case.optima:
            return f"it splits at {_words(answer.test)}"
        if way - {Mistake.SHRUNK}:
            cut = answer.test if _could_choose(case, answer.test, way) else None
        else:
            cut = next((best for best in case.optima if _same(case, answer.test, best)), None)
        if cut is None:
            return f"it splits at {_words(answer.test)}, which is not a best split"
        return answer.untidy or _wrong_rows(case, answer, cut, way) or _wrong_box(case, answer, way)

    def may_crash(self, case: Case, error: type[BaseException], way: Way) -> bool:
        scores = {e for _, _, e in candidates(case.node, case.N, case.features, way)}
        unscored = scores & {None, np.inf, -np.inf}
        if error is ValueError and scores:  # numpy's, on a child without rows
            return None in scores
        return scores == unscored or (bool(unscored) and error is ZeroDivisionError)

    def working(self, case: Case, answer: Cut | None) -> Iterator[str]:
        tests = {"best": case.optima[0]}
        if answer is not None and not any(_same(case, answer.test, best) for best in case.optima):
            tests = {"yours": answer.test, **tests}
        for whose, test in tests.items():
            x = case.node.data[:, test.feature]
            in_gap = x.min() < test.threshold < x.max() and test.threshold not in x
            split = score(case.node, test, case.N, case.options) if in_gap else None
            outcome = f"scores {rounded(split.score, 6)}" if split else "is not between two values"
            stray = "" if test.feature in case.features else ", and its feature was not drawn"
            yield f"{whose + ':':6} {_words(test)} {outcome}{stray}"
            yield from _sums(case, split) if split else ()


def _words(test: AtMost) -> str:
    return f"x{test.feature} <= {shown(test.threshold)}"


def _same(case: Case, a: AtMost, b: AtMost) -> bool:
    room = CLOSE * abs(case.node.data[:, a.feature]).max()
    return a.feature == b.feature and bool(abs(a.threshold - b.threshold) <= room)


def _could_choose(case: Case, test: AtMost, way: Way) -> bool:
    """A candidate without a score may be skipped, or may win."""
    tried = list(candidates(case.node, case.N, case.features, way))
    scores = [e for _, _, e in tried if e is not None and e < np.inf]
    if not scores:
        return True
    limit = min(scores) * (1 + math.copysign(CLOSE, min(scores))) + 1e-15
    return any((e is None or e <= limit) and _same(case, test, AtMost(j, t)) for j, t, e in tried)


def _wrong_rows(case: Case, answer: Cut, cut: AtMost, way: Way) -> str | None:
    """The order of a child's rows is free."""
    node, on_a_row = case.node, way.intersection(ON_ROWS + ON_ROWS_TOO)
    whole = node.data if node.labels is None else np.column_stack([node.data, node.labels])
    goes_left: Mask = whole[:, cut.feature] <= cut.threshold

    def listed(rows: Floats) -> list[list[float]]:
        # Where a mistake puts the threshold on a row, the operator decides where that row goes.
        return sorted((rows[rows[:, cut.feature] != cut.threshold] if on_a_row else rows).tolist())

    for side, rows, due in zip(SIDES, answer.rows, [goes_left, ~goes_left], strict=True):
        if listed(rows) != listed(np.asarray(whole[due], np.float64)):
            what = "rows" if node.labels is None else "rows, each with its label last,"
            return f"the {side} child's {what} are {shown(rows)}, not {shown(whole[due])}"
    return None


def _wrong_box(case: Case, answer: Cut, way: Way) -> str | None:
    for i, box in enumerate(answer.boxes):
        due = np.array(case.node.box)
        due[1 - i, answer.test.feature] = answer.test.threshold
        fits = np.isclose(box, due, rtol=1e-12, atol=1e-15)
        for rows in (answer.rows[i], case.node.data) if Mistake.SHRUNK in way else ():
            low, high = rows.min(axis=0, initial=np.inf), rows.max(axis=0, initial=-np.inf)
            fits |= (box == [low, high]) | (low >= high)  # a flat side may have been widened
        if not fits.all():
            return f"the {SIDES[i]} child's box is {shown(box)}, not {shown(due)}"
    return None


def _sums(case: Case, split: Split) -> Iterator[str]:
    for i, (side, k, error) in enumerate(zip(SIDES, split.sizes, split.errors, strict=True)):
        if case.node.box is None:
            counts = [count for count in split.children[i] if count]
            squares = " - ".join(f"({count}/{k})^2" for count in counts)
            gini = rounded(GINI.impurity(counts), 6)
            sums = f"class counts {counts}, Gini 1 - {squares} = {gini}, times {k}"
        else:
            N, v = case.N, rounded(split.volumes[i], 6)
            sums = f"n = {k}, share of the volume {v}, "
            sums += f"{k} / ({N} * {v}) * ({k}/{N} - 2 * {k - 1}/{N - 1})"
        yield f"  {side + ':':6} {sums} = {rounded(error, 6)}"
