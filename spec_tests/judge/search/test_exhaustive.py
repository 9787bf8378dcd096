"""A report is the same with floats and short cuts as with `spec`'s scores of every candidate."""

import pytest
from hypothesis import given
from hypothesis import strategies as st

import treeoracle
from helpers import grow_case
from shared.judge_parts import examine_every_node_by_itself
from shared.random_subjects import KINDS, random_subject
from treeoracle import check
from treeoracle.conformance import strategies

pytestmark = pytest.mark.usefixtures("no_diagnosis")
SEEDS = range(100, 116)
GRANTS = [
    *[{}] * 3,
    {"features_unknown": True},
    {"weightless_rows_count": True},
    {"zero_gain_optional": True, "threshold_anywhere": True},
    {"pruned": True},
]


def report_on(kind, seed, exhaustive=False):
    file, X, y, weights = random_subject(kind, seed)
    keywords = {"weights": weights, "conventions": GRANTS[seed % len(GRANTS)]}
    return check(file, X, y, seed % 3 == 0, exhaustive=exhaustive, **keywords).to_dict()


@pytest.mark.slow
@pytest.mark.parametrize("kind", KINDS)
def test_neither_floats_nor_rulings_in_bulk_change_a_report(kind, monkeypatch):
    reports = {seed: report_on(kind, seed) for seed in SEEDS}
    assert {report["ok"] for report in reports.values()} == {False, True}
    for seed, report in reports.items():
        costs = pytest.approx(report["costs"], rel=2**-18)  # a gain may be a float, good to 2^-20
        assert report_on(kind, seed, exhaustive=True) == report | {"costs": costs}, seed
    examine_every_node_by_itself(monkeypatch)
    for seed, report in reports.items():
        assert report_on(kind, seed) == report, seed


@pytest.mark.slow
@given(strategies.cases(max_rows=10), st.randoms(use_true_random=False), st.booleans())
def test_both_ways_give_one_report_on_the_fuzzers_cases(case, random, strict):
    file, data = grow_case(case).to_dict(), list(case["data"])
    if random.random() < 0.7:
        random.shuffle(data)
    arguments = file, data, case.get("labels"), strict
    reports = [check(*arguments, weights=case.get("weights"), exhaustive=e) for e in (True, False)]
    assert reports[0].to_dict() == reports[1].to_dict()


def test_a_row_that_ends_in_an_empty_leaf_has_no_vote_either_way():
    file = treeoracle.grow_decision_forest([[1], [0], [0]], [0, 1, 0], 1, 1, seed=1).to_dict()
    exhaustive, quick = (
        check(file, [[0], [0], [1]], [0, 1, 0], exhaustive=e) for e in (True, False)
    )
    assert exhaustive.to_dict() == quick.to_dict()
    assert "the rows give None" in exhaustive.text(None)
