"""What the tests of XGBoost and LightGBM share: tables, and where a report finds its faults."""

from unittest.mock import patch

import numpy as np
import pytest

from treeoracle import check


def table(kind):
    """A real one, with a tenth of its cells missing."""
    datasets = pytest.importorskip("sklearn.datasets")
    name = {"values": "diabetes", "two classes": "breast_cancer", "three classes": "wine"}[kind]
    X, y = getattr(datasets, f"load_{name}")(return_X_y=True)
    return np.where(np.random.default_rng(0).random(X.shape) < 0.1, np.nan, X), y


def towns(k, n=2000):
    """A frame whose categories are not in sorted order, with some missing, and targets."""
    pandas, rng = pytest.importorskip("pandas"), np.random.default_rng(k)
    codes, size = rng.integers(-1, k, n), rng.normal(size=n)
    names = [f"tówn {i}" for i in rng.permutation(k)]
    X = pandas.DataFrame({"floor area": size, "town": pandas.Categorical.from_codes(codes, names)})
    return X, rng.normal(size=k)[codes] + size / 2 + rng.normal(size=n)


def first_faults(model, X, y, **keywords):
    """The first tree that fails, and the rule and the node of each of its findings."""
    with patch("treeoracle.api.checking.diagnose", return_value=()):  # it takes far longer
        findings = check(model, X, y, **keywords).findings
    t = findings[0].tree
    return t, {(finding.rule, finding.node) for finding in findings if finding.tree == t}


def undecided(*arguments, **keywords):
    """Why a model that neither passes nor fails got no verdict."""
    report = check(*arguments, **keywords)
    assert report.verdict == "incomplete", str(report)
    return " ".join(report.undecided)


def random_models(name, count):
    pytest.importorskip("pandas")
    script = pytest.importorskip("random_boosters")
    tables = list(script.small_tables())
    return (script.fitted(name, seed, *tables[seed % 4]) for seed in range(count))
