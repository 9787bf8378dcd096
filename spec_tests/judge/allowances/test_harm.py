"""What rounding may excuse is capped, and a headline says what a pass is worth."""

import json

import numpy as np
import pytest

import treeoracle
from helpers import steps, stump, tree_file
from treeoracle import check

pytestmark = [pytest.mark.slow, pytest.mark.usefixtures("no_diagnosis")]
STEP = np.arange(2000) >= 1000
X = np.arange(2000.0)[:, None]


@pytest.mark.parametrize("strict", [False, True])
@pytest.mark.parametrize("criterion", ["squared_error", "absolute_error", "poisson"])
@pytest.mark.parametrize(("offset", "scale"), [(1e5, 1), (1e7, 1), (1e10, 1), (1, 1e-60)])
def test_swapped_values_fail_in_float32_too(criterion, strict, offset, scale):
    y = (offset + 2 * STEP) * scale
    file = treeoracle.grow_regression_tree(X, y, criterion).to_dict()
    file["conventions"] = {"float32_scores": True}
    _, left, right = file["nodes"]
    left["prediction"], right["prediction"] = right["prediction"], left["prediction"]
    assert [finding.rule for finding in check(file, X, y, strict).findings] == ["leaf.value"] * 2


@pytest.mark.parametrize("printed", [float, lambda v: float(str(v)), lambda v: float(f"{v:.9g}")])
def test_a_value_that_is_only_rounded_to_float32_passes_at_any_offset(printed):
    y = 1e9 + 100.0 * STEP + np.sin(X[:, 0])
    file = treeoracle.grow_regression_tree(X, y, max_depth=1).to_dict()
    for node in file["nodes"]:
        node["prediction"] = printed(np.float32(node["prediction"]))
    assert check(file, X, y, conventions={"float32_scores": True}).ok
    assert not check(file, X, y).ok


@pytest.mark.parametrize(
    "conventions", [{}, {"float32_scores": True}, {"float32_gradients": True}], ids=str
)
@pytest.mark.parametrize("offset", [1e2, 1e4, 1e7, 1e12])
def test_a_lone_leaf_gets_one_verdict_as_a_tree_and_as_a_booster(offset, conventions):
    y = offset + STEP
    tree = treeoracle.grow_regression_tree(X, y, max_depth=0)
    booster = treeoracle.grow_booster(X, y, "squared", 1, 1, l2=0, base_scores=[0], max_depth=0)
    for model in tree, booster:
        report = check(model, X, y, options={"max_depth": 3}, conventions=conventions)
        assert [(finding.node, finding.verdict) for finding in report.findings] == [
            (0, "premature")
        ]


@pytest.mark.parametrize("criterion", ["gini", "entropy"])
def test_float32_does_not_hide_a_rare_class(criterion):
    own = {"float32_scores": True, "zero_gain_optional": True}
    weights = np.where(STEP, 1e-6, 1.5) * 1e100
    assert not check(tree_file([{}], own, criterion=criterion), X, STEP, weights=weights).ok


@pytest.mark.parametrize("n_values", [2, 2000])
def test_ordered_subsets_must_part_means_that_only_an_offset_brings_close(n_values):
    rows = X % n_values
    options = {"criterion": "squared_error", "nominal": [0], "nominal_splits": "subset"}
    leaf = tree_file([{}], {"ordered_subsets": True}, **options)
    assert check(leaf, rows, 1e12 + rows[:, 0]).verdict == "fail"


def test_a_headline_says_what_a_convention_cost():
    """The stump takes a gain of 2 of 4 rows' error. What float32 hides would gain the other 2."""
    rows = np.c_[[0, 0, 0, 0, 1, 1], 1.7e9 + np.array([0, 0, 1, 1, 0, 0])]
    report = check(stump(0.5, 0, {"float32_inputs": True}, max_depth=2), rows, [0, 0, 1, 1, 2, 2])
    assert report.costs == {"float32_inputs": pytest.approx(1 / 2)}
    assert report.headline.endswith("50% of what it could gain is excused by float32_inputs")


def test_a_small_cost_is_only_in_the_report():
    rows = np.c_[np.arange(200) >= 100, 1.7e9 + (np.arange(200) == 0)]
    y = np.where(np.arange(200) == 0, 2, rows[:, 0])
    report = check(stump(0.5, 0, {"float32_inputs": True}, max_depth=2), rows, y)
    assert 0 < report.to_dict()["costs"]["float32_inputs"] < 0.1
    assert report.headline == "PASS (gini): 3 nodes judged"


@pytest.mark.parametrize(
    ("options", "y", "reason"),
    [
        ({"max_depth": 0}, [0, 1], "max_depth 0"),
        ({"min_samples_split": 9}, [0, 1], "min_samples_split 9"),
        ({"min_samples_leaf": 2}, [0, 1], "min_samples_leaf 2"),
        ({"min_gain": 9.0}, [0, 1], "min_gain 9.0"),
        ({"max_leaf_nodes": 1}, [0, 1], "max_leaf_nodes 1"),
        ({"ccp_alpha": 9.0}, [0, 1], "ccp_alpha 9.0"),
        ({}, [1, 1], "a label with one value"),
    ],
)
def test_a_headline_names_what_forbids_every_split(options, y, reason):
    headline = check(tree_file([{}], **options), steps(2), y).headline
    assert headline == f"PASS (gini): 1 node judged; no split, because of {reason}"


def test_a_headline_names_the_columns_that_a_file_chose(cli, workspace):
    rows = "".join(f"{i},{int(i > 4)},{int(i > 4)}\n" for i in range(10))
    (workspace / "t.csv").write_text("age,smoker,sick\n" + rows)
    names = {"weight_name": "smoker", "label_name": "sick", "feature_names": ["age"]}
    (workspace / "t.json").write_text(json.dumps(tree_file([{}]) | names))
    status, output, _ = cli("check", "t.csv", "t.json")
    assert status == 0
    assert "label 'sick', weights 'smoker'; no split" in output.splitlines()[0]


def test_no_verdict_is_exit_status_2(cli, workspace):
    """On parity only the later splits gain, and the file does not say what they drew."""
    rows = np.arange(256)[:, None] >> np.arange(8) & 1
    np.savetxt(workspace / "t.csv", np.c_[rows, rows.sum(axis=1) % 2], "%d", ",")
    options = {"ccp_alpha": 1e-6, "max_features": 2}
    (workspace / "t.json").write_text(json.dumps(tree_file([{}], **options)))
    status, output, _ = cli("check", "t.csv", "t.json", "--no-header", "--json")
    assert (status, json.loads(output)["verdict"]) == (2, "incomplete")


def test_a_leaf_whose_hessians_are_lost_in_rounding_is_not_passed_at_any_value():
    y = [0, 1]
    model = treeoracle.grow_booster(steps(2), y, "logistic", 1, l2=0, base_scores=[36], max_depth=1)
    file = model.to_dict()
    assert check(file, steps(2), y).ok
    file["trees"][0]["nodes"][-1]["prediction"] = -1e6
    assert check(file, steps(2), y).verdict == "incomplete"


def test_a_weight_that_rounds_to_one_may_end_an_uncorrected_density_tree():
    leaf = tree_file([{}], criterion="loo-uncorrected", min_samples_split=2)
    assert check(leaf, steps(2), weights=[2 / 3, 1 / 3 + 2.0**-53]).leaves["rounding"] == 1
    assert not check(leaf, steps(2), weights=[2 / 3, 1 / 3 + 2.0**-40]).ok


def test_a_tiny_ccp_alpha_does_not_excuse_stopping_long_before_max_leaf_nodes():
    random = np.random.RandomState(0)
    rows = random.normal(size=(2000, 3))
    y = rows[:, 0] + random.normal(size=2000) > 0
    early = treeoracle.grow_decision_tree(rows, y, max_leaf_nodes=100)
    report = check(early, rows, y, options={"max_leaf_nodes": 300, "ccp_alpha": 1e-9})
    assert {(own.verdict, own.rule) for own in report.findings} == {
        ("premature", "growth.ccp_alpha")
    }
