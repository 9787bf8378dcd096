"""Judge honest scikit-learn models under random settings. None may fail. Run it by hand:

python spec_tests/libraries/random_settings.py [COUNT]
"""

import sys
import warnings
from collections import Counter
from random import Random

import numpy as np
from sklearn import datasets
from sklearn.ensemble import RandomForestClassifier
from sklearn.tree import DecisionTreeClassifier

from treeoracle import InputError, check

NAMES = "iris", "wine", "breast_cancer", "digits"
TABLES = [getattr(datasets, f"load_{name}")(return_X_y=True) for name in NAMES]
SETTINGS = {
    "criterion": ["gini", "entropy"],
    "max_depth": [None, None, 1, 3, 6],
    "min_samples_leaf": [1, 1, 1, 3, 0.02],
    "min_samples_split": [2, 2, 9],
    "min_impurity_decrease": [0, 0, 0, 0.003],
    "max_features": [None, None, "sqrt", "log2", 1, 0.5],
    "max_leaf_nodes": [None, None, 2, 5, 12, 40],
    "class_weight": [None, None, {0: 3}],
}


def fitted(seed):
    """A model, with the rows and weights that it was fitted on."""
    choose, (X, y) = Random(seed).choice, TABLES[seed % len(TABLES)]
    weights = np.random.default_rng(seed).integers(*choose([(0, 4), (1, 1000)]), len(y))
    weights = choose([None, weights])
    settings = {name: choose(values) for name, values in SETTINGS.items()} | {"random_state": seed}
    path = DecisionTreeClassifier(**settings).cost_complexity_pruning_path(X, y, weights).ccp_alphas
    settings["ccp_alpha"] = choose([0, 0, 0.001, 0.01, max(0, choose(path.tolist()))])
    sampling = {"max_samples": choose([None, None, 0.5, 40]), "oob_score": choose([False, True])}
    sampling = choose([sampling] * 3 + [{"bootstrap": False}])
    forest = RandomForestClassifier(choose([1, 3, 10]), **settings, **sampling)
    model = choose([DecisionTreeClassifier(**settings), forest])
    return model.fit(X, y, sample_weight=weights), X, y, weights


def main(count=600):
    warnings.simplefilter("ignore")
    outcomes = Counter()
    for seed in range(count):
        model, X, y, weights = fitted(seed)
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
