"""The cuts of a level's competing features, a block at a time.

They come from the runs of a histogram where there is one, and otherwise from a sort.
"""

from collections.abc import Iterable, Iterator
from itertools import chain

import numpy as np

from ...exact.arrays import Ints, Mask
from ..rows.arrays import Words, batches, owners, places_within, run_lengths, run_starts, slices
from ..rows.levels import Level
from .cuts import Cuts
from .groups import Group
from .lanes import Lanes, SortedLanes
from .missing import CutsWithMissing
from .runs import RunLane, Runs


def list_cuts(
    level: Level, wanted: Mask, runs: Runs | None, width: int, by_entry: bool, skips: bool
) -> Iterator[Cuts]:
    """Those that leave enough rows, of the features that are `wanted` in each node.

    `width` and `by_entry` are as in `Screen`, and `skips` as in `SortedLanes`. No block is empty.
    """
    has_missing = level.table.has_missing.any()
    least = level.options.min_samples_leaf
    if has_missing and least > 1:  # which cuts leave enough rows depends on where those go
        least = 1
        skips = False
    unsorted = wanted.copy()
    unsorted[:, list(level.options.nominal)] = False
    of_runs: Iterable[Lanes] = []
    every_node = np.arange(len(level))
    sets = [(every_node, unsorted)]  # some nodes, and the features to sort in each
    if runs is not None:
        of_large = unsorted.take(runs.nodes, axis=0)
        segments = np.flatnonzero(of_large.take(runs.layout.columns, axis=1) & (runs.n_cuts > 0))
        parts = batches(3 * runs.n_cuts.take(segments))
        of_runs = (RunLane(runs, level, segments[part]) for part in parts)
        of_large[:, runs.layout.columns] = False
        small = np.delete(every_node, runs.nodes)
        sets = [(runs.nodes, of_large), (small, unsorted.take(small, axis=0))]
    by_sorting = (
        SortedLanes(*part, least, skips)
        for nodes, features in sets
        if features.any()
        for part in _to_sort(level, nodes, features, width, by_entry)
    )
    for lanes in chain(of_runs, by_sorting):
        cuts = CutsWithMissing(lanes) if has_missing else Cuts(lanes)
        if has_missing or isinstance(lanes, RunLane):
            cuts.keep_legal()
        if len(cuts):
            yield cuts


def _to_sort(
    level: Level, nodes: Ints, wanted: Mask, width: int, by_entry: bool
) -> Iterator[tuple[Group, Words, Ints]]:
    """About a block at a time: some of the nodes, and the ranks and features of some lanes."""
    table = level.table
    wants_all = wanted.all()
    if wants_all:
        features = np.arange(table.D)[:, None].repeat(len(nodes), axis=1)
    else:
        nodes, features = _padded(nodes, wanted)
    for some in batches(level.sizes[nodes] * (len(features) * width)):
        group = Group(level, nodes[some], by_entry)
        rows = level.row[group.entries]
        feature = features.take(some, axis=1)
        ranks = table.columns(rows) if wants_all else table.cells(rows, feature, group.sizes)
        for part in slices(len(ranks), len(rows) * width // 2):
            yield group, ranks[part], feature[part]


def _padded(nodes: Ints, wanted: Mask) -> tuple[Ints, Ints]:
    """The nodes that want any feature, and those as (lanes, nodes), filled up with column D."""
    D = wanted.shape[1]
    cells = np.flatnonzero(wanted)
    node = cells // D
    starts = run_starts(node)
    counts = run_lengths(starts, len(node))
    features = np.full((counts.max(initial=0), len(counts)), D)
    features.put(places_within(counts) * len(counts) + owners(counts), cells - node * D)
    return nodes[node[starts]], features
