"""A right booster in plain binary64, with the platform's own exp and no code of the product's.

`plain.py` hands it the cases that have a loss. Run as a script, it is a build that only boosts.
A row is (features, g, h, weight), and a missing value is None.
"""

import json
import math
import sys
from itertools import combinations, pairwise

DEFAULTS = {"n_rounds": 100, "learning_rate": 0.1, "l1": 0, "l2": 1, "min_child_hessian": 0}
DEFAULTS |= {"min_gain": 0, "min_samples_split": 2, "min_samples_leaf": 1, "max_leaf_nodes": None}
DEFAULTS |= {"bin_edges": [], "base_scores": None, "missing": False, "real_weights": False}
NOT_FOR_BOOSTERS = {"max_features", "n_trees", "bootstrap", "generative", "box", "ccp_alpha"}


def sigmoid(F):
    e = math.exp(-abs(F))
    return (1 if F >= 0 else e) / (1 + e)


def softmax(F):
    e = [math.exp(score - max(F)) for score in F]
    return [share / sum(e) for share in e]


def start(loss, y, weights):
    N = sum(weights)
    if loss == "squared":
        return [sum(w * own for own, w in zip(y, weights, strict=True)) / N]
    n = [sum(w for own, w in zip(y, weights, strict=True) if own == c) for c in range(max(y) + 1)]
    return [math.log(n[1] / n[0])] if loss == "logistic" else [math.log(own / N) for own in n]


def gradient(loss, F, y, k):
    if loss == "squared":
        return F[0] - y, 1.0
    p, is_true = (sigmoid(F[0]), y == 1) if loss == "logistic" else (softmax(F)[k], y == k)
    return p - is_true, p * (1 - p)


def goes_left(test, x):
    """None if a subset split does not know the value."""
    value = x[test["feature"]]
    if "values" in test:
        return next((i == 0 for i, own in enumerate(test["values"]) if value in own), None)
    if value is None:
        return test["missing"] == "left"
    return value <= float(test["threshold"])


class Tree:
    def __init__(self, rows, options):
        self.options, self.nodes, waiting = options, [], []
        self.add(rows, 0, waiting)
        while waiting and (len(self.nodes) + 1) // 2 != options["max_leaf_nodes"]:
            chosen = max(waiting, key=lambda split: split[0])
            waiting = [split for split in waiting if split is not chosen]
            _, node, test, parts, depth = chosen
            node |= test | {"children": [self.add(part, depth + 1, waiting) for part in parts]}

    def add(self, rows, depth, waiting):
        """A new leaf, which joins those that wait if it has a split."""
        options = self.options
        self.nodes.append(node := {"prediction": self.step(rows)})
        if depth < options["max_depth"] and len(rows) >= options["min_samples_split"]:
            splits = self.splits(rows)
            merit, test, parts = max(splits, key=lambda split: split[0], default=(-1, None, None))
            gain = merit - self.term(rows)
            if test and gain > options["min_gain"]:
                waiting.append((gain, node, test, parts, depth))
        return len(self.nodes) - 1

    def sums(self, rows):
        return sum(w * g for _, g, _, w in rows), sum(w * h for _, _, h, w in rows)

    def shrunk(self, G):
        l1 = self.options["l1"]
        return math.copysign(max(abs(G) - l1, 0), G)

    def term(self, rows):
        G, H = self.sums(rows)
        T, divisor = self.shrunk(G), H + self.options["l2"]
        return T * T / divisor if divisor else 0

    def step(self, rows):
        G, H = self.sums(rows)
        T, below = self.shrunk(G), H + self.options["l2"]
        return -self.options["learning_rate"] * T / below if below else 0

    def is_legal(self, part):
        options, H = self.options, self.sums(part)[1]
        is_heavy = H >= options["min_child_hessian"] and H + options["l2"] > 0
        return is_heavy and len(part) >= options["min_samples_leaf"]

    def splits(self, rows):
        for j in range(len(rows[0][0])):
            values = sorted({row[0][j] for row in rows} - {None})
            lacking = any(row[0][j] is None for row in rows)
            tests = self.subsets if j in self.options["nominal"] else self.cuts
            for test in tests(j, values, lacking):
                parts = [[r for r in rows if goes_left(test, r[0]) == s] for s in (True, False)]
                if "missing" in test and not lacking:
                    test["missing"] = "left" if len(parts[0]) > len(parts[1]) else "right"
                if all(map(self.is_legal, parts)):
                    yield sum(map(self.term, parts)), test, parts

    def subsets(self, j, values, lacking):
        first, *others = [*values, *[None] * lacking]
        for own in (own for k in range(len(others)) for own in combinations(others, k)):
            yield {"feature": j, "values": [[first, *own], [v for v in others if v not in own]]}

    def cuts(self, j, values, lacking):
        found = [t for a, b in pairwise(values) if (t := self.threshold(j, a, b)) is not None]
        tests = [(t, "right") for t in found]
        if lacking and values:
            tests += [("Infinity", "right")] + [(t, "left") for t in found]
        return [{"feature": j, "threshold": t, "missing": side} for t, side in tests]

    def threshold(self, j, a, b):
        edges = self.options["bin_edges"][j] if j < len(self.options["bin_edges"]) else None
        if edges is None:
            return t if (t := a / 2 + b / 2) < b else a
        between = [e for e in edges if a <= e < b]
        return between[(len(between) - 1) // 2] if between else None

    def value(self, x):
        node = self.nodes[0]
        while "children" in node and (left := goes_left(node, x)) is not None:
            node = self.nodes[node["children"][0 if left else 1]]
        return node["prediction"]


def boost(data, y, weights, options):
    loss, trees = options["loss"], []
    first = options["base_scores"] or start(loss, y, weights)
    scores = [list(first) for _ in data]
    for _ in range(options["n_rounds"]):
        before = [list(F) for F in scores]
        for k in range(len(first)):
            rows = zip(data, before, y, weights, strict=True)
            rows = [(x, *gradient(loss, F, own, k), w) for x, F, own, w in rows]
            trees.append(tree := Tree(rows, options))
            for x, F in zip(data, scores, strict=True):
                F[k] += tree.value(x)
    return first, trees


def answers(loss, first, trees, queries):
    scores = [list(first) for _ in queries]
    for t, tree in enumerate(trees):
        for x, F in zip(queries, scores, strict=True):
            F[t % len(F)] += tree.value(x)
    if loss == "squared":
        return {"scores": scores, "predictions": [F[0] for F in scores]}
    shares = [softmax(F) if loss == "softmax" else [sigmoid(-F[0]), sigmoid(F[0])] for F in scores]
    votes = [F.index(max(F)) if loss == "softmax" else int(F[0] > 0) for F in scores]
    return {"scores": scores, "probabilities": shares, "predictions": votes}


def are_finite(numbers):
    return all(isinstance(x, int | float) and math.isfinite(x) for x in numbers)


def problem(data, y, weights, options):
    loss, base, nominal = options["loss"], options["base_scores"], options["nominal"]
    amounts = [options[key] for key in ("l1", "l2", "min_child_hessian", "min_gain")]
    edges = {j: own for j, own in enumerate(options["bin_edges"]) if own is not None}
    cells = [x for row in data for x in row if x is not None or not options["missing"]]
    K = len(set(y))
    checks = {
        "loss": lambda: loss in ("squared", "logistic", "softmax"),
        "criterion": lambda: options["criterion"] == "second_order",
        "options": lambda: NOT_FOR_BOOSTERS.isdisjoint(options),
        "splits": lambda: options.get("nominal_splits", "subset") == "subset",
        "numbers": lambda: are_finite([*cells, *y, *weights, *amounts, options["learning_rate"]]),
        "shape": lambda: data and data[0] and all(len(row) == len(data[0]) for row in data),
        "lengths": lambda: len(y) == len(weights) == len(data),
        "total": lambda: any(weights),
        "depth": lambda: options["max_depth"] >= 0,
        "limits": lambda: options["min_samples_split"] >= 2 and options["min_samples_leaf"] >= 1,
        "features": lambda: all(j < len(data[0]) for j in nominal),
        "rounds": lambda: options["n_rounds"] >= 1 and options["n_rounds"] % 1 == 0,
        "rate": lambda: options["learning_rate"] > 0,
        "amounts": lambda: min(*amounts, *weights) >= 0,
        "classes": lambda: loss == "squared" or K == 2 or (loss == "softmax" and K > 2),
        "weights": lambda: (
            loss == "squared" or len({c for c, w in zip(y, weights, strict=True) if w}) == K
        ),
        "base": lambda: not base or (are_finite(base) and len(base) == [1, K][loss == "softmax"]),
        "edges": lambda: all(are_finite(own) and own == sorted(set(own)) for own in edges.values()),
        "binned": lambda: all(j < len(data[0]) and j not in nominal for j in edges),
        "values": lambda: all(len({row[j] for row in data}) <= 16 for j in nominal),
    }
    return next((name for name, holds in checks.items() if not holds()), None)


def boosted(case):
    given = case["options"]
    if "loss" not in given:
        return {"id": case["id"], "unsupported": "it only boosts"}
    options = DEFAULTS | {"max_depth": math.inf if "max_leaf_nodes" in given else 3} | given
    options["nominal"], data = case.get("nominal", []), case["data"]
    y, weights = case.get("targets", case.get("labels")), case.get("weights", [1] * len(data))
    if reason := problem(data, y, weights, options):
        return {"id": case["id"], "rejected": reason}
    rows = [row for row in zip(data, y, weights, strict=True) if row[2] > 0]
    first, trees = boost(*zip(*rows, strict=True), options)
    if not are_finite(node["prediction"] for tree in trees for node in tree.nodes):
        return {"id": case["id"], "rejected": "overflow"}
    body = {"initial_scores": first, "trees": [{"nodes": tree.nodes} for tree in trees]}
    return {"id": case["id"], **body, **answers(options["loss"], first, trees, case["queries"])}


if __name__ == "__main__":
    for line in sys.stdin:
        print(json.dumps(boosted(json.loads(line))), flush=True)
