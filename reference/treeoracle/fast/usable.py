"""Which features a node may draw [draw.features]."""

import numpy as np

from ..exact.arrays import Mask
from ..model.ranges import offsets
from .leaf_limit import have_cuts
from .levels import Level
from .runs import Runs
from .screens import screen_for
from .search import Search
from .table import Table


def usable_features(table: Table, level: Level, runs: Runs | None = None) -> Mask:
    """(nodes, D): which features have a legal candidate in which node."""
    options = level.options
    screen = screen_for(level)
    least = options.min_samples_leaf
    needed = screen.needed(level)
    # Two values make a legal candidate, unless a limit on leaves or the criterion forbids it.
    unsure = np.full(table.D, screen.forbids or not screen.symmetric)
    only_rows_count = not (unsure.any() or options.nominal) and needed is None
    if least > 1 and only_rows_count and table.has_repeats.any():
        return have_cuts(table, level)
    if runs is not None:
        usable = _vary(table, level, runs)
    elif needed is None:
        usable = table.varies(level.row, level.bounds)
    else:
        sizes = np.bincount(level.node[needed], minlength=len(level))
        usable = np.zeros((len(level), table.D), bool)
        usable[sizes > 0] = table.varies(level.row[needed], offsets(sizes[sizes > 0]))
        unsure[list(options.nominal)] = True
        unsure |= least > 1
    if least > 1:
        usable &= (level.sizes >= 2 * least)[:, None]
        unsure |= table.has_repeats
        unsure[list(options.nominal)] = True
    if not unsure.any():
        return usable
    offers = Search(table, level, usable & unsure, runs).offering()
    return np.asarray(usable & (offers | ~unsure))


def _vary(table: Table, level: Level, runs: Runs) -> Mask:
    """`Table.varies`. In a node that has runs, its other columns mostly differ at its two ends."""
    usable = np.empty((len(level), table.D), bool)
    nodes = runs.nodes
    first, last = level.row.take([level.bounds.take(nodes), level.bounds.take(nodes + 1) - 1])
    varies = table.columns(first) != table.columns(last)
    varies[runs.layout.columns] = True
    is_unknown = np.ones(len(level), bool)
    is_unknown[nodes] = ~varies.all(axis=0)
    varies[runs.layout.columns] = runs.n_cuts.T > 0
    usable[nodes] = varies.T
    if is_unknown.any():
        rest = level.only(is_unknown)
        usable[is_unknown] = table.varies(rest.row, rest.bounds)
    return usable
