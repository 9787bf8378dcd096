"""Is each branch that was kept worth its leaves, and each that was cut not [growth.ccp_alpha]?"""

from collections.abc import Iterable, Iterator
from fractions import Fraction

from ...exact.arrays import Mask
from ...exact.bits import Exact, total
from ...model.shape import Shape
from ...model.subtrees import with_leaves
from ...spec.node import Stop
from ...spec.pruning.cost_complexity import splits_from_below, worths
from ..findings import Ruling, decimal
from .offers import Bud, Offer, Offers

COST = Stop.CCP_ALPHA.value
MOST_SEARCHED, DEPTHS = 5_000, (2, 4, 8, 16, 32, 64)  # nodes in a tree, and steps below a leaf
TOO_MANY_TIES = (
    "whether some way to break the ties makes a cut branch worth no more than ccp_alpha; the "
    "canonical way does not, and the branch is too large to try the others; state `grown`"
)

Fault = tuple[int, Ruling]  # with its node's number in the unpruned tree


def shown(number: Exact) -> str:
    value = decimal(number)
    return "more than binary64 holds" if value is None else f"{value:.6g}"


def least_worth(offer: Offer, alpha: float) -> Exact:
    """Of the split alone."""
    return offer.low - offer.in_sums - Fraction(alpha) * offer.added


def cut_too_soon(leaf: int, worth: Exact, alpha: float) -> Fault:
    detail = f"its branch gains at least {shown(worth)} beyond ccp_alpha {alpha} per added leaf"
    return leaf, Ruling("premature", COST, "premature leaf", detail)


def kept_too_long(offers: Offers, kept: Shape, doubtful: Mask, alpha: float) -> Iterator[Fault]:
    """The lowest of the `doubtful` splits of `kept` whose branches are surely not worth it."""
    whole = offers.unpruned.tree.shape

    def highest(node: int) -> Exact:
        return offers.of_split(node).high + offers.of_split(node).in_sums

    def cannot_round(top: int) -> bool:
        """A build may also have added and taken away the gains of splits that it then cut."""
        splits = map(offers.of_split, splits_from_below(top, whole.children))
        return all(offer.low == offer.high for offer in splits)

    def fails(node: int) -> bool:
        return not worths(node, kept.children, highest, alpha)[node] > 0 or cannot_round(node)

    spoilt: set[int] = set()  # the branches that hold a fault
    for node in splits_from_below(0, kept.children):
        if not spoilt.isdisjoint(kept.children(node)):
            spoilt.add(node)
        elif doubtful[node] and fails(node):
            spoilt.add(node)
            own = [*map(offers.of_split, splits_from_below(node, kept.children))]
            each = total(o.gain for o in own) * Fraction(1, sum(o.added for o in own))
            detail = f"its branch gains {shown(each)} per added leaf, but ccp_alpha is {alpha}"
            yield node, Ruling("wrong", COST, "should have been pruned", detail)


class CutBranches:
    """`worthwhile` marks the splits of the unpruned tree whose exact worth is above 0."""

    def __init__(self, offers: Offers, worthwhile: Mask, alpha: float) -> None:
        self.offers, self.alpha, self.unchecked = offers, alpha, set[str]()
        self._best = with_leaves(offers.unpruned.tree.shape, worthwhile)
        self._known: dict[tuple[Bud, int], tuple[Exact, bool]] = {}

    def as_stated(self, leaves: Iterable[int]) -> Iterator[Fault]:
        for leaf in leaves:
            if (worth := self._as_grown(leaf)) > 0:
                yield cut_too_soon(leaf, worth, self.alpha)

    def under_any_ties(self, leaves: Iterable[int]) -> Iterator[Fault]:
        """A leaf fails if its branch is worth keeping however the ties in it are broken."""
        for leaf in leaves:
            if (worth := self._surely(self.offers.of_leaf(leaf))) > 0:
                yield cut_too_soon(leaf, worth, self.alpha)

    def _as_grown(self, top: int) -> Exact:
        """Above 0 just if the branch of the unpruned tree is worth that much, or more."""

        def lowest(node: int) -> Exact:
            return self.offers.of_split(node).low - self.offers.of_split(node).in_sums

        if (own := least_worth(self.offers.of_split(top), self.alpha)) > 0:
            return own
        return worths(top, self._best.children, lowest, self.alpha)[top]

    def _surely(self, bud: Bud) -> Exact:
        """Look ever deeper, since the first few splits of a branch mostly show its worth."""
        worth, is_final = self._least(bud, 1)
        if worth > 0 or self.offers.unpruned.draws_unknown or not self._as_grown(bud.leaf) > 0:
            return worth
        for depth in DEPTHS:
            if not (worth > 0 or is_final):
                worth, is_final = self._least(bud, depth)
        if not (worth > 0 or is_final):
            self.unchecked.add(TOO_MANY_TIES)
        return worth

    def _least(self, bud: Bud, depth: int) -> tuple[Exact, bool]:
        """Its least worth over all ties within so many steps, and whether more would add none."""
        if (bud, depth) not in self._known:
            self._known[bud, depth] = self._find_least(bud, depth)
        return self._known[bud, depth]

    def _find_least(self, bud: Bud, depth: int) -> tuple[Exact, bool]:
        nothing = Fraction(0)
        if bud.cannot_gain(self.alpha):
            return nothing, True
        if depth == 0 or (bud.number < 0 and self.offers.n_searched >= MOST_SEARCHED):
            return nothing, False
        if bud.may_stop:
            return nothing, True
        found = []
        for offer in bud.weakest if depth == 1 else bud.offers:
            below, are_final = zip(
                *(self._least(c, depth - 1) for c in offer.children), strict=True
            )
            found.append((total([least_worth(offer, self.alpha), *below]), all(are_final)))
            if not found[-1][0] > 0:
                return nothing, found[-1][1]
        return min((worth for worth, _ in found), default=nothing), all(end for _, end in found)
