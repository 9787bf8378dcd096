"""Mistakes in the score. Each is a criterion with one method changed.

The judge's quick search knows only the rules' own criteria. So these are judged exhaustively,
through the criterion's own methods.
"""

from collections.abc import Callable, Iterator, Sequence
from dataclasses import replace
from fractions import Fraction
from functools import partial

import numpy as np

from ..exact.arrays import Box, Chosen, Floats
from ..exact.rationals import Amount
from ..model.answers import ends_of
from ..spec.boxes import root_box, volume
from ..spec.criteria import Criterion
from ..spec.criteria.impurity import ImpurityCriterion
from ..spec.criteria.loo import LeaveOneOut
from ..spec.node import Node
from ..spec.splits import Split, Summary, Test, weight_of
from .of_answers import densities_divided
from .question import WRONG_ANSWER, Mistake, Question

SIGNS = ("split.best", "premature")
# Given a node, a test, the summaries of its children and N: the scored split, if it is tried.
Score = Callable[[Node, Test, Sequence[Summary], Amount], Split | None]


def mistakes() -> Iterator[Mistake]:
    """The likeliest first."""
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
    yield _scoring("vl = t / (M - m), without the - m", LeftWithoutTheLowerCorner, ("loo",))
    yield _scoring("the node's n - 1 in place of N - 1", LeftOutOfTheNode, ("loo",))
    yield _scoring("the node's own n in place of N", NodeForTrainingSet, ("loo",))
    yield _scoring("counts from the whole training set: nr = N - nl", RightFromN, ("loo",))
    yield _shrunk_boxes(_in_the_nodes_range)
    yield _shrunk_boxes(partial(_by_the_childrens_ranges, root_box))
    yield _shrunk_boxes(partial(_by_the_childrens_ranges, lambda rows: (rows.min(0), rows.max(0))))
    yield _scoring("choosing the worst split", Highest, ("gini", "squared_error", "loo"))


class Unweighted(ImpurityCriterion):
    """The score is G_l + G_r, and not nl G_l + nr G_r."""

    def split(self, test: Test, children: Sequence[Summary], N: Amount, box: Box | None) -> Split:
        """A child of one row then counts as much as one of a thousand."""
        return Split(test, tuple(children), tuple(map(self.impurity, children)))


class Highest(Criterion):
    """The comparison of scores is the wrong way round."""

    def split(
        self, test: Test, children: Sequence[Summary], N: Amount, box: Box | None
    ) -> Split | None:
        """The highest score is the lowest of the negated ones."""
        split = super().split(test, children, N, box)  # type: ignore[safe-super]
        return split and replace(split, errors=tuple(-error for error in split.errors))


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


class LeftWithoutTheLowerCorner(LeaveOneOut):
    """The same in vl alone, where vr is not 1 - vl but (M - t) / (M - m)."""

    def split(
        self, test: Test, children: Sequence[Summary], N: Amount, box: Box | None
    ) -> Split | None:
        """The right child is scored rightly."""
        split = super().split(test, children, N, box)
        wrong = WithoutTheLowerCorner().split(test, children, N, box)
        if split is None or wrong is None:
            return None
        return _with_volumes(self, split, (wrong.volumes[0], split.volumes[1]), N)


def _with_volumes(loo: LeaveOneOut, split: Split, volumes: Sequence[Fraction], N: Amount) -> Split:
    """The split as it is scored with other shares of the volume."""
    children = zip(split.sizes, volumes, strict=True)
    errors = tuple(loo.error(k, v, sum(split.sizes), N) for k, v in children)
    return replace(split, errors=errors, volumes=tuple(volumes))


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
        return options.min_gain is None and not (options.prunes or options.has_subsets)

    def change(question: Question) -> Question:
        right = question.model.options.criterion
        if right.name not in criteria:
            return question
        return _judged_by(question, type(slip.__name__, (slip, type(right)), {})())

    return Mistake(words, change, SIGNS, is_predictable=is_predictable, is_slow=True)


def in_view_of_the_node(question: Question, score: Score) -> Question:
    """The same question under a score that may look at the node's rows.

    A criterion's `split` is not shown them, but its `summary` has just been, for each child. A
    split that is scored from other summaries is no candidate in a search, and is scored rightly.
    """
    right = question.model.options.criterion
    node = Node()
    latest: Summary | None = None

    def summary(_: Criterion, parent: Node, rows: Chosen = slice(None)) -> Summary:
        nonlocal node, latest
        if isinstance(rows, slice):
            return right.summary(parent, rows)
        node = parent
        latest = right.summary(parent, rows)
        return latest

    def split(
        _: Criterion, test: Test, children: Sequence[Summary], N: Amount, box: Box | None
    ) -> Split | None:
        if children[-1] is latest:
            return score(node, test, children, N)
        return right.split(test, children, N, box)

    methods = {"summary": summary, "split": split}
    return _judged_by(question, type("Mistaken", (type(right),), methods)())


def _in_the_nodes_range(
    loo: LeaveOneOut, node: Node, test: Test, children: Sequence[Summary], N: Amount
) -> Split | None:
    """The box is shrunk after the split, so that only the next split sees it."""
    is_root = sum(map(weight_of, children)) == N
    return loo.split(test, children, N, node.box if is_root else root_box(node.data))


def _by_the_childrens_ranges(
    box_of: Callable[[Floats], Box],
    loo: LeaveOneOut,
    node: Node,
    test: Test,
    children: Sequence[Summary],
    N: Amount,
) -> Split | None:
    """Each candidate's children are shrunk before they are scored. Without volume it is skipped."""
    assert node.box is not None
    branch = test.branch(node.data[:, test.feature])
    volumes = [volume(box_of(node.data[branch == i])) / volume(node.box) for i in (0, 1)]
    split = Split(test, tuple(children), ())
    return _with_volumes(loo, split, volumes, N) if all(volumes) else None


def _shrunk_boxes(score: Callable[..., Split | None]) -> Mistake:
    """Each child's box is the range of its own rows, as the root's is. A flat side counts as 1.

    That changes the scores below the root, and the volume by which each leaf divides.
    """

    def change(question: Question) -> Question:
        right = question.model.options.criterion
        if right.needs_labels:
            return question
        divided = densities_divided(question, _shrinkage(question))
        return in_view_of_the_node(divided, partial(score, right))

    def is_predictable(question: Question) -> bool:
        """A gain would be divided by the shrunk volume too."""
        model = question.model
        has_gains = model.options.min_gain is not None or model.options.prunes
        return model.options.criterion.needs_labels or (model.is_one_tree and not has_gains)

    words = "child boxes shrunk to their rows"
    signs = (*SIGNS, "leaf.density", WRONG_ANSWER)
    return Mistake(words, change, signs, is_predictable=is_predictable, is_slow=True)


def _shrinkage(question: Question) -> Floats:
    """For each leaf below the root, its true volume over that of its rows' range. Else 1."""
    [tree] = question.truth.trees
    data = question.problem.dataset.data[question.problem.dataset.weights > 0]
    [ends] = ends_of(question.truth, data)
    lower, upper = tree.boxes
    factors = np.ones(len(tree.shape))
    for leaf in np.unique(ends[ends > 0]):
        least, most = root_box(data[ends == leaf])
        factors[leaf] = np.prod((upper[leaf] - lower[leaf]) / (most - least))
    return factors
