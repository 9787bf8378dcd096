"""The weights of several classes in one word, so that one sum adds them all up."""

from collections.abc import Iterable, Iterator

import numpy as np

from ...exact.arrays import Ints
from ..rows.kinds import Kinds


class Packing:
    """K fields of so many bits, in as few words as will hold them."""

    def __init__(self, K: int, bits: int) -> None:
        self.K = K
        self.bits = bits
        self.per_word = 63 // bits
        self.n_words = -(-K // self.per_word)

    def place(self, kinds: Kinds) -> tuple[Ints, Ints]:
        """Per kind of row: the word that it adds to, and how much."""
        word = kinds.label // self.per_word
        return word, kinds.weight << (kinds.label - word * self.per_word) * self.bits

    def pack(self, weights: Ints) -> Iterator[Ints]:
        """Each word of some nodes, given their weights as (classes, nodes)."""
        units = 1 << np.arange(0, self.per_word * self.bits, self.bits)
        for start in range(0, self.K, self.per_word):
            yield units[: self.K - start] @ weights[start : start + self.per_word]

    def unpack(self, words: Iterable[Ints]) -> Iterator[Ints]:
        """Each field in turn. The words are used up."""
        for start, word in zip(range(0, self.K, self.per_word), words, strict=False):
            for _ in range(min(self.per_word, self.K - start) - 1):
                yield word & (1 << self.bits) - 1
                word >>= self.bits
            yield word
