"""Pipelines and searches."""

import numpy as np
import pytest

from treeoracle import InputError, assert_conforms, check

pytest.importorskip("sklearn", minversion="1.9")
pytest.importorskip("sklearn.experimental.enable_halving_search_cv")
decomposition = pytest.importorskip("sklearn.decomposition")
linear = pytest.importorskip("sklearn.linear_model")
preprocessing = pytest.importorskip("sklearn.preprocessing")
selection = pytest.importorskip("sklearn.model_selection")
pipeline = pytest.importorskip("sklearn.pipeline").make_pipeline
columns = pytest.importorskip("sklearn.compose").make_column_transformer
Tree = pytest.importorskip("sklearn.tree").DecisionTreeClassifier


def target_encoder(seed):
    folds = selection.KFold(3, shuffle=True, random_state=seed)
    return preprocessing.TargetEncoder(cv=folds)


@pytest.mark.parametrize(
    "steps",
    [
        ["passthrough", None],
        [preprocessing.StandardScaler(copy=False)],
        [preprocessing.StandardScaler().set_output(transform="pandas")],
        [preprocessing.StandardScaler().set_output(transform="polars")],
        [preprocessing.OneHotEncoder()],
        [pipeline(preprocessing.MinMaxScaler(), pipeline(decomposition.PCA(4), "passthrough"))],
        [target_encoder(0)],
    ],
    ids=str,
)
def test_the_last_step_is_judged_on_what_it_was_given(wine, steps):
    X, y = np.round(wine[0]), wine[1]
    model = pipeline(*steps, Tree(random_state=0)).fit(X.copy(), y)
    assert_conforms(model, X, y)
    assert (X == np.round(wine[0])).all()
    model[-1].tree_.threshold[0] += 0.1
    assert check(model, X, y).findings[0].node == 0


def test_weights_go_to_the_last_step(wine):
    weights = np.arange(len(wine[1])) / 10
    model = pipeline(preprocessing.StandardScaler(), Tree())
    model.fit(*wine, decisiontreeclassifier__sample_weight=weights)
    assert_conforms(model, *wine, weights=weights)


@pytest.mark.parametrize(
    "name",
    ["GridSearchCV", "RandomizedSearchCV", "HalvingGridSearchCV", "HalvingRandomSearchCV"],
)
@pytest.mark.filterwarnings("ignore:The total space")
def test_a_search_is_judged_by_its_best_model(wine, name):
    search = getattr(selection, name)(Tree(), {"max_depth": [1, 3]}, cv=2)
    with pytest.raises(InputError, match=f"an unfitted {name}"):
        check(search, *wine)
    report = assert_conforms(search.fit(*wine), *wine)
    assert report.options["max_depth"] == search.best_params_["max_depth"]


@pytest.mark.parametrize("library", ["xgboost.XGB", "lightgbm.LGBM"])
@pytest.mark.filterwarnings("ignore:X does not have valid feature names")
def test_other_libraries_are_judged_inside(wine, library):
    package, prefix = library.split(".")
    last = getattr(pytest.importorskip(package), f"{prefix}Classifier")(n_estimators=3, n_jobs=1)
    search = selection.GridSearchCV(last, {"max_depth": [2]}, cv=2)
    model = pipeline(preprocessing.StandardScaler(), search).fit(*wine)
    assert len(assert_conforms(model, *wine).subject.trees) == 9


class Resampler(preprocessing.StandardScaler):
    def fit_resample(self, X, y):
        return X[::2], y[::2]


@pytest.mark.parametrize(
    ("model", "words"),
    [
        (pipeline(target_encoder(None), Tree()), "TargetEncoder.*random_state"),
        (
            pipeline(columns((target_encoder(None), [0, 1])), Tree()),
            "random_state of .*TargetEncoder",
        ),
        (pipeline(Resampler(), Tree()), "resamples the rows"),
        (pipeline(preprocessing.StandardScaler(), "passthrough"), "ends in no model"),
        (pipeline(linear.RidgeClassifier()), "RidgeClassifier: pass a decision tree"),
        (selection.GridSearchCV(Tree(), {"max_depth": [1]}, refit=False), "refit=False"),
    ],
)
def test_what_cannot_be_judged_is_refused_by_name(wine, model, words):
    X, y = np.round(wine[0]), wine[1]
    with pytest.raises(InputError, match=words):
        check(model.fit(X, y), X, y)


def test_rows_that_a_step_cannot_take_are_refused(wine):
    model = pipeline(preprocessing.StandardScaler(), Tree())
    with pytest.raises(InputError, match=r"'standardscaler'.*not fitted"):
        check(model, *wine)
    with pytest.raises(InputError, match=r"'standardscaler'.*3 features"):
        check(model.fit(*wine), wine[0][:, :3], wine[1])
