"""Which tests a model's draws get. Features and samples may each raise half the false alarms."""

from collections.abc import Callable, Iterator

from ..problem import Problem
from ..rule.draws import has_unseeded_draws
from ..rule.nodes import NodeRulings
from ..rulings import Objection
from . import bootstraps
from .feature_ranks import WORSE, FeatureRanks
from .thresholds import DrawnThresholds

WEAKER_PASS = (
    "which features were drawn. This is the weaker pass: each split is the best on its own "
    "feature, and enough other features are no better"
)
DRAWN_CUTS = "which cuts were drawn. Each split is legal, and together they are only plausible"


class DrawTests:
    """Pruning and merging keep the luckier draws, so no test of those would be fair."""

    def __init__(self, problem: Problem, unchecked: set[str]) -> None:
        self.problem = problem
        self.unchecked = unchecked
        model = problem.model
        conventions = model.conventions
        self.bias = ""  # why the draws that the trees show are no fair sample, if they are not
        if model.resampling.repeats_features:
            self.bias = "given features twice"
        elif conventions.pruned or conventions.merged_leaves or model.options.prunes:
            self.bias = "pruned"
        self.gamblers: FeatureRanks | DrawnThresholds | None = None
        if conventions.random_thresholds:
            self.gamblers = DrawnThresholds(problem, bool(self.bias))
        elif has_unseeded_draws(model) and not self.bias:
            self.gamblers = FeatureRanks(problem)

    def add(self, rulings: NodeRulings) -> None:
        if self.gamblers:
            self.gamblers.add(rulings)
        is_weaker = (rulings.draws.unknown & rulings.is_open).any()
        if is_weaker and not isinstance(self.gamblers, DrawnThresholds):
            self.unchecked.add(WEAKER_PASS)

    def objections(self, judge_again: Callable[[], Iterator[NodeRulings]]) -> Iterator[Objection]:
        model = self.problem.model
        options = model.options
        chance = self.problem.false_alarm / 2
        if options.seed is None and options.ensemble.bootstrap:
            self.unchecked.add("that the bootstrap samples are a seed's; they are only plausible")
            yield from bootstraps.objections(self.problem, chance)
        if options.seed is None and any(tree.drawn for tree in model.trees):
            self.unchecked.add("that the recorded features are a seed's draws; no seed is stated")
        is_unseeded = options.seed is None or model.conventions.own_draws
        reason = f"since the trees are {self.bias}"
        if isinstance(self.gamblers, DrawnThresholds):
            self.unchecked.add(DRAWN_CUTS)
            if self.bias:
                self.unchecked.add(f"how many cuts were drawn, {reason}")
        elif self.gamblers and self.gamblers.suspects_too_few(chance) and self._has_near_ties():
            # Ranking beyond rounding is slow. A stake may be called in whenever it is high enough.
            careful = FeatureRanks(self.problem, beyond_rounding=True)
            for rulings in judge_again():
                careful.add(rulings)
                if careful.suspects_too_few(chance):
                    break
            self.gamblers.log_stakes[WORSE] = careful.log_stakes[WORSE]
        elif self.bias and options.max_features != "all" and is_unseeded:
            self.unchecked.add(f"whether the feature draws are plausible, {reason}")
        if self.gamblers:
            yield from self.gamblers.objections(chance)

    def _has_near_ties(self) -> bool:
        """Binary64 orders the scores of whole class counts rightly in all but huge nodes."""
        model = self.problem.model
        is_whole = self.problem.of_tree(0).dataset.factors is None
        counts_alone = is_whole and model.options.criterion.has_classes
        conventions = model.conventions
        return conventions.float32_scores or conventions.ordered_subsets or not counts_alone
