import json

import numpy as np
import pytest

from treeoracle import InputError, assert_conforms, check

xgboost = pytest.importorskip("xgboost")

PLAIN = {"tree_method": "exact", "learning_rate": 1, "reg_lambda": 0, "base_score": 0, "n_jobs": 1}


def fit(X, y, weights=None, **parameters):
    model = xgboost.XGBRegressor(**{"n_estimators": 1, "max_depth": 40} | PLAIN | parameters)
    return model.fit(X, y, sample_weight=weights)


@pytest.fixture
def table(wine):
    return wine[0], wine[1] % 2


@pytest.mark.parametrize(
    "parameters", [{}, {"min_child_weight": 0}, {"min_child_weight": 6.5}, {"max_depth": 2}]
)
def test_one_tree_raises_no_false_alarm(real_data, parameters):
    _, X, y = real_data
    model = fit(X, y % 2, **parameters)
    assert_conforms(model, X, y % 2)
    assert_conforms(model.get_booster(), X, y % 2)


def test_weights_are_judged_and_not_forgotten(table):
    weights = np.random.default_rng(0).integers(1, 5, len(table[1]))
    model = fit(*table, weights)
    assert_conforms(model, *table, weights=weights)
    with pytest.raises(InputError, match="weights="):
        check(model, *table)
    with pytest.raises(InputError, match="min_child_weight"):
        check(fit(*table, weights, min_child_weight=3), *table, weights=weights)


def test_rows_of_weight_0_give_thresholds():
    X, y, weights = np.c_[[0.0, 1, 4]], [0, 0, 1], [1, 0, 1]
    assert_conforms(fit(X, y, weights), X, y, weights=weights)
    assert not check(fit(X, y, weights), X, y, True, weights=weights).ok


@pytest.mark.filterwarnings("ignore:.*updater")
def test_another_updater_is_refused_though_the_booster_forgets_it(table):
    with pytest.raises(InputError, match="updater"):
        check(fit(*table, updater="grow_quantile_histmaker").get_booster(), *table)


def test_the_wrappers_own_answers_are_checked(table):
    model = fit(*table)
    model.predict = lambda X, **keywords: np.full(len(X), 0.5)
    assert check(model, *table).findings[0].kind == "wrong answer"


def test_a_frame_is_matched_by_name(table):
    X, y = pytest.importorskip("pandas").DataFrame(table[0]).add_prefix("f "), table[1]
    assert_conforms(fit(X, y), X[X.columns[::-1]], y)


@pytest.mark.parametrize(
    ("key", "node", "change", "rule"),
    [
        ("split_conditions", 0, 0.001, "threshold.midpoint"),
        ("split_conditions", -1, 0.001, "leaf.probabilities"),
        ("sum_hessian", -1, 1.0, "leaf.counts"),
    ],
)
def test_a_corrupted_model_is_caught(table, key, node, change, rule):
    booster = fit(*table).get_booster()
    saved, config = json.loads(booster.save_raw("json")), booster.save_config()
    saved["learner"]["gradient_booster"]["model"]["trees"][0][key][node] += change
    booster.load_model(bytearray(json.dumps(saved), "utf-8"))
    booster.load_config(config)
    assert {finding.rule for finding in check(booster, *table).findings} == {rule}


def test_the_overflow_of_a_midpoint_is_found():
    X, y = np.array([[2e38], [3e38]]), [0, 1]
    assert check(fit(X, y, max_depth=1), X, y).findings[0].rule == "split.nonempty"


def test_a_misdescribed_model_is_diagnosed(table):
    X, y = np.array([[1], [1 + 2.0**-23]]), [0, 1]
    assert_conforms(fit(X, y), X, y)
    assert not check(fit(X, y), X, y, conventions={"less_than": False}).ok
    report = check(fit(*table), *table, conventions={"float32_thresholds": False})
    assert "float32 thresholds" in report.diagnosis


@pytest.mark.parametrize(
    ("parameters", "name"),
    [
        ({"n_estimators": 2}, "several boosting rounds"),
        ({"num_parallel_tree": 2}, "several boosting rounds or trees"),
        ({"reg_lambda": 1}, r"regularisation \(set reg_lambda=0\)"),
        ({"reg_alpha": 1, "gamma": 1}, "reg_alpha=0.*gamma=0"),
        ({"max_delta_step": 0.1}, "regularisation"),
        ({"learning_rate": 0.3}, "shrinkage"),
        ({"base_score": None}, "base_score=0"),
        ({"tree_method": "hist"}, "binning"),
        ({"subsample": 0.5}, "sampling"),
        ({"colsample_bytree": 0.5}, "sampling"),
        ({"max_leaves": 3}, "leaves"),
        ({"booster": "dart"}, "other boosters"),
        ({"objective": "binary:logistic", "base_score": 0.5}, "other objectives"),
        ({"objective": lambda y, guess: (guess - y, np.ones(len(y)))}, "custom objective"),
        ({"monotone_constraints": (1,)}, "monotonic constraints"),
        ({"interaction_constraints": "[[0, 1]]"}, "interaction constraints"),
        ({"missing": 0}, "missing values"),
    ],
)
def test_a_model_outside_the_rules_is_refused_by_name(table, parameters, name):
    with pytest.raises(InputError, match=name):
        check(fit(*table, **parameters), *table)


def test_data_outside_the_rules_is_refused_by_name(table):
    X, y = table
    holes = np.where(X > 1000, np.nan, X)
    for name, rows, labels in [
        ("regression", X, X[:, 0]),
        ("multi-output", X, np.c_[y, y]),
        ("missing values", holes, y),
        ("sparse input", pytest.importorskip("scipy.sparse").csr_matrix(X), y),
    ]:
        with pytest.raises(InputError, match=name):
            check(fit(rows, labels), rows, labels)
    for model in (xgboost.XGBRegressor(), xgboost.Booster()):
        with pytest.raises(InputError, match="unfitted"):
            check(model, X, y)
