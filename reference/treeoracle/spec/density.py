"""Splitting a node of a density tree."""

import math
from collections.abc import Iterable
from fractions import Fraction

import numpy as np

from ..exact.rationals import Amount
from ..exact.thresholds import thresholds_between
from .boxes import volume
from .choice import final_choice
from .criteria.loo import LeaveOneOut
from .node import Node
from .options import Options
from .splits import NOBODY, AtMost, Observer, Split

DEFAULTS = Options("loo")


def make_density_split_node(
    node: Node,
    N: Amount,
    feature_indices: Iterable[int],
    options: Options = DEFAULTS,
    observer: Observer = NOBODY,
) -> tuple[Node, ...]:
    """Give `node` its best split, and return the children, which go on the stack.

    The lowest sum of the children's leave-one-out errors wins [score.loo]. N is the weight of
    the whole training set. No children come back if the node must stay a leaf.

    >>> node = Node(np.array([[10.0], [12.0], [13.0]]), box=(np.array([10.0]), np.array([13.0])))
    >>> left, right = make_density_split_node(node, 3, [0])
    >>> node.threshold, [corner.tolist() for corner in left.box]
    (11.0, [[10.0], [11.0]])
    """
    criterion, features = options.criterion, list(feature_indices)
    assert isinstance(criterion, LeaveOneOut) and node.box is not None
    n = node.weight()
    m, M = (corner.astype(np.float64) for corner in node.box)
    v = volume(node.box)
    if v <= 0:
        raise ValueError("the node's box has no volume")

    # Find the best feature j and threshold t.
    e_min: Fraction | float = math.inf
    j_min, t_min = None, None
    for j in features:
        # The candidates lie between the feature's distinct values.
        x = node.data[:, j].astype(np.float64)
        dj = np.unique(x)
        tj = thresholds_between(dj)
        for t in observer.shortlist(j, tj):
            left_indices = x <= t
            if not options.allows(node, [left_indices, ~left_indices]):
                continue
            nl = node.weight(left_indices)
            nr = n - nl
            # The children's volumes, as shares of v.
            vl = criterion.left_volume(t, m[j], M[j])  # (t - m) / (M - m)
            vr = 1 - vl
            if vl == 0 or vr == 0 or t == m[j]:  # a child has no width [box.zero_width]
                continue
            el = criterion.error(nl, vl, n, N)
            er = criterion.error(nr, vr, n, N)
            observer.scored(Split(AtMost(j, t), ((nl,), (nr,)), (el, er), (vl, vr)))
            loo_error = el + er
            if loo_error < e_min:  # strictly, so that the first of equals stays [ties.first]
                e_min = loo_error
                j_min = j
                t_min = t

    # The node may have to stay a leaf.
    if final_choice(node, j_min, t_min, features, N, options, observer) is None:
        return ()

    # Create the children, and hand each its rows and its part of the box [box.children].
    left = Node()
    right = Node()
    goes_left = node.data[:, j_min] <= np.float64(t_min)
    left.data = node.data[goes_left]
    left.weights = node.row_weights[goes_left]
    left.box = m.copy(), M.copy()
    left.box[1][j_min] = t_min
    right.data = node.data[~goes_left]
    right.weights = node.row_weights[~goes_left]
    right.box = m.copy(), M.copy()
    right.box[0][j_min] = t_min

    node.left = left
    node.right = right
    node.feature = j_min
    node.threshold = t_min
    return left, right
