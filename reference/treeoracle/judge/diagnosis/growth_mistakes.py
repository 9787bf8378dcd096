"""The known mistakes in placing thresholds, searching, and stopping."""

from collections.abc import Callable, Iterator, Sequence
from functools import partial

import numpy as np

from ...model.conventions import to_float32
from ...spec.arrays import Floats, Ints, Mask
from ...spec.thresholds import midpoints
from ..problem import Problem
from .learner import Learner, Mistake, Proof, forms
from .nodes import Cuts

common, likely, loose = (partial(forms, proof=p) for p in (Proof.COMMON, Proof.LIKELY, Proof.LOOSE))
SMALL_AMOUNTS = 1e-15, 1e-12, 1e-10, 1e-9, 1e-8, 1e-7, 1e-6, 1e-5, 1e-4, 1e-3, 1e-2


def of_numbers(less_than: bool) -> Iterator[Mistake]:
    def placed(where: Callable[[Floats, Floats], Floats], **steps: bool) -> Learner:
        return Learner(threshold=lambda cuts: where(cuts.a, cuts.b), **steps)  # type: ignore[arg-type]

    def printed(form: str) -> Learner:
        return placed(lambda a, b: np.array([float(form % t) for t in midpoints(a, b)]))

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
    )
    yield from common(
        "midpoints that round up to the larger value", placed(lambda a, b: (a + b) / 2 + 0 * a)
    )
    yield from common(
        "rounding the inputs to float32 (see float32_inputs)",
        Learner(float32_inputs=True),
        Learner(float32_inputs=True, query=to_float32),
    )
    yield from common(
        "float32 thresholds (see float32_thresholds)",
        placed(single),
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
    yield from forms(
        "midpoints by integer division",
        placed(lambda a, b: (a + b) // 2),
        placed(lambda a, b: np.trunc((a + b) / 2)),
    )
    yield from forms(
        "midpoints that overflow",
        placed(lambda a, b: np.where(np.isinf(a + b), a + b, midpoints(a, b))),
        placed(lambda a, b: np.where(np.isinf(b - a), b - a, midpoints(a, b))),
    )
    yield from forms(
        "adding two values as bytes, which wraps round at 256",
        placed(lambda a, b: np.where((a >= 0) & (b < 256), (a + b) % 256 / 2, midpoints(a, b))),
    )
    digits = (printed(form) for form in ["%.1f", "%.2f", "%.3f", "%.4f", "%.6f", "%.6g", "%.10g", "%.12g"])
    yield from forms("thresholds rounded to a few decimal digits", *digits)
    yield from loose(
        "thresholds that cut the right gap, but not at its midpoint",
        Learner(anywhere_in_the_gap=True),
    )

    def merging(gap: float, share: float) -> Learner:
        return Learner(apart=lambda a, b: b - a > gap + share * np.maximum(abs(a), abs(b)))

    yield from forms(
        "taking values that are very close for equal",
        *(merging(gap, 0) for gap in (1e-300, *SMALL_AMOUNTS[:-2])),
        *(merging(0, share) for share in (1e-15, 1e-12, 1e-9)),
        merging(1e-8, 1e-5),  # numpy's isclose
    )


def of_the_search() -> Iterator[Mistake]:
    def trying(which: Callable[[Cuts, Mask], Mask]) -> Learner:
        return Learner(tried=lambda cuts, legal, least: legal & which(cuts, legal))

    def skipping(end: int) -> Iterator[Learner]:
        yield Learner(
            tried=lambda c, legal, least: legal & ((c.rows_right if end else c.rows_left) != least)
        )
        yield trying(lambda c, legal: ~c.outermost(legal, end))
        yield trying(lambda c, legal: ~c.outermost(legal, end) | c.alone(legal))
        yield trying(lambda c, legal: ~c.outermost(c.a < c.b, end))
        yield trying(lambda c, legal: ~c.outermost(c.a < c.b, end) | c.alone(c.a < c.b))

    def only(part: slice) -> Iterator[Learner]:
        yield Learner(features=lambda competing, D: competing[part])
        yield Learner(features=lambda competing, D: [j for j in competing if j in range(D)[part]])

    def without(end: int, unless_alone: bool) -> Learner:
        def features(competing: list[int], D: int) -> list[int]:
            return [j for j in competing if j != range(D)[end] or (unless_alone and D == 1)]

        return Learner(features=features)

    def boundaries(cuts: Cuts, legal: Mask) -> Mask:
        both = cuts.run_counts[cuts.run] + cuts.run_counts[cuts.run + 1]
        return np.asarray(np.count_nonzero(both, axis=1) > 1)

    yield from common(
        "a learner that stops at the root: it never splits", Learner(is_pure=lambda _: True)
    )
    for end, name in (-1, "last"), (0, "first"):
        yield from common(f"never trying the {name} legal cut", *skipping(end))
        yield from likely(
            f"never trying the {name} feature", without(end, True), without(end, False)
        )
    for name, part in ("first", slice(1)), ("last", slice(-1, None)):
        yield from likely(f"trying only one feature, the {name}", *only(part))
    yield from forms("trying only the first 256 features", *only(slice(256)))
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
    yield from loose(
        "comparing scores too coarsely (with a tolerance, or with too few digits)",
        Learner(tolerance=1e-6),
    )
    yield from loose(
        "splits that are each the best on their own feature only, as with feature subsets",
        Learner(features_to_try=lambda options, D: 1, draw=None),
    )
    yield from forms("treating nominal features as numeric", Learner(knows_nominal=False))


def of_stops(problems: Sequence[Problem]) -> Iterator[Mistake]:
    def off_by_one(name: str, step: int, least: int, moves_least: bool) -> list[Mistake]:
        def moved(limit: int | None) -> int | None:
            kept = limit is None or (limit == least and not moves_least)
            return limit if kept or limit is None else max(least, limit + step)

        how = "one more" if step > 0 else "one less"
        if len(problems) == 1 and (limit := getattr(problems[0].model.options, name)) is not None:
            how = f"{limit + step}, not {limit}"
        learner = Learner(**{name: moved})  # type: ignore[arg-type]
        return common(f"{name} being off by one: it acts as {how}", learner)

    def at_least(gain: float) -> Learner:
        return Learner(min_gain=lambda limit: max(limit or 0, gain))

    def raised(by: float) -> Learner:
        return Learner(min_gain=lambda limit: None if limit is None else limit + by)

    def side(rows: Callable[[Cuts], Floats | Ints]) -> Learner:
        return Learner(smaller_child=rows)

    yield from common("refusing splits that gain nothing", at_least(0))
    for name, least in ("max_depth", 0), ("min_samples_split", 2), ("min_samples_leaf", 1):
        yield from off_by_one(name, -1, least, True)
        yield from off_by_one(name, 1, least, True)
        yield from off_by_one(name, 1, least, False)
    yield from common("ignoring max_depth", Learner(max_depth=lambda _: None))
    yield from common("ignoring min_samples_split", Learner(min_samples_split=lambda _: 2))
    yield from common("ignoring min_samples_leaf", Learner(min_samples_leaf=lambda _: 1))
    yield from common("ignoring min_gain", Learner(min_gain=lambda _: None))
    yield from common("splitting when the gain equals min_gain", Learner(gain_may_equal=True))
    yield from likely("splitting nodes that are pure", Learner(is_pure=lambda _: False))
    depth = max(tree.shape.depth for problem in problems for tree in problem.model.trees)
    if depth > 0:
        capped = Learner(max_depth=lambda limit: depth if limit is None else min(limit, depth))
        yield from likely(f"stopping at depth {depth}, which the options do not ask for", capped)
    for n in 5, 10, 20:
        fixed = (
            Learner(min_samples_split=partial(max, n)),
            Learner(min_samples_split=partial(lambda n, _: n, n)),
        )
        yield from forms(f"never splitting fewer than {n} rows, whatever the options ask", *fixed)
    yield from forms(
        "a default min_samples_split of 2 for densities, not 20",
        Learner(min_samples_split=lambda limit: 2 if limit == 20 else limit),
    )
    yield from forms("taking a max_depth of 0 for no limit", Learner(max_depth=lambda d: d or None))
    yield from forms("taking a min_gain of 0 for no limit", Learner(min_gain=lambda g: g or None))
    yield from loose("a tolerance added to min_gain", *map(raised, (1e-12, 1e-9, 1e-7)))
    yield from loose("refusing splits that gain very little", *map(at_least, SMALL_AMOUNTS[1::2]))
    yield from loose(
        "taking nearly pure nodes for pure",
        *(
            Learner(
                is_pure=partial(
                    lambda stray, node: (
                        node.box is None and node.counts.max() >= (1 - stray) * node.n
                    ),
                    stray,
                )
            )
            for stray in (5e-8, 1e-6, 1e-4, 1e-3, 0.01, 0.05, 0.1)
        ),
    )
    yield from forms(
        "applying min_samples_leaf to the left child only", side(lambda c: c.rows_left)
    )
    yield from forms(
        "applying min_samples_leaf to the right child only", side(lambda c: c.rows_right)
    )
    yield from forms(
        "applying min_samples_leaf to weights, not to rows", side(lambda c: c.sizes.min(axis=0))
    )
    yield from forms(
        "applying min_samples_split to weights, not to rows", Learner(size=lambda node: node.n)
    )
    yield from forms(
        "ignoring min_samples_leaf in nominal splits", Learner(limits_nominal_children=False)
    )
    yield from forms(
        "measuring the gain within the node, not against the whole tree",
        Learner(gain_divisor=lambda node, due: node.n if node.box is None else 1),
    )
