"""k / (N V) for every leaf of a density tree [leaf.density]."""

import math

import numpy as np

from ..exact.arrays import Floats
from .tree import Tree


def leaf_densities(tree: Tree) -> Floats:
    """Per node, correctly rounded: 0 at a split, and infinity where it overflows."""
    return densities_and_logs(tree)[0][:-1]


def densities_and_logs(tree: Tree) -> tuple[Floats, Floats]:
    """The densities, correctly rounded, and their logarithms.

    Each has an entry per node, and a last one for the outside of the box.
    """
    values = np.zeros(len(tree.shape) + 1)
    logs = np.full(len(tree.shape) + 1, -np.inf)
    leaves = (tree.shape.is_leaf & (tree.counts.total > 0)).nonzero()[0]
    # A binary64 is a whole number times a power of two, and so is a volume.
    fraction, exponent = np.frexp(np.stack([corner[leaves] for corner in tree.boxes]))
    unit = exponent.min(axis=0)
    lower, upper = (fraction * 2.0**53).astype(np.int64).astype(object) << (exponent - unit)
    volumes = (upper - lower).prod(axis=1).tolist()
    powers = (unit - 53).sum(axis=1).tolist()
    counts = tree.counts.total[leaves].tolist()
    sum_of_leaves = sum(counts)  # N, in the unit of the counts
    for leaf, k, V, power in zip(leaves.tolist(), counts, volumes, powers, strict=True):
        values[leaf], logs[leaf] = _quotient(
            k << max(0, -power), sum_of_leaves * V << max(0, power)
        )
    return values, logs


def _quotient(above: int, below: int) -> tuple[float, float]:
    """above / below and its logarithm, which stays finite where the quotient does not."""
    if below <= 0:  # only a wrong tree has a box without volume
        return math.inf, math.inf
    shift = above.bit_length() - below.bit_length()
    if abs(shift) < 1000:
        return above / below, math.log(above / below)
    scaled = (above << max(0, -shift)) / (below << max(0, shift))
    try:
        value = above / below
    except OverflowError:
        value = math.inf
    return value, math.log(scaled) + shift * math.log(2)
