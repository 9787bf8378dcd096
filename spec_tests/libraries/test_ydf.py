"""YDF's CART and random forest."""

import numpy as np
import pytest
from random_exports import load, outcome

from treeoracle import InputError, check
from treeoracle.model.traversal import path_to

ydf = pytest.importorskip("ydf")
AS_IT_DRAWS = {"extra_feature": True}
LEARNERS = {"cart": ydf.CartLearner, "forest": ydf.RandomForestLearner}


def table(name, gaps=True):
    """With a column of names, a rare one among them, a column of flags and missing values."""
    (X, y), rng = load(name), np.random.default_rng(0)
    data = {f"x{j}": x.copy() for j, x in enumerate(X.T[:8])}
    data["x0"] = np.array(list("caebd"))[X[:, 0].argsort().argsort() * 5 // len(y)]
    data["x0"][:2], data["x1"] = "z", X[:, 1] > np.median(X[:, 1])
    for key, gap in [("x0", ""), ("x2", np.nan), ("x6", np.nan)] * gaps:
        data[key][rng.random(len(y)) < 0.1] = gap
    return data | {"y": y.copy()}


def trained(kind, name, data=None, **keywords):
    """The model, its table and the options that state its hyperparameters."""
    task = ydf.Task.REGRESSION if name == "diabetes" else ydf.Task.CLASSIFICATION
    learner = LEARNERS[kind](
        label="y",
        task=task,
        num_threads=1,
        **({"num_trees": 6} if kind == "forest" else {}),
        **keywords,
    )
    data = table(name) if data is None else data
    return learner.train(data, verbose=0), data, {"hyperparameters": learner.hyperparameters}


def places(report):
    return {
        (finding.tree, finding.node)
        for finding in report.findings
        if finding.kind != "wrong answer"
    }


@pytest.mark.parametrize("name", ["wine", "breast_cancer", "diabetes"])
@pytest.mark.parametrize("kind", LEARNERS)
def test_a_default_model_passes_with_every_node_judged(kind, name):
    model, data, _ = trained(kind, name)
    report = check(model, data, conventions=AS_IT_DRAWS)
    assert report.ok, str(report)
    assert sum(report.splits.values()) + sum(report.leaves.values()) == model.num_nodes()
    assert any("taken to be YDF's defaults" in gap for gap in report.unchecked)
    assert ("whether the pruning was right" in report.unchecked) == (kind == "cart")


@pytest.mark.parametrize("seed", range(12))
def test_random_settings_raise_no_false_alarm(seed):
    settings, report = outcome("ydf", seed)
    assert report.ok, f"{settings}\n{report}"


def test_the_table_may_be_a_matrix_or_a_frame_and_the_labels_anything():
    pandas, (X, y) = pytest.importorskip("pandas"), load("iris")
    model, data, _ = trained("forest", "iris", {"x": X, "y": 5 * y + 2})
    assert check(model, data).ok
    assert check(model, X, 5 * y + 2).ok
    for labels in np.array(["b", "c", "a"])[y], y == 1, 0 * y:
        frame = pandas.DataFrame(X, columns=list("abcd")).assign(y=labels)
        model, _, _ = trained("forest", "iris", frame, winner_take_all=False)
        assert check(model, frame[list("dcba")], frame.y).ok


def test_numbers_as_categories_class_weights_calibration_and_no_bootstrap_are_judged():
    data = table("breast_cancer")
    data["x0"] = np.unique(data["x0"], return_inverse=True)[1]
    features = [("x0", ydf.Semantic.CATEGORICAL), "x4"]
    assert check(trained("forest", "", data, features=features)[0], data).ok

    model, _, _ = trained("cart", "", data, class_weights={"0": 2.5, "1": 1.0})
    with pytest.raises(InputError, match="class_weights; pass each row's as weights="):
        check(model, data)
    assert check(model, data, weights=np.where(data["y"], 1, 2.5)).ok

    keywords = {"bootstrap_training_dataset": False, "compute_oob_performances": False}
    model, _, _ = trained("forest", "", data, **keywords)
    model.calibrate(data)
    report = check(model, data)
    assert (report.ok, report.options["bootstrap"]) == (True, False)
    assert "its calibrated probabilities" in report.unchecked


def late_split(model, t):
    """The nodes of a tree, and its last threshold that has two leaves."""
    nodes = model._model.GetTree(t)
    is_leaf = [not node.HasField("condition") for node in nodes]
    cuts = [i for i, n in enumerate(nodes) if n.condition.condition.HasField("higher_condition")]
    return nodes, max(i for i in cuts if is_leaf[i + 1] and is_leaf[i + 2])


@pytest.mark.parametrize("kind", LEARNERS)
def test_a_threshold_one_row_off_fails_at_its_node(kind):
    X, y = load("diabetes")
    keywords = {"max_depth": 4, "min_examples": 1}
    model, data, options = trained(kind, "diabetes", {"x": X[:, [2, 8]], "y": y}, **keywords)
    nodes, i = late_split(model, t := model.num_trees() - 1)
    cut, x = nodes[i].condition, data["x"][:, nodes[i].condition.attribute - 1].astype(np.float32)
    in_node = np.isin(
        model.predict_leaves(data)[:, t],
        sum(not n.HasField("condition") for n in nodes[:i]) + np.r_[0, 1],
    )
    above = np.unique(x[in_node & (x >= cut.condition.higher_condition.threshold)])
    cut.condition.higher_condition.threshold = above[1:3].mean()
    cut.na_value = bool(x.mean() >= above[1:3].mean())
    model._model.SetTree(t, nodes)
    report = check(model, data, options=options, conventions=AS_IT_DRAWS)
    tree = None if kind == "cart" else t
    assert (tree, i, "split.best") in {(f.tree, f.node, f.rule) for f in report.findings}
    assert places(report) <= {(tree, i), (tree, i + 1), (tree, i + 2)}


@pytest.mark.parametrize("kind", LEARNERS)
def test_a_leaf_off_by_a_hundredth_and_a_wrong_side_fail_at_their_nodes(kind):
    model, data, _ = trained(kind, "diabetes")
    nodes, i = late_split(model, t := model.num_trees() - 1)
    nodes[i + 1].regressor.top_value *= 1.01
    nodes[i].condition.na_value = not nodes[i].condition.na_value
    model._model.SetTree(t, nodes)
    found = {
        (f.tree or 0, f.node, f.rule)
        for f in check(model, data).findings
        if f.kind != "wrong answer"
    }
    assert found == {(t, i + 1, "leaf.value"), (t, i, "missing.side")}


@pytest.mark.parametrize("name", ["wine", "diabetes"])
def test_an_altered_target_fails_in_the_trees_that_drew_its_row(name):
    model, data, _ = trained("forest", name)
    data["y"][7] += 1 if name == "wine" else 50
    report = check(model, data)
    roots = {f.tree for f in report.findings if f.node == 0 and f.tree is not None}
    assert 0 < len(roots) < model.num_trees()
    stating = [f for f in report.findings if f.kind in ("wrong probabilities", "wrong prediction")]
    assert {finding.tree for finding in stating} == roots
    for finding in stating:  # only on the way of that row
        route = report.subject.routes[finding.tree]
        leaf = route.is_leaf.nonzero()[0][model.predict_leaves(data)[7, finding.tree]]
        assert finding.node in [0, *route.child[path_to(route, leaf)]]


def test_a_branch_that_the_held_out_rows_do_not_support_fails():
    model, data, options = trained("cart", "diabetes")
    held_out = np.random.RandomState(123456).randint(0, 2**32, 442, np.uint32) < 0.1 * 2**32
    data["y"][held_out] = model.get_tree(0).root.value.value
    report = check(model, data, options=options)
    assert (None, 0) in places(report)
    assert {finding.rule for finding in report.findings} == {"growth.continue"}


@pytest.mark.parametrize("name", ["breast_cancer", "diabetes"])
def test_a_tree_that_is_pruned_to_its_root_fails(name):
    model, data, options = trained("cart", name, {"x": load(name)[0], "y": load(name)[1]})
    root = model._model.GetTree(0)[0]
    root.ClearField("condition")
    model._model.SetTree(0, [root])
    (finding,) = check(model, data, options=options).findings
    assert "the node is 'a leaf', but what its held-out rows call for" in finding.detail


def test_unstated_limits_leave_no_verdict_and_an_unstated_seed_is_refused():
    model, data, options = trained("forest", "wine", max_depth=2)
    assert check(model, data, options=options).ok
    assert check(model, data, options={"max_depth": 1}).ok
    assert check(model, data).verdict == "incomplete"
    for kind in LEARNERS:
        model, data, options = trained(kind, "diabetes", random_seed=5)
        assert check(model, data, options=options).ok
        with pytest.raises(InputError, match=r"rows that its seed draws.*learner\.hyperparameters"):
            check(model, data)


def test_its_extra_feature_fails_by_name_unless_it_is_allowed():
    x = np.random.default_rng(0).normal(size=(100, 2))
    data = {"x": x, "y": (x[:, 0] > 0) * 1}
    learner = ydf.RandomForestLearner(label="y", num_trees=40, num_candidate_attributes=1)
    model = learner.train(data, verbose=0)
    options = {"hyperparameters": learner.hyperparameters}
    report = check(model, data, options=options)
    assert [finding.kind for finding in report.findings] == ["implausible draws"]
    assert report.ungranted == {"extra_feature": "--allow extra_feature"}
    assert "num_candidate_attributes" in report.diagnosis
    report = check(model, data, options=options, conventions=AS_IT_DRAWS)
    assert (report.ok, report.conventions["extra_feature"]) == (True, 1)


@pytest.mark.parametrize(
    ("kind", "keywords", "claimed"),
    [
        ("forest", {}, {"num_trees": 7}),
        ("forest", {"bootstrap_size_ratio": 0.37}, {"bootstrap_size_ratio": 0.4}),
        ("cart", {"validation_ratio": 0.37}, {"validation_ratio": 0.3}),
    ],
)
def test_a_model_is_held_to_the_sizes_that_are_stated(kind, keywords, claimed):
    model, data, options = trained(kind, "wine", **keywords)
    assert check(model, data, options=options).ok
    report = check(model, data, options={"hyperparameters": options["hyperparameters"] | claimed})
    assert [finding.kind for finding in report.findings] == ["contradiction"]


@pytest.mark.parametrize(
    ("keywords", "words"),
    [
        ({"honest": True}, "set honest=False"),
        ({"missing_value_policy": "LOCAL_IMPUTATION"}, "GLOBAL_IMPUTATION"),
        ({"split_axis": "SPARSE_OBLIQUE"}, "AXIS_ALIGNED"),
        ({"sampling_with_replacement": False}, "sampling_with_replacement"),
        ({"discretize_numerical_columns": True}, "DISCRETIZED_NUMERICAL feature 'x2'"),
    ],
)
def test_what_cannot_be_replayed_is_refused_by_name(keywords, words):
    model, data, options = trained("forest", "wine", **keywords)
    with pytest.raises(InputError, match=words):
        check(model, data, options=options)


def test_many_categories_are_judged_under_either_setting_that_the_refusal_names():
    data = table("diabetes") | {"x0": np.array([f"c{i % 20}" for i in range(442)])}
    with pytest.raises(InputError, match=r"20 categories of 'x0'.*max_vocab_count=15.*examples=1"):
        check(trained("cart", "diabetes", data)[0], data)
    for keywords in {"max_vocab_count": 15}, {"min_examples": 1}:
        model, _, options = trained("cart", "diabetes", data, max_depth=3, **keywords)
        assert check(model, data, options=options).ok


def test_other_learners_other_rows_and_a_saved_folder_are_refused(tmp_path):
    model, data, _ = trained("cart", "wine")
    boosted = ydf.GradientBoostedTreesLearner(label="y", num_trees=1).train(data, verbose=0)
    model.save(str(tmp_path))
    for subject, rows, words in [
        (boosted, data, "YDF's GradientBoostedTreesModel"),
        (ydf.CartLearner(label="y"), data, "YDF's CartLearner: pass the model"),
        (model, {key: x[:100] for key, x in data.items()}, "trained on 178 rows, but X has 100"),
        (model, data | {"y": data["y"] + 1}, "has the classes"),
        (tmp_path, data, "is a YDF model; load it with ydf.load_model"),
    ]:
        with pytest.raises(InputError, match=words):
            check(subject, rows)
    assert check(ydf.load_model(str(tmp_path)), data).ok
