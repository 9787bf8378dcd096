"""The scores that a supposed learner gives to children, and how far rounding may move them."""

from typing import NamedTuple

import numpy as np

from ...exact.arrays import Floats
from ...spec.criteria import ENTROPY, LOO_UNCORRECTED
from ...spec.splits import AtMost, Test
from ..rounding import BINARY32, BINARY64
from .learner import entropy, gini, shares
from .nodes import Basis, Reached, Sums, log_ratio
from .replay import Replay

MOST_ROUNDING = 2**-10  # of a node's own error, in regression [rounding.score]


class Scores(NamedTuple):
    score: Floats
    size: Floats  # of the terms that went into the score, by which rounding is measured


def rounding(replay: Replay, node: Reached) -> float:
    """The share of a score's size by which two binary64 builds may differ."""
    u = BINARY32 if replay.conventions.float32_scores else BINARY64
    steps = np.count_nonzero(node.counts) if node.has_exact_sums else 9 + 2 * len(node.rows) ** 0.5
    return float(u) * (steps + 7)


def impurity_scores(replay: Replay, node: Reached, children: Sums) -> Scores:
    """From sums by child and candidate. Entropy too is multiplied by the node's weight."""
    learner, is_entropy = replay.learner, replay.options.criterion is ENTROPY
    if node.targets is None:
        counts = learner.stored(children(Basis.CLASSES, learner.weighs_rows))
        impurity = learner.impurity or (entropy if is_entropy else gini)
        k, impurities = counts.sum(axis=-1), impurity(shares(counts))
        size = node.n * (np.log2(max(node.n, len(node.rows)) + 1) if is_entropy else 1)
    else:
        k, losses = mean_losses(replay, node, children, learner.weighs_rows)
        impurities, size = learner.spread(losses, k), size_of_losses(replay, node)
    scores = learner.weigh(k, impurities)
    return Scores(scores, np.maximum(abs(scores), size))


def mean_losses(replay: Replay, node: Reached, sums: Sums, weighted: bool) -> tuple[Floats, Floats]:
    """The weight of each group of rows, and its impurity as in [leaf.value]."""
    if (name := replay.options.criterion.name) == "absolute_error":
        weights, centres = (
            sums(Basis.TARGETS, weighted),
            replay.learner.centre(node, sums).mean(axis=0),
        )
        k, errors = (
            weights.sum(axis=-1),
            (weights * abs(node.distinct - centres[..., None])).sum(-1),
        )
    else:
        k, z, squares, y, logs = np.moveaxis(sums(Basis.MOMENTS, weighted), -1, 0)
        if name == "poisson":
            errors = logs - y * log_ratio(z, k * node.centre)
        else:  # noise is cleared, since a square root would magnify it
            errors = squares - z * (z / k)
            errors *= errors > rounding(replay, node) * squares
    return k, np.where(k > 0, errors / k, 0)


def size_of_losses(replay: Replay, node: Reached) -> float:
    name, cancels = replay.options.criterion.name, replay.learner.cancels
    distance = abs(node.y if cancels else node.moments[1])
    if name != "poisson":
        return float(np.dot(node.weights, distance ** (1 if name == "absolute_error" else 2)))
    _, z, _, y, logs = node.moments @ node.weights
    size, error = y * (1 + abs(np.log(node.centre or 1))) + abs(logs), abs(logs - z)
    return float(size if cancels else min(size, error * MOST_ROUNDING / rounding(replay, node)))


def density_scores(
    replay: Replay, node: Reached, k: Floats, t: Floats, m: Floats, M: Floats
) -> Scores:
    """From the weights k, by child and candidate."""
    learner = replay.learner
    half = np.where(np.isinf(M - m), 0.5, 1)
    t, m, M = t * half, m * half, M * half
    if learner.left_volume is not None:
        vl = learner.left_volume(t, m, M)
    else:
        vl = (t if replay.options.criterion is LOO_UNCORRECTED else t - m) / (M - m)
    v = learner.volumes(np.stack([vl, 1 - vl]), M - m)
    squares, means = _terms(replay, node, learner.stored(k))
    scores = learner.weigh_errors(k, (squares - means) / v)
    sizes = (squares + abs(means)) / abs(v)
    size = sizes[0] + sizes[1] * np.maximum(1, abs(vl / (1 - vl)))  # 1 - vl can lose its digits
    is_lost = abs(1 - vl) < 1e-15  # all of them, so that the cut may win or be skipped
    is_flat = (t == m) | (vl == 0) | (vl == 1) & ((t == M) | (M - t == m))
    is_flat |= replay.options.criterion is LOO_UNCORRECTED and node.n == 1  # [weights.density]
    scores = np.where(is_flat, np.nan, np.where(is_lost, 0, scores))
    return Scores(scores, np.where(is_lost, np.inf, size))


def _terms(replay: Replay, node: Reached, k: Floats) -> tuple[Floats, Floats]:
    """The two terms of [score.loo] at a volume of 1."""
    learner = replay.learner
    N = node.n if learner.N_is_the_nodes else learner.N(node)
    if learner.left_out is not None:
        left_out = learner.left_out(k, node.n, N)
    else:
        left_out = (k - 1) / ((node.n if replay.options.criterion is LOO_UNCORRECTED else N) - 1)
    return (k / N) ** 2, 2 * k / N * left_out


def own_error(replay: Replay, node: Reached) -> float:
    """The score of leaving the node whole."""
    if node.box is None:
        return float(impurity_scores(replay, node, node.whole).score[0]) if node.n else 0.0
    squares, means = _terms(replay, node, node.counts)
    return float(squares[0] - means[0])


def gain_divisor(replay: Replay, node: Reached) -> np.float64:
    """What turns a fall in the score into a gain [stop.min_gain]."""
    due = replay.learner.N(node) if node.box is None else np.exp(node.log_volume)
    return np.float64(replay.learner.gain_divisor(node, due))


def gain(replay: Replay, node: Reached, test: Test, children: list[Reached]) -> tuple[float, float]:
    """That of a split, and how far rounding may move it."""
    if node.box is None:
        score = sum(own_error(replay, child) for child in children)
        size = impurity_scores(replay, node, node.whole).size[0]
    else:
        assert isinstance(test, AtMost)
        k, t = np.array([[child.n] for child in children]), np.array([test.threshold])
        [score], [size] = density_scores(replay, node, k, t, *(m[[test.feature]] for m in node.box))
    amounts = own_error(replay, node) - score, 2 * size * rounding(replay, node)
    found, doubt = np.array(amounts) / gain_divisor(replay, node)
    return found, doubt
