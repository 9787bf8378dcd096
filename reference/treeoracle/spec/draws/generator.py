"""Random draws that any language can repeat.

The generator is SplitMix64 (Steele, Lea and Flood, 2014). Its i-th output depends only on
its seed and on i, so an output can serve as the seed of a further stream, which we call a
key. Each tree and each node has its own, and the order of growth changes nothing
[draw.keys]:

    seed --output t--> tree t --output 0--> the stream of its bootstrap
                              --output 1--> its root
    node --output 0----> the stream of its feature draw
         --output 1 + i--> its child i
"""

import itertools
from collections.abc import Iterator, Sequence

WORD = 2**64
LOW_64_BITS = WORD - 1


def output(seed: int, i: int) -> int:
    """Output i, counting from 0, of SplitMix64 [draw.generator].

    >>> hex(output(0, 0))
    '0xe220a8397b1dcdaf'
    """
    z = (seed + (i + 1) * 0x9E3779B97F4A7C15) & LOW_64_BITS
    z = (z ^ (z >> 30)) * 0xBF58476D1CE4E5B9 & LOW_64_BITS
    z = (z ^ (z >> 27)) * 0x94D049BB133111EB & LOW_64_BITS
    return z ^ (z >> 31)


def stream(key: int) -> Iterator[int]:
    """The random words that belong to a tree's or a node's key."""
    seed = output(key, 0)
    return (output(seed, i) for i in itertools.count())


def tree_key(seed: int, tree: int) -> int:
    """The key of a forest's tree, counting from 0. Its stream draws the bootstrap."""
    return output(seed, tree)


def root_key(seed: int, tree: int) -> int:
    """The key of that tree's root."""
    return output(tree_key(seed, tree), 1)


def child_key(key: int, i: int) -> int:
    """The key of child i, given its parent's."""
    return output(key, 1 + i)


def below(bound: int, words: Iterator[int]) -> int:
    """A uniform whole number in [0, bound) [draw.bounded].

    The highest words would favour the low remainders, so they are thrown away.
    """
    limit = WORD - WORD % bound
    word = next(words)
    while word >= limit:
        word = next(words)
    return word % bound


def draw_bootstrap(n: int, key: int) -> list[int]:
    """How often each of n rows comes up in n draws with replacement [draw.bootstrap]."""
    words = stream(key)
    times = [0] * n
    for _ in range(n):
        times[below(n, words)] += 1
    return times


def draw_features(usable: Sequence[int], D_try: int, key: int) -> tuple[int, ...]:
    """D_try of the usable features, or all if there are no more, ascending [draw.features].

    These are the first D_try steps of a Fisher-Yates shuffle.
    """
    words = stream(key)
    pool = list(usable)
    for i in range(min(D_try, len(pool))):
        pick = i + below(len(pool) - i, words)
        pool[i], pool[pick] = pool[pick], pool[i]
    return tuple(sorted(pool[:D_try]))
