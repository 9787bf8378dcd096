"""The judge does not trust the grower. No verdict runs a line of `fast/`, or rests on a sample."""

import sys
from pathlib import Path

import numpy as np
import pytest

import treeoracle
from helpers import example_table, steps, stump, tree_file
from shared.judge_parts import log_densities
from treeoracle import check
from treeoracle.conformance import golden_cases, judge_reply, reference_reply
from treeoracle.fast import draws

pytestmark = pytest.mark.slow
X, y = map(np.array, example_table("iris.csv"))
ANSWERS = {"predictions", "probabilities", "densities"}
PACKAGE = Path(treeoracle.__file__).parent


@pytest.fixture
def undiagnosed(monkeypatch):
    monkeypatch.setattr("treeoracle.api.checking.diagnose", lambda *_: ())


def traced(job):
    """What it returns, and the packages of treeoracle in which it called any function."""
    files = set()
    sys.setprofile(lambda frame, *_: files.add(frame.f_code.co_filename))
    try:
        result = job()
    finally:
        sys.setprofile(None)
    paths = [path for path in map(Path, files) if path.is_relative_to(PACKAGE)]
    return result, {path.relative_to(PACKAGE).parts[0] for path in paths}


def test_the_trace_sees_fast_where_it_runs():
    assert "fast" in traced(lambda: treeoracle.grow_decision_tree(X, y))[1]


ROWS, LABELS, TARGETS = X[::10, :3], y[::10], X[::10, 3]
MODELS = {
    "tree": ("decision_tree", LABELS, {"criterion": "entropy", "min_gain": 0.01}),
    "subsets": ("regression_tree", TARGETS, {"nominal": [1], "nominal_splits": "subset"}),
    "forest": ("decision_forest", LABELS, {"n_trees": 3}),
    "medians": ("regression_forest", TARGETS, {"n_trees": 2, "criterion": "absolute_error"}),
    "best first": ("regression_tree", TARGETS, {"max_leaf_nodes": 3}),
    "cost": ("regression_tree", TARGETS, {"ccp_alpha": 0.01}),
    "density": ("density_forest", None, {"n_trees": 2, "min_samples_split": 6}),
    "generative": ("generative_classifier", LABELS, {"n_trees": 2, "min_samples_split": 3}),
    "booster": ("booster", LABELS, {"loss": "softmax", "n_rounds": 2, "max_leaf_nodes": 3}),
}


@pytest.mark.parametrize("mode", [{}, {"strict": True}, {"exhaustive": True}], ids=str)
@pytest.mark.parametrize("name", MODELS)
@pytest.mark.usefixtures("undiagnosed")
def test_no_verdict_runs_a_line_of_fast(name, mode):
    kind, labels, options = MODELS[name]
    table = (ROWS,) if labels is None else (ROWS, labels)
    file = getattr(treeoracle, f"grow_{kind}")(*table, **options).to_dict()
    for rows, is_right in (ROWS, True), (np.roll(ROWS, 4, axis=0) + np.array([0.2, 0, 0.2]), False):
        ok, packages = traced(lambda rows=rows: check(file, rows, labels, **mode).ok)
        assert ok == is_right
        assert "judge" in packages and "fast" not in packages


@pytest.mark.parametrize("exhaustive", [False, True])
@pytest.mark.parametrize("criterion", ["entropy", "loo"])
def test_nor_does_its_diagnosis(criterion, exhaustive):
    tree = stump(1.5, criterion=criterion, min_samples_split=2)
    wrong = tree, [[1], [2], [3], [9]], None if criterion == "loo" else [0, 0, 0, 1]
    report, packages = traced(lambda: check(*wrong, exhaustive=exhaustive))
    assert not report.ok
    assert "diagnosis" in packages and "fast" not in packages


def test_nor_does_the_verdict_on_a_reply_with_answers():
    """One case of each topic, with its own answers and with those of other queries."""
    cases = [case for case in golden_cases() if case.input["queries"] and "large" not in case.topic]
    statuses = []
    for case in {case.id.split("/")[0]: case for case in cases if not case.is_invalid}.values():
        right = reference_reply(case.request)
        answers = {key: right[key][::-1] for key in ANSWERS & right.keys()}
        for reply in right, right | answers:
            outcome, packages = traced(lambda c=case, r=reply: judge_reply(c, r, explain=False))
            assert "judge" in packages and "fast" not in packages
            assert not outcome.unanswered
            statuses.append(outcome.status)
    assert set(statuses[::2]) == {"passed"} and "failed" in statuses[1::2]


@pytest.mark.usefixtures("undiagnosed")
def test_a_large_tree_fails_at_just_the_few_tiny_nodes_that_are_wrong():
    """A branch with the classes a, a, b in the order of its feature becomes a | a b and then
    a | b. The first of those cuts has the Gini score 1, where the right one has 0.
    """
    random = np.random.default_rng(0)
    rows = random.random((20_000, 3))
    labels = (rows.sum(axis=1) + random.normal(0, 0.3, 20_000) > 1.5).astype(int)
    file = treeoracle.grow_decision_tree(rows, labels).to_dict()
    assert check(file, rows, labels, strict=True).ok

    nodes = file["nodes"]
    held = {0: np.arange(len(rows))}
    tiny = []
    for i, node in enumerate(nodes):
        if "children" in node:
            x = rows[held[i], node["feature"]]
            left, right = node["children"]
            held[left] = held[i][x <= node["threshold"]]
            held[right] = held[i][x > node["threshold"]]
            if (len(held[left]), len(held[right])) == (2, 1) and "children" not in nodes[left]:
                tiny.append(i)
    wrong = tiny[-60::12]  # the file lists its nodes from the top down
    for i in wrong:
        j = nodes[i]["feature"]
        a, b, c = np.sort(rows[held[i], j]).tolist()
        left, right = nodes[i]["children"]
        nodes[i]["threshold"] = (a + b) / 2
        nodes[left] = {}
        children = [len(nodes), len(nodes) + 1]
        nodes[right] = {"feature": j, "threshold": (b + c) / 2, "children": children}
        nodes += [{}, {}]
    kept = "feature", "threshold", "children"
    file = tree_file([{key: node[key] for key in kept if key in node} for node in nodes])
    found = [(finding.node, finding.rule) for finding in check(file, rows, labels).findings]
    assert len(wrong) == 5 and found == [(i, "split.best") for i in wrong]


@pytest.mark.usefixtures("undiagnosed")
def test_a_poor_stump_on_many_rows_is_shown_the_best_cut():
    [finding] = check(stump(1000.5), steps(20_000), np.arange(20_000) >= 15_000).findings
    assert finding.best.threshold == 14_999.5


@pytest.mark.usefixtures("undiagnosed")
def test_a_grower_that_draws_wrongly_from_its_seed_fails(monkeypatch):
    words = draws._words
    monkeypatch.setattr(draws, "_words", lambda keys, count: words(keys + 1, count))
    tree = treeoracle.grow_decision_tree(X, y, max_features=2)
    assert "draw.features" in {finding.rule for finding in check(tree, X, y).findings}


@pytest.mark.parametrize("side", [1e-200, 3.0, 1e200])
def test_the_judges_own_log_densities_reach_beyond_binary64(side):
    [tree] = treeoracle.grow_density_tree([[0, 0], [side, side]]).model.trees
    assert log_densities(tree, np.array([0])) == pytest.approx([-2 * np.log(side)], rel=1e-14)
