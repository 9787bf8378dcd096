import itertools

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
    X, y = (column[:600] for column in real_data[1:])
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
    assert report.subject.schema.classes == ("a", "b", "c")


def test_a_categorical_column_of_numbers_is_those_numbers(wine):
    pandas = pytest.importorskip("pandas")
    X = pandas.DataFrame({"x": wine[0][:, 0], "c": pandas.Categorical(np.arange(178) % 5 * 3)})
    assert_conforms(tree().fit(X, wine[1]), X, wine[1])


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


def miscount_root(arrays):
    arrays.weighted_n_node_samples[0] += 0.5


def miscount_rows(arrays):
    arrays.n_node_samples[0] += 1


def blur_impurity(arrays):
    arrays.impurity[1] += 1e-12


def misstate_depth(arrays):
    arrays.max_depth += 1


@pytest.mark.parametrize("make", [tree, forest])
@pytest.mark.parametrize(
    ("corrupt", "rule"),
    [
        (misplace_threshold, "threshold.midpoint"),
        (swap_feature, "leaf.counts"),
        (blur_leaf, "leaf.probabilities"),
        (swap_classes, "leaf.vote"),
        (miscount, "leaf.counts"),
        (miscount_root, "leaf.counts"),
        (miscount_rows, "leaf.counts"),
        (blur_impurity, "leaf.counts"),
        (misstate_depth, "file.tree"),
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


def rules_broken(model, *data, **keywords):
    return {finding.rule for finding in check(model, *data, **keywords).findings}


@pytest.mark.parametrize("make", [tree, forest])
@pytest.mark.parametrize(
    ("fitted", "claimed", "rule"),
    [
        ({}, {"ccp_alpha": 0.05}, "growth.ccp_alpha"),
        ({"max_depth": 1}, {"ccp_alpha": 1e-6}, "growth.ccp_alpha"),
        ({"max_depth": 1}, {"ccp_alpha": 1e-6, "max_leaf_nodes": 30}, "growth.ccp_alpha"),
        ({}, {"max_leaf_nodes": 3}, "growth.best_first"),
        ({"max_features": 2}, {"max_features": None}, "draw.features"),
    ],
)
def test_parameters_that_the_trees_did_not_follow_are_found(wine, make, fitted, claimed, rule):
    model = make(**fitted).fit(*wine)
    for estimator in model, *getattr(model, "estimators_", ()):
        estimator.set_params(max_depth=None, **claimed)
    assert rule in rules_broken(model, *wine)


def test_a_tree_that_grew_level_by_level_is_not_best_first(wine):
    X, y = wine[0][:, 2:5], wine[1]
    model = tree(max_depth=3).fit(X, y)
    limits = {"max_depth": None, "max_leaf_nodes": model.get_n_leaves()}
    assert tree(**limits).fit(X, y).get_depth() > 3
    assert rules_broken(model.set_params(**limits), X, y) == {"growth.best_first"}


@pytest.mark.parametrize("criterion", ["gini", "entropy"])
def test_each_level_of_pruning_passes_as_itself_alone(wine, criterion):
    path = tree(criterion=criterion).cost_complexity_pruning_path(*wine).ccp_alphas
    for alpha in path:
        assert_conforms(tree(criterion=criterion, ccp_alpha=alpha).fit(*wine), *wine)
    for neighbours in itertools.pairwise(np.unique(path.round(9)) + 1e-8):
        for fitted, claimed in itertools.permutations(neighbours):
            model = tree(criterion=criterion, ccp_alpha=fitted).fit(*wine)
            assert rules_broken(model.set_params(ccp_alpha=claimed), *wine) == {"growth.ccp_alpha"}


@pytest.mark.parametrize(
    ("fitted", "claimed", "rule"),
    [
        ({}, {"n_estimators": 4}, "forest.trees"),
        ({"max_depth": 1}, {"max_depth": None}, "forest.trees"),
        ({}, {"criterion": "entropy"}, "forest.trees"),
        ({}, {"ccp_alpha": 0.1}, "forest.trees"),
        ({}, {"bootstrap": False}, "forest.trees"),
        ({"bootstrap": False}, {"bootstrap": True}, "forest.trees"),
        ({"max_samples": 0.5}, {"max_samples": None}, "draw.bootstrap"),
        ({}, {"max_samples": 100}, "draw.bootstrap"),
        ({}, {"class_weight": {0: 2}}, "draw.bootstrap"),
    ],
)
def test_a_forest_that_contradicts_its_trees_fails(wine, fitted, claimed, rule):
    assert rules_broken(forest(**fitted).fit(*wine).set_params(**claimed), *wine) == {rule}


def test_the_weights_that_a_forest_draws_by_are_those_given(wine):
    weights = whole_weights(len(wine[1])) / 2
    model = forest(class_weight="balanced", max_samples=0.7).fit(*wine, sample_weight=weights)
    assert_conforms(model, *wine, weights=weights)
    assert rules_broken(model, *wine, weights=weights[::-1]) == {"draw.bootstrap"}
    assert "pass them as weights=" in str(assert_conforms(model, *wine))


@pytest.mark.parametrize("make", [tree, forest])
@pytest.mark.parametrize(
    ("method", "spoil", "rules"),
    [
        ("predict", lambda labels: np.append(labels[0] + 7, labels[1:]), {"leaf.vote"}),
        ("predict_proba", lambda shares: shares * (1 - 1e-12), {"leaf.probabilities"}),
        ("apply", lambda leaves: leaves - 1, {"threshold.left"}),
    ],
)
def test_a_models_own_answers_are_held_to_its_nodes(wine, make, method, spoil, rules):
    model = make().fit(*wine)
    right = getattr(model, method)
    setattr(model, method, lambda X: spoil(right(X)))
    assert rules_broken(model, *wine) == (
        rules if make is tree or method == "apply" else {"forest.vote"}
    )


def test_answers_of_another_shape_are_a_finding(wine):
    model = forest(40, oob_score=True).fit(*wine)
    model.apply = lambda X: np.zeros((len(X), 2), int)
    model.oob_decision_function_ = model.oob_decision_function_[1:]
    assert rules_broken(model, *wine) == {"file.tree", "forest.out_of_bag"}


def test_a_score_left_over_from_an_earlier_fit_is_only_listed(wine):
    model = forest(40, oob_score=True).fit(*wine).set_params(oob_score=False, max_depth=1)
    assert "not checked: oob_score_" in str(assert_conforms(model.fit(*wine), *wine))


def test_the_caller_may_still_grant_pruning_of_their_own(wine):
    model = tree(max_depth=1).fit(*wine).set_params(max_depth=None)
    assert "pruning was right" in str(assert_conforms(model, *wine, conventions={"pruned": True}))


def test_answers_that_are_wrong_only_at_a_threshold_are_found():
    class Strict(trees.DecisionTreeClassifier):
        def predict(self, X):
            return super().predict(np.nextafter(np.float32(X), np.float32(np.inf)))

    X, y = np.c_[[1.0, 2, 3, 4]], [0, 0, 1, 1]
    model = Strict().fit(X, y)
    assert model.score(X, y) == 1
    assert rules_broken(model, X, y) == {"threshold.left"}


def test_a_wrong_answer_in_the_leaf_of_a_row_that_is_not_asked_about_is_found():
    class Forgetful(trees.DecisionTreeClassifier):
        def predict(self, X):
            return 0 * super().predict(X)

    X, y = np.c_[np.arange(10_240.0)], np.arange(10_240) == 1001  # every fifth row is asked about
    assert not check(Forgetful().fit(X, y * 1), X, y * 1).ok
    assert "2,048 of 10,240 rows" in str(check(tree().fit(X, y), X, y).unchecked)


@pytest.mark.parametrize("make", [tree, forest])
def test_importances_are_checked(wine, make):
    model = make().fit(*wine)
    changed = {"feature_importances_": np.roll(model.feature_importances_, 1)}
    model.__class__ = type("Changed", (type(model),), changed)
    assert rules_broken(model, *wine) == {"importance.share"}


def test_a_forest_that_gains_nothing_raises_no_false_alarm():
    X, y = [[0, 0], [0, 1], [1, 0], [1, 1]], [0, 1, 1, 0]
    assert_conforms(forest(bootstrap=False, max_depth=1).fit(X, y), X, y)


def test_the_out_of_bag_answers_are_checked(wine):
    model = forest(40, oob_score=True, max_depth=2).fit(*wine)
    assert "out-of-bag" not in str(assert_conforms(model, *wine))
    model.oob_score_ -= 0.01
    assert rules_broken(model, *wine) == {"forest.out_of_bag"}
    model.oob_score_, model.oob_decision_function_ = (
        model.score(*wine),
        model.predict_proba(wine[0]),
    )
    assert rules_broken(model, *wine) == {"forest.out_of_bag"}


def test_a_score_that_counts_rows_without_an_answer_is_reported_with_the_right_one(wine):
    with pytest.warns(UserWarning, match="OOB"):
        model = forest(oob_score=True).fit(*wine)
    always = sorted(set.intersection(*map(set, model.estimators_samples_)))
    right = np.delete(model.oob_decision_function_.argmax(axis=1) == wine[1], always).mean()
    text = str(assert_conforms(model, *wine))
    assert f"counts {len(always)} rows that every tree drew" in text
    assert f"it is {right:.4f}" in text
    model.oob_score_ = right
    assert "every tree drew" not in str(assert_conforms(model, *wine))
    model.oob_score_ += 0.01
    assert rules_broken(model, *wine) == {"forest.out_of_bag"}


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
        (trees.DecisionTreeRegressor(monotonic_cst=[1] + [0] * 12), "monotonic constraints"),
        (tree(monotonic_cst=[1] + [0] * 12), "monotonic constraints"),
        (forest(monotonic_cst=[1] + [0] * 12), "monotonic constraints"),
        (forest(min_weight_fraction_leaf=0.1), "min_weight_fraction_leaf"),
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


def test_forgotten_weights_are_refused(wine):
    weights = whole_weights(len(wine[1]))
    for forgotten in (weights, 10 * weights + 10, weights / 7):
        with pytest.raises(InputError, match="weights="):
            check(tree().fit(*wine, sample_weight=forgotten), *wine)


def test_a_forest_that_was_continued_with_other_parameters_is_refused(wine):
    model = forest(warm_start=True).fit(*wine).set_params(n_estimators=4, max_depth=1)
    with pytest.raises(InputError, match="different parameters"):
        check(model.fit(*wine), *wine)
