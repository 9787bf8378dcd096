"""Some trees of the subject that are judged together, with their nodes numbered through."""

from __future__ import annotations

from collections.abc import Iterator
from functools import cached_property

import numpy as np

from ..exact.arrays import Floats, Mask
from ..model.assembly import numbered_through
from ..model.conventions import Conventions
from ..model.ranges import in_batches, offsets
from .claims.measured import true_trees
from .claims.truth import TrueTree
from .problem import Problem
from .rule.allowances.allowance import Allowance
from .rule.allowances.drift import Drift, root_impurities
from .rule.allowances.rounding import TreeAllowance
from .rule.forms import threshold_marks
from .rulings import Marks, Objection, Ruling
from .search.formulas import formula_for
from .search.node import NodeCandidates
from .search.search import Search
from .walk import Entries, Roots, Walk

MOST_ENTRIES = 1 << 16  # in a batch of several trees
MOST_CELLS = 1 << 21


def members_of_batches(problem: Problem) -> list[range]:
    """Small trees go together, so that each step of numpy's does enough work to be worth it."""
    sizes = np.array([len(sample.rows) for sample in problem.samples])
    most = min(MOST_ENTRIES, 1 + MOST_CELLS // problem.dataset.data.shape[1])
    batches = in_batches(sizes, 1 if problem.model.resampling.by_tree else most)
    return [range(batch[0], batch[-1] + 1) for batch in batches]


class Batch:
    """A booster's batch differs in its formula, its allowance and what its nodes must state."""

    def __init__(self, problem: Problem, members: range) -> None:
        self.problem = problem.of_tree(members[0])
        self.members = members
        self.conventions = problem.model.conventions
        self.options = problem.model.options
        sizes = [len(problem.model.trees[t].shape) for t in members]
        self.first = offsets(np.array(sizes))  # the number of each tree's root, and one more
        self.walk = self._walk()

    def _walk(self) -> Walk:
        model = self.problem.model
        dataset = self.problem.dataset
        samples = [self.problem.samples[t] for t in self.members]
        n_rows = np.array([len(sample.rows) for sample in samples])
        row = np.concatenate([sample.rows for sample in samples])
        weight = dataset.true_weights(row, np.concatenate([sample.weights for sample in samples]))
        bounds = offsets(n_rows)
        N = {t: weight[bounds[i] : bounds[i + 1]].sum() for i, t in enumerate(self.members)}
        corners = np.array([sample.box for sample in samples if sample.box])
        roots = Roots(
            node=self.first[:-1],
            tree=np.array(self.members),
            depth=np.zeros_like(n_rows),
            key=np.array([sample.key for sample in samples], np.uint64),
            boxes=(corners[:, 0], corners[:, 1]) if len(corners) else None,
            n_rows=n_rows,
            entries=np.arange(len(row)),
        )
        shapes = [model.trees[t].shape for t in self.members]
        shape = shapes[0] if len(shapes) == 1 else numbered_through(shapes)[0]
        entries = Entries(dataset, self.options, row, weight, N)
        return Walk(entries, shape, shape.route(self.conventions), roots)

    @cached_property
    def search(self) -> Search:
        formula = formula_for(self.walk.entries, self.problem.columns)
        return Search(self.walk, formula, self.problem.is_exhaustive)

    @cached_property
    def drift(self) -> Drift | None:
        """None where all that is summed is whole weights, which floats add up exactly."""
        dataset = self.problem.dataset
        is_whole = dataset.targets is None and dataset.factors is None
        return None if is_whole else Drift(self.problem.model, self.walk)

    def allowance(self, node: NodeCandidates, top: int, conventions: Conventions) -> Allowance:
        """That of a node which is, or was grown from, the batch's node `top`."""
        noise = None if self.drift is None else self.drift.noise_at(top)
        return TreeAllowance(node, conventions, noise, lambda: self._root_impurity.item(top))

    @cached_property
    def _root_impurity(self) -> Floats:
        return root_impurities(self.walk)[self.walk.root]

    def threshold_marks(self) -> Marks:
        return threshold_marks(self.walk, self.conventions)

    def is_pruned(self) -> Mask:
        """For each node: may a rule of pruning have made it a leaf?"""
        return np.full(len(self.walk.shape), self.options.prunes)

    def true_trees(self) -> Iterator[TrueTree]:
        return true_trees(self.problem.model, self.search, self.drift)

    def objection(self, node: int, ruling: Ruling) -> Objection:
        """At the node's place in its own tree."""
        tree = self.walk.tree.item(node)
        return Objection(tree, node - self.first.item(tree - self.members[0]), ruling)
