"""The known mistakes in ending growth."""

from collections.abc import Callable, Iterator, Sequence

import numpy as np

from ...exact.arrays import Floats, Ints
from ..problem import Problem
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
)

NEVER_SPLITS = common(
    "a learner that stops at the root: it never splits", Learner(max_depth=lambda _: 0)
)


def of_stops(problems: Sequence[Problem]) -> Iterator[Mistake]:
    def off_by_one(name: str, step: int, least: int, moves_least: bool) -> list[Mistake]:
        def moved(limit: int | None) -> int | None:
            if limit is None or (limit == least and not moves_least):
                return limit
            return max(least, limit + step)

        how = "one more" if step > 0 else "one less"
        if len(problems) == 1 and (limit := getattr(problems[0].model.options, name)) is not None:
            how = f"{limit + step}, not {limit}"
        learner = Learner(**{name: moved})  # type: ignore[arg-type]
        return common(f"{name} being off by one: it acts as {how}", learner)

    def at_least(gain: float) -> Learner:
        return Learner(min_gain=lambda limit: max(limit or 0, gain))

    def raised(by: float) -> Learner:
        return Learner(min_gain=lambda limit: None if limit is None else limit + by)

    def fixed(n: int) -> Iterator[Learner]:
        yield Learner(min_samples_split=lambda limit: max(n, limit))
        yield Learner(min_samples_split=lambda _: n)

    def nearly_pure(stray: float) -> Learner:
        return Learner(is_pure=lambda counts: counts.max() >= (1 - stray) * counts.sum())

    def side(rows: Callable[[Cuts], Floats | Ints]) -> Iterator[Learner]:
        """The cut between present and missing values may have code of its own."""
        yield Learner(smaller_child=rows)
        yield Learner(smaller_child=lambda c: np.where(c.by_presence, c.rows_smaller, rows(c)))

    yield from common("refusing splits that gain nothing", at_least(0))
    for name, least in ("max_depth", 0), ("min_samples_split", 2), ("min_samples_leaf", 1):
        yield from off_by_one(name, -1, least, True)
        yield from off_by_one(name, 1, least, True)
        yield from off_by_one(name, 1, least, False)
    for step in (-1, 1) if any(p.model.options.max_leaf_nodes for p in problems) else ():
        yield from off_by_one("max_leaf_nodes", step, 1, True)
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
    for n in 4, 5, 10, 20:
        yield from rare(f"never splitting fewer than {n} rows, whatever the options ask", *fixed(n))
    yield from rare("taking a max_depth of 0 for no limit", Learner(max_depth=lambda d: d or None))
    yield from rare("taking a min_gain of 0 for no limit", Learner(min_gain=lambda g: g or None))
    yield from tiny("a tolerance added to min_gain", *map(raised, (1e-12, 1e-9, 1e-7)))
    yield from loose("refusing splits that gain very little", *map(at_least, SMALL_AMOUNTS[1::2]))
    yield from loose(
        "taking nearly pure nodes for pure",
        *map(nearly_pure, (5e-8, 1e-6, 1e-4, 1e-3, 0.01, 0.05, 0.1)),
    )
    yield from likely(
        "breaking down at a node that has no legal cut", Learner(breaks_without_a_cut=True)
    )
    yield from likely(
        "giving up if the best cut breaks min_samples_leaf, not taking the best legal one",
        Learner(limits_only_the_best=True),
    )
    yield from rare(
        "applying min_samples_leaf to the left child only", *side(lambda c: c.rows_left)
    )
    yield from rare(
        "applying min_samples_leaf to the right child only", *side(lambda c: c.rows_right)
    )
    yield from rare(
        "applying min_samples_leaf to weights, not to rows", *side(lambda c: c.sizes.min(axis=0))
    )
    yield from rare(
        "applying min_samples_split to weights, not to rows", Learner(size=lambda node: node.n)
    )
    yield from rare("ignoring min_samples_leaf in nominal splits", Learner(limits_nominal=False))
    yield from rare(
        "measuring the gain within the node, not against the whole tree",
        Learner(gain_divisor=lambda node, due: node.n if node.box is None else 1),
    )
