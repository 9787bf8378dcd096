"""The weaker test of a large forest's splits, on no more features than it needs [draw.features].

A split passes once its own feature and D_try - 1 others are shown to be no better. Only the tests
of the draws need every feature, and a few trees are enough to show that those are honest.
"""

import numpy as np

from ..exact.arrays import Ints, Mask
from ..model.proposals import Standing
from ..model.subtrees import with_leaves
from .draws import count_standings, is_seeded
from .examine import UNLUCKY
from .level import CHOICES, LevelRulings, Tally
from .open_nodes import OpenNodes
from .problem import Problem
from .tracing import Traces

FEWEST_SPLITS = 1024  # about so many, or more, are in the trees that are searched in full
LONGEST_STRIDE = 10  # from one such tree to the next
SPARE = 1  # features that are searched beyond those needed, since some turn out better


def skimmed_trees(problem: Problem) -> Mask:
    model, D = problem.model, problem.dataset.data.shape[1]
    trees, n_splits = model.trees, sum(len(tree.shape) // 2 for tree in model.trees)
    is_known = is_seeded(model) or any(tree.drawn for tree in trees)
    saves_little = 2 * (model.options.features_to_try(D) + SPARE) > D
    if problem.strict or is_known or saves_little or model.conventions.random_thresholds:
        return np.zeros(len(trees), bool)
    stride = max(1, min(n_splits // FEWEST_SPLITS, LONGEST_STRIDE))
    if stride > 1 and len({tree.shape.threshold.tobytes() for tree in trees}) < len(trees):
        stride = 1  # the test for copies needs them in full
    return np.asarray(np.arange(len(trees)) % stride > 0)


class Skim(LevelRulings):
    """It can only pass a node. `wanted` has those of the skimmed trees."""

    def __init__(
        self,
        problem: Problem,
        nodes: OpenNodes,
        places: tuple[Ints, Ints],
        traces: Traces,
        wanted: Mask,
    ) -> None:
        self.wanted = wanted & ~traces.own_splits.is_leaf & (nodes.stops == 0)
        super().__init__(problem, nodes, places, traces)

    def _compare(self) -> None:
        """The features that the forest splits on the least are the likeliest to be no better."""
        D = self.draws.competing.shape[1]
        self.needed = self.level.options.features_to_try(D)
        uses = np.append(self.problem.model.splits_by_feature, np.zeros(D))[:D]
        *weakest, reserve = uses.argsort(kind="stable")[: self.needed + SPARE].tolist()
        searched = np.zeros_like(self.draws.competing)
        searched[:, weakest] = True
        extra = np.where(searched[0].take(self.own), reserve, self.own)
        searched[np.arange(len(searched)), extra] = True
        own_splits = with_leaves(self.traces.own_splits, self.wanted)
        self.comparison = self.search.compare(searched & self.wanted[:, None], own_splits)

    def passed(self, tally: Tally) -> Mask:
        """Count those that pass, and return them."""
        said = self.comparison
        n_usable, _, n_better = count_standings(said.standing)
        drawable = self.needed + SPARE if self.conventions.own_draws else n_usable
        plain = said.standing[np.arange(len(self.own)), self.own] == Standing.TIED.value
        plain &= self.wanted & said.gains_enough & (drawable - n_better >= self.needed)
        return self._count(plain, np.full(len(plain), CHOICES.index(UNLUCKY)), tally)[0]
