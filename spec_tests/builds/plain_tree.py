"""One tree of `plain.py`. A missing value is None."""

import math
from itertools import combinations, pairwise

from plain_numbers import REGRESSION, Stream, exp, log_volume, mean, median, midpoint, output
from plain_pruning import prune


def values_of(rows, j):
    return sorted({row[0][j] for row in rows}, key=lambda v: math.inf if v is None else v)


def parted(rows, j, t, side):
    """Left and right. `t` is a threshold, or a list of the values that go left."""
    parts = [], []
    for row in rows:
        x = row[0][j]
        if isinstance(t, list):
            goes_left = x in t
        elif x is None:
            goes_left = side == "left"
        else:
            goes_left = x <= t
        parts[0 if goes_left else 1].append(row)
    return parts


def order_suffices(rows, options):
    criterion, labels = options["criterion"], {row[1] for row in rows}
    if options["min_samples_leaf"] > 1 or criterion == "absolute_error":
        return False
    if criterion == "poisson":
        return options["targets"][min(labels)] > 0
    return criterion == "squared_error" or len(labels) <= 2


class Tree:
    """A row is (features, label, weight). In regression, each distinct target is a class."""

    def __init__(self, rows, box, key, K, options):
        self.K, self.options, self.box = K, options, box
        self.criterion, self.nominal = options["criterion"], options["nominal"]
        self.targets = options["targets"]
        self.N = sum(row[2] for row in rows)
        self.nodes = [{}]
        stack = [(0, rows, box, 0, output(key, 1))]
        while stack:
            assert len(self.nodes) < 2 * len(rows) + 2, "growth does not end"
            stack += self.grow(*stack.pop())
        self.nodes = prune(self.nodes, options)

    def counts(self, rows):
        counts = [0] * self.K
        for _, label, weight in rows:
            counts[label] += weight
        return counts

    def pairs(self, counts):
        return [(y, w) for y, w in zip(self.targets, counts, strict=True) if w > 0]

    def impurity(self, counts):
        if self.criterion in REGRESSION:
            return REGRESSION[self.criterion](self.pairs(counts))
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
        if self.criterion == "poisson" and any(self.pairs(c)[-1][0] == 0 for c in children):
            return None
        if box is None:
            total = sum(k * self.impurity(c) for k, c in zip(sizes, children, strict=True))
            return total / n if self.criterion == "entropy" else total
        m, M = box[0][j], box[1][j]
        if math.isinf(M - m):
            t, m, M = t / 2, m / 2, M / 2
        vl = (t - m) / (M - m) if self.criterion == "loo" else t / (M - m)
        vr = 1 - vl
        if t == m or vl == 0 or vr == 0:
            return None
        if self.criterion == "loo-uncorrected" and n == 1:
            return None
        return self.loo(sizes[0], vl, n) + self.loo(sizes[1], vr, n)

    def candidates(self, rows, j, box):
        """Each is a score, the feature, a threshold or the values on the left, and a side."""
        groups = {}
        for row in rows:
            groups.setdefault(row[0][j], []).append(row)
        absent = groups.pop(None, [])
        values = sorted(groups)
        if j in self.nominal:
            named = {v: groups[v] for v in values} | ({None: absent} if absent else {})
            yield from self.partitions(named, j)
            return
        yield from self.cuts(rows, j, box, groups, values, [])
        if absent and values:
            present = [row for v in values for row in groups[v]]
            yield from self.if_legal([present, absent], j, math.inf)
            yield from self.cuts(rows, j, box, groups, values, absent)

    def cuts(self, rows, j, box, groups, values, absent_left):
        least, side = self.options["min_samples_leaf"], "left" if absent_left else "right"
        left, total, rows_left = self.counts(absent_left), self.counts(rows), len(absent_left)
        for a, b in pairwise(values):
            left = [x + y for x, y in zip(left, self.counts(groups[a]), strict=True)]
            right = [x - y for x, y in zip(total, left, strict=True)]
            if self.options["real_weights"]:  # a difference of such sums may have no digit right
                right = self.counts(parted(rows, j, a, side)[1])
            rows_left += len(groups[a])
            if rows_left >= least and len(rows) - rows_left >= least:
                t = midpoint(a, b)
                score = self.score(j, t, [left, right], box)
                if score is not None:
                    yield score, j, t, side

    def if_legal(self, parts, j, t):
        if all(len(part) >= self.options["min_samples_leaf"] for part in parts):
            score = self.score(j, t, [self.counts(part) for part in parts], None)
            yield from [] if score is None else [(score, j, t, "right")]

    def partitions(self, groups, j):
        values, least = list(groups), self.options["min_samples_leaf"]
        if self.options["nominal_splits"] == "multiway":
            if len(values) > 1 and all(len(group) >= least for group in groups.values()):
                score = self.score(j, None, [self.counts(groups[v]) for v in values], None)
                yield from [] if score is None else [(score, j, None, None)]
            return
        if order_suffices([row for v in values for row in groups[v]], self.options):
            ordered = sorted(values, key=lambda v: self.level(groups[v]))
            lefts = [ordered[:k] for k in range(1, len(values))]
        else:
            lefts = [own for k in range(1, len(values)) for own in combinations(values[1:], k)]
        for own in lefts:
            chosen = [v for v in values if (v in own) == (values[0] in own)]
            rows = [row for v in values for row in groups[v]]
            yield from self.if_legal(parted(rows, j, chosen, None), j, chosen)

    def level(self, rows):
        """The mean target or class index, as measured from the least."""
        return mean([(self.targets[y] - self.targets[0], w) for _, y, w in rows])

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
        if self.criterion != "entropy":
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
        score, j, t, side = best
        gain = self.gain(counts, score, box)
        if options["min_gain"] is not None and not gain > options["min_gain"]:
            return []
        node["feature"], node["_gain"] = j, gain
        if t is None:
            node["values"] = values_of(rows, j)
            parts = [[row for row in rows if row[0][j] == v] for v in node["values"]]
        elif isinstance(t, list):
            parts = parted(rows, j, t, side)
            node["values"] = [values_of(part, j) for part in parts]
        else:
            node["threshold"], parts = t, parted(rows, j, t, side)
            if all(row[0][j] is not None for row in rows):
                side = "left" if len(parts[0]) > len(parts[1]) else "right"
            node |= {"missing": side} if options["missing"] else {}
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
            if "threshold" in node and value is None:
                branch = 0 if node["missing"] == "left" else 1
            elif "threshold" in node:
                branch = 0 if value <= node["threshold"] else 1
            elif self.options["nominal_splits"] == "subset":
                branch = next((i for i, own in enumerate(node["values"]) if value in own), None)
            else:
                branch = node["values"].index(value) if value in node["values"] else None
            if branch is None:
                break
            node = self.nodes[node["children"][branch]]
        return node

    def value(self, x):
        pairs = self.pairs(self.find(x)["_counts"])
        return median(pairs) if self.criterion == "absolute_error" else mean(pairs)

    def probabilities(self, x):
        counts = self.find(x)["_counts"]
        return [c / sum(counts) for c in counts]

    def log_density(self, x):
        if not all(m <= value <= M for value, m, M in zip(x, *self.box, strict=True)):
            return -math.inf
        leaf = self.find(x)
        return math.log(sum(leaf["_counts"]) / self.N) - log_volume(leaf["_box"])

    def stated(self):
        nodes = [{k: v for k, v in node.items() if not k.startswith("_")} for node in self.nodes]
        return [
            n | {"threshold": "Infinity"} if n.get("threshold") == math.inf else n for n in nodes
        ]
