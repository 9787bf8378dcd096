"""The known mistakes in weights and in random draws."""

from collections.abc import Callable, Iterator, Mapping
from dataclasses import replace

import numpy as np

from ...exact.arrays import Ints
from ...model.conventions import to_float32
from ...model.samples import Sample, draw_sample
from ...spec.boxes import root_box
from ...spec.draws import child_key, draw_bootstrap, draw_features, root_key
from ...spec.draws.generator import tree_key
from ..problem import Problem
from .learner import (
    Learner,
    Mistake,
    common,
    likely,
    loose,
    rare,
    tiny,
)


def _redrawn(problem: Problem, t: int, times: Callable[[int, int], Ints]) -> Sample:
    """Tree t's sample, if `times` has how often each of n rows is drawn under a key."""
    if problem.model.options.seed is None and problem.model.options.ensemble.bootstrap:
        return problem.samples[t]  # it is stated
    return draw_sample(problem.dataset, problem.model.options, t, (), times)


def _drawn(n: int, key: int) -> Ints:
    return np.array(draw_bootstrap(n, key))


def of_weights(others: Mapping[str, Ints], are_real: bool) -> Iterator[Mistake]:
    def weighing(weights: Ints) -> Learner:
        return Learner(sample=lambda p, t: Sample.of(p.dataset, p.model.options, t, weights))

    def unweighted(problem: Problem, t: int, least: int) -> Sample:
        dataset = replace(problem.dataset, weights=problem.dataset.weights.clip(least, 1))
        return _redrawn(replace(problem, dataset=dataset), t, _drawn)

    def with_weightless(problem: Problem, t: int) -> Sample:
        sample = unweighted(problem, t, 1)
        return replace(sample, weights=sample.weights * problem.dataset.weights[sample.rows])

    def above(least: float) -> Learner:
        return Learner(factors=lambda w: w * (w > least))

    for cause, weights in others.items():
        yield from common(cause, weighing(weights))
    yield from common(
        "ignoring the row weights",
        Learner(sample=lambda problem, t: unweighted(problem, t, 0), factors=np.ones_like),
        Learner(sample=lambda problem, t: unweighted(problem, t, 1), factors=np.ones_like),
        Learner(weights=np.sign),
    )
    yield from likely("keeping the rows of weight 0", Learner(sample=with_weightless))
    yield from likely("scores that ignore the row weights", Learner(weighs_rows=False))
    if are_real:
        yield from likely(
            "weights that are truncated to whole numbers",
            Learner(factors=np.floor),
            Learner(factors=lambda w: np.floor(w).clip(1)),
        )
        yield from likely(
            "weights that are rounded to whole numbers",
            Learner(factors=np.round),
            Learner(factors=lambda w: np.floor(w + 0.5)),
            Learner(factors=lambda w: np.round(w).clip(1)),
            Learner(factors=np.ceil),
        )
        yield from likely("taking very small weights for 0", *map(above, (1e-7, 1e-10, 1e-15)))
        yield from likely(
            "weights that are scaled to a mean or a total of 1",
            Learner(factors=lambda w: w / w.mean()),
            Learner(factors=lambda w: w / w.sum()),
        )
        yield from tiny("weights that are rounded to float32", Learner(factors=to_float32))


def of_draws() -> Iterator[Mistake]:
    def rekeyed(number: Callable[[Problem, int], int], seed_bits: int = 64) -> Learner:
        def sample(problem: Problem, t: int) -> Sample:
            key = (problem.model.options.seed or 0) % 2**seed_bits, number(problem, t)
            drawn = _redrawn(problem, t, lambda n, _: _drawn(n, tree_key(*key)))
            return replace(drawn, key=root_key(*key))

        return Learner(sample=sample)

    def in_one_box(problem: Problem, t: int, by_class: bool) -> Sample:
        sample, dataset, options = problem.samples[t], problem.dataset, problem.model.options
        own = options.ensemble.weights(t, dataset.data, dataset.labels, dataset.weights, ())
        rows = (own if by_class else dataset.weights) > 0
        return replace(sample, box=sample.box and root_box(dataset.data[rows]))

    def drawing(count: Callable[[float], float]) -> Learner:
        return Learner(
            features_to_try=lambda o, D: (
                int(count(D**0.5)) if o.max_features == "sqrt" else o.features_to_try(D)
            )
        )

    def resampling(times: Callable[[int, int], Ints]) -> Learner:
        return Learner(sample=lambda problem, t: _redrawn(problem, t, times))

    yield from likely("ignoring max_features", Learner(features_to_try=lambda options, D: D))
    yield from likely(
        "trees that are not resampled", resampling(lambda n, key: np.ones(n, np.int64))
    )
    yield from rare(
        "a bootstrap that counts each drawn row once",
        resampling(lambda n, key: _drawn(n, key).clip(max=1)),
    )
    yield from rare("the square root of D not rounded down", drawing(round), drawing(np.ceil))
    yield from rare(
        "drawing among all features, even those without a legal cut",
        Learner(draw=lambda usable, D_try, node: draw_features(range(node.D), D_try, node.key)),
    )
    yield from rare(
        "children that share one key", Learner(child_key=lambda key, i: child_key(key, 0))
    )
    yield from rare(
        "drawing the features once for a whole tree", Learner(child_key=lambda key, i: key)
    )
    yield from rare(
        "trees that share one key", rekeyed(lambda p, t: t - t % p.model.options.ensemble.n_trees)
    )
    yield from rare(
        "classes that share their trees' keys",
        rekeyed(lambda p, t: t % p.model.options.ensemble.n_trees),
    )
    yield from rare("a seed that is cut to 32 bits", rekeyed(lambda p, t: t, 32))
    yield from rare(
        "trees that share one root box", Learner(sample=lambda p, t: in_one_box(p, t, True))
    )
    yield from rare(
        "classes that share one root box", Learner(sample=lambda p, t: in_one_box(p, t, False))
    )
    yield from loose("feature draws that are not those of the seed", Learner(draw=None))
