"""The probes: a row for each leaf, and for each split the rows on which it may go wrong.

A row is built on the way down a tree. Each split narrows the values that its feature may still
take, and the row moves to the nearest of them. So every feature but the one that is being probed
has a plain value wherever the tree allows one, and a difference points at one split.
"""

from bisect import bisect_right
from collections.abc import Iterable, Iterator, Sequence
from enum import IntEnum
from itertools import islice, zip_longest
from operator import itemgetter
from typing import NamedTuple

import numpy as np

from ...exact.arrays import Floats, Ints
from ...formats.columns import Cells
from ...model.shape import Kind, Shape
from .axes import Axis, bits, lowest
from .sides import Side

CELLS_AT_ONCE = 2**22
MOST_DRAWS = 2048
MOST_PAIRS = 256  # of leaves, that are tried for one probe

Row = tuple[int, ...]  # each value's place on its axis


class Aim(IntEnum):
    """What a row is meant to try."""

    LEAF = 0
    THRESHOLD = 1
    CATEGORY = 2
    MISSING = 3
    GIVEN = 4  # it is one of the caller's


class Batch(NamedTuple):
    rows: Cells
    aims: Ints


class Region(NamedTuple):
    """The rows that some splits let through."""

    row: Row  # one of them
    allowed: dict[int, int]  # for each feature that is narrowed, the set of its values


class Prober:
    """Builds the probes of one side, and counts the leaves that they reach."""

    def __init__(self, side: Side, axes: Sequence[Axis], origins: Sequence[Row] = ()) -> None:
        """`origins` has a row for each score, to which its trees' probes keep close. Else, to 0."""
        self.side = side
        self.axes = axes
        self.origins = origins or [tuple(own.nearest(own.everything, own.zero) for own in axes)]
        self.seen = [side.seen(j, axis.values) for j, axis in enumerate(axes) if side.members]
        self.gaps = [bits(np.isnan(seen)) for seen in self.seen]  # what it takes for missing
        self.numbers = [[x for x in axis.values.tolist() if x == x] for axis in axes]
        self.n_reached = 0

    def of_trees(self) -> Iterator[Iterator[tuple[Row, Aim]]]:
        for shape, (_, values, score) in zip(self.side.routes, self.side.members, strict=True):
            yield TreeProber(self, shape, values).probes(self.origins[score % len(self.origins)])


def undecided_rows(side: Side, axes: Sequence[Axis]) -> list[Row]:
    """For each class, that of some random plain rows whose probability is nearest to 1/2.

    Near 0 or 1 a probability hardly moves with its score, so a wrong leaf would not show there.
    """
    generator = np.random.default_rng(0)
    n = min(MOST_DRAWS, CELLS_AT_ONCE // len(axes))
    draws = [generator.integers(len(axis.values), size=n).tolist() for axis in axes]
    places = [
        [own.nearest(own.everything, i) for i in d] for own, d in zip(axes, draws, strict=True)
    ]
    doubt = abs(side.ask(_cells(axes, places)).numbers - 0.5)
    return [tuple(own[i] for own in places) for i in doubt.argmin(axis=0)]


def _cells(axes: Sequence[Axis], places: Iterable[Sequence[int]]) -> Cells:
    """Rows of values, from columns of places."""
    return np.column_stack([axis.values.take(own) for axis, own in zip(axes, places, strict=True)])


class TreeProber:
    def __init__(self, prober: Prober, shape: Shape, values: Floats) -> None:
        self.prober = prober
        self.shape = shape
        self.feature = shape.feature.tolist()
        self.children = [shape.children(node) for node in range(len(shape))]
        self.values = values.tolist()
        leaves = values[shape.is_leaf]
        self.are_leaves_distinct = len(np.unique(leaves, axis=0)) == len(leaves)

    def probes(self, origin: Row) -> Iterator[tuple[Row, Aim]]:
        for node, region in self._below(0, Region(origin, {})):
            if self.children[node]:
                for place, aim in self._delicate(node, region):
                    yield self._telling(node, region, place), aim
            else:
                self.prober.n_reached += 1
                yield region.row, Aim.LEAF

    def _allowed(self, node: int, region: Region) -> int:
        j = self.feature[node]
        return region.allowed.get(j, self.prober.axes[j].everything)

    def _narrowed(self, node: int, region: Region, members: int) -> Region:
        """The part of a region in which the split's feature has one of these values."""
        j = self.feature[node]
        row = region.row
        if not members >> row[j] & 1:
            row = (*row[:j], self.prober.axes[j].nearest(members, row[j]), *row[j + 1 :])
        return Region(row, {**region.allowed, j: members})

    def _branches(self, node: int, region: Region) -> list[int]:
        """For each child of a split, the values with which a row of the region goes there."""
        shape = self.shape
        j = self.feature[node]
        allowed = self._allowed(node, region)
        if shape.kind.item(node) != Kind.AT_MOST.value:
            seen = self.prober.seen[j]
            edges = shape.follow(np.full(len(seen), node), seen)
            return [allowed & bits(edges == edge) for edge in range(*shape.first[node : node + 2])]
        gaps = self.prober.gaps[j]
        left = (1 << bisect_right(self.prober.numbers[j], shape.threshold.item(node))) - 1
        left = left | gaps if shape.sends_missing_left.item(node) else left & ~gaps
        return [allowed & left, allowed & ~left]

    def _below(self, node: int, region: Region) -> Iterator[tuple[int, Region]]:
        """Each node from here down that a row of the region can reach, with those rows."""
        waiting = [(node, region)]
        while waiting:
            node, region = waiting.pop()
            yield node, region
            if children := self.children[node]:
                for child, members in zip(children, self._branches(node, region), strict=True):
                    if members:
                        waiting.append((child, self._narrowed(node, region, members)))

    def _delicate(self, node: int, region: Region) -> Iterator[tuple[int, Aim]]:
        """The last value on the left, the first on the right and the missing; or every category."""
        members = self._allowed(node, region)
        aim = Aim.CATEGORY
        if self.shape.kind.item(node) == Kind.AT_MOST.value:
            gaps = self.prober.gaps[self.feature[node]]
            left, right = (own & ~gaps for own in self._branches(node, region))
            if left:
                yield left.bit_length() - 1, Aim.THRESHOLD
            if right:
                yield lowest(right), Aim.THRESHOLD
            members &= gaps
            aim = Aim.MISSING
        while members:
            yield lowest(members), aim
            members &= members - 1

    def _telling(self, node: int, region: Region, place: int) -> Row:
        """A row with that value, whose answer would change if it took the wrong branch here.

        Any row will do if no two leaves agree. But in a classifier's tree many do, and the same
        class often lies on both sides of a split, unless the other features are chosen with care.
        """
        region = self._narrowed(node, region, 1 << place)
        if self.are_leaves_distinct:
            return region.row
        left, right, *_ = self.children[node]
        pairs = (
            (self.values[one] != self.values[other], both.row)
            for one, part in self._leaves(left, region)
            for other, both in self._leaves(right, part)
        )
        return next((row for differ, row in islice(pairs, MOST_PAIRS) if differ), region.row)

    def _leaves(self, node: int, region: Region) -> Iterator[tuple[int, Region]]:
        return (found for found in self._below(node, region) if not self.children[found[0]])


def batches(probers: Sequence[Prober], given: Cells | None) -> Iterator[Batch]:
    """The probes of all sides, and then the caller's rows, in parts that fit in memory.

    The sides' trees take turns, since an honest export's probes mostly repeat those of its source.
    """
    axes = probers[0].axes
    most = max(CELLS_AT_ONCE // len(axes), 1)
    turns = zip_longest(*(prober.of_trees() for prober in probers), fillvalue=())
    probes = (probe for turn in turns for tree in turn for probe in tree)
    while part := [*islice(probes, most)]:
        aims = dict(sorted(part, key=itemgetter(1), reverse=True))  # a row keeps its least aim
        yield Batch(_cells(axes, np.array([*aims]).T), np.array([*aims.values()]))
    if given is not None:
        admitted = [axis.admits(own) for axis, own in zip(axes, given.T, strict=True)]
        given = given[np.all(admitted, axis=0)]
        for start in range(0, len(given), most):
            rows = given[start : start + most]
            yield Batch(rows, np.full(len(rows), Aim.GIVEN))
