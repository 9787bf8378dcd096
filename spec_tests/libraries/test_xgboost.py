import json
import pickle
from pathlib import Path

import numpy as np
import pytest
from planted import first_faults, random_models, table, towns, undecided

from treeoracle import InputError, assert_conforms, check

xgboost = pytest.importorskip("xgboost")

OBJECTIVES = {
    "values": {"objective": "reg:squarederror"},
    "two classes": {"objective": "binary:logistic"},
    "three classes": {"objective": "multi:softprob", "num_class": 3},
}
each_method = pytest.mark.parametrize("method", ["hist", "exact"])


def fit(X, y, weights=None, **parameters):
    model = xgboost.XGBRegressor(**{"n_estimators": 3, "n_jobs": 1} | parameters)
    return model.fit(X, y, sample_weight=weights)


def train(kind, method="hist", rounds=13, **parameters):
    X, y = table(kind)
    plain = {"tree_method": method, "nthread": 1, "eta": 0.1}
    parameters = plain | OBJECTIVES[kind] | parameters
    return xgboost.train(parameters, xgboost.DMatrix(X, y), rounds), X, y


def trees_of(saved):
    return saved["learner"]["gradient_booster"]["model"]["trees"]


def edited(booster, edit):
    """A copy whose stored model was changed in place by a function."""
    saved, copy = json.loads(booster.save_raw("json")), xgboost.Booster()
    edit(saved)
    copy.load_model(bytearray(json.dumps(saved), "utf-8"))
    copy.load_config(booster.save_config())
    return copy


def changed(booster, t, key, node, change):
    def edit(saved):
        values = trees_of(saved)[t][key]
        values[node] = change(values[node])

    return edited(booster, edit)


@each_method
@pytest.mark.parametrize("kind", OBJECTIVES)
def test_default_settings_pass(kind, method):
    X, y = table(kind)
    make = xgboost.XGBRegressor if kind == "values" else xgboost.XGBClassifier
    model = make(tree_method=method, n_jobs=1).fit(X, y)
    assert sum(assert_conforms(model, X, y).splits.values()) > 200
    assert not check(model, X, y, strict=True).ok


@pytest.mark.filterwarnings("ignore")
def test_random_settings_raise_no_false_alarm():
    for model, X, y, weights in random_models("xgboost", 12):
        assert_conforms(model, X, y, weights=weights)


@pytest.mark.parametrize("k", [3, 12, 90])
def test_categories_pass_and_a_moved_one_fails(k):
    X, y = towns(k)
    model = fit(X, y, n_estimators=6, max_depth=3, enable_categorical=True)
    assert_conforms(model, X[X.columns[::-1]], y)
    tree = trees_of(json.loads(model.get_booster().save_raw("json")))[5]
    listed, node = tree["categories"][: tree["categories_sizes"][0]], tree["categories_nodes"][0]
    other = min(set(range(k)) - set(listed))
    t, faults = first_faults(
        changed(model.get_booster(), 5, "categories", 0, lambda _: other), X, y
    )
    assert t == 5
    assert faults & {("split.best", node), ("subset.candidates", node), ("split.nonempty", node)}


@each_method
def test_a_second_best_split_fails_late_in_the_run(method):
    booster, X, y = train("values", method, 31, max_depth=3)
    best = trees_of(json.loads(booster.save_raw("json")))[30]["split_indices"][0]
    booster, _, _ = train("values", method, 30, max_depth=3)
    gradients = booster.predict(xgboost.DMatrix(X)) - y
    blind = xgboost.DMatrix(np.where(np.arange(X.shape[1]) == best, 0, X), y)
    booster.update(blind, 30, lambda *_: (gradients, np.ones(len(y))))
    first = check(booster, X, y).findings[0]
    assert (first.tree, first.node, first.rule, first.best.feature) == (30, 0, "split.best", best)


@each_method
@pytest.mark.parametrize("kind", OBJECTIVES)
def test_each_leaf_fails_if_it_is_off_by_one_percent(kind, method):
    booster, X, y = train(kind, method, 19 // OBJECTIVES[kind].get("num_class", 1) + 1, max_depth=2)
    tree = trees_of(json.loads(booster.save_raw("json")))[18]
    for leaf in np.flatnonzero(np.array(tree["left_children"]) < 0).tolist():
        wrong = changed(booster, 18, "split_conditions", leaf, lambda value: value * 1.01)
        assert first_faults(wrong, X, y) == (18, {("leaf.step", leaf)})


@each_method
def test_a_wrong_side_for_nan_fails(method):
    booster, X, y = train("values", method, 16, max_depth=2)
    t, faults = first_faults(changed(booster, 15, "default_left", 1, lambda side: 1 - side), X, y)
    assert t == 15
    assert ("split.best", 1) in faults
    assert not {node for _, node in faults} & {0, 2}


@each_method
@pytest.mark.parametrize("kind", OBJECTIVES)
def test_one_altered_target_fails_in_its_own_leaf(kind, method):
    booster, X, y = train(kind, method, 1, max_depth=2)
    leaf = int(booster.predict(xgboost.DMatrix(X[:1]), pred_leaf=True).flat[0])
    t, faults = first_faults(booster, X, np.append(y[0] + 1, y[1:]))
    assert t == 0
    assert ("leaf.step", leaf) in faults


@pytest.mark.parametrize("key", ["sum_hessian", "loss_changes"])
def test_stated_sums_and_gains_are_checked(key):
    booster, X, y = train("two classes")
    wrong = changed(booster, 12, key, 0, lambda value: value * 1.001)
    assert first_faults(wrong, X, y) == (12, {("score.second_order", 0)})


def test_a_threshold_off_its_cut_or_midpoint_fails():
    for method, rule in ("hist", "boosting.bins"), ("exact", "threshold.midpoint"):
        booster, X, y = train("values", method)
        wrong = changed(booster, 7, "split_conditions", 0, lambda value: value - 1e-6)
        assert first_faults(wrong, X, y) == (7, {(rule, 0)})


@pytest.mark.parametrize(
    ("trained", "claimed", "rule"),
    [
        ({"gamma": 1e30}, {"gamma": 0}, "stop.min_gain"),
        ({"max_depth": 2}, {"max_depth": 3}, "stop.min_gain"),
        ({"max_depth": 3}, {"max_depth": 2}, "stop.max_depth"),
        ({"min_child_weight": 1}, {"min_child_weight": 30}, "split.min_child_hessian"),
        ({"max_leaves": 6}, {"grow_policy": "lossguide"}, "growth.best_first"),
        (
            {"max_leaves": 6, "grow_policy": "lossguide"},
            {"grow_policy": "depthwise"},
            "growth.best_first",
        ),
        ({"max_bin": 2}, {"max_bin": 256}, "split.best"),
    ],
)
def test_a_model_is_held_to_the_parameters_that_it_records(trained, claimed, rule):
    booster, X, y = train("values", rounds=3, **trained)
    assert_conforms(booster, X, y)
    booster.set_param(claimed)
    assert rule in {finding.rule for finding in check(booster, X, y).findings}


def test_too_few_rounds_fail_unless_it_stopped_early():
    X, y = table("values")
    model = fit(X, y).set_params(n_estimators=4)
    assert [finding.rule for finding in check(model, X, y).findings] == ["boosting.rounds"]
    model = xgboost.XGBRegressor(early_stopping_rounds=2, n_jobs=1)
    model.fit(X[100:], y[100:], eval_set=[(X[:100], y[:100])], verbose=False)
    assert "early stopping" in " ".join(assert_conforms(model, X[100:], y[100:]).unchecked)


def test_tiny_targets_are_not_excused_by_its_least_gain():
    X, y = table("values")
    report = check(fit(X, y * 1e-9, n_estimators=1), X, y * 1e-9)
    assert not report.ok
    assert list(report.ungranted) == ["least_gain"]


def test_one_plain_tree_passes_as_a_booster(wine):
    X, y = wine[0], wine[1] == 1
    plain = {"tree_method": "exact", "learning_rate": 1, "reg_lambda": 0, "base_score": 0}
    assert_conforms(fit(X, y, n_estimators=1, **plain), X, y)


@each_method
def test_weights_are_judged_and_not_forgotten(method):
    X, y = table("values")
    weights = np.random.default_rng(0).integers(0, 5, len(y))
    model = fit(X, y, weights, tree_method=method)
    assert_conforms(model, X, y, weights=weights)
    with pytest.raises(InputError, match="weights="):
        check(model, X, y)


def test_absent_entries_of_a_sparse_matrix_are_missing():
    X, y = table("values")
    X = pytest.importorskip("scipy.sparse").csr_matrix(np.nan_to_num(X))
    assert_conforms(fit(X, y), X, y)


def test_the_wrappers_own_answers_are_checked():
    X, y = table("values")
    model = fit(X, y)
    right = model.predict
    model.predict = lambda X, **keywords: right(np.nan_to_num(X), **keywords)
    assert [finding.rule for finding in check(model, X, y).findings] == ["missing.side"]


def test_a_booster_that_answers_with_classes_passes():
    assert_conforms(*train("three classes", objective="multi:softmax"))


def test_a_pickled_model_has_its_parameters_and_a_saved_one_is_told_them():
    booster, X, y = train("two classes", rounds=4, reg_lambda=2.5)
    assert_conforms(pickle.loads(pickle.dumps(booster)), X, y)
    loaded = xgboost.Booster(model_file=booster.save_raw())
    for options in {}, {"eta": 0.1}, {"lambda": 2.5}:
        assert "has lost its parameters" in undecided(loaded, X, y, options=options)
    assert_conforms(loaded, X, y, options={"learning_rate": 0.1, "l2": 2.5})
    stated = {"eta": 0.1, "lambda": 2.5}
    assert_conforms(loaded, X, y, options=stated)
    for wrong in {"max_depth": 2}, {"eta": 0.2}, {"n_estimators": 5}:
        assert check(loaded, X, y, options=stated | wrong).verdict == "fail"
    with pytest.raises(InputError, match="learning_rate must be a finite number"):
        check(loaded, X, y, options={"eta": "fast"})


@pytest.mark.parametrize(
    "lost",
    [
        {"colsample_bytree": 0.5},
        {"max_depth": 7},
        {"alpha": 0.003},
        {"max_delta_step": 60},
        {"gamma": 9e3},
    ],
    ids=str,
)
def test_what_a_file_lost_explains_no_damage_to_it(lost):
    booster, X, y = train("values", rounds=4, eta=0.3, **lost)
    loaded = xgboost.Booster(model_file=booster.save_raw())
    assert "has lost its parameters" in undecided(loaded, X, y)
    wrong = changed(loaded, 2, "sum_hessian", 1, lambda H: H + 1)
    assert first_faults(wrong, X, y) == (2, {("score.second_order", 1)})


@pytest.mark.parametrize("suffix", ["json", "ubj"])
def test_the_command_line_judges_a_saved_file(cli, suffix):
    booster, X, y = train("values", "exact", 3, max_depth=2)
    np.savetxt("rows.csv", np.c_[X, y], delimiter=",")
    booster.save_model(path := Path(f"model.{suffix}"))
    command = "check", "rows.csv", path, "--tree-method", "exact"
    assert cli(*command, "--eta", 0.1, "--max-depth", 2)[0] == 0
    status, output, _ = cli(*command)
    assert (status, output[:10]) == (2, "INCOMPLETE")
    changed(booster, 2, "split_conditions", 6, lambda value: value * 1.01).save_model(path)
    assert cli(*command, "--eta", 0.1)[0] == 1
    path.write_bytes(path.read_bytes()[:900])
    status, _, errors = cli(*command)
    assert (status, "cannot load it" in errors) == (2, True)


def test_another_rate_explains_whole_trees_and_no_single_leaf():
    X, y = table("values")
    schedule = xgboost.callback.LearningRateScheduler([0.2, 0.15, 0.1, 0.05])
    for model in (
        fit(X, y, n_estimators=4, max_depth=2, callbacks=[schedule]),
        xgboost.XGBRegressor(n_estimators=2, max_depth=2, learning_rate=0.1, n_jobs=1).fit(
            X, y, xgb_model=fit(X, y, max_depth=2)
        ),
    ):
        assert "another learning rate" in undecided(model, X, y)
        wrong = changed(model.get_booster(), 1, "split_conditions", 6, lambda value: value * 1.01)
        t, faults = first_faults(wrong, X, y)
        assert (t, ("leaf.step", 6) in faults) == (1, True)


def test_training_that_went_on_under_other_limits_is_not_decided():
    booster, X, y = train("values", rounds=2, max_depth=3)
    booster = xgboost.train({"max_depth": 2}, xgboost.DMatrix(X, y), 2, xgb_model=booster)
    assert "the earlier rounds" in undecided(booster, X, y)


@pytest.mark.parametrize("kind", ["values", "two classes"])
def test_a_margin_explains_other_gradients_and_no_other_regulariser(kind):
    X, y = table(kind)
    start = y.mean() if kind == "values" else 0.5
    margins = start + np.random.default_rng(0).normal(size=len(y)) * y.std() / 2
    rows = xgboost.DMatrix(X, y, base_margin=margins)
    booster = xgboost.train(OBJECTIVES[kind] | {"max_depth": 3, "alpha": 0.5}, rows, 3)
    assert "base_margin" in undecided(booster, X, y)
    assert check(booster, X, y, options={"lambda": 3}).verdict == "fail"


def test_another_mark_for_missing_values_is_named():
    X, y = table("values")
    X = np.nan_to_num(X, nan=-999)
    booster = xgboost.train({}, xgboost.DMatrix(X, y, missing=-999), 2)
    assert "put NaN in X" in undecided(booster, X, y)


def test_a_wrapper_is_held_to_its_own_parameters():
    X, y = table("values")
    for stated, rule in [
        ({"n_estimators": None}, "boosting.rounds"),
        ({"max_depth": 2}, "stop.max_depth"),
        ({"learning_rate": 0.1}, "leaf.step"),
        ({"reg_lambda": 4}, "leaf.step"),
    ]:
        model = fit(X, y, max_depth=3)
        vars(model).update(stated)
        assert rule in {finding.rule for finding in check(model, X, y).findings}


@pytest.mark.parametrize(("K", "n"), [(3, 10_000), (2, 100_000)])
def test_a_class_of_one_row_passes(K, n):
    X = np.random.default_rng(0).normal(size=(n, 1))
    y = np.append(0, 1 + np.arange(n - 1) % (K - 1))
    model = xgboost.XGBClassifier(n_estimators=1, max_depth=1, n_jobs=1).fit(X, y)
    assert_conforms(model, X, y)
    assert "boosting.start" in {f.rule for f in check(model, X, np.append([0, 0], y[2:])).findings}


def test_a_split_that_an_untried_subset_beats_is_not_canonical():
    """The values against the missing ones would gain 70. It takes a split that gains 112 / 3."""
    pandas = pytest.importorskip("pandas")
    plain = {"n_estimators": 1, "max_depth": 1, "reg_lambda": 0, "enable_categorical": True}
    y = [0, 0, 0, 0, 0, 7, 7]
    for last, untried in (None, 1), ("f", 0):
        X = pandas.DataFrame({"c": pandas.Categorical([*"abcde", last, last])})
        report = assert_conforms(fit(X, y, **plain), X, y)
        assert report.conventions.get("untried_subsets", 0) == untried
        assert not (untried and report.splits["canonical"])


@pytest.mark.filterwarnings("ignore")
def test_other_spellings_of_a_plain_model_pass(wine):
    X, y = wine
    assert_conforms(fit(X, y, objective="reg:linear", monotone_constraints=(0,) * 13), X, y)
    polars = pytest.importorskip("polars")
    X = polars.DataFrame({"c": polars.Series(np.array([*"ézy"])[y], dtype=polars.Enum([*"zyé"]))})
    assert_conforms(fit(X, y, enable_categorical=True), X, y)


def test_what_only_the_trees_give_away_is_refused():
    booster, X, y = train("values", "exact")
    booster.set_param({"tree_method": "hist"})
    with pytest.raises(InputError, match="bins cannot be recovered"):
        check(booster, X, y)
    booster, X, y = train("values", rounds=1, subsample=0.5)
    with pytest.raises(InputError, match="row sampling"):
        check(xgboost.Booster(model_file=booster.save_raw()), X, y)


def test_the_overflow_of_a_midpoint_is_found():
    X, y = np.array([[2e38], [3e38]]), [0, 1]
    assert check(fit(X, y, tree_method="exact"), X, y).findings[0].rule == "split.nonempty"


@pytest.mark.filterwarnings("ignore")
@pytest.mark.parametrize(
    ("parameters", "name"),
    [
        ({"num_parallel_tree": 2}, "several trees in a round"),
        ({"max_delta_step": 0.1}, r"clipped steps \(set max_delta_step=0\)"),
        ({"tree_method": "approx"}, "approx"),
        ({"tree_method": "exact", "updater": "grow_quantile_histmaker"}, "updater"),
        ({"subsample": 0.5, "colsample_bynode": 0.5}, "row sampling.*column sampling"),
        ({"booster": "dart"}, "dart"),
        ({"booster": "gblinear"}, "other boosters"),
        ({"objective": "count:poisson"}, "count:poisson"),
        ({"objective": lambda y, guess: (guess - y, np.ones(len(y)))}, "custom objective"),
        ({"monotone_constraints": (1,)}, "monotonic constraints"),
        ({"interaction_constraints": "[[0, 1]]"}, "interaction constraints"),
        ({"missing": 0}, "missing values"),
        ({"missing": None}, "missing values"),
    ],
)
def test_a_model_outside_the_rules_is_refused_by_name(wine, parameters, name):
    with pytest.raises(InputError, match=name):
        check(fit(*wine, **parameters), *wine)


def test_data_outside_the_rules_is_refused_by_name(wine):
    X, y = wine
    for name, targets in ("multi-output", np.c_[y, y]), ("float32 blurs", y + 1e9):
        with pytest.raises(InputError, match=name):
            check(fit(X, targets), X, targets)
    with pytest.raises(InputError, match="fractional targets"):
        check(fit(X, y / 3, objective="reg:logistic"), X, y / 3)
    with pytest.raises(InputError, match="13 features, but the data has 12"):
        check(fit(X, y), X[:, 1:], y)
    for model in (xgboost.XGBRegressor(), xgboost.Booster()):
        with pytest.raises(InputError, match="unfitted"):
            check(model, X, y)
