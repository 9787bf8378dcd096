"""Judging best-first growth [growth.best_first] and pruning [growth.ccp_alpha].

The walk has let any node be a leaf. Here each leaf must be one that these two rules can leave.
What was cut away is not stored, so it is grown again, and any way of breaking its ties may serve.
"""

import math
from collections.abc import Iterator
from dataclasses import replace
from functools import cached_property

import numpy as np

from ..model.claims import Pruning
from ..model.levels import Level
from ..model.rows import NodeRows
from ..model.shape import Shape
from ..spec.arrays import Floats, Ints
from ..spec.criteria.impurity import ImpurityCriterion
from .candidates import NodeCandidates
from .findings import Objection, Ruling
from .impurities import Impurities
from .problem import Problem
from .rivals import Rivals
from .rounding import BINARY64, score_range

ORDER, COST = "growth.best_first", "growth.ccp_alpha"
MOST_REGROWN, DEEPEST_REGROWN = 20_000, 100  # nodes in a tree, and levels below a leaf
TIES = "that one order of growth suits all leaves at once, where splits have equal gains"
ONE_SPLIT = "whether ccp_alpha cut away a branch that only its later splits made worth keeping"


class PruningChecks:
    """Of tree t. Run `objections` to its end, and `unchecked` is complete."""

    def __init__(self, problem: Problem, pruning: Pruning, impurities: Impurities, t: int) -> None:
        self.problem, self.t, self.shape = problem, t, problem.model.routes[t]
        self.alpha, self.most = pruning.ccp_alpha, pruning.max_leaf_nodes
        own = slice(*impurities.roots[t : t + 2])
        self.errors, self.gains = impurities.errors[own], impurities.gains[own]
        # A branch's error may also be a running sum, with up to four steps for each row.
        steps = 4 * len(problem.samples[t].rows) * float(BINARY64) * self.errors[0]
        self.doubt = float(impurities.gain_doubt[own][0] + steps)
        self.n_leaves = int(self.shape.is_leaf.sum())
        D = problem.dataset.data.shape[1]
        self.draws = problem.model.options.features_to_try(D) < D
        self.unchecked: set[str] = set()
        self._worths: dict[tuple[int, bytes], float] = {}

    def objections(self) -> Iterator[Objection]:
        if self.most is not None and self.n_leaves > self.most:
            detail = f"it has {self.n_leaves} leaves, but max_leaf_nodes is {self.most}"
            yield Objection(self.t, 0, Ruling("wrong value", ORDER, "too many leaves", detail))
        if self.alpha:
            yield from self._kept_branches()
        leaves = (self.shape.is_leaf & (self.errors > 0)).nonzero()[0]
        for leaf, depth, limit in zip(leaves.tolist(), *self._limits(leaves), strict=True):
            if self.errors[leaf] > limit:  # no branch gains more than the whole error
                yield from self._leaf(leaf, depth, limit)

    @cached_property
    def _from_below(self) -> list[tuple[Ints, Ints]]:
        """The edges of each depth, from the deepest up: their owners and their children."""
        return [(nodes[s.owner], s.child) for nodes, s in self.shape.generations()][::-1]

    def _gathered(self, how: np.ufunc, values: Floats) -> Floats:
        """For each node, the values of its whole branch combined."""
        values = values.copy()
        for owners, children in self._from_below:
            how.at(values, owners, values[children])
        return values

    def _kept_branches(self) -> Iterator[Objection]:
        gains = self._gathered(np.add, self.gains)
        added = self._gathered(np.add, (self.shape.fan - 1.0).clip(min=0))
        for node in (gains + self.doubt < self.alpha * added).nonzero()[0].tolist():
            each = gains[node] / added[node]
            detail = f"its branch gains {each:.6g} per added leaf, but ccp_alpha is {self.alpha}"
            yield Objection(self.t, node, Ruling("wrong", COST, "should have been pruned", detail))

    def _limits(self, leaves: Ints) -> tuple[list[int], list[float]]:
        """Each leaf's depth, and the most that a split of it can have gained.

        A leaf that growth passed over gains no more than any split made after its parent's. Of
        two ways down from a node, growth finishes first the one whose weakest split is stronger.
        """
        shape, gains = self.shape, np.where(self.shape.is_leaf, np.inf, self.gains)
        weakest_below = self._gathered(np.minimum, gains)
        at, depth = leaves.copy(), np.zeros(len(leaves), np.int64)
        weakest_above, later = np.full((2, len(leaves)), np.inf)
        while len(going := at.nonzero()[0]):
            edge = shape.parent_edge[at[going]]
            weakest_above[going] = np.minimum(weakest_above[going], gains[at[going]])
            other = weakest_below[shape.child[edge + 1 - 2 * shape.branch[edge]]]
            is_later = other + 2 * self.doubt < weakest_above[going]
            is_tied = ~is_later & (other <= weakest_above[going] + 2 * self.doubt)
            if self.most is not None and (is_tied & (other < self.errors[leaves[going]])).any():
                self.unchecked.add(TIES)
            later[going] = np.minimum(later[going], np.where(is_later, other, np.inf))
            at[going], depth[going] = shape.owner[edge], depth[going] + 1
        if self.most is not None and self.n_leaves >= self.most:  # so nothing was pruned
            return depth.tolist(), later.tolist()
        limits = np.full(len(leaves), self.alpha)
        if self.most is not None and self.alpha:
            # The missing leaves may have been spent on branches that were then pruned. But those
            # start with a gain of alpha at most, and so come after any way down that is stronger.
            is_weak = weakest_above <= self.alpha + 2 * self.doubt
            limits[is_weak] = np.maximum(later[is_weak], self.alpha)
        return depth.tolist(), limits.tolist()

    @cached_property
    def _rows(self) -> NodeRows:
        return NodeRows(self.shape, self.problem.dataset.data, self.problem.samples[self.t].rows)

    def _node(self, leaf: int, depth: int) -> Level:
        problem, sample = self.problem, self.problem.samples[self.t]
        own = np.isin(sample.rows, self._rows.of(leaf))
        part = replace(sample, rows=sample.rows[own], weights=sample.weights[own])
        root = Level.roots(problem.dataset, problem.model.options, [part])
        return replace(root, depth=depth, N=sample.weights.sum(keepdims=True))

    def _candidates(self, node: Level) -> NodeCandidates:
        search = self.problem.method.search(node)
        competing = np.ones((1, node.dataset.data.shape[1]), bool)
        search.compare(competing, Shape.of([None], []))
        return search.candidates(0)

    def _rivals(self, candidates: NodeCandidates, limit: float = 0.0) -> Rivals:
        """Those of a leaf that may forgo a gain up to the limit."""
        allowed = self.problem.model.conventions
        if limit:
            allowed = replace(allowed, least_gain=max(allowed.least_gain, limit + self.doubt))
        return Rivals(candidates, allowed, self.draws, None)

    def _leaf(self, leaf: int, depth: int, limit: float) -> Iterator[Objection]:
        if (node := self._node(leaf, depth)).stops[0]:
            return
        candidates, is_full = self._candidates(node), self.n_leaves >= (self.most or math.inf)
        by_order = is_full or limit > self.alpha
        better = self._rivals(candidates, limit or by_order * self.doubt).objection()
        if better is not None:
            gain = float(candidates.gain(candidates.score(better)))
            rule, why = ORDER, f"max_leaf_nodes allows {self.most} leaves, not just {self.n_leaves}"
            if by_order:
                why = f"growth went on with a split that gains {limit:.6g}"
            elif self.alpha:
                rule, why = COST, f"ccp_alpha is {self.alpha}"
            yield self._premature(leaf, rule, f"a split gains {gain:.6g}, but {why}")
        elif self.alpha and not is_full:
            if self.draws or self.most is not None:
                cause = "the feature draws are unknown" if self.draws else "max_leaf_nodes is set"
                self.unchecked.add(f"{ONE_SPLIT}, since {cause}")
            elif (worth := self._worth(node, candidates, depth)) > self.doubt:
                detail = f"its branch gains {worth:.6g} more than ccp_alpha asks for its leaves"
                yield self._premature(leaf, COST, detail)

    def _premature(self, leaf: int, rule: str, detail: str) -> Objection:
        return Objection(self.t, leaf, Ruling("premature", rule, "premature leaf", detail))

    def _worth(self, node: Level, candidates: NodeCandidates, top: int) -> float:
        """The least, over all ties, of what its best branch gains beyond alpha per added leaf."""
        rivals, least = self._rivals(candidates), math.inf
        criterion = candidates.options.criterion
        assert isinstance(criterion, ImpurityCriterion)
        if rivals.objection() is None:
            return 0.0
        for c in _choices(candidates, rivals):
            split = candidates.split(c)
            assert split is not None
            n = split.test.n_children
            children = node.descend(Shape.of([split.test], range(n)))
            worth = float(candidates.gain(split.score)) - self.alpha * (n - 1)
            for i, summary in enumerate(split.children):
                if float(criterion.error(summary)) > self.alpha * candidates.N:
                    worth += self._regrown(children.only(np.arange(n) == i), top)
            if worth <= 0:
                return 0.0
            least = min(least, worth)
        return least

    def _regrown(self, node: Level, top: int) -> float:
        key = node.depth, np.sort(node.row).tobytes()
        if key not in self._worths and not node.stops[0]:
            if len(self._worths) < MOST_REGROWN and node.depth - top < DEEPEST_REGROWN:
                self._worths[key] = self._worth(node, self._candidates(node), top)
            else:
                self.unchecked.add(f"{ONE_SPLIT}, where it is too large to grow again")
        return self._worths.get(key, 0.0)


def _choices(candidates: NodeCandidates, rivals: Rivals) -> Iterator[int]:
    """The splits that a right build may take: none that it sees is better beyond rounding."""
    best = candidates.optima(rivals.visible.nonzero()[0])[0]
    yield best
    merit, (_, highest) = candidates.ranking.merit, score_range(candidates, best, rivals.u)
    # Rounding reaches further than the ranking's own slack, but not a millionth of a merit.
    floor = merit[best] - candidates.ranking.slack - 1e-6 * abs(merit[best])
    for c in (~(merit < floor)).nonzero()[0].tolist():
        if c != best and candidates.split(c):
            lowest, _ = score_range(candidates, c, rivals.u)
            if highest is None or not highest < lowest:
                yield c
