"""The thresholds of many nodes and features, with the sums on either side of each."""

from collections.abc import Iterator
from functools import cached_property

import numpy as np
from numpy.typing import NDArray

from ...exact.arrays import Floats, Ints, Mask
from ...model.ranges import offsets
from ..candidates.candidates import Candidates
from ..candidates.children import Children
from ..rows.arrays import Number, owners
from .groups import Group
from .lanes import Lanes, Places, SortedLanes
from .packing import Packing


class Cuts:
    """Those of some lanes. Sums come as (2, cuts): on the left, and on the right."""

    def __init__(self, lanes: Lanes) -> None:
        self.lanes = lanes
        self.level = lanes.level
        self._move_to(lanes.places)

    def _move_to(self, places: Places) -> None:
        self.places = places
        self.position, self.start, self.counts, self.node, self.feature = places

    def __len__(self) -> int:
        return len(self.position)

    def keep(self, wanted: Mask) -> Ints:
        """Drop the other cuts, before `weights` is asked for. Returns the segments left."""
        chosen = np.flatnonzero(wanted)
        counts = np.diff(chosen.searchsorted(offsets(self.counts)))
        left = np.flatnonzero(counts)
        per_segment = self.start[left], counts[left], self.node[left], self.feature[left]
        self._move_to(Places(self.position.take(chosen), *per_segment))
        return left

    def keep_legal(self) -> None:
        """[split.min_samples_leaf]."""
        least = self.level.options.min_samples_leaf
        if least > 1:
            on_left = self._rows_on_left()
            self.keep((on_left >= least) & (self.spread(self.level.sizes) - on_left >= least))

    def candidates(self, merit: Floats, chosen: Ints) -> Candidates:
        """Some of the cuts, given the merits of all."""
        segment = self.counts.cumsum().searchsorted(chosen, "right")
        feature = self.feature[segment]
        ranks = self.lanes.ranks_around(self.position[chosen])
        below, above = self.level.table.values(ranks, feature)
        place = self._in_tie_order(ranks[0], segment)
        nl = self.weights[0][chosen]
        node = self.node[segment]
        return Candidates(node, feature, place, below, above, nl, merit[chosen])

    def _in_tie_order(self, ranks: Ints, segment: Ints) -> Ints:
        """As `Candidates.place`."""
        return ranks

    # Sums

    def spread(self, values: NDArray[Number]) -> NDArray[Number]:
        """From a value per node of the level to one per cut."""
        return values.take(self.node).repeat(self.counts)

    def left_sums(
        self, amounts: Ints | None, totals: Ints | None = None, out: Ints | None = None
    ) -> Ints:
        """The amounts and totals are as for `Lanes.running`."""
        return self._read_left(self.lanes.running(amounts, totals), totals, out)

    def _read_left(self, running: Ints, totals: Ints | None, out: Ints | None) -> Ints:
        return running.take(self.position, out=out, mode="wrap")  # the default mode would copy

    def sums(self, amounts: Ints | None, totals: Ints) -> Ints:
        sums = np.empty((2, len(self)), np.int64)
        np.subtract(self.spread(totals), self.left_sums(amounts, totals, sums[0]), out=sums[1])
        return sums

    def _rows_on_left(self) -> Ints:
        return self.lanes.rows_on_left(self.places)

    @cached_property
    def weights(self) -> Ints:
        totals = self.level.counts.total
        if self.lanes.weights is not None:
            return self.sums(self.lanes.weights, totals)
        weights = np.empty((2, len(self)), np.int64)
        weights[0] = self._rows_on_left()
        np.subtract(self.spread(totals), weights[0], out=weights[1])
        return weights

    def _fields(self) -> Iterator[Ints]:
        words = (self.sums(*word) for word in self.lanes.words())
        return Packing(self.level.n_labels, self.lanes.weight_bits).unpack(words)

    def class_weights(self) -> Iterator[Ints]:
        """Those of each class in turn. `weights` is their sum, once all have been given."""
        self.weights = np.zeros((2, len(self)), np.int64)
        for sums in self._fields():
            self.weights += sums
            yield sums

    def two_classes(self) -> tuple[Ints, Ints]:
        """`weights`, and the second class's part of them."""
        if isinstance(self.lanes, SortedLanes) and self.group.kinds.label_bits == 1:
            second = self.sums(None, self.level.class_weights[1])  # the code is the class
        else:
            self.weights, second = self._fields()
            self.weights += second
        return self.weights, second

    # For a screen that needs each row, and so has no runs

    @property
    def rows(self) -> SortedLanes:
        assert isinstance(self.lanes, SortedLanes)
        return self.lanes

    @property
    def group(self) -> Group:
        return self.rows.group

    def lined_up(self) -> tuple[Ints, Ints, Ints]:
        """The codes, `start` and `position`, such that each cut has just its left rows before."""
        return self.rows.code, self.start, self.position

    def children(self) -> Children:
        """The codes must be places in the group."""
        code, start, position = self.lined_up()
        entries = np.r_[self.group.entries].take(code.ravel())
        sizes = self.level.sizes[self.node]
        return Children.around(entries, start, sizes, owners(self.counts), position + 1)
