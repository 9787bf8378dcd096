"""Which tests a model's draws get. Features and samples may each raise half the false alarms."""

from collections.abc import Iterator, Sequence

import numpy as np

from ...exact.arrays import Floats
from ...model.shares import ratios
from ...model.tree import Tree
from ..claims.impurities import impurity_of
from ..problem import Problem
from ..rule.draws import has_unseeded_draws
from ..rule.nodes import NodeRulings
from ..rulings import Objection
from ..search.search import Search
from . import bootstraps
from .features import DrawnFeatures
from .thresholds import DrawnThresholds

WEAKER_PASS = (
    "which features were drawn. This is the weaker pass: each split is the best on its own "
    "feature, and enough other features are no better"
)
DRAWN_CUTS = "which cuts were drawn. Each split is legal, and together they are only plausible"


class DrawTests:
    """Where a branch may have been cut by a rule that the gamblers do not know, the luckier draws
    are those that survive, and no bet on them is fair. Until such a leaf is met, the trees are
    those that would have grown without that rule, and so the bets stand.
    """

    def __init__(self, problem: Problem, unchecked: set[str]) -> None:
        self.problem = problem
        self.unchecked = unchecked
        model = problem.model
        self.bias = ""  # why the draws that the trees show are no fair sample, if they are not
        if model.resampling.repeats_features:
            self.bias = "given features twice"
        self.thresholds = DrawnThresholds(problem) if model.conventions.random_thresholds else None
        self.features = None
        if has_unseeded_draws(model) and not self.thresholds:
            self.features = DrawnFeatures(problem)

    def add(self, rulings: NodeRulings, true_trees: Sequence[Tree]) -> None:
        conventions = self.problem.model.conventions
        may_be_cut = rulings.is_waiting & conventions.random_thresholds
        if conventions.pruned or conventions.merged_leaves:
            may_be_cut = rulings.is_leaf & rulings.is_open
        if may_be_cut.any():
            self.bias = self.bias or "pruned"
        if (rulings.draws.unknown & rulings.is_open).any() and not self.thresholds:
            self.unchecked.add(WEAKER_PASS)
        if not self.thresholds and (self.bias or not self.features):
            return
        search = rulings.batch.search
        if search.exhaustive:  # the bets need the gains as floats
            search = Search(search.walk, search.formula, exhaustive=False)
        rounding = np.nan_to_num(np.hstack([*map(self._rounding, true_trees)]), posinf=0)
        if self.thresholds:
            self.thresholds.add(rulings, search, rounding, bool(self.bias))
        elif self.features:
            self.features.add(rulings, search, rounding)

    def _rounding(self, tree: Tree) -> Floats:
        """For each node, how far the build's gains may be off.

        A gain is a difference of errors, so the bound on a stated impurity serves, with room to
        spare. A density's gains are left to the ranges of the search.
        """
        model = self.problem.model
        if not model.options.criterion.needs_labels:
            return np.zeros(len(tree.shape))
        _, doubt, noise = impurity_of(model, tree)
        return 16 * doubt * ratios(tree.counts.total, tree.counts.total[:1]) + 2 * noise

    def objections(self) -> Iterator[Objection]:
        model = self.problem.model
        options = model.options
        chance = self.problem.false_alarm / 2
        if options.seed is None and options.ensemble.bootstrap:
            self.unchecked.add("that the bootstrap samples are a seed's; they are only plausible")
            yield from bootstraps.objections(self.problem, chance)
        if options.seed is None and any(tree.drawn for tree in model.trees):
            self.unchecked.add("that the recorded features are a seed's draws; no seed is stated")
        reason = f"since the trees are {self.bias}"
        if self.thresholds:
            self.unchecked.add(DRAWN_CUTS)
            if self.bias:
                self.unchecked.add(f"how many cuts were drawn, {reason}")
            yield from self.thresholds.objections(chance, bool(self.bias))
        elif self.features and self.bias:
            self.unchecked.add(f"whether the feature draws are plausible, {reason}")
        elif self.features:
            yield from self.features.objections(chance)
