"""ONNX tree ensembles. onnxruntime is the witness of how a graph routes its rows."""

import numpy as np
import pytest
from random_exports import SOURCES, exported, granted, load, outcome

from treeoracle import InputError, check

onnx = pytest.importorskip("onnx")
runtime = pytest.importorskip("onnxruntime")
trees = pytest.importorskip("sklearn.tree")
for converter in "skl2onnx", "onnxmltools":
    pytest.importorskip(converter)

helper, ML = onnx.helper, "ai.onnx.ml"
MODES = ["LEQ", "LT", "GTE", "GT", "EQ", "NEQ", "MEMBER"]
NAN = np.nan


def graph(*nodes, dtype=np.float32, version=3):
    """From the input X to the output Y."""
    kind = helper.np_dtype_to_tensor_dtype(np.dtype(dtype))
    out = kind if version == 5 else onnx.TensorProto.FLOAT
    ends = (
        [helper.make_tensor_value_info(*own, [None, None])] for own in [("X", kind), ("Y", out)]
    )
    opsets = [helper.make_opsetid("", 21), helper.make_opsetid(ML, version)]
    return helper.make_model(
        helper.make_graph(nodes, "g", *ends), opset_imports=opsets, ir_version=10
    )


def tensor(values, dtype):
    return onnx.numpy_helper.from_array(np.array(values, dtype))


def stump_node(mode, t, if_true, if_false, tracks=0, dtype=np.float32, ends=("X", "Y"), **more):
    numbers = {"nodes_values": [t, 0.0, 0.0], "target_weights": [float(if_true), float(if_false)]}
    if dtype == np.float64:
        numbers = {f"{key}_as_tensor": tensor(own, dtype) for key, own in numbers.items()}
    attributes = {
        "n_targets": 1,
        "nodes_treeids": [0, 0, 0],
        "nodes_nodeids": [0, 1, 2],
        "nodes_featureids": [0, 0, 0],
        "nodes_modes": [f"BRANCH_{mode}", "LEAF", "LEAF"],
        "nodes_truenodeids": [1, 0, 0],
        "nodes_falsenodeids": [2, 0, 0],
        "nodes_missing_value_tracks_true": [tracks, 0, 0],
        "target_treeids": [0, 0],
        "target_nodeids": [1, 2],
        "target_ids": [0, 0],
    }
    attributes |= numbers | more
    return helper.make_node("TreeEnsembleRegressor", ends[:1], ends[1:], domain=ML, **attributes)


def newer_stumps(mode, t, weights, tracks=0, dtype=np.float32, **more):
    """One for each target, which has a row of two weights."""
    K = len(weights)
    attributes = {
        "n_targets": K,
        "tree_roots": range(K),
        "nodes_modes": tensor([MODES.index(mode)] * K, np.uint8),
        "nodes_featureids": [0] * K,
        "nodes_splits": tensor([t] * K, dtype),
        "nodes_truenodeids": range(0, 2 * K, 2),
        "nodes_falsenodeids": range(1, 2 * K, 2),
        "nodes_trueleafs": [1] * K,
        "nodes_falseleafs": [1] * K,
        "nodes_missing_value_tracks_true": [tracks] * K,
        "leaf_targetids": np.arange(K).repeat(2).tolist(),
        "leaf_weights": tensor(np.ravel(weights), dtype),
    }
    node = helper.make_node("TreeEnsemble", ["X"], ["Y"], domain=ML, **attributes | more)
    return graph(node, dtype=dtype, version=5)


def run(model, X, dtype=np.float32):
    session = runtime.InferenceSession(model.SerializeToString())
    return session.run(None, {"X": np.asarray(X, dtype)})


def attribute(model, name):
    """Its list, which may be changed in place."""
    own = next(a for node in model.graph.node for a in node.attribute if a.name == name)
    return own.floats or own.ints or own.strings


def entry(model, tree, node, prefix="nodes"):
    lists = (attribute(model, f"{prefix}_{key}") for key in ("treeids", "nodeids"))
    return [*zip(*lists, strict=True)].index((tree, node))


def faults(report):
    return {(finding.tree, finding.node, finding.rule) for finding in report.findings}


@pytest.mark.parametrize("dtype", [np.float32, np.float64])
@pytest.mark.parametrize("mode", MODES[:6])
@pytest.mark.parametrize("is_newer", [False, True])
def test_rows_go_where_the_runtime_sends_them(mode, dtype, is_newer):
    t = float(dtype(0.1))
    near = [np.nextafter(own(t), own(end)) for own in (np.float32, float) for end in (0, 1)]
    X = np.array([[0, 1, t, *near, NAN] if mode in MODES[:4] else [0, 1, t, NAN]], float).T
    for tracks in 0, 1:
        model = graph(stump_node(mode, t, 1, 2, tracks, dtype), dtype=dtype)
        model = newer_stumps(mode, t, [[1, 2]], tracks, dtype) if is_newer else model
        y = run(model, X, dtype)[0].ravel()
        report = check(model, X, y, conventions={"threshold_anywhere": True})
        assert report.ok, str(report)
        assert report.stop_rules == {"stop.pure": 2}


def test_modes_may_be_mixed_and_a_cast_to_float32_rounds_the_rows():
    lists = {
        "nodes_treeids": [0] * 5,
        "nodes_nodeids": [9, 1, 2, 3, 4],
        "nodes_featureids": [0] * 5,
        "nodes_modes": ["BRANCH_GT", "LEAF", "BRANCH_LT", "LEAF", "LEAF"],
        "nodes_values": [2.0, 0.0, 1.0, 0.0, 0.0],
        "nodes_truenodeids": [1, 0, 3, 0, 0],
        "nodes_falsenodeids": [2, 0, 4, 0, 0],
        "nodes_missing_value_tracks_true": [0] * 5,
        "target_treeids": [0] * 3,
        "target_nodeids": [1, 3, 4],
        "target_ids": [0] * 3,
        "target_weights": [90.0, 1.0, 2.0],
        "base_values": [10.0],
    }
    cast = helper.make_node("Cast", ["X"], ["Z"], to=onnx.TensorProto.FLOAT)
    model = graph(cast, stump_node("GT", 0.0, 0, 0, ends=("Z", "Y"), **lists), dtype=np.float64)
    X = np.array([[0, 1 - 1e-9, 1, 2, 2 + 1e-9, 3]]).T
    y = run(model, X, np.float64)[0].ravel()
    assert y.tolist() == [11, 12, 12, 12, 12, 100]
    options, conventions = {"criterion": "squared_error"}, {"threshold_anywhere": True}
    assert check(model, X, y, options=options, conventions=conventions).ok


def test_the_newer_operator_holds_sets_and_classes():
    X, y = [[0], [1], [2], [3], [3]], ["a", "b", "a", "b", "c"]
    shares = [[1, 0], [0, 2 / 3], [0, 1 / 3]]
    for members, is_right in ([0, 2], True), ([0, 1], False):
        sets = tensor([*members, NAN] * 3, np.float32)
        model = newer_stumps("MEMBER", 0, shares, membership_values=sets)
        assert check(model, X, y, options={"max_depth": 1}).ok == is_right


def fitted(kind, name, **keywords):
    module, prefix, fixed, _ = SOURCES[kind]
    X, y = load(name)
    X = X.astype(np.float32).astype(float)
    library = pytest.importorskip(module)
    model = getattr(library, prefix + ("Regressor" if name == "diabetes" else "Classifier"))
    return model(**fixed, **keywords, random_state=3), X, y.copy()


def options_for(kind):
    return {"seed": 3} if kind == "forests" else None


@pytest.mark.parametrize("name", ["wine", "breast_cancer", "diabetes"])
@pytest.mark.parametrize("kind", SOURCES)
def test_a_default_export_passes_and_the_report_says_what_was_assumed(kind, name):
    model, X, y = fitted(kind, name)
    report = check(exported(model.fit(X, y), X), X, y, options=options_for(kind))
    assert report.ok, str(report)
    source = kind if kind[0].isupper() else "scikit-learn"
    assert any(f"not stated is {source}'s default" in gap for gap in report.unchecked)


@pytest.mark.parametrize("seed", range(3))
@pytest.mark.parametrize("kind", SOURCES)
def test_random_settings_raise_no_false_alarm(kind, seed):
    pytest.importorskip(SOURCES[kind][0])
    settings, report = outcome(kind, seed)
    assert report.ok, f"{settings}\n{report}"


@pytest.mark.parametrize("kind", SOURCES)
def test_with_the_source_a_planted_fault_fails_at_its_tree_and_node(kind):
    model, X, y = fitted(kind, "diabetes", max_depth=3)
    honest = exported(model.fit(X, y), X)
    keywords = {"options": {"source": model}, "conventions": granted(kind)}
    route = (subject := check(honest, X, y, **keywords).subject).routes[-1]
    t = len(subject.trees) - 1
    tree = None if kind == "trees" else t

    def with_changed(name, i, change):
        copy = onnx.ModelProto.FromString(honest.SerializeToString())
        attribute(copy, name)[i] = change(attribute(copy, name)[i])
        return faults(check(copy, X, y, **keywords))

    moved = with_changed("nodes_values", entry(honest, t, 0), lambda x: x + 1e-6)
    assert moved == {(tree, 0, "threshold.left")}
    [(where, node, rule)] = with_changed("target_weights", -1, lambda w: 1.01 * w)
    assert (where, route.is_leaf[node], rule) == (tree, True, "leaf.value")
    y[np.abs(y - y.mean()).argmin()] += 100
    assert not check(honest, X, y, options={"max_depth": 3} | (options_for(kind) or {})).ok


def test_what_other_training_could_explain_is_incomplete_and_what_it_could_not_fails():
    model, X, y = fitted("XGBoost", "breast_cancer", learning_rate=0.173, max_depth=3)
    export = exported(model.fit(X, y), X)
    report = check(export, X, y)
    assert report.verdict == "incomplete" and "XGBoost's default" in report.undecided[0]
    stated = {"learning_rate": 0.173, "max_depth": 3}
    assert check(export, X, y, options=stated).ok
    for key, rule in ("max_depth", "stop.max_depth"), ("n_rounds", "boosting.rounds"):
        report = check(export, X, y, options=stated | {key: 2})
        assert {finding.rule for finding in report.findings} == {rule}
    attribute(export, "classlabels_int64s").reverse()
    with pytest.raises(InputError, match="the graph has the labels"):
        check(export, X, y, options=stated)


@pytest.mark.parametrize("kind", ["GradientBoosting", "trees"])
@pytest.mark.parametrize("has_source", [False, True])
def test_a_graph_whose_trees_are_right_but_whose_output_is_not_fails(kind, has_source):
    model, X, y = fitted(kind, "diabetes")
    export = exported(model.fit(X, y), X)
    output = export.graph.output[0]
    export.graph.node.append(helper.make_node("Neg", [output.name], ["negated"]))
    output.name = "negated"
    export.opset_import.append(helper.make_opsetid("", 13))
    assert check(export, X, y, options={"source": model} if has_source else None).verdict == "fail"


def test_the_source_holds_a_graph_to_the_rounds_that_it_uses():
    model, X, y = fitted("XGBoost", "diabetes", early_stopping_rounds=2)
    model.fit(X, y, eval_set=[(X, (y + y.mean()) / 2)], verbose=False)
    assert check(exported(model, X), X, y, options={"source": model}).ok
    n_trained = model.get_booster().num_boosted_rounds()
    whole = fitted("XGBoost", "diabetes")[0].set_params(n_estimators=n_trained).fit(X, y)
    report = check(exported(whole, X), X, y, options={"source": model})
    assert faults(report) == {(None, 0, "boosting.rounds")}


def test_a_threshold_that_is_rounded_up_fails_and_one_that_is_rounded_down_passes():
    lightgbm = pytest.importorskip("lightgbm")
    X, y = np.array([[0.1, 0.1, 0.2, 0.2]]).T, [0, 0, 8, 8]
    small = {"min_child_samples": 1, "min_data_in_bin": 1, "verbose": -1}
    model = lightgbm.LGBMRegressor(n_estimators=1, **small).fit(X, y)
    export, options = exported(model, X), {"source": model}
    assert faults(check(export, X, y, options=options)) == {(0, 0, "threshold.left")}
    assert check(export, X, y, options=options, conventions=granted("LightGBM")).ok
    attribute(export, "nodes_values")[0] = np.nextafter(np.float32(0.15), np.float32(0))
    assert check(export, X, y, options=options).ok


def test_sets_of_categories_are_judged_by_their_source():
    model, X, y = fitted("LightGBM", "diabetes", min_data_per_group=5, max_depth=2)
    X[:, 2] = X[:, 2].argsort().argsort() * 7 // len(y) * 3 % 7
    export = exported(model.fit(X, y, categorical_feature=[2]), X)
    keywords = {"options": {"source": model}, "conventions": granted("LightGBM")}
    assert check(export, X, y, **keywords).ok
    with pytest.raises(InputError, match="LightGBM's categories without options"):
        check(export, X, y)
    i = list(attribute(export, "nodes_modes")).index(b"BRANCH_EQ")
    attribute(export, "nodes_values")[i] = 9
    node = model.booster_.dump_model()["tree_info"][0]["tree_structure"]["left_child"]
    assert node["decision_type"] == "=="
    assert (0, node["split_index"], "subset.candidates") in faults(check(export, X, y, **keywords))


def test_skl2onnx_loses_the_sides_of_a_trees_missing_values():
    X, y = np.array([[NAN, 0, 1, 2, 3]]).T, [0, 0, 0, 1, 1]
    model = trees.DecisionTreeClassifier().fit(X, y)
    assert run(export := exported(model, X), X)[0].tolist() != model.predict(X).tolist()
    assert faults(check(export, X, y, options={"source": model})) == {(None, 0, "missing.side")}
    assert not check(export, X, y).ok


def test_a_forest_asks_for_its_samples_and_takes_them_in_each_way():
    model, X, y = fitted("forests", "wine")
    export = exported(model.fit(X, y), X)
    with pytest.raises(InputError, match=r"bootstrap samples.*'source'.*'samples'.*--seed"):
        check(export, X, y)
    for options in {"source": model}, {"samples": model.estimators_samples_}, {"seed": 3}:
        assert check(export, X, y, options=options).ok
    assert not check(export, X, y, options={"seed": 4}).ok
    with pytest.raises(InputError, match="samples of tree 0: list its rows by number"):
        check(export, X, y, options={"samples": [[178]] * 5})
    whole = exported(model.set_params(bootstrap=False).fit(X, y), X)
    assert check(whole, X, y, options={"bootstrap": False}).ok


def test_the_command_line_judges_a_file(cli, tmp_path):
    model, X, y = fitted("forests", "wine", max_depth=2)
    names = np.array(["red", "white", "rose"])[y]
    onnx.save(exported(model.fit(X, names), X), path := tmp_path / "model.onnx")
    rows = (",".join([*map(repr, row), name]) for row, name in zip(X.tolist(), names, strict=True))
    (data := tmp_path / "wine.csv").write_text("\n".join(rows))
    assert cli("check", data, path, "--seed", 3, "--max-depth", 2)[0] == 0
    assert cli("check", data, path, "--seed", 3)[0] == 2
    assert cli("check", data, path, "--seed", 3, "--max-depth", 1)[0] == 1
    assert check(path, X, names, options={"seed": 3, "max_depth": 2}).ok
    for words, command in [
        ("bootstrap samples", ["check", data, path]),
        ("source must be", ["check", data, path, "--source", "weka"]),
        ("is an ONNX model", ["predict", path, data]),
    ]:
        status, _, errors = cli(*command)
        assert (status, words in errors) == (2, True), errors
    path.write_bytes(path.read_bytes()[:200])
    assert "is not a whole ONNX model" in cli("check", data, path)[2]


def stump(**more):
    return graph(stump_node("LEQ", 0.5, 0, 1, **more))


def external():
    values = tensor([0.5, 0, 0], np.float64)
    onnx.external_data_helper.set_external_data(values, "values.bin")
    return stump(dtype=np.float64, nodes_values_as_tensor=values)


def around(kind, is_before, **attributes):
    ends = [("X", "Z"), ("Z", "Y")][:: 1 if is_before else -1]
    nodes = [helper.make_node(kind, ends[0][:1], ends[0][1:], **attributes)]
    nodes.insert(is_before, stump_node("LEQ", 0.5, 0, 1, ends=ends[1]))
    return graph(*nodes)


@pytest.mark.parametrize(
    ("model", "words"),
    [
        (around("Scaler", True), "transforms its input by 'Scaler'"),
        (around("Cast", True, to=onnx.TensorProto.INT64), "transforms its input by 'Cast'"),
        (graph(helper.make_node("Relu", ["X"], ["Y"])), "0 tree ensembles; it has .'Relu'"),
        (stump().graph, "pass the whole ModelProto"),
        (external(), "in an external file"),
        (stump(nodes_truenodeids=[7, 0, 0]), "onnxruntime cannot load the graph"),
        (stump(nodes_featureids=[3, 0, 0]), "the graph: it gave no answers"),
        (stump(nodes_values=[NAN, 0.0, 0.0]), "NaN for its threshold"),
        (stump(nodes_modes=["BRANCH_LT"] * 3, nodes_truenodeids=[1, 2, 1]), "cycle|cannot load"),
    ],
)
def test_what_cannot_be_judged_is_refused_by_name(model, words):
    assert check(around("Identity", True), [[0], [1]], [0, 1]).ok
    with pytest.raises(InputError, match=words):
        check(model, [[0], [1]], [0, 1])


def test_a_booster_of_any_maker_is_judged_by_the_rules_and_the_stated_options():
    # From the mean 2, G = 2 and -2 with H = 1, so the leaves are -+ 0.5 * 2 / (1 + 3).
    model, X, y = graph(stump_node("LEQ", 0.5, -0.25, 0.25, base_values=[2.0])), [[0], [1]], [0, 4]
    assert check(model, X, y, options={"learning_rate": 0.5, "l2": 3}).ok
    assert check(model, X, y).verdict == "incomplete"
    report = check(model, X, y, options={"source": "rules"})
    assert faults(report) == {(0, 1, "leaf.step"), (0, 2, "leaf.step")}
