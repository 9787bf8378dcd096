"""Would a supposed learner have done with a node what the subject did?

Each function returns the chance that a subject which errs at random would agree as well: 0 if
the learner would have done otherwise, and 1 if it might have done anything.
"""

import numpy as np

from ...model.conventions import to_float32
from ...spec.arrays import Floats, Ints, Mask
from ...spec.splits import AtMost, Test
from ..rounding import BINARY32, BINARY64, near_midpoint
from .learner import Scoring
from .nodes import Reached
from .replay import Replay
from .scores import Scored, candidates, own_error, rounding, thresholds

SAME_NUMBER = 1 / 16  # the chance of agreeing in a threshold or a stated value
SAME_STOP = 1 / 4  # and in whether a node is split


def of_threshold(replay: Replay, t: int, i: int) -> float:
    node, test = replay.node(t, i), replay.shape(t).test(i)
    assert isinstance(test, AtMost)
    if not len(node.rows):
        return 1
    cuts = replay.cuts(node)
    own = (cuts.feature == test.feature).nonzero()[0]
    if replay.learner.anywhere_in_the_gap:
        return SAME_NUMBER * bool(_parts(replay, test.threshold, cuts.a[own], cuts.b[own]).any())
    placed = thresholds(replay, cuts)[:, own]
    return SAME_NUMBER * bool(
        _is_at(replay, test.threshold, placed, cuts.a[own], cuts.b[own]).any()
    )


def _parts(replay: Replay, t: Floats | float, a: Floats, b: Floats) -> Mask:
    last_left = replay.conventions.last_left(np.atleast_1d(t))
    return (a <= last_left) & (last_left < b)


def _is_at(replay: Replay, stated: float, due: Floats, a: Floats, b: Floats) -> Mask:
    t = np.array([stated])
    near = near_midpoint(t, due, a, b, BINARY64)
    if replay.model.conventions.float32_thresholds:
        near |= near_midpoint(to_float32(t), due, a, b, BINARY32)
    return np.asarray((t == due) | near & (_parts(replay, t, a, b) == _parts(replay, due, a, b)))


def of_choice(replay: Replay, t: int, i: int) -> float:
    node, test = replay.node(t, i), replay.shape(t).test(i)
    learner, options = replay.learner, replay.options
    if not len(node.rows):
        return 1
    too_deep = options.max_depth is not None and node.depth >= options.max_depth
    if too_deep or learner.size(node) < options.min_samples_split or learner.is_pure(node):
        return SAME_STOP * (test is None)
    found = candidates(replay, node)
    competing, needed = _competing(replay, t, i, sorted(set(found.feature.tolist())))
    is_competing = np.zeros(node.D, bool)
    is_competing[competing] = True
    found = found.only(is_competing[found.feature])

    # Each feature's best rank; enough of them must be no better than the winner's.
    slack = found.size * rounding(replay, node)
    rank = learner.order(found.score)
    top = np.full(node.D, np.inf)
    np.minimum.at(top, found.feature, rank + slack + learner.tolerance * found.size)
    bar = np.sort(top[competing])[-needed] if needed else np.inf
    wins = rank - slack <= np.minimum(top[found.feature], bar)
    may_stop, may_split = _gains(replay, node, found.score, slack)
    if test is None:
        if not wins.any() or (np.isinf(bar) and replay.conventions.own_draws):
            return SAME_STOP
        return 0 if not (wins & may_stop).any() else 1 if _gain_is_open(replay) else SAME_STOP
    if not (wins & may_split & _is_own(replay, node, test, found)).any():
        return 0
    return float(wins.sum() / (len(replay.cuts(node).a) + 1))


def _competing(replay: Replay, t: int, i: int, usable: list[int]) -> tuple[list[int], int]:
    """The features that may compete, and how many of them do."""
    learner, options, node = replay.learner, replay.options, replay.node(t, i)
    D_try, own_way = learner.features_to_try(options, node.D), replay.conventions.own_draws
    recorded = replay.model.trees[t].drawn.get(i)
    if D_try < node.D:
        if learner.draw is not None and options.seed is not None and not own_way:
            usable = list(learner.draw(usable, D_try, node))
        elif recorded is not None:
            usable = sorted(j for j in set(recorded) if j < node.D)
        else:
            pool = list(learner.features(list(range(node.D)) if own_way else usable, node.D))
            return pool, min(D_try, len(pool))
    competing = list(learner.features(usable, node.D))
    return competing, len(competing)


def _gain_is_open(replay: Replay) -> bool:
    """A wrong score does not say how the gain is then computed."""
    return replay.options.min_gain is not None and replay.learner.departs_in(Scoring)


def _gains(replay: Replay, node: Reached, score: Floats, slack: Floats) -> tuple[Mask, Mask]:
    """For each candidate, if it is the best: may the node stay a leaf, and may it be split?"""
    learner, declared, min_gain = replay.learner, replay.conventions, replay.options.min_gain
    always = np.ones(len(score), bool)
    if _gain_is_open(replay):
        return always, always
    forgoes = declared.zero_gain_optional or declared.least_gain > 0
    if min_gain is None and not forgoes:
        return ~always, always
    fall, N = own_error(replay, node) - score, learner.N(node)
    divisor = learner.gain_divisor(node, N if node.box is None else np.exp(node.log_volume))
    limit, forgone = (g * divisor if g else 0 for g in (min_gain, declared.least_gain))
    may_stop = fall - 2 * slack <= max(limit, forgone)
    may_split = always if min_gain is None else fall + 2 * slack >= limit
    # Where nothing can round, a gain that equals the limit tells > from >= [rounding.gain].
    if min_gain is not None and (int(node.n) * int(N)).bit_count() == 1 and node.box is None:
        if learner.gain_may_equal:
            may_stop &= fall != limit
        elif not declared.min_gain_inclusive:
            may_split &= fall != limit
    return may_stop, may_split


def _is_own(replay: Replay, node: Reached, test: Test, found: Scored) -> Mask:
    """Which candidates are the subject's split? A misplaced threshold stands for its gap."""
    own: Mask = (found.feature == test.feature) & ((found.cut >= 0) == isinstance(test, AtMost))
    if isinstance(test, AtMost):
        cuts, places = replay.cuts(node), own.nonzero()[0]
        cut: Ints = found.cut[places]
        same = _is_at(replay, test.threshold, found.threshold[places], cuts.a[cut], cuts.b[cut])
        own[places] = (
            same if same.any() else _parts(replay, test.threshold, cuts.a[cut], cuts.b[cut])
        )
    return own
