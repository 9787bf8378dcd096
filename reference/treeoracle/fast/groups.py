"""The nodes whose rows are sorted together."""

import numpy as np

from ..model.levels import Level
from ..spec.arrays import Ints
from .table import Table


class Group:
    """Some neighbouring nodes of a grouped level, and all that their lanes have in common.

    The fields of a row's sort key are, from the highest: node, rank of the value, code. A code
    stands for all else that a screen needs to know of the row, and `label` and `weight` have an
    entry for each. It is the row's place in the group if the screen asks for that (`by_entry`),
    or if that is shorter than its class and its weight together.
    """

    def __init__(self, table: Table, level: Level, start: int, stop: int, by_entry: bool) -> None:
        self.table, self.level, self.nodes = table, level, slice(start, stop)
        self.entries = slice(level.bounds[start], level.bounds[stop])
        self.starts = level.bounds[start:stop] - level.bounds[start]
        self.sizes, self.totals = level.sizes[start:stop], level.counts.total[start:stop]

        label, weight = level.label[self.entries], level.weight[self.entries]
        self.weight_bits = int(self.totals.max()).bit_length()  # of the heaviest node
        self.weighted = (heaviest := int(weight.max())) > 1
        shift = heaviest.bit_length() if self.weighted else 0
        n_codes = level.n_labels << shift
        self.label_bits = 0  # those of a key that hold the class, if any do
        if by_entry or n_codes > max(len(weight), 256):
            code, self.label, self.weight = np.arange(len(weight)), label, weight
        else:
            code = label << shift | weight if self.weighted else label
            self.label_bits = (1 << (n_codes - 1).bit_length()) - (1 << shift)
            self.label = np.arange(n_codes) >> shift
            self.weight = np.arange(n_codes) % 2**shift + (not self.weighted)
        self.rank_shift = (len(self.label) - 1).bit_length()
        self.node_shift = self.rank_shift + table.greatest.bit_length()
        # 32 bits sort the quickest. Beyond 64, the keys are Python's integers.
        word = np.min_scalar_type(max((stop - start) << self.node_shift, 2**31))
        self.keys = (np.arange(stop - start, dtype=word) << self.node_shift).repeat(self.sizes)
        self.keys |= code.astype(word)

    def running(self, amounts: Ints, totals: Ints | None) -> Ints:
        """The running sums of an amount per row of some lanes, which is used up.

        `totals` has the sum of each node, unless that is 0. With it the sums start
        afresh in each node, and so cannot overflow.
        """
        if totals is not None and len(self.sizes) > 1:
            amounts[:, self.starts[1:]] -= totals[:-1]
        return amounts.cumsum(axis=1, out=amounts)
