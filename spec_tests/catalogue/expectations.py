"""What is expected of a case, worked out by `spec` alone."""

import math
from decimal import Context, Decimal
from fractions import Fraction

import numpy as np

from helpers import grow_by_spec, level_order
from treeoracle.conformance.cases import Case
from treeoracle.spec import answers, forests
from treeoracle.spec.bits import Bits
from treeoracle.spec.decision import decision_gain
from treeoracle.spec.growth import legal_splits
from treeoracle.spec.importance import importances


def exact(score):
    """A fraction as text; an entropy as the fraction that multiplies log2 of each prime."""
    if isinstance(score, Bits):
        return {str(prime): str(factor) for prime, factor in sorted(score.terms.items())}
    return str(score)


def rounded(value):
    return float(value) if abs(value) < 2**1024 - 2**970 else "Infinity"


def logarithm(value):
    """By `decimal`, since the platform's own logarithm may differ in the last bit."""
    context = Context(prec=40)
    quotient = context.divide(Decimal(value.numerator), Decimal(value.denominator))
    return float(context.ln(quotient)) if value else "-Infinity"


class Solution:
    def __init__(self, draft):
        self.request = Case(draft.id, (), "", draft.input, {}).request
        self.roots, self.dataset = grow_by_spec(self.request)
        self.options, self.K = self.dataset.options, len(self.dataset.classes or ())
        self.gains = [Fraction(0)] * self.dataset.data.shape[1]
        self.trees = [self.tree(root) for root in self.roots]
        self.queries = self.make_queries()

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
            return {"stop": node.stop, **drawn}
        test = {"threshold": node.threshold}
        if node.threshold is None:
            test = {"values": [self.dataset.categories[node.feature][int(v)] for v in node.values]}
        splits = [s for j in node.feature_indices for s in legal_splits(node, N, j, self.options)]
        best = next(s for s in splits if (s.feature, s.threshold) == (node.feature, node.threshold))
        if not self.options.is_density:
            self.gains[node.feature] += decision_gain(
                node.class_counts(), best.score, N, self.options
            )
        return {
            "feature": node.feature,
            **test,
            "children": [numbers[child] for child in node.children],
            **drawn,
            "score": exact(best.score),
            "score_decimal": float(best.score),
            "optima": [[s.feature, s.threshold] for s in splits if s.score == best.score],
        }

    def contents(self, node, N):
        if node.box is None:
            counts = [node.weight(node.labels == c) for c in range(self.K)]
            return {"counts": counts} | (
                {} if node.children else {"prediction": answers.vote(counts)}
            )
        density = rounded(answers.leaf_density(node.weight(), N, node.box))
        return {"count": node.weight()} | ({} if node.children else {"density": density})

    def decoded(self, row):
        values = self.dataset.categories
        return [values[j][int(x)] if j in values else x for j, x in enumerate(row.tolist())]

    def make_queries(self):
        """The case's own, then each threshold and each face with the floats on either side."""
        queries = [*self.request.get("queries", []), self.decoded(self.roots[0].data[0])]
        for root in self.roots:
            probes = [(n, n.feature, n.threshold) for n in level_order(root) if n.children]
            for corner in root.box or ():
                probes += [(root, j, x) for j, x in enumerate(corner.tolist())]
            for node, j, x in probes:
                row = self.decoded(node.data[0])
                if x is None:
                    values = [*self.dataset.categories[j], max(self.dataset.categories[j]) + 1]
                else:
                    values = [math.nextafter(x, -math.inf), x, math.nextafter(x, math.inf)]
                queries += [[*row[:j], v, *row[j + 1 :]] for v in values if math.isfinite(v)]
        return [list(row) for row in dict.fromkeys(map(tuple, queries))]

    def encoded(self, query):
        ranks = {j: {v: r for r, v in enumerate(vs)} for j, vs in self.dataset.categories.items()}
        return np.array(
            [ranks[j].get(x, -1) if j in ranks else x for j, x in enumerate(query)], float
        )

    def shares(self, roots, x):
        if self.options.is_density:
            by_class = np.reshape(roots, (self.K, -1))
            counts = np.bincount(self.dataset.labels, self.dataset.weights).astype(int).tolist()
            return forests.posterior(counts, [self.density(forest, x) for forest in by_class])
        by_tree = [answers.probabilities(root, x, self.K) for root in roots]
        return [forests.mean(shares) for shares in zip(*by_tree, strict=True)]

    def density(self, roots, x):
        return forests.mean([answers.density(root, x) for root in roots])

    def out_of_bag(self):
        options, weights = self.request["options"], self.dataset.weights
        plan = forests.Plan(
            options["n_trees"], options.get("bootstrap", True), options.get("seed", 0)
        )
        rows = weights.nonzero()[0]
        drawn = [forests.tree_weights(weights[rows], plan, t) for t in range(plan.n_trees)]
        right, wrong = [], []
        for i, row in enumerate(rows):
            if judges := [root for root, w in zip(self.roots, drawn, strict=True) if w[i] == 0]:
                vote = answers.vote(self.shares(judges, self.dataset.data[row]))
                (right if vote == self.dataset.labels[row] else wrong).append(int(weights[row]))
        accuracy = forests.out_of_bag_accuracy(right, wrong)
        return None if accuracy is None else float(accuracy)

    def expected(self):
        forest = "n_trees" in self.request["options"]
        found = {"trees": self.trees} if forest else dict(self.trees[0])
        rows = [self.encoded(query) for query in self.queries]
        if not self.K:
            densities = [self.density(self.roots, x) for x in rows]
            found["densities"] = [rounded(density) for density in densities]
            return found | {"log_densities": [logarithm(density) for density in densities]}
        shares = [self.shares(self.roots, x) for x in rows]
        found["predictions"] = [answers.vote(row) for row in shares]
        found["probabilities"] = [[float(p) for p in row] for row in shares]
        if not self.options.is_density:
            found["importances"] = importances(self.gains)
            found |= {"out_of_bag_accuracy": self.out_of_bag()} if forest else {}
        return found
