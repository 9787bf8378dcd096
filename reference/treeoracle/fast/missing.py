"""The cuts of features with missing values [missing.candidates]."""

import numpy as np

from ..exact.arrays import Ints, Mask
from ..model.ranges import offsets, spans
from .candidates import MISSING_LEFT
from .cuts import Cuts
from .lanes import Lanes, Places


class CutsWithMissing(Cuts):
    """Missing values sort last, so they go right, and a segment's last cut parts them off.

    A segment that has some comes a second time, without that cut and with them on the left. That
    takes no second sort: their sum is added to each sum on the left. So the lanes must have left
    out no cut for having too few rows on one side.

    `boundaries_only` holds there too, unless leaves have a least size. In place of the last cut,
    the one on the far side is then the unsplit node, which no cut is worse than.
    """

    def __init__(self, lanes: Lanes) -> None:
        super().__init__(lanes)
        first = offsets(self.counts)
        last = self.position.take(first[1:] - 1)
        has_missing = lanes.ranks_around(last)[1] == lanes.table.missing.take(self.feature)
        again = (has_missing & (self.counts > 1)).nonzero()[0]
        more = self.counts.take(again) - 1
        segment = np.append(np.arange(len(last)), again)
        position = np.append(self.position, self.position.take(spans(first.take(again), more)))
        # Per segment: the position of its last cut, and whether all beyond that goes left.
        self.last = last.take(segment)
        self.turned = np.arange(len(segment)) >= len(last)
        start, node, feature = (own.take(segment) for own in (self.start, self.node, self.feature))
        self._move_to(Places(position, start, np.append(self.counts, more), node, feature))

    def keep(self, wanted: Mask) -> Ints:
        segment = super().keep(wanted)
        self.last = self.last.take(segment)
        self.turned = self.turned.take(segment)
        return segment

    def _n_turned(self) -> Ints:
        """Per segment, how many missing values go left."""
        lasts = Places(self.last, self.start, np.ones_like(self.last), self.node, self.feature)
        present = self.lanes.rows_on_left(lasts)
        return np.asarray((self.level.sizes.take(self.node) - present) * self.turned)

    def lined_up(self) -> tuple[Ints, Ints, Ints]:
        """With a second copy of the lanes, in which the missing values come first."""
        again = self.turned.nonzero()[0]
        code = self.rows.code
        n_turned = self._n_turned()
        if len(again) == 0:
            return super().lined_up()
        start = self.start.take(again)
        last = self.last.take(again)
        moved = n_turned.take(again)
        second = code.copy()
        present = spans(start, last + 1 - start)
        second.put(spans(start, moved), code.take(spans(last + 1, moved)))
        second.put(present + moved.repeat(last + 1 - start), code.take(present))
        shift = self.turned * second.size
        position = self.position + (shift + n_turned).repeat(self.counts)
        return np.concatenate((code, second)), self.start + shift, position

    def _read_left(self, running: Ints, totals: Ints | None, out: Ints | None) -> Ints:
        left = super()._read_left(running, totals, out)
        whole = 0 if totals is None else totals.take(self.node)
        left += ((whole - running.take(self.last)) * self.turned).repeat(self.counts)
        return left

    def _rows_on_left(self) -> Ints:
        return np.asarray(super()._rows_on_left() + self._n_turned().repeat(self.counts))

    def _in_tie_order(self, ranks: Ints, segment: Ints) -> Ints:
        return ranks + self.turned.take(segment) * MISSING_LEFT
