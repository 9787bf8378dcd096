"""Were a tree's leaves spent where they gain the most [growth.best_first]?"""

from collections.abc import Callable, Iterator, Mapping
from fractions import Fraction
from functools import cache

import numpy as np

from ...spec.pruning.best_first import best_first
from ..findings import Ruling
from ..pruning.cost import Fault
from ..pruning.order import ORDER, not_split, out_of_turn
from .exact import ExactNode
from .examine import Examination
from .terms import Terms

TIED_ORDER = Ruling("tied", ORDER, "tied order", "of equal gains, a later one was taken first")
NEARLY_IN_ORDER = Ruling(
    "rounding", "rounding.pruning", "order within rounding", "a split that gains more was left out"
)


class Order:
    """Of a full tree. `waiting` has about the best gain of each leaf that could have been split."""

    def __init__(
        self, terms: Terms, waiting: Mapping[int, float], examine: Callable[[int], Examination]
    ) -> None:
        self.terms, self.shape, self.examine = terms, terms.nodes.shape, cache(examine)
        self.waiting, self.splits = waiting, (~self.shape.is_leaf).nonzero()[0].tolist()
        self._unit = Fraction(2) ** (2 * terms.gradients.g_power + terms.gradients.w_power)

    def rulings(self) -> Iterator[Fault]:
        """None for the canonical tree."""
        if self.terms.model.dialect.level_by_level:
            yield from self._by_level()
            return
        if not self._passed_over(self._ranks()):
            return
        gains = {node: self._exact_gain(node) for node in (*self.splits, *self.waiting)}
        if passed_over := self._passed_over(gains):
            faults = list(out_of_turn(self._range, self.shape, self._least_gains()))
            forgone = {leaf: gains[leaf] for leaf in self.waiting}
            is_tied = not any(out_of_turn(lambda i: (gains[i], gains[i]), self.shape, forgone))
            yield from faults or [(passed_over[0], TIED_ORDER if is_tied else NEARLY_IN_ORDER)]

    def _passed_over(self, gains: Mapping[int, Fraction | int]) -> list[int]:
        """The leaves that the rule would have split."""
        kept = best_first(0, self._children, gains.__getitem__, len(self.splits) + 1)
        return [node for node in kept if node in self.waiting]

    def _children(self, node: int) -> list[int]:
        """A leaf that waits has two as well, of which nothing is known."""
        if node in self.waiting:
            return [-1, -1]
        return self.shape.children(node) if node >= 0 else []

    def _exactly(self, gain: float) -> Fraction:
        return Fraction(np.nan_to_num(gain)) * self._unit

    def _ranks(self) -> dict[int, int]:
        """Numbers in the order of the gains. Where that is in doubt, exact gains settle it."""
        terms, nodes = self.terms, np.array([*self.splits, *self.waiting])
        near = np.append(terms.gain[self.splits], list(self.waiting.values()))
        gains: dict[int, float | Fraction] = dict(zip(nodes.tolist(), near.tolist(), strict=True))
        order, margin = near.argsort(), terms.margin[nodes]
        low, high = (near - margin)[order], (near + margin)[order]
        apart = np.maximum.accumulate(high)[:-1] < np.minimum.accumulate(low[::-1])[::-1][1:]
        for node in nodes[order][~(np.append(True, apart) & np.append(apart, True))].tolist():
            gains[node] = self._exact_gain(node) / self._unit
        rank = {gain: i for i, gain in enumerate(sorted(gains.values()))}
        return {node: rank[gain] for node, gain in gains.items()}

    def _exact_gain(self, node: int) -> Fraction:
        """Of its split, or of a leaf's best."""
        if node in self.waiting:
            examination = self.examine(node)
            exact, merit = (
                examination.exact,
                examination.optimum[1] if examination.optimum else None,
            )
        else:
            exact = ExactNode(self.terms, node)
            [merit] = exact.merits([self.terms.nodes.own[node]])
        if merit is None:  # it is legal only within rounding
            return Fraction(-1) if node in self.waiting else self._exactly(self.terms.gain[node])
        return merit - exact.own

    def _range(self, node: int) -> tuple[Fraction, Fraction]:
        return self._exactly(self.terms.low[node]), self._exactly(self.terms.high[node])

    def _least_gains(self) -> dict[int, Fraction]:
        """For each leaf that the subject must have seen a split of, the least that it can gain."""
        gains = {}
        for leaf in self.waiting:
            examination = self.examine(leaf)
            ruling, c = examination.of_leaf()
            if ruling.verdict == "premature" and c is not None:
                gains[leaf] = self._exactly(examination.low[c] - self.terms.own_high[leaf])
        return gains

    def _by_level(self) -> Iterator[Fault]:
        turns = np.concatenate([nodes for nodes, _ in self.shape.generations()]).tolist()
        last = max((i for i, node in enumerate(turns) if not self.shape.is_leaf[node]), default=0)
        self.waiting = {leaf: self.waiting[leaf] for leaf in turns[:last] if leaf in self.waiting}
        for leaf, gain in self._least_gains().items():
            yield not_split(leaf, gain, "growth went on with a later node")
