"""`compare` on real exports. Each difference is confirmed by asking both sides about its row."""

import shutil

import numpy as np
import pytest
from random_comparisons import answers, command_for, outcomes
from random_exports import exported, load

from treeoracle import InputError, compare, probes

onnx = pytest.importorskip("onnx")
skl2onnx = pytest.importorskip("skl2onnx")
m2cgen = pytest.importorskip("m2cgen")
lightgbm = pytest.importorskip("lightgbm")
xgboost = pytest.importorskip("xgboost")
ensemble = pytest.importorskip("sklearn.ensemble")
for package in "onnxruntime", "onnxmltools", "treelite":
    pytest.importorskip(package)

GRANTED = {"conventions": {"float32_thresholds": True}}


def light(name, **settings):
    kind = lightgbm.LGBMRegressor if name == "diabetes" else lightgbm.LGBMClassifier
    return kind(**{"n_estimators": 4, "verbose": -1, "n_jobs": 1} | settings).fit(*load(name))


@pytest.mark.parametrize("seed", range(4))
@pytest.mark.parametrize("converter", ["onnx", "python", "treelite"])
def test_random_settings_raise_no_false_alarm_and_no_planted_fault_is_missed(converter, seed):
    (first, text), *planted = outcomes(converter, seed)
    assert first == "untouched, pass", text
    assert "value, named" in dict(planted)
    assert all(outcome.endswith(("named", "unseen")) for outcome, _ in planted), planted


def test_the_faults_of_real_converters_are_found():
    X, y = load("diabetes")
    forest = ensemble.RandomForestRegressor(2, max_depth=4, random_state=0).fit(X, y)
    for model, kind in (light("diabetes"), "threshold"), (forest, "missing"):
        comparison = compare(model, export := exported(model, X))
        assert [*comparison.differences] == [kind]
        row = comparison.row[None]
        assert abs(model.predict(row) - answers(export, row)) > 0.01


def test_wrong_labels_beside_right_probabilities_fail_also_against_a_bare_booster():
    """onnxruntime takes scores that are all above 0 for probabilities, and asks for 1/2."""
    rng = np.random.default_rng(0)
    X, y = rng.normal(size=(400, 2)), rng.random(400) < 0.58
    model = lightgbm.LGBMClassifier(n_estimators=1, verbose=-1).fit(X, 1 * y)
    for source in model, model.booster_:
        assert [*compare(source, exported(model, X), **GRANTED).differences] == ["label"]


def test_a_bare_booster_takes_its_labels_and_its_second_column_from_the_export():
    X, y = load("breast_cancer")
    boosted = xgboost.XGBClassifier(n_estimators=3).fit(X, y)
    assert compare(boosted.get_booster(), exported(boosted, X)).ok
    assert compare(boosted.get_booster(), boosted.predict_proba).ok
    assert not compare(boosted.get_booster(), lambda X: boosted.predict_proba(X)[:, ::-1]).ok
    model = lightgbm.LGBMClassifier(n_estimators=9, verbose=-1).fit(X, np.array(["no", "yes"])[y])
    graph = exported(model, X, zipmap=False)
    assert compare(model.booster_, graph, **GRANTED).ok


def test_a_model_with_labels_but_no_probabilities_is_refused():
    model = ensemble.IsolationForest(n_estimators=1, max_samples=8).fit(load("iris")[0])
    with pytest.raises(InputError, match="pass a function of its scores"):
        compare(model, model.decision_function)


def test_lightgbm_is_asked_on_both_sides_of_0_but_about_no_category_below_it():
    X = np.array([[-1, 0, 1] * 40, [0, 1, 2, 3] * 30], float).T
    model = lightgbm.LGBMRegressor(n_estimators=2, verbose=-1, min_data_per_group=5)
    rows = probes(model.fit(X, X[:, 0] + X[:, 1] % 2, categorical_feature=[1]))
    least = float(np.float32(1e-35))
    assert {np.nextafter(-least, -1), 0, least, np.nextafter(least, 1)} <= {*rows[:, 0]}
    assert np.array_equal(np.unique(rows[:, 1]), [0, 1, 2, 3, 4, np.nan], equal_nan=True)


def test_the_probes_are_float32_if_the_source_takes_only_those():
    X, y = load("diabetes")
    single = probes(xgboost.XGBRegressor(n_estimators=2).fit(X, y), X)
    double = probes(light("diabetes"))
    assert np.array_equal(single, single.astype(np.float32), equal_nan=True)
    assert not np.array_equal(double, double.astype(np.float32), equal_nan=True)


@pytest.mark.parametrize(
    "settings",
    [
        {"boosting_type": "dart", "objective": "tweedie"},
        {"boosting_type": "rf", "subsample": 0.5, "subsample_freq": 1},
        {"zero_as_missing": True},
        {"reg_sqrt": True},
    ],
)
def test_the_probes_reach_every_leaf_however_lightgbm_was_trained(settings):
    X, y = load("diabetes")
    X = np.where(X > 0.05, 0, X)
    model = lightgbm.LGBMRegressor(n_estimators=4, verbose=-1, **settings).fit(X, y)
    reached = [len(set(own)) for own in model.predict(probes(model), pred_leaf=True).T]
    assert reached == [tree["num_leaves"] for tree in model.booster_.dump_model()["tree_info"]]
    assert compare(model, lambda X: model.predict(X).astype(np.float32)).ok
    assert not compare(model, lambda X: model.predict(X) * (1 + 1e-12)).ok


@pytest.mark.parametrize(
    "model",
    [
        ensemble.BaggingClassifier(n_estimators=3, max_features=0.5, random_state=0),
        ensemble.AdaBoostClassifier(n_estimators=5, random_state=0),
        xgboost.XGBClassifier(n_estimators=3, booster="dart", objective="multi:softmax"),
        xgboost.XGBRFClassifier(n_estimators=2),
    ],
)
def test_other_ensembles_are_probed_at_their_thresholds(model):
    model.fit(*load("wine"))
    assert compare(model, model.predict_proba).ok
    comparison = compare(model, lambda X: model.predict_proba(X * (1 + 2e-7)))
    assert [*comparison.differences] == ["threshold"]


def test_a_graph_may_take_whole_numbers_or_one_row_at_a_time():
    X, y = load("digits")
    forest = ensemble.RandomForestClassifier(2, max_depth=3, random_state=0).fit(X, y.astype(str))
    whole = skl2onnx.to_onnx(forest, X[:1].astype(np.int64))
    assert "whole numbers" in (comparison := compare(forest, whole)).text() and comparison.ok
    whole.graph.input[0].type.tensor_type.shape.dim[0].dim_value = 1
    assert compare(forest, whole).ok


def test_a_pipeline_is_only_asked_about_the_given_rows():
    from sklearn.pipeline import make_pipeline
    from sklearn.preprocessing import StandardScaler

    X, y = load("wine")
    forest = ensemble.ExtraTreesClassifier(2, random_state=0)
    pipeline = make_pipeline(StandardScaler(), forest).fit(X, y)
    assert compare(pipeline, exported(pipeline, X), X).verdict == "incomplete"


def test_a_frame_with_categories_may_be_the_given_rows():
    pandas = pytest.importorskip("pandas")
    X = pandas.DataFrame({"a b": np.arange(90.0), "kind": pandas.Categorical([*"xyz"] * 30)})
    for model in lightgbm.LGBMRegressor(verbose=-1), xgboost.XGBRegressor(enable_categorical=True):
        model.set_params(n_estimators=2).fit(X, [0, 9, 4] * 30)
        assert compare(model, model, X).n_rows == len(probes(model)) + 90


def test_the_command_line_takes_saved_files(cli):
    X, y = load("wine")
    boosted = xgboost.XGBClassifier(n_estimators=3).fit(X, y)
    boosted.save_model("boosted.ubj")
    (model := light("wine")).booster_.save_model("light.txt")
    onnx.save(exported(boosted, X), "boosted.onnx")
    onnx.save(exported(model, X), "light.onnx")
    assert cli("compare", "boosted.ubj", "boosted.onnx")[0] == 0
    assert cli("compare", "light.txt", "light.onnx")[0] == 1
    assert cli("compare", "light.txt", "light.onnx", "--allow", "float32_thresholds")[0] == 0
    assert cli("compare", "light.txt", "boosted.ubj")[0] == 1


@pytest.mark.parametrize("language", ["c", "javascript"])
def test_generated_code_is_run_as_a_command(cli, tmp_path, language):
    if not shutil.which(tool := {"c": "cc", "javascript": "node"}[language]):
        pytest.skip(f"needs {tool}")
    (model := light("diabetes")).booster_.save_model("light.txt")
    code = getattr(m2cgen, f"export_to_{language}")(model)
    for own, status in (code, 0), (code.replace("] > ", "] >= ", 1), 1):
        command = command_for(language, own, model, tmp_path)
        found, output, errors = cli("compare", "light.txt", "--", *command)
        assert found == status, output + errors
    assert "a threshold" in output and "tree 0, node 0" in output


def test_a_mark_for_missing_values_is_asked_about():
    X, y = load("diabetes")
    model = xgboost.XGBRegressor(n_estimators=2, missing=-999).fit(np.where(X > 0.03, -999, X), y)
    comparison = compare(model, model.get_booster())  # which has forgotten the mark
    assert [*comparison.differences] == ["missing"] and -999 in comparison.row


@pytest.mark.parametrize(
    "kind", [xgboost.XGBRegressor, lightgbm.LGBMRegressor, ensemble.RandomForestRegressor]
)
def test_an_unfitted_model_is_refused(kind):
    with pytest.raises(InputError, match=f"the source: cannot read this {kind.__name__}"):
        compare(kind(), len)
