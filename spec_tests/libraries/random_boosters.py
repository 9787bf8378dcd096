"""Judge honest XGBoost or LightGBM models under random settings. None should fail. Run it by hand:

python spec_tests/libraries/random_boosters.py xgboost|lightgbm [COUNT [FIRST_SEED]]

It needs plotnine and statsmodels, for the tables that they ship.
"""

import sys
import warnings
from collections import Counter
from random import Random

import numpy as np
import pandas as pd
from sklearn import datasets

from treeoracle import InputError, check

SHARED = {
    "n_estimators": [3, 10, 30, 100],
    "learning_rate": [None, None, 0.03, 0.5, 1],
    "reg_lambda": [None, None, 0, 0.1, 20],
    "reg_alpha": [None, None, None, 0.1, 3],
    "max_bin": [None, None, 4, 32, 2000],
}
SETTINGS = {
    "xgboost": {
        "tree_method": ["hist", "hist", "exact"],
        "max_depth": [None, None, 1, 3, 10],
        "max_leaves": [None, None, None, 5, 12],
        "grow_policy": [None, "lossguide"],
        "gamma": [None, None, None, 0.1, 2],
        "min_child_weight": [None, None, 0, 0.1, 5],
        "base_score": [None, None, None, 0.3],
        "max_cat_to_onehot": [None, None, 1, 8],
        "max_cat_threshold": [None, None, 4],
    },
    "lightgbm": {
        "num_leaves": [None, None, 2, 7, 100],
        "max_depth": [None, None, 2, 5],
        "min_split_gain": [None, None, None, 0.1, 2],
        "min_child_samples": [None, None, 0, 1, 5, 50],
        "min_child_weight": [None, None, 0.1, 5],
        "min_data_in_bin": [None, None, 1, 10],
        "boost_from_average": [None, None, None, False],
        "min_data_per_group": [None, 5, 30],
        "cat_smooth": [None, None, 1],
        "cat_l2": [None, None, 0.5],
        "max_cat_to_onehot": [None, None, 8],
        "max_cat_threshold": [None, None, 2],
    },
}
AMOUNTS = {
    "learning_rate",
    "reg_lambda",
    "reg_alpha",
    "gamma",
    "min_split_gain",
    "min_child_weight",
    "scale_pos_weight",
    "cat_l2",
}


def small_tables():
    """The kind of model, the features and the labels or targets of each."""
    for name in "iris", "wine", "breast_cancer":
        yield "Classifier", *getattr(datasets, f"load_{name}")(return_X_y=True, as_frame=True)
    yield "Regressor", *datasets.load_diabetes(return_X_y=True, as_frame=True)


def large_tables():
    from plotnine.data import diamonds, mpg, txhousing
    from statsmodels.datasets import randhie

    X, y = datasets.load_digits(return_X_y=True, as_frame=True)
    yield "Classifier", X, y % 4
    stones = diamonds.assign(color=diamonds.color.cat.as_unordered())
    stones = stones.assign(clarity=stones.clarity.cat.as_unordered())
    yield "Classifier", stones.drop(columns="cut"), stones.cut.cat.codes
    yield "Regressor", stones.drop(columns="price"), stones.price
    houses = txhousing.dropna(subset="sales").astype({"city": "category", "month": "category"})
    yield "Regressor", houses.drop(columns=["sales", "volume"]), np.log(houses.sales)
    yield "Classifier", houses.drop(columns=["sales", "volume"]), (houses.sales > 200) * 1
    cars = mpg.astype(dict.fromkeys(mpg.select_dtypes(exclude="number"), "category"))
    yield "Regressor", cars.drop(columns=["hwy", "cty"]), cars.hwy
    visits = randhie.load_pandas()
    yield "Regressor", visits.exog, visits.endog
    yield "Classifier", visits.exog, (visits.endog > 0) * 1


def fitted(name, seed, kind, X, y, most_rows=3000):
    """A model, with the rows and weights that it was fitted on."""
    library, choose, rng = __import__(name), Random(seed).choice, np.random.default_rng(seed)
    rows = rng.permutation(len(y))[: choose([most_rows, most_rows // 5, 150])]
    X, y, n = X.iloc[rows], np.asarray(y)[rows], len(rows)
    X = X.mask(rng.random(X.shape) < choose([0, 0, 0.02, 0.2]))
    wholes = rng.integers(*choose([(0, 4), (1, 1000)]), n)
    weights = choose([None, None, None, wholes, wholes / 10, rng.random(n), rng.lognormal(0, 2, n)])
    settings = {key: choose(values) for key, values in (SHARED | SETTINGS[name]).items()}
    if kind == "Classifier" and y.max() == 1:
        settings["scale_pos_weight"] = choose([None, None, 3, 0.4])
    for key in settings.keys() & AMOUNTS:  # as a tuner draws them, with all their digits
        settings[key] = settings[key] and settings[key] * Random(f"{seed} {key}").uniform(0.5, 1)
    arguments, stops_early = {"sample_weight": weights}, choose([False, False, False, True])
    if name == "lightgbm":
        settings["verbose"] = -1
        if kind == "Classifier":
            settings["class_weight"] = choose([None, None, {0: 3}, "balanced"])
        arguments["callbacks"] = [library.early_stopping(3, verbose=False)] * stops_early
    else:
        settings["early_stopping_rounds"] = 3 * stops_early or None
        settings["enable_categorical"] = settings["tree_method"] == "hist"
        arguments["verbose"] = False
        if settings["tree_method"] == "exact":
            X = X.apply(lambda c: c.cat.codes if isinstance(c.dtype, pd.CategoricalDtype) else c)
    if stops_early:
        arguments["eval_set"] = [(X[:50], rng.permutation(y[:50]))]
    make = getattr(library, {"xgboost": "XGB", "lightgbm": "LGBM"}[name] + kind)
    model = make(n_jobs=1, **{key: value for key, value in settings.items() if value is not None})
    model.fit(X, y, **arguments)
    if settings.get("class_weight") is None and choose([False, False, True]):
        model = model.get_booster() if name == "xgboost" else model.booster_
        if name == "lightgbm" and choose([False, True]):  # its text keeps only six digits
            model = library.Booster(model_str=model.model_to_string(num_iteration=-1))
    return model, X, y, weights


def main(name, count=300, first=0):
    warnings.simplefilter("ignore")
    tables, outcomes, nodes = [*small_tables(), *large_tables()], Counter(), Counter()
    for seed in range(first, first + count):
        try:
            model, X, y, weights = fitted(name, seed, *tables[seed % len(tables)])
        except Exception as error:  # the library refuses these settings
            outcomes["not fitted"] += 1
            print(f"seed {seed}: {str(error)[:200]}")
            continue
        try:
            report = check(model, X, y, weights=weights)
        except InputError as error:
            outcomes["refused"] += 1
            print(f"seed {seed}: {error}")
            continue
        outcomes["passed" if report.ok else "failed"] += 1
        nodes.update(report.splits)
        if not report.ok:
            print(f"seed {seed}: {report.text(1)}\n", flush=True)
    print(dict(outcomes), "splits:", dict(nodes))
    return outcomes["failed"] > 0


if __name__ == "__main__":
    sys.exit(main(sys.argv[1], *map(int, sys.argv[2:])))
