"""`compare`, on our own trees. The exports are written by hand, so what they answer is plain."""

import copy
import itertools
import re
import sys
import textwrap

import numpy as np
import pytest

import treeoracle
from treeoracle import InputError, compare, probes
from treeoracle.adapters.comparing import probing

pytestmark = pytest.mark.slow

NAN = np.nan


@pytest.fixture(scope="module")
def stump():
    """1 if x <= 0.15 or it is missing, and otherwise 9. The second feature is not used."""
    X = [[0.1, 0], [NAN, 0], [0.2, 0]]
    return treeoracle.grow_regression_tree(X, [1, 1, 9], missing=True)


def port(threshold=(0.1 + 0.2) / 2, missing=1, right=9):
    return lambda X: np.where(np.isnan(X[:, 0]), missing, np.where(X[:, 0] <= threshold, 1, right))


def places(comparison):
    return {kind: (own.tree, own.node) for kind, own in comparison.differences.items()}


def test_a_right_port_passes_and_the_pass_says_what_it_covered(stump):
    comparison = compare(stump, port())
    assert comparison.ok and comparison and comparison.row is None
    assert "2 of the 2 leaves" in comparison.text()
    assert "no proof for all inputs" in comparison.text()


@pytest.mark.parametrize(
    ("export", "kind", "node", "x"),
    [
        (port(threshold=0.15), "threshold", 0, 0.15000000000000002),
        (port(threshold=0.15000000000000005), "threshold", 0, 0.15000000000000005),
        (port(missing=9), "missing", 0, NAN),
        (port(right=9 + 1e-12), "value", 2, 1),
        (port(right=NAN), "value", 2, 1),
    ],
)
def test_each_fault_is_named_with_its_node_and_a_row_that_shows_it(stump, export, kind, node, x):
    comparison = compare(stump, export)
    assert (comparison.verdict, comparison.exit_status) == ("fail", 1)
    assert places(comparison) == {kind: (0, node)}
    np.testing.assert_array_equal(comparison.row, [x, 0])


def test_what_is_granted_or_left_out_excuses_that_and_no_more(stump):
    nearest = float(np.float32(0.15))
    granted = {"conventions": {"float32_thresholds": True}}
    assert "float32_thresholds" in compare(stump, port(nearest)).text()
    assert compare(stump, port(nearest), [[0.150000001, 0]], **granted).ok
    for beyond in np.nextafter(nearest, 1), 0.15:
        assert not compare(stump, port(beyond), **granted).ok
    assert compare(stump, port(missing=9), [[NAN, 0]], missing=False).ok

    def in_float32(X):
        return port()(X.astype(np.float32).astype(float))

    assert not compare(stump, in_float32).ok
    assert compare(stump, in_float32, conventions={"float32_inputs": True}).ok
    assert compare(stump, port(right=9 + 1e-12), conventions={"float32_scores": True}).ok
    assert not compare(stump, port(right=9.0001), conventions={"float32_scores": True}).ok


def test_the_tolerance_follows_each_rows_own_leaves_and_not_the_largest():
    tree = treeoracle.grow_regression_tree([[0], [1]], [0.1, 1e12 / 3])
    for small, is_right in (0.1, True), (0.10001, False):
        answers = np.array([small, 1e12 / 3], np.float32)
        assert compare(tree, lambda X, own=answers: own[1 * (X[:, 0] > 0.5)]).ok == is_right


def test_a_sum_in_float32_passes_however_much_of_it_cancels():
    rng = np.random.default_rng(0)
    X = rng.normal(size=(60, 2))
    booster = treeoracle.grow_booster(X, 1e4 * X[:, 0], n_rounds=40, max_depth=2)

    def summed(trees):
        start = np.float32(booster.to_dict()["initial_scores"][0])
        return lambda X: sum((tree.predict(X).astype(np.float32) for tree in trees), start)

    assert compare(booster, summed(booster.trees[::-1])).ok
    assert not compare(booster, summed(booster.trees[:-1])).ok
    shorter = treeoracle.grow_booster(X, 1e4 * X[:, 0], n_rounds=39, max_depth=2)
    assert "the source has 40, and the export 39" in compare(booster, shorter).text()


@pytest.mark.parametrize("seed", range(3))
def test_a_misplaced_split_is_found_whenever_any_row_of_a_full_grid_shows_it(seed):
    """Two classes put the same answer on both sides of most splits, for most rows."""
    rng = np.random.default_rng(seed)
    tree = treeoracle.grow_decision_tree(rng.integers(0, 4, (30, 3)), rng.integers(0, 2, 30))
    grid = np.array([*itertools.product(np.arange(7) / 2, repeat=3)])
    n_shown = 0
    for i, node in enumerate(tree.to_dict()["nodes"]):
        if "threshold" in node:
            document = copy.deepcopy(tree.to_dict())
            document["nodes"][i]["threshold"] = np.nextafter(node["threshold"], 0)
            export = treeoracle.api.comparing.side_of(document, "").predict
            is_shown = (export(grid).numbers != tree.predict_proba(grid)).any()
            assert compare(tree, lambda X, own=export: own(X).numbers).ok != is_shown
            n_shown += is_shown
    assert n_shown > 5


def test_a_wrong_leaf_shows_although_the_probabilities_near_0_are_saturated():
    def booster(leaf):
        values = [(0, 5, -40, 0), (1, 0.5, 0, leaf)]
        trees = [
            {
                "nodes": [
                    {"feature": j, "threshold": t, "children": [1, 2]},
                    {"prediction": a},
                    {"prediction": b},
                ]
            }
            for j, t, a, b in values
        ]
        grown = treeoracle.grow_booster([[0, 0], [9, 1]], [0, 1], "logistic", n_rounds=2)
        return grown.to_dict() | {"trees": trees}

    assert compare(booster(1), booster(1)).ok
    assert places(compare(booster(1), booster(1.01))) == {"value": (1, 2)}


def test_words_are_asked_about_as_words_with_one_that_is_unseen():
    X = {"colour": ["red", "green", "blue", "blue"]}
    tree = treeoracle.grow_regression_tree(X, [1, 2, 5, 8])
    assert sorted(probes(tree).ravel()) == ["(unseen)", "blue", "green", "red"]

    def looking_up(other):
        values = {"red": 1, "green": 2, "blue": 6.5}
        return lambda X: [values.get(word, other) for word in X[:, 0]]

    assert compare(tree, looking_up(4), X).ok
    comparison = compare(tree, looking_up(0))
    assert (places(comparison), comparison.row.tolist()) == ({"category": (0, 0)}, ["(unseen)"])


def test_labels_are_compared_too():
    one, other = (treeoracle.grow_decision_tree([[0], [1]], y) for y in (["a", "b"], ["a", "c"]))
    assert compare(one, one).ok
    assert not compare(one, other).ok


def test_the_probes_reach_every_leaf_in_batches_of_any_size(monkeypatch):
    rng = np.random.default_rng(1)
    X = np.where(rng.random((80, 3)) < 0.2, NAN, rng.normal(size=(80, 3)) * [1, 1e-300, 1e300])
    forest = treeoracle.grow_regression_forest(X, rng.random(80), n_trees=3, missing=True)
    monkeypatch.setattr(probing, "CELLS_AT_ONCE", 150)
    rows = probes(forest)
    for tree in forest.trees:
        assert set(tree.apply(rows)) == set(np.flatnonzero(tree.model.trees[0].shape.is_leaf))
    comparison = compare(forest, lambda X: forest.predict(X) + 1)
    assert comparison.n_rows == len(rows) == comparison.differences["value"].n_rows


def test_without_any_trees_only_the_given_rows_are_asked_about():
    assert compare(port(), port(), [[0.0]]).verdict == "incomplete"
    assert compare(port(), port(right=8), [[0.0], [1.0]]).row.tolist() == [1]


@pytest.mark.parametrize(
    ("export", "keywords", "words"),
    [
        (lambda X: 1 / 0, {}, "the export: it gave no answers: ZeroDivisionError"),
        (lambda X: X[:1, 0], {}, r"have the shape \(1,\)"),
        (lambda X: X, {}, "2 numbers for a row, where the source gives 1"),
        (3, {}, "cannot ask a int"),
        (port(), {"X": [[1, 2, 3]]}, "one number of features"),
        (port(), {"conventions": {"pruned": True}}, "pruned"),
        (treeoracle.grow_regression_tree([[0, 0]], [1]), {"missing": True}, "takes no missing"),
        (treeoracle.grow_density_tree([[0, 0], [1, 1]]), {}, "density"),
    ],
)
def test_what_cannot_be_compared_is_refused_by_name(stump, export, keywords, words):
    with pytest.raises(InputError, match=words):
        compare(stump, export, **keywords)


def program(body):
    lines = "import sys\nfor line in sys.stdin:\n x = float(line.split(',')[0])\n"
    return sys.executable, "-S", "-c", lines + textwrap.indent(body, " ")


def test_the_command_line_takes_a_file_or_a_command(stump, cli, tmp_path):
    stump.save(path := tmp_path / "stump.json")
    (table := tmp_path / "rows.csv").write_text("a,b,y\n77,0,9\n")
    assert cli("compare", path, path)[0] == 0
    right = program("print(9 if x > 0.15000000000000002 and x != 77 else 1)")
    assert cli("compare", path, "--", *right)[0] == 0
    status, output, _ = cli("compare", path, "--data", table, "--", *right)
    assert (status, "row:    77, 0" in output) == (1, True)
    wrong = program("print(1 if x <= 0.15000000000000002 else 9)")
    status, output, _ = cli("compare", path, "--", *wrong)
    assert (status, "a side for NaN" in output) == (1, True)
    assert cli("compare", path, "--no-missing", "--", *wrong)[0] == 0


@pytest.mark.parametrize(
    ("form", "shift", "status"),
    [
        ("%.17g", 0, 0),
        ("%.17g", 1e-12, 1),
        ("[%.12g]", 0, 0),
        ("%.12g", 1e-9, 1),
        ("%.9g", 0, 0),
        ("%g", 0, 2),
        ("%f", 0, 2),
        ("%f", 1e-5, 1),
        ("%.2f", 0, 1),
    ],
)
def test_a_command_is_not_blamed_for_the_digits_that_it_prints(cli, tmp_path, form, shift, status):
    treeoracle.grow_regression_tree([[0], [1]], [1 / 300, 1 / 7]).save(path := tmp_path / "t.json")
    command = program(f"print('{form}' % ((1 / 7 if x > 0.5 else 1 / 300) + {shift}))")
    found, output, _ = cli("compare", path, "--", *command)
    assert (found, "too few digits" in output) == (status, status == 2)


def test_a_command_may_answer_before_it_has_read_everything(stump, cli, tmp_path):
    stump.save(path := tmp_path / "stump.json")
    (table := tmp_path / "rows.csv").write_text("a,b\n" + "0.123456789,0\n" * 20_000)
    command = program("print('%.17f' % (9 if x > 0.15000000000000002 else 1))")
    assert cli("compare", path, "--data", table, "--", *command)[0] == 0


@pytest.mark.parametrize(
    ("arguments", "words"),
    [
        ([], "either the export's file, or a command"),
        (["model.pkl"], "a pickle, which is never opened"),
        (["model.onnx"], "the export: .*model.onnx"),
        (["--", *program("print(1, 1)")], "2 numbers for a row"),
        (["--", *program("print(1); import atexit, os; atexit.register(os._exit, 3)")], "status 3"),
        (["--", "./no-such-program"], "cannot start"),
        (["--", *program("sys.exit('oh dear')")], "status 1; its standard error ends: oh dear"),
        (["--", *program(r"sys.exit('no inf' + '\n    at a frame' * 40)")], "ends: no inf$"),
        (["--", *program("print(1); break")], "printed 1 line for"),
        (["--", *program("print('one')")], "must print the same count of numbers"),
        (["--timeout", "0.2", "--", *program("import time; time.sleep(9)")], "within 0.2 s"),
    ],
)
def test_an_export_that_cannot_be_asked_gets_no_verdict(
    stump, cli, tmp_path, monkeypatch, arguments, words
):
    monkeypatch.chdir(tmp_path)
    stump.save("stump.json")
    (tmp_path / "model.pkl").write_bytes(b"\x80\x04N.")
    status, _, errors = cli("compare", "stump.json", *arguments)
    assert status == 2 and re.search(words, errors), errors
