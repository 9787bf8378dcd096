"""Charging alpha for each leaf (Breiman, Friedman, Olshen and Stone, 1984)."""

import heapq
import math
import sys
from dataclasses import dataclass, field
from fractions import Fraction

from ...exact.bits import Exact, digits, total
from .best_first import Children, Gain, T


def splits_from_below(root: T, children: Children[T]) -> list[T]:
    """The nodes that have children, each after all those below it."""
    nodes = [root]
    for node in nodes:
        nodes += children(node)
    return [node for node in reversed(nodes) if children(node)]


def worths(root: T, children: Children[T], gain: Gain[T], alpha: float) -> dict[T, Exact]:
    """What each split is worth, with the best of what lies below it [growth.ccp_alpha].

        worth = gain - alpha * (the leaves that it adds) + the children's worths that are above 0

    A split is kept if its worth is above 0, and so are those of all the splits above it. So a weak
    split stays if a strong one needs it:

    >>> tree, gains = {"root": "ab", "a": "cd"}, {"root": 0, "a": 5}
    >>> worths("root", lambda node: tree.get(node, ""), gains.get, alpha=2)
    {'a': Fraction(3, 1), 'root': Fraction(1, 1)}
    """
    worth: dict[T, Exact] = {}
    for node in splits_from_below(root, children):
        net_gain = gain(node) - Fraction(alpha) * (len(children(node)) - 1)
        below = [worth[child] for child in children(node) if worth.get(child, 0) > 0]
        worth[node] = total([net_gain, *below])
    return worth


@dataclass(order=True, frozen=True)
class Link:
    """Some splits that go together, as soon as `ccp_alpha` reaches their gain per added leaf."""

    priority: float  # minus that alpha, so that a heap gives up the strongest link first
    gain: Exact = field(compare=False)
    added: int = field(compare=False)

    @staticmethod
    def of(gain: Exact, added: int) -> "Link":
        """The link of splits that gain so much in all, and add so many leaves."""
        return Link(-least_alpha(gain * Fraction(1, added)), gain, added)

    @property
    def alpha(self) -> float:
        """The least `ccp_alpha` that cuts it."""
        return -self.priority


def weakest_links(root: T, children: Children[T], gain: Gain[T]) -> list[Link]:
    """All the splits, as links in the order in which a growing alpha cuts them.

    A split starts as a link of its own. A link below it that is at least as strong would outlast
    it, which it cannot. So the two become one, and that may now be as strong as the others below.

    >>> tree, gains = {"root": "ab", "a": "cd", "b": "ef"}, {"root": 0, "a": 5, "b": 1}
    >>> links = weakest_links("root", lambda node: tree.get(node, ""), gains.get)
    >>> [(link.alpha, link.added) for link in links]
    [(1.0, 1), (2.5, 2)]
    """
    heaps: dict[T, list[Link]] = {}
    for node in splits_from_below(root, children):
        *others, below = sorted((heaps.pop(child, []) for child in children(node)), key=len)
        for other in others:
            for lower in other:
                heapq.heappush(below, lower)
        link = Link.of(gain(node) + Fraction(0), len(children(node)) - 1)
        while below and below[0].alpha >= link.alpha:
            strongest = heapq.heappop(below)
            link = Link.of(link.gain + strongest.gain, link.added + strongest.added)
        heapq.heappush(below, link)
        heaps[node] = below
    return sorted(heaps.get(root, []), reverse=True)


def least_alpha(gain_per_leaf: Exact) -> float:
    """The least binary64 `ccp_alpha` that cuts such a link, or infinity if none does.

    That is rounded up, since an alpha that is a hair too small cuts nothing. Nor does 0.

    >>> least_alpha(Fraction(1, 3)), 1 / 3, least_alpha(Fraction(-1))
    (0.33333333333333337, 0.3333333333333333, 5e-324)
    """
    near = digits(gain_per_leaf)
    if near > sys.float_info.max:
        return math.inf
    alpha = float(max(near, Fraction(math.ulp(0))))
    is_clear = abs(near - Fraction(alpha)) * 10**19 > abs(near)
    is_short = (near if is_clear else gain_per_leaf) > Fraction(alpha)
    return math.nextafter(alpha, math.inf) if is_short else alpha
