"""Some trees of a booster, with their gradients.

A round's gradients follow from the values that the earlier trees state, right or wrong. So several
trees can be judged together, just as a forest's are, once each entry has its own g and h.
"""

from collections.abc import Iterator
from dataclasses import dataclass, replace
from functools import cached_property

import numpy as np

from ...exact.arrays import Floats, Mask
from ...model.conventions import Conventions
from ...model.fits import Fits
from ..batch import Batch
from ..claims.measured import counted_trees, nodes_of_trees
from ..claims.truth import TrueTree
from ..problem import Problem
from ..rule.allowances.allowance import Allowance
from ..rulings import Marks
from ..search.node import NodeCandidates
from ..search.search import Search
from .allowance import BoosterAllowance
from .claims import dues_of
from .departures import departures
from .edges import with_edges
from .formula import SecondOrderFormula
from .gradients import Gradients, Replay
from .ranges import Ranges
from .subsets import LibrarySearch


@dataclass(frozen=True)
class LibraryConventions(Conventions):
    """With the one field of a `Dialect` that hides candidates, as a convention may."""

    drops_features: bool = False


class BoosterBatch(Batch):
    """Of its members, it keeps those before the first whose gradients are not finite."""

    def __init__(
        self, problem: Problem, members: range, replay: Replay, values: list[Floats]
    ) -> None:
        super().__init__(problem, members)
        self.replay = replay
        self.values = values
        self.gradients: list[Gradients] = []
        ends = self.walk.ends.reshape(len(members), -1) - self.first[:-1, None]
        for t, nodes in zip(members, ends, strict=True):
            if (gradients := replay.step(t, values[t][nodes])) is None:
                break
            self.gradients.append(gradients)
        if 0 < len(self.gradients) < len(members):
            super().__init__(problem, members[: len(self.gradients)])
        self.drift = None  # `ranges` take its place
        drops = problem.model.dialect.drops_features
        self.conventions = LibraryConventions(**vars(self.conventions), drops_features=drops)

    @cached_property
    def ranges(self) -> Ranges:
        return Ranges(self.problem, self.replay, self.walk, self.gradients)

    @cached_property
    def search(self) -> Search:
        formula = SecondOrderFormula(self.problem.columns, self.ranges)
        if self.ranges.dialect.partitions:
            return LibrarySearch(self.ranges, formula)
        return Search(self.walk, formula, self.problem.is_exhaustive)

    def allowance(self, node: NodeCandidates, top: int, conventions: Conventions) -> Allowance:
        return BoosterAllowance(node, conventions, self.ranges, self._ancestors)

    @cached_property
    def _ancestors(self) -> dict[int, NodeCandidates]:
        """What `BoosterAllowance` has found out about nodes higher up."""
        return {}

    def threshold_marks(self) -> Marks:
        marks = with_edges(super().threshold_marks(), self.search, self.problem.model)
        return departures(self.ranges) + marks

    def is_pruned(self) -> Mask:
        """A tree with room for more leaves was cut short by nothing but the stop rules."""
        return self.walk.is_full

    def true_trees(self) -> Iterator[TrueTree]:
        dues = dues_of(self.ranges, self.search, self.problem.strict)
        weight = self.ranges.sums.weight
        drift = np.fmin(self.ranges.inherited(weight) / weight, 1) * self.replay.weights_round
        trees = counted_trees(self.problem.model, self.search)
        for t, tree, nodes in zip(self.members, trees, nodes_of_trees(self.search), strict=True):
            of_tree = {name: due.of(nodes) for name, due in dues.items()}
            fits = Fits(tree.counts, self.values[t], of_tree["impurity"].true)
            yield replace(tree, fits=fits, dues=of_tree, weight_drift=drift[nodes])
