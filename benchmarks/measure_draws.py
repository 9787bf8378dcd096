"""Print the power of the tests of unknown draws: python benchmarks/measure_draws.py [SEEDS]

It needs scikit-learn, whose forests draw with a generator of their own.
"""

import sys

from sklearn import datasets
from sklearn.ensemble import RandomForestClassifier

import treeoracle

TABLES = {"digits": (8, [2, 4, 6, 8, 12, 16, 32]), "breast_cancer": (5, [1, 2, 5, 15, 30])}
TABLES |= {"iris": (2, [1, 2, 4])}


def fails(X, y, n_trees, drawn, claimed, seed):
    """The forest is grown with one number of features, and judged with another."""
    forest = RandomForestClassifier(n_trees, max_features=drawn, random_state=seed).fit(X, y)
    own = {"features_unknown": True}
    report = treeoracle.check(forest, X, y, options={"max_features": claimed}, conventions=own)
    return any(finding.kind == "implausible draws" for finding in report.findings)


if __name__ == "__main__":
    seeds = range(int(sys.argv[1]) if len(sys.argv) > 1 else 20)
    print("| table | claimed | drawn | 1 tree | 10 trees |\n|---|---|---|---|---|")
    for name, (claimed, numbers) in TABLES.items():
        X, y = getattr(datasets, f"load_{name}")(return_X_y=True)
        for drawn in numbers:
            caught = [sum(fails(X, y, T, drawn, claimed, seed) for seed in seeds) for T in (1, 10)]
            print("|", " | ".join(map(str, [name.replace("_", " "), claimed, drawn, *caught])), "|")
