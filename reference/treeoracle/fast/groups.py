"""The nodes whose rows are sorted together."""

from itertools import pairwise

import numpy as np

from ..exact.arrays import Ints
from ..model.ranges import offsets, spans
from .candidates import run_starts
from .kinds import FEW_KINDS, Kinds, Words
from .levels import Level
from .table import Table

PIECE = 400  # about so many keys sort in the least time for each


class Group:
    """Some nodes of a level, in their order, and all that their lanes have in common.

    The fields of a row's sort key are, from the highest: node, rank of the value, code. A code
    stands for all else that a screen needs to know of the row, and is one of the `kinds`. Each row
    is a kind of its own if the screen asks for that (`by_entry`), or if that makes them fewer.
    """

    def __init__(self, table: Table, level: Level, nodes: Ints, by_entry: bool) -> None:
        self.table = table
        self.level = level
        self.nodes = nodes
        self.sizes = level.sizes.take(nodes)
        first = level.bounds.take(nodes)
        bounds = offsets(self.sizes)
        self.starts = bounds[:-1]
        n_rows = bounds.item(-1)
        self.entries: slice | Ints = slice(first.item(0), first.item(0) + n_rows)
        if nodes.item(-1) - nodes.item(0) >= len(nodes):  # there are other nodes between them
            self.entries = spans(first, self.sizes)
        self.weight_bits = int(level.counts.total.take(nodes).max()).bit_length()

        self.kinds = kinds = level.kinds
        if by_entry or len(kinds.label) > max(n_rows, FEW_KINDS):
            label = level.label[self.entries]
            weight = level.weight[self.entries]
            self.kinds = Kinds(kinds.n_labels, label, weight, kinds.weighted)
        self.rank_shift = (len(self.kinds.label) - 1).bit_length()
        self.node_shift = self.rank_shift + table.greatest.bit_length()
        # 32 bits sort the quickest, so the nodes' numbers start again whenever those are full,
        # unless that makes the pieces too short. Beyond 64 bits, the keys are Python's integers.
        number = np.arange(len(nodes))
        room = 2**32 >> self.node_shift
        greatest = len(nodes) - 1
        if starts_again := room < len(nodes) <= 4 * room * n_rows / PIECE:
            number = number & room - 1
            greatest = room - 1
        word = np.min_scalar_type(max((greatest + 1 << self.node_shift) - 1, 2**31))
        self.keys = (number.astype(word) << self.node_shift).repeat(self.sizes)
        code = level.kind[self.entries] if self.kinds is kinds else np.arange(n_rows)
        self.keys |= code.astype(word)
        piece = self.starts // PIECE
        if starts_again:
            piece += np.arange(len(nodes)) // room
        self._pieces = [*self.starts.take(run_starts(piece)).tolist(), n_rows]

    def sorted_keys(self, ranks: Words) -> Words:
        """Those of some lanes. The nodes are in order already, so a few are sorted at a time."""
        keys: Words = np.left_shift(ranks, self.rank_shift, dtype=self.keys.dtype)
        keys |= self.keys
        for start, stop in pairwise(self._pieces):
            keys[:, start:stop].sort()
        return keys

    def running(self, amounts: Ints, totals: Ints | None) -> Ints:
        """The running sums of an amount per row of some lanes, which is used up.

        `totals` has the sum of each node, unless that is 0. With it the sums start
        afresh in each node, and so cannot overflow.
        """
        if totals is not None and len(self.sizes) > 1:
            amounts[:, self.starts[1:]] -= totals[:-1]
        return np.add.accumulate(amounts, axis=1, out=amounts)
