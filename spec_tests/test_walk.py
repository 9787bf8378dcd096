"""The short cuts of the walk down a subject's trees change nothing in a report."""

import pickle
from dataclasses import fields, replace

import numpy as np
import pytest

from helpers import grow_case
from treeoracle import Finding, InternalError, check
from treeoracle.fast.table import Table
from treeoracle.judge import postponed, walk
from treeoracle.model import counts

RNG = np.random.RandomState(0)
X, Y = RNG.randint(0, 3, (120, 3)), RNG.randint(0, 3, 120)  # most rows are copies
OTHER_X, OTHER_Y = RNG.randint(0, 4, X.shape), RNG.permutation(Y)


@pytest.fixture(autouse=True)
def without_diagnosis(monkeypatch):
    """It takes far longer than the verdict."""
    monkeypatch.setattr("treeoracle.api.checking.diagnose", lambda *_: ())


def grown(**options):
    return grow_case({"options": options, "data": X, "labels": Y}).to_dict()


@pytest.mark.parametrize(
    "options",
    [
        *({}, {"min_samples_leaf": 4}, {"min_samples_split": 9}),
        {"criterion": "entropy", "n_trees": 2, "max_features": 2},
    ],
)
def test_copies_and_joined_depths_give_the_exhaustive_report(options, monkeypatch):
    file = grown(**options)
    for labels in Y, OTHER_Y:
        plain = check(file, X, labels, exhaustive=True)
        assert bool(plain) == (labels is Y)
        for together in 0, 3000, 10**6:
            monkeypatch.setattr(walk, "TOGETHER", together)
            assert check(file, X, labels).to_dict() == plain.to_dict()


@pytest.mark.parametrize("keys", [X, np.c_[X[:, 1:], Y]], ids=["labels", "values"])
def test_merging_rows_that_differ_is_an_internal_error(keys, monkeypatch):
    file = grown()
    _, first, same = np.unique(keys, axis=0, return_index=True, return_inverse=True)
    monkeypatch.setattr(Table, "stand_ins", first[same.ravel()])
    with pytest.raises(InternalError, match="copies"):
        check(file, X, Y)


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
    assert isinstance(report.subject.trees[0].counts, counts.SummedCounts)


def test_a_node_of_a_joined_level_keeps_its_own_depth():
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
def test_findings_that_are_scored_when_read_are_those_of_the_rows_as_they_were(
    options, monkeypatch
):
    rows = np.random.RandomState(1).rand(60, 3)
    labels = None if "criterion" in options else Y[:60]
    file = grow_case({"options": options, "data": rows, "labels": labels}).to_dict()
    rows[::4] = rows[::4, ::-1].copy()
    plain = check(file, rows, labels, exhaustive=True)
    monkeypatch.setattr(postponed, "FEWEST_NODES", 1)
    report, read = check(file, rows, labels), []
    rows[:] = 0
    search = postponed.Audited
    monkeypatch.setattr(postponed, "Audited", lambda *a, **k: read.append(1) or search(*a, **k))
    assert report.to_dict() == plain.to_dict()
    assert read


def test_a_finding_is_a_plain_value_though_it_is_worded_late():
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
