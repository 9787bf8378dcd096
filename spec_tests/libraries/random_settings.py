"""Judge honest scikit-learn models under random settings. None should fail. Run it by hand:

python spec_tests/libraries/random_settings.py [FAMILY,... [COUNT [FIRST_SEED]]]

The families are those of random_ensembles.py. It needs plotnine and statsmodels, for their tables.
"""

import sys
import warnings
from collections import Counter

from plotnine.data import diamonds
from random_ensembles import FAMILIES
from sklearn import datasets
from statsmodels.datasets import randhie

from treeoracle import InputError, check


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


def main(families=None, count=300, first=0):
    warnings.simplefilter("ignore")
    all_tables, n_failed = list(tables()), 0
    for family in families.split(",") if families else FAMILIES:
        outcomes = Counter()
        for seed in range(int(first), int(first) + int(count)):
            try:
                model, X, y, weights = FAMILIES[family](seed, *all_tables[seed % len(all_tables)])
            except Exception as error:  # such as for a class that is too rare to be held out
                outcomes[f"not fitted ({type(error).__name__})"] += 1
                continue
            try:
                report = check(model, X, y, weights=weights)
            except InputError as refusal:
                outcomes[str(refusal)] += 1
                continue
            lenient = {"weights": weights, "conventions": {"cancellation": True}}
            if not report.ok and family == "adaboost" and check(model, X, y, **lenient).ok:
                outcomes["wrong through cancellation"] += 1
                continue
            outcomes["passed" if report.ok else "failed"] += 1
            if not report.ok:
                print(f"{family}, seed {seed}: {model}\n{report}\n")
        print(family, dict(outcomes))
        n_failed += outcomes["failed"]
    return int(n_failed > 0)


if __name__ == "__main__":
    sys.exit(main(*sys.argv[1:]))
