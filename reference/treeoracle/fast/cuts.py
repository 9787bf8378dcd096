"""The thresholds of many nodes and features, with the sums on either side of each."""

from collections.abc import Iterator
from functools import cached_property

import numpy as np
from numpy.typing import NDArray

from ..exact.arrays import Floats, Ints, Mask
from ..model.ranges import offsets
from .candidates import Candidates
from .children import Children, Number
from .groups import Group
from .lanes import Lanes, Places, SortedLanes
from .packing import Packing


class Cuts:
    """Those of some lanes. Sums come as (2, cuts): on the left, and on the right."""

    def __init__(self, lanes: Lanes) -> None:
        self.lanes = lanes
        self.level = lanes.level
        self._second: Ints | None = None  # as `Candidates.second`, once it is known
        self._move_to(lanes.places)

    def _move_to(self, places: Places) -> None:
        self.places = places
        self.position = places.position
        self.start = places.start
        self.counts = places.counts
        self.node = places.node
        self.feature = places.feature

    def keep(self, wanted: Mask) -> Ints:
        """Drop the other cuts, before `weights` is asked for. Returns the segments left."""
        chosen = wanted.nonzero()[0]
        counts = np.diff(chosen.searchsorted(offsets(self.counts)))
        segment = counts.nonzero()[0]
        fields = self.start, counts, self.node, self.feature
        self._move_to(Places(self.position.take(chosen), *(own.take(segment) for own in fields)))
        return segment

    def keep_legal(self) -> None:
        """[split.min_samples_leaf]."""
        if (least := self.level.options.min_samples_leaf) > 1:
            on_left = self._rows_on_left()
            self.keep((on_left >= least) & (self.spread(self.level.sizes) - on_left >= least))

    def __len__(self) -> int:
        return len(self.position)

    @property
    def rows(self) -> SortedLanes:
        """The lanes, for a screen that needs each row, and so has no runs."""
        assert isinstance(self.lanes, SortedLanes)
        return self.lanes

    @property
    def group(self) -> Group:
        return self.rows.group

    def lined_up(self) -> tuple[Ints, Ints, Ints]:
        """The codes, `start` and `position`, such that each cut has just its left rows before."""
        return self.rows.code, self.start, self.position

    def spread(self, values: NDArray[Number]) -> NDArray[Number]:
        """From a value per node of the level to one per cut."""
        return values.take(self.node).repeat(self.counts)

    def left_sums(
        self, amounts: Ints | None, totals: Ints | None = None, out: Ints | None = None
    ) -> Ints:
        """The amounts and totals are as for `Lanes.running`."""
        running = self.lanes.running(amounts, totals)
        return self._read_left(running, totals, out)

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
        if (weights := self.lanes.weights) is not None:
            return self.sums(weights, totals)
        sums = np.empty((2, len(self)), np.int64)
        sums[0] = self._rows_on_left()
        np.subtract(self.spread(totals), sums[0], out=sums[1])
        return sums

    def weight_products(self) -> Floats:
        left, right = self.weights
        return np.asarray(
            left * right if self.lanes.weight_bits < 32 else left * right.astype(float), np.float64
        )

    def class_weights(self) -> Iterator[Ints]:
        """Those of each class in turn. `weights` is their sum, once all have been given."""
        lanes = self.lanes
        K = self.level.n_labels
        fields = Packing(K, lanes.weight_bits).unpack(self.sums(*word) for word in lanes.words())
        self.weights = np.zeros((2, len(self)), np.int64)
        for sums in fields:
            self.weights += sums
            yield sums

    def two_classes(self) -> tuple[Ints, Ints]:
        """`weights`, and the second class's part of them."""
        lanes = self.lanes
        if isinstance(lanes, SortedLanes) and lanes.group.kinds.label_bits == 1:
            second = self.sums(None, self.level.class_weights[1])  # the code counts it
        else:
            words = (self.sums(*word) for word in lanes.words())
            self.weights, second = Packing(2, lanes.weight_bits).unpack(words)
            self.weights += second
        self._second = second[0]
        return self.weights, second

    def children(self) -> Children:
        """The codes must be places in the group."""
        code, start, position = self.lined_up()
        sizes = self.level.sizes.take(self.node)
        line = np.arange(len(start)).repeat(2 * self.counts)
        starts = start.take(line)
        stops = (start + sizes).take(line)
        starts[1::2] = stops[::2] = position + 1
        entries = np.r_[self.group.entries].take(code.ravel())
        first = np.arange(0, len(line) + 1, 2)
        return Children(entries, start, sizes, line, starts, stops, first)

    def values(self, ranks: Ints, feature: Ints) -> Floats:
        values: Floats = self.lanes.table.values.take(ranks + feature * self.lanes.table.n)
        return values

    def candidates(self, merit: Floats, chosen: Ints) -> Candidates:
        segment = np.arange(len(self.counts)).repeat(self.counts).take(chosen)
        node = self.node.take(segment)
        feature = self.feature.take(segment)
        ranks = self.lanes.ranks_around(self.position.take(chosen))
        below, above = self.values(ranks, feature)
        place = self._in_tie_order(ranks[0], segment)
        nl = self.weights[0].take(chosen)
        second = nl if self._second is None else self._second.take(chosen)
        return Candidates(node, feature, place, below, above, nl, second, merit.take(chosen))

    def _in_tie_order(self, ranks: Ints, segment: Ints) -> Ints:
        """As `Candidates.place`."""
        return ranks
