"""A cause is named only if it is true."""

import numpy as np
import pytest

import treeoracle
from builds.mistakes import build
from helpers import column, example_table, steps, stump, tree_file
from treeoracle import check

X, y = example_table("iris.csv")
LEAF = tree_file([{}])
XOR = [[0, 0], [0, 1], [1, 0], [1, 1]], [0, 1, 1, 0]
PAIR = [0, 1]


@pytest.mark.parametrize(
    ("mistake", "options", "cause"),
    [
        ("gini-for-entropy", {"criterion": "entropy"}, "being gini, not entropy"),
        (
            "volume-lacks-the-lower-corner",
            {"criterion": "loo"},
            "one mistake of loo-uncorrected: vl",
        ),
        (
            "leave-one-out-within-the-node",
            {"criterion": "loo"},
            "one mistake of loo-uncorrected: the node's n",
        ),
        ("inputs-in-float32", {}, "inputs to float32"),
        ("threshold-in-float32", {}, "float32 thresholds"),
        ("threshold-on-the-lower-value", {}, "not at its midpoint"),
        ("depth-one-too-deep", {"max_depth": 2}, "max_depth being off by one: it acts as 3"),
        ("split-limit-one-too-high", {}, "min_samples_split being off by one"),
        ("leaf-limit-one-too-high", {"min_samples_leaf": 3}, "min_samples_leaf being off by one"),
    ],
)
def test_the_diagnosis_names_the_mistake(mistake, options, cause):
    rows, labels = example_table("two_gaussians.csv")
    rows, labels = rows[:200], np.random.RandomState(0).randint(0, 3, 200).tolist()
    case = {"id": "", "options": {"criterion": "gini"} | options, "data": rows, "queries": []}
    reply = build(mistake)(case | ({} if options.get("criterion") == "loo" else {"labels": labels}))
    report = check(tree_file(reply["nodes"], **options), rows, labels)
    assert cause in report.diagnosis
    assert cause in str(report).splitlines()[0]


@pytest.mark.parametrize(
    ("tree", "data", "cause"),
    [
        (stump(0.5), (steps(3), [0, 0, 1]), "never trying the last legal cut"),
        (stump(1.5), (steps(3), [1, 0, 0]), "never trying the first legal cut"),
        (stump(1), (column(1 - 2**-53, 1), PAIR), "the other operator"),
        (LEAF, XOR, "refusing splits that gain nothing"),
        (tree_file([{"prediction": 1}]), (column(0, 0, 0), [0, 0, 1]), None),
    ],
)
def test_small_faults_are_diagnosed_too(tree, data, cause):
    diagnosis = check(tree, *data).diagnosis
    assert diagnosis is None if cause is None else cause in diagnosis


def test_both_mistakes_are_recognised():
    both = treeoracle.grow_density_tree(X, "loo-uncorrected")
    assert "both mistakes" in check(both, X, options={"criterion": "loo"}).causes[-1]


def test_no_cause_is_offered_unless_it_explains_every_finding():
    rows, labels = example_table("two_gaussians.csv")
    document = treeoracle.grow_decision_tree(rows, labels, "entropy").to_dict()
    document["options"]["criterion"] = "gini"
    assert "entropy" in check(document, rows, labels).diagnosis
    document["nodes"][-1]["counts"][0] += 1
    assert check(document, rows, labels).diagnosis is None
