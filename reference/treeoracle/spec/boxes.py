"""The boxes of a density tree."""

import math
from fractions import Fraction

import numpy as np

from ..exact.arrays import Box, Floats, Mask


def root_box(data: Floats) -> Box:
    """The range of the data [box.root].

    A constant feature c has no range, and a box without volume holds no density. It gets
    [c - 1/2, c + 1/2], widened to c's finite neighbours if 1/2 is too small to move c
    [box.constant].

    >>> [corner.tolist() for corner in root_box(np.array([[0.0, 7.0], [2.0, 7.0]]))]
    [[0.0, 6.5], [2.0, 7.5]]
    """
    m = data.min(axis=0) + 0.0
    M = data.max(axis=0) + 0.0
    largest = np.finfo(np.float64).max
    for j in np.flatnonzero(m == M):
        c = float(m[j])
        m[j] = min(c - 0.5, math.nextafter(c, -largest))
        M[j] = max(c + 0.5, math.nextafter(c, largest))
    return m, M


def cut_box(box: Box, j: int, t: float) -> tuple[Box, Box]:
    """The boxes of the two children. They fill their parent's, and do not shrink [box.children].

    The corners are copied as floats, since an array of integers could not hold t.
    """
    left = box[0].astype(np.float64), box[1].astype(np.float64)
    right = box[0].astype(np.float64), box[1].astype(np.float64)
    left[1][j] = t
    right[0][j] = t
    return left, right


def volume(box: Box) -> Fraction:
    """The product of a box's sides. As a Fraction it neither underflows nor overflows."""
    m, M = box
    sides = [Fraction(hi) - Fraction(lo) for lo, hi in zip(m.tolist(), M.tolist(), strict=True)]
    return Fraction(
        math.prod(side.numerator for side in sides), math.prod(side.denominator for side in sides)
    )


def contains(box: Box, data: Floats) -> Mask:
    """Which rows lie in the box. Its faces belong to it [density.outside]."""
    m, M = box
    return np.asarray(((m <= data) & (data <= M)).all(axis=-1))
