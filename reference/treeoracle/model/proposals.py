"""What a search says of the candidates in some nodes. `fast` proposes these to the judge."""

from collections.abc import Mapping
from dataclasses import dataclass, field
from enum import IntEnum

from ..exact.arrays import Floats, Ints, Mask
from ..spec.splits import OneOf


class Standing(IntEnum):
    """How the best candidate of one feature compares with a node's own split, exactly.

    A node that has no legal split of its own stands for staying a leaf. There a feature is BETTER
    if it gains enough [stop.min_gain], and WORSE if it does not.
    """

    ABSENT = 0  # the feature has no legal candidate, or does not compete
    WORSE = 1
    TIED = 2
    BETTER = 3


@dataclass(frozen=True)
class Comparison:
    """Each node's own split against its rivals."""

    standing: Ints  # (nodes, D)
    is_first: Mask  # it is legal, and the first of the best candidates of its own feature
    gains_enough: Mask  # it is legal, and its gain passes [stop.min_gain]


@dataclass(frozen=True)
class Ranking:
    """The candidates of one node that leave enough rows, in the order in which they compete.

    A threshold lies between the neighbouring values `below` and `above`, which is infinite where
    the cut parts the present from the missing. For a nominal feature those two mean nothing.
    """

    feature: Ints
    below: Floats
    above: Floats
    # Higher is better. NaN where floating point cannot tell; only such a one may prove illegal.
    merit: Floats
    slack: float  # a candidate whose merit is more than this below another's has a worse score
    missing_left: Mask | None = None  # None if that holds for no candidate
    subsets: Mapping[int, OneOf] = field(default_factory=dict)  # by index
