"""The nodes whose rows are sorted together."""

from itertools import pairwise

import numpy as np

from ..model.kinds import FEW_KINDS, Kinds, Words
from ..model.levels import Level
from ..model.shape import offsets, spans
from ..spec.arrays import Ints
from .candidates import run_starts
from .table import Table

PIECE = 400  # about so many keys sort in the least time for each


class Group:
    """Some nodes of a grouped level, and all that their lanes have in common.

    The fields of a row's sort key are, from the highest: node, rank of the value, code. A code
    stands for all else that a screen needs to know of the row, and `label` and `weight` have an
    entry for each. It is the row's place in the group if the screen asks for that (`by_entry`),
    or if that is shorter than its class and its weight together.
    """

    def __init__(self, table: Table, level: Level, nodes: Ints, by_entry: bool) -> None:
        self.table, self.level, self.nodes = table, level, nodes
        self.sizes, self.totals = level.sizes.take(nodes), level.counts.total.take(nodes)
        self.starts, first = offsets(self.sizes)[:-1], level.bounds.take(nodes)
        self.entries: slice | Ints = slice(first[0], first[-1] + self.sizes[-1])
        if first[-1] - first[0] > self.starts[-1]:  # there are other nodes between them
            self.entries = spans(first, self.sizes)

        kinds, n_rows = level.kinds, int(self.starts[-1] + self.sizes[-1])
        self.weight_bits = int(self.totals.max()).bit_length()  # of the heaviest node
        self.weighted = kinds.weighted
        if by_entry or len(kinds.label) > max(n_rows, FEW_KINDS):
            code: Ints | Words = np.arange(n_rows)
            kinds = Kinds(
                kinds.n_labels,
                level.label[self.entries],
                level.weight[self.entries],
                kinds.weighted,
            )
        else:
            code = level.kind[self.entries]
        self.kinds = kinds
        self.label, self.weight, self.label_bits = kinds.label, kinds.weight, kinds.label_bits
        self.rank_shift = (len(self.label) - 1).bit_length()
        self.node_shift = self.rank_shift + table.greatest.bit_length()
        # 32 bits sort the quickest, so the nodes' numbers start again whenever those are full,
        # unless that makes the pieces too short. Beyond 64 bits, the keys are Python's integers.
        number, room = np.arange(len(nodes)), 2**32 >> self.node_shift
        if 4 * room * len(code) >= PIECE * len(number):
            number &= room - 1
        word = np.min_scalar_type(max((int(number.max()) + 1 << self.node_shift) - 1, 2**31))
        self.keys = (number.astype(word) << self.node_shift).repeat(self.sizes)
        self.keys |= code.astype(word)
        begins_piece = number == 0
        begins_piece[run_starts(self.starts // PIECE)] = True
        self._pieces = [*self.starts[begins_piece].tolist(), len(code)]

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
        return amounts.cumsum(axis=1, out=amounts)
