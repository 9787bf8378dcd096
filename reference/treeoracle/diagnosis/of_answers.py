"""Mistakes that leave the splits right, and spoil what the trees answer."""

from collections.abc import Callable, Iterator
from dataclasses import replace

import numpy as np

from ..exact.arrays import Floats
from ..model.answers import ends_of
from ..model.counts import Counts
from ..model.shape import Shape
from ..model.tree import Tree
from ..spec.criteria.criterion import TreeKind
from .question import IN_SPLITS, IN_VALUES, WRONG_ANSWER, Mistake, Question

IN_ANSWERS = (WRONG_ANSWER,)
IN_LEAVES = (*IN_VALUES, WRONG_ANSWER)


def mistakes() -> Iterator[Mistake]:
    """Of the way down, and of what a leaf says."""
    yield _answering("less_than", "answering queries by x < t")
    yield _answering("float32_inputs", "rounding the queries to float32")
    yield _sending_missing("left")
    yield _sending_missing("right")
    yield Mistake(
        "taking a split on feature 0 for a leaf, as `while node.feature` does",
        _stopping_at_feature_0,
        IN_ANSWERS,
    )
    yield Mistake("counting the trees' votes, and not their shares", _hard_votes, IN_ANSWERS)
    yield _leaf_of("the mean in place of the median", "absolute_error", "squared_error")
    yield _leaf_of("the median in place of the mean", "squared_error", "absolute_error")
    yield _first_row("target", "regression", "targets")
    yield _first_row("class", "decision", "labels")
    yield _densities_times(
        "densities that are not divided by N", lambda tree: np.full(len(tree.shape), float(tree.N))
    )
    yield _densities_times(
        "densities that are not divided by the volume",
        lambda tree: np.prod(tree.boxes[1] - tree.boxes[0], axis=1),
    )
    tied = _answering("any_tied_vote", "giving tied votes to another class than the first")
    yield replace(tied, is_vague=True)


def _answering(convention: str, words: str) -> Mistake:
    """The trees are grown by the rules, and only then is the convention followed."""

    def change(question: Question) -> Question:
        conventions = question.truth.conventions.changed({convention: True})
        return replace(question, truth=replace(question.truth, conventions=conventions))

    return Mistake(f"{words} (see {convention})", change, IN_ANSWERS)


def _sending_missing(side: str) -> Mistake:
    """The side that each node has learnt is not looked at. A bare comparison with NaN does that."""

    def one_sided(tree: Tree) -> Tree:
        missing_left = np.full(len(tree.shape), side == "left")
        return replace(tree, shape=replace(tree.shape, missing_left=missing_left))

    def change(question: Question) -> Question:
        trees = tuple(map(one_sided, question.truth.trees))
        return replace(question, truth=replace(question.truth, trees=trees))

    return Mistake(f"always sending a query's missing value {side}", change, IN_ANSWERS)


def _stopping_at_feature_0(question: Question) -> Question:
    """The number 0 is false, as a leaf's None is. So that node answers from its own rows."""

    def stopping(tree: Tree) -> Tree:
        shape = tree.shape
        goes_on = shape.feature != 0
        tests = [shape.test(node) if goes_on[node] else None for node in range(len(shape))]
        return replace(tree, shape=Shape.of(tests, shape.child[goes_on[shape.owner]].tolist()))

    trees = tuple(map(stopping, question.truth.trees))
    return replace(question, truth=replace(question.truth, trees=trees))


def _hard_votes(question: Question) -> Question:
    """A tree that only votes is one whose nodes hold nothing but their heaviest class."""

    def voting(tree: Tree) -> Tree:
        counts = map(tree.counts.of, range(len(tree.shape)))
        votes = np.array([max(own, key=own.__getitem__, default=0) for own in counts])
        return replace(tree, counts=Counts(np.arange(len(votes) + 1), votes, np.ones_like(votes)))

    truth = question.truth
    if len(truth.trees) == 1 or not truth.options.criterion.has_classes:
        return question
    return replace(question, truth=replace(truth, trees=tuple(map(voting, truth.trees))))


def _leaf_of(words: str, asked: str, used: str) -> Mistake:
    """The leaves are those of another criterion. The splits have passed under their own."""

    def change(question: Question) -> Question:
        if question.model.options.criterion.name != asked:
            return question
        return replace(question.with_options(criterion=used), overlooked=IN_SPLITS)

    # Poisson's leaves are means too, and may or may not be made by the same code.
    return Mistake(
        f"leaves that take {words}",
        change,
        IN_LEAVES,
        is_predictable=lambda question: question.model.options.criterion.name != "poisson",
    )


def _first_row(noun: str, kind: TreeKind, field: str) -> Mistake:
    """Each leaf is taken for pure. It would be right if all its rows were like its first."""

    def change(question: Question) -> Question:
        if question.model.options.criterion.kind != kind:
            return question
        dataset = question.problem.dataset
        rows = np.flatnonzero(dataset.weights)
        [ends] = ends_of(question.truth, dataset.data[rows])
        _, first, leaf = np.unique(ends, return_index=True, return_inverse=True)
        labels = getattr(dataset, field).copy()
        labels[rows] = labels[rows[first[leaf]]]
        return replace(question.with_dataset(**{field: labels}), overlooked=IN_SPLITS)

    def is_predictable(question: Question) -> bool:
        """In a forest a row has several leaves, and an unseen nominal value may reach none."""
        return question.model.is_one_tree and not (question.answers and question.option("nominal"))

    words = f"leaves that take the {noun} of their first row"
    return Mistake(words, change, IN_LEAVES, is_predictable=is_predictable)


def _densities_times(words: str, factors_of: Callable[[Tree], Floats]) -> Mistake:
    """Each node's density is too large by a factor. Divided by that, it must be right."""

    def change(question: Question) -> Question:
        if question.model.options.criterion.needs_labels:
            return question
        return densities_divided(question, factors_of(question.truth.trees[0]))

    # The factors cannot be taken out of a mean over trees.
    return Mistake(words, change, IN_LEAVES, is_predictable=lambda own: own.model.is_one_tree)


def densities_divided(question: Question, factors: Floats) -> Question:
    """The same, with all that one tree states and answers divided by a factor for each node."""
    [tree] = question.model.trees
    assert tree.claims is not None
    stated = tree.claims.density
    stated = replace(stated, values=stated.values / factors[stated.nodes])
    tree = replace(tree, claims=replace(tree.claims, density=stated))
    answers = question.answers
    if answers is not None:
        [ends] = ends_of(question.truth, answers.queries)
        if answers.densities is not None:
            answers = replace(answers, densities=answers.densities / factors[ends])
        if answers.log_densities is not None:
            logarithms = answers.log_densities - np.log(factors[ends])
            answers = replace(answers, log_densities=logarithms)
    return replace(question.with_model(trees=(tree,)), answers=answers)
