"""Checking a booster's answers against its own trees [rounding.answers]."""

from collections.abc import Iterator, Sequence

import numpy as np

from ...exact.arrays import Floats, Ints, Mask
from ...exact.rounded import nearest
from ...model.claims import Answers
from ...model.model import Model
from ...model.scores import by_class
from ...spec.boosting.ensemble import Boosting

# A name, the stated and the true answer to each query, and which of them agree.
Check = tuple[str, Sequence[Floats] | Floats | Ints, Floats | Ints, Mask]


def rows_agree(
    stated: Sequence[Floats] | Floats | Ints, true: Floats | Ints, room: Floats | float
) -> Mask:
    """Which queries have as many numbers as are due, each within the room?"""
    if not isinstance(stated, np.ndarray) or stated.shape != true.shape:
        never_agrees = np.full(true.shape[1], np.nan)
        stated = np.array([row if len(row) == true.shape[1] else never_agrees for row in stated])
    fits = np.ones(len(true), bool)
    fits[np.nonzero(~(abs(stated - true) <= room))[0]] = False
    return fits


def checks(truth: Model, said: Answers, ends: Ints, strict: bool) -> Iterator[Check]:
    """After R rounds, a score may be off by 2 (R + 2) u times the size of all that went into it."""
    boosting = truth.options.ensemble
    assert isinstance(boosting, Boosting)
    scores = np.tile(np.array(truth.initial_scores, np.float64), (ends.shape[1], 1))
    sizes = abs(scores)
    K = scores.shape[1]
    for t, tree in enumerate(truth.trees):
        assert tree.fits is not None
        values = tree.fits.values.take(ends[t])
        scores[:, t % K] += values
        sizes[:, t % K] += abs(values)
    u = float(truth.conventions.u)
    size = sizes.max(axis=1, keepdims=True)
    doubt = 2 * (boosting.n_trees + 2) * u * size + 2.0**-1072
    if said.scores is not None:
        yield "scores", said.scores, scores, rows_agree(said.scores, scores, doubt)
    if not boosting.loss.has_classes:
        if (stated := said.predictions) is not None:
            fits = (abs(stated - scores[:, 0]) <= doubt[:, 0]) | (stated == scores[:, 0])
            yield "predictions", stated, scores[:, 0], fits
        return
    scores = by_class(scores)
    if said.probabilities is not None:
        true = boosting.loss.answers(scores)
        room = 3 * true * (1 - true) * doubt + (K + 8) * u * (1 + size)
        yield "probabilities", said.probabilities, true, rows_agree(said.probabilities, true, room)
    if (stated := said.predictions) is not None:
        votes = scores.argmax(axis=1)
        highest = scores.max(axis=1, keepdims=True)
        in_float32 = truth.conventions.float32_scores
        may_lead = scores >= highest - 2 * doubt - 4 * u * in_float32
        # Equal scores are added up alike, so only unequal ones can change places.
        may_lead &= (scores < highest) | truth.conventions.any_tied_vote | in_float32
        is_near = (may_lead & (stated[:, None] == np.arange(scores.shape[1]))).any(axis=1)
        yield "predictions", stated, votes, (stated == votes) | (is_near & (not strict))


def importances(truth: Model) -> tuple[Floats, Floats]:
    """Each feature's share of the gain, and how far it may be off."""
    D = truth.schema.n_features or 0
    gains = np.zeros(D)
    is_used = np.zeros(D, bool)
    terms = 0.0
    for tree in truth.trees:
        assert tree.fits is not None
        shape = tree.shape
        weights = [nearest(tree.counts.weight(node)) for node in range(len(shape))]
        errors = np.nan_to_num(weights * tree.fits.deviations)
        # Each of a split's two edges takes half of the parent's error.
        of_edges = errors[shape.owner] / 2 - errors[shape.child]
        gains += np.bincount(shape.feature[shape.owner], of_edges, D)
        is_used[shape.feature[shape.owner]] = True
        terms -= errors.sum()
    in_float32 = truth.conventions.float32_scores or truth.conventions.float32_gradients
    doubt = terms * 2.0 ** (-12 if in_float32 else -36)
    total = gains.sum()
    room = 1e-9 + 2 * doubt / (total - doubt) if total > 2 * doubt else np.inf
    return gains / (total or 1), np.where(is_used, room, 0)
