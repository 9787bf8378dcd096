"""Whole trees by brute force, for protocol cases without draws. It shares no code with the product.

Every way to part a node's rows is listed, and every subtree is tried in pruning. A row is
(features, y, weight), and a missing value is None.
"""

import math
from dataclasses import dataclass, field
from decimal import Context, Decimal
from fractions import Fraction
from functools import cache
from itertools import combinations, pairwise, product

from shared.witness import midpoint

DIGITS = Context(prec=90)
TIE = Fraction(1, 10**70)  # sums of logarithms this close, beside their size, are equal


@cache
def ln(x):
    return Fraction(DIGITS.ln(DIGITS.divide(Decimal(x.numerator), Decimal(x.denominator))))


def weight(rows):
    return sum(w for _, _, w in rows)


def distances(rows, centre):
    return sum(w * abs(y - centre) for _, y, w in rows)


def value(rows, criterion):
    """The mean, or the middle of the stretch on which the absolute error is least."""
    if criterion != "absolute_error":
        return sum(w * y for _, y, w in rows) / weight(rows)
    least = error(rows, criterion)
    best = [y for _, y, _ in rows if distances(rows, y) == least]
    return (min(best) + max(best)) / 2


def error(rows, criterion):
    """n times the impurity, from pairs of rows or row by row."""
    n, pairs = weight(rows), combinations(rows, 2)
    if criterion == "gini":
        return sum(2 * v * w for (_, a, v), (_, b, w) in pairs if a != b) / n
    if criterion == "squared_error":
        return sum(v * w * (a - b) ** 2 for (_, a, v), (_, b, w) in pairs) / n
    if criterion == "absolute_error":
        return min(distances(rows, y) for _, y, _ in rows)
    if criterion == "poisson":
        mean = value(rows, criterion)
        return sum(w * y * (ln(y) - ln(mean)) for _, y, w in rows if y)
    alike = {y: weight([row for row in rows if row[1] == y]) for _, y, _ in rows}
    return sum(w * (ln(n) - ln(alike[y])) for _, y, w in rows) / ln(Fraction(2))


def ways_to_part(rows, j, nominal, subset):
    """Each candidate's keys in a file, and the values that each child gets, in tie order."""
    present = sorted({x[j] for x, _, _ in rows} - {None})
    absent = [None] * any(x[j] is None for x, _, _ in rows)
    values = present + absent
    if nominal and not subset:
        yield {"values": values}, [[v] for v in values]
    elif nominal:
        picks = product((True, False), repeat=len(values) - 1)
        for left in sorted([0, *(i for i, p in enumerate(own, 1) if p)] for own in picks):
            sides = [values[i] for i in left], [v for i, v in enumerate(values) if i not in left]
            yield {"values": list(sides)}, sides
    else:
        cuts = [(midpoint(a, b), i) for i, (a, b) in enumerate(pairwise(present), 1)]
        for t, i in [*cuts, ("Infinity", len(present))]:
            yield {"threshold": t, "missing": "right"}, [present[:i], present[i:] + absent]
        for t, i in cuts if absent else ():
            yield {"threshold": t, "missing": "left"}, [present[:i] + absent, present[i:]]


@dataclass(eq=False)
class Node:
    rows: list
    box: list | None
    cost: Fraction  # as a leaf: its error per training row, or its risk
    keys: dict = field(default_factory=dict)
    children: list = field(default_factory=list)

    def gain(self):
        return self.cost - sum(child.cost for child in self.children)


class Tree:
    def __init__(self, case):
        self.options, self.nominal = case["options"], case.get("nominal", ())
        self.criterion, data = self.options["criterion"], case["data"]
        y = case.get("targets") or case.get("labels") or [0] * len(data)
        rows = zip(data, y, case.get("weights", [1] * len(data)), strict=True)
        rows = [(x, Fraction(y), Fraction(w)) for x, y, w in rows if w]
        self.N, box = weight(rows), None
        if self.criterion == "loo":
            sides = [(min(xs), max(xs)) for xs in zip(*(x for x, _, _ in rows), strict=True)]
            box = [(m, M) if m < M else (m - 0.5, M + 0.5) for m, M in sides]
        self.slack = 0
        if self.criterion in ("entropy", "poisson"):
            self.slack = TIE * (1 if self.criterion == "entropy" else max(y for _, y, _ in rows))
        self.root = self.node(rows, box)
        self.grow(self.root, 0)

    def node(self, rows, box):
        if box is None:
            return Node(rows, box, error(rows, self.criterion) / self.N)
        k, N = weight(rows), self.N
        volume = math.prod(Fraction(M) - Fraction(m) for m, M in box)
        left_out = (k - 1) / (N - 1) if N > 1 else 0
        return Node(rows, box, ((k / N) ** 2 - 2 * k / N * left_out) / volume)

    def candidates(self, node):
        subset, least = self.options.get("nominal_splits"), self.options.get("min_samples_leaf", 1)
        for j in range(len(node.rows[0][0])):
            for keys, sides in ways_to_part(node.rows, j, j in self.nominal, subset == "subset"):
                parts = [[row for row in node.rows if row[0][j] in side] for side in sides]
                has_zeros = any(not any(y for _, y, _ in part) for part in parts)
                if len(parts) < 2 or min(map(len, parts)) < least:
                    continue
                boxes = [None] * len(parts)
                if node.box:
                    halves = pairwise([node.box[j][0], keys["threshold"], node.box[j][1]])
                    boxes = [[*node.box[:j], half, *node.box[j + 1 :]] for half in halves]
                is_flat = node.box and keys["threshold"] == node.box[j][0]
                if not is_flat and not (has_zeros and self.criterion == "poisson"):
                    yield {"feature": j} | keys, list(map(self.node, parts, boxes))

    def grow(self, node, depth):
        is_pure = node.box is None and len({y for _, y, _ in node.rows}) == 1
        is_small = len(node.rows) < self.options.get("min_samples_split", 2)
        if is_pure or is_small or depth == self.options.get("max_depth"):
            return
        splits = [Node(node.rows, None, node.cost, *own) for own in self.candidates(node)]
        if not splits:
            return
        best, limit = self.first_best(splits, Node.gain), self.options.get("min_gain")
        if limit is None or best.gain() > Fraction(limit) + self.slack:
            node.keys, node.children = best.keys, best.children
            for child in node.children:
                self.grow(child, depth + 1)

    def first_best(self, items, merit):
        most = max(map(merit, items))
        return next(item for item in items if merit(item) >= most - self.slack)

    def best_first(self):
        """The splits that `max_leaf_nodes` allows."""
        leaves, kept = [self.root], set()
        room = self.options.get("max_leaf_nodes", math.inf)
        while open_ := [n for n in leaves if 0 < len(n.children) <= room - len(leaves) + 1]:
            kept.add(node := self.first_best(open_, Node.gain))
            leaves = [n for n in leaves if n is not node] + node.children
        return kept

    def subtrees(self, node, allowed):
        """Each as its splits and its leaves."""
        yield [], [node]
        if node in allowed:
            for below in product(*(self.subtrees(child, allowed) for child in node.children)):
                splits, leaves = ([n for own in below for n in own[i]] for i in (0, 1))
                yield [node, *splits], leaves

    def nodes(self):
        """As a file lists them, with a split's test and, in regression, each node's value."""
        kept = self.best_first()
        if alpha := Fraction(self.options.get("ccp_alpha", 0)):
            by_size = sorted(self.subtrees(self.root, kept), key=lambda tree: len(tree[1]))
            kept, _ = self.first_best(by_size, lambda tree: -sum(n.cost + alpha for n in tree[1]))
        order, nodes = [self.root], []
        for node in order:
            stated = {}
            if node in kept:
                stated = self.test(node)
                stated["children"] = [len(order) + i for i in range(len(node.children))]
                order += node.children
            if self.criterion not in ("gini", "entropy", "loo"):
                stated["prediction"] = self.value(node)
            nodes.append(stated)
        return nodes

    def value(self, node):
        return float(value(node.rows, self.criterion))

    def test(self, node):
        keys, (left, right, *_) = dict(node.keys), node.children
        if not self.options.get("missing"):
            keys.pop("missing", None)
        elif "missing" in keys and all(x[keys["feature"]] is not None for x, _, _ in node.rows):
            keys["missing"] = "left" if len(left.rows) > len(right.rows) else "right"
        return keys
