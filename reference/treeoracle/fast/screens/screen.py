"""What a screen tells the search."""

import numpy as np

from ...model.counts import Counts
from ...model.levels import Level
from ...spec.arrays import Floats, Ints, Mask
from ..candidates import Candidates
from ..cuts import Cuts

U = 2.0**-53  # the largest relative error of one rounding


class Screen:
    """Within a node, a higher merit stands for a lower score, and NaN for "cannot tell".

    This one can never tell, which leaves every decision to exact arithmetic.
    """

    # Do the children's counts alone give a score, the same in any order of children and classes?
    symmetric = False
    # In a mixed node, is the score strictly concave as weight of one class crosses the cut? Then
    # a cut between two rows of one class is worse than one of the cuts on either side of it.
    concave = False

    def __init__(self, level: Level) -> None:
        self.level = level

    def merits(self, cuts: Cuts) -> Floats:
        return np.full(len(cuts.nl), np.nan)

    def nominal_merits(self, children: Counts, first: Ints) -> Floats:
        """Those of splits into the children from each `first` on."""
        return np.full(len(first), np.nan)

    def slack(self, node: Ints, merit: Floats) -> Floats:
        """A candidate that falls more than this below `merit` has a worse exact score."""
        return np.zeros(len(node))

    def gain(self, node: Ints, merit: Floats) -> Floats:
        """The gain that goes with a merit, within the slack's worth and 2 D + 16 roundings."""
        return np.full(len(node), np.nan)

    def surely_tied(self, these: Candidates, those: Candidates) -> Mask:
        """For pairs of thresholds whose merits are within the slack: is a tie proven?"""
        return np.zeros(len(these), bool)
