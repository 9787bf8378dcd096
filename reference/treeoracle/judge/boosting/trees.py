"""The rulings on the splits and leaves of one tree."""

from collections.abc import Iterator
from functools import cached_property

import numpy as np

from ...spec.node import Stop
from ...spec.splits import Test
from ..candidates import disagreement
from ..examine import CANONICAL
from ..findings import FAULTS, Objection, Ruling, worst
from ..pruning.order import ORDER
from .exact import ExactNode
from .examine import Examination
from .order import TIED_ORDER, Order
from .screen import Screen
from .terms import Terms

JUSTIFIED = {stop: Ruling("justified", stop.value) for stop in Stop}


class TreeJudgement:
    def __init__(self, terms: Terms, t: int, exhaustive: bool) -> None:
        self.terms, self.t, self.exhaustive = terms, t, exhaustive
        self.nodes, self.shape = terms.nodes, terms.nodes.shape
        self.rulings: dict[int, Ruling] = {}  # of the nodes that have rows
        self._best: dict[int, Test] = {}
        self._waiting: dict[int, float] = {}
        self._most_leaves = terms.model.options.max_leaf_nodes or np.inf
        self._n_leaves = int(self.shape.is_leaf.sum())
        self._plain = [False] * len(self.shape) if exhaustive else self._screen.plain_splits()
        for node in sorted(self.nodes.rows):
            rule = self._of_leaf if self.shape.is_leaf[node] else self._of_split
            self.rulings[node] = rule(node)
        self._check_order()

    def tally(self) -> Iterator[tuple[bool, Ruling]]:
        """Each node's ruling, after whether it is a leaf. One that lost a tie is justified."""
        for node, ruling in self.rulings.items():
            own = JUSTIFIED[Stop.BEST_FIRST] if ruling is TIED_ORDER else ruling
            yield self.shape.is_leaf.item(node), own

    def objections(self, strict: bool) -> Iterator[Objection]:
        for node, ruling in self.rulings.items():
            if ruling.fails(strict):
                exact, tests = ExactNode(self.terms, node), (self.nodes.own, self._best)
                chosen, best = (exact.split(own[node]) if node in own else None for own in tests)
                yield Objection(self.t, node, ruling, chosen, best)

    def audit(self, pick: int) -> None:
        """Examine one of the splits that the screen found plainly right."""
        if plain := np.flatnonzero(self._plain).tolist():
            node = plain[pick % len(plain)]
            examination = Examination(self.terms, node, np.ones(len(self.terms.feature_l2), bool))
            examination.audit()
            if examination.of_split()[0] != CANONICAL:
                raise disagreement("a split that seemed plainly the best is not")

    @cached_property
    def _screen(self) -> Screen:
        return Screen(self.terms)

    def _examine(self, node: int) -> Examination:
        """With the features that may hold a rival to its split or, for a leaf, a split."""
        terms, features = self.terms, np.ones(len(self.terms.feature_l2), bool)
        if not self.exhaustive and node not in self.nodes.illegal:
            is_leaf = self.shape.is_leaf[node]
            bar = terms.min_gain if is_leaf else terms.gain[node]
            features = ~(self._screen.best[node] < bar - 2 * terms.margin[node])
            features[
                self.shape.feature[node] if not is_leaf else self._screen.best[node].argmax()
            ] = True
        return Examination(terms, node, features, self.exhaustive)

    def _of_split(self, node: int) -> Ruling:
        if node in self.nodes.illegal:
            if node not in self.nodes.stops:
                examination = self._examine(node)
                self._keep(node, examination, examination.optimum and examination.optimum[0])
            return self.nodes.illegal[node]
        ruling = CANONICAL
        if not self._plain[node]:
            examination = self._examine(node)
            ruling, best = examination.of_split()
            self._keep(node, examination, best)
        return worst(ruling, *self.nodes.forms[node]) if self.nodes.forms[node] else ruling

    def _of_leaf(self, node: int) -> Ruling:
        if node in self.nodes.stops:
            return JUSTIFIED[self.nodes.stops[node]]
        terms, is_full = self.terms, self._n_leaves >= self._most_leaves
        if not self.exhaustive:
            gain, margin = self._screen.best[node].max(), 2 * terms.margin[node]
            if gain == -np.inf or gain < terms.min_gain - margin:
                return JUSTIFIED[Stop.NO_CANDIDATE if gain == -np.inf else Stop.MIN_GAIN]
            if is_full and gain > terms.min_gain + margin:
                self._waiting[node] = gain
                return JUSTIFIED[Stop.BEST_FIRST]
        examination = self._examine(node)
        ruling, best = examination.of_leaf()
        if is_full and examination.optimum and ruling.verdict != "justified":
            self._waiting[node] = examination.merit[examination.optimum[0]] - terms.own[node]
            return JUSTIFIED[Stop.BEST_FIRST]
        self._keep(node, examination, best)
        return ruling

    def _keep(self, node: int, examination: Examination, best: int | None) -> None:
        if best is not None:
            self._best[node] = examination.test(best)

    def _check_order(self) -> None:
        """That of a tree with a wrong split is not judged."""
        if self._n_leaves > self._most_leaves:
            detail = (
                f"it has {self._n_leaves:,} leaves, and max_leaf_nodes is {self._most_leaves:,}"
            )
            self.rulings[0] = worst(
                self.rulings[0], Ruling("wrong", ORDER, "too many leaves", detail)
            )
        elif self._waiting and not any(r.verdict in FAULTS for r in self.rulings.values()):
            for leaf, ruling in Order(self.terms, self._waiting, self._examine).rulings():
                self.rulings[leaf] = ruling
