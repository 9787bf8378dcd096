"""Nodes that fail whatever they score. Their scores only word a finding, so those can wait."""

from dataclasses import replace
from functools import cached_property

import numpy as np

from ..exact.arrays import Mask
from ..model.dataset import Dataset
from ..model.levels import Level
from ..spec.splits import Split
from .audited import Audited, AuditedSearch
from .tracing import Traces

FEWEST_NODES = 32  # of a level; fewer are not worth a search of their own
MOST_CELLS = 2048  # of a node, so that a finding holds on to little memory
TOGETHER = 128  # nodes that are scored when one of them is asked for

Splits = tuple[Split | None, Split | None]


def worth_postponing(level: Level, nodes: list[int]) -> Mask:
    small = np.zeros(len(level), bool)
    small[nodes] = level.sizes[nodes] * level.dataset.data.shape[1] <= MOST_CELLS
    return np.asarray(small & (np.count_nonzero(small) >= FEWEST_NODES))


class Postponed:
    """Some nodes of a level, with a copy of their rows, since the caller may change the data."""

    def __init__(self, traces: Traces, competing: Mask, wanted: Mask) -> None:
        level, own_splits = traces.level.only(wanted), traces.own_splits
        self.copies = None if traces.copies is None else traces.copies[wanted[traces.level.node]]
        self._scored: dict[int, Splits] = {}
        whole, rows = level.dataset, level.row
        targets, factors = (None if a is None else a[rows] for a in (whole.targets, whole.factors))
        per_row = whole.data[rows], whole.labels[rows], whole.weights[rows]
        dataset = Dataset(*per_row, whole.schema, targets, factors)
        self.level = replace(level, dataset=dataset, row=np.arange(len(level.row)))
        self.nodes = wanted.nonzero()[0]
        self.competing, self.own_splits = competing[self.nodes], own_splits.take(self.nodes)

    @cached_property
    def _search(self) -> AuditedSearch:
        search = Audited(self.level.dataset, rows_repeat=False).search(self.level)
        search.compare(self.competing, self.own_splits)
        return search

    def splits(self, node: int, has_best: bool) -> Splits:
        """A node's own split if that is legal, and its best. `node` is as in the whole level."""
        if (i := int(self.nodes.searchsorted(node))) not in self._scored:
            self._score(np.arange(len(self.nodes)) // TOGETHER == i // TOGETHER)
        own, best = self._scored[i]
        return own, best if has_best else None

    def _score(self, wanted: Mask) -> None:
        nodes = wanted.nonzero()[0].tolist()
        for i, candidates in zip(nodes, self._search.of_nodes(wanted), strict=True):
            candidates.copies = None if self.copies is None else self.copies[self.level.entries(i)]
            own = candidates.find(self.own_splits.test(i))
            best = next(iter(candidates.optima()), None)
            candidates.check_ranking()
            self._scored[i] = candidates.splits(own, best)
