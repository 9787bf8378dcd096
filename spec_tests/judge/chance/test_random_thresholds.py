"""Trees whose thresholds are random draws [draw.thresholds]."""

import numpy as np
import pytest

from shared.drawn_trees import LAZY, grow, judged, table
from shared.judge_parts import problem_of, stretches_at_the_root
from treeoracle import InputError, check

pytestmark = pytest.mark.usefixtures("no_diagnosis")
X, Y = table(96)
LINE = [[0], [1], [2], [3]], [0, 0, 1, 1]


def stump(threshold=None, **options):
    split = {"feature": 0, "threshold": threshold, "children": [1, 2]}
    nodes = [{}] if threshold is None else [split, {}, {}]
    return {"format": "treeoracle-tree/1", "options": {"max_depth": 1, **options}, "nodes": nodes}


def kinds(report):
    return [finding.kind for finding in report.findings]


@pytest.mark.parametrize("least", [1, 4])
def test_an_honest_tree_passes_but_only_with_the_grant(least):
    assert judged(grow(X, Y, least=least), X, Y).ok
    tree = stump(0.3) | {"conventions": {"random_thresholds": True}}
    assert not judged(tree, *LINE, strict=True).ok
    assert not (report := check(tree, *LINE)).ok
    assert list(report.ungranted) == ["random_thresholds"]


@pytest.mark.parametrize(
    ("name", "words"),
    [
        ("the middle of the drawn gap", "evenly over their gaps"),
        ("the middle of the range", "keep to some places"),
        ("the best threshold", "too many cuts"),
        ("the worst of the draws", "too few cuts"),
        ("1 draw", "too few cuts"),
    ],
)
def test_lazy_draws_are_implausible(name, words):
    report = judged(grow(X, Y, **LAZY[name]), X, Y)
    assert set(kinds(report)) == {"implausible draws"}
    assert any(words in finding.detail for finding in report.findings)


@pytest.mark.slow
def test_gaps_that_are_drawn_by_rank_are_implausible():
    rows = table(1024)
    [finding] = judged(grow(*rows, **LAZY["a gap drawn by rank"]), *rows).findings
    assert "narrow gaps" in finding.detail


def test_a_forest_of_one_tree_over_and_over_is_implausible():
    rows = X[:6], Y[:6]
    trees = [{"nodes": grow(*rows)["nodes"]}] * 5
    options = grow(*rows)["options"] | {"n_trees": 5, "bootstrap": False}
    report = judged({"format": "treeoracle-forest/1", "options": options, "trees": trees}, *rows)
    assert any("tree 0 again" in finding.detail for finding in report.findings)


@pytest.mark.parametrize("exhaustive", [False, True])
@pytest.mark.parametrize(
    ("tree", "found"),
    [
        (stump(0.3), []),
        (stump(), ["premature leaf"]),
        (stump(min_samples_leaf=2), []),  # a draw below 1 is illegal
        (stump(min_gain=0.2), []),  # and gains 1/6
        (stump(min_gain=0.16), ["premature leaf"]),
        (stump(max_leaf_nodes=2), ["premature leaf"]),
        (stump(0.3, min_samples_leaf=2), ["child too small"]),
        (stump(0.3, min_gain=0.2), ["should have been a leaf"]),
        (stump(1.3, min_gain=0.2), []),
        (stump(3), ["empty child"]),
        (stump(0.3, max_depth=0), ["should have been a leaf"]),
    ],
)
def test_legality_and_stops_are_exact(tree, found, exhaustive):
    assert kinds(judged(tree, *LINE, exhaustive=exhaustive)) == found


def test_a_leaf_needs_every_draw_to_fail():
    rows = [[0, 0], [0, 1], [1, 2], [1, 3]], [0, 0, 1, 1]  # only the second feature's can
    assert judged(stump(min_samples_leaf=2, max_features=1), *rows).ok
    assert kinds(judged(stump(min_samples_leaf=2), *rows)) == ["premature leaf"]


def test_no_draw_parts_the_present_from_the_missing():
    rows = [[0], [1], [np.nan]], [0, 0, 1]
    assert kinds(judged(stump("Infinity", missing=True), *rows)) == ["misplaced threshold"]


def test_nominal_features_are_refused():
    with pytest.raises(InputError, match="random_thresholds cannot be judged"):
        judged(stump(), [["a"], ["b"]], [0, 1])


def test_the_chances_are_those_counted_by_hand():
    """Feature 0 gives the best cut with the chance 1/4, and feature 1 with 1/2. The third is
    constant. Of the three pairs, that of both misses it with 3/8, and the others with 3/4 and 1/2.
    """
    rows = [[0, 0, 7], [1, 1, 7], [2, 3, 7], [4, 4, 7]], [0, 0, 1, 1]
    assert judged(stump(1.7, max_features=2), *rows, exhaustive=True).ok
    problem = problem_of(stump(1.7, max_features=2), *rows, None, {"random_thresholds": True})
    assert stretches_at_the_root(problem) == pytest.approx(
        np.array([[1, (3 / 8 + 3 / 4 + 1 / 2) / 3], [1, 3 / 8]])
    )
