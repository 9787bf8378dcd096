"""Mistakes in which cuts are tried. Each is a criterion that gives those cuts no score."""

from collections.abc import Callable, Iterator, Sequence
from dataclasses import replace

import numpy as np

from ..exact.arrays import Floats
from ..exact.rationals import Amount
from ..spec.node import Node
from ..spec.splits import Split, Summary, Test
from .of_formulas import SIGNS, in_view_of_the_node
from .question import LEAST_ROWS, Mistake, Question

# Given its feature's values on each side, and `min_samples_leaf`: is a cut never tried?
Skips = Callable[[Floats, Floats, int], bool]


def mistakes(alone: Question | None) -> Iterator[Mistake]:
    """Of the cuts at either end, and then of those beside missing values."""
    for mistake in _of_the_last_cut():
        yield _on_one_finding(mistake, alone)
    first_cut = "never trying the first legal cut"
    yield _skipping(first_cut, lambda left, right, least: _has_one_value(left))
    yield _skipping(first_cut, lambda left, right, least: _is_an_end_but_not_alone(left, right))
    yield _of_gaps("always sending missing values right", lambda left, *_: _has_missing(left))
    yield _of_gaps(
        "never parting the present values from the missing ones",
        lambda left, right, least: _is_all_missing(right),
    )
    yield _of_gaps(
        "taking one value beside missing ones for a constant",
        lambda left, right, least: _is_all_missing(right) and _has_one_value(left),
    )


def _of_the_last_cut() -> Iterator[Mistake]:
    """The loop ends a step early. It may count rows or values, and spare a feature's only cut."""
    words = "never trying the last legal cut"
    yield _skipping(words, lambda left, right, least: len(right) == least)
    yield _skipping(words, lambda left, right, least: _has_one_value(right))
    yield _skipping(words, lambda left, right, least: _is_an_end_but_not_alone(right, left))


def _on_one_finding(mistake: Mistake, alone: Question | None) -> Mistake:
    """One finding shows which cut was missed, but not that it always is. The words say so.

    It must be at a split, since a leaf that is premature for any reason may have just one cut.
    """
    if alone is None or len(alone.faults) != 1 or len(alone.problem.dataset.data) < LEAST_ROWS:
        return mistake
    words = "passing over the last legal cut in one node"
    return replace(mistake, words=words, signs=("split.best",), is_evident=True)


def _skipping(words: str, skips: Skips) -> Mistake:
    """Some cuts are never tried."""

    def is_predictable(question: Question) -> bool:
        """Is each candidate a cut of numbers, and does no draw or pruning depend on which count?"""
        options = question.model.options
        is_plain = options.criterion.needs_labels and options.max_features == "all"
        return is_plain and not (options.nominal or options.prunes or question.model.is_booster)

    def change(question: Question) -> Question:
        options = question.model.options

        def score(node: Node, test: Test, children: Sequence[Summary], N: Amount) -> Split | None:
            values = node.data[:, test.feature]
            goes_left = test.branch(values) == 0
            if skips(values[goes_left], values[~goes_left], options.min_samples_leaf):
                return None
            return options.criterion.split(test, children, N, node.box)

        return in_view_of_the_node(question, score)

    return Mistake(words, change, SIGNS, is_predictable=is_predictable, is_slow=True)


def _of_gaps(words: str, skips: Skips) -> Mistake:
    """Some cuts beside missing values are never tried, which changes nothing where none is."""
    mistake = _skipping(words, skips)

    def change(question: Question) -> Question:
        has_gaps = _has_missing(question.problem.dataset.data)
        return mistake.change(question) if has_gaps else question

    return replace(mistake, change=change)


def _is_an_end_but_not_alone(outer: Floats, inner: Floats) -> bool:
    """Does the cut take off one value, and is there another cut to try?"""
    return _has_one_value(outer) and not _has_one_value(inner)


def _has_missing(values: Floats) -> bool:
    """Is any of them NaN?"""
    return bool(np.isnan(values).any())


def _is_all_missing(values: Floats) -> bool:
    """Are all of them NaN?"""
    return bool(np.isnan(values).all())


def _has_one_value(values: Floats) -> bool:
    """Are some present, and these all the same?"""
    return bool(np.fmin.reduce(values, initial=np.inf) == np.fmax.reduce(values, initial=-np.inf))
