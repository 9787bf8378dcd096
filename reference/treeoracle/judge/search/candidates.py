"""Many candidate splits, as arrays."""

from typing import NamedTuple

import numpy as np

from ...exact.arrays import Floats, Ints, Mask


class Candidates(NamedTuple):
    """The last axis of each field runs over the candidates."""

    node: Ints
    feature: Ints
    # The numbers in `Columns` of the two values that a cut parts. Any other kind of split has the
    # number of its feature's least value in the node, for both.
    below: Ints
    above: Ints
    # The exact sums of the two children, (places, candidates). With more children they are 0.
    left: Ints
    right: Ints
    # The exact score lies between these, in the formula's unit. It is +infinity if not legal.
    low: Floats
    high: Floats
    is_sure: Mask  # was it legal to the subject too, however that counts rows or picks subsets?
    # One that is no cut is item `item` of `Search.listings[listing]`. A cut has the listing 0.
    listing: Ints
    item: Ints

    @property
    def is_legal(self) -> Mask:
        return self.low < np.inf

    @property
    def has_sums(self) -> Mask:
        """Place 0 counts rows, so it is 0 only where the sums were left out."""
        return np.asarray(self.left[0] > 0)

    def take(self, chosen: Ints) -> "Candidates":
        return Candidates._make(field.take(chosen, axis=-1) for field in self)

    @staticmethod
    def join(parts: "list[Candidates]") -> "Candidates":
        return Candidates._make(np.concatenate(same, axis=-1) for same in zip(*parts, strict=True))
