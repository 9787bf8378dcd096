"""The cuts of features with missing values [missing.candidates]."""

import numpy as np

from ..model.shape import offsets, spans
from ..spec.arrays import Ints, Mask
from .candidates import MISSING_LEFT
from .cuts import Cuts
from .groups import Group
from .table import Words


class CutsWithMissing(Cuts):
    """Missing values sort last, so they go right, and a segment's last cut parts them off.

    A segment that has some comes a second time, without that cut and with them on the left. That
    takes no second sort: their sum is added to each sum on the left.

    `boundaries_only` holds there too, unless leaves have a least size. In place of the last cut,
    the one on the far side is then the unsplit node, which no cut is worse than.
    """

    def __init__(
        self, group: Group, ranks: Words, feature: Ints, boundaries_only: bool, first_only: bool
    ) -> None:
        level, least = group.level, group.level.options.min_samples_leaf
        super().__init__(group, ranks, feature, boundaries_only and least == 1, first_only)
        first, end = offsets(self.counts), self.start + level.sizes.take(self.node) - 1
        has_missing = self.ranks(self.keys.take(end)) == group.table.missing.take(self.feature)
        again = (has_missing & (self.counts > 1)).nonzero()[0]
        more, last = self.counts.take(again) - 1, self.position.take(first.take(again + 1) - 1)
        self.position = np.append(self.position, self.position.take(spans(first.take(again), more)))
        # Per segment: its last row that stays in place, and how many go to the left after it.
        self.last = np.append(end, last)
        self.moved = np.append(np.zeros_like(end), end.take(again) - last)
        self.counts = np.append(self.counts, more)
        self.start, self.node, self.feature = (
            np.append(own, own.take(again)) for own in (self.start, self.node, self.feature)
        )
        if least > 1:
            on_left = self._rows_on_left()
            self.keep((on_left >= least) & (self.spread(level.sizes) - on_left >= least))

    def _keep_legal(self, is_cut: Mask) -> None:
        """That must wait until each cut has its side for missing values."""

    def keep(self, wanted: Mask) -> Ints:
        segment = super().keep(wanted)
        self.last, self.moved = self.last.take(segment), self.moved.take(segment)
        return segment

    def lined_up(self) -> tuple[Ints, Ints, Ints]:
        """With a second copy of the lanes, in which the missing values come first."""
        again = self.moved.nonzero()[0]
        if len(again) == 0:
            return super().lined_up()
        start, last, moved = self.start.take(again), self.last.take(again), self.moved.take(again)
        turned, present = self.code.copy(), spans(start, last + 1 - start)
        turned.put(spans(start, moved), self.code.take(spans(last + 1, moved)))
        turned.put(present + moved.repeat(last + 1 - start), self.code.take(present))
        shift = (self.moved > 0) * turned.size
        position = self.position + (shift + self.moved).repeat(self.counts)
        return np.concatenate((self.code, turned)), self.start + shift, position

    def _read_left(self, running: Ints, totals: Ints | None, out: Ints | None) -> Ints:
        left, whole = (
            super()._read_left(running, totals, out),
            0 if totals is None else totals[self.node],
        )
        left += (whole - running.take(self.last)).repeat(self.counts)
        return left

    def _rows_on_left(self) -> Ints:
        return np.asarray(self.position - (self.start - 1 - self.moved).repeat(self.counts))

    def _places(self, ranks: Ints, segment: Ints) -> Ints:
        return ranks + (self.moved.take(segment) > 0) * MISSING_LEFT
