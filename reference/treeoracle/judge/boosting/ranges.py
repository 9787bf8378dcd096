"""What a subject may compute from sums whose rows carry doubts [rounding.sums].

A *term* is T^2 / (H + l2): minus a child's error. All numbers here are floats in the scale of
`Gradients.terms`, which is each tree's own. `node` says which nodes some sums belong to.
"""

from collections.abc import Sequence
from fractions import Fraction
from functools import cached_property

import numpy as np

from ...exact.arrays import Floats, Ints
from ...spec.criteria.second_order import SecondOrder
from ..problem import Problem
from ..walk import Walk
from .gradients import Gradients, Replay, Terms

MOST_INHERITED = 2.0**-20  # of a parent's sums: what those higher up may leave in a node's

Ends = tuple[Floats, Floats]  # the least and the most
Sums = Sequence[Floats] | Floats  # the first four of `Terms`


class Ranges:
    def __init__(
        self, problem: Problem, replay: Replay, walk: Walk, gradients: list[Gradients]
    ) -> None:
        self.problem = problem
        self.replay = replay
        self.walk = walk
        self.gradients = gradients
        self.dialect = problem.model.dialect
        assert isinstance(problem.model.options.criterion, SecondOrder)
        self.criterion = problem.model.options.criterion
        self.power = np.array([tree.power for tree in gradients])[walk.root]
        self.terms = Terms(*map(np.hstack, zip(*(tree.terms for tree in gradients), strict=True)))
        self.sums = Terms(*(walk.gathered(np.add, field, 0) for field in self.terms))
        self.l1 = self.scaled(self.criterion.l1, 1)
        self.l2 = float(self.scaled(self.criterion.l2, 0)[0])
        self.least_H = float(self.scaled(self.criterion.min_child_hessian, 0)[0])
        D = problem.dataset.data.shape[1]
        self.l2_by_feature = np.full(D, self.l2)  # in a split's children
        for j, extra in self.dialect.extra_l2.items():
            self.l2_by_feature[j] += self.scaled(extra, 0)[0]
        self.G_noise = self.inherited(self.sums.size)
        self.H_noise = self.inherited(self.sums.H) * (not replay.h_is_exact)

        # What each node's gains are counted from.
        self.nodes = np.arange(len(walk.shape))
        self.own = np.where(self.sums.H + self.l2 > 0, self.term(self.sums, self.nodes, self.l2), 0)
        self.own_low, self.own_high = self.term_range(self.sums, self.nodes, self.l2)
        self.counts_own = ~(self.dialect.root_counts_as_zero & (walk.depth == 0))

    @cached_property
    def by_value(self) -> dict[int, Floats]:
        """For each nominal feature, (5, nodes, values): G, H, their doubts, and the rows.

        Only a library's trees need this, and their splits have two children.
        """
        walk = self.walk
        tables = {}
        for j, values in self.problem.model.schema.categories.items():
            size = len(walk.shape) * len(values)
            x = self.problem.dataset.data[walk.entries.row, j].astype(np.int64)
            cell = walk.ends * len(values) + x
            sums = [np.bincount(cell, amounts, size) for amounts in (*self.terms[:4], None)]
            table = np.array(sums, np.float64).reshape(5, -1, len(values))
            for nodes in reversed(walk.generations):
                splits = nodes[~walk.shape.is_leaf[nodes]]
                table[:, splits] += table[:, walk.left[splits]] + table[:, walk.right[splits]]
            tables[j] = table
        return tables

    def scaled(self, number: Floats | float, g: int, w: int = 1) -> Floats:
        """For each node, a number that is proportional to these powers of g and of the weights."""
        return np.asarray(np.ldexp(number, -g * self.power - w * self.replay.weight_power))

    def unscaled(self, number: Floats, g: int, w: int = 1) -> Floats:
        return self.scaled(number, -g, -w)

    def exact_gain(self, gain: float, node: int) -> Fraction:
        """One that is endless stands for the largest float."""
        power: int = 2 * self.power.item(node) + self.replay.weight_power
        return Fraction(float(np.nan_to_num(gain))) * Fraction(2) ** power

    def inherited(self, sums: Floats) -> Floats:
        """The drift of each node's sum, and of its candidates', which may be differences of those
        higher up.
        """
        e = self.replay.drift
        of_root = e * sums[self.walk.roots.node][self.walk.root]
        return np.asarray(4 * np.minimum(of_root, max(e, MOST_INHERITED) * sums[self.walk.parent]))

    def shrunk(self, G: Floats, node: Ints | int) -> Floats:
        """T: G, moved towards 0 by l1."""
        return np.asarray(G - G.clip(-self.l1[node], self.l1[node])) if self.criterion.l1 else G

    def term(self, sums: Sums, node: Ints | int, l2: Floats | float) -> Floats:
        return _squared_over(self.shrunk(sums[0], node), sums[1] + l2)

    def T_range(self, sums: Sums, node: Ints | int) -> Ends:
        """T rises with G, so its ends are those of G. Taking l1 away rounds too."""
        G, _, G_doubt = sums[:3]
        of_l1 = 2 * self.replay.u * np.minimum(self.l1[node], 2 * abs(G))
        doubt = G_doubt + self.G_noise[node] + of_l1
        return self.shrunk(G - doubt, node), self.shrunk(G + doubt, node)

    def H_range(self, sums: Sums, node: Ints | int) -> Ends:
        _, H, _, H_doubt = sums[:4]
        doubt = H_doubt + self.H_noise[node]
        return H - doubt, H + doubt

    def term_range(self, sums: Sums, node: Ints | int, l2: Floats | float) -> Ends:
        """From the least T^2 over the greatest divisor to the greatest over the least."""
        lowest, highest = self.T_range(sums, node)
        lightest, heaviest = self.H_range(sums, node)
        least = np.maximum(lowest, -highest).clip(min=0)
        most = np.maximum(-lowest, highest)
        low = np.where(heaviest + l2 > 0, _squared_over(least, heaviest + l2), 0)
        is_bounded = (lightest + l2 > 0) | (most == 0)
        high = np.where(is_bounded, _squared_over(most, lightest + l2), np.inf)
        return low * (1 - 16 * self.replay.u), high * (1 + 16 * self.replay.u)

    def gain_range(self, terms: Ends, node: Ints | int) -> Ends:
        """Given the range of the sum of the children's terms."""
        own_low = np.where(self.counts_own[node], self.own_low[node], 0)
        own_high = np.where(self.counts_own[node], self.own_high[node], 0)
        return terms[0] - own_high, terms[1] - own_low


def _squared_over(T: Floats, divisor: Floats | float) -> Floats:
    """The square alone could underflow."""
    return np.asarray(T / np.maximum(divisor, 2.0**-1074) * T)
