"""Mistakes that amount to other data, or to a convention that the subject has not declared."""

from collections.abc import Callable, Collection, Iterator, Sequence
from dataclasses import replace

import numpy as np

from ..exact.arrays import Floats, Ints
from ..model.comparisons import to_float32
from ..model.dataset import MAX_WEIGHT
from ..model.errors import InputError
from ..model.shape import Kind
from ..model.tree import Tree
from .question import ANYWHERE, IN_SPLITS, IN_TREES, Mistake, Question

MISPLACED = ("threshold.midpoint",)
MANY_VALUES = 8
# Given the features that a node drew, and D: those that it scores.
Used = Callable[[Sequence[int], int], Sequence[int]]


def mistakes(alone: Question | None) -> Iterator[Mistake]:
    """Of weights, features, numbers and thresholds."""
    for words, weights in alone.problem.other_weights.items() if alone else ():
        yield replace(_other_weights(words, weights), is_evident=True)
    yield _of_weights("ignoring the row weights", np.ones_like)
    yield _of_weights("ignoring the row weights", np.sign)
    truncated = "weights that are truncated to whole numbers"
    yield _of_weights(truncated, np.floor)
    yield _of_weights(truncated, lambda weights: np.maximum(np.floor(weights), np.sign(weights)))
    yield _only_features("never trying the last feature", slice(None, -1))
    yield _only_features("never trying the first feature", slice(1, None))
    yield _only_features("scoring only the last feature", slice(-1, None))
    yield _only_features("scoring only the first feature", slice(None, 1))
    yield Mistake(
        "trying only the first max_features features, as when positions stand for the drawn ones",
        _by_position,
        IN_SPLITS,
    )
    yield _of_draws("scoring only the last drawn feature", lambda drawn, D: drawn[-1:])
    yield _of_draws("scoring only the first drawn feature", lambda drawn, D: drawn[:1])
    yield _of_draws("scoring every feature, drawn or not", lambda drawn, D: range(D))
    yield _of_draws("scoring the drawn features' positions", lambda drawn, D: range(len(drawn)))
    yield Mistake("drawing features with replacement", _with_replacement)
    yield _of_values("rounding the inputs to float32 (see float32_inputs)", "data", to_float32)
    yield _of_values("rounding the targets to float32", "targets", to_float32)
    yield _of_values("targets that are cut to whole numbers", "targets", np.trunc)
    yield Mistake("filling in missing values with 0", _missing_as_zero, ANYWHERE)
    yield AT_DATA_VALUES
    yield of_convention("less_than", "the other operator, x < t")
    yield replace(
        of_convention("float32_thresholds", "float32 thresholds", MISPLACED), mark=_are_float32
    )
    yield of_convention("weightless_rows_count", "keeping the rows of weight 0")
    yield from (replace(mistake, is_vague=True) for mistake in _loosenings())


def of_convention(name: str, words: str, signs: Collection[str] = IN_TREES) -> Mistake:
    """The learner departs from the rules in a way that it could have declared."""

    def change(question: Question) -> Question:
        is_declared = getattr(question.model.conventions, name)
        return question if is_declared else question.with_conventions(**{name: True})

    return Mistake(f"{words} (see {name})", change, signs)


def _loosenings() -> Iterator[Mistake]:
    """Many mistakes hide behind each of these, so the words only say what was seen."""
    yield of_convention("min_gain_inclusive", "splitting where the gain equals min_gain")
    yield of_convention(
        "threshold_anywhere",
        "thresholds elsewhere in the right gap than at its midpoint",
        MISPLACED,
    )
    yield of_convention(
        "any_missing_side", "another side for missing values where a node saw none", IN_TREES
    )
    yield of_convention("ordered_subsets", "cutting one ordering of the nominal values", IN_SPLITS)
    yield of_convention("float32_inputs", "cuts that float32 inputs would give")
    yield of_convention("float32_scores", "errors that are no larger than float32's")
    yield Mistake(
        "splits that are each the best on their own feature only, as with feature subsets",
        lambda own: own.with_options(max_features=1).with_conventions(features_unknown=True),
        ("split.best",),
        mark=lambda own: own.model.options.criterion.needs_labels and _has_many_cuts(own),
        is_predictable=lambda own: not own.model.is_booster,  # the rules give it no draws
    )


def _has_many_cuts(question: Question) -> bool:
    """Where features have few values, nearly any split is the best on its own."""
    data = question.problem.dataset.data[:1000]
    return bool(np.median([len(np.unique(column)) for column in data.T]) >= MANY_VALUES)


def _other_weights(words: str, weights: Ints) -> Mistake:
    """The subject's adapter knows of weights that it may really have been grown with."""
    return Mistake(words, lambda question: question.with_dataset(weights=weights, factors=None))


def _of_weights(words: str, used: Callable[[Floats], Floats]) -> Mistake:
    """The learner weighs the rows by `used(weights)`, which are whole numbers."""

    def change(question: Question) -> Question:
        given = question.problem.dataset.row_weights.astype(np.float64)
        weights = used(given)
        if np.array_equal(weights, given):
            return question
        if not 0 < weights.sum() <= MAX_WEIGHT:
            raise InputError("these weights cannot be counted")
        return question.with_dataset(weights=weights.astype(np.int64), factors=None)

    return Mistake(words, change, ANYWHERE)


def _with_only(question: Question, tried: slice) -> Question:
    """A feature that is never tried might as well be constant."""
    given = question.problem.dataset.data
    data = np.zeros_like(given)
    data[:, tried] = given[:, tried]
    problem = question.with_dataset(data=data).problem
    # The first samples have the boxes of the real rows.
    return replace(question, problem=replace(problem, samples=question.problem.samples))


def _only_features(words: str, tried: slice) -> Mistake:
    """The loop over the features leaves some out."""

    def is_predictable(question: Question) -> bool:
        """Not with a single feature, and not with a draw, which may come before or after."""
        D: int = question.problem.dataset.data.shape[1]
        return D > 1 and question.model.options.max_features == "all"

    return Mistake(
        words, lambda own: _with_only(own, tried), IN_SPLITS, is_predictable=is_predictable
    )


def _by_position(question: Question) -> Question:
    """`for j in range(len(drawn))` tries the first D_try features, whichever were drawn."""
    D = question.problem.dataset.data.shape[1]
    D_try = question.model.options.features_to_try(D)
    if D_try >= D:
        return question
    trees = tuple(replace(tree, drawn={}) for tree in question.model.trees)
    undrawn = question.with_model(trees=trees).with_options(max_features="all")
    return _with_only(undrawn, slice(D_try))


def _has_records(question: Question) -> bool:
    """Does some node say which features it drew?"""
    return any(tree.drawn for tree in question.model.trees)


def _competing(question: Question, used: Used) -> Question:
    """At each node that records a draw, other features compete, however many those are."""
    if not _has_records(question):
        return question
    D = question.problem.dataset.data.shape[1]

    def changed(tree: Tree) -> Tree:
        return replace(tree, drawn={node: used(own, D) for node, own in tree.drawn.items()})

    trees = tuple(map(changed, question.model.trees))
    any_number = question.with_model(trees=trees).with_options(max_features=1)
    return any_number.with_conventions(features_unknown=True)


def _of_draws(words: str, used: Used) -> Mistake:
    """The draw is right, and the loop over it is not. It can be told where draws are recorded."""
    return Mistake(
        words,
        lambda question: _competing(question, used),
        ("split.best", "premature"),
        is_predictable=_has_records,
    )


def _with_replacement(question: Question) -> Question:
    """It shows only in the nodes' records: a feature comes twice, and so fewer compete."""
    records = [record for tree in question.model.trees for record in tree.drawn.values()]
    if all(len(set(record)) == len(record) for record in records):
        return question
    return _competing(question, lambda drawn, D: sorted(set(drawn)))


def _of_values(words: str, field: str, read: Callable[[Floats], Floats]) -> Mistake:
    """The learner sees `read(values)` in place of a field of the training set."""

    def change(question: Question) -> Question:
        given = getattr(question.problem.dataset, field)
        if given is None or np.array_equal(read(given), given, equal_nan=True):
            return question
        if np.isinf(read(given)).any():
            raise InputError("a value overflows")
        return question.with_dataset(**{field: read(given)})

    return Mistake(words, change, ANYWHERE)


def _missing_as_zero(question: Question) -> Question:
    """No node then sees a missing value, so the sides that it states for one mean nothing."""
    data = question.problem.dataset.data
    if not np.isnan(data).any():
        return question
    return question.with_dataset(data=np.nan_to_num(data)).with_conventions(any_missing_side=True)


def _thresholds(question: Question) -> Iterator[tuple[int, Floats]]:
    """Each feature that a tree cuts, with its finite thresholds there."""
    for tree in question.model.trees:
        shape = tree.shape
        is_cut = (shape.kind == Kind.AT_MOST) & np.isfinite(shape.threshold)
        for feature in np.unique(shape.feature[is_cut]).tolist():
            yield feature, shape.threshold[is_cut & (shape.feature == feature)]


def _are_float32(question: Question) -> bool:
    """The convention also lets a threshold be merely close, so this must be seen apart."""
    return all(np.array_equal(to_float32(own), own) for _, own in _thresholds(question))


def _are_data_values(question: Question) -> bool:
    """Is every threshold a value of its feature?"""
    data = question.problem.dataset.data
    return all(np.isin(own, data[:, feature]).all() for feature, own in _thresholds(question))


AT_DATA_VALUES = Mistake(
    "thresholds at data values",
    lambda question: question.with_conventions(threshold_anywhere=True),
    MISPLACED,
    mark=_are_data_values,
    # In a density tree the threshold moves the score too, so the same gap need not win.
    is_predictable=lambda question: question.model.options.criterion.needs_labels,
)
