"""Nodes that fail whatever they score. Their scores only word a finding, so those can wait."""

from dataclasses import replace
from functools import cached_property

import numpy as np

from ..model.levels import Level
from ..model.shape import Shape
from ..spec.arrays import Mask
from ..spec.splits import Split
from .audited import Audited, AuditedSearch

FEWEST_NODES = 32  # of a level; fewer are not worth a search of their own
MOST_CELLS = 2048  # of a node, so that a finding holds on to little memory


def worth_postponing(level: Level, nodes: list[int]) -> Mask:
    small = np.zeros(len(level), bool)
    small[nodes] = level.sizes[nodes] * level.dataset.data.shape[1] <= MOST_CELLS
    return np.asarray(small & (np.count_nonzero(small) >= FEWEST_NODES))


class Postponed:
    """Some nodes of a level, with a copy of their rows, since the caller may change the data."""

    def __init__(self, level: Level, competing: Mask, own_splits: Shape, wanted: Mask) -> None:
        level = level.only(wanted)
        per_row = {k: v[level.row] for k, v in vars(level.dataset).items() if type(v) is np.ndarray}
        dataset = replace(level.dataset, **per_row)
        self.level = replace(level, dataset=dataset, row=np.arange(len(level.row)))
        self.nodes = wanted.nonzero()[0]
        self.competing, self.own_splits = competing[self.nodes], own_splits.take(self.nodes)

    @cached_property
    def _search(self) -> AuditedSearch:
        search = Audited(self.level.dataset, rows_repeat=False).search(self.level)
        search.compare(self.competing, self.own_splits)
        return search

    def splits(self, node: int, has_best: bool) -> tuple[Split | None, Split | None]:
        """A node's own split if that is legal, and its best. `node` is as in the whole level."""
        i = int(self.nodes.searchsorted(node))
        candidates = self._search.candidates(i)
        own = candidates.find(self.own_splits.test(i))
        best = next(iter(candidates.optima()), None) if has_best else None
        candidates.check_ranking()
        return candidates.splits(own, best)
