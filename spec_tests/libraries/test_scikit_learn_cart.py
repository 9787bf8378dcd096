"""Regression, real weights, missing values and pruning in scikit-learn."""

import runpy

import numpy as np
import pytest

from helpers import ROOT
from treeoracle import InputError, assert_conforms, check
from treeoracle.conformance import golden_cases

pytest.importorskip("sklearn", minversion="1.9")
trees = pytest.importorskip("sklearn.tree")
ensemble = pytest.importorskip("sklearn.ensemble")

X, Y = pytest.importorskip("sklearn.datasets").load_diabetes(return_X_y=True)
X, Y = X[:120, :5], Y[:120]
GAPS = np.where(np.random.default_rng(0).random(X.shape) < 0.15, np.nan, X)
WEIGHTS = np.random.default_rng(1).integers(0, 20, len(Y)) / 7
CLASSES = np.digitize(Y, [90, 230])
REGRESSION = ["squared_error", "absolute_error", "poisson"]


def tree(criterion="squared_error", **parameters):
    kind = "Classifier" if criterion in ("gini", "entropy") else "Regressor"
    return getattr(trees, f"DecisionTree{kind}")(criterion=criterion, random_state=0, **parameters)


def forest(criterion="squared_error", n_estimators=2, **parameters):
    kind = "Classifier" if criterion in ("gini", "entropy") else "Regressor"
    estimator = getattr(ensemble, f"RandomForest{kind}")
    return estimator(n_estimators, criterion=criterion, random_state=0, **parameters)


def y_for(criterion):
    return Y if criterion in REGRESSION else CLASSES


def faults(model, X=X, y=Y, **keywords):
    return {(f.node, f.rule) for f in check(model, X, y, **keywords).findings}


def rules_broken(*arguments, **keywords):
    return {rule for _, rule in faults(*arguments, **keywords)}


@pytest.mark.parametrize("make", [tree, forest])
@pytest.mark.parametrize("criterion", [*REGRESSION, "gini", "entropy"])
@pytest.mark.parametrize(
    ("data", "weights", "parameters"),
    [
        (X, None, {}),
        (GAPS, WEIGHTS, {}),
        (GAPS, None, {"max_leaf_nodes": 9, "min_samples_leaf": 3}),
        (X, WEIGHTS, {"max_features": 2, "min_impurity_decrease": 0.01}),
    ],
    ids=["plain", "gaps-and-weights", "best-first", "draws"],
)
def test_no_false_alarm(make, criterion, data, weights, parameters):
    y = y_for(criterion)
    model = make(criterion, **parameters).fit(data, y, weights)
    assert "pruned" not in assert_conforms(model, data, y, weights=weights).conventions


@pytest.mark.filterwarnings("ignore::FutureWarning")
@pytest.mark.parametrize("make", [tree, forest])
def test_friedmans_criterion_is_the_squared_error(make):
    report = assert_conforms(make("friedman_mse", max_depth=3).fit(X, Y), X, Y)
    assert report.subject.options.criterion.name == "squared_error"


@pytest.mark.parametrize("weights", [None, WEIGHTS], ids=["plain", "weighted"])
@pytest.mark.parametrize(
    "model",
    [
        tree("gini", class_weight="balanced"),
        tree("entropy", class_weight={0: 0.3, 2: 0}),
        forest("gini", class_weight="balanced", bootstrap=False),
        forest("gini", class_weight="balanced_subsample", bootstrap=False),
        forest("gini", class_weight="balanced_subsample"),
    ],
    ids=repr,
)
def test_any_class_weight_is_judged(model, weights):
    assert_conforms(model.fit(GAPS, CLASSES, weights), GAPS, CLASSES, weights=weights)


@pytest.mark.parametrize("make", [tree, forest])
def test_a_class_weight_that_was_not_applied_is_found(make):
    name = "balanced" if make is tree else "balanced_subsample"
    model = make("gini", max_depth=2).fit(X, CLASSES).set_params(class_weight=name)
    assert "leaf.probabilities" in rules_broken(model, X, CLASSES)


def test_weights_in_another_order_are_found():
    model = tree(max_depth=2).fit(X, Y, WEIGHTS)
    assert "leaf.value" in rules_broken(model, weights=WEIGHTS[::-1])


@pytest.mark.parametrize("y", [Y + 1e6, Y / 100, Y * 1e100, Y * 0 + 3.3], ids=range(4))
def test_harmless_cancellation_passes(y):
    assert_conforms(tree().fit(X, y), X, y)


@pytest.mark.parametrize(
    ("y", "convention"), [(Y + 1e9, "cancellation"), (Y * 1e-12, "least_impurity")], ids=range(2)
)
def test_a_wrecked_tree_fails_and_the_report_names_the_convention(y, convention):
    model = tree().fit(X, y)
    assert model.get_n_leaves() < tree().fit(X, Y).get_n_leaves() / 2
    report = check(model, X, y)
    assert not report.ok
    assert convention in report.ungranted


@pytest.mark.parametrize("criterion", REGRESSION)
@pytest.mark.parametrize(
    ("array", "rule"),
    [
        ("value", "leaf.value"),
        ("impurity", "leaf.value"),
        ("weighted_n_node_samples", "leaf.counts"),
    ],
)
def test_a_planted_number_is_found_at_its_node(criterion, array, rule):
    weights = WEIGHTS + np.random.default_rng(2).random(len(Y))  # so that each median is unique
    model = tree(criterion, max_depth=3).fit(GAPS, Y, weights)
    getattr(model.tree_, array)[1] *= 1 + 1e-7
    assert (1, rule) in faults(model, GAPS, weights=weights)


@pytest.mark.parametrize("criterion", ["squared_error", "gini"])
def test_missing_values_on_the_wrong_side_are_found_at_their_node(criterion):
    y = y_for(criterion)
    for data, node, rule in (GAPS, 0, "split.best"), (X, 1, "missing.unseen"):
        model = tree(criterion, max_depth=2).fit(data, y)
        model.tree_.missing_go_to_left[node] ^= 1
        assert (node, rule) in faults(model, data, y)


@pytest.mark.parametrize("make", [tree, forest])
@pytest.mark.parametrize(
    ("method", "data"),
    [("predict", X), ("apply", X), ("predict", GAPS), ("decision_path", GAPS)],
    ids=["predict-unseen", "apply-unseen", "predict", "decision_path"],
)
def test_a_method_that_sends_every_missing_value_right_is_found(make, method, data):
    model = make(max_depth=3).fit(data, Y)
    right = getattr(model, method)
    setattr(model, method, lambda X: right(np.nan_to_num(X, nan=1e30)))
    assert rules_broken(model, data) == {"missing.side"}


def test_a_path_that_skips_a_node_is_found():
    model = tree(max_depth=3).fit(X, Y)
    right = model.decision_path
    model.decision_path = lambda X: right(X).multiply(np.arange(model.tree_.node_count) != 1)
    assert rules_broken(model) == {"threshold.left"}


def test_a_threshold_that_is_nan_is_a_finding():
    model = tree(max_depth=1).fit(GAPS, Y)
    model.tree_.threshold[0] = np.nan
    assert 0 in {node for node, _ in faults(model, GAPS)}


@pytest.mark.parametrize("criterion", REGRESSION)
@pytest.mark.parametrize("parameters", [{}, {"max_features": 2}, {"max_leaf_nodes": 20}], ids=str)
def test_each_alpha_passes_as_itself_alone(criterion, parameters):
    path = tree(criterion, **parameters).cost_complexity_pruning_path(GAPS, Y, WEIGHTS).ccp_alphas
    low, high = (path[-6:-4] + path[-5:-3]) / 2
    for fitted, claimed in (low, high), (high, low):
        model = tree(criterion, ccp_alpha=fitted, **parameters).fit(GAPS, Y, WEIGHTS)
        assert "grown" not in str(assert_conforms(model, GAPS, Y, weights=WEIGHTS))
        model.set_params(ccp_alpha=claimed)
        assert rules_broken(model, GAPS, weights=WEIGHTS) == {"growth.ccp_alpha"}


def test_a_seed_that_grows_another_tree_raises_no_false_alarm():
    model = tree(max_features=2, ccp_alpha=100).fit(X, Y).set_params(random_state=1)
    assert "under `grown`" in str(assert_conforms(model, X, Y))


@pytest.mark.filterwarnings("ignore:Some inputs do not have OOB")
@pytest.mark.parametrize("n_estimators", [3, 25])
def test_out_of_bag_predictions_are_checked(n_estimators):
    model = forest(n_estimators=n_estimators, max_depth=2, oob_score=True).fit(GAPS, Y)
    assert_conforms(model, GAPS, Y)
    model.oob_score_ += 1e-6
    assert rules_broken(model, GAPS) == {"forest.out_of_bag"}
    model.oob_score_, model.oob_prediction_ = model.score(GAPS, Y), model.predict(GAPS)
    assert rules_broken(model, GAPS) == {"forest.out_of_bag"}


@pytest.mark.parametrize("make", [tree, forest])
@pytest.mark.parametrize("criterion", REGRESSION)
def test_the_importances_of_regression_are_checked(make, criterion):
    model = make(criterion, max_depth=3).fit(X, Y)
    changed = {"feature_importances_": np.roll(model.feature_importances_, 1)}
    model.__class__ = type("Changed", (type(model),), changed)
    assert rules_broken(model) == {"importance.share"}


def test_a_regression_forests_member_passes_with_its_sample():
    model = forest(max_depth=2).fit(X, Y)
    assert not check(model.estimators_[1], X, Y).ok
    sample = np.bincount(model.estimators_samples_[1], minlength=len(Y))
    assert_conforms(model.estimators_[1], X, Y, weights=sample)


def test_a_poisson_tree_whose_sample_has_only_zeros_passes():
    X, y = np.c_[[0.0, 1, 2]], [0, 0, 3]
    model = forest("poisson", 8).fit(X, y)
    assert any(np.isinf(member.tree_.impurity[0]) for member in model.estimators_)
    assert_conforms(model, X, y)


def test_several_outputs_are_refused():
    with pytest.raises(InputError, match="multi-output"):
        check(tree(max_depth=1).fit(X, np.c_[Y, Y]), X, np.c_[Y, Y])


@pytest.mark.filterwarnings("ignore")
def test_of_the_shipped_bugs_this_release_shows_only_its_own(monkeypatch):
    monkeypatch.syspath_prepend(ROOT / "examples")
    bugs = runpy.run_path(str(ROOT / "examples" / "shipped_bugs.py"))["BUGS"]
    fittable = [b for b in bugs if b.library == "scikit-learn" and b.rule != "input.weights"]
    found = {(bug.release, *bug.rules_broken()) for bug in fittable if bug.rules_broken()}
    assert found == {("scikit-learn 1.9.1", "growth.continue")}
    assert {bug.case for bug in bugs} <= {"", *(case.id for case in golden_cases())}
