"""The ranges of what a booster states: about its nodes, and as its initial scores."""

from collections.abc import Iterator

import numpy as np

from ...exact.arrays import Floats, Mask
from ...exact.rounded import nearest
from ...spec.splits import Fit
from ..claims.truth import LARGEST, Due, Range
from ..rule.allowances.harm import roundoff_of
from ..rulings import Ruling, by_convention, wrong
from ..search.search import Search
from .gradients import Replay
from .ranges import Ranges

START = "boosting.start"
SCORE = "score.second_order"
SHIFTED = Ruling("tied", START, "shifted initial scores", "all differ from the rule's alike")
NEARLY_THE_START = Ruling(
    "rounding", "rounding.start", "initial scores within rounding", "they are not rounded just once"
)
NEARLY_THE_VALUE = Ruling(
    "rounding", "rounding.step", "value within rounding", "it is not the exact value, rounded once"
)
LOST_IN_ROUNDING = "the values of leaves whose hessians are so small that rounding decides them"


def of_the_start(replay: Replay) -> Iterator[Ruling]:
    """On the initial scores [rounding.start], and on what makes its gradients its own."""
    stated = replay.start
    rows = replay.has_weight
    due = np.array(replay.boosting.start(replay.y[rows], replay.weights[rows]))
    is_given = replay.boosting.base_scores is not None
    if is_given:
        doubt = 32 * replay.u * (abs(due).max() + replay.loss.has_classes)
    else:
        doubt = replay.start_doubt()
    if (stated == due).all():
        pass
    elif (abs(stated - due) <= doubt).all():
        yield NEARLY_THE_START
    elif len(due) > 1 and not is_given and np.ptp(stated - due) <= min(2 * doubt, 2.0**-7):
        yield SHIFTED
    else:
        yield wrong(START, "wrong initial scores", stated.tolist(), due.tolist())
    for name in filter(None, (replay.dialect.name, replay.precision)):
        yield by_convention(name, "boosting.gradients")


def _due(numbers: Floats, rule: str, kind: str, slack: float = 0.0) -> Due:
    """`numbers` has three rows: the true ones, the least and the most. `slack` is relative.

    Where weights lie so far apart that floats lose a node's sums, any number passes.
    """
    true, low, high = numbers
    room = slack * np.nan_to_num(abs(true), posinf=0) + 2.0**-1072 * (slack > 0)
    allowed = Range(np.fmax(low - room, -np.inf), np.fmin(high + room, np.inf))
    return Due(true, [allowed], rule, kind)


def dues_of(ranges: Ranges, search: Search, strict: bool) -> dict[str, Due]:
    """By the field of `Claims`. A stated gain, impurity or H must lie in its range."""
    sums = ranges.sums
    hessians = ranges.unscaled(np.array([sums.H, *ranges.H_range(sums, ranges.nodes)]), 0)
    errors = -np.array([ranges.own, ranges.own_high, ranges.own_low])
    errors[:, sums.H + ranges.l2 == 0] = [[0], [-np.inf], [0]]  # [leaf.step]
    impurities = ranges.unscaled(errors / sums.weight, 2, 0)
    slack = ranges.dialect.printed + 2 * ranges.replay.u
    value = _due(_values(ranges, hessians), "leaf.step", "wrong value", 2.0**-50)
    if strict and not ranges.dialect.name:  # the later rounds build on them
        [rounded] = value.ranges
        exact = _exact_values(search, rounded)
        value = value._replace(ranges=[exact, rounded._replace(ruling=NEARLY_THE_VALUE)])
    return {
        "value": value,
        "hessian": _due(hessians, SCORE, "wrong sum of hessians", slack),
        "gain": _due(_gains(ranges), SCORE, "wrong gain", slack),
        "impurity": _due(impurities, SCORE, "wrong impurity", slack + 2 * ranges.replay.drift),
    }


def _l2_as_a_child(ranges: Ranges) -> Floats:
    """For each node. A library may add to l2 below a split on some features."""
    walk = ranges.walk
    below_its_parent = ranges.l2_by_feature[walk.shape.feature[walk.parent]]
    return np.where(walk.depth > 0, below_its_parent, ranges.l2)


def _gains(ranges: Ranges) -> Floats:
    """The children's terms have the allowance of their parent's candidates."""
    shape = ranges.walk.shape
    sums = [field[shape.child] for field in ranges.sums[:4]]
    l2 = _l2_as_a_child(ranges)[shape.child]

    def over_children(terms: Floats) -> Floats:
        return np.bincount(shape.owner, terms, len(shape)).astype(np.float64)

    true = over_children(ranges.term(sums, shape.owner, l2)) - ranges.own * ranges.counts_own
    low, high = map(over_children, ranges.term_range(sums, shape.owner, l2))
    least, most = ranges.gain_range((low, high), ranges.nodes)
    return ranges.unscaled(np.array([true, least, most]), 2)


def _values(ranges: Ranges, hessians: Floats) -> Floats:
    """Any value that the ranges of T and H give [rounding.step]. It must be finite."""
    sums = ranges.sums
    walk = ranges.walk
    divisor = sums.leaf_H + _l2_as_a_child(ranges)
    doubt = sums.leaf_H_doubt + ranges.inherited(sums.leaf_H)
    divisors = np.maximum(divisor - doubt, 0), divisor + doubt
    steps = np.array([-T / H for T in ranges.T_range(sums, ranges.nodes) for H in divisors])
    steps[np.isnan(steps)] = 0
    true = np.where(divisor > 0, -ranges.shrunk(sums.G, ranges.nodes) / divisor, 0)
    values = np.array([true, steps.min(axis=0), steps.max(axis=0)])
    values[1:, divisors[0] == 0] = [[-np.inf], [np.inf]]
    values[1:] += np.array([[-8], [8]]) * ranges.replay.u * abs(true)
    if not ranges.replay.loss.has_classes:
        room = _most_off(ranges, divisor)
        values[1:] = np.fmax(values[1], true - room), np.fmin(values[2], true + room)
    values = ranges.unscaled(values * ranges.criterion.learning_rate, 1, 0)
    if lone_root := ranges.dialect.lone_root:
        for root in walk.roots.node[walk.shape.is_leaf[walk.roots.node]].tolist():
            t = walk.tree.item(root)
            stated = [
                lone_root(t, H, value) for value in values[:, root] for H in hessians[:, root]
            ]
            values[:, root] = stated[0], np.min(stated), np.max(stated)
    # A build may keep its initial scores in the first round's leaves.
    first_doubts = np.append(ranges.replay.first_doubts, 0).take(walk.tree, mode="clip")
    values[1:] = (values[1:] + np.array([[-2], [2]]) * first_doubts).clip(-LARGEST, LARGEST)
    return values


def _most_off(ranges: Ranges, divisor: Floats) -> Floats:
    """The cap on a step under `squared` [rounding.harm], beyond the rounding of its own gradients.

    A node that is lighter than the mean row does less harm, and may be off by more.
    """
    replay = ranges.replay
    lightness = np.maximum(replay.w.mean() / ranges.sums.weight, 1)
    most_doubt = ranges.scaled(replay.most_doubt, 1, 0)
    of_the_scores = 2 * most_doubt * lightness
    u = np.full(len(divisor), replay.stored)
    if not ranges.dialect.name:
        trees = ranges.walk.roots.tree.tolist()
        u = np.array([float(roundoff_of(ranges.problem.model, t)) for t in trees])[ranges.walk.root]
    return np.asarray(of_the_scores + 12 * u * ranges.sums.size / divisor)


def is_lost_in_rounding(due: Due, stated: Floats) -> Mask:
    """For each node: does its value pass, though it is not even between 0 and twice the true one?

    That takes hessians which are no larger than their doubts.
    """
    low, high, _ = due.ranges[-1]
    is_far = abs(stated - due.true) > abs(due.true) + 2.0**-7
    return np.asarray(is_far & (low <= stated) & (stated <= high))


def _exact_values(search: Search, of_splits: Range) -> Range:
    """Each leaf's value, rounded once [leaf.step]. A split's is not built on."""
    low = of_splits.low.copy()
    high = of_splits.high.copy()
    walk = search.walk
    for leaf in np.flatnonzero(walk.shape.is_leaf & (walk.weight.wholes != 0)).tolist():
        low[leaf] = high[leaf] = nearest(Fit(*search.rows(leaf).summary).value)
    return Range(low, high)
