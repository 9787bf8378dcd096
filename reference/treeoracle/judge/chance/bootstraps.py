"""Could the samples that a forest states have been drawn with replacement [draw.bootstrap]?

The number of draws is certain. The other tests each count the successes in m trials that are
independent or, as rows that compete for draws are, negatively associated. If their mean chance is
p, a share x or one further from p has a chance of at most 2 exp(-m KL(x, p)) (Hoeffding, 1963).
"""

import math
from collections import defaultdict
from collections.abc import Iterator
from itertools import pairwise

import numpy as np

from ...exact.arrays import Floats, Ints
from ..problem import Problem
from ..rulings import Objection, Ruling
from ..stated_samples import reweighted, whole_weights
from .gamblers import implausible, of_copies

Test = tuple[int | None, str, float]  # a tree, what was seen, and minus the log of its chance


def objections(problem: Problem, false_alarm: float) -> Iterator[Objection]:
    """The trees whose samples are impossible, and the least likely outcome of all the tests.

    The tests share the false alarm equally, so that outcome's chance counts times their number.
    """
    model = problem.model
    dataset = problem.dataset
    ensemble = model.options.ensemble
    tests: list[Test] = []
    for first in range(0, len(model.trees), ensemble.n_trees):  # a forest, or one for each class
        given = ensemble.weights(first, dataset.data, dataset.labels, dataset.weights, ())
        has_weight = given > 0
        chances = model.resampling.chances
        if chances is None:
            chances = has_weight.astype(np.float64)
        n_draws = model.resampling.n_draws or int(np.count_nonzero(given))
        # A row without weight may be drawn, and leaves no trace.
        hidden = chances[~has_weight].any()
        times = {}
        for t in range(first, first + ensemble.n_trees):
            claims = model.trees[t].claims
            assert claims is not None and claims.weights is not None
            weights, is_odd = whole_weights(claims.weights, reweighted(model, dataset, t))
            drawn = weights if given.max() == 1 else weights // given.clip(min=1)
            drawn = drawn.compress(has_weight)
            if (is_odd & has_weight).any():
                yield _wrong(t, "a row's weight is not its own weight times a number of draws")
            elif drawn.sum() > n_draws or (drawn.sum() < n_draws and not hidden):
                yield _wrong(t, f"it makes {drawn.sum():,} of the {n_draws:,} draws that are due")
            else:
                times[t] = drawn
        if times:
            for test in _of_each_tree, _between_trees, _of_all_trees:
                tests += test(times, chances[has_weight] / chances.sum(), n_draws)
    if tests:
        tree, what, rarity = max(tests, key=lambda test: test[2])
        if rarity > math.log(len(tests) / false_alarm):
            yield implausible("draw.bootstrap", tree, what, rarity - math.log(len(tests)))


def _wrong(t: int, detail: str) -> Objection:
    return Objection(t, 0, Ruling("wrong value", "draw.bootstrap", "wrong sample", detail))


# In each of these, `times` has how often each tree drew each row, in n draws with the chances p.


def _of_each_tree(times: dict[int, Ints], p: Floats, n: int) -> Iterator[Test]:
    """How many rows are drawn at all, and more than once: by each tree, and by all together."""
    never = (1 - p) ** n
    once = n * p * (1 - p) ** (n - 1)
    for least, words, chances in (1, "at all", 1 - never), (2, "more than once", 1 - never - once):
        chance = chances.mean()
        counts: dict[int | None, int] = {}
        for tree, drawn in times.items():
            counts[tree] = int(np.count_nonzero(drawn >= least))
        counts[None] = sum(counts.values())
        for t, count in counts.items():
            trials = len(p) * (len(times) if t is None else 1)
            what = f"{count / trials:.1%} of the rows are drawn {words}, not about {chance:.1%}"
            yield t, what, float(_rarity(count, trials, chance))


def _between_trees(times: dict[int, Ints], p: Floats, n: int) -> Iterator[Test]:
    """Does a tree keep to the rows of the one before it, or repeat an earlier one's sample?"""
    for before, t in pairwise(times):
        seen = times[before] > 0
        count = times[t].compress(seen).sum()
        chance = p.compress(seen).sum()
        what = f"{count / n:.1%} of its draws are rows of tree {before}, not about {chance:.1%}"
        yield t, what, float(_rarity(count, n, chance))
    twins = defaultdict(list)
    for t, drawn in times.items():
        twins[drawn.tobytes()].append(t)
    for first, *copies in twins.values():
        rarity = -n * math.log(1 - p.compress(times[first] == 0).sum().clip(max=1 - 1e-9))
        what = f"it has the sample of tree {first}"
        yield next(iter(copies), first), what, of_copies(rarity, len(copies), len(times))


def _of_all_trees(times: dict[int, Ints], p: Floats, n: int) -> Iterator[Test]:
    """Is some row, or the first half of the rows, drawn too often or too seldom?"""
    totals = np.sum(list(times.values()), axis=0)
    trials = len(times) * n
    rarities = _rarity(totals, trials, p) - math.log(len(p))
    i = rarities.argmax()
    what = f"a row is drawn {totals[i]:,} times in all, not about {trials * p[i]:,.0f}"
    yield None, what, rarities[i]
    count = totals[: len(p) // 2].sum()
    chance = p[: len(p) // 2].sum()
    share = count / trials
    what = f"the first half of the rows get {share:.1%} of the draws, not about {chance:.1%}"
    yield None, what, float(_rarity(count, trials, chance))


def _rarity(successes: Ints | int, trials: int, chance: Floats | float) -> Floats:
    """Minus the logarithm of Hoeffding's bound."""
    x = np.clip(successes / trials, 1e-15, 1 - 1e-15)
    p = np.clip(chance, 1e-15, 1 - 1e-15)
    divergence = x * np.log(x / p) + (1 - x) * np.log((1 - x) / (1 - p))
    return np.asarray(trials * divergence - math.log(2))
