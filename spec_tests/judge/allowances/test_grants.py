"""The caller grants what could excuse a useless tree, and narrow conventions stay narrow."""

import json
from pathlib import Path

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

import treeoracle
from helpers import column, example_table, steps, stump, tree_file
from shared.judge_parts import examine_every_node_by_itself
from treeoracle import check
from treeoracle.conformance import strategies

pytestmark = [pytest.mark.slow, pytest.mark.usefixtures("no_diagnosis")]
X, y = example_table("iris.csv")


@pytest.mark.parametrize(
    ("name", "value", "flag"),
    [
        ("pruned", True, "pruned"),
        ("least_gain", 1, "least_gain=1.0"),
        ("min_gap", 9, "min_gap=9.0"),
    ],
)
def test_a_tree_that_never_splits_cannot_excuse_itself(name, value, flag, cli):
    leaf = tree_file([{}], {name: value, "less_than": True})
    report = check(leaf, X, y)
    assert (report.ok, report.ungranted, report.conventions) == (
        False,
        {name: f"--allow {flag}"},
        {},
    )
    assert report.to_dict()["ungranted"] == report.ungranted
    for grant in value, True:
        assert check(leaf, X, y, conventions={name: grant}).conventions == {name: 1}
    Path("leaf.json").write_text(json.dumps(leaf))
    command = "check", "examples/iris.csv", "leaf.json"
    status, out, _ = cli(*command)
    assert status == 1 and f"--allow {flag} grants it" in out
    assert cli(*command, "--allow", name)[0] == cli(*command, "--allow", flag)[0] == 0


@pytest.mark.parametrize(
    ("asked", "largest", "status"), [(1, 0.3, 1), (1, 0.4, 0), (0.3, 1, 1), (0, 0.4, 0)]
)
def test_a_grant_reaches_no_further_than_either_side_says(asked, largest, status, cli):
    # The best split of iris gains 1/3.
    Path("leaf.json").write_text(json.dumps(tree_file([{}], {"least_gain": asked})))
    allow = "--allow", f"least_gain={largest}"
    assert cli("check", "examples/iris.csv", "leaf.json", *allow)[0] == status


@pytest.mark.parametrize(
    "allow", ["prune", "pruned=2", "min_gap=wide", "min_gap=-1", "min_gap=inf"]
)
def test_a_bad_grant_is_refused(allow, cli):
    assert cli("check", "examples/iris.csv", "examples/wrong_tree.json", "--allow", allow)[0] == 2


def test_no_grant_is_named_that_is_not_needed_or_would_not_help():
    assert check(stump(0.5, conventions={"pruned": True}), steps(2), [0, 1]).ok
    assert check(stump(0.5, conventions={"pruned": True}), steps(3), [0, 0, 1]).ungranted == {}
    assert check(tree_file([{}]), steps(2), [0, 1]).ungranted == {}


def excuses(name, tree, *data, **keywords):
    """Does it pass through this convention, and only so?"""
    report = check(tree, *data, conventions={name: True}, **keywords)
    assert not check(tree, *data, **keywords).ok
    assert not check(tree, *data, strict=True, conventions={name: True}, **keywords).ok
    return report.ok and name in report.conventions


def test_an_unlucky_draw_needs_enough_features_without_a_cut():
    rows, own = np.c_[[0, 1], [7, 7], [7, 7]], {"features_unknown": True}
    assert excuses("unlucky_draws", tree_file([{}], own, max_features=2), rows, [0, 1])
    assert not excuses(
        "unlucky_draws", tree_file([{}], own, max_features=2), rows[:, [0, 0, 1]], [0, 1]
    )
    assert not excuses("unlucky_draws", tree_file([{}], own), rows, [0, 1])


@pytest.mark.parametrize(
    ("names", "strict"),
    [
        ([], False),
        (["features_unknown"], False),
        (["features_unknown"], True),
        (["features_unknown", "pruned"], False),
        (["unlucky_draws"], False),
    ],
)
def test_unlucky_leaves_get_the_same_rulings_in_bulk_as_one_by_one(names, strict, monkeypatch):
    """The tree drew no features and had a higher limit, so that some leaves have a split."""
    rng = np.random.RandomState(0)
    rows, labels = (rng.rand(200, 5) < [0.5, 0.4, 0.3, 0.3, 0.1]) * 1.0, rng.randint(0, 2, 200)
    rows[rng.rand(200, 5) < 0.01] = np.nan
    tree = treeoracle.grow_decision_tree(rows, labels, min_samples_leaf=9, missing=True)
    nodes, conventions = tree.to_dict()["nodes"], dict.fromkeys(names, True)

    def reports():
        for k in 2, 3, 4:
            file = tree_file(nodes, min_samples_leaf=3, max_features=k, missing=True)
            yield check(file, rows, labels, strict, conventions=conventions).to_dict()

    in_bulk = [*reports()]
    examine_every_node_by_itself(monkeypatch)
    assert [*reports()] == in_bulk
    if names == ["features_unknown"] and not strict:
        assert all(own["leaves"]["convention"] and own["leaves"]["premature"] for own in in_bulk)


def test_no_other_draw_excuses_a_leaf_that_records_its_own():
    rows, own = np.c_[[0, 0, 1, 1], [0, 0, 0, 1]], {"features_unknown": True}
    for leaf, ok in ({}, True), ({"features": [0]}, False):
        file = tree_file([leaf], own, max_features=1, min_samples_leaf=2)
        assert check(file, rows, [0, 0, 1, 1]).ok == ok


def bagged(nodes, times, **options):
    options = {"max_features": "all", **options}
    trees = [{"nodes": nodes, "weights": times}]
    return {"format": "treeoracle-forest/1", "options": options, "trees": trees}


def test_a_weight_that_no_draws_give_is_not_rounded_to_duplicates():
    file = bagged([{"counts": [5, 0]}], [3, 2, 0], min_samples_split=9) | {"classes": [0, 1]}
    file["conventions"] = {"duplicates_count": True}
    report = check(file, steps(3), [0, 0, 1], weights=[2, 2, 2])
    assert [finding.rule for finding in report.findings] == ["draw.bootstrap"]


def test_duplicates_count_towards_the_limits():
    data = steps(4), [0, 0, 1, 1]
    assert excuses(
        "duplicates_count", bagged(stump(1.5)["nodes"], [2, 0, 0, 2], min_samples_leaf=2), *data
    )
    assert not excuses(
        "duplicates_count", bagged(stump(1.5)["nodes"], [3, 0, 0, 1], min_samples_leaf=2), *data
    )
    leaf = bagged([{}], [2, 0, 0, 2], min_samples_split=4)
    assert not check(leaf, *data, conventions={"duplicates_count": True}).ok


@given(
    strategies.labelled_tables(awkward=False), st.integers(1, 3), st.randoms(use_true_random=False)
)
def test_a_tree_on_resampled_rows_passes_where_duplicates_count(table, least, random):
    (rows, labels), drawn = (
        map(np.array, table),
        random.choices(range(len(table[1])), k=len(table[1])),
    )
    limits = {"min_samples_leaf": least, "min_samples_split": 4, "max_features": 1}
    nodes = treeoracle.grow_decision_tree(rows[drawn], labels[drawn], **limits).to_dict()["nodes"]
    nodes = [{key: node[key] for key in node if key != "counts"} for node in nodes]
    file = bagged(nodes, np.bincount(drawn, minlength=len(rows)).tolist(), **limits)
    report = check(file, rows, labels, conventions={"duplicates_count": True})
    assert [f for f in report.findings if f.kind != "implausible draws"] == []


def test_rows_without_weight_count_and_give_thresholds():
    data, name = (steps(4), [0, 0, 1, 1]), "weightless_rows_count"
    assert excuses(name, stump(0.5), *data, weights=[1, 0, 0, 1])
    assert excuses(name, stump(1.5, min_samples_leaf=2), *data, weights=[1, 0, 0, 1])
    assert not excuses(name, stump(0.5, min_samples_leaf=2), *data, weights=[1, 0, 0, 1])
    assert not excuses(name, stump(0.5), *data, weights=[1, 1, 0, 1])
    assert not excuses(name, stump(0.5), *data, weights=[0, 1, 1, 1])
    assert not excuses(name, tree_file([{}]), *data, weights=[1, 0, 0, 1])


def test_a_leaf_may_stand_for_a_branch_only_if_that_has_one_vote():
    labels = [0, 0, 0, 1, 0, 0, 0, 0]
    assert excuses("merged_leaves", tree_file([{}], max_depth=1), steps(8), labels)
    assert not excuses("merged_leaves", tree_file([{}], max_depth=2), steps(8), labels)
    assert not excuses("merged_leaves", tree_file([{}]), X, y)


@given(strategies.labelled_tables(awkward=False), st.integers(1, 3))
def test_a_tree_whose_siblings_were_merged_passes(table, depth):
    nodes = treeoracle.grow_decision_tree(*table, max_depth=depth).to_dict()["nodes"]

    def merged(i):
        below = [merged(child) for child in nodes[i].get("children", ())]
        votes = {vote for own, _ in below for vote in own} or {nodes[i]["prediction"]}
        return votes, None if len(votes) == 1 else (nodes[i], [tree for _, tree in below])

    waiting, kept = [merged(0)[1]], []
    for tree in waiting:
        children = [len(waiting), len(waiting) + 1]
        kept.append({} if tree is None else tree[0] | {"children": children, "counts": None})
        waiting += [] if tree is None else tree[1]
    assert check(tree_file(kept, max_depth=depth), *table, conventions={"merged_leaves": True}).ok


@pytest.mark.parametrize(
    ("box", "density", "ok"),
    [
        ([[0, 5], [2, 7]], 0.25, True),
        ([[0, 5], [2, 7]], 0.5, False),
        ([[0, 6], [2, 7]], 0.5, False),
        ([[0, 5], [4, 6]], 0.25, False),
    ],
)
def test_only_a_constant_feature_may_have_another_side(box, density, ok):
    tree = tree_file([{"density": density}], criterion="loo") | {"box": box}
    assert excuses("any_constant_side", tree, np.c_[column(0, 2), [5, 5]]) == ok


def test_a_convention_about_samples_is_counted_only_where_it_is_needed():
    name = "weightless_rows_count"
    report = check(stump(0.5, conventions={name: True}), steps(3), [0, 1, 1], weights=[1, 1, 0])
    assert (report.ok, report.conventions) == (True, {})
    report = check(stump(0.5, conventions={name: True}), steps(3), [0, 0, 1], weights=[0, 1, 1])
    assert (report.findings[0].rule, report.conventions) == ("split.nonempty", {})


def test_a_merged_branch_must_be_the_best_one_and_may_end_for_lack_of_gain():
    # Only the first feature parts the classes. The second would leave both sides voting 0.
    rows, labels = np.c_[[0, 0, 0, 0, 1], [0, 0, 1, 1, 1]], [0, 0, 0, 0, 1]
    assert not excuses("merged_leaves", tree_file([{}], max_depth=1), rows, labels)
    # The children of the one cut hold equal rows, so they have no candidate.
    assert excuses("merged_leaves", tree_file([{}]), column(0, 0, 0, 1), [0, 0, 1, 0])


def test_a_hidden_cut_and_an_unknown_draw_may_excuse_a_split_together():
    rows, labels = np.c_[[0, 0.01, 1], [0, 1, 2]], [0, 1, 1]
    tree, hidden = stump(0.505, max_features=1), {"min_gap": 0.1}
    assert check(tree, rows, labels, conventions=hidden).conventions == {"min_gap": 1}


def test_a_finding_shows_a_better_split_that_the_build_could_see():
    rows, labels = column(0, 0.01, 1, 2), [0, 1, 1, 1]
    [finding] = check(stump(1.5), rows, labels, conventions={"min_gap": 0.1}).findings
    assert finding.best.threshold == 0.505
