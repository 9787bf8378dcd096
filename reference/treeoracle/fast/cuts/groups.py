"""The nodes whose rows are sorted together."""

from itertools import pairwise

import numpy as np

from ...exact.arrays import Ints
from ...model.ranges import offsets
from ..rows.arrays import Words, places_within, run_lengths, run_starts
from ..rows.kinds import FEW_KINDS, Kinds
from ..rows.levels import Level

PIECE = 400  # about so many keys sort in the least time for each


class Group:
    """Some nodes of a level, in their order, and all that their lanes have in common.

    The fields of a row's sort key are, from the highest: node, rank of the value, code. A *code*
    stands for all else that a screen needs to know of the row, and is one of the `kinds`. Each row
    is a kind of its own if the screen asks for that (`by_entry`), or if that makes them fewer.
    """

    def __init__(self, level: Level, nodes: Ints, by_entry: bool) -> None:
        self.level = level
        self.nodes = nodes
        self.sizes = level.sizes[nodes]
        self.starts = offsets(self.sizes)[:-1]
        self.weight_bits = int(level.counts.total[nodes].max()).bit_length()
        n_rows = int(self.sizes.sum())
        self.entries: slice | Ints = slice(level.bounds[nodes[0]], level.bounds[nodes[-1] + 1])
        if nodes[-1] - nodes[0] >= len(nodes):  # there are other nodes between them
            self.entries = level.entries_of(nodes)

        self.kinds = level.kinds
        code = level.kind[self.entries]
        if by_entry or len(self.kinds.label) > max(n_rows, FEW_KINDS):
            label = level.label[self.entries]
            weight = level.weight[self.entries]
            self.kinds = Kinds(level.n_labels, label, weight, self.kinds.weighted)
            code = np.arange(n_rows, dtype=np.uint32)
        self.rank_shift = (len(self.kinds.label) - 1).bit_length()
        self.node_shift = self.rank_shift + level.table.greatest.bit_length()

        # The nodes are in order already, so they are sorted a piece at a time, and need numbers
        # only within a piece. Then 32 bits, which sort the quickest, are often enough. Beyond 64,
        # the keys are Python's integers.
        firsts = run_starts(self.starts // PIECE)
        self._pieces = [*self.starts[firsts].tolist(), n_rows]
        number = places_within(run_lengths(firsts, len(nodes)))
        word = np.min_scalar_type(max((int(number.max()) + 1 << self.node_shift) - 1, 2**31))
        self._keys = (number.astype(word) << self.node_shift).repeat(self.sizes)
        self._keys |= code.astype(word)

    def sorted_keys(self, ranks: Words) -> Words:
        """Those of some lanes."""
        keys: Words = np.left_shift(ranks, self.rank_shift, dtype=self._keys.dtype)
        keys |= self._keys
        for start, stop in pairwise(self._pieces):
            keys[:, start:stop].sort()
        return keys

    def running(self, amounts: Ints, totals: Ints | None) -> Ints:
        """The running sums of an amount per row of some lanes, which is used up.

        `totals` has the sum of each node, unless that is 0. With it the sums start afresh in each
        node, and so cannot overflow.
        """
        if totals is not None:
            amounts[:, self.starts[1:]] -= totals[:-1]
        return np.add.accumulate(amounts, axis=1, out=amounts)
