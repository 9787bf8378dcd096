"""`core` regrows the golden cases, holds `spec` to itself, and copes with awkward input."""

import json
import math
from fractions import Fraction
from pathlib import Path

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from helpers import E, column, example_table
from treeoracle import assert_conforms, core, spec
from treeoracle.conformance import golden_cases, strategies
from treeoracle.core.entropy import entropy, total_entropy
from treeoracle.core.node import draw_features
from treeoracle.spec.boxes import root_box

FOLDER = Path(core.__file__).parent


class Bare:
    pass


def bare(**attributes):
    node = Bare()
    vars(node).update(attributes)
    return node


def children_of(node):
    if hasattr(node, "branches"):
        return list(node.branches.values())
    return [node.left, node.right] if hasattr(node, "left") else []


def train(criterion, data, labels, n_min, nominal=()):
    """The core's tree for this criterion, with every feature competing."""
    if criterion == "gini":
        tree = core.DecisionTree()
        tree.train(data, labels, n_min, D_try=data.shape[1])
    elif criterion == "entropy":
        tree = core.EntropyTree()
        tree.train(data, labels, n_min, nominal)
    else:
        tree = core.DensityTree()
        tree.train(data, 1, n_min, D_try=data.shape[1])
    return tree


def is_covered(case):
    """The core has no `max_depth`, but such a tree is the top of the one that it grows."""
    if case.is_invalid or case.topic.startswith("large-"):
        return False
    options = case.input["options"]
    keys = {"options", "data", "labels", "queries", "repeat"}
    keys |= {"nominal"} if options.get("criterion") == "entropy" else set()
    return (
        options.get("criterion") in ("gini", "entropy", "loo")
        and options.keys() <= {"criterion", "min_samples_split", "max_depth"}
        and case.input.keys() <= keys
    )


COVERED = list(filter(is_covered, golden_cases()))


def test_the_core_covers_at_least_307_golden_cases():
    assert len(COVERED) >= 307  # the suite only ever gains cases


@pytest.mark.parametrize("case", COVERED, ids=str)
def test_the_core_regrows_a_golden_case(case):
    request = case.request
    criterion = request["options"]["criterion"]
    n_min = request["options"].get("min_samples_split", 20 if criterion == "loo" else 2)
    data = np.array(request["data"], float)
    labels = np.array(request.get("labels", []))
    classes = sorted(set(labels.tolist()))
    tree = train(criterion, data, labels, n_min, request.get("nominal", ()))

    nodes = [tree.root]
    for node, due in zip(nodes, case.expected["nodes"], strict=True):
        if criterion == "loo":
            assert len(node.data) == due["count"]
        else:
            assert [np.sum(node.labels == c) for c in classes] == due["counts"]
        if due.get("stop") == "stop.max_depth":  # cut the tree here, and make a leaf
            for name in "feature", "threshold", "left", "right", "branches":
                vars(node).pop(name, None)
            if criterion == "loo":
                core.make_density_leaf_node(node, len(data))
            else:
                core.make_decision_leaf_node(node)
        assert getattr(node, "feature", None) == due.get("feature")
        assert getattr(node, "threshold", None) == due.get("threshold")
        assert list(getattr(node, "branches", [])) == due.get("values", [])
        nodes += children_of(node)

    answers = [tree.predict(np.array(x, float)) for x in request["queries"]]
    if criterion == "loo":
        assert [corner.tolist() for corner in tree.root.box] == case.expected["box"]
        assert list(map(rounded, answers)) == list(map(float, case.expected["densities"]))
    else:
        shares = [[float(answer.get(c, 0)) for c in classes] for answer in answers]
        assert shares == case.expected["probabilities"]


def rounded(density):
    try:
        return float(density)
    except OverflowError:
        return math.inf


@pytest.mark.slow
@pytest.mark.parametrize("criterion", ["gini", "entropy", "loo"])
@given(strategies.labelled_tables(), st.integers(2, 6), st.sets(st.integers(0, 2)))
def test_spec_grows_the_tree_of_the_core(criterion, table, n_min, nominal):
    data = np.array(table[0], float)
    labels = np.array(table[1])
    nominal = tuple(nominal) if criterion == "entropy" else ()
    root = spec.Node(data, box=root_box(data)) if criterion == "loo" else spec.Node(data, labels)
    spec.grow(root, spec.Options(criterion, min_samples_split=n_min, nominal=nominal))
    pairs = [(train(criterion, data, labels, n_min, nominal).root, root)]
    for plain, general in pairs:
        assert getattr(plain, "feature", None) == general.feature
        assert getattr(plain, "threshold", None) == general.threshold
        assert np.array_equal(plain.data, general.data)
        assert np.array_equal(getattr(plain, "box", None), general.box)
        pairs += zip(children_of(plain), general.children, strict=True)


@pytest.mark.slow
@pytest.mark.parametrize(
    ("file", "n_parts"), [("decision.py", 4), ("density.py", 3), ("__init__.py", 7)]
)
def test_the_grader_passes_a_file_of_the_core_strictly(cli, file, n_parts):
    status, out, _ = cli("grade", "--strict", "--json", "--timeout", 60, FOLDER / file)
    [graded] = json.loads(out)["files"]
    assert (status, graded["verdict"]) == (0, "pass")
    assert [part["status"] for part in graded["parts"]].count("pass") == n_parts


def test_the_judge_passes_the_roots_of_the_core():
    X, y = map(np.array, example_table("iris.csv"))
    for criterion in "gini", "entropy", "loo":
        root = train(criterion, X, y, 20).root
        options = {"criterion": criterion, "min_samples_split": 20}
        assert assert_conforms(root, options=options, strict=True).ok


def test_the_core_has_at_most_450_lines():
    assert sum(len(path.read_text("utf-8").splitlines()) for path in FOLDER.glob("*.py")) <= 450


def every_split(data, labels):
    """A bare node, split by each of the three functions in turn."""
    box = data.min(axis=0), data.max(axis=0)
    nodes = bare(data=data, labels=labels), bare(data=data, labels=labels), bare(data=data, box=box)
    core.make_decision_split_node(nodes[0], np.array([0], np.uint8))
    core.make_entropy_split_node(nodes[1])
    core.make_density_split_node(nodes[2], np.int8(127), [0])
    return nodes


@pytest.mark.parametrize(
    ("a", "b", "dtype"),
    [
        (100, 127, np.int8),
        (-128, 127, np.int8),
        (200, 255, np.uint8),
        (False, True, bool),
        (1 + 2.0**-23, 1 + 2.0**-22, np.float32),  # as a float32, the midpoint would be b
        (2.0**1023, 1.5 * 2.0**1023, float),
        (-(2.0**1023), 2.0**1023, float),
    ],
)
def test_two_values_of_any_type_are_parted_at_their_true_midpoint(a, b, dtype):
    data = np.array(column(a, b), dtype)
    for node in every_split(data, np.array(["no", "yes"])):
        assert node.threshold == (Fraction(a) + Fraction(b)) / 2
        assert (node.left.data.tolist(), node.right.data.tolist()) == ([[a]], [[b]])
    assert train("gini", data, np.array(["no", "yes"]), 2).predict(data[1]) == {"yes": 1}


def test_neighbouring_floats_are_parted_unless_a_child_would_have_no_width():
    gini, by_entropy, density = every_split(np.array(column(1 + E, 1 + 2 * E)), np.array([0, 1]))
    assert gini.threshold == by_entropy.threshold == 1 + E
    assert not hasattr(density, "feature")


def test_without_a_candidate_a_node_is_left_as_it_was():
    node = bare(data=np.ones((2, 1)), labels=np.array([0, 1]), box=([0], [2]))
    assert core.make_decision_split_node(node, [0]) == ()
    assert core.make_density_split_node(node, 2, [0]) == ()
    assert core.make_entropy_split_node(node, nominal=[0]) == ()
    assert vars(node).keys() == {"data", "labels", "box"}


def test_a_box_without_volume_is_refused():
    with pytest.raises(ValueError, match="no volume"):
        core.make_density_split_node(bare(data=np.ones((2, 1)), box=([1], [1])), 2, [0])


def test_a_density_beyond_the_floats_is_exact():
    node = bare(data=np.zeros((1, 400)), box=(np.zeros(400), np.full(400, 1 / 8)))
    core.make_density_leaf_node(node, np.int8(100))
    assert node.response == Fraction(8**400, 100)


def test_the_weather_table_has_its_published_gains_and_tree():
    X, y = map(np.array, example_table("weather.csv"))
    totals = [total_entropy([y[x == value] for value in set(x)]) for x in X.T]
    gains = [float(entropy(y) - total) for total in totals]
    assert gains == pytest.approx([0.246, 0.029, 0.151, 0.048], abs=1e-3)  # Quinlan, 1986
    tree = train("entropy", X, y, 2, nominal=range(4))
    asked = {value: getattr(node, "feature", None) for value, node in tree.root.branches.items()}
    assert (tree.root.feature, asked) == (0, {"overcast": None, "rain": 3, "sunny": 2})
    assert tree.predict(["fog", "hot", "high", "true"]) == {
        "N": Fraction(5, 14),
        "P": Fraction(9, 14),
    }


def test_names_and_numbers_may_share_a_table():
    data = np.array([["a", 1], ["a", 2.5], ["b", 1], ["b", 1]], object)
    labels = np.array([0, 1, 2, 2])
    tree = train("entropy", data, labels, 2, nominal=[0])
    assert tree.root.branches["a"].threshold == (1 + 2.5) / 2
    assert [tree.predict(x) for x in data] == [{label: 1} for label in labels]


def test_a_draw_is_any_root_of_d_usable_features_in_ascending_order():
    np.random.seed(0)
    draws = {tuple(draw_features([1, 4, 6], D=8, D_try=None)) for _ in range(100)}
    assert draws == {(1, 4), (1, 6), (4, 6)}
    assert draw_features([3], D=9, D_try=None) == [3]
