"""Tree files round-trip, broken ones are refused, and deep trees need no recursion."""

import json
import os
from pathlib import Path

import numpy as np
import pytest
from hypothesis import given

import treeoracle
from helpers import column, grow_case, steps, stump, tree_file
from treeoracle import InputError
from treeoracle.conformance import strategies
from treeoracle.formats.limits import LIMITS


def reloaded(document, folder):
    (folder / "tree.json").write_text(json.dumps(document))
    return treeoracle.load(folder / "tree.json")


@given(case=strategies.cases())
def test_a_model_round_trips_without_loss(case, tmp_path_factory):
    path, model = tmp_path_factory.getbasetemp() / "model.json", grow_case(case)
    model.save(path)
    text, loaded = path.read_text(), treeoracle.load(path)
    assert (type(loaded), loaded.to_dict(), str(loaded)) == (
        type(model),
        model.to_dict(),
        str(model),
    )
    for ask in ("predict", "predict_proba") if "labels" in case else ("density", "log_density"):
        assert np.array_equal(getattr(loaded, ask)(case["data"]), getattr(model, ask)(case["data"]))
    loaded.save(path)
    assert path.read_text() == text


@pytest.mark.parametrize(
    "labels", [["b", "a", "é\n"], [True, False, True], [2.5, -1.0, 0.5], [10**30, 1, 2]]
)
def test_labels_keep_their_type(labels, tmp_path):
    treeoracle.grow_decision_tree(steps(3), labels).save(tmp_path / "t.json")
    predicted = treeoracle.load(tmp_path / "t.json").predict(steps(3)).tolist()
    assert [(type(label), label) for label in predicted] == [
        (type(label), label) for label in labels
    ]


def test_many_classes_are_stored_sparsely(tmp_path):
    tree = treeoracle.grow_decision_tree(steps(100), range(100), "entropy")
    assert tree.to_dict()["nodes"][-1]["counts"] == {"99": 1}
    loaded = reloaded(tree.to_dict(), tmp_path)
    assert np.array_equal(loaded.predict_proba(steps(100)), np.eye(100))
    assert treeoracle.check(loaded, steps(100), range(100), strict=True).ok


def test_a_foreign_file_answers_with_what_it_states(tmp_path):
    document = stump(1, conventions={"less_than": True}) | {"note": ["kept"]}
    bare = reloaded(document, tmp_path)
    assert bare.to_dict() == document
    assert "#2 x0 >= 1.0 -> leaf" in str(bare)
    with pytest.raises(InputError, match="node 2 states neither"):
        bare.predict([[1]])
    document["nodes"][1:] = {"prediction": "no"}, {"prediction": "yes"}
    assert reloaded(document, tmp_path).predict(column(0.9, 1)).tolist() == ["no", "yes"]
    document["nodes"][1:] = {"counts": [3, 1, 0]}, {"counts": [0, 2, 0]}
    assert reloaded(document, tmp_path).predict_proba(column(0)).tolist() == [[0.75, 0.25, 0]]


def split(*children, **keys):
    return {"feature": 0, "threshold": 0.5, "children": list(children), **keys}


@pytest.mark.parametrize(
    ("document", "message"),
    [
        ([], "JSON object"),
        ({"nodes": [{}]}, "no format"),
        ({"format": "treeoracle-tree/2", "nodes": [{}]}, "unknown format 'treeoracle-tree/2'"),
        (tree_file([]), "at least one"),
        (tree_file([3]), r"nodes\[0\] must be an object"),
        (tree_file([split(1, 0), {}]), "cycle"),
        (tree_file([split(1, 2), split(1, 3), {}, {}]), "node 1 is a child twice"),
        (tree_file([split(1, 1), {}]), "shared child"),
        (tree_file([{}, split(2, 3), split(1, 4), {}, {}]), "node 1 cannot be reached"),
        (tree_file([{}, {}]), "no node's child"),
        (tree_file([split(1, 2), {}]), "node 0: child 2 is missing"),
        (tree_file([split(1, -1), {}]), "node 0: children must be"),
        (tree_file([split(1, {}), {}]), "node 0: children must be"),
        (tree_file([split(1), {}]), "2 children, not 1"),
        (tree_file([split(1, 2, threshold="0.5"), {}, {}]), "node 0: threshold must be a number"),
        (tree_file([split(1, 2, threshold=float("nan")), {}, {}]), "threshold must be a number"),
        (tree_file([split(1, 2, threshold=10**400), {}, {}]), "threshold must be a number"),
        (tree_file([split(1, 2, feature=True), {}, {}]), "feature must be"),
        (tree_file([split(1, 2, values=[0, 1]), {}, {}]), "not in options.nominal"),
        (tree_file([split(1, 2), {}, {}], nominal=[0]), "each child needs a value"),
        (tree_file([split(1, 2, values=[1, 1]), {}, {}], nominal=[0]), "distinct"),
        (tree_file([{"counts": [-1.5]}]), "node 0: counts"),
        (tree_file([{"counts": [0.5, -1]}]), "node 0: counts"),
        (tree_file([{"counts": [0.5, "1"]}]), "node 0: counts"),
        (tree_file([{"counts": [1]}]) | {"classes": [0, 1]}, "1 counts for 2 classes"),
        (tree_file([{}], max_dept=1), "did you mean max_depth"),
        (tree_file([{}], {"lessthan": True}), "did you mean less_than"),
        (tree_file([{}], n_trees=2), "treeoracle-forest/1"),
        (tree_file([{}]) | {"classes": ["a", "a"]}, "twice"),
        (stump(0.5, feature=3) | {"n_features": 2}, "feature 3 is used"),
        (tree_file([{"x": json.loads("[" * 99 + "]" * 99)}]), "nested"),
        ({"format": "treeoracle-forest/1", "trees": [{"nodes": [{}]}, {}]}, "tree 1: nodes"),
    ],
)
def test_a_broken_file_is_refused_with_cause_and_place(document, message, tmp_path):
    with pytest.raises(InputError, match=f"tree.json: .*{message}"):
        reloaded(document, tmp_path)


@pytest.mark.parametrize(
    "text", ["[" * 1_000_000, '{"a": 1, "a": 2}', "", "{", "1" * 5000], ids=len
)
def test_text_that_is_no_tree_is_refused(text, tmp_path):
    (tmp_path / "t.json").write_text(text)
    with pytest.raises(InputError, match="JSON"):
        treeoracle.load(tmp_path / "t.json")


def test_a_failed_write_leaves_the_old_file_whole(tmp_path, monkeypatch):
    def disk_full(*arguments):
        raise OSError(28, "No space left on device")

    path = tmp_path / "tree.json"
    path.write_text("old")
    with pytest.raises(InputError, match=r"not \(1, 2\)"):
        treeoracle.grow_decision_tree(steps(2), [(1, 2), (3, 4)]).save(path)
    monkeypatch.setattr(Path, "replace", disk_full)
    with pytest.raises(InputError, match="No space left"):
        treeoracle.grow_decision_tree(steps(2), [0, 1]).save(path)
    assert (path.read_text(), os.listdir(tmp_path)) == ("old", ["tree.json"])


@pytest.mark.slow
def test_a_tree_5000_levels_deep_grows_prints_saves_loads_predicts_and_is_judged(tmp_path):
    X, y = steps(5001), np.arange(5001) % 2
    treeoracle.grow_decision_tree(X, y).save(tmp_path / "deep.json")
    tree = treeoracle.load(tmp_path / "deep.json")
    text = str(tree)
    assert "depth 5,000" in text.splitlines()[0]
    assert len(text) < 200 * 10_001
    assert np.array_equal(tree.predict(X), y)
    assert treeoracle.check(tree, X, y, strict=True).splits["canonical"] == 5000


@pytest.mark.slow
def test_the_file_of_a_class_for_each_row_grows_with_the_rows_alone(tmp_path):
    X, y = steps(1500), range(1500)
    treeoracle.grow_decision_tree(X, y).save(tmp_path / "ids.json")
    assert (tmp_path / "ids.json").stat().st_size < 200 * 1500
    tree = treeoracle.load(tmp_path / "ids.json")
    assert tree.predict(X).tolist() == list(y)
    assert np.array_equal(tree.predict_proba(X), np.eye(1500))
    assert treeoracle.check(tree, X, y, strict=True).ok


def test_a_small_file_cannot_ask_for_huge_arrays(tmp_path):
    with pytest.raises(InputError, match="2,000,000,001 classes, and the limit"):
        reloaded(tree_file([{"counts": {"2000000000": 1}}]), tmp_path).predict([[0]])
    with pytest.raises(InputError, match="columns, and the limit"):
        reloaded(tree_file([{}]) | {"n_features": 2**40}, tmp_path)


@pytest.mark.parametrize(("unit", "most"), [("nodes", 2), ("bytes", 100)])
def test_a_model_past_the_limits_is_neither_saved_nor_loaded(tmp_path, monkeypatch, unit, most):
    tree = treeoracle.grow_decision_tree(steps(2), [0, 1])
    tree.save(tmp_path / "t.json")
    monkeypatch.setitem(LIMITS, unit, most)
    for use in tree.save, treeoracle.load:
        with pytest.raises(InputError, match=f"{unit}, and the limit is {most}"):
            use(tmp_path / "t.json")
