"""The class counts of a tree that has too many of them to keep."""

from functools import cached_property

import numpy as np

from ..exact.arrays import Ints
from ..exact.rationals import Amount, Rationals
from .counts import Counts
from .ranges import in_batches, offsets, spans

MOST_ROWS = 1 << 18  # that are tallied at once


class SummedCounts(Counts):
    """They are tallied from the rows whenever some are asked for.

    A deep tree with about as many classes as rows has rows^2 / 2 counts. Only `label` and `count`
    hold them all at once, so ask through `of` and `take`.
    """

    def __init__(self, starts: Ints, sizes: Ints, label: Ints, weight: Rationals) -> None:
        """The rows, with their labels and weights, lie so that each node's are one range."""
        self._starts = starts
        self._sizes = sizes
        self._label = label
        self._weight = weight

    def take(self, nodes: Ints) -> Counts:
        parts = [self._tally(nodes[batch]) for batch in in_batches(self._sizes[nodes], MOST_ROWS)]
        return Counts.join(parts, self.unit)

    def _tally(self, nodes: Ints) -> Counts:
        rows = spans(self._starts[nodes], self._sizes[nodes])
        node = np.arange(len(nodes)).repeat(self._sizes[nodes])
        label = self._label[rows]
        return Counts.tally(
            node, label, self._weight.wholes[rows], len(nodes), label.max(initial=0) + 1
        )

    def of(self, node: int) -> dict[int, Amount]:
        return self.take(np.array([node])).of(0)

    def _gathered(self, field: str) -> Ints:
        batches = in_batches(self._sizes, MOST_ROWS)
        return np.concatenate([getattr(self._tally(nodes), field) for nodes in batches])

    unit = cached_property(lambda self: self._weight.unit)
    first = cached_property(lambda self: offsets(self.n_classes))
    label = cached_property(lambda self: self._gathered("label"))
    count = cached_property(lambda self: self._gathered("count"))
    n_classes = cached_property(lambda self: self._gathered("n_classes"))
    total = cached_property(lambda self: self._gathered("total"))
    majority = cached_property(lambda self: self._gathered("majority"))
