import re
from pathlib import Path

import numpy as np
import pytest
from planted import first_faults, random_models, table, towns, undecided

from treeoracle import InputError, assert_conforms, check
from treeoracle.adapters.lightgbm.parameters import PARAMETERS

lightgbm = pytest.importorskip("lightgbm")

QUIET = {"verbose": -1, "num_threads": 1}
OBJECTIVES = {
    "values": {"objective": "regression"},
    "two classes": {"objective": "binary"},
    "three classes": {"objective": "multiclass", "num_class": 3},
}


def grown(X, y, weights=None, rounds=3, **parameters):
    return lightgbm.train(QUIET | parameters, lightgbm.Dataset(X, y, weight=weights), rounds)


def train(kind, rounds=13, **parameters):
    X, y = table(kind)
    return grown(X, y, None, rounds, **OBJECTIVES[kind] | parameters), X, y


def loaded(text):
    return lightgbm.Booster(model_str=re.sub(r"tree_sizes=.*\n", "", text))


def changed(booster, t, key, i, change):
    """A copy with one number of tree t changed."""
    parts = booster.model_to_string().split("\nTree=")
    line = re.search(rf"\n{key}=(.*)", parts[t + 1])
    words = line[1].split()
    words[i] = str(change(float(words[i]) if "." in words[i] else int(words[i])))
    parts[t + 1] = parts[t + 1].replace(line[0], f"\n{key}={' '.join(words)}")
    return loaded("\nTree=".join(parts))


def claiming(booster, **parameters):
    text = booster.model_to_string()
    for name, value in parameters.items():
        text = re.sub(rf"\[{name}: .*\]", f"[{name}: {value}]", text)
    return loaded(text)


def rules_broken(*arguments, **keywords):
    return {finding.rule for finding in check(*arguments, **keywords).findings}


@pytest.mark.parametrize("kind", OBJECTIVES)
def test_default_settings_pass(kind):
    X, y = table(kind)
    make = lightgbm.LGBMRegressor if kind == "values" else lightgbm.LGBMClassifier
    y = y if kind == "values" else np.array(["z", "y", "x"])[y]
    model = make(verbose=-1, n_jobs=1).fit(X, y)
    assert sum(assert_conforms(model, X, y).splits.values()) > 1000


@pytest.mark.filterwarnings("ignore")
def test_random_settings_raise_no_false_alarm():
    for model, X, y, weights in random_models("lightgbm", 12):
        assert_conforms(model, X, y, weights=weights)


@pytest.mark.parametrize("k", [3, 12, 90])
def test_categories_pass_and_a_moved_one_fails(k):
    X, y = towns(k)
    booster = grown(X, y, rounds=6, num_leaves=8)
    assert_conforms(booster, X[X.columns[::-1]], y)
    splits = booster.trees_to_dataframe().query("tree_index == 5 and decision_type == '=='")
    node = min(int(name.partition("S")[2]) for name in splits.node_index)
    t, faults = first_faults(changed(booster, 5, "cat_threshold", 0, lambda bits: bits ^ 6), X, y)
    assert t == 5
    assert faults & {("split.best", node), ("subset.candidates", node)}


def test_ordered_categories_are_numbers_and_listed_columns_are_nominal():
    X, y = towns(12)
    ordered = X.assign(town=X.town.cat.as_ordered())
    assert not assert_conforms(grown(ordered, y), ordered, y).subject.schema.categories
    codes = X.assign(town=X.town.cat.codes).to_numpy()
    booster = lightgbm.train(QUIET, lightgbm.Dataset(codes, y, categorical_feature=[1]), 3)
    assert list(assert_conforms(booster, codes, y).subject.schema.categories) == [1]


def test_a_second_best_split_fails_late_in_the_run():
    booster, X, y = train("two classes", 31)
    best = booster.dump_model()["tree_info"][30]["tree_structure"]["split_feature"]
    booster = lightgbm.Booster(QUIET | OBJECTIVES["two classes"], lightgbm.Dataset(X, y))
    for t in range(31):
        if t == 30:
            booster.reset_parameter({"feature_contri": [int(j != best) for j in range(30)]})
        booster.update()
    first = check(claiming(booster, feature_contri=""), X, y).findings[0]
    assert (first.tree, first.node, first.rule, first.best.feature) == (30, 0, "split.best", best)


@pytest.mark.parametrize("kind", OBJECTIVES)
def test_each_leaf_fails_if_it_is_off_by_one_percent(kind):
    booster, X, y = train(kind, 19 // OBJECTIVES[kind].get("num_class", 1) + 1, num_leaves=4)
    for i in range(4):
        wrong = changed(booster, 18, "leaf_value", i, lambda value: value * 1.01)
        assert first_faults(wrong, X, y) == (18, {("leaf.step", 3 + i)})


def test_a_wrong_side_for_nan_fails():
    booster, X, y = train("values", 16, max_depth=2)
    t, faults = first_faults(changed(booster, 15, "decision_type", 1, lambda bits: bits ^ 2), X, y)
    assert t == 15
    assert ("split.best", 1) in faults
    assert not {node for _, node in faults} & {0, 2}


@pytest.mark.parametrize("kind", OBJECTIVES)
def test_one_altered_target_fails_in_its_own_leaf(kind):
    booster, X, y = train(kind, 1, num_leaves=4)
    leaf = 3 + booster.predict(X[:1], pred_leaf=True)[0, 0]
    t, faults = first_faults(booster, X, np.append(y[0] + 1, y[1:]))
    assert t == 0
    assert ("leaf.step", leaf) in faults


@pytest.mark.parametrize(
    ("key", "change", "rule"),
    [
        ("internal_count", lambda n: n + 1, "leaf.counts"),
        ("internal_weight", lambda H: H * 1.001, "score.second_order"),
        ("split_gain", lambda gain: gain * 1.001, "score.second_order"),
    ],
)
def test_stated_counts_sums_and_gains_are_checked(key, change, rule):
    booster, X, y = train("two classes")
    assert first_faults(changed(booster, 12, key, 1, change), X, y) == (12, {(rule, 1)})


@pytest.mark.parametrize(
    ("trained", "claimed", "rule"),
    [
        ({"min_gain_to_split": 1e30}, {"min_gain_to_split": 0}, "stop.min_gain"),
        ({"num_leaves": 3}, {"num_leaves": 4}, "stop.min_gain"),
        ({"num_leaves": 4}, {"num_leaves": 3}, "growth.best_first"),
        ({"num_leaves": 4, "max_depth": 2}, {"max_depth": -1}, "growth.best_first"),
        ({"min_data_in_leaf": 5}, {"min_data_in_leaf": 20}, "split.min_samples_leaf"),
        ({"min_data_in_leaf": 25}, {"min_data_in_leaf": 20}, "split.best"),
        ({"lambda_l2": 1}, {"lambda_l2": 0}, "leaf.step"),
        ({"boost_from_average": False}, {"learning_rate": 0.2}, "leaf.step"),
    ],
)
def test_a_model_is_held_to_the_parameters_that_it_records(trained, claimed, rule):
    booster, X, y = train("values", 4, **trained)
    assert_conforms(booster, X, y)
    assert rule in rules_broken(claiming(booster, **claimed), X, y)


def test_edges_that_leave_no_candidate_are_not_the_models_to_choose():
    booster, X, y = train("values", min_data_in_bin=1000, feature_pre_filter=False)
    with pytest.raises(InputError, match="bins cannot be recovered"):
        check(claiming(train("values")[0], max_bin=3), X, y)
    assert "split.best" in rules_broken(claiming(booster, min_data_in_bin=3), X, y)


def test_a_run_may_end_only_where_nothing_splits_or_early_stopping_says():
    booster, X, y = train("values", 100, min_gain_to_split=30_000)
    assert booster.num_trees() < 100
    assert not any("ended" in gap for gap in assert_conforms(booster, X, y).unchecked)
    shorter = loaded(booster.model_to_string(num_iteration=3))
    assert "why training ended after 3 of 100 rounds" in assert_conforms(shorter, X, y).unchecked
    shorter.best_iteration = 0  # as `train` leaves it
    assert first_faults(shorter, X, y) == (3, {("stop.min_gain", 0)})


def test_parameters_with_more_digits_than_its_text_keeps_pass():
    untidy = {"eta": 1 / 3, "reg_lambda": np.pi, "lambda_l1": 1 / 7, "scale_pos_weight": 2 / 3}
    booster, X, y = train("two classes", 5, **untidy)
    assert "digits" not in str(assert_conforms(booster, X, y))
    saved = loaded(booster.model_to_string())
    assert "digits" in str(assert_conforms(saved, X, y))
    assert "digits" not in str(assert_conforms(saved, X, y, options=untidy))
    wrong = changed(booster, 4, "leaf_value", 0, lambda value: value * 1.001)
    assert rules_broken(wrong, X, y) == {"leaf.step"}


def test_the_table_has_the_aliases_that_the_library_has():
    for name, aliases in PARAMETERS.aliases.items():
        assert [name, *aliases] == lightgbm.basic._ConfigAliases.get_sorted(name)


def test_a_wrapper_is_held_to_its_own_parameters():
    X, y = table("values")
    for stated in {"n_estimators": 3}, {"num_leaves": 4}, {"learning_rate": 0.2}:
        model = lightgbm.LGBMRegressor(n_estimators=2, min_data=9, **QUIET).fit(X, y)
        assert_conforms(model, X, y)
        assert check(model.set_params(**stated), X, y).verdict == "fail"


def test_training_that_the_model_does_not_record_is_not_decided():
    X, y = pytest.importorskip("sklearn.datasets").load_diabetes(return_X_y=True)
    y = y - y.mean()
    schedule = [lightgbm.reset_parameter(learning_rate=[0.3, 0.2, 0.1])]
    folds = [(np.arange(380), np.arange(380, len(y)))]
    first = grown(X, y, num_leaves=6)
    for words, booster, n in [
        (
            "learning rate",
            lightgbm.train(QUIET, lightgbm.Dataset(X, y), 3, callbacks=schedule),
            None,
        ),
        (
            "earlier rounds",
            lightgbm.train(QUIET, lightgbm.Dataset(X, y), 2, init_model=first),
            None,
        ),
        ("init_score", lightgbm.train(QUIET, lightgbm.Dataset(X, y, init_score=y / 2), 2), None),
        (
            "lightgbm.cv",
            lightgbm.cv(
                QUIET | OBJECTIVES["values"],
                lightgbm.Dataset(X, y),
                3,
                folds,
                return_cvbooster=True,
            )["cvbooster"].boosters[0],
            380,
        ),
    ]:
        assert words in undecided(booster, X[:n], y[:n])
        wrong = changed(booster, 1, "leaf_count", 0, lambda count: count + 1)
        assert "leaf.counts" in rules_broken(wrong, X[:n], y[:n])


def test_a_leaf_with_fewer_rows_than_its_limit_is_counted():
    booster, X, y = train("two classes", 8)
    report = assert_conforms(booster, X, y)
    assert booster.trees_to_dataframe()["count"].min() < 20
    assert report.conventions["estimated_rows"] > 0
    assert "the bins, which are the library's own" in str(report)


def test_the_command_line_judges_a_saved_file(cli):
    X, y = towns(5, 300)
    X.assign(rent=y).to_csv("rows.csv", index=False)
    booster = grown(X, y, eta=1 / 9, min_data_per_group=5)
    booster.save_model("model.txt")
    assert cli("check", "rows.csv", "model.txt")[0] == 0
    for flags in ("--num-leaves", 3), ("--num-iterations", 4):
        assert cli("check", "rows.csv", "model.txt", *flags)[0] == 1
    Path("model.txt").write_text(booster.model_to_string()[:900])
    status, _, errors = cli("check", "rows.csv", "model.txt")
    assert (status, "cut short" in errors) == (2, True)


def test_one_plain_tree_passes_as_a_booster(wine):
    X, y = wine[0], wine[1] == 1
    plain = {"learning_rate": 1, "boost_from_average": False, "min_data_in_bin": 1}
    assert_conforms(grown(X, y, rounds=1, max_bin=10_000, **plain), X, y)
    assert_conforms(grown(X, np.ones(len(y)), **plain), X, np.ones(len(y)))


def test_a_child_exactly_as_heavy_as_the_limit_may_be_passed_over():
    assert_conforms(*train("values", 60, min_data_in_leaf=0, min_sum_hessian_in_leaf=5))


def test_the_wrappers_own_answers_are_checked():
    X, y = table("values")
    model = lightgbm.LGBMRegressor(n_estimators=2, **QUIET).fit(X, y)
    right = model.predict
    model.predict = lambda X, **keywords: right(np.nan_to_num(X), **keywords)
    assert rules_broken(model, X, y) == {"missing.side"}


def test_weights_are_judged_and_not_forgotten():
    X, y = table("two classes")
    weights = np.random.default_rng(0).integers(0, 5, len(y))
    booster = grown(X, y, weights, objective="binary", is_unbalance=True)
    assert_conforms(booster, X, y, weights=weights)
    with pytest.raises(InputError, match="weights="):
        check(booster, X, y)


def test_values_that_a_bundle_loses_are_judged_as_zeros():
    rng = np.random.default_rng(0)
    X = np.eye(6)[rng.integers(0, 6, 12_000)]
    X[0, :2] = 1
    y = X @ np.arange(6) + rng.normal(size=len(X))
    assert "bundling took for 0" in " ".join(assert_conforms(grown(X, y), X, y).unchecked)


def test_sparse_input_passes_with_its_bundles():
    X, y = table("values")
    X = pytest.importorskip("scipy.sparse").csr_matrix(np.eye(12)[np.argsort(y) % 12] * X[:, :1])
    assert_conforms(grown(X, y), X, y)


@pytest.mark.parametrize(
    ("parameters", "name"),
    [
        ({"max_delta_step": 1}, r"clipped or smoothed steps \(set max_delta_step=0\)"),
        ({"objective": "huber"}, "the objective huber"),
        ({"objective": lambda guess, rows: (guess - rows.label, guess * 0 + 1)}, "custom"),
        ({"boosting": "dart"}, "dart"),
        ({"data_sample_strategy": "goss"}, "goss"),
        ({"bagging_fraction": 0.5, "bagging_freq": 1}, "row sampling"),
        ({"feature_fraction": 0.5}, "column sampling"),
        ({"extra_trees": True}, "random thresholds"),
        ({"linear_tree": True}, "other boosters"),
        ({"zero_as_missing": True}, "missing values"),
        ({"use_missing": False}, "missing values that it took for 0"),
        ({"monotone_constraints": [1] + [0] * 9}, "monotonic constraints"),
        ({"interaction_constraints": [[0, 1]]}, "interaction constraints"),
    ],
)
def test_a_model_outside_the_rules_is_refused_by_name(parameters, name):
    with pytest.raises(InputError, match=name):
        check(*train("values", 2, **parameters))


def test_data_outside_the_rules_is_refused_by_name():
    X, y = table("values")
    with pytest.raises(InputError, match="init_score"):
        check(lightgbm.train(QUIET, lightgbm.Dataset(X, y, init_score=y / 2), 2), X, y)
    wholes = 2**30 + np.arange(len(y))[:, None]
    with pytest.raises(InputError, match="rounds to float32"):
        check(grown(wholes, y), wholes, y)
    with pytest.raises(InputError, match="has 3 classes, but y has 2"):
        check(train("three classes")[0], table("three classes")[0], np.arange(178) % 2)
    with pytest.raises(InputError, match="unfitted"):
        check(lightgbm.LGBMRegressor(), X, y)
