"""Mistakes in boosting. Each changes the question into one that such a learner gets right."""

import math
from collections.abc import Callable, Iterator
from dataclasses import dataclass, replace
from enum import Flag, auto
from typing import Any, TypeVar

from ...spec.boosting.ensemble import Boosting
from ...spec.criteria.second_order import SecondOrder
from ..findings import Verdict
from ..problem import Problem

Part = TypeVar("Part", bound=Any)  # a dataclass


class Scope(Flag):
    SPLITS = auto()
    VALUES = auto()


@dataclass(frozen=True)
class Mistake:
    words: str
    change: Callable[[Problem], Problem]
    shows: Callable[[Problem], object] = lambda _: True  # can it make a difference there?
    scope: Scope = Scope.SPLITS | Scope.VALUES
    is_vague: bool = False  # it only describes the behaviour, so any other comes first
    must_show: Verdict | None = None  # a kind of fault without which it is not named


def option(problem: Problem, name: str) -> Any:
    options = problem.model.options
    assert isinstance(options.criterion, SecondOrder) and isinstance(options.ensemble, Boosting)
    return (vars(options) | vars(options.criterion) | vars(options.ensemble))[name]


def with_options(problem: Problem, **changes: object) -> Problem:
    def changed(part: Part, **more: object) -> Part:
        return replace(part, **{k: v for k, v in changes.items() if k in vars(part)}, **more)

    own = problem.model.options
    options = changed(own, criterion=changed(own.criterion), ensemble=changed(own.ensemble))
    return replace(problem, model=replace(problem.model, options=options))


def of_option(words: str, name: str, value: Callable[[Any], object], **more: Any) -> Mistake:
    """It shows where the option is set and not 0. `value` gives the one that the learner uses."""
    return Mistake(
        words,
        lambda problem: with_options(problem, **{name: value(option(problem, name))}),
        lambda problem: option(problem, name),
        **more,
    )


def with_dialect(problem: Problem, **changes: Any) -> Problem:
    dialect = replace(problem.model.dialect, **changes)
    return replace(problem, model=replace(problem.model, dialect=dialect))


def mistakes() -> Iterator[Mistake]:
    """The likeliest first."""
    yield from _of_steps()
    yield from _of_gains()
    yield from _of_losses()
    yield from _of_limits()
    yield _of_convention("less_than", "sending a value that equals the threshold to the right")
    yield _of_convention("float32_inputs", "rounding the inputs to float32")
    yield _of_convention("threshold_anywhere", "thresholds elsewhere in the right gap")
    for name in "float32_gradients", "float32_scores":
        # These excuse any split that is nearly the best, so that alone is no sign of them.
        yield replace(_of_convention(name, "errors as large as float32's"), must_show="wrong value")


def _of_convention(name: str, words: str) -> Mistake:
    return Mistake(
        f"{words} (see {name})",
        lambda problem: problem.under({name: True}),
        lambda problem: not getattr(problem.model.conventions, name),
        is_vague=True,
    )


def _of_steps() -> Iterator[Mistake]:
    def rescaled(words: str, of_values: int, of_rate: int) -> Mistake:
        """The scores move by the stated values times a power of the rate."""

        def change(problem: Problem) -> Problem:
            rate, trees = option(problem, "learning_rate"), []
            for tree in problem.model.trees:
                assert tree.claims is not None
                value = replace(
                    tree.claims.value, values=tree.claims.value.values * rate**of_values
                )
                trees.append(replace(tree, claims=replace(tree.claims, value=value)))
            problem = replace(problem, model=replace(problem.model, trees=tuple(trees)))
            return with_options(problem, learning_rate=rate**of_rate)

        return Mistake(words, change, lambda p: 1e-9 < option(p, "learning_rate") < 1e9)

    yield rescaled("stating the leaves' values without the learning_rate", 1, 1)
    yield rescaled("ignoring learning_rate", 0, 0)
    yield rescaled("applying learning_rate twice", 0, 2)
    yield rescaled("applying the rate once more in the scores that the rounds build on", 1, 2)
    yield rescaled("leaving the rate out in the scores that the rounds build on", -1, 0)


def _of_gains() -> Iterator[Mistake]:
    yield of_option("halving the gain before it meets min_gain", "min_gain", lambda x: 2 * x)
    yield of_option("doubling the gain before it meets min_gain", "min_gain", lambda x: x / 2)
    yield of_option("ignoring min_gain", "min_gain", lambda _: 0.0)
    for name in "l2", "l1":
        yield of_option(f"ignoring {name}", name, lambda _: 0.0)
        yield of_option(f"leaving {name} out of the gain", name, lambda _: 0.0, scope=Scope.SPLITS)
        yield of_option(f"leaving {name} out of the leaf", name, lambda _: 0.0, scope=Scope.VALUES)
        yield of_option(f"using half of {name}", name, lambda x: x / 2)


def _of_losses() -> Iterator[Mistake]:
    def n_scores(problem: Problem) -> int:
        return len(problem.model.initial_scores or ())

    def unweighted(problem: Problem) -> Problem:
        dataset = replace(
            problem.dataset, weights=problem.dataset.weights.clip(max=1), factors=None
        )
        return replace(problem, dataset=dataset).under({})

    yield Mistake(
        "starting the scores at 0",
        lambda p: with_options(p, base_scores=(0.0,) * n_scores(p)),
        lambda p: option(p, "base_scores") is None,
    )
    yield of_option("ignoring base_scores", "base_scores", lambda _: None)
    yield Mistake(
        "ignoring the weights",
        unweighted,
        lambda p: p.dataset.factors is not None or p.dataset.weights.max() > 1,
    )
    yield Mistake(
        "choosing splits on the gradients alone, as if every hessian were 1",
        lambda p: with_dialect(p, first_order=True),
        lambda p: p.model.options.has_classes,
    )
    yield Mistake(
        "hessians doubled under softmax",
        lambda p: with_dialect(p, hessian_factor=2.0),
        lambda p: n_scores(p) > 1,
    )
    yield Mistake(
        "hessians times K / (K - 1) under softmax",
        lambda p: with_dialect(p, hessian_factor=n_scores(p) / (n_scores(p) - 1)),
        lambda p: n_scores(p) > 1,
    )


def _of_limits() -> Iterator[Mistake]:
    def on_rows(problem: Problem) -> Problem:
        least = max(math.ceil(option(problem, limit)), option(problem, "min_samples_leaf"))
        return with_options(problem, min_child_hessian=0.0, min_samples_leaf=least)

    limit = "min_child_hessian"
    yield of_option(f"ignoring {limit}", limit, lambda _: 0.0)
    yield of_option(
        f"refusing a child whose hessian equals {limit}", limit, lambda x: x + x / 2**30
    )
    yield Mistake(
        f"holding {limit} against the number of rows", on_rows, lambda p: option(p, limit)
    )
    yield Mistake(
        "growing one level deeper than max_depth",
        lambda p: with_options(p, max_depth=option(p, "max_depth") + 1),
        lambda p: option(p, "max_depth") is not None,
    )
    yield of_option("growing one level less than max_depth", "max_depth", lambda x: max(x - 1, 1))
    yield Mistake(
        "spending max_leaf_nodes level by level, and not on the best leaf",
        lambda p: with_dialect(p, level_by_level=True),
        lambda p: option(p, "max_leaf_nodes"),
    )
    yield of_option("ignoring max_leaf_nodes", "max_leaf_nodes", lambda _: None)
    yield of_option("ignoring min_samples_leaf", "min_samples_leaf", lambda _: 1)
    yield of_option("ignoring min_samples_split", "min_samples_split", lambda _: 2)
    yield of_option("ignoring bin_edges", "bin_edges", lambda _: {})
