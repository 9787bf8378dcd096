"""What is expected of a case, worked out by `spec` alone."""

import math
from collections import Counter
from decimal import Context, Decimal
from fractions import Fraction
from functools import cache
from itertools import combinations

import numpy as np

from helpers import grow_by_spec, level_order
from treeoracle.conformance.cases import Case
from treeoracle.exact.bits import Bits
from treeoracle.spec import answers
from treeoracle.spec.choice import legal_splits, score
from treeoracle.spec.forests.forest import out_of_bag_accuracy
from treeoracle.spec.forests.growth import times_drawn
from treeoracle.spec.forests.importance import importances
from treeoracle.spec.splits import AtMost, ByValue, OneOf


def exact(score):
    """A fraction as text; a sum of logarithms as the fraction that goes with each prime."""
    if not isinstance(score, Bits):
        return str(score)
    factors = Counter()
    for base, factor in score.terms.items():
        for prime in prime_factors(base):
            factors[prime] += factor
    return {str(prime): str(factor) for prime, factor in sorted(factors.items()) if factor}


def prime_factors(n):
    divisor = 2
    while divisor * divisor <= n:
        if n % divisor:
            divisor += 1
        else:
            yield divisor
            n //= divisor
    yield n


def rounded(value):
    return float(value) if abs(value) < 2**1024 - 2**970 else "Infinity"


def count(weight):
    return int(weight) if weight % 1 == 0 and weight <= 2**53 else float(weight)


def logarithm(value):
    """By `decimal`, since the platform's own logarithm may differ in the last bit."""
    context = Context(prec=40)
    quotient = context.divide(Decimal(value.numerator), Decimal(value.denominator))
    return float(context.ln(quotient)) if value else "-Infinity"


class Solution:
    def __init__(self, draft):
        self.request = Case(draft.id, (), "", draft.input, {}).request
        self.roots, self.dataset, self.options = self.grow()
        self.criterion, self.K = self.options.criterion, len(self.dataset.schema.classes or ())
        self.gains = [Fraction(0)] * self.dataset.data.shape[1]
        self.trees = [self.tree(root) for root in self.roots]
        self.queries = self.make_queries() if draft.probed else self.request["queries"]

    def grow(self):
        return grow_by_spec(self.request)

    def tree(self, root):
        nodes = level_order(root)
        numbers = {node: i for i, node in enumerate(nodes)}
        tree = {"box": [corner.tolist() for corner in root.box]} if root.box else {}
        N = root.weight()
        return tree | {"nodes": [self.split(n, N, numbers) | self.contents(n, N) for n in nodes]}

    def split(self, node, N, numbers):
        drawn = {}
        if self.options.max_features != "all" and node.feature_indices:
            drawn = {"features": list(node.feature_indices)}
        if not node.children:
            return {"stop": node.stop.value, **drawn}
        splits = [s for j in node.feature_indices for s in self.splits(node, N, j)]
        best = score(node, node.test, N, self.options)
        if self.criterion.needs_labels:
            summary = self.criterion.summary(node)
            self.gains[node.feature] += self.criterion.gain(summary, best.score, N, None)
        return {
            "feature": node.feature,
            **self.test(node.test),
            "children": [numbers[child] for child in node.children],
            **drawn,
            "score": exact(best.score),
            "score_decimal": float(best.score),
            "optima": [self.optimum(s.test, node) for s in splits if s.score == best.score],
        }

    def splits(self, node, N, j):
        """Where all partitions tie, `spec` lists only the first, so a few values get them all."""
        least, *others = values = np.unique(node.data[:, j]).tolist()
        if self.options.is_multiway or j not in self.options.nominal or len(values) > 6:
            return legal_splits(node, N, j, self.options)
        lefts = sorted((least, *own) for k in range(len(others)) for own in combinations(others, k))
        tests = (OneOf(j, left, tuple(v for v in values if v not in left)) for left in lefts)
        return filter(None, (score(node, test, N, self.options) for test in tests))

    def test(self, test):
        if isinstance(test, AtMost):
            side = {"missing": "left" if test.missing_left else "right"}
            t = test.threshold if test.threshold < math.inf else "Infinity"
            return {"threshold": t} | (side if self.options.missing else {})
        names = self.dataset.schema.categories[test.feature]
        if isinstance(test, ByValue):
            return {"values": [names[int(v)] for v in test.values]}
        return {"values": [[names[int(v)] for v in side] for side in (test.left, test.right)]}

    def optimum(self, test, node):
        stated = self.test(test)
        if isinstance(test, OneOf):
            return [test.feature, stated["values"][0]]
        has_side = isinstance(test, AtMost) and np.isnan(node.data[:, test.feature]).any()
        return [test.feature, stated.get("threshold"), *([stated["missing"]] if has_side else [])]

    def contents(self, node, N):
        weight = {"count": count(node.weight())}
        if self.criterion.kind == "regression":
            return weight | {"prediction": float(self.criterion.summary(node).value)}
        if node.box is None:
            counts = [node.weight(node.labels == c) for c in range(self.K)]
            return {"counts": list(map(count, counts))} | (
                {} if node.children else {"prediction": answers.vote(counts)}
            )
        density = rounded(*self.criterion.leaf((node.weight(),), N, node.box))
        return weight | ({} if node.children else {"density": density})

    def decoded(self, row):
        values = self.dataset.schema.categories
        row = [None if math.isnan(x) else x for x in row.tolist()]
        return [values[j][int(x)] if j in values else x for j, x in enumerate(row)]

    def make_queries(self):
        return self.probes(self.roots)

    def probes(self, roots):
        """The case's own, then each threshold and each face with the floats on either side."""
        queries = [*self.request.get("queries", []), self.decoded(roots[0].data[0])]
        for root in roots:
            probes = [(n, n.feature, n.threshold) for n in level_order(root) if n.children]
            for corner in root.box or ():
                probes += [(root, j, x) for j, x in enumerate(corner.tolist())]
            for node, j, x in probes:
                row = self.decoded(node.data[0])
                if x is None:
                    values = [v for v in self.dataset.schema.categories[j] if v is not None]
                    values.append(max(values) + 1)
                elif x == math.inf:
                    values = [float(np.nanmax(node.data[:, j])) + more for more in (0, 1000)]
                else:
                    values = [math.nextafter(x, -math.inf), x, math.nextafter(x, math.inf)]
                values = [*filter(math.isfinite, values), *[None] * self.options.missing]
                queries += [[*row[:j], v, *row[j + 1 :]] for v in values]
        return [list(row) for row in dict.fromkeys(map(tuple, queries))]

    def encoded(self, query):
        ranks = {
            j: {v: r for r, v in enumerate(vs)} for j, vs in self.dataset.schema.categories.items()
        }
        return np.array(
            [ranks[j].get(x, -1) if j in ranks else x for j, x in enumerate(query)], float
        )

    def answer(self, roots, x):
        each = [answers.answer(root, x, self.criterion, self.K) for root in roots]
        return self.options.ensemble.combine(each, self.dataset.class_counts)

    def out_of_bag(self):
        weights = self.dataset.weights
        true_weights = self.request.get("weights", weights.tolist())
        drawn = [times_drawn(t, weights, self.options) for t in range(len(self.roots))]
        right, wrong = [], []
        vote_of = cache(lambda judges, x: answers.vote(self.answer(judges, np.frombuffer(x))))
        for row in weights.nonzero()[0]:
            if judges := [root for root, w in zip(self.roots, drawn, strict=True) if w[row] == 0]:
                vote = vote_of(tuple(judges), self.dataset.data[row].tobytes())
                (right if vote == self.dataset.labels[row] else wrong).append(
                    Fraction(true_weights[row])
                )
        accuracy = out_of_bag_accuracy(right, wrong)
        return None if accuracy is None else float(accuracy)

    def expected(self):
        forest = "n_trees" in self.request["options"]
        found = {"trees": self.trees} if forest else dict(self.trees[0])
        rows = [self.encoded(query) for query in self.queries]
        if self.criterion.kind == "regression":
            values = [float(self.answer(self.roots, x)[0]) for x in rows]
            return found | {"predictions": values, "importances": importances(self.gains)}
        if not self.K:
            densities = [self.answer(self.roots, x)[0] for x in rows]
            found["densities"] = [rounded(density) for density in densities]
            return found | {"log_densities": [logarithm(density) for density in densities]}
        shares = [self.answer(self.roots, x) for x in rows]
        found["predictions"] = [answers.vote(row) for row in shares]
        found["probabilities"] = [[float(p) for p in row] for row in shares]
        if self.criterion.needs_labels:
            found["importances"] = importances(self.gains)
            found |= {"out_of_bag_accuracy": self.out_of_bag()} if forest else {}
        return found
