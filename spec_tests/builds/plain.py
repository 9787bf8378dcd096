"""A right build in plain binary64, which shares no code with the product.

`mistakes.py` makes wrong builds from it by replacing pieces of its text. Run it as a script to
speak the protocol.
"""

import json
import math
import sys
from itertools import pairwise

MASK = 2**64 - 1


def output(seed, i):
    z = (seed + (i + 1) * 0x9E3779B97F4A7C15) & MASK
    z = ((z ^ (z >> 30)) * 0xBF58476D1CE4E5B9) & MASK
    z = ((z ^ (z >> 27)) * 0x94D049BB133111EB) & MASK
    return z ^ (z >> 31)


class Stream:
    def __init__(self, key):
        self.seed, self.used = output(key, 0), 0

    def below(self, bound):
        while True:
            word = output(self.seed, self.used)
            self.used += 1
            if word < 2**64 - 2**64 % bound:
                return word % bound


def midpoint(a, b):
    t = (a + b) / 2
    if math.isinf(t):
        t = a / 2 + b / 2
    return a if t == b else t


def root_box(rows):
    lower, upper = [], []
    for values in zip(*(row[0] for row in rows), strict=True):
        low, high = min(values), max(values)
        if low == high:
            low = min(low - 0.5, math.nextafter(low, -sys.float_info.max))
            high = max(high + 0.5, math.nextafter(high, sys.float_info.max))
        lower.append(low)
        upper.append(high)
    return lower, upper


def log_volume(box):
    sides = zip(*box, strict=True)
    return sum(
        math.log(M - m) if M - m < math.inf else math.log(M / 2 - m / 2) + math.log(2)
        for m, M in sides
    )


def exp(x):
    return math.exp(x) if x < 709.78 else math.inf


def first_largest(amounts):
    return amounts.index(max(amounts))


class Tree:
    """A row is (features, label, weight)."""

    def __init__(self, rows, box, key, K, options):
        self.K, self.options, self.box = K, options, box
        self.criterion, self.nominal = options["criterion"], options["nominal"]
        self.N = sum(row[2] for row in rows)
        self.nodes = [{}]
        stack = [(0, rows, box, 0, output(key, 1))]
        while stack:
            assert len(self.nodes) < 2 * len(rows) + 2, "growth does not end"
            stack += self.grow(*stack.pop())

    def counts(self, rows):
        counts = [0] * self.K
        for _, label, weight in rows:
            counts[label] += weight
        return counts

    def impurity(self, counts):
        shares = [c / sum(counts) for c in counts if c > 0]
        if self.criterion == "gini":
            return 1 - sum(p * p for p in shares)
        return -sum(p * math.log2(p) for p in shares)

    def loo(self, k, v, n):
        N = self.N
        others = N - 1 if self.criterion == "loo" else n - 1
        return k / (N * v) * (k / N - 2 * (k - 1) / others)

    def score(self, j, t, children, box):
        sizes = [sum(counts) for counts in children]
        n = sum(sizes)
        if box is None:
            total = sum(k * self.impurity(c) for k, c in zip(sizes, children, strict=True))
            return total if self.criterion == "gini" else total / n
        m, M = box[0][j], box[1][j]
        if math.isinf(M - m):
            t, m, M = t / 2, m / 2, M / 2
        vl = (t - m) / (M - m) if self.criterion == "loo" else t / (M - m)
        vr = 1 - vl
        if t == m or vl == 0 or vr == 0:
            return None
        return self.loo(sizes[0], vl, n) + self.loo(sizes[1], vr, n)

    def candidates(self, rows, j, box):
        least, groups = self.options["min_samples_leaf"], {}
        for row in rows:
            groups.setdefault(row[0][j], []).append(row)
        values = sorted(groups)
        if j in self.nominal:
            if len(values) > 1 and all(len(group) >= least for group in groups.values()):
                yield self.score(j, None, [self.counts(groups[v]) for v in values], box), j, None
            return
        left, total, rows_left = [0] * self.K, self.counts(rows), 0
        for a, b in pairwise(values):
            left = [x + y for x, y in zip(left, self.counts(groups[a]), strict=True)]
            right = [x - y for x, y in zip(total, left, strict=True)]
            rows_left += len(groups[a])
            if rows_left >= least and len(rows) - rows_left >= least:
                t = midpoint(a, b)
                score = self.score(j, t, [left, right], box)
                if score is not None:
                    yield score, j, t

    def features(self, rows, box, key):
        D, tried = len(rows[0][0]), self.options["max_features"]
        if tried == "all":
            return range(D)
        tried = math.isqrt(D) if tried == "sqrt" else tried
        pool = [j for j in range(D) if any(self.candidates(rows, j, box))]
        stream = Stream(key)
        for i in range(min(tried, len(pool))):
            pick = i + stream.below(len(pool) - i)
            pool[i], pool[pick] = pool[pick], pool[i]
        return sorted(pool[:tried])

    def gain(self, counts, score, box):
        n = sum(counts)
        if box is not None:
            fall = self.loo(n, 1, n) - score
            return fall and math.copysign(
                max(exp(math.log(abs(fall)) - log_volume(box)), 5e-324), fall
            )
        if self.criterion == "gini":
            return (n * self.impurity(counts) - score) / self.N
        return (self.impurity(counts) - score) * n / self.N

    def grow(self, number, rows, box, depth, key):
        node, counts, options = self.nodes[number], self.counts(rows), self.options
        node["_counts"], node["_box"] = counts, box
        if box is None and sum(c > 0 for c in counts) == 1:
            return []
        if len(rows) < options["min_samples_split"] or depth >= options["max_depth"]:
            return []
        best = None
        for j in self.features(rows, box, key):
            for candidate in self.candidates(rows, j, box):
                if best is None or candidate[0] < best[0]:
                    best = candidate
        if best is None:
            return []
        score, j, t = best
        gain = self.gain(counts, score, box)
        if options["min_gain"] is not None and not gain > options["min_gain"]:
            return []
        node["feature"], node["_gain"] = j, gain
        if t is None:
            node["values"] = sorted({row[0][j] for row in rows})
            parts = [[row for row in rows if row[0][j] == v] for v in node["values"]]
        else:
            node["threshold"] = t
            parts = [[r for r in rows if r[0][j] <= t], [r for r in rows if not r[0][j] <= t]]
        boxes = [None] * len(parts)
        if box is not None:
            boxes = [(box[0][:], box[1][:]), (box[0][:], box[1][:])]
            boxes[0][1][j] = boxes[1][0][j] = t
        node["children"] = list(range(len(self.nodes), len(self.nodes) + len(parts)))
        self.nodes += [{} for _ in parts]
        return [
            (child, parts[i], boxes[i], depth + 1, output(key, 1 + i))
            for i, child in enumerate(node["children"])
        ]

    def find(self, x):
        node = self.nodes[0]
        while "children" in node:
            value = x[node["feature"]]
            if "threshold" in node:
                node = self.nodes[node["children"][0 if value <= node["threshold"] else 1]]
            elif value in node["values"]:
                node = self.nodes[node["children"][node["values"].index(value)]]
            else:
                break
        return node

    def probabilities(self, x):
        counts = self.find(x)["_counts"]
        return [c / sum(counts) for c in counts]

    def log_density(self, x):
        if not all(m <= value <= M for value, m, M in zip(x, *self.box, strict=True)):
            return -math.inf
        leaf = self.find(x)
        return math.log(sum(leaf["_counts"]) / self.N) - log_volume(leaf["_box"])

    def stated(self):
        return [{k: v for k, v in node.items() if not k.startswith("_")} for node in self.nodes]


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


def problem(case, options):
    data, labels, weights, box = case["data"], case.get("labels"), case["weights"], options["box"]
    D = len(data[0]) if data else 0
    checks = {
        "shape": lambda: D and all(len(row) == D for row in data),
        "values": lambda: all(math.isfinite(float(x)) for row in data for x in row),
        "criterion": lambda: options["criterion"] in ("gini", "entropy", "loo", "loo-uncorrected"),
        "labels": lambda: options["criterion"].startswith("loo") or labels is not None,
        "lengths": lambda: all(len(v) == len(data) for v in (labels or data, weights)),
        "weights": lambda: any(weights) and all(w >= 0 and w % 1 == 0 for w in weights),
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
    density, forest = given["criterion"].startswith("loo"), "n_trees" in given
    options = {"max_depth": math.inf, "min_samples_split": 20 if density else 2}
    options |= {"min_samples_leaf": 1, "min_gain": None, "box": None, "max_features": "all"}
    options |= {"seed": 0, "n_trees": 1, "nominal": case.get("nominal", [])}
    options |= {"bootstrap": forest and not (given.get("generative") and given["n_trees"] == 1)}
    options |= given
    case = {"weights": [1] * len(case["data"])} | case
    if reason := problem(case, options):
        return {"id": case["id"], "rejected": reason}
    data = [[float(x) for x in row] for row in case["data"]]
    labels, queries = case.get("labels", [0] * len(data)), case["queries"]
    rows = [row for row in zip(data, labels, case["weights"], strict=True) if row[2] > 0]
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
