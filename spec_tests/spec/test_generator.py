"""The random draws are the published generator's, and uniform."""

import itertools
import math
from collections import Counter

import pytest

from treeoracle.spec.draws import generator as draws


def test_the_generator_gives_the_published_outputs():
    """The widely published first outputs of Vigna's splitmix64.c for this seed."""
    assert [draws.output(1234567, i) for i in range(5)] == [
        6457827717110365317,
        3203168211198807973,
        9817491932198370423,
        4593380528125082431,
        16408922859458223821,
    ]


def assert_uniform(counts, n_outcomes):
    """Pearson's chi-squared, within five standard deviations of its mean on either side."""
    assert len(counts) == n_outcomes
    due = sum(counts) / n_outcomes
    statistic, freedom = sum((count - due) ** 2 / due for count in counts), n_outcomes - 1
    assert abs(statistic - freedom) < 5 * math.sqrt(2 * freedom)


@pytest.mark.parametrize("bound", [2, 7, 100])
def test_bounded_draws_are_uniform(bound):
    words = draws.stream(bound)
    assert_uniform(Counter(draws.below(bound, words) for _ in range(10_000)).values(), bound)


def test_bounded_draws_stay_uniform_where_a_plain_remainder_is_not():
    bound, words = 3 * 2**62, draws.stream(0)
    assert_uniform(Counter(draws.below(bound, words) >> 62 for _ in range(3000)).values(), 3)


def test_exactly_the_words_from_the_last_whole_multiple_up_are_thrown_away():
    limit = 2**64 - 6  # the largest multiple of 10
    assert draws.below(10, iter([limit - 1])) == 9
    assert draws.below(10, iter([limit, 2**64 - 1, 13])) == 3


@pytest.mark.parametrize("vary", ["seed", "tree", "path"])
def test_feature_subsets_are_uniform(vary):
    keys = {
        "seed": (draws.root_key(seed, 0) for seed in range(6000)),
        "tree": (draws.root_key(0, tree) for tree in range(6000)),
        "path": itertools.accumulate([0, 1] * 3000, draws.child_key, initial=1),
    }[vary]
    subsets = Counter(draws.draw_features([0, 2, 3, 5, 8, 9], 3, key) for key in keys)
    assert set(subsets) == set(itertools.combinations([0, 2, 3, 5, 8, 9], 3))
    assert_uniform(subsets.values(), 20)


def test_the_bootstrap_is_uniform_and_leaves_out_about_one_row_in_e():
    samples = [draws.draw_bootstrap(50, draws.tree_key(3, tree)) for tree in range(200)]
    assert {sum(times) for times in samples} == {50}
    assert_uniform([sum(row) for row in zip(*samples, strict=True)], 50)
    left_out = sum(times.count(0) for times in samples) / (50 * 200)
    assert left_out == pytest.approx((49 / 50) ** 50, abs=0.015)
