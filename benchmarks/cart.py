"""The tables for regression, real weights, missing values and boosting."""

from collections.abc import Iterator
from functools import partial
from importlib import import_module

import numpy as np
import peers
from cells import RATIO, Row, judged, titled, versus
from peers import GROWERS, Job
from tables import REAL, WITH_TARGETS, Floats, Table, synthetic, weather

import treeoracle

COLUMNS = ("table", "work", *RATIO)


def tree(table: Table, criterion: str, weights: Floats | None = None) -> Row:
    rivals = {
        name: GROWERS[name](table, criterion, weights) for name in peers.able(table, criterion)
    }
    return versus(peers.ours(table, criterion, weights), rivals)


def judging(name: str, fit: Job, table: Table, weights: Floats | None = None) -> Row:
    """The cells of RATIO, where the peer's time is that of growing what is judged."""
    own, theirs, ratio = judged(fit, table, weights)
    return own, name, theirs, ratio


def all_work(table: Table, criterion: str, weights: Floats | None = None) -> Iterator[Row]:
    forest = peers.sklearn_forest(table, criterion, weights)
    yield "tree", *tree(table, criterion, weights)
    yield (
        "forest",
        *versus(peers.ours(table, criterion, weights, "forest"), {"scikit-learn": forest}),
    )
    fit = peers.sklearn(table, criterion, weights)
    yield "judge a tree", *judging("scikit-learn", fit, table, weights)
    if table[0].size < 500_000:  # on larger tables this would double the whole run
        yield "judge a forest", *judging("scikit-learn", forest, table, weights)


def regression() -> Iterator[Row]:
    yield COLUMNS
    for name, load in WITH_TARGETS.items():
        title = titled(name, table := load())
        yield from ((title, *row) for row in all_work(table, "squared_error"))
        for criterion in "absolute_error", "poisson":
            yield title, f"tree, {criterion}", *tree(table, criterion)


def weights() -> Iterator[Row]:
    yield COLUMNS
    rng = np.random.default_rng(0)
    for name in "diamonds", "flights", "labsup":
        X, y = table = REAL[name]()
        gapped = np.where(rng.random(X.shape) < 0.1, np.nan, X), y
        for title, rows in (
            ("real weights", all_work(table, "gini", rng.lognormal(size=len(y)))),
            ("a tenth missing", all_work(gapped, "gini")),
        ):
            yield from ((f"{name}, {title}", *row) for row in rows)
    own_gaps = all_work(weather("visib < 10", gaps=True), "gini")
    yield from (("weather, with its own gaps", *row) for row in own_gaps)


def boosting() -> Iterator[Row]:
    yield "100 rounds on 20,000 x 20", *RATIO
    X, y = table = synthetic(20_000)
    xgboost = partial(import_module("xgboost").XGBClassifier, n_jobs=1)
    as_xgboost = partial(treeoracle.grow_booster, X, y, "logistic", 100, 0.3, max_depth=6)
    edges = np.quantile(X, np.arange(1, 256) / 256, axis=0).T
    for method, bins in ("exact", []), ("hist", [*edges]):
        ours = partial(as_xgboost, min_child_hessian=1, bin_edges=bins)
        rival = partial(xgboost(tree_method=method).fit, X, y)
        yield f"grow, {method}", *versus(ours, {"XGBoost": rival})
    ensemble = import_module("sklearn.ensemble")
    for name, model in {
        "XGBoost": xgboost(),
        "LightGBM": import_module("lightgbm").LGBMClassifier(n_jobs=1, verbose=-1),
        "HistGradientBoosting": ensemble.HistGradientBoostingClassifier(early_stopping=False),
        "GradientBoosting": ensemble.GradientBoostingClassifier(random_state=0),
    }.items():
        yield "judge", *judging(name, partial(model.fit, X, y), table)
