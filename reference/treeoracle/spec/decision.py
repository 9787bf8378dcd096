"""Splitting a node of a decision tree."""

from collections.abc import Iterable, Sequence
from fractions import Fraction

import numpy as np

from .entropy import entropy
from .gini import gini
from .node import Mask, Node, Options
from .splits import Exact, Split, gains_enough, is_better, leaves_enough_rows
from .thresholds import candidate_thresholds

GINI = Options(criterion="gini")


def make_decision_split_node(
    node: Node, feature_indices: Iterable[int], options: Options = GINI, N: int | None = None
) -> tuple[Node, ...]:
    """Give `node` its best split, and return the children, which go on the stack.

    No children come back if the node must stay a leaf. N, the weight of the whole training
    set, matters only to `min_gain`; it defaults to the node's own.

    >>> node = Node(data=np.array([[0.0], [1.0], [2.0]]), labels=np.array([0, 0, 1]))
    >>> left, right = make_decision_split_node(node, [0])
    >>> node.threshold, left.labels.tolist(), right.labels.tolist()
    (1.5, [0, 0], [1])
    """
    # Find the best feature j and threshold t.
    best, e_min = None, None
    for j in feature_indices:
        for t in decision_thresholds(node, j, options):
            split = score_decision_split(node, j, t, options)
            if split is not None and is_better(split.score, e_min):
                best, e_min = split, split.score

    if best is None:
        node.stop = "stop.no_candidate"
        return ()
    if not gains_enough(decision_gain(node.class_counts(), best.score, N, options), options):
        node.stop = "stop.min_gain"
        return ()

    # Create the children and hand each its rows.
    node.feature, node.threshold = best.feature, best.threshold
    node.children = tuple(node.child(rows) for rows in part(node, best.feature, best.threshold))
    if best.threshold is None:
        node.values = tuple(np.unique(node.data[:, best.feature]).tolist())
    return node.children


def decision_thresholds(node: Node, j: int, options: Options) -> Sequence[float | None]:
    """The thresholds of a numeric feature. A nominal one has a single split, and no threshold."""
    return [None] if j in options.nominal else candidate_thresholds(node.data[:, j])


def part(node: Node, j: int, t: float | None) -> list[Mask]:
    """The rows of each child.

    At a threshold, x <= t goes left [threshold.left]. A nominal feature has a child for each
    value present in the node, in sorted order [nominal.children].
    """
    x = node.data[:, j]
    if t is None:
        return [x == value for value in np.unique(x)]
    return [x <= np.float64(t), x > np.float64(t)]


def score_decision_split(node: Node, j: int, t: float | None, options: Options) -> Split | None:
    """The candidate (j, t) with its score, or None if it is not legal."""
    parts = part(node, j, t)
    if len(parts) < 2 or not leaves_enough_rows(parts, options):
        return None
    return decision_split(j, t, [node.child(rows).class_counts() for rows in parts], options)


def decision_split(
    j: int, t: float | None, counts: Sequence[Sequence[int]], options: Options
) -> Split:
    """Score a split from the class counts of each child.

    >>> split = decision_split(0, 1.5, [[2, 0], [4, 2]], GINI)
    >>> (nl, nr), (el, er) = split.sizes, split.errors
    >>> print(nl, nr, el, er)
    2 6 0 8/3
    """
    sizes = tuple(sum(child) for child in counts)  # nl, nr
    errors = tuple(child_error(child, sum(sizes), options) for child in counts)  # el, er
    return Split(j, t, sizes, errors)


def child_error(counts: Sequence[int], n: int, options: Options) -> Exact:
    """What a child of n_i rows, out of its parent's n, adds to the score.

    [score.gini]     n_i * G_i
    [score.entropy]  (n_i / n) * E_i
    """
    n_i = sum(counts)
    if options.criterion == "gini":
        return n_i * gini(counts)
    return Fraction(n_i, n) * entropy(counts)


def decision_gain(counts: Sequence[int], score: Exact, N: int | None, options: Options) -> Exact:
    """The fall in impurity per training row, in a node with these class counts [stop.min_gain].

    gini     (n * G - score) / N
    entropy  (E - score) * n / N
    """
    n = sum(counts)
    fall = child_error(counts, n, options) - score
    return fall * Fraction(1 if options.criterion == "gini" else n, N or n)
