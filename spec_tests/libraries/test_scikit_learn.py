import numpy as np
import pytest

from treeoracle import InputError, assert_conforms, check

pytest.importorskip("sklearn", minversion="1.9")
trees = pytest.importorskip("sklearn.tree")
ensemble = pytest.importorskip("sklearn.ensemble")
sparse = pytest.importorskip("scipy.sparse")


def tree(**parameters):
    return trees.DecisionTreeClassifier(**{"random_state": 0, **parameters})


def forest(n_estimators=3, **parameters):
    return ensemble.RandomForestClassifier(n_estimators, **{"random_state": 0, **parameters})


def whole_weights(n):
    return np.random.default_rng(0).integers(0, 4, n)


PARAMETERS = [
    {},
    {"criterion": "entropy"},
    {"criterion": "log_loss", "max_depth": 3},
    {"min_samples_leaf": 5, "min_samples_split": 17},
    {"min_samples_leaf": 0.031},
    {"min_samples_split": 0.13},
    {"min_samples_split": 1.0},
    {"min_impurity_decrease": 0.01},
    {"min_impurity_decrease": 0.01, "criterion": "entropy", "max_features": 2},
    {"max_features": 1, "min_samples_leaf": 3},
    {"max_features": 0.4},
    {"max_features": "sqrt"},
    {"max_features": "log2"},
    {"max_features": None},
    {"ccp_alpha": 0.01},
    {"ccp_alpha": 0.02, "criterion": "entropy"},
    {"max_leaf_nodes": 6},
    {"max_leaf_nodes": 12, "ccp_alpha": 0.02},
    {"class_weight": {0: 3, 1: 2}},
]


@pytest.mark.parametrize("parameters", PARAMETERS, ids=str)
def test_trees_and_forests_raise_no_false_alarm(real_data, parameters):
    _, X, y = real_data
    assert_conforms(tree(**parameters).fit(X, y), X, y)
    assert_conforms(forest(2, **parameters).fit(X, y), X, y)


@pytest.mark.parametrize(
    "model",
    [
        tree(min_weight_fraction_leaf=0.07),
        forest(bootstrap=False, min_weight_fraction_leaf=0.07),
        forest(max_samples=0.5),
        forest(max_samples=60, min_samples_leaf=0.02),
        forest(class_weight="balanced"),
    ],
    ids=repr,
)
def test_sampling_and_weight_parameters_raise_no_false_alarm(real_data, model):
    _, X, y = real_data
    assert_conforms(model.fit(X, y), X, y)


@pytest.mark.parametrize(
    "model",
    [
        tree(),
        tree(class_weight={0: 2}, min_samples_leaf=0.03, min_impurity_decrease=0.005),
        forest(),
        forest(bootstrap=False, class_weight={1: 3}),
    ],
    ids=repr,
)
def test_whole_row_weights_raise_no_false_alarm(real_data, model):
    _, X, y = real_data
    weights = whole_weights(len(y))
    assert_conforms(model.fit(X, y, sample_weight=weights), X, y, weights=weights)


@pytest.mark.parametrize("make", [tree, forest])
def test_sparse_input_is_judged(wine, make):
    X, y = wine
    X = sparse.csr_matrix(np.round(X - np.median(X, axis=0)))
    assert_conforms(make().fit(X, y), X, y)


@pytest.mark.parametrize("make", [tree, forest])
def test_a_frame_is_matched_by_name_and_labels_may_be_text(wine, make):
    pandas = pytest.importorskip("pandas")
    X, y = pandas.DataFrame(wine[0]).add_prefix("f"), np.array(["c", "a", "b"])[wine[1]]
    report = assert_conforms(make().fit(X, y), X[X.columns[::-1]], y)
    assert report.subject.schema.feature_names == tuple(X.columns)
    assert report.subject.classes == ("a", "b", "c")


def misplace_threshold(arrays):
    arrays.threshold[0] += 0.01


def swap_feature(arrays):
    arrays.feature[0] = (arrays.feature[0] + 1) % arrays.n_features


def blur_leaf(arrays):
    arrays.value[-1] += 1e-12


def swap_classes(arrays):
    arrays.value[-1, 0] = np.roll(arrays.value[-1, 0], 1)


def miscount(arrays):
    arrays.weighted_n_node_samples[-1] += 1


@pytest.mark.parametrize("make", [tree, forest])
@pytest.mark.parametrize(
    ("corrupt", "rule"),
    [
        (misplace_threshold, "threshold.midpoint"),
        (swap_feature, "leaf.counts"),
        (blur_leaf, "leaf.probabilities"),
        (swap_classes, "leaf.vote"),
        (miscount, "leaf.counts"),
    ],
)
def test_a_corrupted_model_is_caught(wine, make, corrupt, rule):
    model = make().fit(*wine)
    corrupt(getattr(model, "estimators_", [model])[-1].tree_)
    assert rule in {finding.rule for finding in check(model, *wine).findings}


@pytest.mark.parametrize(
    ("fitted", "claimed"),
    [
        ({"ccp_alpha": 0.05}, {"ccp_alpha": 0.01}),
        ({"max_leaf_nodes": 4}, {"max_leaf_nodes": 5}),
        ({"min_impurity_decrease": 0.05}, {"min_impurity_decrease": 0.01}),
        ({"min_samples_leaf": 0.05}, {"min_samples_leaf": 0.04}),
        ({"min_weight_fraction_leaf": 0.05}, {"min_weight_fraction_leaf": 0.04}),
    ],
)
def test_no_parameter_excuses_stopping_sooner_than_it_says(wine, fitted, claimed):
    assert not check(tree(**fitted).fit(*wine).set_params(**claimed), *wine).ok


def test_the_out_of_bag_score_is_checked_where_it_means_the_same(wine):
    model = forest(40, oob_score=True).fit(*wine)
    assert_conforms(model, *wine)
    model.oob_score_ -= 0.01
    assert [finding.rule for finding in check(model, *wine).findings] == ["forest.out_of_bag"]
    with pytest.warns(UserWarning, match="OOB"):
        model = forest(3, oob_score=True).fit(*wine)
    assert "oob_score_" in assert_conforms(model, *wine).unchecked[0]


@pytest.mark.parametrize("max_samples", [None, 100])
def test_a_member_alone_is_diagnosed_with_its_bootstrap(wine, max_samples):
    X, y = wine[0], np.array(["a", "b", "c"])[wine[1]]
    model = forest(max_samples=max_samples).fit(X, y)
    assert check(model.estimators_[1], X, y).diagnosis == "bootstrap weights left out"
    sample = np.bincount(model.estimators_samples_[1], minlength=len(y))
    assert_conforms(model.estimators_[1], X, y, weights=sample)


@pytest.mark.parametrize(
    ("model", "mistake", "cause"),
    [
        (tree(criterion="entropy"), {"options": {"criterion": "gini"}}, "being entropy"),
        (tree(max_features="sqrt"), {"options": {"max_features": "all"}}, "feature subsets"),
        (tree(), {"conventions": {"float32_inputs": False}}, "float32"),
    ],
)
def test_a_misdescribed_model_is_diagnosed(wine, model, mistake, cause):
    assert cause in check(model.fit(*wine), *wine, **mistake).diagnosis


@pytest.mark.parametrize(
    ("model", "name"),
    [
        (trees.DecisionTreeRegressor(), "regression"),
        (ensemble.RandomForestRegressor(2), "regression"),
        (trees.ExtraTreeClassifier(), "random thresholds"),
        (ensemble.ExtraTreesClassifier(2), "random thresholds"),
        (tree(splitter="random"), "random thresholds"),
        (tree(monotonic_cst=[1] + [0] * 12), "monotonic constraints"),
        (forest(monotonic_cst=[1] + [0] * 12), "monotonic constraints"),
        (tree(class_weight="balanced"), "fractional weights"),
        (forest(class_weight="balanced_subsample"), "fractional weights"),
        (forest(min_weight_fraction_leaf=0.1), "min_weight_fraction_leaf"),
        (ensemble.GradientBoostingClassifier(n_estimators=1), "GradientBoostingClassifier"),
    ],
    ids=str,
)
def test_a_model_outside_the_rules_is_refused_by_name(wine, model, name):
    X, y = wine[0], wine[1] % 2
    with pytest.raises(InputError, match=name):
        check(model.fit(X, y), X, y)


@pytest.mark.parametrize("make", [tree, forest])
def test_data_outside_the_rules_is_refused_by_name(wine, make):
    X, y = wine
    with pytest.raises(InputError, match="unfitted"):
        check(make(), X, y)
    with pytest.raises(InputError, match="multi-output"):
        check(make().fit(X, np.c_[y, y]), X, np.c_[y, y])
    with pytest.raises(InputError, match="fitted on"):
        check(make().fit(X[:150], y[:150]), X, y)
    X[3, 2] = np.nan
    with pytest.raises(InputError, match="missing values: X, row 3, column 2"):
        check(make().fit(X, y), X, y)


def test_forgotten_or_fractional_weights_are_refused(wine):
    weights = whole_weights(len(wine[1]))
    for forgotten in (weights, 10 * weights + 10):
        with pytest.raises(InputError, match="weights="):
            check(tree().fit(*wine, sample_weight=forgotten), *wine)
    for passed in (None, weights / 2):
        with pytest.raises(InputError, match="fractional weights"):
            check(tree().fit(*wine, sample_weight=weights / 2), *wine, weights=passed)


def test_a_model_that_contradicts_its_parameters_is_refused(wine):
    with pytest.raises(InputError, match="max_leaf_nodes is 3"):
        check(tree().fit(*wine).set_params(max_leaf_nodes=3), *wine)
    model = forest(warm_start=True).fit(*wine).set_params(n_estimators=4, max_depth=1)
    with pytest.raises(InputError, match="different parameters"):
        check(model.fit(*wine), *wine)


def test_fractional_weights_are_refused_even_if_each_node_weighs_a_whole_number():
    X, y = np.c_[[0] * 8 + [1] * 4], [0] * 8 + [1] * 4
    for model in (tree(class_weight="balanced"), forest(1, class_weight="balanced_subsample")):
        with pytest.raises(InputError, match="fractional weights"):
            check(model.fit(X, y), X, y)
