"""Compare real exports with their sources under random settings, and then with one planted fault.

    python spec_tests/libraries/random_comparisons.py onnx 0 300

The converters are onnx, treelite, and m2cgen's python, javascript and c, of which the last two are
run as commands. The numbers are the first seed and one past the last. What a converter is known to
get wrong is left out or granted, as `KNOWN` says. An untouched export that fails is *wrong* if the
two really differ on the reported row, and otherwise a FALSE ALARM. A planted fault is *named* if it
is reported as its kind alone, and else *found*. It is *unseen* if neither the training rows nor
3,000 random ones show it, and otherwise MISSED.
"""

import importlib
import re
import subprocess
import sys
import warnings
from collections import Counter
from functools import partial
from pathlib import Path
from random import Random
from tempfile import TemporaryDirectory

import numpy as np
from random_exports import exported, table

import treeoracle
from treeoracle.adapters.comparing.commands import command_side

DEPTH = {"max_depth": [1, 3, 6]}
OF_TREES = DEPTH | {"min_samples_leaf": [2, 7], "max_features": [1, 0.6], "max_leaf_nodes": [9]}
ROUNDS = {"n_estimators": range(1, 25)}
RATE = {"learning_rate": [0.0173, 0.271, 0.93]}
SAMPLES = {
    "subsample": [0.63],
    "colsample_bytree": [0.71],
    "reg_alpha": [0.37],
    "reg_lambda": [4.1],
}
# By the start of its classes' names: the package, what is always drawn, and what is sometimes.
MODELS = {
    "DecisionTree": ("sklearn.tree", {}, OF_TREES | {"splitter": ["random"]}),
    "RandomForest": ("sklearn.ensemble", {"n_estimators": range(1, 9)}, OF_TREES),
    "ExtraTrees": ("sklearn.ensemble", {"n_estimators": range(1, 9)}, OF_TREES),
    "GradientBoosting": ("sklearn.ensemble", ROUNDS, OF_TREES | RATE | {"subsample": [0.63]}),
    "HistGradientBoosting": (
        "sklearn.ensemble",
        {"max_iter": range(1, 25)},
        DEPTH | RATE | {"min_samples_leaf": [3], "max_features": [0.6]},
    ),
    "XGB": (
        "xgboost",
        ROUNDS | {"n_jobs": [1]},
        DEPTH | RATE | SAMPLES | {"tree_method": ["exact"], "monotone_constraints": ["(1,-1)"]},
    ),
    "LGBM": (
        "lightgbm",
        ROUNDS | {"n_jobs": [1], "verbose": [-1], "min_data_per_group": [5]},
        DEPTH | RATE | SAMPLES | {"subsample_freq": [1], "min_child_samples": [3]},
    ),
}
LOSSES = {
    "GradientBoosting": {"loss": ["huber", "absolute_error"]},
    "XGB": {"objective": ["reg:absoluteerror"]},
    "LGBM": {"objective": ["huber", "poisson", "quantile"]},
}
LANGUAGES = ("python", "javascript", "c")
CONVERTERS = {
    "onnx": [*MODELS],
    **dict.fromkeys(LANGUAGES, ("DecisionTree", "RandomForest", "ExtraTrees", "LGBM")),
    "treelite": [name for name in MODELS if name != "DecisionTree"],
}
TAKE_CODES = {"onnx": ["LGBM"], "treelite": ["LGBM", "XGB", "HistGradientBoosting"]}
NO_NAN = {"missing": False}
KNOWN = {
    **{(how, name): NO_NAN for how in ("onnx", *LANGUAGES) for name in [*MODELS][:3]},
    ("onnx", "LGBM"): {"conventions": {"float32_thresholds": True}},
    ("onnx", "HistGradientBoosting"): {"conventions": {"float32_thresholds": True}},
}
JAVASCRIPT_MAIN = """
for (const line of require("fs").readFileSync(0, "utf8").trim().split("\\n"))
    console.log(String(score(line.split(",").map(Number))));
"""
C_MAIN = """
#include <stdio.h>
int main(void) {
    double x[D], y[K];
    for (int j = 0; scanf("%lf,", x + j) == 1; j = (j + 1) % D) {
        if (j < D - 1) continue;
        SCORE;
        for (int k = 0; k < K; k++) printf("%.17g%c", y[k], k < K - 1 ? ' ' : '\\n');
    }
}
"""


def trained(name, random, may_code=False):
    """A model and its rows, on a real table that may be rescaled, and may have gaps or codes."""
    X, y, has_classes = table(random)
    rng = np.random.default_rng(random.getrandbits(32))
    package, always, sometimes = MODELS[name]
    if has_classes:
        y = np.unique(y, return_inverse=True)[1]
    else:
        y = (abs(y) + 0.1) * random.choice([1, 1e-3, 1e6])
        sometimes = sometimes | LOSSES.get(name, {})
    if random.random() < 0.3:
        X = (X - X.mean(axis=0)) * random.choice([1, 1e-4, 1e5])
    if name != "GradientBoosting" and random.random() < 0.4:
        X = np.where(rng.random(X.shape) < 0.1, np.nan, X)
    fitting = {}
    settings = {key: random.choice(own) for key, own in sometimes.items() if random.random() < 0.4}
    if may_code and random.random() < 0.4:
        X[:, 0] = X[:, 0].argsort().argsort() * 7 // len(X) * 3 % 7
        if name == "LGBM":
            fitting["categorical_feature"] = [0]
        elif name == "XGB":
            types = ["c", *"q" * (X.shape[1] - 1)]
            settings |= {"feature_types": types, "enable_categorical": True, "tree_method": "hist"}
        else:
            settings["categorical_features"] = [0]
    settings |= {key: random.choice(own) for key, own in always.items()}
    kind = getattr(
        importlib.import_module(package), name + ("Regressor", "Classifier")[has_classes]
    )
    return kind(**settings, random_state=random.getrandbits(31)).fit(X, y, **fitting), X


def step(x, random, dtype):
    return float(np.nextafter(dtype(x), dtype(random.choice([-np.inf, np.inf]))))


def by_onnx(model, X, random):
    """The export, its kinds of fault, and what gives the export with one fault of a kind."""
    graph = exported(model, X)

    def planted(kind):
        copy = type(graph).FromString(graph.SerializeToString())
        lists = {
            own.name.replace("class_", "target_"): own.floats or own.ints or own.strings
            for node in copy.graph.node
            for own in node.attribute
        }
        if kind == "value":
            weights = lists["target_weights"]
            weights[random.randrange(len(weights))] += 0.01 * max(map(abs, weights))
            return copy
        modes = [b"BRANCH_EQ"] if kind == "category" else [b"BRANCH_LEQ", b"BRANCH_LT"]
        i = random.choice([i for i, mode in enumerate(lists["nodes_modes"]) if mode in modes])
        values = lists["nodes_values"]
        if kind == "missing":
            lists["nodes_missing_value_tracks_true"][i] ^= 1
        else:
            values[i] = 9 if kind == "category" else step(values[i], random, np.float32)
        return copy

    return graph, planted


def command_for(language, code, model, folder):
    """m2cgen's code as a program. Each gets a folder of its own within that one."""
    (folder := Path(folder, str(len([*Path(folder).iterdir()])))).mkdir()
    if language == "javascript":
        (folder / "score.js").write_text(f"const inf = Infinity;\n{code}{JAVASCRIPT_MAIN}")
        return ["node", folder / "score.js"]
    K = len(getattr(model, "classes_", [0]))
    call = "score(x, y)" if "void score" in code else "*y = score(x)"
    (folder / "score.c").write_text(code + C_MAIN.replace("SCORE", call))
    sizes = f"-DD={model.n_features_in_}", f"-DK={K}", "-Dinf=INFINITY", "-includemath.h"
    subprocess.run(["cc", *sizes, "score.c", "-o", "score", "-lm"], cwd=folder, check=True)
    return [folder / "score"]


def by_m2cgen(language, folder, model, X, random):
    import m2cgen

    def interpreted(code):
        if language != "python":
            return command_side(command_for(language, code, model, folder), 60)
        exec(code, names := {"inf": np.inf})
        return lambda X: [names["score"](row) for row in X.tolist()]

    code = re.sub(r"np\.float64\((.*?)\)", r"\1", getattr(m2cgen, f"export_to_{language}")(model))
    dtype = np.float64 if hasattr(model, "booster_") else np.float32
    number = r"(-?\d[\d.e+-]*)"
    patterns = {
        "threshold": rf"\] (?:<=|>) {number}[:)]",
        "value": rf"(?:var\d+ = \[?|\(double\[\]\)\{{){number}[,;\n]",
    }

    def planted(kind):
        found = [*re.finditer(patterns.get(kind, "(?!)"), code)]
        match = random.choice(found)
        x = float(match[1])
        if kind == "threshold":  # two steps, since one may end between the same two float32s
            x += 2 * (step(x, random, dtype) - float(dtype(x)))
        else:
            x += 0.01 * max(abs(float(own[1])) for own in found)
        return interpreted(f"{code[: match.start(1)]}{x!r}{code[match.end(1) :]}")

    return interpreted(code), planted


def by_treelite(model, X, random):
    import treelite

    def imported():
        if hasattr(model, "get_booster"):
            return treelite.frontend.from_xgboost(model.get_booster())
        if hasattr(model, "booster_"):
            return treelite.frontend.from_lightgbm(model.booster_)
        return treelite.sklearn.import_model(model)

    def asking(own):
        predict = partial(treelite.gtil.predict, own, nthread=1)
        return lambda X: predict(X.astype(own.input_type)).reshape(len(X), -1)

    def planted(kind):
        own = imported()
        tree = own.get_tree_accessor(random.randrange(own.num_tree))
        node_type = ["value", "threshold", "category"].index(kind.replace("missing", "threshold"))
        i = random.choice(np.flatnonzero(tree.get_field("node_type") == node_type))
        name = {"missing": "default_left", "category": "category_list"}.get(kind, kind)
        if kind == "value":
            name = "leaf_vector" if len(tree.get_field("leaf_vector")) else "leaf_value"
        field = tree.get_field(name).copy()
        i = random.randrange(len(field)) if name in ("leaf_vector", "category_list") else i
        if kind == "threshold":
            is_double = hasattr(model, "booster_") or hasattr(model, "_predictors")
            dtype = np.float64 if is_double else np.float32
            field[i] += 2 * (step(field[i], random, dtype) - float(dtype(field[i])))
        elif kind == "value":
            field[i] += 0.01 * abs(field).max()
        else:
            field[i] = 9 if kind == "category" else not field[i]
        tree.set_field(name, field)
        return asking(own)

    return asking(imported()), planted


def answers(export, X):
    if hasattr(export, "ask"):
        return export.ask(X).numbers
    if callable(export):
        return np.array(export(X))
    import onnxruntime

    onnxruntime.set_default_logger_severity(4)
    session = onnxruntime.InferenceSession(export.SerializeToString())
    said = session.run(None, {"X": X.astype(np.float32)})[-1]
    return np.array([[*own.values()] for own in said] if isinstance(said, list) else said)


def shows(model, X, honest, faulty, keywords):
    """The witness for a miss: does one of many random mixtures of the probes show the fault?"""
    cells = treeoracle.probes(model, X)
    if keywords.get("missing") is False:
        cells = cells[~np.isnan(cells).any(axis=1)]
    rng = np.random.default_rng(0)
    rows = np.column_stack([rng.choice(np.unique(column), 3000) for column in cells.T])
    rows = np.concatenate([rows, cells[-len(X) :]])
    if hasattr(honest, "graph"):
        rows = rows.astype(np.float32).astype(float)
    return bool((differ(model, faulty, rows) & ~differ(model, honest, rows)).any())


def differ(model, export, rows):
    """For each row, by more than any rounding."""
    due = getattr(model, "predict_proba", model.predict)(rows).reshape(len(rows), -1)
    given = answers(export, rows).reshape(len(rows), -1)
    return ~(abs(given - due[:, -given.shape[1] :]) <= 1e-4 * abs(due).max()).all(axis=1)


def outcomes(converter, seed):
    """What became of the untouched export, and of each fault; with the report for each."""
    random = Random(f"{converter} {seed}")
    name = random.choice(CONVERTERS[converter])
    keywords = KNOWN.get((converter, name), {})
    with warnings.catch_warnings(action="ignore"), TemporaryDirectory() as folder:
        model, X = trained(name, random, name in TAKE_CODES.get(converter, ()))
        convert = {"onnx": by_onnx, "treelite": by_treelite}.get(converter)
        try:
            honest, planted = (convert or partial(by_m2cgen, converter, folder))(model, X, random)
        except Exception as error:
            yield "not converted", f"{name}: {error!r:.100}"
            return
        report = treeoracle.compare(model, honest, X, **keywords)
        outcome = report.verdict
        if outcome == "fail":
            outcome = "wrong" if differ(model, honest, report.row[None]) else "FALSE ALARM"
        yield f"untouched, {outcome}", f"{name}\n{report}"
        for kind in ("value", "threshold", "missing", "category") if report.ok else ():
            if kind == "missing" and (keywords == NO_NAN or name == "GradientBoosting"):
                continue
            try:
                faulty = planted(kind)
            except IndexError:  # it has no such node
                continue
            report = treeoracle.compare(model, faulty, **keywords)
            if report.verdict != "fail":
                outcome = "MISSED" if shows(model, X, honest, faulty, keywords) else "unseen"
            else:
                outcome = "named" if [*report.differences] == [kind] else "found"
            yield f"{kind}, {outcome}", f"{name}\n{report}"


def main(converter, first=0, last=300):
    tally = Counter()
    for seed in range(int(first), int(last)):
        for outcome, text in outcomes(converter, seed):
            tally[outcome] += 1
            if not outcome.endswith(("pass", "named")):
                print(seed, outcome, text)
    print(*(f"{n:5} {outcome}" for outcome, n in sorted(tally.items())), sep="\n")


if __name__ == "__main__":
    main(*sys.argv[1:])
