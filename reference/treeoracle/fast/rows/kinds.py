"""A row's class and weight as one small number, which is quick to move and to sort by."""

from __future__ import annotations

from dataclasses import dataclass

import numpy as np

from ...exact.arrays import Ints
from .arrays import Words

FEW_KINDS = 256


@dataclass(frozen=True)
class Kinds:
    """What each number stands for."""

    n_labels: int
    label: Ints  # per kind
    weight: Ints  # per kind
    weighted: bool  # is any weight not 1?
    label_bits: int = 0  # those of a kind's number that hold the class, if any do

    @staticmethod
    def of(label: Ints, weight: Ints, K: int) -> tuple[Kinds, Words]:
        """Also returns the kind of each row. Where kinds would be many, each row is its own."""
        weighted = bool((weight != 1).any())
        shift = int(weight.max()).bit_length() * weighted
        if K << shift > max(len(weight), FEW_KINDS):
            kinds = Kinds(K, label, weight, weighted)
            kind = np.arange(len(weight))
        else:
            numbers = np.arange(K << shift)
            kind = label << shift | weight if weighted else label
            label_bits = (1 << (K - 1).bit_length()) - 1 << shift
            kinds = Kinds(
                K, numbers >> shift, np.maximum(numbers % 2**shift, 1), weighted, label_bits
            )
        return kinds, kind.astype(np.min_scalar_type(len(kinds.label) - 1))
