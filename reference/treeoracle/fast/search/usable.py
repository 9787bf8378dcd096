"""Which features a node may draw [draw.features]."""

import numpy as np

from ...exact.arrays import Mask
from ...model.ranges import offsets
from ..cuts.runs import Runs
from ..rows.levels import Level
from ..screens import screen_for
from .leaf_limit import have_cuts
from .search import Search


def usable_features(level: Level, runs: Runs | None = None) -> Mask:
    """(nodes, D): which features have a legal candidate in which node.

    Two values make one, unless a limit on leaves or the criterion forbids it. Where either may,
    and nothing quicker can tell, a search does.
    """
    table = level.table
    screen = screen_for(level)
    least = level.options.min_samples_leaf
    needed = screen.needed(level)
    unsure = np.full(table.D, screen.forbids or not screen.symmetric)
    if least > 1 or needed is not None:
        unsure[list(level.options.nominal)] = True
    if needed is None:
        usable = table.varies(level.row, level.bounds)
    else:
        sizes = np.bincount(level.node[needed], minlength=len(level))
        usable = np.zeros((len(level), table.D), bool)
        usable[sizes > 0] = table.varies(level.row[needed], offsets(sizes[sizes > 0]))
        unsure |= least > 1
    if least > 1:
        usable &= (level.sizes >= 2 * least)[:, None]
        if table.has_repeats.any() and not unsure.all():
            usable &= have_cuts(level, usable & ~unsure) | unsure
    if unsure.any():
        usable &= Search(level, usable & unsure, runs).offering() | ~unsure
    return usable
