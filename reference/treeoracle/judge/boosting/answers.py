"""Checking a booster's initial scores, and its answers against its own trees."""

from collections.abc import Iterator, Sequence

import numpy as np

from ...exact.arrays import Floats, Ints, Mask
from ...model.claims import Answers
from ...model.counts import nearest
from ...model.model import Model
from ...model.scores import by_class
from ...spec.boosting.ensemble import Boosting
from ..findings import Ruling, wrong
from ..rounding import roundoff
from .gradients import Replay

START = "boosting.start"
SHIFTED = Ruling("tied", START, "shifted initial scores", "all differ from the rule's alike")
NEARLY_THE_START = Ruling(
    "rounding", "rounding.start", "initial scores within rounding", "they are not rounded just once"
)

# A name, the stated and the true answer to each query, and which of them agree.
Check = tuple[str, Sequence[Floats] | Floats | Ints, Floats | Ints, Mask]


def of_start(replay: Replay) -> Ruling | None:
    """None if the initial scores are canonical [rounding.start]."""
    weighs, stated = replay.w > 0, replay.start
    due = np.array(replay.boosting.start(replay.y[weighs], replay.weights[weighs]))
    if (stated == due).all():
        return None
    doubt = replay.start_doubt()
    if replay.boosting.base_scores is not None:
        doubt = 32 * replay.precision.u * (abs(due).max() + replay.loss.has_classes)
    if (abs(stated - due) <= doubt).all():
        return NEARLY_THE_START
    is_free = len(due) > 1 and replay.boosting.base_scores is None
    if is_free and np.ptp(stated - due) <= min(2 * doubt, 2.0**-7):
        return SHIFTED
    return wrong(START, "wrong initial scores", stated.tolist(), due.tolist())


def checks(truth: Model, said: Answers, data: Floats, strict: bool) -> Iterator[Check]:
    """[rounding.answers]"""
    boosting, K = truth.options.ensemble, len(truth.initial_scores or ())
    assert isinstance(boosting, Boosting)
    scores = np.tile(np.array(truth.initial_scores, np.float64), (len(data), 1))
    sizes, ends = abs(scores), np.array([*truth.ends(data)])
    for t, tree in enumerate(truth.trees):
        assert tree.fits is not None
        scores[:, t % K] += (values := tree.fits.values.take(ends[t]))
        sizes[:, t % K] += abs(values)
    u = float(roundoff(truth.conventions))
    doubt = 2 * (boosting.n_trees + 2) * u * sizes.max(axis=1, keepdims=True) + 2.0**-1072
    if said.leaves is not None:
        yield "leaves", said.leaves, ends.T, (said.leaves == ends.T).all(axis=1)
    if said.scores is not None:
        table = np.array([own if len(own) == K else scores[0] * np.nan for own in said.scores])
        yield "scores", said.scores, scores, (abs(table - scores) <= doubt).all(axis=1)
    if not boosting.loss.has_classes:
        if (stated := said.predictions) is not None:
            fits = (abs(stated - scores[:, 0]) <= doubt[:, 0]) | (stated == scores[:, 0])
            yield "predictions", stated, scores[:, 0], fits
        return
    scores = by_class(scores)
    if said.probabilities is not None:
        true, given = boosting.loss.answers(scores), list(said.probabilities)
        room = 3 * true * (1 - true) * doubt + (K + 8) * u * (1 + sizes.max(axis=1, keepdims=True))
        table = np.array([p if len(p) == true.shape[1] else true[0] * np.nan for p in given])
        yield "probabilities", given, true, (abs(table - true) <= room).all(axis=1)
    if (stated := said.predictions) is not None:
        votes, highest = scores.argmax(axis=1), scores.max(axis=1, keepdims=True)
        # Equal scores are added up alike, so only unequal ones can change places.
        may_lead = scores >= highest - 2 * doubt - 4 * u * truth.conventions.float32_scores
        may_lead &= (scores < highest) | truth.conventions.any_tied_vote | (u > 2.0**-53)
        is_near = (may_lead & (stated[:, None] == np.arange(scores.shape[1]))).any(axis=1)
        yield "predictions", stated, votes, (stated == votes) | (is_near & (not strict))


def importances(truth: Model, D: int) -> tuple[Floats, Floats]:
    """Each feature's share of the gain, and how far it may be off [rounding.answers]."""
    gains, terms = np.zeros(D), 0.0
    for tree in truth.trees:
        assert tree.fits is not None
        shape, weights = (
            tree.shape,
            [nearest(tree.counts.weight(i)) for i in range(len(tree.shape))],
        )
        errors = np.nan_to_num(weights * tree.fits.deviations)
        falls = errors[shape.owner] / 2 - errors[shape.child]
        gains += np.bincount(shape.feature[shape.owner], falls, D)
        terms -= errors.sum()
    conventions, total = truth.conventions, gains.sum()
    doubt = terms * 2.0 ** (
        -12 if conventions.float32_scores or conventions.float32_gradients else -36
    )
    room = 1e-9 + 2 * doubt / (total - doubt) if total > 2 * doubt else np.inf
    is_used = np.isin(np.arange(D), truth.joined[0].feature[~truth.joined[0].is_leaf])
    return gains / (total or 1), np.where(is_used, room, 0)
