"""The sum over classes of f(count), on the left and on the right of every cut.

f gives whole numbers, so the sums carry no rounding. It must have f(0) = 0 and
f(a) + f(b) <= f(a + b) < 2^62, give or take its own rounding, so that none of them overflows.
"""

from collections.abc import Callable

import numpy as np

from ...spec.arrays import Ints
from ..candidates import run_lengths, run_starts
from ..cuts import Cuts

Term = Callable[[Ints, Ints], Ints]  # f, of some counts and the segment of each
FEW = 3  # up to so many classes, it is quicker to count each in turn


def class_sums(cuts: Cuts, f: Term) -> tuple[Ints, Ints]:
    return (_class_by_class if cuts.layout.level.n_labels <= FEW else _piece_by_piece)(cuts, f)


def _class_by_class(cuts: Cuts, f: Term) -> tuple[Ints, Ints]:
    left, right = [cuts.nl], [cuts.nr]  # class 0 has what the others leave
    for c, per_node in enumerate(cuts.layout.level.class_weights[1:], 1):
        totals = per_node.take(cuts.node)
        left.append(cuts.left_sums(cuts.weight * (cuts.label == c), totals))
        right.append(totals.take(cuts.segment) - left[-1])
        left[0], right[0] = left[0] - left[-1], right[0] - right[-1]
    sums = f(left.pop(), cuts.segment), f(right.pop(), cuts.segment)
    for total, side in zip(sums, (left, right), strict=True):
        for counts in side:
            total += f(counts, cuts.segment)
    return sums


def _piece_by_piece(cuts: Cuts, f: Term) -> tuple[Ints, Ints]:
    """At a cost that does not depend on the number of classes.

    When a piece crosses the cut, only its own class's term changes. A stable sort by class lines
    up the pieces of each class and segment, and there that class's count is a running total.
    """
    n_labels, n_segments = cuts.layout.level.n_labels, len(cuts.node)
    label = cuts.label.astype(np.min_scalar_type(n_labels))  # which sorts in linear time
    order = label.argsort(kind="stable")
    segment, weight = cuts.piece_segment.take(order), cuts.weight.take(order)
    starts = run_starts(cuts.label.take(order) * n_segments + segment)
    totals = np.add.reduceat(weight, starts)
    left = weight.copy()
    left[starts[1:]] -= totals[:-1]
    left.cumsum(out=left)
    right = totals.repeat(run_lengths(starts, len(order))) - left

    terms = f(totals, segment.take(starts))
    whole = np.zeros(n_segments, terms.dtype)
    np.add.at(whole, segment.take(starts), terms)
    gained, lost = np.empty((2, len(order)), terms.dtype)
    gained[order] = f(left, segment) - f(left - weight, segment)
    lost[order] = f(right + weight, segment) - f(right, segment)
    return cuts.left_sums(gained, whole), whole.take(cuts.segment) - cuts.left_sums(lost, whole)
