"""A row's class and weight as one small number, which is quick to move and to sort by."""

from __future__ import annotations

from dataclasses import dataclass

import numpy as np
from numpy.typing import NDArray

from ..exact.arrays import Ints

Words = NDArray[np.unsignedinteger]
FEW_KINDS = 256


@dataclass(frozen=True)
class Kinds:
    n_labels: int
    label: Ints  # per kind
    weight: Ints
    weighted: bool  # is any weight not 1?
    label_bits: int = 0  # those of a kind's number that hold the class, if any do

    @staticmethod
    def of(label: Ints, weight: Ints, K: int) -> tuple[Kinds, Words]:
        """Also returns the kind of each row. Where kinds would be many, each row is its own."""
        weighted = bool((weight != 1).any())
        shift = int(weight.max()).bit_length() if weighted else 0
        if K << shift > max(len(weight), FEW_KINDS):
            kinds = Kinds(K, label, weight, weighted)
            kind = np.arange(len(weight))
        else:
            numbers = np.arange(K << shift)
            kind = label << shift | weight if weighted else label
            label_bits = (1 << (len(numbers) - 1).bit_length()) - (1 << shift)
            weight = numbers % 2**shift if weighted else np.ones_like(numbers)
            kinds = Kinds(K, numbers >> shift, weight, weighted, label_bits)
        return kinds, kind.astype(np.min_scalar_type(len(kinds.label) - 1))
