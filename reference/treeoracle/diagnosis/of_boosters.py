"""Mistakes that only a booster can make.

The judge takes each round's gradients from the subject's own earlier trees. So a wrong leaf does
not make the later splits wrong, and splits and values can be ruled on apart.
"""

import math
from collections.abc import Callable, Collection, Iterator
from dataclasses import replace
from typing import Any

from ..model.tree import Tree
from .of_options import falsy_default, ignoring, of_option
from .question import IN_SPLITS, IN_VALUES, Mistake, Question

LEAST_HESSIAN = "min_child_hessian"


def mistakes() -> Iterator[Mistake]:
    """None of them is tried on a subject that is no booster."""
    for mistake in (*_of_steps(), *_of_penalties(), *_of_losses(), *_of_limits()):
        yield replace(mistake, mark=lambda question: question.model.is_booster)


def _of_steps() -> Iterator[Mistake]:
    """The rate is missing from the stated values or from the scores, or is in them twice."""
    yield _of_rate("stating the leaves' values without the learning_rate", stated=0, added=1)
    yield _of_rate("ignoring learning_rate", stated=0, added=0)
    yield _of_rate("applying learning_rate twice", stated=2, added=2)
    scores = "in the scores that the rounds build on"
    yield _of_rate(f"applying the rate once more {scores}", stated=1, added=2)
    yield _of_rate(f"leaving the rate out {scores}", stated=1, added=0)


def _of_rate(words: str, stated: int, added: int) -> Mistake:
    """A leaf states its step times rate^stated, and adds it times rate^added. Both should be 1.

    With the stated values rescaled to those that were added, it is a right booster at rate^added.
    """

    def rescaled(tree: Tree, factor: float) -> Tree:
        assert tree.claims is not None
        value = replace(tree.claims.value, values=tree.claims.value.values * factor)
        return replace(tree, claims=replace(tree.claims, value=value))

    def change(question: Question) -> Question:
        rate = question.option("learning_rate")
        trees = tuple(rescaled(tree, rate ** (added - stated)) for tree in question.model.trees)
        return question.with_model(trees=trees).with_options(learning_rate=rate**added)

    return Mistake(words, change)


def _of_penalties() -> Iterator[Mistake]:
    """`l1` and `l2` are each needed twice, in the gain and in the leaf."""
    yield falsy_default("l2", 1.0)
    for name in "l2", "l1":
        yield ignoring(name, 0.0)
        yield _left_out(name, "gain", IN_SPLITS, IN_VALUES)
        yield _left_out(name, "leaf", IN_VALUES, IN_SPLITS)
        yield of_option(f"using half of {name}", name, lambda asked: asked / 2)


def _left_out(name: str, place: str, signs: Collection[str], others: Collection[str]) -> Mistake:
    """One half of the subject passes without the penalty. The other has passed with it already."""

    def change(question: Question) -> Question:
        if not question.option(name):
            return question
        return replace(question.with_options(**{name: 0.0}), overlooked=others)

    return Mistake(f"leaving {name} out of the {place}", change, signs)


def _of_losses() -> Iterator[Mistake]:
    """Other initial scores, and other hessians."""

    def from_zero(question: Question) -> Question:
        if question.option("base_scores") is not None:
            return question
        return question.with_options(base_scores=(0.0,) * _n_scores(question))

    def under_softmax(words: str, factor: Callable[[int], float]) -> Mistake:
        def change(question: Question) -> Question:
            K = _n_scores(question)
            return _with_dialect(question, hessian_factor=factor(K)) if K > 1 else question

        return Mistake(f"hessians {words} under softmax", change)

    yield Mistake("starting the scores at 0", from_zero)
    yield ignoring("base_scores", None)
    yield Mistake(
        "choosing splits on the gradients alone, as if every hessian were 1",
        lambda question: _with_dialect(question, first_order=True),
    )
    yield under_softmax("doubled", lambda K: 2.0)
    yield under_softmax("times K / (K - 1)", lambda K: K / (K - 1))


def _of_limits() -> Iterator[Mistake]:
    """Those that single trees lack."""

    def on_rows(question: Question) -> Question:
        least = max(math.ceil(question.option(LEAST_HESSIAN)), question.option("min_samples_leaf"))
        return question.with_options(min_child_hessian=0.0, min_samples_leaf=least)

    yield ignoring(LEAST_HESSIAN, 0.0)
    yield falsy_default(LEAST_HESSIAN, 1.0)
    yield of_option(
        f"refusing a child whose hessian equals {LEAST_HESSIAN}",
        LEAST_HESSIAN,
        lambda asked: asked + asked / 2**30,  # just beyond what rounding excuses
    )
    yield Mistake(f"holding {LEAST_HESSIAN} against the number of rows", on_rows)
    yield Mistake(
        "spending max_leaf_nodes level by level, and not on the best leaf",
        lambda question: _with_dialect(question, level_by_level=True),
    )
    yield ignoring("bin_edges", {})


def _n_scores(question: Question) -> int:
    """One, or under softmax one for each class."""
    return len(question.model.initial_scores or ())


def _with_dialect(question: Question, **changes: Any) -> Question:
    """Some mistakes are what a library does on purpose, and so the judge knows them."""
    return question.with_model(dialect=replace(question.model.dialect, **changes))
