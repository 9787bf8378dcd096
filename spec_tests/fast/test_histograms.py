"""Histograms, and the other short cuts of large tables, forced onto tables that `spec` can grow."""

import numpy as np
import pytest

from helpers import grow_by_spec, grow_case, read_case
from shared.held_to_spec import (
    assert_same,
    assert_within_bound,
    descend,
    force_histograms,
    is_quick,
    roots_of,
)
from shared.random_tables import random_booster, random_case
from treeoracle.fast.cuts import histograms, listing
from treeoracle.fast.grow import grow_model
from treeoracle.fast.grown import LEAF
from treeoracle.fast.rows.halves import halves
from treeoracle.fast.screens import screen_for
from treeoracle.fast.search.scan import Scan
from treeoracle.model.shape import Shape
from treeoracle.spec.splits import AtMost

CRITERIA = ["gini", "entropy", "squared_error"]


@pytest.fixture
def lanes(monkeypatch):
    """Records each use of a histogram."""
    used, make = [], listing.RunLane

    class Counted(make):
        def __init__(self, runs, level, *segments):
            used.append(level.depth)
            super().__init__(runs, level, *segments)

    monkeypatch.setattr(listing, "RunLane", Counted)
    return used


def repeating_case(seed, criterion, n=40):
    """A few values in each column, with gaps, limits, draws and weights by turns."""
    rng = np.random.RandomState(seed)
    data, options = rng.randint(0, (2, 4, 4, 9), (n, 4)) / 10, {"criterion": criterion}
    if seed % 2:
        data[rng.rand(n, 4) < 0.2], options["missing"] = np.nan, True
    options |= [{}, {"min_samples_leaf": 3}, {"n_trees": 2, "max_features": 2}][seed % 3]
    weights = [np.ones(n), rng.randint(0, 4, n), 2**40 + rng.randint(0, 2, n), rng.rand(n)]
    case = {"options": options, "data": data, "weights": weights[seed // 2 % 4]}
    if criterion == "squared_error":
        return case | {"targets": 1e9 * (seed % 5 == 0) + rng.randint(0, 6, n) / 10}
    return case | {"labels": rng.randint(0, (2, 3, 14)[seed // 3 % 3], n)}


@pytest.mark.slow
@pytest.mark.parametrize("criterion", CRITERIA)
@pytest.mark.parametrize("seed", range(12))
def test_trees_are_those_of_spec(criterion, seed, lanes, monkeypatch):
    force_histograms(monkeypatch, slice(seed % 5 % 2, None), fewest_rows=1 + seed % 4 * 2)
    roots, dataset, options = grow_by_spec(repeating_case(seed, criterion, n=28))
    assert_same(roots, grow_model(dataset, options))
    assert max(lanes) > 0


@pytest.mark.parametrize("criterion", CRITERIA)
def test_trees_are_those_of_spec_at_extreme_magnitudes(criterion, lanes, monkeypatch):
    force_histograms(monkeypatch)
    for case in filter(is_quick, (random_case(s, criterion, most_rows=8) for s in range(30))):
        roots, dataset, options = grow_by_spec(case)
        assert_same(roots, grow_model(dataset, options))
    assert len(lanes) > 10


def test_boosters_are_the_same_with_and_without(lanes, monkeypatch):
    cases = [random_booster(seed, most_rows=9) for seed in range(12)]
    by_sorting = [grow_case(case).to_dict() for case in cases]
    assert not lanes
    force_histograms(monkeypatch)
    assert [grow_case(case).to_dict() for case in cases] == by_sorting
    assert len(lanes) > 20


@pytest.mark.parametrize("criterion", CRITERIA)
@pytest.mark.parametrize("real_weights", [False, True])
def test_the_bounds_hold_in_a_child_far_lighter_and_narrower_than_its_root(
    criterion, real_weights, monkeypatch
):
    force_histograms(monkeypatch)
    rng, n = np.random.RandomState(0), 14
    y = np.append([1e5, 1e5], rng.rand(n - 2))
    case = {"options": {"criterion": criterion, "max_depth": 0}, "data": np.arange(n)[:, None]}
    case |= {"targets": y} if criterion == "squared_error" else {"labels": rng.randint(0, 3, n)}
    weights = np.append([2**17, 2**17], rng.randint(1, 4, n - 2))
    _, dataset, options = grow_by_spec(case | {"weights": weights / (7 if real_weights else 1)})
    root, splits = roots_of(dataset, options), Shape.of([AtMost(0, 1.5)], [1, 2])
    follower = histograms.Histograms(root, screen_for(root).summands)
    follower.follow(LEAF, root, np.array([True]))
    children = halves(root, splits, root.row > 1)
    level = children.only(wanted := np.array([False, True]))
    runs = follower.follow(splits, children, wanted)
    assert runs.nodes.tolist() == [0]
    assert assert_within_bound(dataset, options, level, runs) == n - 3


@pytest.mark.parametrize("criterion", CRITERIA)
@pytest.mark.parametrize("weight", [None, 1e-200, 1e200])
def test_a_histogram_does_not_blunt_a_screen(criterion, weight, monkeypatch):
    force_histograms(monkeypatch)
    rng, n = np.random.RandomState(0), 500
    data = rng.rand(n, 2)
    y = data[:, 0] + rng.rand(n)
    case = {"options": {"criterion": criterion}, "data": data}
    case |= {"targets": 1e9 + y} if criterion == "squared_error" else {"labels": y > 1}
    dataset, options = read_case(case | {"weights": weight and weight * rng.uniform(1, 9, n)})
    root = roots_of(dataset, options)
    follower = histograms.Histograms(root, screen_for(root).summands)
    runs = follower.follow(LEAF, root, np.array([True]))
    found = Scan(root, None, runs).contenders()
    assert runs is not None and len(found) == 1


@pytest.mark.slow
@pytest.mark.parametrize("seed", range(6))
def test_a_large_table_gets_histograms_and_the_trees_that_sorting_gives(seed, lanes, monkeypatch):
    case = repeating_case(seed, CRITERIA[seed // 2], n=30_000)
    case["data"] = np.c_[
        case["data"],
        np.random.RandomState(0).randint(0, 30_000, (30_000, 4)) // [1, 100, 500, 3000],
    ]
    case["options"] |= {"max_depth": 6, "max_features": 7}
    with_histograms = grow_case(case).to_dict()
    assert max(lanes) == 5
    monkeypatch.setattr(histograms, "PER_LEVEL", np.inf)
    assert grow_case(case).to_dict() == with_histograms


@pytest.mark.parametrize("criterion", ["gini", "squared_error"])
@pytest.mark.parametrize("thresholds", [(0.15, 0.35), (None, 0.35), (0.15, None)])
def test_halves_are_the_children_that_any_split_gives(criterion, thresholds, monkeypatch):
    """Also beside leaves."""
    monkeypatch.setattr("treeoracle.fast.rows.halves.MANY_ENTRIES", 0)
    dataset, options = read_case(repeating_case(0, criterion, n=24))
    level = descend(roots_of(dataset, options), Shape.of([AtMost(0, 0.05)], [1, 2]))
    tests = [None if t is None else AtMost(3, t) for t in thresholds]
    splits = Shape.of(tests, range(2 * sum(test is not None for test in tests)))
    goes_right = dataset.data[level.row, splits.feature[level.node]] > splits.threshold.take(
        level.node
    )
    plain = descend(level, splits)
    for own in goes_right, goes_right & ~splits.is_leaf.take(level.node):  # in a leaf, any will do
        quick = halves(level, splits, own)
        for name in "sizes", "row", "weight", "keys", "class_weights", "may_split":
            assert np.array_equal(getattr(quick, name), getattr(plain, name))
        assert criterion == "gini" or np.array_equal(quick.extremes, plain.extremes)
