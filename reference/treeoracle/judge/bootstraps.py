"""Could the samples that a forest states have been drawn with replacement [draw.bootstrap]?

The number of draws is certain. The other tests each count the successes in m trials that are
independent or, as rows that compete for draws are, negatively associated. If their mean chance is
p, a share x or one further from p has a chance of at most 2 exp(-m KL(x, p)) (Hoeffding, 1963).
"""

import math
from collections import defaultdict
from collections.abc import Iterator

import numpy as np

from ..exact.arrays import Floats, Ints
from .feature_ranks import implausible, of_copies
from .findings import Objection, Ruling
from .problem import Problem
from .samples import dataset_of, whole_weights

Test = tuple[int | None, str, float]  # a tree, what was seen, and minus the log of its chance


def objections(problem: Problem, false_alarm: float) -> Iterator[Objection]:
    model, dataset = problem.model, problem.dataset
    ensemble, tests = model.options.ensemble, list[Test]()
    for first in range(0, len(model.trees), ensemble.n_trees):
        own = ensemble.weights(first, dataset.data, dataset.labels, dataset.weights, ())
        chances = (own > 0) * 1.0 if model.resampling.chances is None else model.resampling.chances
        n_draws = model.resampling.n_draws or int(np.count_nonzero(own))
        hidden = chances[own == 0].any()  # a row without weight may be drawn, and leaves no trace
        times = {}
        for t in range(first, first + ensemble.n_trees):
            claims = model.trees[t].claims
            assert claims is not None and claims.weights is not None
            weights, is_odd = whole_weights(claims.weights, dataset_of(model, dataset, t))
            drawn = (weights if own.max() == 1 else weights // own.clip(min=1)).compress(own > 0)
            if (is_odd & (own > 0)).any():
                yield _wrong(t, "a row's weight is not its own weight times a number of draws")
            elif drawn.sum() > n_draws or (drawn.sum() < n_draws and not hidden):
                yield _wrong(t, f"it makes {drawn.sum():,} of the {n_draws:,} draws that are due")
            else:
                times[t] = drawn
        tests += _tests(times, chances[own > 0] / chances.sum(), n_draws) if times else ()
    if tests:
        tree, what, rarity = max(tests, key=lambda test: test[2])
        if rarity > math.log(len(tests) / false_alarm):
            yield implausible("draw.bootstrap", tree, what, rarity - math.log(len(tests)))


def _wrong(t: int, detail: str) -> Objection:
    return Objection(t, 0, Ruling("wrong value", "draw.bootstrap", "wrong sample", detail))


def _tests(times: dict[int, Ints], p: Floats, n: int) -> Iterator[Test]:
    """`times` has how often each tree drew each row, in n draws with the chances p."""
    r, T = len(p), len(times)
    never, once = (1 - p) ** n, n * p * (1 - p) ** (n - 1)
    for least, words, chance in (1, "at all", 1 - never), (2, "more than once", 1 - never - once):
        counts = {t: int(np.count_nonzero(drawn >= least)) for t, drawn in times.items()}
        for t, count, trials in [
            *((t, c, r) for t, c in counts.items()),
            (None, sum(counts.values()), r * T),
        ]:
            what = (
                f"{count / trials:.1%} of the rows are drawn {words}, not about {chance.mean():.1%}"
            )
            yield t, what, float(_rarity(count, trials, chance.mean()))
    for before, t in zip(times, list(times)[1:], strict=False):
        seen = times[before] > 0
        count, chance = times[t].compress(seen).sum(), p.compress(seen).sum()
        what = f"{count / n:.1%} of its draws are rows of tree {before}, not about {chance:.1%}"
        yield t, what, float(_rarity(count, n, chance))
    twins = defaultdict(list)
    for t, drawn in times.items():
        twins[drawn.tobytes()].append(t)
    for first, *copies in twins.values():
        rarity = -n * math.log(1 - p.compress(times[first] == 0).sum().clip(max=1 - 1e-9))
        yield (
            next(iter(copies), first),
            f"it has the sample of tree {first}",
            of_copies(rarity, len(copies), T),
        )
    totals = np.sum(list(times.values()), axis=0)
    rarities = _rarity(totals, T * n, p) - math.log(r)
    i = rarities.argmax()
    yield (
        None,
        f"a row is drawn {totals[i]:,} times in all, not about {T * n * p[i]:,.0f}",
        rarities[i],
    )
    count, chance = totals[: r // 2].sum(), p[: r // 2].sum()
    what = (
        f"the first half of the rows get {count / (T * n):.1%} of the draws, not about {chance:.1%}"
    )
    yield None, what, float(_rarity(count, T * n, chance))


def _rarity(successes: Ints | int, trials: int, chance: Floats | float) -> Floats:
    x, p = (np.clip(share, 1e-15, 1 - 1e-15) for share in (successes / trials, chance))
    divergence = x * np.log(x / p) + (1 - x) * np.log((1 - x) / (1 - p))
    return np.asarray(trials * divergence - math.log(2))
