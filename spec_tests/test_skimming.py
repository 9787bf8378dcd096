"""A large forest with unknown draws is searched on fewer features, and still hides no fault."""

from random import Random

import numpy as np
import pytest

import treeoracle
from held_to_spec import force_histograms
from treeoracle import check
from treeoracle.judge import skimming

RANDOM = np.random.RandomState(0)
X = RANDOM.normal(size=(300, 12)).round(1)
y = (X[:, :4].sum(axis=1) + RANDOM.normal(size=300) > 0).astype(int)


def forest(draws, rows=300, conventions=None):
    """It claims to draw 3 features, and each tree in turn really draws so many."""
    trees = []
    for seed, k in enumerate(draws):
        tree = treeoracle.grow_decision_tree(X[:rows], y[:rows], max_features=k, seed=seed)
        nodes = tree.to_dict()["nodes"]
        trees.append({"nodes": [{k: v for k, v in n.items() if k != "features"} for n in nodes]})
    options = {"max_features": 3, "bootstrap": False}
    file = {"format": "treeoracle-forest/1", "options": options, "trees": trees}
    return file | {"conventions": conventions or {}}


@pytest.fixture
def both_ways(monkeypatch):
    """The report with one tree in three searched in full, and with all of them."""

    def reports(*arguments, **keywords):
        monkeypatch.setattr(skimming, "FEWEST_SPLITS", 1)
        for stride in 3, 1:
            monkeypatch.setattr(skimming, "LONGEST_STRIDE", stride)
            yield check(*arguments, **keywords).to_dict()

    monkeypatch.setattr("treeoracle.api.checking.diagnose", lambda *_: ())
    return reports


def test_the_splits_of_skimmed_trees_count_as_the_weaker_pass(both_ways):
    file = forest([3] * 6)
    skimmed, full = both_ways(file, X, y)
    n_splits = sum(len(tree["nodes"]) // 2 for t, tree in enumerate(file["trees"]) if t % 3)
    assert skimmed["ok"] and sum(skimmed["splits"].values()) == sum(full["splits"].values())
    n_unlucky = sum(
        check(file | {"trees": [tree]}, X, y).to_dict()["conventions"]["features_unknown"]
        for tree in file["trees"][::3]
    )
    assert n_splits < skimmed["conventions"]["features_unknown"] <= n_splits + n_unlucky
    assert full["conventions"]["features_unknown"] < n_splits


@pytest.mark.parametrize("conventions", [{}, {"features_unknown": True}])
@pytest.mark.parametrize("seed", range(4))
def test_every_wrong_split_is_found(both_ways, conventions, seed, monkeypatch):
    if seed % 2:
        force_histograms(monkeypatch, slice(seed // 2, None), fewest_rows=4)
    file, random = forest([3, 1, 3], 120, conventions), Random(seed)
    for node in random.sample([n for n in file["trees"][2]["nodes"] if "feature" in n], 2):
        node["threshold"] += random.choice([0.01, 0.2])
    skimmed, full = both_ways(file, X[:120], y[:120])
    splits = [[f for f in own["findings"] if f["tree"] is not None] for own in (skimmed, full)]
    assert splits[0] == splits[1] and {f["tree"] for f in splits[0]} == {1, 2}


@pytest.mark.parametrize(
    ("draws", "words"), [([2] * 18, "too few"), ([6] * 9, "too many"), ([3] * 3 + [9] * 9, "many")]
)
def test_a_cheat_is_judged_on_all_of_its_trees(both_ways, draws, words):
    skimmed, full = both_ways(forest(draws), X, y)
    assert skimmed["findings"] == full["findings"]
    assert any(words in finding["detail"] for finding in skimmed["findings"])


def test_copies_among_the_trees_that_would_be_skimmed(both_ways):
    file = forest([3] * 18)
    file["trees"][2] = file["trees"][1]
    [finding] = next(both_ways(file, X, y))["findings"]
    assert "tree 1 again" in finding["detail"]


def test_strict_skims_nothing(both_ways):
    skimmed, full = both_ways(forest([3] * 3, 40), X[:40], y[:40], True)
    assert skimmed == full


def test_an_exhaustive_check_gives_the_same_report(both_ways):
    arguments = forest([3, 1, 3], 20), X[:20], y[:20]
    assert next(both_ways(*arguments)) == next(both_ways(*arguments, exhaustive=True))
