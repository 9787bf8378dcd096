import re

import numpy as np
import pytest

from treeoracle import InputError, assert_conforms, check

lightgbm = pytest.importorskip("lightgbm")

PLAIN = {"learning_rate": 1, "boost_from_average": False, "enable_bundle": False, "verbose": -1}
PLAIN |= {"min_data_in_leaf": 1, "min_data_in_bin": 1, "max_bin": 10_000, "num_leaves": 200}
PLAIN |= {"num_threads": 1}


def train(X, y, weights=None, rounds=1, **parameters):
    return lightgbm.train(PLAIN | parameters, lightgbm.Dataset(X, y, weight=weights), rounds)


def rules_broken(*arguments, **keywords):
    return {finding.rule for finding in check(*arguments, **keywords).findings}


@pytest.fixture
def table(wine):
    return wine[0], wine[1] % 2


@pytest.mark.parametrize(
    "parameters", [{}, {"min_data_in_leaf": 20}, {"max_depth": 2}, {"num_leaves": 4}]
)
def test_splitting_pure_nodes_is_the_only_fault_on_real_data(real_data, parameters):
    _, X, y = real_data
    assert rules_broken(train(X, y % 2, **parameters), X, y % 2) <= {"stop.pure"}


def test_a_pure_root_is_split():
    X, y = np.array([[1.0], [2.0], [3.0]]), np.ones(3)
    assert rules_broken(train(X, y), X, y) == {"stop.pure"}


def test_a_limit_on_leaves_excuses_only_a_tree_that_reached_it(table):
    assert "pruned" not in assert_conforms(train(*table, num_leaves=3), *table).conventions
    text = train(*table, num_leaves=3).model_to_string()
    roomier = lightgbm.Booster(model_str=text.replace("[num_leaves: 3]", "[num_leaves: 4]"))
    assert rules_broken(roomier, *table) == {"growth.best_first"}


def test_the_order_of_best_first_growth_is_judged(wine):
    X, y = wine[0], wine[1] // 2 + (wine[0][:, 0] > 13.5) == 1
    text = train(X, y, max_depth=2, num_leaves=4).model_to_string()
    deeper = lightgbm.Booster(model_str=text.replace("[max_depth: 2]", "[max_depth: -1]"))
    assert rules_broken(deeper, X, y) == {"growth.best_first"}


def test_the_wrappers_own_answers_are_checked(table):
    model = lightgbm.LGBMRegressor(n_estimators=1, max_depth=2, **PLAIN).fit(*table)
    right = model.predict
    model.predict = lambda X, **keywords: right(X[:, ::-1], **keywords)
    assert rules_broken(model, *table) == {"threshold.left", "leaf.probabilities"}


def test_weights_are_judged_and_not_forgotten(table):
    weights = np.random.default_rng(0).integers(1, 5, len(table[1]))
    booster = train(*table, weights, min_data_in_leaf=0, max_depth=2)
    assert_conforms(booster, *table, weights=weights)
    with pytest.raises(InputError, match="weights="):
        check(booster, *table)
    with pytest.raises(InputError, match="min_data_in_leaf=0"):
        check(train(*table, weights), *table, weights=weights)


def test_the_wrapper_frames_and_sparse_input_are_judged(table):
    X, y = pytest.importorskip("pandas").DataFrame(table[0]).add_prefix("f "), table[1]
    model = lightgbm.LGBMRegressor(n_estimators=1, max_depth=2, **PLAIN).fit(X, y)
    assert_conforms(model, X[X.columns[::-1]], y)
    X = pytest.importorskip("scipy.sparse").csr_matrix(np.round(X - X.median()))
    assert_conforms(train(X, y, max_depth=2), X, y)


@pytest.mark.parametrize(
    ("key", "value", "rule"),
    [
        ("threshold", "1e9", "split.nonempty"),
        ("leaf_value", "0.5", "leaf.probabilities"),
        ("internal_count", "7", "leaf.counts"),
    ],
)
def test_a_corrupted_model_is_caught(table, key, value, rule):
    text = re.sub(r"tree_sizes=.*\n", "", train(*table, max_depth=2).model_to_string())
    text = re.sub(rf"(?m)^{key}=\S+", f"{key}={value}", text)
    assert rule in rules_broken(lightgbm.Booster(model_str=text), *table)


@pytest.mark.parametrize(
    ("parameters", "name"),
    [
        ({"rounds": 2, "max_depth": 1}, "several boosting rounds"),
        ({"reg_lambda": 1}, r"regularisation \(set lambda_l2=0\)"),
        ({"min_gain_to_split": 1}, "regularisation"),
        ({"learning_rate": 0.1}, "shrinkage"),
        ({"boost_from_average": True}, "boost_from_average=False"),
        ({"objective": "binary"}, "other objectives"),
        ({"max_bin": 63}, "binning"),
        ({"min_data_in_bin": 3}, "binning"),
        ({"max_bin_by_feature": [10_000] * 12 + [20]}, "binning"),
        ({"bin_construct_sample_cnt": 50}, "binning"),
        ({"feature_fraction": 0.5}, "sampling"),
        ({"extra_trees": True}, "random thresholds"),
        ({"linear_tree": True}, "other boosters"),
        ({"zero_as_missing": True}, "missing values"),
        ({"min_sum_hessian_in_leaf": 5}, "min_sum_hessian_in_leaf"),
        ({"monotone_constraints": [1] + [0] * 12}, "monotonic constraints"),
        ({"interaction_constraints": [[0, 1]]}, "interaction constraints"),
    ],
)
def test_a_model_outside_the_rules_is_refused_by_name(table, parameters, name):
    with pytest.raises(InputError, match=name):
        check(train(*table, **parameters), *table)


def test_data_outside_the_rules_is_refused_by_name(table):
    X, y = table
    holes = np.where(X > 1000, np.nan, X)
    for name, rows, labels in [
        ("regression", X, X[:, 0].copy()),
        ("missing values", holes, y),
        ("binning", np.array([[1.0], [1 + 2.0**-52]]), np.array([0, 1])),
        ("binning", np.array([[1.0], [1 + 2.0**-51]]), np.array([0, 1])),
        ("binning", np.array([[-1e308], [-1.6e308]]), np.array([0, 1])),
        ("rounds to float32", np.array([[2**30], [2**30 + 1]]), np.array([0, 1])),
    ]:
        with pytest.raises(InputError, match=name):
            check(train(rows, labels), rows, labels)
    kinds = lightgbm.Dataset(X.round(), y, categorical_feature=[0])
    with pytest.raises(InputError, match="categorical"):
        check(lightgbm.train(PLAIN, kinds, 1), X.round(), y)
    with pytest.raises(InputError, match="unfitted"):
        check(lightgbm.LGBMRegressor(), X, y)


def test_ordered_categories_are_refused_since_it_splits_their_codes():
    pandas = pytest.importorskip("pandas")
    X, y = pandas.DataFrame({"size": pandas.Categorical([5, 9], ordered=True)}), np.arange(2)
    with pytest.raises(InputError, match="categorical"):
        check(train(X, y), X, y)
