"""What the rows give the nodes of one of the subject's trees."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field
from typing import NamedTuple

import numpy as np

from ...exact.arrays import Floats, Ints
from ...model.tree import Tree
from ..rulings import Ruling

LARGEST = float(np.finfo(np.float64).max)  # a range that ends here lets no infinity pass


class Range(NamedTuple):
    """For each node, the least and the most that may be stated."""

    low: Floats
    high: Floats
    ruling: Ruling | None = None  # on a number that needs this range, unless it simply passes


class Due(NamedTuple):
    """One number that each node may state."""

    true: Floats
    ranges: Sequence[Range]  # from the narrowest on. A number outside all of them is wrong
    rule: str
    kind: str

    def of(self, nodes: slice) -> "Due":
        ranges = [Range(low[nodes], high[nodes], ruling) for low, high, ruling in self.ranges]
        return self._replace(true=self.true[nodes], ranges=ranges)


class Impurity(NamedTuple):
    """For each node. It is infinite where it is beyond binary64, and 0 where no row comes."""

    true: Floats
    doubt: Floats  # how far a stated one may be off [rounding.value]
    noise: Floats  # what `cancellation` adds to that, times the node's share of N


@dataclass(frozen=True, kw_only=True)
class TrueTree(Tree):
    """The subject's splits, with the counts, the fits and the box that are true."""

    n_rows: Ints  # of each node, as the limits count them
    weight_drift: Floats  # e_w of [rounding.value], for each node
    dues: Mapping[str, Due] = field(default_factory=dict)  # by the field of `Claims`
    impurity: Impurity | None = None  # None where the counts are all that it takes
