"""Checking what a booster's tree states about its nodes. Those that no row reaches are let be."""

from collections.abc import Iterator

import numpy as np

from ...exact.arrays import Floats
from ...model.claims import Claims, Stated
from ...model.counts import nearest
from ..findings import Ruling, wrong
from ..pruning.cost import Fault
from .exact import ExactNode
from .gradients import LEAF_H, LEAF_H_DOUBT, ROWS, WEIGHT, G, H
from .terms import Terms

LARGEST = float(np.finfo(np.float64).max)
STEP, SCORE = "leaf.step", "score.second_order"
NEARLY_THE_VALUE = Ruling(
    "rounding", "rounding.step", "value within rounding", "it is not the exact value, rounded once"
)
LOST_IN_ROUNDING = "the values of leaves whose hessians are so small that rounding decides them"


class TreeClaims:
    def __init__(self, terms: Terms, t: int, claims: Claims) -> None:
        self.terms, self.t, self.claims = terms, t, claims
        self.sums, self.unscaled = terms.sums, terms.gradients.unscaled
        self.unchecked: set[str] = set()
        low, high = terms.term_range(self.sums, terms.noise, terms.l2)
        errors = -np.array([terms.term(self.sums, terms.l2), high, low])
        errors[:, self.sums[H] + terms.l2 == 0] = [[0], [-np.inf], [0]]  # [leaf.step]
        self.impurities = self.unscaled(errors / self.sums[WEIGHT], 2, 0)

    def rulings(self, strict: bool) -> Iterator[Fault]:
        terms, claims, sums = self.terms, self.claims, self.sums
        yield from (faults := [*self._values()])
        if strict and not faults and not terms.model.dialect.name:
            yield from self._exact_values()

        doubt = terms.inherited(WEIGHT) * terms.replay.weights_round
        weights = self.unscaled(
            np.array([sums[WEIGHT], sums[WEIGHT] - doubt, sums[WEIGHT] + doubt]), 0
        )
        yield from self._outside(claims.count, weights, "leaf.counts", "wrong counts")
        rows = sums[[ROWS] * 3]
        yield from self._outside(claims.n_rows, rows, "leaf.counts", "wrong number of rows")

        slack = terms.model.dialect.printed + 2 * terms.u
        hessians = self.unscaled(np.array([sums[H], *terms.h_range(sums, terms.noise)]), 0)
        yield from self._outside(claims.hessian, hessians, SCORE, "wrong sum of hessians", slack)
        gains = self.unscaled(np.array([terms.gain, terms.low, terms.high]), 2)
        yield from self._outside(claims.gain, gains, SCORE, "wrong gain", slack)
        slack += 2 * terms.replay.precision.drift
        yield from self._outside(claims.impurity, self.impurities, SCORE, "wrong impurity", slack)

    def _values(self) -> Iterator[Fault]:
        """[rounding.step]"""
        terms, sums, dialect = self.terms, self.sums, self.terms.model.dialect
        divisor, doubt = sums[LEAF_H] + terms.node_l2, sums[LEAF_H_DOUBT] + terms.inherited(LEAF_H)
        least, most = np.maximum(divisor - doubt, 0), divisor + doubt
        steps = np.array([-T / H for T in terms.g_range(sums, terms.noise) for H in (least, most)])
        steps[np.isnan(steps)] = 0
        value = np.where(divisor > 0, -terms.shrunk(sums[G]) / divisor, 0)
        values = np.array([value, steps.min(axis=0), steps.max(axis=0)])
        values[1:, least == 0] = [[-np.inf], [np.inf]]
        values = self.unscaled(values, 1, 0) * terms.replay.criterion.learning_rate
        if dialect.lone_root and len(terms.nodes.shape) == 1:
            hessians = self.unscaled(np.array([sums[H], *terms.h_range(sums, terms.noise)]), 0)
            own = [[dialect.lone_root(self.t, h, v) for h in hessians.flat] for v in values.flat]
            values[:, 0] = own[0][0], np.min(own), np.max(own)
        if self.t < len(terms.replay.start):  # a build may keep its start in these leaves
            values[1:] += np.array([[-2], [2]]) * terms.replay.first_doubts[self.t]
        if (np.isinf(values[1:]).all(axis=0) & terms.nodes.shape.is_leaf & (sums[ROWS] > 0)).any():
            self.unchecked.add(LOST_IN_ROUNDING)
        values[1:] = values[1:].clip(-LARGEST, LARGEST)  # a value must be finite
        return self._outside(self.claims.value, values, STEP, "wrong value", 8 * terms.u)

    def _exact_values(self) -> Iterator[Fault]:
        """The later rounds build on them, so `strict` leaves them no room."""
        claim, nodes = self.claims.value, self.terms.nodes
        for node, value in zip(claim.nodes.tolist(), claim.values.tolist(), strict=True):
            is_used = nodes.shape.is_leaf[node] and node in nodes.rows
            if is_used and value != nearest(ExactNode(self.terms, node).fit().value):
                yield node, NEARLY_THE_VALUE

    def _outside(
        self, claim: Stated[np.float64], due: Floats, rule: str, kind: str, slack: float = 0.0
    ) -> Iterator[Fault]:
        """`due` has three rows: each node's true number, and the least and the most that pass."""
        true, low, high = due[:, claim.nodes]
        room = slack * np.nan_to_num(abs(true), posinf=0) + 2.0**-1072 * (slack > 0)
        fits = (low - room <= claim.values) & (claim.values <= high + room)
        fits |= np.isnan(claim.values) & (np.isinf(low) | np.isinf(high))  # as JSON has overflow
        for i in (~fits & (self.sums[ROWS, claim.nodes] > 0)).nonzero()[0].tolist():
            yield claim.nodes.item(i), wrong(rule, kind, claim.values.item(i), true.item(i))
