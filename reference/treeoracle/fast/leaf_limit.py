"""Which features have a cut that leaves enough rows on each side [split.min_samples_leaf]."""

import numpy as np

from ..exact.arrays import Ints, Mask
from ..model.ranges import offsets, spans
from .candidates import run_lengths
from .children import order_keys
from .kinds import Words
from .levels import Level
from .table import Table, batches

PIECE = 255  # rows that a byte can count


def have_cuts(table: Table, level: Level) -> Mask:
    """(nodes, D). The two cuts around one row settle most, and only the rest are sorted.

    That row's equals stay together, so there is no such cut if too few rows differ from it.
    """
    least = level.options.min_samples_leaf
    below, above = _around_one_row(table, level)
    most = (level.sizes - least).clip(0).astype(below.dtype)[:, None]
    found: Mask = (below >= least) & (below <= most) | (above >= least) & (above <= most)
    unsure = (~found & (below + above >= least) & (most >= least)).ravel().nonzero()[0]
    node = unsure // table.D
    feature = unsure % table.D
    for part in batches(level.sizes.take(node)):
        found[node[part], feature[part]] = _by_sorting(table, level, node[part], feature[part])
    return found


def _by_sorting(table: Table, level: Level, node: Ints, feature: Ints) -> Mask:
    """The last row that must go left has to differ from the first that must go right."""
    least = level.options.min_samples_leaf
    sizes = level.sizes.take(node)
    rows = level.row.take(spans(level.bounds.take(node), sizes))
    bounds = offsets(sizes)
    found = np.zeros(len(node), bool)
    room = table.greatest + 2
    for missing_left in range(1 + table.has_missing.take(feature).any()):
        keys = order_keys(table, rows, feature, np.full(len(node), missing_left, bool), sizes)
        keys += np.arange(0, len(node) * room, room).repeat(sizes)
        keys.sort()
        found |= keys.take(bounds[:-1] + least - 1) < keys.take(bounds[1:] - least)
    return found


def _around_one_row(table: Table, level: Level) -> Words:
    """(2, nodes, D): how many rows lie below a node's middle entry, and how many above.

    A count takes one byte in a piece of a node, so that one word adds up eight features.
    """
    ranks = table.in_eights
    n_pieces = -(-level.sizes // PIECE)
    starts = level.bounds[:-1].repeat(n_pieces) + PIECE * spans(0 * n_pieces, n_pieces)
    sizes = run_lengths(starts, len(level.row))
    middle = level.row.take(level.bounds[:-1] + level.sizes // 2).repeat(n_pieces)
    counts = np.empty((2, len(starts), ranks.shape[1]), np.uint8)
    for pieces in batches(sizes * (ranks.shape[1] // 4)):
        part = slice(pieces[0], pieces[-1] + 1)  # so that `out` is a view
        bounds = offsets(sizes[part])
        rows = ranks.take(level.row[starts[part.start] :][: bounds[-1]], axis=0)
        own = ranks.take(middle[part], axis=0).repeat(sizes[part], axis=0)
        for side, out in zip((rows < own, rows > own), counts[:, part], strict=True):
            np.add.reduceat(side.view(np.uint64), bounds[:-1], out=out.view(np.uint64))
    wide = counts.astype(np.min_scalar_type(level.sizes.max(initial=0)), copy=False)
    if len(starts) > len(level):
        wide = np.add.reduceat(wide.view(np.uint64), offsets(n_pieces)[:-1], 1).view(wide.dtype)
    return wide[:, :, : table.D]
