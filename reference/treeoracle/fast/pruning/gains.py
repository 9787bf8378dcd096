"""The gains of a finished tree's splits [stop.min_gain]: exact one by one, or rough all at once."""

from collections.abc import Callable
from fractions import Fraction
from functools import cache, cached_property

import numpy as np

from ...exact.arrays import Floats, Mask
from ...exact.bits import Exact, total
from ...exact.rounded import nearest
from ...model.errors import InputError
from ...model.shares import ratios
from ...model.tree import Tree
from ...spec.boxes import volume
from ...spec.criteria import LOO, Criterion
from ...spec.criteria.impurity import ImpurityCriterion
from ...spec.criteria.loo import LeaveOneOut
from ...spec.splits import Split, Summary, weight_of

U = 2.0**-53  # the largest relative error of one rounding
TINY = 1e-290
HUGE = 1e290  # between these, nothing below underflows or overflows


class Gains:
    """Every node of the tree needs its counts and, in regression, its fit."""

    def __init__(self, tree: Tree, criterion: Criterion) -> None:
        self.tree = tree
        self.criterion = criterion
        self.N = tree.counts.weight(0)
        self._fall = cache(self._fall_in_error)  # small nodes keep repeating their counts

    def summary(self, node: int) -> Summary:
        if self.tree.fits is not None:
            return self.tree.fits.of(node)
        return tuple(sorted(self.tree.counts.of(node).values()))

    def split(self, node: int) -> Split:
        shape = self.tree.shape
        test = shape.test(node)
        children = [*map(self.summary, shape.children(node))]
        assert test is not None
        try:
            split = self.criterion.split(test, children, self.N, self.tree.box_of(node))
        except ZeroDivisionError:
            split = None
        if split is None:  # in a file whose boxes or counts are wrong
            raise InputError(f"the split of node {node} is not legal, so it has no gain")
        return split

    def exact(self, node: int) -> Exact:
        if (box := self.tree.box_of(node)) is not None:
            return self.criterion.gain(self.summary(node), self.split(node).score, self.N, box)
        nodes = [node, *self.tree.shape.children(node)]
        if self._sums is None:
            return self._fall(*map(self.summary, nodes))
        S, W, unit = self._sums
        whole, *parts = (Fraction(S[i] ** 2, W[i]) for i in nodes)  # the sums of w y^2 cancel
        return sum(parts, -whole) * unit

    @cached_property
    def _sums(self) -> tuple[list[int], list[int], Fraction] | None:
        """For the squared error, if they are known: each node's S and W, and the unit of a gain."""
        fits = self.tree.fits
        counts = self.tree.counts
        if self.criterion.name != "squared_error" or fits is None or fits.sums is None:
            return None
        unit = Fraction(fits.sums.unit**2, counts.unit * self.N)
        return fits.sums.wholes.tolist(), np.maximum(counts.total, 1).tolist(), unit

    def _fall_in_error(self, node: Summary, *children: Summary) -> Exact:
        assert isinstance(self.criterion, ImpurityCriterion)
        score = total(map(self.criterion.error, children)) * self.criterion.scale(weight_of(node))
        return self.criterion.gain(node, score, self.N, None)

    def error(self, node: int) -> Exact:
        """What it adds, as a leaf, to the tree's error per training row, or to its risk."""
        if isinstance(self.criterion, ImpurityCriterion):
            return self.criterion.error(self.summary(node)) * Fraction(1, self.N)
        n = self.tree.counts.weight(node)
        box = self.tree.box_of(node)
        assert isinstance(self.criterion, LeaveOneOut) and box is not None
        V = volume(box)
        return 1 / V if self.N == 1 else self.criterion.error(n, V, n, self.N)  # none to leave out

    @cached_property
    def bounds(self) -> tuple[Floats, Floats]:
        """Each split's gain lies between these, which are infinite where floats cannot tell.

        A node's error is a sum of K terms, or a quotient by a product of D sides. It takes fewer
        than 2 (K + D) + 16 roundings, each at no more than its `size`, and subtracting c children
        takes c more. The bounds double that, which also covers a file's rounded numbers.
        """
        tree = self.tree
        shape = self.tree.shape
        with np.errstate(all="ignore"):
            share = ratios(tree.counts.total, tree.counts.total[:1])
            mean, size = ERRORS.get(self.criterion.name, _unknown)(tree, share)
            is_sound: Mask = (share > TINY) & (size < HUGE)
            error = share * mean
            size = np.where(is_sound, share * size, np.inf)
            gain = error - np.bincount(shape.owner, error[shape.child], len(shape))
            size += np.bincount(shape.owner, size[shape.child], len(shape))
            D = 0 if tree.box is None else len(tree.box[0])
            doubt = 4 * (tree.counts.n_classes + D + shape.fan + 8) * U * size + TINY
            return np.fmax(gain - doubt, -np.inf), np.fmin(gain + doubt, np.inf)


# Given each node's share of N, these return its error over that share, and the size of its terms.
def _class_shares(tree: Tree) -> Floats:
    return ratios(tree.counts.count, tree.counts.total[tree.counts.node])


def _gini(tree: Tree, share: Floats) -> tuple[Floats, Floats]:
    squares = np.bincount(tree.counts.node, _class_shares(tree) ** 2, len(share))
    return np.asarray(1 - squares, np.float64), np.ones(len(share))


def _entropy(tree: Tree, share: Floats) -> tuple[Floats, Floats]:
    p = _class_shares(tree)
    bits = np.asarray(np.bincount(tree.counts.node, -p * np.log2(p), len(share)), np.float64)
    return bits, bits + 2


def _deviation(tree: Tree, share: Floats) -> tuple[Floats, Floats]:
    assert tree.fits is not None
    return tree.fits.deviations, tree.fits.deviations


def _poisson(tree: Tree, share: Floats) -> tuple[Floats, Floats]:
    assert tree.fits is not None
    mean = tree.fits.values
    terms = -mean * np.log(np.where(mean > 0, mean, 1))
    return terms, abs(terms) + mean


def _risk(tree: Tree, share: Floats) -> tuple[Floats, Floats]:
    """(n / N - 2 (n - 1) / (N - 1)) / V, written so that only the shares of N are needed."""
    N = Fraction(tree.counts.weight(0))
    sides = tree.boxes[1] - tree.boxes[0]
    each = 2 * share * nearest(N / (N - 1 or 1))
    one = 2 * nearest(1 / (N - 1 or Fraction(1)))
    V = np.where(abs(np.log2(sides)).sum(axis=1) < 700, sides.prod(axis=1), np.nan)
    size = share + each + one
    return (share - each + one) / V, np.where(size / V > TINY, size / V, np.inf)


def _unknown(tree: Tree, share: Floats) -> tuple[Floats, Floats]:
    return share * np.nan, share * np.nan


ERRORS: dict[str, Callable[[Tree, Floats], tuple[Floats, Floats]]] = {
    "gini": _gini,
    "entropy": _entropy,
    "squared_error": _deviation,
    "absolute_error": _deviation,
    "poisson": _poisson,
    LOO.name: _risk,
}
