"""Whole boosters by brute force, for protocol cases. It shares no code with the product.

A row is (features, (g, h), weight). A node's value is found as the lowest point of its loss.
"""

import math
from fractions import Fraction
from itertools import groupby

from shared.witness_trees import Node, Tree, ln, ways_to_part, weight

A, B = float.fromhex("0x1.62e42feep-1"), float.fromhex("0x1.a39ef35793c76p-33")


def exp(x):
    x = max(x, -700)
    k, s = math.floor(x / A + 0.5), 0.0
    r = (x - k * A) - k * B
    for i in range(13, -1, -1):
        s = s * r + 1 / math.factorial(i)
    return s * 2.0**k


def probabilities(F):
    """The logistic loss is softmax on the scores 0 and F."""
    F = F if len(F) > 1 else [0.0, *F]
    powers, total = [exp(score - max(F)) for score in F], 0.0
    for power in powers:
        total += power
    return [power / total for power in powers]


def gradients(loss, F, y):
    if loss == "squared":
        return [(F[0] - y, 1.0)]
    pairs = [(p - (c == y), p * (1 - p)) for c, p in enumerate(probabilities(F))]
    return pairs[-len(F) :]


def start(loss, y, weights):
    pairs = [(Fraction(own), Fraction(w)) for own, w in zip(y, weights, strict=True)]
    N = sum(w for _, w in pairs)
    if loss == "squared":
        return [float(sum(own * w for own, w in pairs) / N)]
    logs = [ln(sum(w for own, w in pairs if own == c) / N) for c in range(max(y) + 1)]
    return [float(logs[1] - logs[0])] if loss == "logistic" else list(map(float, logs))


def lowest(rows, l1, l2):
    """Twice the least of G v + (H + l2) v^2 / 2 + l1 |v|, and the v that gives it."""
    G, H = (sum(w * Fraction(pair[i]) for _, pair, w in rows) for i in (0, 1))
    places = [0, *((sign * l1 - G) / (H + l2) for sign in (1, -1) if H + l2)]
    return min((2 * G * v + (H + l2) * v * v + 2 * l1 * abs(v), v) for v in places)


class BoostedTree(Tree):
    def __init__(self, rows, options, nominal):
        self.options, self.nominal, self.slack = options, nominal, 0
        self.criterion = "second_order"
        self.l1, self.l2 = Fraction(options.get("l1", 0)), Fraction(options.get("l2", 1))
        self.root = self.node(rows)
        self.grow(self.root, 0)

    def node(self, rows):
        return Node(rows, None, lowest(rows, self.l1, self.l2)[0])

    def value(self, node):
        rate = Fraction(self.options.get("learning_rate", 0.1))
        return float(rate * lowest(node.rows, self.l1, self.l2)[1])

    def is_legal(self, rows):
        H = weight([(x, None, w * Fraction(h)) for x, (_, h), w in rows])
        is_heavy = H >= Fraction(self.options.get("min_child_hessian", 0)) and H + self.l2 > 0
        return is_heavy and len(rows) >= self.options.get("min_samples_leaf", 1)

    def ways(self, rows, j):
        """Each edge is tried against the rows, and those that part them alike are one candidate."""
        edges = dict(enumerate(self.options.get("bin_edges", ()))).get(j)
        present = {x[j] for x, _, _ in rows} - {None}
        by_edge = groupby(edges or (), lambda edge: {x for x in present if x <= edge})
        alike = [(left, list(own)) for left, own in by_edge]
        for keys, sides in ways_to_part(rows, j, j in self.nominal, subset=True):
            if edges is None or keys["threshold"] == "Infinity":
                yield keys, sides
            elif own := next((own for left, own in alike if left == {*sides[0]} - {None}), None):
                yield keys | {"threshold": own[math.ceil(len(own) / 2) - 1]}, sides

    def candidates(self, node):
        for j in range(len(node.rows[0][0])):
            for keys, sides in self.ways(node.rows, j):
                parts = [[row for row in node.rows if row[0][j] in side] for side in sides]
                if all(map(self.is_legal, parts)):
                    yield {"feature": j} | keys, list(map(self.node, parts))

    def leaves(self):
        kept, nodes = self.best_first(), [self.root]
        for node in nodes:
            nodes += node.children if node in kept else []
        return [node for node in nodes if node not in kept]


def booster(case):
    """The initial scores, each tree's nodes as a file lists them, and the final scores of the rows.

    Rows without weight are left out.
    """
    given, data = case["options"], case["data"]
    options = {"min_gain": 0, "max_depth": None if "max_leaf_nodes" in given else 3} | given
    y, weights = case.get("targets") or case["labels"], case.get("weights", [1] * len(data))
    data, y, weights = zip(*(r for r in zip(data, y, weights, strict=True) if r[2]), strict=True)
    first = [*map(float, given.get("base_scores") or start(given["loss"], y, weights))]
    scores, trees = [list(first) for _ in data], []
    for _ in range(given["n_rounds"]):
        pairs = [gradients(given["loss"], F, own) for F, own in zip(scores, y, strict=True)]
        for k in range(len(first)):
            rows = [
                (x, own[k], Fraction(w)) for x, own, w in zip(data, pairs, weights, strict=True)
            ]
            tree = BoostedTree(rows, options, case.get("nominal", ()))
            trees.append(tree.nodes())
            for leaf in tree.leaves():
                value, inside = tree.value(leaf), [x for x, _, _ in leaf.rows]
                for x, F in zip(data, scores, strict=True):
                    F[k] += value if x in inside else 0
    return first, trees, scores
