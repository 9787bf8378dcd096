"""Is each branch that was kept worth its leaves, and each that was cut not [growth.ccp_alpha]?"""

from collections.abc import Collection, Iterable, Iterator
from fractions import Fraction

from ...exact.bits import Exact, total
from ...spec.node import Stop
from ...spec.pruning.cost_complexity import splits_from_below, worths
from ..findings import decimal
from ..rulings import Ruling
from .offers import Bud, Offer, Offers

COST = Stop.CCP_ALPHA.value
MOST_SEARCHED = 5_000  # nodes that are grown again in one tree
DEPTHS = (2, 4, 8, 16, 32, 64)  # below a leaf
TOO_MANY_TIES = (
    "whether some way to break the ties makes a cut branch worth no more than ccp_alpha; the "
    "canonical way does not, and the branch is too large to try the others; state `grown`"
)

Fault = tuple[int, Ruling]  # with its node's number in the grown tree


def shown(number: Exact) -> str:
    value = decimal(number)
    return "more than binary64 holds" if value is None else f"{value:.6g}"


def least_worth(offer: Offer, alpha: float) -> Exact:
    """Of the split alone."""
    return offer.low - offer.in_sums - Fraction(alpha) * offer.added


def cut_too_soon(leaf: int, worth: Exact, alpha: float) -> Fault:
    detail = f"its branch gains at least {shown(worth)} beyond ccp_alpha {alpha} per added leaf"
    return leaf, Ruling("premature", COST, "premature leaf", detail)


def kept_too_long(offers: Offers, kept: Collection[int], alpha: float) -> Iterator[Fault]:
    """The lowest of the kept splits whose branches are surely not worth their leaves."""
    grown = offers.grown
    children = grown.within(kept)
    worthwhile = grown.worthwhile(kept, alpha)

    def highest(node: int) -> Exact:
        return offers.of_split(node).high + offers.of_split(node).in_sums

    def cannot_round(top: int) -> bool:
        """A build may also have added and taken away the gains of splits that it then cut."""
        splits = map(offers.of_split, splits_from_below(top, grown.children))
        return all(offer.low == offer.high for offer in splits)

    def fails(node: int) -> bool:
        return not worths(node, children, highest, alpha)[node] > 0 or cannot_round(node)

    spoilt: set[int] = set()  # the branches that hold a fault
    for node in splits_from_below(0, children):
        if not spoilt.isdisjoint(children(node)):
            spoilt.add(node)
        elif node not in worthwhile and fails(node):
            spoilt.add(node)
            branch = [*map(offers.of_split, splits_from_below(node, children))]
            each = total(offer.gain for offer in branch) * Fraction(
                1, sum(offer.added for offer in branch)
            )
            detail = f"its branch gains {shown(each)} per added leaf, but ccp_alpha is {alpha}"
            yield node, Ruling("wrong", COST, "should have been pruned", detail)


class CutBranches:
    """`worthwhile` has the splits of the grown tree whose exact worth is above 0."""

    def __init__(self, offers: Offers, worthwhile: Collection[int], alpha: float) -> None:
        self.offers = offers
        self.alpha = alpha
        self.undecided: set[str] = set()
        self._best_children = offers.grown.within(worthwhile)
        self._known: dict[tuple[Bud, int], tuple[Exact, bool]] = {}

    def faults(self, leaves: Iterable[int], is_stated: bool) -> Iterator[Fault]:
        """A leaf fails if its branch is surely worth keeping: the branch that the subject states,
        or else every one that some way of breaking the ties can grow.
        """
        for leaf in leaves:
            worth = self._as_grown(leaf) if is_stated else self._surely(self.offers.of_leaf(leaf))
            if worth > 0:
                yield cut_too_soon(leaf, worth, self.alpha)

    def _as_grown(self, top: int) -> Exact:
        """Above 0 just if the branch of the grown tree is worth that much, or more."""

        def lowest(node: int) -> Exact:
            return self.offers.of_split(node).low - self.offers.of_split(node).in_sums

        if (own := least_worth(self.offers.of_split(top), self.alpha)) > 0:
            return own
        return worths(top, self._best_children, lowest, self.alpha)[top]

    def _surely(self, bud: Bud) -> Exact:
        """Look ever deeper, since the first few splits of a branch mostly show its worth."""
        worth, is_final = self._least(bud, 1)
        if worth > 0 or self.offers.grown.draws_unknown or not self._as_grown(bud.leaf) > 0:
            return worth
        for depth in DEPTHS:
            if not (worth > 0 or is_final):
                worth, is_final = self._least(bud, depth)
        if not (worth > 0 or is_final):
            self.undecided.add(TOO_MANY_TIES)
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
        if depth == 0 or (bud.is_below_a_leaf and self.offers.n_searched >= MOST_SEARCHED):
            return nothing, False
        if bud.may_stop:
            return nothing, True
        least: list[Exact] = []
        all_are_final = True
        for offer in bud.weakest if depth == 1 else bud.offers:
            below, are_final = zip(
                *(self._least(child, depth - 1) for child in offer.children), strict=True
            )
            least.append(total([least_worth(offer, self.alpha), *below]))
            if not least[-1] > 0:
                return nothing, all(are_final)
            all_are_final &= all(are_final)
        return min(least, default=nothing), all_are_final
