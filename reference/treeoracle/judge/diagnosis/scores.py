"""The candidates that a supposed learner has in one node, and their scores."""

from typing import NamedTuple

import numpy as np

from ...spec.arrays import Floats, Ints, Mask
from ...spec.criteria import ENTROPY, LOO_UNCORRECTED
from ..rounding import BINARY32, BINARY64
from .learner import entropy, gini, shares
from .nodes import Cuts, Reached
from .replay import Replay


class Scored(NamedTuple):
    feature: Ints
    cut: Ints  # its place among the node's cuts; -1 for a nominal split
    threshold: Floats
    score: Floats
    size: Floats  # of the terms that went into the score, by which rounding is measured

    def only(self, kept: Mask) -> "Scored":
        return Scored._make(column[kept] for column in self)


def rounding(replay: Replay, node: Reached) -> float:
    """The share of a score's size by which two binary64 builds may differ."""
    u = BINARY32 if replay.conventions.float32_scores else BINARY64
    return float(u) * (np.count_nonzero(node.counts) + 7)


def thresholds(replay: Replay, cuts: Cuts) -> Floats:
    """A row of thresholds for each that the learner gives a cut."""
    t = np.atleast_2d(replay.learner.threshold(cuts))
    return (
        np.where(t == cuts.a, cuts.b, t)
        if replay.conventions.less_than and replay.learner.heeds_the_operator
        else t
    )


def candidates(replay: Replay, node: Reached) -> Scored:
    """The legal ones that the learner tries, in all features."""
    learner, options, cuts = replay.learner, replay.options, replay.cuts(node)
    least = 1 if learner.limits_only_the_best else options.min_samples_leaf
    legal = (learner.smaller_child(cuts) >= least) & learner.apart(cuts.a, cuts.b)
    legal &= ~replay.conventions.merges(cuts.a, cuts.b)
    for j in options.nominal:
        legal &= cuts.feature != j
    placed = thresholds(replay, cuts)
    which, cut = (learner.tried(cuts, legal, least) & ~np.isnan(placed)).nonzero()
    feature, t = cuts.feature[cut], placed[which, cut]
    children = (
        cuts.children[:, cut] if learner.counted is None else learner.counted(node, feature, t)
    )
    if node.box is None:
        parts = [(feature, cut, t, *impurity_scores(replay, node, children))]
    else:
        sides = node.box[0][feature], node.box[1][feature]
        parts = [(feature, cut, t, *_density_scores(replay, node, children, t, *sides))]
    for j in options.nominal:
        runs = cuts.run_feature == j
        if runs.sum() > 1 and (
            cuts.run_rows[runs].min() >= least or not learner.limits_nominal_children
        ):
            scores = impurity_scores(replay, node, cuts.run_counts[runs, None])
            parts.append((np.array([j]), np.array([-1]), np.zeros(1), *scores))
    found = Scored(*map(np.concatenate, zip(*parts, strict=True)))
    return found.only(found.score < learner.worst_score)


def impurity_scores(replay: Replay, node: Reached, children: Floats) -> tuple[Floats, Floats]:
    """Of counts by child, candidate and class. Entropy too is multiplied by the node's weight."""
    learner, is_entropy = replay.learner, replay.options.criterion is ENTROPY
    counts, impurity = (
        learner.stored(children),
        learner.impurity or (entropy if is_entropy else gini),
    )
    scores = learner.weigh(counts.sum(axis=-1), impurity(shares(counts)))
    size = node.n * (np.log2(node.n + 1) if is_entropy else 1)
    return scores, np.maximum(abs(scores), size)


def _density_scores(
    replay: Replay, node: Reached, children: Floats, t: Floats, m: Floats, M: Floats
) -> tuple[Floats, Floats]:
    learner = replay.learner
    half = np.where(np.isinf(M - m), 0.5, 1)
    t, m, M = t * half, m * half, M * half
    if learner.left_volume is not None:
        vl = learner.left_volume(t, m, M)
    else:
        vl = (t if replay.options.criterion is LOO_UNCORRECTED else t - m) / (M - m)
    v = learner.volumes(np.stack([vl, 1 - vl]), M - m)
    squares, means = _terms(replay, node, learner.stored(children[..., 0]))
    scores = learner.weigh_errors(children[..., 0], (squares - means) / v)
    sizes = (squares + abs(means)) / abs(v)
    size = sizes[0] + sizes[1] * np.maximum(1, abs(vl / (1 - vl)))  # 1 - vl can lose its digits
    is_lost = abs(1 - vl) < 1e-15  # all of them, so that the cut may win or be skipped
    is_flat = (t == m) | (vl == 0) | (vl == 1) & ((t == M) | (M - t == m))
    scores = np.where(is_flat, np.nan, np.where(is_lost, 0, scores))
    return scores, np.where(is_lost, np.inf, size)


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
        return float(impurity_scores(replay, node, node.counts[None, None])[0][0])
    squares, means = _terms(replay, node, node.counts)
    return float(squares[0] - means[0])
