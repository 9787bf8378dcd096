"""Is there an order of growth, each split the best of those waiting, that gives this tree?"""

from collections.abc import Callable, Iterator, Mapping
from dataclasses import dataclass
from fractions import Fraction

from ...exact.bits import Exact
from ...model.shape import Shape
from ...spec.node import Stop
from ...spec.pruning.cost_complexity import splits_from_below, worths
from ..rulings import Ruling
from .cost import MOST_SEARCHED, Fault, cut_too_soon, shown
from .offers import Bud, Offer, Offers

ORDER = Stop.BEST_FIRST.value
MOST_STEPS = 300_000  # waiting nodes that are looked at
TOO_MANY_ORDERS = (
    "whether some way to break the ties gives this tree under max_leaf_nodes; the canonical way "
    "does not, and there are too many others to try; with ccp_alpha, state `grown`"
)


def not_split(leaf: int, gain: Exact, reason: str) -> Fault:
    detail = f"its split gains {shown(gain)}, but {reason}"
    return leaf, Ruling("premature", ORDER, "premature leaf", detail)


def out_of_turn(
    gains: Callable[[int], tuple[Exact, Exact]], shape: Shape, forgone: Mapping[int, Exact]
) -> Iterator[Fault]:
    """Given each split's range of gains, and the least of each leaf that had one to offer.

    Follow the way down to the split that was made last. A branch that leaves this way was finished
    before the weakest split further down it. So its own splits are no weaker than that one, and its
    leaves no stronger. It remains to find such a way. From below, each branch gets:

        weakest    the least that any of its splits can gain at most
        strongest  the most that any of its leaves must gain at least, with that leaf
        way        the least that the weakest split on such a way down can gain
    """
    weakest: dict[int, Exact] = {}
    strongest = {leaf: (gain, leaf) for leaf, gain in forgone.items()}
    way: dict[int, Exact] = {}
    for node in splits_from_below(0, shape.children):
        children = shape.children(node)
        low, high = gains(node)
        splits = sorted((c for c in children if c in weakest), key=weakest.__getitem__)
        rivals = sorted((c for c in children if c in strongest), key=strongest.__getitem__)[:-3:-1]
        needs = []
        for c in splits:
            needs.append(max([way[c], *(strongest[other][0] for other in rivals if other != c)]))
        if splits and min(needs) > weakest[splits[0]]:
            gain, leaf = next(strongest[other] for other in rivals if other != splits[0])
            reason = f"growth went on with one that gains {shown(weakest[splits[0]])}"
            yield not_split(leaf, gain, reason)
            return
        weakest[node] = min([high, *(weakest[c] for c in splits[:1])])
        way[node] = min([low, *needs])
        if rivals:
            strongest[node] = strongest[rivals[0]]


Place = int | Bud  # a split of the subject's, or a node whose split it does not state


@dataclass(frozen=True)
class Progress:
    """How far best-first growth has come."""

    made: Mapping[Place, Offer]
    waiting: tuple[Place, ...]
    room: int  # for more leaves
    owed: int  # of those, how many the subject's own splits still need


class OrderSearch:
    """Tries every order, for what `out_of_turn` cannot settle.

    A split with many children may have been passed over, and leaves may have been spent on
    branches that `ccp_alpha` then cut.
    """

    def __init__(self, offers: Offers, shape: Shape, most: int, alpha: float) -> None:
        self.offers = offers
        self.shape = shape
        self.most = most
        self.alpha = alpha
        self.undecided: set[str] = set()
        self._obstacles: list[Fault] = []

    def faults(self) -> list[Fault]:
        """None if some order gives the tree, and else what the likeliest one ran into."""
        owed = len(self.shape.child) - int((~self.shape.is_leaf).sum())
        stack = [iter([Progress({}, (self._place(0),), self.most - 1, owed)])]
        seen = set()
        steps = 0
        most_searched = MOST_SEARCHED
        if self.offers.grown.draws_unknown:  # then every feature of a node is a way to go on
            most_searched = min(most_searched, self.offers.n_searched + 50)
        while stack:
            if (growth := next(stack[-1], None)) is None:
                stack.pop()
                continue
            steps += len(growth.waiting)
            if steps > MOST_STEPS or self.offers.n_searched > most_searched:
                self.undecided.add(TOO_MANY_ORDERS)
                return []
            if (made := frozenset(growth.made.values())) not in seen:
                seen.add(made)
                bar = self._bar(growth)
                if bar is None and growth.owed == 0:
                    return []
                stack.append(self._onwards(growth, bar))
        return self._obstacles[:1]

    def _place(self, node: int) -> Place:
        return self.offers.of_leaf(node) if self.shape.is_leaf[node] else node

    def _offers(self, place: Place) -> list[Offer]:
        return place.offers if isinstance(place, Bud) else [self.offers.of_split(place)]

    def _bar(self, growth: Progress) -> Exact | None:
        """The least that the next split must gain, or None if growth may end here."""
        gains = []
        for place in growth.waiting if growth.room else ():
            if not (isinstance(place, Bud) and place.may_stop):
                own = self._offers(place)
                if own and all(offer.added <= growth.room for offer in own):
                    gains.append(min(offer.low for offer in own))
        return max(gains, default=None)

    def _onwards(self, growth: Progress, bar: Exact | None) -> Iterator[Progress]:
        """Each split that may come next, the subject's own first."""
        for place in sorted(growth.waiting, key=lambda place: isinstance(place, Bud)):
            others = None
            for offer in self._offers(place):
                if offer.added > growth.room or (bar is not None and offer.high < bar):
                    continue
                made = {**growth.made, place: offer}
                room = growth.room - offer.added
                owed = growth.owed
                children: tuple[Place, ...] = offer.children
                if not isinstance(place, Bud):
                    children = tuple(map(self._place, self.shape.children(place)))
                    owed -= offer.added
                elif obstacle := self._obstacle(place.leaf, made, room < owed):
                    self._obstacles.append(obstacle)
                    continue
                others = others or tuple(other for other in growth.waiting if other != place)
                yield Progress(made, others + children, room, owed)

    def _obstacle(self, leaf: int, made: Mapping[Place, Offer], is_crowded: bool) -> Fault | None:
        """Why the splits made so far below one of the subject's leaves rule this order out."""
        top = self.offers.of_leaf(leaf)
        if is_crowded or not self.alpha:
            return not_split(leaf, made[top].gain, "there was room for it when its turn came")

        def children(bud: Bud) -> tuple[Bud, ...]:
            return made[bud].children if bud in made else ()

        def lowest(bud: Bud) -> Exact:
            return made[bud].low - made[bud].in_sums

        worth = worths(top, children, lowest, self.alpha)[top]
        return cut_too_soon(leaf, worth, self.alpha) if worth > Fraction(0) else None
