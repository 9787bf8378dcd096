"""A density tree that is split by leave-one-out error. N is the size of the training set."""

import math
from collections.abc import Iterable
from fractions import Fraction

import numpy as np

from treeoracle.core.node import Node, draw_features, find_leaf
from treeoracle.exact.arrays import Floats
from treeoracle.exact.thresholds import thresholds_between


def make_density_split_node(node: Node, N: int, feature_indices: Iterable[int]) -> tuple[Node, ...]:
    """Split a node on the best of these features, and return its children, left and right.

    A child's error is the integral of its squared density, less twice the mean density that a
    row gets there when it is left out of the training set. The least el + er wins [score.loo].
    """
    n = len(node.data)
    N = int(N)  # one of numpy's integers would overflow in the fractions
    data = node.data.astype(float)  # against float32 data, numpy would round t
    m, M = np.array(node.box, float)
    v = volume(m, M)
    if v <= 0:
        raise ValueError("the node's box has no volume")

    e_min: Fraction | float = math.inf
    j_min = t_min = None
    for j in feature_indices:
        dj = np.unique(data[:, j])
        tj = thresholds_between(dj)
        for t in tj:
            nl = int(np.sum(data[:, j] <= t))
            nr = n - nl
            # Shares of v can stand for volumes, since v is the same for every candidate.
            # The exercise has t / (M - m). That is a share only if the box starts at m = 0.
            vl = (Fraction(t) - Fraction(m[j])) / (Fraction(M[j]) - Fraction(m[j]))
            vr = 1 - vl
            if vl == 0 or vr == 0:
                continue
            # The exercise divides by n - 1. But a row is left out of all N, which leaves N - 1.
            el = nl / (N * vl) * (Fraction(nl, N) - 2 * Fraction(nl - 1, N - 1))
            er = nr / (N * vr) * (Fraction(nr, N) - 2 * Fraction(nr - 1, N - 1))
            loo_error = el + er
            if loo_error < e_min:
                e_min = loo_error
                j_min = j
                t_min = t

    # If there was no candidate, the exercise goes on with None and crashes. This is a leaf.
    if j_min is None or t_min is None:
        return ()

    left = Node()
    right = Node()
    left.data = node.data[data[:, j_min] <= t_min]
    left.box = m.copy(), M.copy()
    left.box[1][j_min] = t_min
    right.data = node.data[data[:, j_min] > t_min]
    right.box = m.copy(), M.copy()
    right.box[0][j_min] = t_min

    node.left = left
    node.right = right
    node.feature = j_min
    node.threshold = t_min
    return left, right


def volume(m: Floats, M: Floats) -> Fraction:
    """The product of the sides M - m. In floats, many short sides would multiply to 0."""
    return Fraction(math.prod(Fraction(M[j]) - Fraction(m[j]) for j in range(len(m))))


def make_density_leaf_node(node: Node, N: int) -> None:
    """A leaf spreads its share of the rows evenly over its box: n / (N v) [leaf.density]."""
    m, M = np.array(node.box, float)
    node.response = len(node.data) / (int(N) * volume(m, M))


class DensityTree:
    def train(self, data: Floats, prior: float, n_min: int = 20, D_try: int | None = None) -> None:
        """Split each node that has n_min rows or more, starting from the range of the data.

        `prior` is the share of these rows' class among all classes, or 1 if there is only one.
        """
        N, D = data.shape
        self.prior = prior
        self.root = Node()
        self.root.data = data.astype(float)
        m = self.root.data.min(axis=0)
        M = self.root.data.max(axis=0)
        # A constant feature would leave no volume, so it gets a side of 1 [box.constant].
        # Where 1/2 is too small to move it, its neighbours among the floats are taken.
        for j in np.flatnonzero(m == M):
            m[j] = min(m[j] - 0.5, math.nextafter(m[j], np.finfo(float).min))
            M[j] = max(M[j] + 0.5, math.nextafter(M[j], np.finfo(float).max))
        self.root.box = m, M

        stack = [self.root]
        while stack:
            node = stack.pop()
            thresholds = [thresholds_between(np.unique(column)) for column in node.data.T]
            # A threshold on the box's lower face would leave the left child no volume.
            usable = [j for j in range(D) if any(t > node.box[0][j] for t in thresholds[j])]
            if len(node.data) >= n_min and usable:
                stack += make_density_split_node(node, N, draw_features(usable, D, D_try))
            else:
                make_density_leaf_node(node, N)

    def predict(self, x: Floats) -> Fraction:
        """The prior times the density at the row x, which is 0 outside the root's box."""
        m, M = self.root.box
        if np.any(x < m) or np.any(x > M):
            return Fraction(0)
        density = find_leaf(self.root, x).response
        assert isinstance(density, Fraction)
        return Fraction(float(self.prior)) * density
