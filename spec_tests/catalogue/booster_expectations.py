"""What is expected of a booster, and of its formulas, worked out by `spec` alone."""

from dataclasses import replace

import numpy as np

from helpers import read_case
from treeoracle.exact.rationals import exactly
from treeoracle.spec import answers
from treeoracle.spec.boosting.bins import binned, edge_at
from treeoracle.spec.boosting.exponential import exp
from treeoracle.spec.boosting.growth import boost
from treeoracle.spec.boosting.losses import LOSSES
from treeoracle.spec.criteria.second_order import SecondOrder
from treeoracle.spec.splits import AtMost

from .expectations import Solution, exact

EXPONENTS = [0, -5e-324, -1e-17, -1e-9, -0.1, -0.3465, -0.3466, -0.5, -1, -2.5, -10, -36.75, -100]
EXPONENTS += [-699.5, -700, -745, -1e308]
SCORES = {
    "squared": [([0.1], 0.3), ([-2], 5), ([1e9 + 0.5], 1e9)],
    "logistic": [([F], y) for F in (0, 0.1, -0.1, 3, -20, 37, -800) for y in (0, 1)],
    "softmax": [([0, 0], 1), ([0.1, 0.2, 0.3], 0), ([801, 800, 802], 2), ([0, 40, -900, 1], 1)],
}
STARTS = {
    "squared": [([1, 2, 4], [1, 1, 1]), ([0.1, 0.2, 1e16, -1e16], [0.3, 2, 1, 1])],
    "logistic": [([0, 1], [1, 1]), ([0, 1, 1, 0], [1, 0.1, 0.2, 7]), ([0, 1], [2**52, 2**52 - 1])],
    "softmax": [([0, 1, 2], [1, 1, 1]), ([2, 0, 1, 2], [0.1, 5, 1e-9, 3])],
}
# G, H, and the rate, l1 and l2.
STEPS = [(6, 2, 1, 0, 0), (-6, 2, 0.1, 0, 1), (6, 2, 0.5, 1, 3), (-6, 2, 0.5, 1, 3)]
STEPS += [(0.5, 2, 1, 0.5, 1), (-0.25, 2, 1, 1, 0), (1, 0, 1, 0, 0), (0.7, 0.21, 0.3, 0.1, 0.01)]


class BoosterSolution(Solution):
    """Its `roots` are grown on the numbers of the bins, where their scores are taken."""

    def grow(self):
        dataset, options = read_case(self.request)
        rows, self.boosting = dataset.weights.nonzero()[0], options.ensemble
        y = (dataset.labels if dataset.targets is None else dataset.targets)[rows]
        w, self.edges = dataset.true_weights(rows, dataset.weights[rows]), self.boosting.bin_edges
        self.start = list(self.boosting.start(y, w))
        self.at_edges = roots = boost(dataset.data[rows], y, w, options)
        if self.edges:
            free = replace(options, ensemble=replace(self.boosting, bin_edges={}))
            roots = boost(binned(dataset.data[rows], self.edges), y, w, free)
        return roots, dataset, options

    def test(self, test):
        if isinstance(test, AtMost):
            test = replace(test, threshold=edge_at(test.feature, test.threshold, self.edges))
        return super().test(test)

    def make_queries(self):
        """Some training rows, and the probes of the first round."""
        return [*self.request["data"][1:4], *self.probes(self.at_edges[: len(self.start)])]

    def expected(self):
        scores, loss = np.tile(self.start, (len(self.queries), 1)), self.boosting.loss
        for t, root in enumerate(self.at_edges):
            leaves = [
                answers.answer(root, self.encoded(x), self.criterion, 1) for x in self.queries
            ]
            scores[:, t % len(self.start)] += [float(value) for [value] in leaves]
        found = {"initial_scores": self.start, "trees": self.trees, "scores": scores.tolist()}
        if not loss.has_classes:
            return found | {"predictions": scores[:, 0].tolist()}
        scores = np.hstack([-scores, scores]) if loss.name == "logistic" else scores
        found["predictions"] = [answers.vote(row) for row in scores.tolist()]
        return found | {"probabilities": loss.answers(scores).tolist()}


def booster_formulas():
    powers = zip(EXPONENTS, exp(np.array(EXPONENTS)).tolist(), strict=True)
    yield "exp", ["boosting.exp"], [{"x": x, "exp": e} for x, e in powers]
    vectors = [gradients(loss, *own) for loss in LOSSES for own in SCORES[loss]]
    yield "gradients", ["boosting.gradients"], vectors
    yield (
        "start",
        ["boosting.start"],
        [start(loss, *own) for loss in LOSSES for own in STARTS[loss]],
    )
    yield "second-order", ["score.second_order", "leaf.step"], [step(*own) for own in STEPS]


def gradients(loss, scores, y):
    [g], [h] = LOSSES[loss].gradients(np.array([scores], float), np.array([y]))
    return {"loss": loss, "scores": scores, "y": y, "g": g.tolist(), "h": h.tolist()}


def start(loss, y, weights):
    scores = LOSSES[loss].start(np.array(y), exactly(np.array(weights, float)))
    return {"loss": loss, "y": y, "weights": weights, "initial_scores": scores}


def step(G, H, rate, l1, l2):
    criterion = SecondOrder(rate, l1, l2)
    fit = criterion.fit(np.array([[G, H]], float), exactly(np.ones(1)))
    inputs, error = (
        {"G": G, "H": H, "learning_rate": rate, "l1": l1, "l2": l2},
        criterion.error(fit),
    )
    return inputs | {"value": float(fit.value), "exact": exact(error), "decimal": float(error)}
