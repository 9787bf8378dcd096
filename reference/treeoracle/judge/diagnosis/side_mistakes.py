"""The known mistakes in the sides that missing values and nominal values are sent to."""

from collections.abc import Callable, Iterator
from dataclasses import replace
from itertools import product

import numpy as np

from ...exact.arrays import Floats, Ints, Mask
from ...model.samples import Sample
from ...spec.splits import OneOf
from ..problem import Problem
from .cuts import Cuts, Values
from .learner import Learner, Mistake, common, likely, median, rare, shares, trying
from .nodes import Basis


def _complete_rows(problem: Problem, t: int) -> Sample:
    sample = problem.samples[t]
    kept = ~np.isnan(problem.dataset.data[sample.rows]).any(axis=1)
    return replace(sample, rows=sample.rows[kept], weights=sample.weights[kept])


def of_missing_values() -> Iterator[Mistake]:
    def always(left: bool) -> Learner:
        return Learner(goes_left=lambda *children: left)

    def one_way(left: bool, by_presence: bool) -> Learner:
        return trying(
            lambda c, legal: np.where(
                c.by_presence, by_presence, (c.missing_left == left) | (c.rows_missing == 0)
            )
        )

    def routing(left: bool | None) -> Learner:
        return Learner(asks_left=lambda test, children: left)

    def has_thresholds(c: Cuts) -> Mask:
        return np.isin(c.feature, c.feature[~c.by_presence])

    def smaller_present_child(c: Cuts) -> Ints:
        left = c.rows_left - c.rows_missing * c.missing_left
        right = len(c.node.rows) - c.rows_missing - left
        return np.asarray(np.minimum(left, np.where(c.by_presence, c.rows_missing, right)))

    for left, name in (False, "right"), (True, "left"):
        forms = product((True, False), (Learner(), always(left)))
        yield from likely(
            f"always sending missing values {name}",
            *(one_way(left, by_presence).joined(unseen) for by_presence, unseen in forms),
        )
        yield from common(f"sending missing values {name} where a node saw none", always(left))
        yield from likely(f"sending a query's missing value {name}", routing(left))
    no_presence = trying(lambda c, legal: ~c.by_presence)
    yield from common("never parting the present values from the missing ones", no_presence)
    yield from common(
        "taking a feature with one value beside missing ones for constant",
        trying(lambda c, legal: has_thresholds(c)),
    )
    yield from likely(
        "leaving the rows that lack a feature out of its scores",
        no_presence.joined(Learner(scores_missing=False)),
        no_presence.joined(Learner(scores_missing=False, goes_left=None)),
        Learner(scores_missing=False),
    )
    yield from likely(
        "dropping the rows that have a missing value",
        Learner(sample=_complete_rows),
        Learner(sample=_complete_rows, goes_left=None),
    )
    for name, value in ("0", lambda x: 0), ("the mean", np.mean), ("the median", np.median):
        yield from likely(
            f"filling in missing values with {name}",
            *(Learner(filling=value, goes_left=None, fills_queries=too) for too in (True, False)),
        )
    yield from rare(
        "not counting the rows with a missing value towards min_samples_leaf",
        Learner(smaller_child=smaller_present_child),
    )
    yield from rare(
        "not counting the rows with a missing value towards min_samples_split",
        Learner(size=lambda node: int((~np.isnan(node.table[node.rows]).any(axis=1)).sum())),
    )
    yield from rare(
        "ignoring min_samples_leaf where the present values are parted from the missing ones",
        Learner(smaller_child=lambda c: np.where(c.by_presence, np.inf, c.rows_smaller)),
    )
    yield from likely(
        "handing the rows with a missing value to the right child, whichever side was best",
        Learner(grows_missing_right=True),
    )
    for words, goes_left in (
        ("to the heavier child", lambda a, b: a.n > b.n),
        ("left on equal rows", lambda a, b: len(a.rows) >= len(b.rows)),
        ("to the smaller child", lambda a, b: len(a.rows) < len(b.rows)),
        ("to the smaller child", lambda a, b: len(a.rows) <= len(b.rows)),
    ):
        cause = f"sending missing values {words} where a node saw none"
        yield from likely(cause, Learner(goes_left=goes_left))
    yield from likely("answering a query at the split whose value it lacks", routing(None))
    yield from likely(
        "sending a query's missing value to the larger child",
        Learner(asks_left=lambda test, c: len(c[0].rows) > len(c[1].rows)),
        Learner(asks_left=lambda test, c: c[0].n > c[1].n),
    )
    yield from likely(
        "taking a query's missing value for 0",
        Learner(asks_left=lambda test, children: test.threshold >= 0),
        Learner(query=np.nan_to_num),
    )


def of_subsets() -> Iterator[Mistake]:
    def ordered(key: Callable[[Values], Floats]) -> Learner:
        return Learner(partitions=lambda values: values.along(key(values)))

    def sorted_by(key: Callable[[Values], Floats]) -> tuple[Learner, Learner]:
        """Always, or only where [subset.ordering] allows an ordering."""
        return ordered(key), Learner(ordering=key)

    def by_classes(key: Callable[[Floats, Floats], Floats]) -> Learner:
        """The key is made from each value's class shares, and the node's class counts."""
        return ordered(
            lambda v: (
                key(shares(v.sums(Basis.CLASSES)), v.cuts.node.counts)
                if v.cuts.node.targets is None
                else v.means()
            )
        )

    def medians(values: Values) -> Floats:
        node = values.cuts.node
        return values.means() if node.targets is None else median(node, values.sums).mean(axis=0)

    yield from common(
        "a child for each value, where subsets are asked for", Learner(nominal_splits="multiway")
    )
    yield from common(
        "subset splits, where the options ask for a child for each value",
        Learner(nominal_splits="subset"),
    )
    yield from likely(
        "trying only one value against the rest",
        Learner(partitions=lambda values: np.eye(len(values), dtype=bool)),
    )
    yield from likely("taking nominal values for ordered", *sorted_by(lambda values: values.ranks))
    yield from likely(
        "cutting one ordering of the values, where the best partition need not follow it",
        ordered(Values.means),
        by_classes(lambda p, counts: p[:, 0]),
        by_classes(lambda p, counts: p[:, 1 % len(counts)]),
        by_classes(lambda p, counts: p[:, -1]),
        by_classes(lambda p, counts: p[:, counts.argmax()]),
        by_classes(lambda p, counts: p @ np.arange(len(counts))),
        ordered(medians),
        Learner(ordering=Values.means, order_suffices=lambda y, o: o.criterion.follows_the_mean(y)),
    )
    yield from likely(
        "sending a value that is in neither subset to the right child",
        Learner(unseen=lambda test, children: 1 if isinstance(test, OneOf) else None),
    )
    yield from rare(
        "ordering the values by means that ignore the weights", *sorted_by(lambda v: v.means(False))
    )
    yield from rare(
        "ordering the values by their sums, not their means",
        *sorted_by(lambda v: v.means() * v.sums(Basis.CLASSES).sum(axis=1)),
    )
