"""Which features have a cut that leaves enough rows on each side [split.min_samples_leaf]."""

import numpy as np

from ...exact.arrays import Ints, Mask
from ...model.ranges import offsets, spans
from ..candidates.children import order_keys
from ..rows.arrays import Words, batches, owners
from ..rows.levels import Level

SAMPLE = 255  # rows that a byte can count


def have_cuts(level: Level, asked: Mask) -> Mask:
    """(nodes, D), right where `asked`. The cuts around one row settle most. The rest are sorted.

    A cut that leaves enough rows of a sample of the node leaves enough of the whole. And that
    row's equals stay together, so there is no such cut if too few of all rows differ from it.
    """
    least = level.options.min_samples_leaf
    sizes = np.minimum(level.sizes, SAMPLE)
    below, above = _around_one_row(level, sizes)
    most = (sizes - least).clip(0).astype(np.uint8)[:, None]
    found: Mask = (below >= least) & (below <= most) | (above >= least) & (above <= most)
    may_have = (below + above >= least) | (level.sizes > SAMPLE)[:, None]
    node, feature = np.divmod(np.flatnonzero(asked & ~found & may_have), level.table.D)
    for part in batches(level.sizes[node]):
        found[node[part], feature[part]] = _by_sorting(level, node[part], feature[part])
    return found


def _by_sorting(level: Level, node: Ints, feature: Ints) -> Mask:
    """The last row that must go left has to differ from the first that must go right."""
    least = level.options.min_samples_leaf
    sizes = level.sizes[node]
    bounds = offsets(sizes)
    entries = level.entries_of(node)
    found = np.zeros(len(node), bool)
    for missing_left in range(1 + level.table.has_missing[feature].any()):
        keys = order_keys(level, entries, feature, np.full(len(node), missing_left, bool), sizes)
        keys += owners(sizes) * (level.table.greatest + 2)
        keys.sort()
        found |= keys[bounds[:-1] + least - 1] < keys[bounds[1:] - least]
    return found


def _around_one_row(level: Level, sizes: Ints) -> Words:
    """(2, nodes, D): of so many of each node's entries, how many lie below one, and above it.

    A count takes one byte, so that one word adds up eight features.
    """
    ranks = level.table.in_eights
    counts = []
    for nodes in batches(sizes * (ranks.shape[1] // 4)):
        n = sizes[nodes]
        starts = offsets(n)[:-1]
        rows = ranks.take(level.row.take(spans(level.bounds[nodes], n)), axis=0)
        middle = rows.take(starts + n // 2, axis=0).repeat(n, axis=0)
        sides = rows < middle, rows > middle
        counts.append([np.add.reduceat(side.view(np.uint64), starts) for side in sides])
    return np.concatenate(counts, axis=1).view(np.uint8)[:, :, : level.table.D]
