"""Train YDF, or export to ONNX, under random settings on real tables, and judge each model.

    python spec_tests/libraries/random_exports.py ydf 0 300

The kinds are ydf, trees, forests, GradientBoosting, XGBoost and LightGBM. The numbers are the first
seed and one past the last. A FAIL is a false alarm, or a fault of the library or its converter.
With `times` for a kind, it times `check` against training.
"""

import importlib
import sys
import time
import warnings
from collections import Counter
from functools import cache, partial
from random import Random

import numpy as np

import treeoracle

TABLES = ("iris", "wine", "breast_cancer", "digits", "diabetes")
# For each option, what the library calls it and the values to try.
LIMITS = {"max_depth": ("max_depth", 1, 2, 5), "min_samples_leaf": ("min_samples_leaf", 2, 7)}
OF_TREES = LIMITS | {
    "criterion": ("criterion", "entropy"),
    "max_leaf_nodes": ("max_leaf_nodes", 3, 12),
    "max_features": ("max_features", 1, "sqrt"),
}
RATE = {"learning_rate": ("learning_rate", 0.03, 0.5), "max_depth": LIMITS["max_depth"]}
PRICES = RATE | {"l1": ("reg_alpha", 0.5), "l2": ("reg_lambda", 0.1, 5)}
SOURCES = {
    "trees": ("sklearn.tree", "DecisionTree", {}, OF_TREES),
    "forests": ("sklearn.ensemble", "RandomForest", {"n_estimators": 5}, OF_TREES),
    "GradientBoosting": (
        "sklearn.ensemble",
        "GradientBoosting",
        {"n_estimators": 12},
        LIMITS | RATE,
    ),
    "XGBoost": (
        "xgboost",
        "XGB",
        {"n_estimators": 12},
        PRICES | {"min_child_hessian": ("min_child_weight", 0.1, 3), "min_gain": ("gamma", 0.2)},
    ),
    "LightGBM": (
        "lightgbm",
        "LGBM",
        {"n_estimators": 12, "verbose": -1, "n_jobs": 1},
        PRICES
        | {"min_samples_leaf": ("min_child_samples", 3), "max_leaf_nodes": ("num_leaves", 5)},
    ),
}


@cache
def load(name):
    from sklearn import datasets

    return getattr(datasets, f"load_{name}")(return_X_y=True)


def table(random):
    """Some rows and columns of a real table, and whether y holds classes."""
    X, y = load(name := random.choice(TABLES))
    rows = random.sample(range(len(X)), min(len(X), random.choice([60, 150, 400])))
    columns = random.sample(range(X.shape[1]), min(X.shape[1], random.choice([3, 6, 12])))
    if name != "diabetes" and random.random() < 0.2:  # predict a measurement
        return X[rows][:, columns[1:]], X[rows, columns[0]], False
    return X[rows][:, columns], y[rows], name != "diabetes"


def ydf_check(random):
    import ydf

    (X, y, has_classes), rng = table(random), np.random.default_rng(random.getrandbits(32))
    data = {f"x{j}": x.copy() for j, x in enumerate(X.T)}
    if random.random() < 0.5:
        edges = np.quantile(X[:, 0], rng.random(random.randint(1, 8)))
        data["x0"] = rng.permutation(list("abcdefghi"))[np.digitize(X[:, 0], np.sort(edges))]
    if random.random() < 0.2:
        data["x1"] = X[:, 1] > np.median(X[:, 1])
    for x in data.values() if random.random() < 0.5 else ():
        if x.dtype != bool:
            x[rng.random(len(x)) < 0.1] = np.nan if x.dtype.kind == "f" else ""
    data["y"] = y
    choices = {
        "max_depth": [-1, 1, 2, 4, 8],
        "min_examples": [1, 2, 10],
        "in_split_min_examples_check": [False],
        "num_candidate_attributes": [-1, 0, 1, 2],
        "random_seed": [random.getrandbits(31)],
        "growing_strategy": ["BEST_FIRST_GLOBAL"],
        "min_vocab_frequency": [1, 20],
        "keep_non_leaf_label_distribution": [False],
    }
    keywords = {"label": "y", "num_threads": 1}
    if random.random() < 0.5:
        learner, choices["validation_ratio"] = ydf.CartLearner, [0.0, 0.3]
        del choices["keep_non_leaf_label_distribution"]  # its pruning needs them
    else:
        learner, keywords["num_trees"] = ydf.RandomForestLearner, random.choice([1, 3, 10])
        choices |= {"winner_take_all": [False], "bootstrap_size_ratio": [0.5, 1.5]}
    keywords |= {key: random.choice(own) for key, own in choices.items() if random.random() < 0.3}
    if "growing_strategy" in keywords:
        keywords["max_num_nodes"] = random.choice([None, 3, 8])
    elif random.random() < 0.3:
        keywords["weights"] = "w"
        data["w"] = random.choice([rng.integers(1, 4, len(y)), rng.uniform(0.1, 3, len(y))])
    task = ydf.Task.CLASSIFICATION if has_classes else ydf.Task.REGRESSION
    learner = learner(task=task, **keywords)
    options = {"hyperparameters": learner.hyperparameters}
    model = learner.train(data, verbose=0)
    known_fault = {"extra_feature": True}  # it draws one feature more than its docs say
    return keywords, treeoracle.check(model, data, options=options, conventions=known_fault)


def exported(model, X, dtype=np.float32, **keywords):
    """By the converter that its library's users take."""
    import onnxmltools
    import skl2onnx
    from onnxmltools.convert.common.data_types import FloatTensorType

    library = type(model).__module__.partition(".")[0]
    if library == "sklearn":
        return skl2onnx.to_onnx(model, X[:1].astype(dtype))
    types = [("X", FloatTensorType([None, X.shape[1]]))]
    return getattr(onnxmltools, f"convert_{library}")(model, initial_types=types, **keywords)


def granted(kind):
    """onnxmltools rounds LightGBM's thresholds to the nearest float32, which may lie above."""
    return {"float32_thresholds": True} if kind == "LightGBM" else {}


def onnx_check(kind, random):
    """Half of the models are judged by their source, and half by options alone."""
    X, y, has_classes = table(random)
    y = np.unique(y, return_inverse=True)[1] if has_classes else y
    module, prefix, fixed, choices = SOURCES[kind]
    options = {key: random.choice(own[1:]) for key, own in choices.items() if random.random() < 0.4}
    if not has_classes and "criterion" in options:
        options["criterion"] = random.choice(["absolute_error", "squared_error"])
    keywords = {choices[key][0]: value for key, value in options.items()}
    keywords |= fixed | {"random_state": (seed := random.getrandbits(31))}
    if kind in ("XGBoost", "LightGBM") and random.random() < 0.4:
        X = np.where(np.random.default_rng(seed).random(X.shape) < 0.1, np.nan, X)
    name = prefix + ("Classifier" if has_classes else "Regressor")
    model = getattr(importlib.import_module(module), name)(**keywords).fit(X, y)
    options |= {"seed": seed} if kind == "forests" else {}
    options = random.choice([options, {"source": model}])
    report = treeoracle.check(exported(model, X), X, y, options=options, conventions=granted(kind))
    return (name, keywords, [*options]), report


def outcome(kind, seed):
    """The settings, and the report."""
    random = Random(f"{kind} {seed}")
    with warnings.catch_warnings(action="ignore"):
        return ydf_check(random) if kind == "ydf" else onnx_check(kind, random)


def times(n=20_000, D=20):
    """The processor time of one-thread training, and of `check`, for each kind of classifier."""
    import ydf
    from sklearn.datasets import make_classification

    X, y = make_classification(n, D, n_informative=10, flip_y=0.05, random_state=0)
    X = X.astype(np.float32)

    def timed(work, *arguments, **keywords):
        start = time.process_time()
        return work(*arguments, **keywords), time.process_time() - start

    def show(name, training, subject, options=None):
        report, judging = timed(treeoracle.check, subject, X, y, options=options)
        print(f"{name}: {training:.2f} s to train, {judging:.2f} s to judge; {report.headline}")

    forest = partial(ydf.RandomForestLearner, num_trees=20)
    for name, learner in ("YDF's CART", ydf.CartLearner), ("YDF's forest", forest):
        model, training = timed(
            learner(label="y", num_threads=1).train, {"x": X, "y": y}, verbose=0
        )
        show(name, training, model)
    for kind, (module, prefix, fixed, _) in SOURCES.items():
        model = getattr(importlib.import_module(module), f"{prefix}Classifier")(random_state=0)
        if kind != "trees":
            model.set_params(**fixed | {"n_estimators": 20 if kind == "forests" else 100})
        _, training = timed(model.fit, X, y)
        show(kind, training, exported(model, X), {"seed": 0} if kind == "forests" else None)


def main(kind, first=0, last=300):
    if kind == "times":
        return times()
    tally = Counter()
    for seed in range(int(first), int(last)):
        try:
            settings, report = outcome(kind, seed)
        except treeoracle.InputError as refusal:
            tally["refused"] += 1
            print(seed, refusal)
            continue
        tally["passed" if report.ok else "failed"] += 1
        if not report.ok:
            print(seed, settings, report.text(1), sep="\n")
    print(dict(tally))
    return int(tally["failed"] > 0)


if __name__ == "__main__":
    sys.exit(main(*sys.argv[1:]))
