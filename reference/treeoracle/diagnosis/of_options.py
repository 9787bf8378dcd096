"""Mistakes that amount to other options: a limit that is ignored, off by one or misread."""

from collections.abc import Callable, Collection, Iterator
from dataclasses import replace
from typing import Any

import numpy as np

from ..model.traversal import depth_of
from .question import IN_SPLITS, IN_TREES, LEAST_ROWS, Mistake, Question

PREMATURE = ("premature",)
# For each limit: the value that switches it off, and the least that it can have.
LIMITS = {
    "max_depth": (None, 0),
    "min_samples_split": (2, 2),
    "min_samples_leaf": (1, 1),
    "max_leaf_nodes": (None, 1),
}
# The rule that is broken by going past a limit. It names the limit, which makes the cause evident.
RULES = {
    "max_depth": "stop.max_depth",
    "min_samples_split": "stop.min_samples_split",
    "min_samples_leaf": "split.min_samples_leaf",
}
BOTH_MISTAKES = "both mistakes of loo-uncorrected: vl = t / (M - m), n - 1 for N - 1"
# The criterion that was asked for, the one that is used, and what to call that if not by name.
EXCHANGES = (
    ("gini", "entropy", ""),
    ("entropy", "gini", ""),
    ("absolute_error", "squared_error", ""),
    ("poisson", "squared_error", ""),
    ("loo", "loo-uncorrected", BOTH_MISTAKES),
    ("loo-uncorrected", "loo", ""),
)


def mistakes(alone: Question | None) -> Iterator[Mistake]:
    """Those of single trees, and those that boosters share with them."""
    # One table does not show that it never splits: these rows may lack a cut that it would take.
    how_often = ": it never splits" if alone is None else " on these rows"
    yield Mistake(
        f"a learner that stops at the root{how_often}",
        lambda question: question.with_options(max_depth=0),
        PREMATURE,
        mark=lambda question: all(len(tree.shape) == 1 for tree in question.model.trees),
        is_predictable=lambda question: not question.option("min_gain"),  # which may be at fault
        is_evident=alone is not None and len(alone.problem.dataset.data) >= LEAST_ROWS,
    )
    for name in LIMITS:
        yield from _of_limit(name, alone)
    yield from _of_gains(alone)
    for asked, used, words in EXCHANGES:
        yield _exchange(asked, used, words or f"the criterion being {used}, not {asked}")
    yield ignoring("max_features", "all")
    yield of_option("growing every tree on all rows", "bootstrap", lambda _: False)
    if alone is not None:
        yield from _unasked_limits(alone)


def of_option(
    words: str, name: str, used: Callable[[Any], object], signs: Collection[str] = IN_TREES
) -> Mistake:
    """Where the option has a value, the learner acts on `used(value)`."""

    def change(question: Question) -> Question:
        asked = question.option(name)
        if asked is None or used(asked) == asked:
            return question
        return question.with_options(**{name: used(asked)})

    return Mistake(words, change, signs)


def ignoring(name: str, unset: object) -> Mistake:
    """The learner acts as if the option had the value that switches it off."""
    return of_option(_without(name), name, lambda _: unset)


def _without(name: str) -> str:
    """Trees that pass without an option do not show that it is never looked at.

    A leaf limit that holds for the left child alone may give the very same trees as none at all.
    """
    return f"ignoring {name} or misapplying it (the trees pass without it)"


def falsy_default(name: str, default: float | None) -> Mistake:
    """As in `l2 || 1` or `max_depth or None`, which replace a 0 that was meant."""
    subject = f"a {name} of 0" if default is None else f"{name} = 0"
    meaning = "no limit" if default is None else f"{default:g}"
    return of_option(f"taking {subject} for {meaning}", name, lambda asked: asked or default)


def _of_limit(name: str, alone: Question | None) -> Iterator[Mistake]:
    """A limit is off by one either way, or ignored."""
    unlimited, least = LIMITS[name]

    def off_by(step: int, in_words: str) -> Mistake:
        words = f"{name} being off by one: it acts as {in_words}"
        if alone is not None and (asked := alone.option(name)) is not None:
            # One value of the limit does not show how the learner treats the others.
            words = f"{name} acting as {asked + step}, not {asked}, as if it were off by one"
        return of_option(words, name, lambda asked: max(asked + step, least), IN_SPLITS)

    more = off_by(1, "one more")
    less = off_by(-1, "one less")
    looser = more if unlimited is None else less
    tighter = less if unlimited is None else more
    for mistake in looser, ignoring(name, unlimited):
        yield replace(mistake, signs=(RULES[name],), is_evident=True) if name in RULES else mistake
    yield tighter


def _of_gains(alone: Question | None) -> Iterator[Mistake]:
    """`min_gain` and `ccp_alpha` are both held against a gain per training row."""

    def needing_a_gain(question: Question) -> Question:
        is_set = question.option("min_gain") is not None
        return question if is_set else question.with_options(min_gain=0.0)

    def undivided(name: str) -> Mistake:
        def change(question: Question) -> Question:
            if not question.option(name) or question.model.is_booster:
                return question
            N = question.truth.trees[0].N
            return question.with_options(**{name: float(question.option(name) / N)})

        return Mistake(f"holding {name} against a gain that is not divided by N", change, IN_SPLITS)

    def without_min_gain(question: Question) -> Question:
        unset = 0.0 if question.model.is_booster else None  # a booster always needs some gain
        is_set = question.option("min_gain") != unset
        return question.with_options(min_gain=unset) if is_set else question

    # One table does not show why: the learner may never have come upon those splits.
    verb = "refusing" if alone is None else "a lack of the"
    refusing = Mistake(f"{verb} splits that gain nothing", needing_a_gain, PREMATURE)
    yield refusing
    # A density tree's gain is other code, which may not have the mistake.
    yield replace(refusing, is_predictable=lambda own: own.model.options.criterion.needs_labels)
    yield Mistake(_without("min_gain"), without_min_gain, ("stop.min_gain",))
    yield of_option("halving the gain before it meets min_gain", "min_gain", lambda x: 2 * x)
    yield of_option("doubling the gain before it meets min_gain", "min_gain", lambda x: x / 2)
    yield ignoring("ccp_alpha", 0.0)
    yield undivided("min_gain")
    yield undivided("ccp_alpha")
    yield falsy_default("max_depth", None)
    yield replace(falsy_default("min_gain", None), mark=lambda own: not own.model.is_booster)


def _exchange(asked: str, used: str, words: str) -> Mistake:
    """One criterion is computed in place of another."""

    def change(question: Question) -> Question:
        is_asked = question.model.options.criterion.name == asked
        return question.with_options(criterion=used) if is_asked else question

    return Mistake(words, change)


def _unasked_limits(question: Question) -> Iterator[Mistake]:
    """The tightest limit of each kind that the trees keep. It is read off them, and so is vague."""
    trees = question.truth.trees
    is_leaf = np.concatenate([tree.shape.is_leaf for tree in trees])
    if is_leaf.all():
        return
    kept = {
        "max_depth": max(depth_of(tree.shape) for tree in trees),
        "max_leaf_nodes": max(int(tree.shape.is_leaf.sum()) for tree in trees),
    }
    dataset = question.problem.dataset
    if question.model.is_one_tree and dataset.factors is None and dataset.weights.max() == 1:
        n_rows = trees[0].counts.total
        kept["min_samples_split"] = int(n_rows[~is_leaf].min())
        kept["min_samples_leaf"] = int(n_rows[is_leaf].min())

    def unasked(name: str) -> Mistake:
        words = f"acting as if {name} were {kept[name]}, which the options do not say"
        signs = IN_SPLITS if name == "min_samples_leaf" else PREMATURE
        return Mistake(
            words, lambda own: own.with_options(**{name: kept[name]}), signs, is_vague=True
        )

    for name, value in kept.items():
        if value >= LIMITS[name][1] and value != question.option(name):
            yield unasked(name)
