"""scikit-learn's models under random settings, for random_settings.py and the tests.

Each function is given a seed, "Classifier" or "Regressor", and a table. It returns a fitted model,
with the rows and weights that it was fitted on.
"""

from random import Random

import numpy as np
import pandas as pd
from sklearn import compose, decomposition, ensemble, impute, model_selection, preprocessing, tree
from sklearn.pipeline import make_pipeline

MOST_ROWS = 400
LIMITS = {
    "max_depth": [None, None, 1, 3, 6],
    "min_samples_leaf": [1, 1, 1, 3, 0.02],
    "min_samples_split": [2, 2, 9],
    "max_features": [None, None, None, "sqrt", "log2", 1, 0.5],
    "max_leaf_nodes": [None, None, None, 2, 5, 12, 40],
}
CRITERIA = {
    "Classifier": ["gini", "entropy"],
    "Regressor": ["squared_error", "friedman_mse", "absolute_error", "poisson"],
}


class Draw:
    """Some rows of a table, with gaps and weights, and a way to choose."""

    def __init__(self, seed, X, y, gaps=True):
        self.seed, self.choose, rng = seed, Random(seed).choice, np.random.default_rng(seed)
        rows = rng.permutation(len(y))[: self.choose([MOST_ROWS, MOST_ROWS // 4])]
        self.X, self.y, n = X[rows], y[rows], len(rows)
        self.X[rng.random(self.X.shape) < self.choose([0, 0, 0.02, 0.2]) * gaps] = np.nan
        wholes = rng.integers(*self.choose([(0, 4), (1, 1000)]), n)
        kinds = [None, None, wholes, wholes / 10, rng.random(n), rng.lognormal(0, 2, n)]
        self.weights = self.choose(kinds)

    def of(self, **choices):
        return {name: self.choose(values) for name, values in choices.items()}

    def tree_settings(self, kind, label):
        settings = self.of(**LIMITS, criterion=CRITERIA[kind]) | {"random_state": self.seed}
        if kind == "Classifier":
            settings |= self.of(class_weight=[None, None, {label: 3}, {label: 0.3}, "balanced"])
        one_tree = getattr(tree, f"DecisionTree{kind}")(**settings)
        numbered = self.y if label in self.y else np.unique(self.y, return_inverse=True)[1]
        path = one_tree.cost_complexity_pruning_path(self.X, numbered, self.weights)
        impurity, step = path.impurities[-1], max(0, self.choose(path.ccp_alphas.tolist()))
        return settings | self.of(
            ccp_alpha=[0, 0, 0, 0.002 * impurity, 0.02 * impurity, step],
            min_impurity_decrease=[0, 0, 0, 0.005 * impurity],
        )

    def fit(self, model):
        return model.fit(self.X, self.y, sample_weight=self.weights), self.X, self.y, self.weights


def trees(seed, kind, X, y, names=("DecisionTree", "RandomForest"), sizes=(1, 3, 5)):
    draw = Draw(seed, X, y)
    settings = draw.tree_settings(kind, draw.y[0])
    if draw.choose([True, False]):
        return draw.fit(getattr(tree, names[0] + kind)(**settings))
    sampling = draw.of(max_samples=[None, None, 40], oob_score=[False, True]) | {"bootstrap": True}
    settings |= draw.choose([sampling] * 3 + [{"bootstrap": False}])
    if settings.get("class_weight") == "balanced":
        settings["class_weight"] = draw.choose(["balanced", "balanced_subsample"])
    return draw.fit(getattr(ensemble, names[1] + kind)(draw.choose(sizes), **settings))


def extra_trees(seed, kind, X, y):
    return trees(seed, kind, X, y, ("ExtraTree", "ExtraTrees"), (3, 10))


def _member(draw, kind, label):
    name = draw.choose(["DecisionTree"] * 3 + ["ExtraTree"]) + kind
    return draw.choose([None] + [getattr(tree, name)(**draw.tree_settings(kind, label))] * 3)


def bagging(seed, kind, X, y):
    draw = Draw(seed, X, y)
    settings = draw.of(
        n_estimators=[1, 3, 6],
        max_samples=[len(draw.y), 40, 25],
        max_features=[1.0, 1.0, 0.5, 2],
        bootstrap=[True, True, False],
        bootstrap_features=[False, False, True],
    )
    settings["oob_score"] = settings["bootstrap"] and draw.choose([False, True])
    if draw.weights is not None and not settings["bootstrap"]:  # it draws no row of weight 0
        settings["max_samples"] = 40
    model = getattr(ensemble, f"Bagging{kind}")
    return draw.fit(model(_member(draw, kind, 0), random_state=seed, **settings))


def adaboost(seed, kind, X, y):
    draw = Draw(seed, X, y if kind == "Classifier" else y > np.median(y), gaps=False)
    settings = draw.of(n_estimators=[3, 10, 50], learning_rate=[1, 1, 0.1, 0.5, 1.7])
    member = _member(draw, "Classifier", draw.y[0].item())
    if member is not None:
        member.max_depth = draw.choose([1, 2, 4])
    return draw.fit(ensemble.AdaBoostClassifier(member, random_state=seed, **settings))


def gradient_boosting(seed, kind, X, y):
    draw = Draw(seed, X, y, gaps=False)
    spread = 0.1 if kind == "Classifier" else draw.y.var()
    settings = draw.of(
        **LIMITS | {"max_depth": [3, 3, 1, 6, None], "max_features": [None]},
        n_estimators=[2, 8, 30] if len(np.unique(y)) != 10 else [3],
        learning_rate=[0.1, 0.1, 0.5, 1],
        min_weight_fraction_leaf=[0, 0, 0.05],
        min_impurity_decrease=[0, 0, 0.003 * spread],
        init=[None, None, "zero"],
        n_iter_no_change=[None, None, 3],
    )
    return draw.fit(getattr(ensemble, f"GradientBoosting{kind}")(random_state=seed, **settings))


def _as_words(column, n_values):
    """Shuffled, so that their order says nothing."""
    ranks = pd.Series(column).rank(pct=True).mul(n_values).round()
    return ranks.map(lambda rank: f"v{rank * 7 % 41:.0f}", na_action="ignore").astype("category")


def histograms(seed, kind, X, y):
    draw = Draw(seed, X, y)
    settings = draw.of(
        max_iter=[2, 8, 30] if len(np.unique(y)) != 10 else [3],
        learning_rate=[0.1, 0.1, 0.5, 1],
        max_leaf_nodes=[31, 31, 2, 6, None],
        max_depth=[None, None, 2, 5],
        min_samples_leaf=[20, 20, 1, 5],
        l2_regularization=[0, 0, 1, 30],
        max_bins=[255, 255, 42],
        early_stopping=["auto", "auto", True],
        validation_fraction=[0.1, 0.3, None],
    )
    if kind == "Classifier":
        settings |= draw.of(class_weight=[None, None, "balanced", {0: 0.3}])
    if draw.choose([True, False]):
        draw.X = pd.DataFrame(draw.X).add_prefix("x")
        for name in draw.X.columns[[1, -1]]:
            draw.X[name] = _as_words(draw.X[name], draw.choose([3, 8, 30]))
        settings["categorical_features"] = "from_dtype"
    model = getattr(ensemble, f"HistGradientBoosting{kind}")
    return draw.fit(model(random_state=seed, **settings))


def pipelines(seed, kind, X, y):
    draw = Draw(seed, X, y)
    table = pd.DataFrame(draw.X).add_prefix("x")
    table["x1"] = _as_words(table["x1"], 6)
    folds = model_selection.KFold(3, shuffle=True, random_state=seed)
    target = "continuous" if kind == "Regressor" else "auto"
    encoder = draw.choose(
        [
            preprocessing.OneHotEncoder(sparse_output=False, handle_unknown="ignore"),
            preprocessing.OrdinalEncoder(handle_unknown="use_encoded_value", unknown_value=-1),
            preprocessing.TargetEncoder(target_type=target, cv=folds),
        ]
    )
    columns = compose.make_column_transformer((encoder, ["x1"]), remainder="passthrough")
    more = ["passthrough", preprocessing.StandardScaler(), decomposition.PCA(3, svd_solver="full")]
    steps = make_pipeline(columns, make_pipeline(impute.SimpleImputer(), draw.choose(more)))
    steps.set_output(transform=draw.choose(["default", "pandas"]))
    name = draw.choose(["RandomForest", "ExtraTrees", "GradientBoosting", "HistGradientBoosting"])
    last = getattr(ensemble, name + kind)(random_state=seed)
    last.set_params(**{"max_iter" if name.startswith("Hist") else "n_estimators": 3})
    model = make_pipeline(steps, last)
    if draw.choose([True, False]):
        grid = {f"{model.steps[-1][0]}__max_depth": [2, 4]}
        model = model_selection.GridSearchCV(model, grid, cv=folds)
    return model.fit(table, draw.y), table, draw.y, None


FAMILIES = {
    family.__name__: family
    for family in (trees, extra_trees, bagging, adaboost, gradient_boosting, histograms, pipelines)
}
