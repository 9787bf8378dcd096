"""The judge does not trust the grower: exhaustively it never runs it, and otherwise audits it."""

import sys
import tracemalloc
from dataclasses import replace
from pathlib import Path
from unittest import mock

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from treeoracle.judge.exhaustive import ExactPredictor

import treeoracle
from helpers import example_table, grow_case, steps, stump, tree_file
from treeoracle import InternalError, check
from treeoracle.conformance import golden_cases, judge_reply, reference_reply, strategies
from treeoracle.fast import draws
from treeoracle.judge import audited
from treeoracle.model.proposals import Ranking, Standing

X, y = example_table("iris.csv")


def packages_run_by(job):
    folders = set()
    sys.setprofile(lambda frame, *_: folders.add(Path(frame.f_code.co_filename).parent.name))
    try:
        assert job()
    finally:
        sys.setprofile(None)
    return folders


@pytest.mark.parametrize(
    "grow",
    [
        lambda X, y: treeoracle.grow_decision_tree(X, y, "entropy", min_gain=0.01),
        lambda X, y: treeoracle.grow_decision_forest(X, y, 3),
        lambda X, y: treeoracle.grow_density_forest(X, 2, min_samples_split=8),
        lambda X, y: treeoracle.grow_generative_classifier(X, y, 2, min_samples_split=4),
    ],
)
def test_an_exhaustive_check_runs_no_line_of_fast(grow):
    rows, labels = X[::6], y[::6]
    file = grow(rows, labels).to_dict()
    assert "fast" in packages_run_by(lambda: check(file, rows, labels, True))
    assert "fast" not in packages_run_by(lambda: check(file, rows, labels, True, exhaustive=True))


@pytest.mark.parametrize("criterion", ["entropy", "loo"])
def test_nor_does_its_diagnosis(criterion):
    tree = stump(1.5, criterion=criterion, min_samples_split=2)
    wrong = tree, [[1], [2], [3], [9]], None if criterion == "loo" else [0, 0, 0, 1]
    packages = packages_run_by(lambda: not check(*wrong, exhaustive=True))
    assert "diagnosis" in packages and "fast" not in packages


def test_a_small_case_is_judged_exhaustively():
    [case] = golden_cases("gini/xor")
    reply = reference_reply(case.request)
    assert "fast" not in packages_run_by(lambda: judge_reply(case, reply).status == "passed")


@given(strategies.cases(max_rows=10), st.randoms(use_true_random=False), st.booleans())
def test_both_ways_give_one_report_on_right_and_wrong_trees(case, random, strict):
    file, data = grow_case(case).to_dict(), list(case["data"])
    if random.random() < 0.7:
        random.shuffle(data)
    arguments = file, data, case.get("labels"), strict
    with mock.patch("treeoracle.api.checking.diagnose", return_value=()):  # it has only one way
        reports = [
            check(*arguments, weights=case.get("weights"), exhaustive=e) for e in (True, False)
        ]
    assert reports[0].to_dict() == reports[1].to_dict()


def lying(monkeypatch, compare=lambda said: said, ranking=lambda said: said):
    class Liar(audited.Search):
        def compare(self, *own):
            return compare(super().compare(*own))

        def rankings(self, *which):
            return map(ranking, super().rankings(*which))

    monkeypatch.setattr(audited, "Search", Liar)


def sees_nothing_better(said):
    standing = np.where(said.standing == Standing.BETTER, Standing.TIED, said.standing)
    return replace(said, standing=standing, is_first=np.ones_like(said.is_first))


def test_a_search_that_is_blind_in_the_same_way_as_the_grower_gives_no_pass(monkeypatch):
    """Beyond x = 1000 its merits have wrapped round, so a poor stump looks the best."""
    rows, labels = steps(20_000), np.arange(20_000) >= 15_000

    def wrapped(said):
        return replace(said, merit=np.where(said.below > 1000, -said.merit, said.merit))

    assert check(stump(1000.5), rows, labels).findings[0].best.threshold == 14_999.5
    lying(monkeypatch, sees_nothing_better, wrapped)
    with pytest.raises(InternalError, match="ranked below a worse one"):
        check(stump(1000.5), rows, labels)


def without_the_last(said):
    return Ranking(said.feature[:-1], said.below[:-1], said.above[:-1], said.merit[:-1], said.slack)


def everything(standing):
    return lambda said: replace(said, standing=np.full_like(said.standing, standing))


@pytest.mark.parametrize(
    ("tree", "lie", "message"),
    [
        (stump(0.5), {"compare": sees_nothing_better}, "how the best candidate"),
        (stump(2.5), {"compare": everything(Standing.BETTER)}, "how the best candidate"),
        (tree_file([{}]), {"compare": everything(Standing.ABSENT)}, "how the best candidate"),
        (stump(2.5), {"compare": lambda s: replace(s, is_first=~s.is_first)}, "how the best"),
        (stump(2.5), {"compare": lambda s: replace(s, gains_enough=~s.is_first)}, "gains enough"),
        (stump(1.5), {"ranking": without_the_last}, "which candidates"),
    ],
)
def test_each_kind_of_wrong_proposal_is_an_internal_error(tree, lie, message, monkeypatch):
    lying(monkeypatch, **lie)
    with pytest.raises(InternalError, match=message):
        check(tree, steps(4), [0, 0, 0, 1])


def test_a_wrong_draw_from_a_seed_is_an_internal_error(monkeypatch):
    """The grower errs in the same way, so the draws that the tree records agree with it."""
    words = draws._words
    monkeypatch.setattr(draws, "_words", lambda keys, count: words(keys + 1, count))
    tree = treeoracle.grow_decision_tree(X, y, max_features=2)
    with pytest.raises(InternalError, match="which features a seed draws"):
        check(tree, X, y)


def test_a_wrong_list_of_usable_features_is_an_internal_error(monkeypatch):
    tree = treeoracle.grow_decision_tree(X, y, max_features=2)
    monkeypatch.setattr(
        audited, "usable_features", lambda _, level, runs: np.eye(len(level), 4) > 0
    )
    with pytest.raises(InternalError, match="has a legal candidate"):
        check(tree, X, y)


@pytest.mark.parametrize(
    ("lie", "message"),
    [
        ({}, "whether a node has a better split"),
        ({"ranking": lambda said: replace(said, merit=-said.merit)}, "no better than the chosen"),
    ],
)
def test_no_finding_stands_whose_best_is_no_better_than_its_chosen(lie, message, monkeypatch):
    monkeypatch.setattr(audited, "FIRST_CREDIT", 0)  # so that the sample does not see it first
    lying(monkeypatch, everything(Standing.BETTER), **lie)
    with pytest.raises(InternalError, match=message):
        check(stump(2.5), steps(4), [0, 0, 0, 1])


def test_an_internal_error_is_no_verdict_on_the_command_line(cli, monkeypatch):
    lying(monkeypatch, sees_nothing_better)
    arguments = "check", "examples/iris.csv", "examples/wrong_tree.json"
    status, out, error = cli(*arguments)
    assert (status, out, error.count("\n")) == (2, "", 1)
    assert "--exhaustive" in error
    assert cli(*arguments, "--exhaustive")[0] == 1


def test_a_rank_for_an_illegal_candidate_is_an_internal_error(monkeypatch):
    lying(monkeypatch, ranking=lambda said: replace(said, merit=np.zeros(len(said.merit))))
    with pytest.raises(InternalError, match="an illegal candidate is ranked"):
        check(tree_file([{}], criterion="loo", min_samples_split=2), [[1.0], [1 + 2.0**-52]])


@pytest.mark.parametrize("side", [1e-200, 3.0, 1e200])
def test_exact_log_densities_reach_beyond_binary64(side):
    model = treeoracle.grow_density_tree([[0, 0], [side, side]]).model
    logs = ExactPredictor(model).log_densities(np.array([[0.0, 0], [-1, 0]]))
    assert logs.tolist() == pytest.approx([-2 * np.log(side), -np.inf], rel=1e-14)


def test_the_audit_holds_no_count_for_each_class_of_thousands_of_tied_candidates():
    rows, labels = steps(3000), np.arange(3000)
    tree = treeoracle.grow_decision_tree(rows, labels, max_depth=1)
    tracemalloc.start()
    try:
        assert check(tree, rows, labels, strict=True).ok
        assert tracemalloc.get_traced_memory()[1] < 8 * 3000 * 3000  # which is one such table
    finally:
        tracemalloc.stop()


@pytest.mark.parametrize(
    ("grow", "weights"),
    [(treeoracle.grow_regression_tree, None), (treeoracle.grow_decision_tree, [0.5, 1, 1])],
)
def test_wrong_measures_of_a_finished_tree_are_an_internal_error(grow, weights, monkeypatch):
    tree, measured = grow(steps(3), [0, 1, 1], weights=weights), audited.Audited.measured

    def of_other_rows(tree, route, dataset, *more):
        real = {k: v + 1 for k in ("targets", "factors") if (v := vars(dataset)[k]) is not None}
        return measured(tree, route, replace(dataset, **real), *more)

    monkeypatch.setattr(audited.Audited, "measured", staticmethod(of_other_rows))
    with pytest.raises(InternalError, match="add up to"):
        check(tree, steps(3), [0, 1, 1], weights=weights)


def test_a_cut_with_the_missing_values_on_the_wrong_side_is_an_internal_error(monkeypatch):
    lying(monkeypatch, ranking=lambda said: replace(said, missing_left=None))
    with pytest.raises(InternalError, match="which candidates"):
        check(stump(0.5, missing=True), [[0], [1], [np.nan]], [0, 1, 1])


def test_a_row_that_ends_in_an_empty_leaf_has_no_vote_either_way():
    file = treeoracle.grow_decision_forest([[1], [0], [0]], [0, 1, 0], 1, 1, seed=1).to_dict()
    exhaustive, audited = (
        check(file, [[0], [0], [1]], [0, 1, 0], exhaustive=e) for e in (True, False)
    )
    assert exhaustive.to_dict() == audited.to_dict()
    assert "the rows give None" in exhaustive.text(None)
