import numpy as np
import pytest

from helpers import steps
from treeoracle import InputError, assert_conforms, check

mlpack = pytest.importorskip("mlpack", minversion="4.8")

PLAIN = {"minimum_leaf_size": 1, "minimum_gain_split": 1e-300, "copy_all_inputs": True}
LAST_CUT = "never trying the last legal cut"
# Every best cut leaves two rows or more on the right, so the last cut is never needed.
X, Y = np.array(steps(12), float), np.array([0, 0, 0, 0, 0, 1, 1, 1, 1, 2, 2, 2])


def fit(X=X, y=Y, weights=None, **parameters):
    return mlpack.DecisionTree(**PLAIN | parameters).fit(training=X, labels=y, weights=weights)


def train(X=X, y=Y, **parameters):
    return mlpack.decision_tree_train(training=X, labels=y, **PLAIN | parameters)


def test_the_last_cut_explains_every_finding_on_real_data(real_data):
    name, X, y = real_data
    n = {"iris": 4, "wine": 2, "breast_cancer": 2, "digits": 25}[name]
    headline = f"FAIL (gini): all {n} findings are explained by {LAST_CUT}"
    assert check(train(X, y), X, y).headline.startswith(headline)


@pytest.mark.parametrize(
    "parameters",
    [{"minimum_leaf_size": None, "minimum_gain_split": None}, {"minimum_leaf_size": 4}],
)
def test_under_other_parameters_no_other_fault_is_found(real_data, parameters):
    name, X, y = real_data
    report = check(fit(X, y, maximum_depth=5, **parameters), X, y)
    # There the one finding is in too large a node, or a higher leaf limit fits it as well.
    cannot_tell = name == "breast_cancer" and len(report.findings) == 1 and not report.causes
    assert report.ok or cannot_tell or any("the last legal cut" in cause for cause in report.causes)


def test_each_form_of_a_model_is_judged():
    output = train()
    for model in (fit(), output, output["output_model"]):
        assert assert_conforms(model, X, Y).splits["canonical"] == 2


@pytest.mark.parametrize("unit", [1.0, 0.1])
def test_weights_are_judged(unit):
    weights = np.array([1.0] * 9 + [5.0] * 3) * unit
    assert_conforms(fit(weights=weights[:, None], maximum_depth=2), X, Y, weights=weights)
    assert not check(fit(maximum_depth=2), X, Y, weights=weights).ok


def test_rows_of_weight_0_count_towards_the_leaf_size():
    weights = np.array([1.0] * 10 + [0.0] * 2)
    assert_conforms(fit(weights=weights[:, None], minimum_leaf_size=2), X, Y, weights=weights)


def test_its_own_answers_are_checked():
    model = fit()
    model.predict = lambda X: np.zeros(len(X), int)
    assert [finding.rule for finding in check(model, X, Y).findings] == ["leaf.vote"]


def test_a_report_says_which_options_it_assumed():
    output = train(minimum_leaf_size=4, maximum_depth=2)
    assumed = check(output, X, Y)
    assert assumed.verdict == "incomplete"
    assert "minimum_leaf_size is taken to be 1" in str(assumed)
    assert "maximum_depth is taken to be unset" in str(assumed)
    stated = assert_conforms(output, X, Y, options={"min_samples_leaf": 4, "max_depth": 1})
    assert "minimum_leaf_size" not in str(stated)
    assert "taken to be" not in str(assert_conforms(fit(maximum_depth=2), X, Y))


@pytest.mark.parametrize(
    ("text", "corrupted", "rule"),
    [
        ('"elem": 4.5', '"elem": 4.25', "threshold.midpoint"),
        ('"elem": 1.0', '"elem": 0.9', "leaf.probabilities"),
        ('"dimensionType": 2', '"dimensionType": 1', "leaf.vote"),
    ],
)
def test_a_corrupted_model_is_caught(text, corrupted, rule):
    model = train()["output_model"]
    model._set_cpp_params(model._get_cpp_params().replace(text.encode(), corrupted.encode()))
    assert {finding.rule for finding in check(model, X, Y).findings} == {rule}


def test_a_tree_deeper_than_the_recursion_limit_of_its_json_is_read():
    X, y = np.array(steps(500), float), np.arange(500) // 2 % 2
    assert assert_conforms(fit(X, y), X, y).leaves["justified"] == 250


@pytest.mark.parametrize("changed", ["X", "y"])
def test_arrays_that_training_reordered_raise_no_false_alarm(wine, changed):
    X, y = np.array(wine[0], order="C"), np.array(wine[1], np.intp)
    given = (X, y.copy()) if changed == "X" else (X.copy(), y)
    model = fit(*given, copy_all_inputs=False)
    with pytest.raises(InputError, match="copy_all_inputs=True"):
        check(model, X, y)


def test_what_is_outside_the_rules_is_refused_by_name():
    forest = mlpack.random_forest_train(training=X, labels=Y, copy_all_inputs=True)
    for name, model, y in [
        ("unfitted", mlpack.DecisionTree(), Y),
        ("RandomForestModelType", forest, Y),
        ("minimum_gain_split", fit(minimum_gain_split=0.1), Y),
        ("labels other than", fit(), Y + 1),
        ("density tree", mlpack.det(training=X, copy_all_inputs=True), None),
    ]:
        with pytest.raises(InputError, match=name):
            check(model, X, y)


def test_categorical_features_are_refused():
    frame = pytest.importorskip("pandas").DataFrame({"x": X[:, 0], "kind": Y})
    with pytest.raises(InputError, match="categorical"):
        check(fit(frame.astype({"kind": "category"})), frame, Y)
