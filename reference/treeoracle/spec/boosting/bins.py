"""Confining thresholds to stated edges [boosting.bins].

A tree is grown as usual, on the numbers of the bins. Its thresholds are then read as edges.
"""

from collections.abc import Mapping

import numpy as np

from ...exact.arrays import Floats
from ..splits import PRESENT

Edges = Mapping[int, Floats]  # ascending, for each feature that has them


def binned(data: Floats, edges: Edges) -> Floats:
    """Bin i holds the values above edge i - 1, up to and including edge i.

    >>> binned(np.array([[1.0], [2.0], [9.0]]), {0: np.array([1.0, 5.0])}).ravel().tolist()
    [0.0, 1.0, 2.0]
    """
    bins = data.copy()
    for j, feature_edges in edges.items():
        bins[:, j] = np.where(np.isnan(data[:, j]), np.nan, feature_edges.searchsorted(data[:, j]))
    return bins


def edge_at(j: int, t: float, edges: Edges) -> float:
    """The edge for a threshold midway between two bins. Of several it is the middle one."""
    return edges[j].item(int(t - 0.5)) if j in edges and t != PRESENT else t
