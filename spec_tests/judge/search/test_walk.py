"""How the judge stores rows and counts changes nothing in a report, and takes little memory."""

import pickle
import tracemalloc
from dataclasses import fields, replace

import numpy as np
import pytest

from helpers import grow_case, steps
from shared.judge_parts import set_constant
from treeoracle import Finding, check, grow_decision_tree
from treeoracle.model import counts
from treeoracle.model.summed_counts import SummedCounts

RNG = np.random.RandomState(0)
X, Y = RNG.randint(0, 3, (120, 3)), RNG.randint(0, 3, 120)  # most rows are copies
OTHER_X, OTHER_Y = RNG.randint(0, 4, X.shape), RNG.permutation(Y)


pytestmark = [pytest.mark.slow, pytest.mark.usefixtures("no_diagnosis")]


def grown(**options):
    return grow_case({"options": options, "data": X, "labels": Y}).to_dict()


@pytest.mark.parametrize(
    "options",
    [
        *({}, {"min_samples_leaf": 4}, {"min_samples_split": 9}),
        {"criterion": "entropy", "n_trees": 2, "max_features": 2},
    ],
)
def test_copies_of_rows_in_parts_of_any_size_give_the_exhaustive_report(options, monkeypatch):
    file = grown(**options)
    for labels in Y, OTHER_Y:
        plain = check(file, X, labels, exhaustive=True)
        assert bool(plain) == (labels is Y)
        for size in 1, 300, 10**6:
            for name in "BLOCK", "CHUNK", "MOST_ENTRIES":
                set_constant(monkeypatch, name, size)
            assert check(file, X, labels).to_dict() == plain.to_dict()


def test_counts_are_summed_on_demand_even_where_rows_stop_at_a_split(monkeypatch):
    file = grow_case({"options": {}, "data": X, "labels": Y, "nominal": [0, 1]}).to_dict()
    kept = check(file, OTHER_X, Y).to_dict()
    assert "wrong children" in str(kept)
    monkeypatch.setattr(counts, "MOST_COUNTS", -(10**9))
    assert check(file, OTHER_X, Y).to_dict() == kept


def test_the_walk_does_not_hold_a_count_for_each_node_and_class(monkeypatch):
    # Every cut ties, so the tree is a chain with 400^2 / 2 counts.
    monkeypatch.setattr(counts, "MOST_COUNTS", 0)
    ids = np.arange(400)
    tree = grow_case({"options": {}, "data": ids[:, None], "labels": ids})
    report = check(tree, ids[:, None], ids)
    assert report
    assert isinstance(report.subject.trees[0].counts, SummedCounts)


def test_no_count_is_held_for_each_class_of_thousands_of_tied_candidates():
    rows, labels = steps(3000), np.arange(3000)
    tree = grow_decision_tree(rows, labels, max_depth=1)
    tracemalloc.start()
    try:
        assert check(tree, rows, labels, strict=True).ok
        assert tracemalloc.get_traced_memory()[1] < 8 * 3000 * 3000  # which is one such table
    finally:
        tracemalloc.stop()


def test_a_branch_that_is_grown_below_a_leaf_starts_at_its_depth():
    # After one more split 0 0 | 1 0 0 still has one vote, and after two it has not.
    rows, labels = np.arange(9)[:, None], [1, 1, 1, 1, 0, 0, 1, 0, 0]
    nodes = [{"feature": 0, "threshold": 3.5, "children": [1, 2]}, {}, {}]
    for max_depth, passes in (2, True), (3, False):
        file = {"format": "treeoracle-tree/1", "options": {"max_depth": max_depth}, "nodes": nodes}
        assert check(file, rows, labels, conventions={"merged_leaves": True}).ok == passes


@pytest.mark.parametrize(
    "options",
    [{}, {"min_samples_leaf": 2, "max_features": 2}, {"criterion": "loo", "min_samples_split": 9}],
)
def test_findings_are_those_of_the_rows_as_they_were_when_judged(options):
    rows = np.random.RandomState(1).rand(60, 3)
    labels = None if "criterion" in options else Y[:60]
    file = grow_case({"options": options, "data": rows, "labels": labels}).to_dict()
    rows[::4] = rows[::4, ::-1].copy()
    plain = check(file, rows, labels, exhaustive=True).to_dict()
    report = check(file, rows, labels)
    rows[:] = 0
    assert report.findings and report.to_dict() == plain


def test_a_finding_is_a_plain_value():
    finding = check(grown(), X, OTHER_Y).findings[0]
    whole = Finding(**{field.name: getattr(finding, field.name) for field in fields(Finding)})
    copy = pickle.loads(pickle.dumps(finding))
    assert type(copy) is Finding
    assert finding == whole == copy == finding
    assert (repr(finding), hash(replace(finding, chosen=None, best=None))) == (
        repr(whole),
        hash(replace(whole, chosen=None, best=None)),
    )
    assert replace(finding, node=7).to_dict() == whole.to_dict() | {"node": 7}
