"""What the screens have in common."""

from collections.abc import Callable
from dataclasses import dataclass
from typing import Protocol

import numpy as np

from ..flat import Counts, offsets
from ..spec.node import Floats, Ints, Mask
from .levels import Level

U = 2.0**-53  # the largest relative error of one rounding


@dataclass(frozen=True)
class Cuts:
    """Some candidates of a level. A nominal split stands at its segment's first position."""

    segment: Ints
    lane: Ints
    position: Ints

    def __len__(self) -> int:
        return len(self.segment)

    def __getitem__(self, index: Ints | Mask | slice) -> "Cuts":
        return Cuts(self.segment[index], self.lane[index], self.position[index])

    def firsts(self) -> "Cuts":
        """The first cut of each segment, if they come segment by segment."""
        is_first = np.ones(len(self), bool)
        is_first[1:] = self.segment[1:] != self.segment[:-1]
        return self[is_first]


class Screen(Protocol):
    """A criterion in floating point. Within a node, a higher merit stands for a lower score."""

    def merits(self, lanes: slice) -> Floats:
        """The merit of the cut at each position; NaN where floating point cannot tell."""

    def slack(self, merit: Floats) -> Floats:
        """Per segment: a cut that falls more than this below `merit` has a worse exact score."""

    def gain(self, merit: Floats) -> Floats:
        """Per segment: the gain that goes with a merit, or NaN.

        Its error is less than the slack's worth, and 2 D + 16 roundings.
        """

    def surely_tied(self, cuts: Cuts, others: Cuts, slack: Floats) -> Mask:
        """For pairs of numeric cuts within `slack` of one merit: is a tie proven?"""


class NominalScreen(Screen, Protocol):
    def nominal_merits(self, children: Counts, first_child: Ints) -> Floats:
        """Per segment, the merit of the split into the children from `first_child` on."""


class ClassSums:
    """The sum over classes of f(count), on the left and the right of every cut.

    When a row crosses the cut, one class's count goes from `before` to `after`, and the left
    sum changes by f(after) - f(before). A stable sort by class lines up the rows of each
    class and node, where `after` is a running total. So the cost does not depend on the
    number of classes, and since f gives integers the sums carry no rounding.
    """

    def __init__(self, level: Level, f: Callable[[Ints], Ints]) -> None:
        self.level, self.f = level, f
        sample = level.sample
        # Turning the tally round makes its entries come in the order of that stable sort.
        labels = sample.table.labels.take(level.order[0]).astype(np.int64)
        dimensions = sample.table.K, len(level.sizes)
        groups = Counts.tally(labels, level.segment, None, *dimensions)
        totals = groups.count
        if sample.weights is not None:
            weights = sample.weights.take(level.order[0])
            totals = Counts.tally(labels, level.segment, weights, *dimensions).count
        self._group_total = totals.repeat(groups.count)
        self._weight_before = offsets(totals)[:-1].repeat(groups.count)
        terms = f(totals)
        self.whole = np.zeros(len(level.sizes), terms.dtype)  # per segment, the sum uncut
        np.add.at(self.whole, groups.label, terms)
        if sample.weights is None:  # then the steps are the same in every lane
            self._unit_steps = self._steps(np.arange(1, len(labels) + 1), 1)

    def _steps(self, running: Ints, weights: Ints | int) -> tuple[Ints, Ints]:
        after: Ints = running - self._weight_before
        rest: Ints = self._group_total - after
        return self.f(after) - self.f(after - weights), self.f(rest) - self.f(rest + weights)

    def steps(self, lanes: slice) -> tuple[Ints, Ints, Ints]:
        """How each row changes the left sum and the right sum, and its place in the lanes."""
        rows, sample = self.level.order[lanes], self.level.sample
        places = sample.table.labels.take(rows).argsort(kind="stable")
        if len(rows) > 1:
            places += np.arange(0, rows.size, rows.shape[1])[:, None]
        if sample.weights is None:
            return *self._unit_steps, places
        weights = sample.weights.take(rows.take(places))
        return *self._steps(weights.cumsum(axis=1), weights), places


def accumulate(steps: Ints, places: Ints) -> Ints:
    """Put the steps in their places, and add them up along each lane."""
    sums = np.empty(places.shape, steps.dtype)
    sums.ravel()[places] = steps
    return sums.cumsum(axis=1, out=sums)
