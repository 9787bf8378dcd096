"""Boosters, AdaBoost, Bagging and ExtraTrees: no false alarm, and each planted fault is placed."""

import copy
import functools
import itertools

import numpy as np
import pytest
from planted import undecided

from treeoracle import InputError, assert_conforms, check

pytest.importorskip("sklearn", minversion="1.9")
pandas = pytest.importorskip("pandas")
datasets = pytest.importorskip("sklearn.datasets")
ensemble = pytest.importorskip("sklearn.ensemble")
trees = pytest.importorskip("sklearn.tree")
binned = pytest.importorskip("sklearn.ensemble._hist_gradient_boosting.gradient_boosting")
FAMILIES = pytest.importorskip("random_ensembles").FAMILIES

TABLES = {
    "Classifier": [own[::2] for own in datasets.load_breast_cancer(return_X_y=True)],
    "Regressor": [own[:150] for own in datasets.load_diabetes(return_X_y=True)],
}
BOTH = ("GradientBoosting", "HistGradientBoosting", "Bagging")
NAMES = [*map("".join, itertools.product(BOTH, TABLES)), "AdaBoostClassifier"]
EXTRA = ["ExtraTreesClassifier", "ExtraTreesRegressor"]
T, LATE = 10, 8


def rows_of(name):
    return TABLES["Classifier" if name.endswith("Classifier") else "Regressor"]


def make(name, **parameters):
    size = "max_iter" if name.startswith("Hist") else "n_estimators"
    return getattr(ensemble, name)(**{size: T, "random_state": 0, **parameters})


@functools.cache
def _fitted(name):
    return make(name).fit(*rows_of(name))


def fitted(name):
    return copy.deepcopy(_fitted(name))


def arrays_of(model, t):
    """Tree t's values, whether each node is a leaf, and its sides for NaN, all in place."""
    if hasattr(model, "_predictors"):
        nodes = model._predictors[t][0].nodes
        return nodes["value"], nodes["is_leaf"] != 0, nodes["missing_go_to_left"]
    arrays = np.ravel(model.estimators_)[t].tree_
    return arrays.value, arrays.children_left < 0, arrays.missing_go_to_left


def places(report):
    return [(f.tree, f.node, f.rule) for f in report.findings]


@pytest.mark.filterwarnings("ignore")
@pytest.mark.parametrize("family", [name for name in FAMILIES if name != "trees"])
@pytest.mark.parametrize("seed", range(3))
def test_random_settings_raise_no_false_alarm(family, seed):
    wine = "Classifier", datasets.load_wine(return_X_y=True)
    kind, table = [*TABLES.items(), wine][seed]
    model, X, y, weights = FAMILIES[family](seed, kind, *table)
    assert_conforms(model, X, y, weights=weights)


@pytest.mark.parametrize("name", NAMES + EXTRA)
def test_a_model_passes_on_its_own_targets_alone(name):
    model, (X, y) = fitted(name), rows_of(name)
    assert_conforms(model, X, y)
    altered, other = y.copy(), np.arange(0, len(y), 20)
    altered[other] = y[other[::-1]]
    assert check(model, X, altered).findings[0].tree == 0


@pytest.mark.parametrize("name", NAMES)
def test_the_second_best_feature_late_in_the_run_is_found(monkeypatch, name):
    """One tree is grown without the feature that its root wants. All that it states is true."""
    calls, grower = itertools.count(), binned.TreeGrower

    def without(X, j):
        X = X.copy(order="K")
        X[:, j] = 0
        return X

    def blind_grower(X_binned, **more):
        honest = grower(X_binned, **more)
        if next(calls) != LATE:
            return honest
        return grower(without(X_binned, honest.root.split_info.feature_idx), **more)

    def blinded(fit):
        @functools.wraps(fit)
        def blind_fit(tree, X, y, **more):
            fit(tree, X, y, **more)
            if next(calls) == LATE:
                fit(tree, without(X, tree.tree_.feature[0]), y, **more)
            return tree

        return blind_fit

    monkeypatch.setattr(binned, "TreeGrower", blind_grower)
    for kind in trees.DecisionTreeClassifier, trees.DecisionTreeRegressor:
        monkeypatch.setattr(kind, "fit", blinded(kind.fit))
    found = places(check(make(name).fit(*rows_of(name)), *rows_of(name)))
    assert found[0] == (LATE, 0, "split.best")
    assert {t for t, _, _ in found} == {LATE}


@pytest.mark.parametrize("name", NAMES + EXTRA)
def test_a_leaf_that_is_off_by_one_percent_is_found(name):
    model = fitted(name)
    values, is_leaf, _ = arrays_of(model, LATE)
    leaf = is_leaf.nonzero()[0][-1]
    values[leaf] *= 1.01
    t, node, rule = places(check(model, *rows_of(name)))[0]
    assert (t, node, rule[:5]) == (LATE, leaf, "leaf.")


@pytest.mark.parametrize("has_gaps", [False, True])
@pytest.mark.parametrize("name", [n for n in NAMES + EXTRA if n[0] in "HBE"])
def test_a_wrong_side_for_nan_is_found(name, has_gaps):
    X, y = rows_of(name)
    X = np.where(has_gaps & (np.random.default_rng(0).random(X.shape) < 0.1), np.nan, X)
    model = make(name).fit(X, y)
    arrays_of(model, LATE)[2][0] ^= 1
    found = places(check(model, X, y))
    assert found[0][0] == LATE
    if not has_gaps:
        assert found == [(LATE, 0, "missing.unseen")]
    elif name in EXTRA:  # either side might have been drawn, but the rows went the other way
        assert (LATE, 1, "leaf.counts") in found
    else:
        assert (LATE, 0, "split.best") in found


@pytest.mark.parametrize("name", NAMES + EXTRA)
def test_answers_that_are_not_its_trees_are_found(monkeypatch, name):
    model = fitted(name)
    call = "predict_proba" if name.endswith("Classifier") else "predict"
    honest = getattr(type(model), call)
    monkeypatch.setattr(type(model), call, lambda self, X: honest(self, X) * (1 + 1e-9))
    assert {finding.tree for finding in check(model, *rows_of(name)).findings} == {None}


@pytest.mark.parametrize("name", NAMES + EXTRA)
def test_a_model_with_fewer_trees_than_it_claims_fails(name):
    model = fitted(name).set_params(**{"max_iter" if "Hist" in name else "n_estimators": T + 1})
    assert not check(model, *rows_of(name)).ok


@pytest.mark.parametrize("stated", ["estimator_weights_", "estimator_errors_"])
def test_adaboost_is_held_to_its_weights_and_errors(stated):
    model = fitted("AdaBoostClassifier")
    getattr(model, stated)[LATE] *= 1 + 1e-8
    assert places(check(model, *TABLES["Classifier"]))[0] == (LATE, 0, "reweighting.rounds")


def test_adaboost_may_end_early_only_for_its_two_reasons():
    perfect, useless = ([[0], [1]], [0, 1]), ([[0], [0], [0]], [0, 0, 1])
    for rows in perfect, useless:
        model = make("AdaBoostClassifier").fit(*rows)
        assert len(model.estimators_) < T
        assert_conforms(model, *rows)
    model = fitted("AdaBoostClassifier")
    model.estimators_, model.estimator_weights_[LATE:] = model.estimators_[:LATE], 0
    [finding] = check(model, *TABLES["Classifier"]).findings
    assert "after 8 of 10 trees" in finding.detail


@pytest.mark.parametrize("name", ["HistGradientBoostingClassifier", "BaggingClassifier"])
def test_class_weights_by_index_fail_by_name_unless_they_are_allowed(name):
    def weighted(weights):
        if name.startswith("Hist"):
            return {"class_weight": weights}
        return {"estimator": trees.DecisionTreeClassifier(max_depth=2, class_weight=weights)}

    X, y = TABLES["Classifier"]
    X = X[:, :3]
    assert_conforms(make(name, **weighted({1: 5})).fit(X, y), X, y)
    model = make(name, **weighted({1: 5})).fit(X, y + 1)
    report = check(model, X, y + 1)
    assert (report.verdict, [*report.ungranted]) == ("fail", ["class_weight_by_index"])
    report = assert_conforms(model, X, y + 1, conventions={"class_weight_by_index": True})
    assert report.conventions["class_weight_by_index"] == 1
    # As a release without the bug would fit it.
    mended = make(name, **weighted({0: 5})).fit(X, y + 1).set_params(**weighted({1: 5}))
    for member in [*mended.estimators_, mended.estimator_] if name.startswith("Bagging") else ():
        member.class_weight = {1: 5}
    assert_conforms(mended, X, y + 1)


def test_training_that_a_booster_does_not_record_is_not_decided():
    X, y = TABLES["Regressor"]
    model = make("HistGradientBoostingRegressor", warm_start=True).fit(X, y)
    model.set_params(max_iter=T + 2, max_leaf_nodes=3).fit(X, y)
    assert "the earlier rounds" in undecided(model, X, y)
    arrays_of(model, 2)[0][-1] *= 1.01
    assert check(model, X, y).verdict == "fail"
    model = make("GradientBoostingRegressor").fit(X, y, monitor=lambda t, *_: t == 2)
    assert "monitor" in undecided(model, X, y)
    model = fitted("GradientBoostingRegressor")
    model.estimators_ = model.estimators_[:3]
    assert check(model, X, y).verdict == "fail"


@pytest.mark.parametrize("name", ["RandomForestClassifier", "BaggingRegressor"])
def test_rows_in_another_order_are_named_and_a_tree_without_rows_fails(name):
    model, (X, y) = fitted(name), rows_of(name)
    assert "order" in undecided(model, X[::-1], y[::-1])
    model.estimators_[LATE].tree_.weighted_n_node_samples[:] = 0
    assert {finding.tree for finding in check(model, X, y).findings} - {None} == {LATE}


def test_a_bagged_tree_is_judged_on_its_own_columns():
    X, y = TABLES["Regressor"]
    model = make("BaggingRegressor", max_features=3).fit(X, y)
    assert_conforms(model, X, y)
    model.estimators_[LATE] = model.estimators_[0]
    assert {finding.tree for finding in check(model, X, y).findings} - {None} == {LATE}


@pytest.mark.parametrize(
    ("grown", "claimed", "words"),
    [
        ({"max_features": 1}, {"max_features": 8, "max_features_": 8}, "too few cuts"),
        ({"min_samples_split": 500}, {"min_samples_split": 2}, "every draw gives a split"),
        ({"splitter": "best"}, {"splitter": "random"}, "evenly over their gaps"),
    ],
)
def test_a_lazy_extra_tree_fails(grown, claimed, words):
    model = trees.ExtraTreeRegressor(random_state=0, **grown).fit(*TABLES["Regressor"])
    vars(model).update(claimed)
    assert words in check(model, *TABLES["Regressor"]).text(None)


@pytest.mark.parametrize(("n_rows", "max_bins"), [(12_000, 255), (230_000, 16)])
def test_the_rows_that_are_held_out_and_binned_are_recovered_without_a_seed(n_rows, max_bins):
    X, y = datasets.make_classification(n_rows, 2, n_redundant=0, random_state=0)
    model = ensemble.HistGradientBoostingClassifier(max_iter=2, max_bins=max_bins).fit(X, y)
    assert assert_conforms(model, X, y).subject.trees[0].N == 0.9 * n_rows
    with pytest.raises(InputError, match="bins cannot be recovered"):
        check(model, X[::-1], y[::-1])


def test_rows_to_validate_on_leave_all_others_to_train_on():
    X, y = TABLES["Regressor"]
    model = make("HistGradientBoostingRegressor", early_stopping=True)
    assert_conforms(model.fit(X[50:], y[50:], X_val=X[:50], y_val=y[:50]), X[50:], y[50:])


@pytest.mark.parametrize("missing", [None, np.nan])
def test_a_category_that_changes_sides_is_found(missing):
    rng = np.random.default_rng(0)
    codes, noise = rng.integers(0, 20, 900), rng.normal(size=900)
    words = np.array([*"abcdefghijklmnopqrs", missing], object)[codes]
    X, y = (
        pandas.DataFrame({"x": noise, "word": pandas.Series(words, dtype=object)}),
        codes * 7 % 20,
    )
    model = make("HistGradientBoostingRegressor", categorical_features=["word"]).fit(X, y + noise)
    assert_conforms(model, X, y + noise)
    model._predictors[LATE][0].raw_left_cat_bitsets[0, 0] ^= 1
    assert places(check(model, X, y + noise))[0][:2] == (LATE, 0)


@pytest.mark.parametrize("name", ["GradientBoostingRegressor", "HistGradientBoostingRegressor"])
def test_forgotten_weights_are_refused(name):
    X, y = TABLES["Regressor"]
    with pytest.raises(InputError, match="weights="):
        check(make(name).fit(X, y, sample_weight=y), X, y)


@pytest.mark.parametrize(
    ("name", "parameters", "words"),
    [
        ("AdaBoostRegressor", {}, "AdaBoostRegressor"),
        ("IsolationForest", {}, "IsolationForest: pass a decision tree"),
        ("BaggingRegressor", {"estimator": ensemble.ExtraTreesRegressor(1)}, "of ExtraTrees"),
        ("GradientBoostingRegressor", {"subsample": 0.5}, "subsample=1.0"),
        ("GradientBoostingRegressor", {"max_features": 2}, "max_features=None"),
        ("GradientBoostingRegressor", {"loss": "huber", "ccp_alpha": 1}, "'huber'.*ccp_alpha"),
        ("GradientBoostingRegressor", {"init": trees.DecisionTreeRegressor()}, "init=None"),
        ("GradientBoostingRegressor", {"n_iter_no_change": 2, "random_state": None}, "held-out"),
        ("GradientBoostingClassifier", {"loss": "exponential"}, "'exponential'"),
        ("HistGradientBoostingRegressor", {"loss": "poisson"}, "'poisson'"),
        ("HistGradientBoostingRegressor", {"max_features": 0.5}, "max_features=1.0"),
        ("HistGradientBoostingRegressor", {"monotonic_cst": [1] * 10}, "monotonic"),
        ("HistGradientBoostingRegressor", {"interaction_cst": "pairwise"}, "interaction"),
    ],
)
def test_what_cannot_be_replayed_is_refused_by_name(name, parameters, words):
    X, y = (own[:60] for own in rows_of(name))
    with pytest.raises(InputError, match=words):
        check(make(name, **parameters).fit(X, y), X, y)


@pytest.mark.parametrize("name", NAMES + EXTRA)
def test_an_unfitted_model_and_other_columns_are_refused(name):
    X, y = rows_of(name)
    with pytest.raises(InputError, match=f"an unfitted {name}"):
        check(make(name), X, y)
    with pytest.raises(InputError, match="features, but the data has 3"):
        check(fitted(name), X[:, :3], y)
