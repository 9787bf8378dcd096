"""The cuts of features with missing values [missing.candidates]."""

import numpy as np

from ...exact.arrays import Ints, Mask
from ...model.ranges import offsets, spans
from ..candidates.candidates import MISSING_LEFT
from .cuts import Cuts
from .lanes import Lanes, Places


class CutsWithMissing(Cuts):
    """Missing values sort last, so they go right, and a segment's last cut parts them off.

    A segment that has some comes a second time, *turned*: without that cut, and with them on the
    left. That takes no second sort, since their sum is added to each sum on the left. So the lanes
    must have left out no cut for having too few rows on one side.

    What `SortedLanes` skips cannot win there either, unless leaves have a least size. In place of
    the last cut, the one on the far side is then the unsplit node, which no cut is worse than.
    """

    def __init__(self, lanes: Lanes) -> None:
        super().__init__(lanes)
        first = offsets(self.counts)
        last = self.position[first[1:] - 1]
        has_missing = lanes.ranks_around(last)[1] == self.level.table.missing[self.feature]
        again = np.flatnonzero(has_missing & (self.counts > 1))
        more = self.counts[again] - 1
        position = np.append(self.position, self.position.take(spans(first[again], more)))
        counts = np.append(self.counts, more)
        segment = np.append(np.arange(len(last)), again)
        # Per segment:
        self._last = last[segment]  # the position of its last cut
        self._turned = np.arange(len(segment)) >= len(last)
        self._move_to(
            Places(position, self.start[segment], counts, self.node[segment], self.feature[segment])
        )

    def keep(self, wanted: Mask) -> Ints:
        left = super().keep(wanted)
        self._last = self._last[left]
        self._turned = self._turned[left]
        return left

    def _n_turned(self) -> Ints:
        """Per segment, how many missing values go left."""
        lasts = self.places._replace(position=self._last, counts=np.ones_like(self._last))
        return (self.level.sizes[self.node] - self.lanes.rows_on_left(lasts)) * self._turned

    def lined_up(self) -> tuple[Ints, Ints, Ints]:
        """With a second copy of the lanes, in which the missing values come first."""
        if not self._turned.any():
            return super().lined_up()
        code = self.rows.code
        n_turned = self._n_turned()
        start = self.start[self._turned]
        n_present = self._last[self._turned] + 1 - start
        n_missing = n_turned[self._turned]
        second = code.copy()
        second.put(spans(start, n_missing), code.take(spans(start + n_present, n_missing)))
        second.put(spans(start + n_missing, n_present), code.take(spans(start, n_present)))
        shift = self._turned * second.size
        position = self.position + (shift + n_turned).repeat(self.counts)
        return np.concatenate((code, second)), self.start + shift, position

    def _read_left(self, running: Ints, totals: Ints | None, out: Ints | None) -> Ints:
        left = super()._read_left(running, totals, out)
        whole = 0 if totals is None else totals[self.node]
        left += ((whole - running.take(self._last)) * self._turned).repeat(self.counts)
        return left

    def _rows_on_left(self) -> Ints:
        return super()._rows_on_left() + self._n_turned().repeat(self.counts)

    def _in_tie_order(self, ranks: Ints, segment: Ints) -> Ints:
        return ranks + self._turned[segment] * MISSING_LEFT
