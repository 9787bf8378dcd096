"""The known mistakes in placing thresholds, and in choosing the cuts to try."""

from collections.abc import Callable, Iterator
from functools import partial

import numpy as np

from ...exact.arrays import Floats, Mask
from ...exact.thresholds import midpoints
from ...model.conventions import to_float32
from .cuts import Cuts
from .learner import (
    SMALL_AMOUNTS,
    Learner,
    Mistake,
    common,
    likely,
    loose,
    rare,
    tiny,
    trying,
)
from .nodes import Reached


def of_numbers(less_than: bool) -> Iterator[Mistake]:
    def placed(where: Callable[[Floats, Floats], Floats], **steps: bool) -> Learner:
        return Learner(threshold=lambda cuts: where(cuts.a, cuts.b), **steps)  # type: ignore[arg-type]

    def rounded(where: Callable[[Floats, Floats], Floats]) -> Iterator[Learner]:
        """With and without the step back from b [threshold.midpoint]."""
        yield placed(where)
        yield placed(
            lambda a, b: np.where(
                (t := where(a, b)) == b, a, np.where(np.isinf(t), midpoints(a, b), t)
            )
        )

    def printed(form: str) -> Iterator[Learner]:
        return rounded(lambda a, b: np.array([float(form % t) for t in midpoints(a, b)]))

    def of_the_root(cuts: Cuts) -> Floats:
        following, root = cuts.b.copy(), cuts.node.root
        for j in np.unique(cuts.feature).tolist():
            values, own = np.unique(root.table[root.rows, j]), cuts.feature == j
            following[own] = values.take(values.searchsorted(cuts.a[own], "right"), mode="clip")
        return midpoints(cuts.a, following)

    def single(a: Floats, b: Floats) -> Floats:
        return to_float32(midpoints(a, b))

    def with_duplicates(c: Cuts, upper: bool) -> Floats:
        repeated = np.where(c.run_rows[c.run + upper] > 1, c.b if upper else c.a, np.nan)
        return np.array([repeated, midpoints(c.a, c.b)])

    operator = "x <= t" if less_than else "x < t"
    yield from common(
        f"the other operator, {operator}",
        Learner(other_operator=True),
        Learner(other_operator=True, queries_by_other_operator=True),
        Learner(other_operator=True, heeds_the_operator=False),
        Learner(other_operator=True, heeds_the_operator=False, queries_by_other_operator=True),
    )
    yield from common(
        "midpoints that round up to the larger value",
        placed(lambda a, b: np.where(np.isinf(a + b), a / 2 + b / 2, (a + b) / 2)),
    )
    yield from common(
        "rounding the inputs to float32 (see float32_inputs)",
        Learner(float32_inputs=True),
        Learner(float32_inputs=True, query=to_float32),
    )
    yield from common(
        "float32 thresholds (see float32_thresholds)",
        *rounded(single),
        placed(
            lambda a, b: single(a, b).astype(np.float32).astype(str).astype(float),
            float32_thresholds=True,
        ),
    )
    yield from likely(
        "thresholds at data values, not at the midpoints between them",
        placed(lambda a, b: a),
        placed(lambda a, b: a, other_operator=True),
    )
    yield from likely(
        "duplicates not removed, so that a repeated value is a threshold too",
        Learner(threshold=partial(with_duplicates, upper=less_than)),
        Learner(threshold=partial(with_duplicates, upper=not less_than), other_operator=True),
    )
    yield from rare(
        "midpoints by integer division",
        *rounded(lambda a, b: (a + b) // 2),
        *rounded(lambda a, b: np.trunc((a + b) / 2)),
    )
    yield from rare(
        "midpoints that overflow",
        placed(lambda a, b: np.where(np.isinf(a + b), a + b, midpoints(a, b))),
        placed(lambda a, b: np.where(np.isinf(b - a), b - a, midpoints(a, b))),
    )
    yield from rare(
        "adding two values as bytes, which wraps round at 256",
        *rounded(lambda a, b: np.where((a >= 0) & (b < 256), (a + b) % 256 / 2, midpoints(a, b))),
    )
    digits = (
        learner
        for form in ("%.2f", "%.3f", "%.4f", "%.6f", "%.6g", "%.12g")
        for learner in printed(form)
    )
    yield from rare("thresholds rounded to a few decimal digits", *digits)
    yield from rare(
        "thresholds taken from the whole training set, not the node's rows",
        Learner(threshold=of_the_root),
    )
    yield from rare("the left and the right child exchanged", Learner(swaps_children=True))
    yield from loose(
        "thresholds that cut the right gap, but not at its midpoint",
        Learner(anywhere_in_the_gap=True),
    )

    def merging(gap: float, share: float) -> Learner:
        return Learner(
            apart=lambda a, b: np.isinf(b) | (b - a > gap + share * np.maximum(abs(a), abs(b)))
        )

    yield from rare(
        "taking values that are very close for equal",
        *(merging(gap, 0) for gap in (1e-300, *SMALL_AMOUNTS[:-2])),
        *(merging(0, share) for share in (1e-15, 1e-12, 1e-9)),
        merging(1e-8, 1e-5),  # numpy's isclose
    )


def of_the_search() -> Iterator[Mistake]:
    def skipping(end: int) -> Iterator[Learner]:
        yield Learner(
            tried=lambda c, legal, least: legal & ((c.rows_right if end else c.rows_left) != least)
        )
        yield trying(lambda c, legal: ~c.outermost(legal, end))
        yield trying(lambda c, legal: ~c.outermost(legal, end) | c.alone(legal))
        yield trying(lambda c, legal: ~c.outermost(c.a < c.b, end))
        yield trying(lambda c, legal: ~c.outermost(c.a < c.b, end) | c.alone(c.a < c.b))

    def picking(which: Callable[[list[int], Reached], list[int]]) -> Iterator[Learner]:
        yield Learner(features=which)
        yield Learner(features=which, features_unless_drawn=True)

    def only(part: slice) -> Iterator[Learner]:
        yield from picking(lambda competing, node: competing[part])
        yield from picking(
            lambda competing, node: [j for j in competing if j in range(node.D)[part]]
        )

    def without(end: int) -> Iterator[Learner]:
        def rest(competing: list[int], node: Reached) -> list[int]:
            return [j for j in competing if j != range(node.D)[end]]

        yield from picking(rest)
        yield from picking(
            lambda competing, node: competing if node.D == 1 else rest(competing, node)
        )

    def boundaries(cuts: Cuts, legal: Mask) -> Mask:
        both = cuts.runs()[cuts.run] + cuts.runs()[cuts.run + 1]
        return np.asarray((np.count_nonzero(both, axis=1) > 1) | (cuts.node.targets is not None))

    for end, name in (-1, "last"), (0, "first"):
        yield from common(f"never trying the {name} legal cut", *skipping(end))
        yield from likely(f"never trying the {name} feature", *without(end))
    for name, part in ("first", slice(1)), ("last", slice(-1, None)):
        yield from likely(f"trying only one feature, the {name}", *only(part))
    yield from rare(
        "never splitting on one feature twice along a path",
        Learner(features=lambda competing, node: sorted({*competing} - node.used)),
    )
    yield from rare("trying only the first 256 features", *only(slice(256)))
    yield from likely(
        "trying cuts only where the label changes",
        trying(lambda cuts, legal: cuts.label_changes),
        trying(boundaries),
    )
    yield from likely("taking the worst split, not the best", Learner(order=np.negative))
    yield from likely(
        "taking the first legal cut, whatever it scores",
        Learner(order=lambda scores: np.linspace(0, 1e100, len(scores))),
    )
    yield from likely(
        "taking the last legal cut, whatever it scores",
        Learner(order=lambda scores: np.linspace(1e100, 0, len(scores))),
    )
    coarse = (
        "missing splits that are better by under a millionth, as if comparing scores too coarsely"
    )
    yield from tiny(coarse, Learner(tolerance=1e-6))
    yield from loose(coarse, Learner(tolerance=1e-6, margin=1e-12))
    yield from loose(
        "splits that are each the best on their own feature only, as with feature subsets",
        Learner(features_to_try=lambda options, D: 1, draw=None),
    )
    yield from rare("treating nominal features as numeric", Learner(knows_nominal=False))
