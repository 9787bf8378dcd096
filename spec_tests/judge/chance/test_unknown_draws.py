"""Draws that no seed gives: honest ones pass, and each kind of cheat fails."""

import math

import numpy as np
import pytest

import treeoracle
from helpers import steps, stump
from shared.judge_parts import objections_to_features, problem_of, rarity_of_a_count
from treeoracle import InputError, check

pytestmark = [pytest.mark.slow, pytest.mark.usefixtures("no_diagnosis")]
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


def forest_from(pool, n_trees, recorded):
    """Each tree draws honestly, but only among some of the features."""
    file = unseeded(
        treeoracle.grow_decision_forest(X[:, pool], y, n_trees, 4, bootstrap=False), recorded
    )
    file.pop("n_features", None)
    for node in (node for tree in file["trees"] for node in tree["nodes"] if "feature" in node):
        node["feature"] = pool[node["feature"]]
        if recorded:
            node["features"] = [pool[j] for j in node["features"]]
    return file


@pytest.mark.parametrize(("n_trees", "recorded"), [(5, True), (30, False)])
def test_a_feature_that_is_never_drawn_is_named(n_trees, recorded):
    _, detail = faults(check(forest_from([*range(15)], n_trees, recorded), X, y))[0]
    assert ("feature 15 as drawn less" if recorded else "fewer splits are on feature 15") in detail


def test_a_feature_that_is_always_drawn_is_named():
    trees = []
    for seed in range(80):
        drawn = [15, *np.random.RandomState(seed).choice(15, 3, replace=False).tolist()]
        root, *leaves = treeoracle.grow_decision_tree(X[:, drawn], y, max_depth=1).to_dict()[
            "nodes"
        ]
        root |= {"feature": drawn[root["feature"]], "features": drawn}
        trees.append({"nodes": [root, *leaves]})
    options = {"max_features": 4, "bootstrap": False, "max_depth": 1}
    file = {"format": "treeoracle-forest/1", "options": options, "trees": trees}
    [(_, detail)] = faults(check(file, X, y))
    assert "feature 15 as drawn more often" in detail


@pytest.mark.parametrize(
    "limit", [{}, {"max_leaf_nodes": 10**6}, {"max_leaf_nodes": 12}, {"ccp_alpha": 1e-300}]
)
@pytest.mark.parametrize("blurred", [1.7e9 + X[:, 15], 1e-60 * X[:, 15]])
def test_no_limit_and_no_blurred_column_switches_the_tests_off(limit, blurred):
    rows = np.c_[X[:, :15], blurred]
    seen = np.c_[X[:, :15], blurred.astype(np.float32)]
    verdicts = []
    for drawn in 2, 16:
        model = treeoracle.grow_decision_forest(
            seen, y, 25, drawn, max_depth=4, bootstrap=False, **limit
        )
        file = unseeded(model)
        conventions = {"float32_inputs": True, "features_unknown": True}
        report = check(file, rows, y, options={"max_features": 2}, conventions=conventions)
        verdicts.append(["too many" in finding.detail for finding in report.findings])
    assert verdicts[0] == []
    assert any(verdicts[1])


@pytest.mark.parametrize("conventions", [{"features_unknown": True}, {"unlucky_draws": True}])
@pytest.mark.parametrize("options", [{}, {"max_leaf_nodes": 50}, {"ccp_alpha": 1e-4}])
def test_leaves_that_each_need_an_unlucky_draw_are_counted(conventions, options):
    """Four features vary, and have no legal cut. To draw just those has a chance of 1 in 1,820."""
    rows = np.c_[X[:, :12], np.eye(400)[:, :4]]
    options = {"max_features": 4, "min_samples_leaf": 2, "bootstrap": False, **options}
    details = []
    for n_trees in 2, 10:
        file = {"format": "treeoracle-forest/1", "trees": [{"nodes": [{}]}] * n_trees}
        details.append(faults(check(file, rows, y, options=options, conventions=conventions)))
    assert details[0] == []
    assert any("more leaves had a split" in detail for _, detail in details[1])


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


def test_nine_suspicions_share_the_risk_and_so_do_the_gamblers_of_each():
    options = {"max_features": 4, "bootstrap": False}
    twins = {"format": "treeoracle-forest/1", "options": options, "trees": [{"nodes": [{}]}] * 2}
    problem = problem_of(twins, X, y)
    for stake, expected in (8.99e9, 0), (9.01e9, 2):
        rarity = math.log(stake * 2**3)  # there are ways to pick copies among 2 trees
        stakes = [0, 0, math.log(3 * stake)]
        assert len(objections_to_features(problem, stakes, rarity, 1e-9)) == expected


def test_a_pruned_tree_says_that_its_draws_were_not_tested():
    for features, seed, untested in (4, None, True), (4, 0, False), ("all", None, False):
        file = treeoracle.grow_decision_tree(X, y, max_depth=1, max_features=features).to_dict()
        file["nodes"][0].pop("features", None)
        options = {"seed": seed, "max_depth": 2}
        report = check(file, X, y, options=options, conventions={"pruned": True})
        assert ("whether the feature draws are plausible" in str(report)) == untested


def test_recorded_features_must_be_the_seeds_own():
    file = treeoracle.grow_decision_tree(X, y, max_depth=1, max_features=2).to_dict()
    root = file["nodes"][0]
    root["features"] = [root["feature"], min({*range(16)} - {*root["features"]})]
    assert "the seed draws" in str(check(file, X, y))
