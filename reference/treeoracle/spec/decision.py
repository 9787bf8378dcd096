"""Splitting a node of a decision tree."""

import math
from collections.abc import Iterable

import numpy as np

from ..exact.bits import Exact
from ..exact.rationals import Amount
from ..exact.thresholds import thresholds_between
from .choice import final_choice, split_by
from .criteria.impurity import ImpurityCriterion
from .node import Node
from .options import Options
from .splits import NOBODY, AtMost, Observer, Split

DEFAULTS = Options("gini")


def make_decision_split_node(
    node: Node,
    feature_indices: Iterable[int],
    options: Options = DEFAULTS,
    N: Amount | None = None,
    observer: Observer = NOBODY,
) -> tuple[Node, ...]:
    """Give `node` its best split, and return the children, which go on the stack.

    A child's error is its size times its impurity, and the lowest el + er wins [split.best].
    No children come back if the node must stay a leaf. N, the weight of the whole training set,
    matters only to `min_gain`; it defaults to the node's own.

    >>> node = Node(data=np.array([[0.0], [1.0], [2.0]]), labels=np.array([0, 0, 1]))
    >>> left, right = make_decision_split_node(node, [0])
    >>> node.threshold, left.labels.tolist(), right.labels.tolist()
    (1.5, [0, 0], [1])
    """
    criterion, features = options.criterion, list(feature_indices)
    assert isinstance(criterion, ImpurityCriterion) and node.labels is not None
    n = node.weight()
    impurity, scale = criterion.impurity, criterion.scale(n)

    # Find the best feature j and threshold t.
    e_min: Exact | float = math.inf
    j_min, t_min = None, None
    for j in features:
        if not options.is_plain(node, j):
            continue
        # The candidates lie between the feature's distinct values.
        x = node.data[:, j].astype(np.float64)
        dj = np.unique(x)
        tj = thresholds_between(dj)
        for t in observer.shortlist(j, tj):
            left_indices = x <= t
            if not options.allows(node, [left_indices, ~left_indices]):
                continue
            nl = node.weight(left_indices)
            ll = criterion.summary(node, left_indices)  # the left labels, counted by class
            el = nl * impurity(ll)
            nr = n - nl
            lr = criterion.summary(node, ~left_indices)
            er = nr * impurity(lr)
            observer.scored(Split(AtMost(j, t), (ll, lr), (el * scale, er * scale)))
            if el + er < e_min:  # strictly, so that the first of equals stays [ties.first]
                e_min = el + er
                j_min = j
                t_min = t

    # Another kind of split may do better still, or the node may have to stay a leaf.
    test = final_choice(node, j_min, t_min, features, N or n, options, observer)
    if not isinstance(test, AtMost) or options.missing:
        return split_by(node, test)

    # Create the children, and hand each its rows.
    left = Node()
    right = Node()
    goes_left = node.data[:, j_min] <= np.float64(t_min)
    left.data = node.data[goes_left]
    left.labels = node.labels[goes_left]
    left.weights = node.row_weights[goes_left]
    right.data = node.data[~goes_left]
    right.labels = node.labels[~goes_left]
    right.weights = node.row_weights[~goes_left]

    node.left = left
    node.right = right
    node.feature = j_min
    node.threshold = t_min
    return left, right
