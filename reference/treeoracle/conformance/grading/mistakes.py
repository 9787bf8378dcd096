"""The known mistakes, and the splits that code which makes some of them would choose."""

import math
from collections.abc import Iterator, Sequence
from enum import Enum
from fractions import Fraction
from itertools import pairwise, product

import numpy as np

from ...exact.arrays import Floats, Mask
from ...spec.boxes import volume
from ...spec.criteria import ENTROPY, GINI, LOO, LOO_UNCORRECTED
from ...spec.node import Node

_AT_VALUES = "thresholds at data values: they belong midway between neighbouring values"
_REPEATS = "duplicates not removed: the midpoint of two equal values is that value itself"
_ORIGIN = "vl without - m: the left share of the side is (t - m) / (M - m), not t / (M - m)"
_SHRUNK = "child boxes shrunk to their rows: a child keeps its parent's box, cut at the threshold"


class Mistake(Enum):
    """Its name, a colon, and what is right. A bracket tells apart the forms of one mistake."""

    LAST_FEATURE = "only the last drawn feature is scored: the best of all of them must win"
    FIRST_FEATURE = "only the first drawn feature is scored: the best of all of them must win"
    ALL_FEATURES = "feature_indices ignored: only the features in it may compete"
    POSITIONS = "positions used as features: j must run over the values in feature_indices"
    AT_VALUES = f"{_AT_VALUES} (you cut with <=)"
    AT_VALUES_LESS = f"{_AT_VALUES} (you cut with <)"
    REPEATS = f"{_REPEATS} (you cut with <=)"
    REPEATS_LESS = f"{_REPEATS} (you cut with <)"
    REPEATS_COUNTED = f"{_REPEATS} (you count the rows by their sorted position)"
    NO_FIRST_CUT = "a feature's first threshold is never tried: all of them must compete"
    NO_LAST_CUT = "a feature's last threshold is never tried: all of them must compete"
    HIGHEST = "the highest score wins: the score is an error, so the lowest must"
    UNWEIGHTED = "children not weighted by size: a child adds its size times its impurity"
    ENTROPY = "entropy in place of Gini impurity: the exercise asks for 1 - sum of p^2"
    ORIGIN = _ORIGIN
    ORIGIN_LEFT = f"{_ORIGIN} (your vr is right)"
    SHRUNK = _SHRUNK
    SHRUNK_VOLUMES = f"{_SHRUNK} (you score each child by the range of its rows)"
    SHRUNK_SIDES = f"{_SHRUNK} (you score each child up to its last row)"
    SHRUNK_PARENT = f"{_SHRUNK} (you take m and M from the node's rows)"
    FLAT = "a child without volume wins"  # it only follows from others, so it is never named
    N_MINUS_ONE = "n - 1 in place of N - 1: a row is left out of the whole training set"
    N_IS_n = "the node's n used as N: N is the size of the whole training set, at every depth"
    RIGHT_FROM_N = "counts taken from the whole data set: nr is n - nl, not N - nl"
    WHOLE_DATA = "counts taken from the whole data set: use the node's rows, not a global variable"
    NO_VOLUME = "a density without the volume: it is n / (N V), where V is the box's volume"
    NO_N = "a density without N: it is n / (N V), where N is the size of the training set"
    COUNTS = "counts in place of probabilities: divide them by the leaf's size"
    N_MIN_IGNORED = "n_min ignored: a node with fewer rows than that must be a leaf"
    N_MIN_FIXED = "n_min ignored: the tree always uses 20"
    N_MIN_ABOVE = "n_min off by one: a node with exactly n_min rows must be split"
    NO_PRIOR = "the prior is left out: predict returns the density times the prior"
    NO_OUTSIDE = "rows outside the box get a density: there it must be 0"


Way = frozenset[Mistake]
RIGHT: Way = frozenset()

ON_ROWS = (Mistake.AT_VALUES, Mistake.AT_VALUES_LESS)
ON_ROWS_TOO = (Mistake.REPEATS, Mistake.REPEATS_LESS, Mistake.REPEATS_COUNTED)
VOLUMES = (Mistake.ORIGIN, Mistake.ORIGIN_LEFT)

# The steps of each part of the exercise, each with the mistakes that exclude one another there.
SEARCH = [
    [Mistake.LAST_FEATURE, Mistake.FIRST_FEATURE, Mistake.ALL_FEATURES, Mistake.POSITIONS],
    [*ON_ROWS, *ON_ROWS_TOO, Mistake.NO_FIRST_CUT, Mistake.NO_LAST_CUT],
]
DECISION_SPLIT = [*SEARCH, [Mistake.UNWEIGHTED], [Mistake.ENTROPY], [Mistake.HIGHEST]]
DENSITY_SPLIT = [
    *SEARCH,
    [*VOLUMES, Mistake.SHRUNK_VOLUMES, Mistake.SHRUNK_SIDES, Mistake.SHRUNK_PARENT],
    [Mistake.N_MINUS_ONE, Mistake.N_IS_n],
    [Mistake.RIGHT_FROM_N, Mistake.HIGHEST],
    [Mistake.SHRUNK],
    [Mistake.FLAT],
]
DENSITY_LEAF = [[Mistake.NO_VOLUME, Mistake.SHRUNK], [Mistake.N_IS_n, Mistake.NO_N]]
N_MIN = [Mistake.N_MIN_IGNORED, Mistake.N_MIN_FIXED, Mistake.N_MIN_ABOVE]
DENSITY_TREE = [N_MIN, [Mistake.N_IS_n], [Mistake.NO_PRIOR], [Mistake.NO_OUTSIDE]]
MOST_AT_ONCE = 4


def ways(steps: Sequence[Sequence[Mistake]]) -> list[Way]:
    """Each set of mistakes, with at most one to a step. The smallest come first."""
    sets = (frozenset(filter(None, way)) for way in product(*([None, *step] for step in steps)))
    return sorted((way for way in sets if len(way) <= MOST_AT_ONCE), key=len)


def candidates(
    node: Node, N: int, drawn: Sequence[int], way: Way
) -> Iterator[tuple[int, float, float | None]]:
    """Each feature, threshold and score; None where NaN or rounding decides."""
    features = {
        Mistake.LAST_FEATURE: drawn[-1:],
        Mistake.FIRST_FEATURE: drawn[:1],
        Mistake.ALL_FEATURES: range(node.data.shape[1]),
        Mistake.POSITIONS: range(len(drawn)),
    }
    for j in next((features[mistake] for mistake in way if mistake in features), drawn):
        for t, left in _cuts(node.data[:, j], way):
            if left.all() or not left.any():
                yield j, t, None
                continue
            e = _impurity(node, left, way) if node.box is None else _loo(node, N, j, t, left, way)
            yield j, t, -e if e and e < math.inf and Mistake.HIGHEST in way else e


def _cuts(x: Floats, way: Way) -> list[tuple[float, Mask]]:
    values = sorted(x.tolist() if way.intersection(ON_ROWS_TOO) else set(x.tolist()))
    tj = values if way.intersection(ON_ROWS) else [(a + b) / 2 for a, b in pairwise(values)]
    if Mistake.REPEATS_COUNTED in way:
        ranks = x.argsort(kind="stable").argsort()
        return [(t, ranks <= i) for i, t in enumerate(tj)]
    tj = sorted(set(tj))[Mistake.NO_FIRST_CUT in way : -1 if Mistake.NO_LAST_CUT in way else None]
    less = Mistake.AT_VALUES_LESS in way or Mistake.REPEATS_LESS in way
    return [(t, x < t if less else x <= t) for t in tj]


def _impurity(node: Node, left: Mask, way: Way) -> float:
    assert node.labels is not None
    impurity = (ENTROPY if Mistake.ENTROPY in way else GINI).impurity
    children = [np.bincount(node.labels[rows]).tolist() for rows in (left, ~left)]
    return sum(float(impurity(c)) * (1 if Mistake.UNWEIGHTED in way else sum(c)) for c in children)


def _loo(node: Node, N: int, j: int, t: float, left: Mask, way: Way) -> float | None:
    assert node.box is not None
    x, n, nl = node.data[:, j], len(left), int(left.sum())
    m, M = (x.min(), x.max()) if Mistake.SHRUNK_PARENT in way else np.array(node.box)[:, j]
    vl = LOO.left_volume(t, m, M) if m < M else Fraction(0)
    vr = 1 - vl
    if way.intersection(VOLUMES):
        vl = LOO_UNCORRECTED.left_volume(t, m, M)
        vr = 1 - vl if Mistake.ORIGIN in way else vr
    if Mistake.SHRUNK_SIDES in way:
        vl, vr = LOO.left_volume(x[left].max(), m, M), 1 - LOO.left_volume(x[~left].min(), m, M)
    if Mistake.SHRUNK_VOLUMES in way:
        children = node.data[left], node.data[~left]
        vl, vr = (volume((d.min(axis=0), d.max(axis=0))) / volume(node.box) for d in children)
    nr = (N if Mistake.RIGHT_FROM_N in way else n) - nl
    if flat := [k for k, v in ((nl, vl), (nr, vr)) if v == 0]:  # only one row's error is above 0
        return -math.inf if Mistake.FLAT in way and min(flat) > 1 else math.inf
    if min(abs(vl), abs(vr)) < 1e-12:
        return None
    error = (LOO_UNCORRECTED if Mistake.N_MINUS_ONE in way else LOO).error
    N = n if Mistake.N_IS_n in way else N
    return float(error(nl, vl, n, N) + error(nr, vr, n, N))
