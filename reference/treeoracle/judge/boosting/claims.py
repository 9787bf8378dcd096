"""The ranges of what a booster states: about its nodes, and as its initial scores."""

from collections.abc import Iterator

import numpy as np

from ...exact.arrays import Floats, Mask
from ...exact.rounded import nearest
from ...spec.splits import Fit
from ..claims.truth import Due, Range
from ..rulings import Ruling, by_convention, wrong
from ..search.search import Search
from .gradients import Replay
from .ranges import Ranges

LARGEST = float(np.finfo(np.float64).max)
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
    due = np.array(
        replay.boosting.start(replay.y[replay.has_weight], replay.weights[replay.has_weight])
    )
    is_given = replay.boosting.base_scores is not None
    doubt = (
        32 * replay.u * (abs(due).max() + replay.loss.has_classes)
        if is_given
        else replay.start_doubt()
    )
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
    return Due(
        true, [Range(np.fmax(low - room, -np.inf), np.fmin(high + room, np.inf))], rule, kind
    )


def dues_of(ranges: Ranges, search: Search, strict: bool) -> dict[str, Due]:
    """By the field of `Claims`. A stated gain, impurity or H must lie in its range."""
    sums = ranges.sums
    hessians = ranges.unscaled(np.array([sums.H, *ranges.H_range(sums, ranges.nodes)]), 0)
    errors = -np.array([ranges.own, ranges.own_high, ranges.own_low])
    errors[:, sums.H + ranges.l2 == 0] = [[0], [-np.inf], [0]]  # [leaf.step]
    impurities = ranges.unscaled(errors / sums.weight, 2, 0)
    slack = ranges.dialect.printed + 2 * ranges.replay.u
    value = _due(_values(ranges, hessians), "leaf.step", "wrong value", 8 * ranges.replay.u)
    if strict and not ranges.dialect.name:  # the later rounds build on them
        value = value._replace(
            ranges=[
                _exact_values(search, value.ranges[0]),
                value.ranges[0]._replace(ruling=NEARLY_THE_VALUE),
            ]
        )
    return {
        "value": value,
        "hessian": _due(hessians, SCORE, "wrong sum of hessians", slack),
        "gain": _due(_gains(ranges), SCORE, "wrong gain", slack),
        "impurity": _due(impurities, SCORE, "wrong impurity", slack + 2 * ranges.replay.drift),
    }


def _l2_as_a_child(ranges: Ranges) -> Floats:
    walk = ranges.walk
    return np.where(
        walk.depth > 0, ranges.l2_by_feature[walk.shape.feature[walk.parent]], ranges.l2
    )


def _gains(ranges: Ranges) -> Floats:
    """The children's terms have the allowance of their parent's candidates."""
    shape = ranges.walk.shape
    children = (
        [own[shape.child] for own in ranges.sums[:4]],
        shape.owner,
        _l2_as_a_child(ranges)[shape.child],
    )
    terms = ranges.term(*children), *ranges.term_range(*children)
    true, low, high = (
        np.bincount(shape.owner, own, len(shape)).astype(np.float64) for own in terms
    )
    gains = true - ranges.own * ranges.counts_own, *ranges.gain_range((low, high), ranges.nodes)
    return ranges.unscaled(np.array(gains), 2)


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
    values = ranges.unscaled(values * ranges.criterion.learning_rate, 1, 0)
    if lone_root := ranges.dialect.lone_root:
        for root in walk.roots.node[walk.shape.is_leaf[walk.roots.node]].tolist():
            t = walk.tree.item(root)
            own = [[lone_root(t, H, value) for H in hessians[:, root]] for value in values[:, root]]
            values[:, root] = own[0][0], np.min(own), np.max(own)
    # A build may keep its initial scores in the first round's leaves.
    first_doubts = np.append(ranges.replay.first_doubts, 0).take(walk.tree, mode="clip")
    values[1:] = (values[1:] + np.array([[-2], [2]]) * first_doubts).clip(-LARGEST, LARGEST)
    return values


def is_lost_in_rounding(due: Due) -> Mask:
    """For each node: would any value pass?"""
    low, high, _ = due.ranges[-1]
    return np.asarray((low <= -LARGEST) & (high >= LARGEST))


def _exact_values(search: Search, of_splits: Range) -> Range:
    """Each leaf's value, rounded once [leaf.step]. A split's is not built on."""
    low, high = of_splits.low.copy(), of_splits.high.copy()
    for leaf in np.flatnonzero(
        search.walk.shape.is_leaf & (search.walk.weight.wholes != 0)
    ).tolist():
        low[leaf] = high[leaf] = nearest(Fit(*search.rows(leaf).summary).value)
    return Range(low, high)
