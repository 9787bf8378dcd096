"""Mistakes in the score, and in which cuts are tried. Each is a criterion with one method changed.

The judge's quick search knows only the rules' own criteria. So these are judged exhaustively,
through the criterion's own methods.
"""

from collections.abc import Callable, Iterator, Sequence
from dataclasses import replace
from fractions import Fraction

import numpy as np

from ..exact.arrays import Box, Floats, Mask
from ..exact.rationals import Amount
from ..spec.criteria import Criterion
from ..spec.criteria.impurity import ImpurityCriterion
from ..spec.criteria.loo import LeaveOneOut
from ..spec.node import Node
from ..spec.splits import Split, Summary, Test, weight_of
from .question import Mistake, Question

SIGNS = ("split.best", "premature")
# Given the rows on the left and on the right, and `min_samples_leaf`: is that cut never tried?
# The answer is one for all features, or one for each.
Skips = Callable[[Floats, Floats, int], Mask | bool]


def mistakes() -> Iterator[Mistake]:
    """Of the candidates, and then of the scores."""
    last_cut = "never trying the last legal cut"
    yield _skipping(last_cut, lambda left, right, least: len(right) == least)
    yield _skipping(last_cut, lambda left, right, least: _has_one_value(right))
    yield _skipping(last_cut, lambda left, right, least: _is_an_end_but_not_alone(right, left))
    first_cut = "never trying the first legal cut"
    yield _skipping(first_cut, lambda left, right, least: _has_one_value(left))
    yield _skipping(first_cut, lambda left, right, least: _is_an_end_but_not_alone(left, right))
    yield _skipping("always sending missing values right", lambda left, *_: _has_missing(left))
    yield _skipping(
        "never parting the present values from the missing ones",
        lambda left, right, least: _is_all_missing(right),
    )
    yield _skipping(
        "taking one value beside missing ones for a constant",
        lambda left, right, least: _is_all_missing(right) & _has_one_value(left),
    )
    yield _scoring(
        "children that are not weighted by their size",
        Unweighted,
        ("gini", "entropy", "squared_error", "absolute_error"),
    )
    variance = _scoring("the sample variance, with n - 1", SampleVariance, ("squared_error",))
    # With real weights, n - 1 need not even be positive.
    yield replace(
        variance,
        is_predictable=lambda own: (
            own.problem.dataset.factors is None and variance.is_predictable(own)
        ),
    )
    yield _scoring("vl = t / (M - m), without the - m", WithoutTheLowerCorner, ("loo",))
    yield _scoring("the node's n - 1 in place of N - 1", LeftOutOfTheNode, ("loo",))
    yield _scoring("the node's own n in place of N", NodeForTrainingSet, ("loo",))
    yield _scoring("counts from the whole training set: nr = N - nl", RightFromN, ("loo",))


class Unweighted(ImpurityCriterion):
    """The score is G_l + G_r, and not nl G_l + nr G_r."""

    def split(self, test: Test, children: Sequence[Summary], N: Amount, box: Box | None) -> Split:
        """Both errors are scaled by the node's weight, which changes no order."""
        n = sum(map(weight_of, children))
        errors = tuple(n * self.scale(n) * self.impurity(child) for child in children)
        return Split(test, tuple(children), errors)


class SampleVariance(ImpurityCriterion):
    """The variance is divided by n - 1, as the `var` of pandas and of R does."""

    @staticmethod
    def impurity(counts: Sequence[Amount]) -> Fraction:
        """That of a single row is taken for 0."""
        n, _, variance = counts
        return Fraction(variance * n, n - 1) if n > 1 else Fraction(0)


class WithoutTheLowerCorner(LeaveOneOut):
    """One of the two mistakes of `loo-uncorrected`."""

    def left_volume(self, t: float, m: float, M: float) -> Fraction:
        """It is right only where m = 0."""
        return Fraction(t) / (Fraction(M) - Fraction(m))


class LeftOutOfTheNode(LeaveOneOut):
    """The other of the two mistakes of `loo-uncorrected`."""

    def error(self, k: Amount, v: Fraction, n: Amount, N: Amount) -> Fraction:
        """It is right only at the root, where n = N."""
        return k / (N * v) * (Fraction(k, N) - 2 * Fraction(k - 1, n - 1))


class NodeForTrainingSet(LeaveOneOut):
    """Every node is scored as if it were the root."""

    def error(self, k: Amount, v: Fraction, n: Amount, N: Amount) -> Fraction:
        """The right formula, with n for every N."""
        return super().error(k, v, n, n)


class RightFromN(LeaveOneOut):
    """The right child is given all the rows that are not in the left, the other nodes' too."""

    def split(
        self, test: Test, children: Sequence[Summary], N: Amount, box: Box | None
    ) -> Split | None:
        """The children keep their true weights, and only the right one's error changes."""
        split = super().split(test, children, N, box)
        if split is None:
            return None
        nl, nr = split.sizes
        error = self.error(N - nl, split.volumes[1], nl + nr, N)
        return replace(split, errors=(split.errors[0], error))


def _judged_by(question: Question, criterion: Criterion) -> Question:
    """The same question under a criterion of our own."""
    model = replace(question.model, options=replace(question.model.options, criterion=criterion))
    return question.asking(model, question.problem.dataset, exhaustive=True)


def _scoring(words: str, slip: type, criteria: Sequence[str]) -> Mistake:
    """Under these criteria, the methods of `slip` take the place of the right ones."""

    def is_predictable(question: Question) -> bool:
        """A wrong score does not say what the learner takes for the gain, or how it orders values
        for subsets. And Poisson's scores leave out a term that only the right formula cancels.
        """
        options = question.model.options
        if options.criterion.name not in criteria:
            return options.criterion.name != "poisson"
        has_subsets = bool(options.nominal) and not options.is_multiway
        return options.min_gain is None and not (options.prunes or has_subsets)

    def change(question: Question) -> Question:
        right = question.model.options.criterion
        if right.name not in criteria:
            return question
        return _judged_by(question, type(slip.__name__, (slip, type(right)), {})())

    return Mistake(words, change, SIGNS, is_predictable=is_predictable, is_slow=True)


def _skipping(words: str, skips: Skips) -> Mistake:
    """Some cuts are never tried."""

    def is_predictable(question: Question) -> bool:
        """Is each candidate a cut of numbers that its children's rows say all about? And does no
        draw depend on which features have one?
        """
        options = question.model.options
        is_plain = options.criterion.needs_labels and options.max_features == "all"
        keeps_weightless = question.model.conventions.weightless_rows_count
        if keeps_weightless and not question.problem.dataset.weights.all():
            return False  # `allows` is not told on which side those rows are
        return is_plain and not (options.nominal or question.model.is_booster)

    def change(question: Question) -> Question:
        options = question.model.options
        right = options.criterion

        def allows(_: Criterion, node: Node, rows: Mask) -> bool:
            """Cuts that part the rows alike score alike, so it is enough that one is tried."""
            sides = node.data[rows], node.data[~rows]
            return right.allows(node, rows) and any(
                (_is_a_cut(*pair) & np.logical_not(skips(*pair, options.min_samples_leaf))).any()
                for pair in (sides, sides[::-1])
            )

        return _judged_by(question, type("Skipping", (type(right),), {"allows": allows})())

    return Mistake(words, change, SIGNS, is_predictable=is_predictable, is_slow=True)


def _is_a_cut(left: Floats, right: Floats) -> Mask:
    """For each feature: can a threshold, and a side for NaN, part the rows so?"""
    highest = np.fmax.reduce(left, initial=-np.inf)
    lowest = np.fmin.reduce(right, initial=np.inf)
    both_have_missing = _has_missing(left) & _has_missing(right)
    return np.asarray((-np.inf < highest) & (highest < lowest) & ~both_have_missing)


def _is_an_end_but_not_alone(outer: Floats, inner: Floats) -> Mask:
    """For each feature: does the cut take off one value, and is there another cut to try?"""
    return _has_one_value(outer) & ~_has_one_value(inner)


def _has_missing(rows: Floats) -> Mask:
    """For each feature: is it NaN in some row?"""
    return np.asarray(np.isnan(rows).any(axis=0))


def _is_all_missing(rows: Floats) -> Mask:
    """For each feature: is it NaN in every row?"""
    return np.asarray(np.isnan(rows).all(axis=0))


def _has_one_value(rows: Floats) -> Mask:
    """For each feature: are there values, and all the same?"""
    return np.asarray(np.fmin.reduce(rows, initial=np.inf) == np.fmax.reduce(rows, initial=-np.inf))
