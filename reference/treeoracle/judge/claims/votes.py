"""What the subject's own trees answer, given their true counts, and how far floats may stray.

`ends` has, for each tree, the node where each row ends, or -1 if it is not put to that tree.
"""

import math
from collections.abc import Callable, Sequence

import numpy as np

from ...exact.arrays import Floats, Ints, Mask
from ...exact.rationals import exactly
from ...model.answers import exact_answers
from ...model.conventions import SMALLEST
from ...model.densities import log_densities
from ...model.model import Model
from ...model.shares import class_shares, dense_counts
from ...model.tree import Tree
from ...spec.forests.forest import Forest
from ..problem import Problem
from ..rule.allowances.drift import drift, ln
from . import densities
from .regression import widened
from .truth import TrueTree


def true_trees(truth: Model) -> Sequence[TrueTree]:
    return [tree for tree in truth.trees if isinstance(tree, TrueTree)]


def drift_of_all(problem: Problem, truth: Model) -> float:
    """The most that a sum of weights may drift, in a tree or over all rows [rounding.score]."""
    factors = problem.dataset.factors
    u = truth.conventions.u
    rounds = any(tree.weight_drift[0] for tree in true_trees(truth))
    if factors is not None and not rounds:
        rounds = sum(exactly(factors).wholes.tolist()) >= 1 / u
    return float(drift(len(problem.dataset.data), u)) if rounds else 0.0


def tolerance_of(problem: Problem, truth: Model) -> float:
    """[rounding.value], for the model as a whole."""
    u = truth.conventions.u
    bounds = [densities.tolerances(tree, u).max() for tree in truth.trees if tree.box is not None]
    one_tree = float(max(bounds, default=8 * u)) + 2 * drift_of_all(problem, truth)
    return one_tree * (1 if truth.is_one_tree else len(truth.trees) + 1)


def summed_shares(truth: Model, ends: Ints) -> Floats:
    """The trees' class probabilities as binary64 adds them up, in order."""
    total = np.zeros((ends.shape[1], truth.schema.n_classes))
    for tree, nodes in zip(truth.trees, ends, strict=True):
        rows = np.flatnonzero(nodes >= 0)
        place, label, share = class_shares(tree.counts, nodes[rows])
        np.add.at(total.ravel(), rows[place] * total.shape[1] + label, share)
    return total


def exact_shares(truth: Model, ends: Ints) -> Ints:
    """For each row, exact numbers in the proportions of its classes' probabilities.

    In a forest, a row's shares have one divisor: the product of the weights of its leaves.
    """
    if not truth.is_one_tree and type(truth.options.ensemble) is not Forest:
        return np.array(exact_answers(truth, ends), object)
    K = truth.schema.n_classes
    above = np.zeros((ends.shape[1], K), object)
    below = np.ones((ends.shape[1], 1), object)
    for tree, nodes in zip(truth.trees, ends, strict=True):
        rows = nodes >= 0
        counts = dense_counts(tree.counts, nodes[rows], K).astype(object)
        weight = np.maximum(counts.sum(axis=1, keepdims=True), 1)  # a wrong tree's may be 0
        above[rows] = above[rows] * weight + counts * below[rows]
        below[rows] *= weight
    return above


def close_classes(shares: Floats, tolerance: float) -> Mask:
    """(rows, classes): those whose probability is within rounding of the row's largest."""
    by_class = np.asfortranarray(shares)  # short rows are slow to reduce
    return np.asarray(by_class >= by_class.max(axis=1, keepdims=True) - tolerance)


def votes(truth: Model, ends: Ints, shares: Floats, tolerance: float) -> Ints:
    """Each row's class [forest.vote]. Where floats leave it in doubt, exact numbers decide."""
    found = shares.argmax(axis=1)
    is_doubtful = (close_classes(shares, tolerance).sum(axis=1) > 1) & shares.any(axis=1)
    if is_doubtful.any():
        found[is_doubtful] = exact_shares(truth, ends[:, is_doubtful]).argmax(axis=1)
    return np.asarray(found)


def at_ends(
    of_nodes: Callable[[Tree, Ints], Floats], truth: Model, ends: Ints, outside: float
) -> Floats:
    """(trees, rows): a number of the leaf where each row ends, worked out once for each leaf."""
    found = np.full(ends.shape, outside)
    for t, (tree, nodes) in enumerate(zip(truth.trees, ends, strict=True)):
        leaves, place = np.unique(nodes[nodes >= 0], return_inverse=True)
        found[t, nodes >= 0] = of_nodes(tree, leaves)[place]
    return found


def log_mean_densities(truth: Model, ends: Ints) -> Floats:
    """(forests, rows): the logarithm of the mean density [forest.density]."""
    T = truth.options.ensemble.n_trees
    logs = at_ends(log_densities, truth, ends, -np.inf).reshape(-1, T, ends.shape[1])
    return np.asarray(np.logaddexp.reduce(logs, axis=1) - math.log(T))


def posteriors(truth: Model, ends: Ints) -> Floats:
    """The probabilities of a generative classifier [generative.vote] [generative.priors]."""
    logs = log_mean_densities(truth, ends).T
    logs[np.isneginf(logs).all(axis=1)] = 0
    logs += [ln(count) for count in truth.class_counts or ()]
    joint = np.exp(logs - logs.max(axis=1, keepdims=True))
    return np.asarray(joint / joint.sum(axis=1, keepdims=True))


def mean_values(problem: Problem, truth: Model, ends: Ints, stated: Floats) -> tuple[Floats, Mask]:
    """The trees' mean value for some rows [forest.value], and which stated ones agree with it."""
    sums = np.zeros((4, ends.shape[1]))
    n_trees = (ends >= 0).sum(axis=0)
    for t, (tree, nodes) in enumerate(zip(true_trees(truth), ends, strict=True)):
        rows = np.flatnonzero(nodes >= 0)
        for total, part in zip(sums, _answers(problem, t, tree), strict=True):
            total[rows] += part[nodes[rows]] / n_trees[rows]
    true, low, high, size = sums
    u = truth.conventions.u
    roundings = np.where(n_trees > 1, 2 * (n_trees + 1), 0)  # the mean of one value is exact
    slack = roundings * (float(u) * size + SMALLEST[u])
    fits = (low - slack <= stated) & (stated <= high + slack) & np.isfinite(stated)
    return true, fits | np.isnan(true)


def _answers(problem: Problem, t: int, tree: TrueTree) -> list[Floats]:
    """Each node's value, the least and the most that it may answer, and the size of those.

    Of several medians, a node that states one must answer with that one.
    """
    due = tree.dues["value"]
    low, high, _ = due.ranges[0 if problem.strict else -1]
    if len(due.ranges) > 1 and (claims := problem.model.trees[t].claims):
        u = problem.model.conventions.u
        stated = claims.value.values
        low = low.copy()
        high = high.copy()
        ends = widened(stated, stated, 4 * float(u) * abs(stated) + 2 * SMALLEST[u])
        low[claims.value.nodes] = ends.low
        high[claims.value.nodes] = ends.high
    return [due.true, low, high, np.maximum(abs(low), abs(high)).clip(max=1e308)]
