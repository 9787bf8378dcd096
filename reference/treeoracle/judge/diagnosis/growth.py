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
from .nodes import Cuts, Reached
from .replay import Replay
from .scores import Scored, candidates, own_error, rounding, thresholds

SAME_NUMBER = 1 / 16  # the chance of agreeing in a threshold or a stated value
SAME_CUT = 1 / 8  # at least, in a split, since wrong splits too tend to be good ones
SAME_STOP = 1 / 4  # in whether a node is split


def of_threshold(replay: Replay, t: int, i: int) -> float:
    node, test = replay.node(t, i), replay.shape(t).test(i)
    assert isinstance(test, AtMost)
    if not len(node.rows):
        return 1
    cuts = replay.cuts(node, test.feature)
    if replay.learner.anywhere_in_the_gap:
        fits = _parts(replay, test.threshold, cuts.a, cuts.b)
    else:
        fits = _is_at(replay, test.threshold, thresholds(replay, cuts), cuts.a, cuts.b)
    return SAME_NUMBER * bool(fits.any())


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
    if not len(node.rows) or _is_out_of_range(replay, node):
        return 1
    if _stops(replay, node):
        return SAME_STOP * (test is None)
    best, may_have_none = _winners(replay, t, i)
    if test is None and may_have_none:
        return SAME_STOP * (not replay.learner.breaks_without_a_cut)
    may_stop, may_split = _gains(replay, node, best)
    if replay.learner.limits_only_the_best:
        small = (
            np.array(
                [
                    _smallest_child(replay.cuts(node), *c)
                    for c in zip(best.feature, best.cut, strict=True)
                ]
            )
            < replay.options.min_samples_leaf
        )
        may_stop, may_split = may_stop | small, may_split & ~small
    if test is None:
        return SAME_STOP * bool(may_stop.any())
    agrees = bool((may_split & _is_own(replay, node, test, best)).any())
    return agrees * max(SAME_CUT, len(best.cut) / (len(replay.cuts(node).a) + 1))


def of_breaking(replay: Replay) -> float:
    """Would it break down on the way to this right tree, or split off no rows for ever?"""
    for t, tree in enumerate(replay.model.trees):
        for i in range(len(tree.shape)):
            if len((node := replay.node(t, i)).rows) and not _stops(replay, node):
                best, has_none = _winners(replay, t, i)
                if has_none and replay.learner.breaks_without_a_cut:
                    return SAME_NUMBER
                best, cuts = best.only(best.cut >= 0), replay.cuts(node)
                parts = _parts(replay, best.threshold, cuts.a[best.cut], cuts.b[best.cut]).all()
                if not parts or np.isinf(thresholds(replay, cuts)).any():
                    return SAME_NUMBER
    return 0


def _is_out_of_range(replay: Replay, node: Reached) -> bool:
    """Where a wrong formula may overflow, what it gives depends on how it is written."""
    if node.box is None or not replay.learner.departs_in(Scoring):
        return False
    return bool(abs(np.log10(node.box[1] - node.box[0])).max() > 150)


def _stops(replay: Replay, node: Reached) -> bool:
    learner, options = replay.learner, replay.options
    is_pure = node.box is None and learner.is_pure(learner.stored(node.counts))
    too_deep = options.max_depth is not None and node.depth >= options.max_depth
    return is_pure or too_deep or learner.size(node) < options.min_samples_split


def _winners(replay: Replay, t: int, i: int) -> tuple[Scored, bool]:
    """The candidates that may come out best, and whether there may be none."""
    node, learner = replay.node(t, i), replay.learner
    found = candidates(replay, node)
    competing, needed = _competing(replay, t, i, sorted(set(found.feature.tolist())))
    is_competing = np.zeros(node.D, bool)
    is_competing[competing] = True
    found = found.only(is_competing[found.feature])
    # A winner is the best of its feature, and enough other features are no better.
    doubt, rank = rounding(replay, node), learner.order(found.score)
    top = np.full(node.D, np.inf)
    np.minimum.at(top, found.feature, rank + found.size * (doubt + learner.tolerance))
    bar = np.sort(top[competing])[-needed] if needed else np.inf
    return found.only(rank - found.size * doubt <= np.minimum(top[found.feature], bar)), bool(
        np.isinf(bar)
    )


def _smallest_child(cuts: Cuts, j: int, cut: int) -> int:
    if cut < 0:
        return int(cuts.run_rows[cuts.run_feature == j].min())
    return int(min(cuts.rows_left[cut], cuts.rows_right[cut]))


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
            pool = list(learner.features(list(range(node.D)) if own_way else usable, node))
            return pool, min(D_try, len(pool))
    is_spared = learner.features_unless_drawn and options.max_features != "all"
    competing = usable if is_spared else list(learner.features(usable, node))
    return competing, len(competing)


def _gains(replay: Replay, node: Reached, best: Scored) -> tuple[Mask, Mask]:
    """If each of these is the best: may the node stay a leaf, and may it be split?"""
    learner, declared, min_gain = replay.learner, replay.conventions, replay.options.min_gain
    always = np.ones(len(best.cut), bool)
    if min_gain is not None and learner.departs_in(Scoring):
        return always, always  # a wrong score does not say how the gain is then computed
    forgoes = declared.zero_gain_optional or declared.least_gain > 0
    if min_gain is None and not forgoes:
        return ~always, always
    fall, N = own_error(replay, node) - best.score, learner.N(node)
    slack = 2 * best.size * rounding(replay, node)
    divisor = learner.gain_divisor(node, N if node.box is None else np.exp(node.log_volume))
    limit, forgone = (g * divisor if g else 0 for g in (min_gain, declared.least_gain))
    may_stop = fall - slack <= max(limit, forgone)
    may_split = always if min_gain is None else fall + slack >= limit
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
