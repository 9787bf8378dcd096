"""The usual ways to compute a score in binary64 all stay within its range [rounding.score]."""

import math
from fractions import Fraction

import numpy as np
import pytest

from helpers import steps, tree_file
from shared.judge_parts import Scores, problem_of
from treeoracle.exact.nats import ln


def add(terms):
    """From left to right, which is the worst of the usual orders."""
    return np.cumsum(terms)[-1]


def sides(terms, k, subtract):
    left = add(terms[:k])
    return left, add(terms[::-1]) - left if subtract else add(terms[k:])


def median(y, w):
    order = y.argsort()
    return y[order][np.cumsum(w[order]).searchsorted(add(w) / 2)]


def of_children(error):
    return lambda y, w, k, _: error(y[:k], w[:k]) + error(y[k:], w[k:])


def welford(y, w):
    n = mean = error = 0.0
    for value, weight in zip(y - y[0], w, strict=True):
        step = value - mean
        error += weight * (n / (n + weight)) * step * step
        n += weight
        mean += step * (weight / n)
    return error


def centred_squares(y, w, k, subtract):
    z = y - add(w * y) / add(w)
    sums = zip(*(sides(terms, k, subtract) for terms in (w, w * z, w * z * z)), strict=True)
    return sum(squares - total * (total / n) for n, total, squares in sums)


def centred_distances(y, w, k, subtract):
    z, rows = y - median(y, w), np.arange(len(y))
    centres = median(z[:k], w[:k]), median(z[k:], w[k:])
    sign = np.sign(z - np.where(rows < k, *centres))
    sums = zip(centres, sides(sign * w, k, subtract), sides(sign * w * z, k, subtract), strict=True)
    return sum(total - centre * n for centre, n, total in sums)


def poisson(term):
    def score(y, w, k, subtract):
        return sum(map(term, sides(w * y, k, subtract), sides(w, k, subtract)))

    return score


def of_counts(term, per_row=False):
    def score(y, w, k, subtract):
        counts = np.array([sides(w * (y == c), k, subtract) for c in range(3)]).T
        errors = (term(c[c > 0], n) for c, n in zip(counts, sides(w, k, subtract), strict=True))
        return sum(errors) / (add(w) if per_row else 1)

    return score


def leave_one_out(y, w, k, subtract):
    N, vl = add(w), (k - 0.5) / (len(y) - 1)
    children = zip(sides(w, k, subtract), (vl, 1 - vl), strict=True)
    return sum(n / (N * v) * (n / N - 2 * (n - 1) / (N - 1)) for n, v in children)


FORMULAS = {
    "squared_error": [
        of_children(lambda y, w: add(w * (y - add(w * y) / add(w)) ** 2)),
        of_children(welford),
        centred_squares,
    ],
    "absolute_error": [of_children(lambda y, w: add(w * abs(y - median(y, w)))), centred_distances],
    "poisson": [
        poisson(lambda S, n: -S * math.log(S / n)),
        poisson(lambda S, n: S * math.log(n) - S * math.log(S)),
    ],
    "gini": [
        of_counts(lambda c, n: n * (1 - add((c / n) ** 2))),
        of_counts(lambda c, n: n - add(c * c) / n),
        of_counts(lambda c, n: add(c * (1 - c / n))),
    ],
    "entropy": [
        of_counts(lambda c, n: -n * add(c / n * np.log2(c / n)), per_row=True),
        of_counts(lambda c, n: n * math.log2(n) - add(c * np.log2(c)), per_row=True),
    ],
    "loo": [leave_one_out],
}


def table(criterion, random, r):
    """Targets and weights of many kinds. Equal tenths make a sum drift as far as it can."""
    weights = [np.full(r, 0.1), random.random(r) + 0.5, np.exp(4 * random.normal(size=r))]
    w = weights[random.integers(3)] * random.choice([1, 1e-60, 1e60])
    if criterion == "loo":
        return np.zeros(r), w * (random.choice([1.001, 3, 1e9]) / w.sum())
    if criterion in ("gini", "entropy"):
        return np.append(random.choice(3, r - 1, p=[0.9, 0.08, 0.02]), 1), w
    targets = [random.random(r), np.arange(1, r + 1) % 3 / 10 + 0.1, np.exp(random.normal(0, 3, r))]
    offset = random.choice([0, 100] if criterion == "poisson" else [0, -0.5, 100, 1e9])
    return (targets[random.integers(3)] + offset) * random.choice([1, 1e-100, 1e100]), w


def candidates_of(criterion, y, w):
    leaf = tree_file([{}], criterion=criterion)
    return Scores(problem_of(leaf, steps(len(y)), None if criterion == "loo" else y, w))


def shares_of_the_range(criterion, seed, r):
    """How much of its allowance each formula takes, at the first cut, the last and another."""
    random = np.random.default_rng(seed)
    y, w = table(criterion, random, r)
    candidates = candidates_of(criterion, y, w)
    for k in {1, int(random.integers(1, r)), r - 1}:
        exact, (low, high) = candidates.exact(k - 1), candidates.allowed(k - 1)
        # The right child's sums may come by subtraction if it weighs what a row does on average.
        for subtract in {False, bool(w[k:].sum() >= w.mean())}:
            for formula in FORMULAS[criterion]:
                off = float(Fraction(formula(y, w, k, subtract)) - exact)
                yield off / float((high if off > 0 else low) - exact)


@pytest.mark.slow
@pytest.mark.parametrize("criterion", FORMULAS)
def test_every_arrangement_is_within_the_range_and_some_come_near_its_end(criterion):
    sizes = [2, 3, 5, 9, 30] * 5 + [1000]
    shares = [s for seed, r in enumerate(sizes) for s in shares_of_the_range(criterion, seed, r)]
    assert 1e-6 < max(shares) <= 1


@pytest.mark.parametrize("offset", [1e6, 1e9, 1e11])
def test_the_centred_form_of_poisson_holds_where_the_plain_one_cancels(offset):
    y, w = np.array([0.3, 0.1, 0.9, 0.6]) + offset, np.array([0.3, 0.7, 1.1, 0.2])
    candidates, c = candidates_of("poisson", y, w), add(w * y) / add(w)
    n, mean, _ = candidates.summary
    shift = n * mean * ln(Fraction(c)) + n * (mean - Fraction(c))
    for k in 1, 2, 3:
        weights = np.array(sides(w, k, subtract=True))
        x = np.array(sides(w * (y - c) / c, k, subtract=True)) / weights
        centred = -add(weights * c * ((1 + x) * np.log1p(x) - x))
        low, high = candidates.allowed(k - 1)
        assert low < Fraction(centred) - shift < high
        assert not low < Fraction(FORMULAS["poisson"][0](y, w, k, False)) < high
