"""A right build in plain binary64, which shares no code with the product.

`mistakes.py` makes wrong builds from it by replacing pieces of its text, or of its parts. Run it as
a script to speak the protocol.
"""

import json
import math
import sys

from plain_booster import boosted
from plain_numbers import REGRESSION, Stream, exp, first_largest, output, root_box
from plain_tree import Tree, order_suffices, values_of


def grow_forest(rows, box, K, options, first=0):
    trees = []
    for t in range(first, first + options["n_trees"]):
        key, times = output(options["seed"], t), [1] * len(rows)
        if options["bootstrap"]:
            stream, times = Stream(key), [0] * len(rows)
            for _ in rows:
                times[stream.below(len(rows))] += 1
        sample = [(x, y, w * k) for (x, y, w), k in zip(rows, times, strict=True) if k > 0]
        own_box = box or (root_box(sample) if options["criterion"].startswith("loo") else None)
        trees.append(Tree(sample, own_box, key, K, options))
        trees[-1].times = times
    return trees


def mean_probabilities(trees, x):
    return [sum(ps) / len(trees) for ps in zip(*(t.probabilities(x) for t in trees), strict=True)]


def mean_log_density(trees, x):
    logs = [tree.log_density(x) for tree in trees]
    top = max(logs)
    return top if top == -math.inf else top + math.log(sum(exp(v - top) for v in logs) / len(logs))


def posterior(forests, priors, x):
    logs = [mean_log_density(forest, x) for forest in forests]
    if max(logs) == -math.inf:
        return priors
    joint = [prior * exp(v - max(logs)) for prior, v in zip(priors, logs, strict=True)]
    return [p / sum(joint) for p in joint]


def out_of_bag(trees, rows):
    right = total = 0
    for i, (x, label, weight) in enumerate(rows):
        if judges := [tree for tree in trees if tree.times[i] == 0]:
            right += weight * (first_largest(mean_probabilities(judges, x)) == label)
            total += weight
    return right / total if total else None


def importances(trees, D):
    gains = [
        sum(n["_gain"] for t in trees for n in t.nodes if n.get("feature") == j) for j in range(D)
    ]
    return [gain / sum(gains) if sum(gains) > 1e-14 else 0 for gain in gains]


def is_finite(x):
    return x is not None and math.isfinite(float(x))


def has_too_many_values(rows, options):
    if options["nominal_splits"] == "multiway" or order_suffices(rows, options):
        return False
    return any(len(values_of(rows, j)) > 16 for j in options["nominal"])


def problem(case, options):
    data, labels, weights, box = case["data"], case.get("labels"), case["weights"], options["box"]
    D, targets = len(data[0]) if data else 0, case.get("targets")
    criterion, real = options["criterion"], options["real_weights"]
    density = criterion.startswith("loo")
    cells = [x for row in data + case["queries"] for x in row]
    checks = {
        "shape": lambda: D and all(len(row) == D for row in data),
        "values": lambda: all(
            options["missing"] if x is None else math.isfinite(float(x)) for x in cells
        ),
        "missing": lambda: not (density and options["missing"]),
        "criterion": lambda: (
            criterion in ("gini", "entropy", "loo", "loo-uncorrected", *REGRESSION)
        ),
        "labels": lambda: density or (targets if criterion in REGRESSION else labels) is not None,
        "lengths": lambda: all(len(v) == len(data) for v in (labels or targets or data, weights)),
        "numbers": lambda: all(map(is_finite, [*(labels or ()), *(targets or ()), *weights])),
        "counts": lambda: criterion != "poisson" or min(targets) >= 0,
        "weights": lambda: any(weights) and all(w >= 0 and (real or w % 1 == 0) for w in weights),
        "total": lambda: not density or sum(weights) > 1 or all(w % 1 == 0 for w in weights),
        "splits": lambda: options["nominal_splits"] in ("multiway", "subset"),
        "leaves": lambda: options["max_leaf_nodes"] is None or options["max_leaf_nodes"] >= 1,
        "alpha": lambda: (options["ccp_alpha"] or 0) >= 0,
        "depth": lambda: options["max_depth"] >= 0,
        "limits": lambda: options["min_samples_split"] >= 2 and options["min_samples_leaf"] >= 1,
        "features": lambda: options["max_features"] and all(j < D for j in options["nominal"]),
        "box": lambda: (
            not box or (len(box[0]) == D and all(m < M for m, M in zip(*box, strict=True)))
        ),
        "inside": lambda: (
            not box or all(box[0][j] <= x <= box[1][j] for row in data for j, x in enumerate(row))
        ),
    }
    return next((name for name, holds in checks.items() if not holds()), None)


def reply(case):
    given = case["options"]
    if "loss" in given:
        return boosted(case)
    density, forest = given["criterion"].startswith("loo"), "n_trees" in given
    options = {"max_depth": math.inf, "min_samples_split": 20 if density else 2}
    options |= {"min_samples_leaf": 1, "min_gain": None, "box": None, "max_features": "all"}
    options |= {"seed": 0, "n_trees": 1, "nominal": case.get("nominal", [])}
    options |= {"bootstrap": forest and not (given.get("generative") and given["n_trees"] == 1)}
    options |= {"real_weights": False, "missing": False, "nominal_splits": "multiway"}
    options |= {"max_leaf_nodes": None, "ccp_alpha": None}
    options |= given
    case = {"weights": [1] * len(case["data"])} | case
    if reason := problem(case, options):
        return {"id": case["id"], "rejected": reason}
    data = [[x if x is None else float(x) for x in row] for row in case["data"]]
    labels, queries = case.get("labels", [0] * len(data)), case["queries"]
    options["targets"] = range(max(labels) + 1)
    if given["criterion"] in REGRESSION:
        targets = [float(y) for y in case["targets"]]
        options["targets"] = sorted(set(targets))
        labels = [options["targets"].index(y) for y in targets]
    rows = [row for row in zip(data, labels, case["weights"], strict=True) if row[2] > 0]
    if has_too_many_values(rows, options):
        return {"id": case["id"], "rejected": "too many values"}
    K, answers = max(labels) + 1, {}
    if options.get("generative"):
        members = [[(x, 0, w) for x, y, w in rows if y == c] for c in range(K)]
        forests = [
            grow_forest(own, None, 1, options, c * options["n_trees"])
            for c, own in enumerate(members)
        ]
        priors = [sum(row[2] for row in own) / sum(row[2] for row in rows) for own in members]
        trees = [tree for trees in forests for tree in trees]
        answers["probabilities"] = [posterior(forests, priors, x) for x in queries]
    elif density:
        trees = grow_forest(rows, options["box"], 1, options)
        logs = [mean_log_density(trees, x) for x in queries]
        answers["densities"] = [exp(v) if exp(v) < math.inf else "Infinity" for v in logs]
    elif given["criterion"] in REGRESSION:
        trees = grow_forest(rows, None, K, options)
        answers["predictions"] = [sum(t.value(x) for t in trees) / len(trees) for x in queries]
    else:
        trees = grow_forest(rows, None, K, options)
        answers["probabilities"] = [mean_probabilities(trees, x) for x in queries]
        if forest:
            answers["importances"] = importances(trees, len(data[0]))
            answers["out_of_bag_accuracy"] = out_of_bag(trees, rows)
    if "probabilities" in answers:
        answers["predictions"] = [first_largest(p) for p in answers["probabilities"]]
    body = (
        {"trees": [{"nodes": t.stated()} for t in trees]}
        if forest
        else {"nodes": trees[0].stated()}
    )
    return {"id": case["id"], **body, **answers}


if __name__ == "__main__":
    for line in sys.stdin:
        print(json.dumps(reply(json.loads(line))), flush=True)
