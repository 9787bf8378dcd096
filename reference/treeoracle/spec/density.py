"""Splitting a node of a density tree."""

from collections.abc import Iterable
from fractions import Fraction

from .boxes import cut_box, volume
from .decision import part
from .loo import left_volume, loo_error
from .node import Box, Node, Options
from .splits import Exact, Split, gains_enough, is_better, leaves_enough_rows
from .thresholds import candidate_thresholds

LOO = Options(criterion="loo", min_samples_split=20)


def make_density_split_node(
    node: Node, N: int, feature_indices: Iterable[int], options: Options = LOO
) -> tuple[Node, ...]:
    """Give `node` its best split, and return the children, which go on the stack.

    N is the weight of the whole training set. No children come back if the node must stay
    a leaf.

    >>> import numpy as np
    >>> node = Node(np.array([[10.0], [12.0], [13.0]]), box=(np.array([10.0]), np.array([13.0])))
    >>> left, right = make_density_split_node(node, 3, [0])
    >>> node.threshold, [corner.tolist() for corner in left.box]
    (11.0, [[10.0], [11.0]])
    """
    assert node.box is not None

    # Find the best feature j and threshold t.
    best, e_min = None, None
    for j in feature_indices:
        for t in candidate_thresholds(node.data[:, j]):
            split = score_density_split(node, N, j, t, options)
            if split is not None and is_better(split.score, e_min):
                best, e_min = split, split.score

    if best is None:
        node.stop = "stop.no_candidate"
        return ()
    if not gains_enough(density_gain(node.weight(), node.box, best.score, N, options), options):
        node.stop = "stop.min_gain"
        return ()

    # Create the children and hand each its rows and its box.
    j_min, t_min = best.feature, best.threshold
    assert t_min is not None
    left_rows, right_rows = part(node, j_min, t_min)
    left_box, right_box = cut_box(node.box, j_min, t_min)
    node.feature, node.threshold = j_min, t_min
    node.children = node.child(left_rows, left_box), node.child(right_rows, right_box)
    return node.children


def score_density_split(node: Node, N: int, j: int, t: float, options: Options) -> Split | None:
    """The candidate (j, t) with its score, or None if it is not legal."""
    assert node.box is not None
    left_rows, right_rows = part(node, j, t)
    if not leaves_enough_rows([left_rows, right_rows], options):
        return None
    nl, nr = node.weight(left_rows), node.weight(right_rows)
    return density_split(j, t, nl, nr, node.box, N, options)


def density_split(
    j: int, t: float, nl: int, nr: int, box: Box, N: int, options: Options
) -> Split | None:
    """Score a split from the weight of each child. One without width has none [box.zero_width]."""
    n = nl + nr
    m, M = float(box[0][j]), float(box[1][j])
    vl = left_volume(t, m, M, options.criterion)
    vr = 1 - vl
    if t == m or vl == 0 or vr == 0:  # in the right formula, t == m and vl == 0 are one test
        return None
    el = loo_error(nl, vl, n, N, options.criterion)
    er = loo_error(nr, vr, n, N, options.criterion)
    return Split(j, t, sizes=(nl, nr), errors=(el, er), volumes=(vl, vr))


def density_gain(n: int, box: Box, score: Exact, N: int, options: Options) -> Exact:
    """The fall in risk, in true volumes, in a node of weight n [stop.min_gain].

    (the node's own error at v = 1, less the score) / the node's volume
    """
    fall = loo_error(n, Fraction(1), n, N, options.criterion) - score
    return fall * (1 / volume(box))
