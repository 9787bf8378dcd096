"""Would a supposed learner have done with a node what the subject did?

Each function returns the chance that a subject which errs at random would agree as well: 0 if
the learner would have done otherwise, and 1 if it might have done anything.
"""

from dataclasses import replace

import numpy as np

from ...exact.arrays import Floats, Ints, Mask
from ...model.conventions import to_float32
from ...spec.splits import PRESENT, AtMost, ByValue, OneOf, Test
from ..rounding import BINARY32, BINARY64, near_midpoint
from .candidates import Scored, partitions, thresholds, winners
from .cuts import Values
from .learner import Scoring
from .nodes import Basis, Reached
from .replay import Replay
from .scores import gain_divisor, own_error, rounding, size_of_losses

SAME_NUMBER = 1 / 16  # the chance of agreeing in a threshold or a stated value
SAME_CUT = 1 / 8  # at least, in a split, since wrong splits too tend to be good ones
SAME_STOP = 1 / 4  # in whether a node is split


def of_threshold(replay: Replay, t: int, i: int) -> float:
    node, test = replay.node(t, i), replay.shape(t).test(i)
    assert isinstance(test, AtMost)
    if not len(node.rows) or (_parts_by_presence(test) and _has_missing(node, test.feature)):
        return 1
    cuts = replay.cuts(node, test.feature)
    if replay.learner.anywhere_in_the_gap:
        fits = _parts(replay, test.threshold, cuts.a, cuts.b)
    else:
        fits = _is_at(replay, test.threshold, thresholds(replay, cuts), cuts.a, cuts.b)
    return SAME_NUMBER * bool(fits.any())


def of_side(replay: Replay, t: int, i: int) -> float:
    """[missing.unseen]"""
    node, test, goes_left = replay.node(t, i), replay.shape(t).test(i), replay.learner.goes_left
    assert isinstance(test, AtMost)
    if not len(node.rows) or goes_left is None or _has_missing(node, test.feature):
        return 1
    children = (replay.node(t, child) for child in replay.children(t, i))
    return SAME_STOP * (goes_left(*children) == test.missing_left)


def _has_missing(node: Reached, j: int) -> bool:
    return bool(np.isnan(node.table[node.rows, j]).any())


def _parts_by_presence(test: AtMost) -> bool:
    return test.threshold == (-PRESENT if test.missing_left else PRESENT)


def _parts(replay: Replay, t: Floats | float, a: Floats, b: Floats) -> Mask:
    last_left = replay.conventions.last_left(np.atleast_1d(t))
    return np.asarray(
        (a <= last_left) & ((last_left < b) | (b == PRESENT) & replay.options.missing)
    )


def _is_at(replay: Replay, stated: float, due: Floats, a: Floats, b: Floats) -> Mask:
    t = np.array([stated])
    near = near_midpoint(t, due, a, b, BINARY64)
    if replay.model.conventions.float32_thresholds:
        near |= near_midpoint(to_float32(t), due, a, b, BINARY32)
    near &= (b < PRESENT) | (not replay.options.missing)
    return np.asarray((t == due) | near & (_parts(replay, t, a, b) == _parts(replay, due, a, b)))


def of_choice(replay: Replay, t: int, i: int) -> float:
    chance, learner = _of_choice(replay, t, i), replay.learner
    if chance or replay.options.is_multiway or not learner.departs_in(Scoring):
        return chance
    # A wrong score can make it matter whether all partitions are tried, or only one ordering.
    ordering = learner.ordering or Values.means
    return _of_choice(Replay(replay.memory, replace(learner, ordering=ordering)), t, i)


def _of_choice(replay: Replay, t: int, i: int) -> float:
    node, test = replay.node(t, i), replay.shape(t).test(i)
    if not len(node.rows):
        return 1
    if replay.options.criterion.name == "poisson" and node.root.y.min() < 0:
        return 0
    if is_out_of_range(replay, node):
        return 1
    if stops(replay, node, test is None or not replay.learner.cancels):
        return SAME_STOP * (test is None)
    if test is None and replay.prunes:
        return SAME_STOP  # the rest is left to `pruning`
    if test is None and replay.learner.cancels and own_error(replay, node) <= _noise(replay, node):
        return 1 / 2
    best, may_have_none = winners(replay, node, replay.model.trees[t].drawn.get(i))
    if test is None and may_have_none:
        return SAME_STOP * (not replay.learner.breaks_without_a_cut)
    may_stop, may_split = may_stop_or_split(replay, node, best)
    if test is None:
        return SAME_STOP * bool(may_stop.any())
    agrees = bool((may_split & _is_own(replay, node, test, best)).any())
    return agrees * max(SAME_CUT, min(len(best.cut) / (len(replay.cuts(node).a) + 1), 0.9))


def of_breaking(replay: Replay) -> float:
    """Would it break down on the way to this right tree, or split off no rows for ever?"""
    for t, tree in enumerate(replay.model.trees):
        for i in range(len(tree.shape)):
            node = replay.node(t, i)
            if len(node.rows) and not node.is_extreme and not stops(replay, node):
                best, has_none = winners(replay, node, tree.drawn.get(i))
                if has_none and replay.learner.breaks_without_a_cut:
                    return SAME_NUMBER
                best, cuts = best.only(best.cut >= 0), replay.cuts(node)
                parts = _parts(replay, best.threshold, cuts.a[best.cut], cuts.b[best.cut]).all()
                if not parts or (np.isinf(thresholds(replay, cuts)) & ~cuts.by_presence).any():
                    return SAME_NUMBER
    return 0


def is_out_of_range(replay: Replay, node: Reached) -> bool:
    """Where a formula may overflow, what it gives depends on how it is written."""
    if node.box is None or not replay.learner.departs_in(Scoring):
        return node.is_extreme
    return node.is_extreme or bool(abs(np.log10(node.box[1] - node.box[0])).max() > 150)


def stops(replay: Replay, node: Reached, if_pure: bool = True) -> bool:
    learner, options = replay.learner, replay.options
    if options.max_depth is not None and node.depth >= options.max_depth:
        return True
    if learner.size(node) < options.min_samples_split:
        return True
    if node.box is not None or not if_pure:
        return False
    least = learner.least_impurity
    if least is not None and own_error(replay, node) <= least * node.n:
        return True
    if node.targets is None:
        return learner.is_pure(learner.stored(node.counts))
    return learner.is_pure(node.whole(Basis.TARGETS, True))


def _noise(replay: Replay, node: Reached) -> float:
    """The rounding in a node's error, if its sums are what is left of its parent's."""
    if node.targets is None:
        return -np.inf  # not 0, since a density's error is negative
    source = node.parent or node
    return size_of_losses(replay, source) * rounding(replay, source)


def may_stop_or_split(replay: Replay, node: Reached, best: Scored) -> tuple[Mask, Mask]:
    """If each of these is the best: may the node stay a leaf, and may it be split?"""
    may_stop, may_split = _gains(replay, node, best)
    small = replay.learner.limits_only_the_best & (best.smallest < replay.options.min_samples_leaf)
    return may_stop | small, may_split & ~small


def _gains(replay: Replay, node: Reached, best: Scored) -> tuple[Mask, Mask]:
    learner, declared, min_gain = replay.learner, replay.conventions, replay.options.min_gain
    always = np.ones(len(best.cut), bool)
    if min_gain is not None and learner.departs_in(Scoring):
        return always, always  # a wrong score does not say how the gain is then computed
    forgoes = declared.zero_gain_optional or declared.least_gain > 0
    forgoes = forgoes or (learner.cancels and _noise(replay, node) > 1e-9 * own_error(replay, node))
    if min_gain is None and not forgoes:
        return ~always, always
    fall, divisor = own_error(replay, node) - best.score, gain_divisor(replay, node)
    slack = 2 * best.size * rounding(replay, node)
    limit, forgone = (g * divisor if g else 0 for g in (min_gain, declared.least_gain))
    may_stop = fall - slack <= max(limit, forgone)
    may_split = always if min_gain is None else fall + slack >= limit
    # Where nothing can round, a gain that equals the limit tells > from >= [rounding.gain].
    if min_gain is not None and np.frexp(node.n * learner.N(node))[0] == 0.5 and node.box is None:
        if learner.gain_may_equal:
            may_stop &= fall != limit
        elif not declared.min_gain_inclusive:
            may_split &= fall != limit
    return may_stop, may_split


def _is_own(replay: Replay, node: Reached, test: Test, found: Scored) -> Mask:
    """Which candidates are the subject's split? A misplaced threshold stands for its gap."""
    own: Mask = (found.feature == test.feature) & ((found.cut >= 0) == isinstance(test, AtMost))
    cuts, places = replay.cuts(node), own.nonzero()[0]
    cut: Ints = found.cut[places]
    if not len(cut) or isinstance(test, OneOf if replay.options.is_multiway else ByValue):
        return own & False
    if isinstance(test, OneOf):
        values = Values(cuts, test.feature)
        side = test.branch(values.ranks)
        same = (partitions(replay, values)[-1 - cut] == (side == side[0])).all(axis=1)
        own[places] = same & (side >= 0).all()
    elif isinstance(test, AtMost) and _parts_by_presence(test) and cuts.rows_missing[cut].any():
        own[places] = cuts.by_presence[cut]
    elif isinstance(test, AtMost):
        a, b = cuts.a[cut], cuts.b[cut]
        sided = (cuts.missing_left[cut] == test.missing_left) | (cuts.rows_missing[cut] == 0)
        same = sided & _is_at(replay, test.threshold, found.threshold[places], a, b)
        own[places] = same if same.any() else sided & _parts(replay, test.threshold, a, b)
    return own
