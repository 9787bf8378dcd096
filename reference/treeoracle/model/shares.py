"""Class counts as tables, and as shares of their nodes."""

import numpy as np

from ..exact.arrays import Floats, Ints
from .counts import Counts


def ratios(above: Ints, below: Ints) -> Floats:
    """Quotients of counts, correctly rounded. What has nothing below has nothing above."""
    return np.asarray(above / np.maximum(below, 1), np.float64)


def class_shares(counts: Counts, nodes: Ints) -> tuple[Ints, Ints, Floats]:
    """For each class of each of these nodes: the node's place, the class, and its share."""
    chosen = counts.take(nodes)
    return chosen.node, chosen.label, ratios(chosen.count, chosen.total.take(chosen.node))


def dense_shares(counts: Counts, nodes: Ints, K: int) -> Floats:
    """A row of K shares for each of these nodes."""
    place, label, share = class_shares(counts, nodes)
    table = np.zeros((len(nodes), K))
    table[place, label] = share
    return table


def dense_counts(counts: Counts, nodes: Ints, K: int) -> Ints:
    """A row of K counts for each of these nodes."""
    chosen = counts.take(nodes)
    table = np.zeros((len(nodes), K), chosen.count.dtype)
    table[chosen.node, chosen.label] = chosen.count
    return table
