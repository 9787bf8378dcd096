"""Judge honest scikit-learn models under random settings. None should fail. Run it by hand:

python spec_tests/libraries/random_settings.py [COUNT [FIRST_SEED]]

It needs plotnine and statsmodels, for the tables that they ship.
"""

import sys
import warnings
from collections import Counter
from random import Random

import numpy as np
from plotnine.data import diamonds
from sklearn import datasets, ensemble, tree
from statsmodels.datasets import randhie

from treeoracle import InputError, check

MOST_ROWS = 400
SETTINGS = {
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


def tables():
    """The kind of model, the features and the labels or targets of each."""
    for name in "iris", "wine", "breast_cancer", "digits":
        yield "Classifier", *getattr(datasets, f"load_{name}")(return_X_y=True)
    yield "Regressor", *datasets.load_diabetes(return_X_y=True)
    cancer = datasets.load_breast_cancer().data
    yield "Regressor", cancer[:, 1:10], cancer[:, 0]
    stones = diamonds.apply(lambda c: c.cat.codes if c.dtype == "category" else c)
    for kind, name in ("Classifier", "cut"), ("Regressor", "price"), ("Regressor", "carat"):
        yield kind, stones.drop(columns=name).to_numpy(float), stones[name].to_numpy()
    visits = randhie.load_pandas()
    yield "Regressor", visits.exog.to_numpy(), visits.endog.to_numpy()


def fitted(seed, kind, X, y):
    """A model, with the rows and weights that it was fitted on."""
    choose, rng = Random(seed).choice, np.random.default_rng(seed)
    rows = rng.permutation(len(y))[: choose([MOST_ROWS, MOST_ROWS // 4])]
    X, y, n = X[rows], y[rows], len(rows)
    X[rng.random(X.shape) < choose([0, 0, 0.02, 0.2])] = np.nan
    wholes = rng.integers(*choose([(0, 4), (1, 1000)]), n)
    weights = choose([None, None, wholes, wholes / 10, rng.random(n), rng.lognormal(0, 2, n)])
    settings = {name: choose(values) for name, values in SETTINGS.items()}
    settings |= {"criterion": choose(CRITERIA[kind]), "random_state": seed}
    if kind == "Classifier":
        settings["class_weight"] = choose([None, None, {y[0]: 3}, {y[0]: 0.3}, "balanced"])
    one_tree = getattr(tree, f"DecisionTree{kind}")
    path = one_tree(**settings).cost_complexity_pruning_path(X, y, weights)
    impurity, step = path.impurities[-1], max(0, choose(path.ccp_alphas.tolist()))
    settings["ccp_alpha"] = choose([0, 0, 0, 0.002 * impurity, 0.02 * impurity, step])
    settings["min_impurity_decrease"] = choose([0, 0, 0, 0.005 * impurity])
    if choose([True, False]):
        return one_tree(**settings).fit(X, y, sample_weight=weights), X, y, weights
    sampling = {"max_samples": choose([None, None, 40]), "oob_score": choose([False, True])}
    settings |= choose([sampling] * 3 + [{"bootstrap": False}])
    if settings.get("class_weight") == "balanced":
        settings["class_weight"] = choose(["balanced", "balanced_subsample"])
    forest = getattr(ensemble, f"RandomForest{kind}")(choose([1, 3, 5]), **settings)
    return forest.fit(X, y, sample_weight=weights), X, y, weights


def main(count=600, first=0):
    warnings.simplefilter("ignore")
    outcomes, all_tables = Counter(), list(tables())
    for seed in range(first, first + count):
        model, X, y, weights = fitted(seed, *all_tables[seed % len(all_tables)])
        try:
            report = check(model, X, y, weights=weights)
        except InputError as refusal:
            outcomes[str(refusal)] += 1
            continue
        outcomes["passed" if report.ok else "failed"] += 1
        if not report.ok:
            print(f"seed {seed}: {model}\n{report}\n")
    print(dict(outcomes))
    return int(outcomes["failed"] > 0)


if __name__ == "__main__":
    sys.exit(main(*map(int, sys.argv[1:])))
