"""Where a numeric feature may be cut, with or without missing values. A missing value is NaN."""

from dataclasses import replace

import numpy as np

from ..exact.arrays import Floats
from ..exact.thresholds import thresholds_between
from .splits import PRESENT, AtMost


def cuts_of(j: int, x: Floats) -> list[AtMost]:
    """The candidates of feature j, whose values in the node are x [missing.candidates].

    There is a threshold between each two neighbouring values. If some values are missing, each
    threshold is tried with them on either side, and one more cut parts them from all the others.

    >>> [(cut.threshold, cut.missing_left) for cut in cuts_of(0, np.array([1, 2, np.nan]))]
    [(1.5, False), (inf, False), (1.5, True)]
    """
    x = x.astype(np.float64)
    is_missing = np.isnan(x)
    tj = thresholds_between(np.unique(x[~is_missing]))
    right = [AtMost(j, t) for t in tj]
    if is_missing.all() or not is_missing.any():
        return right
    return [*right, AtMost(j, PRESENT), *(AtMost(j, t, missing_left=True) for t in tj)]


def with_missing_side(cut: AtMost, x: Floats) -> AtMost:
    """A node that saw no missing value sends one to the child with more rows [missing.unseen]."""
    if np.isnan(x).any():
        return cut
    n_right = int(cut.branch(x).sum())
    return replace(cut, missing_left=len(x) - n_right > n_right)
