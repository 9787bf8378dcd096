"""The known mistakes in weights, draws and answers."""

from collections.abc import Callable, Iterator, Mapping
from dataclasses import replace

import numpy as np

from ...model.conventions import to_float32
from ...model.samples import Sample, draw_sample
from ...spec.arrays import Box, Floats, Ints, Mask
from ...spec.boxes import root_box
from ...spec.draws import child_key, draw_bootstrap, draw_features, root_key
from ...spec.draws.generator import tree_key
from ..problem import Problem
from .growth_mistakes import common, likely, loose
from .learner import Learner, Mistake, forms, shares


def _redrawn(problem: Problem, t: int, times: Callable[[int, int], Ints]) -> Sample:
    """Tree t's sample, if `times` has how often each of n rows is drawn under a key."""
    if problem.model.options.seed is None and problem.model.options.ensemble.bootstrap:
        return problem.samples[t]  # it is stated
    return draw_sample(problem.dataset, problem.model.options, t, (), times)


def _drawn(n: int, key: int) -> Ints:
    return np.array(draw_bootstrap(n, key))


def of_weights(others: Mapping[str, Ints]) -> Iterator[Mistake]:
    def weighing(weights: Ints) -> Learner:
        return Learner(sample=lambda p, t: Sample.of(p.dataset, p.model.options, t, weights))

    def unweighted(problem: Problem, t: int, least: int) -> Sample:
        dataset = replace(problem.dataset, weights=problem.dataset.weights.clip(least, 1))
        return _redrawn(replace(problem, dataset=dataset), t, _drawn)

    def with_weightless(problem: Problem, t: int) -> Sample:
        if problem.model.options.ensemble.bootstrap or problem.model.options.ensemble.by_class:
            return problem.samples[t]
        return replace(unweighted(problem, t, 1), weights=problem.dataset.weights)

    for cause, weights in others.items():
        yield from common(cause, weighing(weights))
    yield from common(
        "ignoring the row weights",
        Learner(sample=lambda problem, t: unweighted(problem, t, 0)),
        Learner(sample=lambda problem, t: unweighted(problem, t, 1)),
        Learner(weights=lambda weights: np.minimum(weights, 1)),
    )
    yield from likely("keeping the rows of weight 0", Learner(sample=with_weightless))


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
    yield from forms(
        "a bootstrap that counts each drawn row once",
        resampling(lambda n, key: _drawn(n, key).clip(max=1)),
    )
    yield from forms("the square root of D not rounded down", drawing(round), drawing(np.ceil))
    yield from forms(
        "drawing among all features, even those without a legal cut",
        Learner(draw=lambda usable, D_try, node: draw_features(range(node.D), D_try, node.key)),
    )
    yield from forms(
        "children that share one key", Learner(child_key=lambda key, i: child_key(key, 0))
    )
    yield from forms(
        "drawing the features once for a whole tree", Learner(child_key=lambda key, i: key)
    )
    yield from forms(
        "trees that share one key", rekeyed(lambda p, t: t - t % p.model.options.ensemble.n_trees)
    )
    yield from forms(
        "classes that share their trees' keys",
        rekeyed(lambda p, t: t % p.model.options.ensemble.n_trees),
    )
    yield from forms("a seed that is cut to 32 bits", rekeyed(lambda p, t: t, 32))
    yield from forms(
        "trees that share one root box", Learner(sample=lambda p, t: in_one_box(p, t, True))
    )
    yield from forms(
        "classes that share one root box", Learner(sample=lambda p, t: in_one_box(p, t, False))
    )
    yield from loose("feature draws that are not those of the seed", Learner(draw=None))


def of_answers(less_than: bool) -> Iterator[Mistake]:
    def within(lower: np.ufunc, upper: np.ufunc) -> Learner:
        def inside(box: Box, x: Floats) -> Mask:
            return np.asarray((lower(box[0], x) & upper(x, box[1])).all())

        return Learner(inside=inside)

    def smoothed(by: float) -> Learner:
        return Learner(probabilities=lambda node, counts: shares(counts + by))

    own, other = ("x < t", "x <= t") if less_than else ("x <= t", "x < t")
    yield from common(
        f"answering queries by {other}, while the tree is grown by {own}",
        Learner(queries_by_other_operator=True),
    )
    yield from common(
        "giving tied votes to the last class, not the first",
        Learner(vote=lambda amounts: len(amounts) - 1 - int(np.argmax(amounts[::-1]))),
    )
    yield from likely("rounding the queries to float32", Learner(query=to_float32))
    yield from likely("answers that are rounded to float32", Learner(written=to_float32))
    yield from likely("smoothed probabilities", smoothed(1), smoothed(0.5))
    yield from likely(
        "counts in place of probabilities", Learner(probabilities=lambda node, counts: counts)
    )
    yield from likely(
        "leaves that count the whole training set",
        Learner(probabilities=lambda node, _: shares(node.root.counts)),
    )
    yield from likely(
        "sending an unseen nominal value to the first child", Learner(unseen=lambda children: 0)
    )
    yield from likely(
        "sending an unseen nominal value to the last child",
        Learner(unseen=lambda children: len(children) - 1),
    )
    yield from likely(
        "sending an unseen nominal value to the largest child",
        Learner(unseen=lambda children: int(np.argmax([child.n for child in children]))),
    )
    yield from likely("densities that are not divided by N", Learner(density=lambda k, N, V: k - V))
    yield from likely(
        "densities that are not divided by the volume", Learner(density=lambda k, N, V: k - N)
    )
    yield from likely(
        "a density that is not 0 outside the root box",
        Learner(inside=lambda box, x: np.asarray(True)),
    )
    yield from likely("a root box without its upper faces", within(np.less_equal, np.less))
    yield from likely("a root box without its lower faces", within(np.less, np.less_equal))
    yield from likely("a root box without its faces", within(np.less, np.less))
    yield from likely(
        "counting the trees' votes, not averaging their probabilities",
        Learner(
            pooled=lambda trees: (
                np.bincount(trees.argmax(axis=1), None, trees.shape[1]) / len(trees)
            )
        ),
    )
    yield from likely(
        "the trees' probabilities summed, not averaged",
        Learner(pooled=lambda trees: trees.sum(axis=0)),
    )
    yield from likely(
        "the trees' densities summed, not averaged", Learner(pooled_density=np.logaddexp.reduce)
    )
    yield from likely(
        "leaving out the priors", Learner(joint=lambda priors, logs: np.exp(logs - logs.max()))
    )
    yield from likely(
        "equal probabilities, not the priors, where no class has density",
        Learner(without_density=lambda priors: shares(0 * priors + 1)),
    )
    yield from likely(
        "importances that count splits, not their gains", Learner(credit=lambda fall, node: 1)
    )
    yield from likely(
        "importances that do not weight a gain by its node's size",
        Learner(credit=lambda fall, node: fall / node.n),
    )
    yield from likely(
        "an out-of-bag accuracy in which every tree votes", Learner(in_bag_trees_vote=True)
    )
