"""Draws that no seed gives: honest ones pass, and each kind of cheat fails."""

import itertools
import math
from random import Random

import numpy as np
import pytest

import treeoracle
from helpers import steps, stump, tree_file
from judge_parts import (
    Standing,
    objections_to_features,
    problem_of,
    rarity_of_a_count,
    stakes_after_one_node,
)
from treeoracle import InputError, check

pytestmark = pytest.mark.usefixtures("no_diagnosis")
RANDOM = np.random.RandomState(0)
X = RANDOM.normal(size=(400, 16)).round(2)
y = (X[:, :6].sum(axis=1) + RANDOM.normal(size=400) > 0).astype(int)


def unseeded(model, recorded=False):
    """The model's file, as a build with a generator of its own would write it."""
    file = model.to_dict()
    del file["options"]["seed"]
    for tree in file.get("trees", [file]):
        for node in tree["nodes"] if not recorded else ():
            node.pop("features", None)
    return file


def forest(samples, weights=1, **options):
    """Right trees on the samples given."""
    trees = []
    for times in samples:
        tree = treeoracle.grow_decision_tree(X, y, max_depth=1, weights=times * weights)
        trees.append({"nodes": tree.to_dict()["nodes"], "weights": (times * weights).tolist()})
    options = {"max_depth": 1, "max_features": "all", **options}
    return {"format": "treeoracle-forest/1", "options": options, "trees": trees}


def bootstrap(seed, rows=400, draws=400):
    return np.bincount(np.random.RandomState(seed).randint(0, rows, draws), minlength=400)


def faults(report):
    return [(finding.rule, finding.detail) for finding in report.findings]


@pytest.mark.parametrize("drawn", [1, 2, 4, 12])
@pytest.mark.parametrize("options", [{}, {"min_samples_leaf": 5}, {"min_gain": 0.002}])
def test_honest_feature_draws_pass(drawn, options):
    model = treeoracle.grow_decision_forest(X, y, 4, drawn, seed=drawn, bootstrap=False, **options)
    assert check(unseeded(model), X, y).ok


@pytest.mark.parametrize(
    ("drawn", "words"), [(1, "too few"), (2, "too few"), (8, "too many"), (16, "too many")]
)
@pytest.mark.parametrize("conventions", [{}, {"features_unknown": True, "float32_scores": True}])
def test_a_forest_that_draws_another_number_of_features_than_it_claims(drawn, words, conventions):
    file = unseeded(treeoracle.grow_decision_forest(X, y, 8, drawn, bootstrap=False))
    file |= {"options": file["options"] | {"max_features": 4}, "conventions": conventions}
    assert any(words in detail for _, detail in faults(check(file, X, y)))


def test_recording_convenient_draws_is_no_way_round():
    file = unseeded(treeoracle.grow_decision_tree(X, y, max_features=16), recorded=True)
    file["options"]["max_features"] = 2
    for node in (node for node in file["nodes"] if "feature" in node):
        node["features"] = [node["feature"], (node["feature"] + 1) % 16]
    assert any("too many" in detail for _, detail in faults(check(file, X, y)))


def test_a_recorded_draw_of_constant_features_does_not_excuse_a_leaf():
    rows, own = np.c_[[0, 1], [7, 7]], {"features_unknown": True}
    leaf = stump(0.5, conventions=own, max_features=1) | {"nodes": [{"features": [1]}]}
    assert "none varies" in str(check(leaf, rows, [0, 1]))
    assert check(leaf, rows, [0, 1], conventions={"unlucky_draws": True}).ok


def test_features_drawn_once_for_each_tree():
    trees = []
    for seed in range(6):
        own = np.random.RandomState(seed).choice(16, 4, replace=False)
        nodes = treeoracle.grow_decision_tree(X[:, own], y).to_dict()["nodes"]
        for node in (node for node in nodes if "feature" in node):
            node["feature"] = int(own[node["feature"]])
        trees.append({"nodes": nodes})
    options = {"max_features": 4, "bootstrap": False}
    file = {"format": "treeoracle-forest/1", "options": options, "trees": trees}
    assert any("not drawn afresh" in detail for _, detail in faults(check(file, X, y)))


def test_trees_that_share_their_feature_draws():
    file = unseeded(treeoracle.grow_decision_forest(X, y, 3, bootstrap=False))
    file["trees"][2] = file["trees"][0]
    [finding] = check(file, X, y).findings
    assert (finding.tree, finding.rule) == (2, "draw.features")


def outcomes(scores, k, way):
    """Each equally likely draw's best feature, or -1. An unusable feature has the score None."""
    usable = [j for j, score in enumerate(scores) if score is not None]
    for order in itertools.permutations(usable if way == "usable" else range(len(scores))):
        drawn = [j for j in order[:k] if j in usable]
        if way == "redraw":
            drawn = drawn or [next(j for j in order if j in usable)]
        yield min(drawn, key=scores.__getitem__, default=-1)


@pytest.mark.parametrize("way", ["usable", "redraw", "unlucky"])
def test_no_gambler_expects_to_gain_from_honest_draws(way):
    """Every draw is listed, so each mean is exact. The bound on false alarms rests on this."""
    random, D = Random(0), 5
    for _ in range(25):
        scores, k = (
            [0, *(random.choice([None, 0, 1, 2, 3]) for _ in range(D - 1))],
            random.randint(1, 4),
        )
        problem = problem_of(tree_file([{}], max_features=k), np.zeros((1, D)), [0])
        choices, used, mean = list(outcomes(scores, k, way)), random.randrange(D), 0
        for own in set(choices):
            bar = math.inf if own < 0 else scores[own]
            standing = [0 if s is None else Standing.TIED + (s < bar) - (s > bar) for s in scores]
            stakes = stakes_after_one_node(problem, own, standing, used)
            mean += stakes * choices.count(own) / len(choices)
        assert mean.max() <= 1 + 1e-12
        if way != "unlucky":  # and the bets are no more timid than they need be
            assert (mean[4:8] if way == "usable" else mean[:4]) == pytest.approx(1)


def test_features_that_float32_cannot_see_raise_no_false_alarm():
    hidden = 2.0**40 + y[:, None] + np.zeros(12)  # each parts the classes, but not in float32
    seen = np.c_[X[:, :4].astype(np.float32), hidden.astype(np.float32)]
    file = unseeded(treeoracle.grow_decision_forest(seen, y, 2, 2, bootstrap=False))
    assert check(file, np.c_[seen[:, :4], hidden], y, conventions={"float32_inputs": True}).ok


@pytest.mark.parametrize("weights", [1, np.arange(400) % 3 + 1])
def test_honest_bootstraps_pass(weights):
    report = check(forest(map(bootstrap, range(20)), weights), X, y, weights=weights + 0 * y)
    assert report.ok
    assert "only plausible" in str(report)


def subsample(seed):
    """The right number of rows and of draws, but no row more than twice."""
    return np.random.RandomState(seed).permutation([2] * 147 + [1] * 106 + [0] * 147)


@pytest.mark.parametrize(
    ("samples", "words"),
    [
        ([bootstrap(0, draws=399)], "399 of the 400 draws"),
        ([bootstrap(0, draws=401)], "401 of the 400 draws"),
        ([np.ones(400, int)], "100.0% of the rows are drawn at all"),
        ([bootstrap(0, rows=1)], "first half of the rows get 100.0%|a row is drawn 400 times"),
        ([bootstrap(0)] * 2, "rows of tree 0|sample of tree 0"),
        ([bootstrap(0), bootstrap(1), bootstrap(0)], "sample of tree 0"),
        (map(subsample, range(8)), "drawn more than once"),
        ((bootstrap(seed, rows=399) for seed in range(50)), "a row is drawn 0 times"),
        ((bootstrap(seed, rows=350) for seed in range(8)), "first half"),
    ],
)
def test_samples_that_no_honest_bootstrap_gives(samples, words):
    with pytest.raises(AssertionError, match=rf"(?s)\[draw.bootstrap\].*({words})"):
        treeoracle.assert_conforms(forest(samples), X, y)


@pytest.mark.parametrize("weights", [[2] * 400, [1, 2] * 200])
def test_a_sample_must_respect_the_rows_own_weights(weights):
    assert "own weight" in str(check(forest([bootstrap(0)]), X, y, weights=weights))


def test_the_bound_on_a_count_is_above_its_exact_binomial_tails():
    for m, p in (20, 0.5), (60, 0.1), (200, 0.632):
        chances = [math.comb(m, k) * p**k * (1 - p) ** (m - k) for k in range(m + 1)]
        rarities = rarity_of_a_count(np.arange(m + 1), m, p)
        for rarity in rarities:
            tails = sum(c for c, r in zip(chances, rarities, strict=True) if r >= rarity)
            assert tails <= math.exp(-rarity) * (1 + 1e-9)


def test_no_sample_is_invented():
    file = {"format": "treeoracle-forest/1", "trees": [{"nodes": stump(2.5)["nodes"]}]}
    with pytest.raises(InputError, match="tree 0: its bootstrap sample is not stated"):
        check(file, steps(4), [0, 0, 0, 1])
    assert check(file, steps(4), [0, 0, 0, 1], options={"bootstrap": False}).ok


def test_only_rows_with_weight_are_drawn():
    weights = (np.arange(400) < 300) * 1
    assert check(forest([bootstrap(0, 300, 300)], weights), X, y, weights=weights).ok
    short = forest([bootstrap(0, 300, 299)], weights)
    assert "299 of the 300 draws" in str(check(short, X, y, weights=weights))


def test_a_sample_of_other_rows_is_refused():
    with pytest.raises(InputError, match="X has 399 rows, but weights has 400"):
        check(forest([bootstrap(0)]), X[1:], y[1:])


def test_each_of_the_ten_tests_of_features_gets_a_tenth_of_the_risk():
    options = {"max_features": 4, "bootstrap": False}
    twins = {"format": "treeoracle-forest/1", "options": options, "trees": [{"nodes": [{}]}] * 2}
    problem = problem_of(twins, X, y)
    for stake, expected in (0.99e10, 0), (1.01e10, 4):
        rarity = math.log(stake * 2**3)  # there are ways to pick copies among 2 trees
        assert len(objections_to_features(problem, math.log(stake), rarity, 1e-9)) == expected


def test_a_pruned_tree_says_that_its_draws_were_not_tested():
    for features, seed, untested in (4, None, True), (4, 0, False), ("all", None, False):
        file = treeoracle.grow_decision_tree(X, y, max_depth=1, max_features=features).to_dict()
        file["nodes"][0].pop("features", None)
        report = check(file, X, y, options={"seed": seed}, conventions={"pruned": True})
        assert ("whether the feature draws are plausible" in str(report)) == untested


def test_recorded_features_must_be_the_seeds_own():
    file = treeoracle.grow_decision_tree(X, y, max_depth=1, max_features=2).to_dict()
    root = file["nodes"][0]
    root["features"] = [root["feature"], min({*range(16)} - {*root["features"]})]
    assert "the seed draws" in str(check(file, X, y))
