"""The known mistakes in the formulas, and in the boxes of density trees."""

from collections.abc import Callable, Iterator

import numpy as np

from ...exact.arrays import Box, Floats, Ints
from ...spec.criteria import ENTROPY, GINI, LOO, LOO_UNCORRECTED, Criterion
from .learner import (
    SMALL_AMOUNTS,
    Learner,
    Mistake,
    common,
    cut_box,
    entropy,
    gini,
    likely,
    rare,
)
from .nodes import Reached


def exchanged(asked: Criterion, used: Criterion) -> Learner:
    return Learner(criterion=lambda criterion: used if criterion is asked else criterion)


def _in_all_rows(node: Reached, feature: Ints, t: Floats) -> Floats:
    root = node.root
    left = np.zeros((len(t), node.K))
    for j in np.unique(feature).tolist():
        order = (x := root.table[root.rows, j]).argsort()
        running = np.zeros((len(order) + 1, node.K))
        running[np.arange(1, len(order) + 1), root.labels[order]] = root.weights[order]
        left[feature == j] = running.cumsum(axis=0)[x[order].searchsorted(t[feature == j], "right")]
    return np.stack([left, root.counts - left])


def of_counts() -> Iterator[Mistake]:
    def wrapping(bits: int) -> Learner:
        return Learner(stored=lambda counts: counts % 2**bits)

    for bits in 8, 16, 32:
        yield from rare(f"counts that wrap round at {bits} bits", wrapping(bits))
    yield from rare(
        "counting the whole training set, not the node's rows", Learner(counted=_in_all_rows)
    )
    yield from rare(
        "N counting rows, not their weight", Learner(N=lambda node: len(node.root.rows))
    )


def of_classes() -> Iterator[Mistake]:
    def share_of(c: int) -> Learner:
        return Learner(impurity=lambda p: 2 * p[..., c] * (1 - p[..., c]))

    def first_present(p: Floats) -> Floats:
        first = np.take_along_axis(p, (p > 0).argmax(axis=-1)[..., None], -1)[..., 0]
        return np.asarray(2 * first * (1 - first))

    yield from common(
        "the criterion being entropy, not gini",
        exchanged(GINI, ENTROPY),
        Learner(impurity=entropy),
    )
    yield from common(
        "the criterion being gini, not entropy", exchanged(ENTROPY, GINI), Learner(impurity=gini)
    )
    yield from rare(
        "the misclassification rate, 1 - max p, in place of the impurity",
        Learner(impurity=lambda p: 1 - p.max(axis=-1)),
    )
    yield from rare(
        "Gini's formula for two classes, 2 p (1 - p), where there are more",
        share_of(0),
        share_of(-1),
        Learner(impurity=first_present),
    )
    yield from rare(
        "entropy in natural logarithms, not in bits",
        Learner(gain_divisor=lambda node, due: due / np.log(2)),
    )


def of_children() -> Iterator[Mistake]:
    def weighing(how: Callable[[Floats, Floats], Floats]) -> Learner:
        return Learner(weigh=how)

    yield from likely(
        "children that are not weighted by their size",
        weighing(lambda k, impurity: impurity.sum(axis=0)),
        weighing(lambda k, impurity: impurity.mean(axis=0)),
    )
    yield from rare(
        "weighting each child by the other's size", weighing(lambda k, i: (k[::-1] * i).sum(axis=0))
    )
    yield from rare(
        "scoring only the left child",
        weighing(lambda k, i: k[0] * i[0]),
        weighing(lambda k, i: i[0]),
    )
    yield from rare(
        "scoring only the right child",
        weighing(lambda k, i: k[-1] * i[-1]),
        weighing(lambda k, i: i[-1]),
    )
    yield from rare(
        "weighting the children by their size twice", weighing(lambda k, i: (k * k * i).sum(axis=0))
    )
    yield from rare("scoring only the less pure child", weighing(lambda k, i: i.max(axis=0)))


def of_densities() -> Iterator[Mistake]:
    def padded(by: float, share: float) -> Learner:
        def widen(box: Box, data: Floats) -> Box:
            m, M = data.min(axis=0), data.max(axis=0)
            return m - (by + share * (M - m)), M + (by + share * (M - m))

        return Learner(root_box=widen)

    def constant_side(below: float, above: float) -> Learner:
        def side(box: Box, data: Floats) -> Box:
            c, constant = data[0], (data == data[0]).all(axis=0)
            constant &= c - below < c + above
            return np.where(constant, c - below, box[0]), np.where(constant, c + above, box[1])

        return Learner(root_box=side)

    def uncut(whole: int) -> Learner:
        return Learner(
            child_box=lambda box, j, t, side: box if side == whole else cut_box(box, j, t, side)
        )

    one = "one mistake of loo-uncorrected: "
    yield from common(
        f"{one}vl = t / (M - m), without the - m", Learner(left_volume=lambda t, m, M: t / (M - m))
    )
    yield from common(
        f"{one}the node's n - 1 in place of N - 1",
        Learner(left_out=lambda k, n, N: (k - 1) / (n - 1)),
    )
    yield from common(
        "both mistakes of loo-uncorrected: vl = t / (M - m), n - 1 for N - 1",
        exchanged(LOO, LOO_UNCORRECTED),
    )
    yield from common(
        "the criterion being loo, not loo-uncorrected", exchanged(LOO_UNCORRECTED, LOO)
    )
    yield from likely(
        "the node's own n in place of N",
        Learner(N=lambda node: node.n),
        Learner(N_is_the_nodes=True),
    )
    yield from rare(
        "N - 1 where the node's n - 1 is asked for",
        Learner(left_out=lambda k, n, N: (k - 1) / (N - 1)),
    )
    yield from rare("N in place of N - 1", Learner(left_out=lambda k, n, N: (k - 1) / N))
    yield from rare(
        "leaving no row out: k in place of k - 1",
        Learner(left_out=lambda k, n, N: k / N),
        Learner(left_out=lambda k, n, N: k / (N - 1)),
    )
    yield from rare(
        "the factor 2 missing from the leave-one-out error",
        Learner(left_out=lambda k, n, N: (k - 1) / (N - 1) / 2),
    )
    yield from rare("the children's volumes exchanged", Learner(volumes=lambda v, width: v[::-1]))
    yield from rare(
        "the children's widths in place of their volumes",
        Learner(volumes=lambda v, width: v * width),
    )
    yield from rare(
        "weighting the children's leave-one-out errors by their size",
        Learner(weigh_errors=lambda k, errors: (k * errors).sum(axis=0)),
    )
    yield from rare(
        "a search whose best score starts at 0, not at infinity",
        *(Learner(worst_score=doubt) for doubt in (-1e-15, 1e-15)),
    )
    yield from rare(
        "a default min_samples_split of 2 for densities, not 20",
        Learner(min_samples_split=lambda limit: 2 if limit == 20 else limit),
    )
    yield from likely("child boxes shrunk to their rows", Learner(shrinks_boxes=True))
    yield from rare("the left child keeping its parent's box", uncut(0))
    yield from rare("the right child keeping its parent's box", uncut(1))
    yield from rare(
        "both children keeping their parent's box", Learner(child_box=lambda box, *_: box)
    )
    yield from rare(
        "boxes that are held as integers",
        Learner(child_box=lambda box, j, t, side: cut_box(box, j, np.trunc(t), side)),
    )
    yield from rare("ignoring the given box", Learner(ignores_given_box=True))
    yield from rare(
        "a root box that is padded beyond the data",
        *(padded(by, 0) for by in (*SMALL_AMOUNTS[1::2], 0.5, 1)),
        *(padded(0, share) for share in (0.01, 0.05, 0.1)),
    )
    yield from rare(
        "another side for a constant feature than [c - 1/2, c + 1/2]",
        constant_side(0, 1),
        constant_side(1, 1),
    )
