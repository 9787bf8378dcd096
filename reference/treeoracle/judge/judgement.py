"""Judging a whole model: every tree's splits and claims, and what is said of them all."""

from collections import Counter, deque
from collections.abc import Iterator
from dataclasses import replace

from ..exact.arrays import Mask
from ..model.model import Model
from ..model.progress import progress
from ..model.samples import batches
from ..model.tree import Tree
from . import bootstraps
from .claims import ClaimChecks
from .drawn.evidence import Evidence
from .feature_ranks import FeatureRanks
from .findings import Objection, Ruling
from .level import Tally
from .model_claims import ModelChecks
from .problem import Problem
from .pruning.models import ModelPruning, before_pruning
from .skimming import skimmed_trees
from .walk import Walk

WEAKER_PASS = (
    "which features were drawn. This is the weaker pass: each split is the best on its own "
    "feature, and enough other features are no better"
)
DRAWN_CUTS = "which cuts were drawn. Each split is legal, and together they are only plausible"


class Judgement:
    """Run `objections` to its end, and the other attributes are complete."""

    def __init__(self, problem: Problem) -> None:
        self.problem, self.model = problem, problem.model
        self.tally: Tally = Counter()
        self.claims: Counter[Ruling] = Counter()
        self.unchecked = set(self.model.unchecked)
        self._unstated: set[str] = set()  # those of `unchecked` that nodes might have stated
        self.true_trees: list[Tree] = []

    @property
    def truth(self) -> Model:
        """The subject's own splits, with the counts that the data gives them."""
        trees, counts = tuple(self.true_trees), self.problem.dataset.class_counts
        return replace(self.model, trees=trees, class_counts=counts)

    def objections(self) -> Iterator[Objection]:
        ranks, skimmed, wrong_trees = self._gamblers(), skimmed_trees(self.problem), set()
        with progress("judging", len(self.model.trees)) as show:
            for walk in self._walks(ranks, skimmed):
                for objection in walk.objections(lambda part: show(len(self.true_trees) + part)):
                    if objection.ruling.verdict == "wrong":
                        wrong_trees.add(objection.tree)
                    yield objection
                self.tally += walk.tally
                self.true_trees += walk.true_trees()
                self.unchecked.update([WEAKER_PASS] if walk.unknown_draws else [])
                for t in walk.members:
                    yield from self._claims(t)
        if isinstance(ranks, FeatureRanks) and skimmed.any() and not ranks.is_hopeless():
            for walk in self._walks(ranks := FeatureRanks(self.problem)):
                deque(walk.objections(lambda _: None), maxlen=0)
        if (grown := before_pruning(self.problem)) is None:  # whose judgement tests the draws
            yield from self._randomness(ranks)
        if self.model.options.prunes:
            yield from self._pruning(ModelPruning(self.problem, wrong_trees), grown)
        checks = ModelChecks(self.problem, self.truth)
        yield from self._counted(checks.objections())
        self.claims += checks.passed
        self.unchecked.update(checks.unchecked())

    def _gamblers(self) -> FeatureRanks | Evidence | None:
        """Pruning and merging keep the luckier draws, so no test of those would be fair."""
        model, conventions = self.model, self.model.conventions
        biased = conventions.pruned or conventions.merged_leaves or model.options.prunes
        biased = biased or model.resampling.repeats_features
        if conventions.random_thresholds:
            return Evidence(self.problem, biased)
        return None if biased else FeatureRanks(self.problem)

    def _pruning(self, pruning: ModelPruning, grown: Problem | None) -> Iterator[Objection]:
        if grown is None:
            yield from self._counted(pruning.regrowing())
        else:
            earlier = Judgement(grown)
            found = list(earlier.objections())
            yield from self._counted(pruning.from_grown(grown, earlier.true_trees, found))
            self.unchecked |= earlier.unchecked - earlier._unstated  # they answer no query
            # A convention that only the cut branches need is reported too.
            used = {ruling.kind for ruling in (*self.claims, *(r for _, r in +self.tally))}
            for ruling, n in [
                *earlier.claims.items(),
                *((r, n) for (_, r), n in earlier.tally.items()),
            ]:
                if ruling.verdict == "convention" and ruling.kind not in used and n:
                    self.claims[ruling] += n
        pruning.recount(self.tally)
        self.unchecked |= pruning.unchecked

    def _walks(
        self, draws: FeatureRanks | Evidence | None, skimmed: Mask | None = None
    ) -> Iterator[Walk]:
        """The trees that go down together must give the rows the same weights."""
        samples, first = self.problem.samples, 0
        sizes = [1] * len(samples) if self.model.resampling.by_tree else map(len, batches(samples))
        for size in sizes:
            yield Walk(self.problem.of_tree(first), range(first, first + size), draws, skimmed)
            first += size

    def _claims(self, t: int) -> Iterator[Objection]:
        checks = ClaimChecks(self.problem, t, self.true_trees[t])
        self._unstated.update(checks.unchecked())
        self.unchecked |= self._unstated
        return self._counted(Objection(t, node, ruling) for node, ruling in checks.rulings())

    def _counted(self, objections: Iterator[Objection]) -> Iterator[Objection]:
        for objection in objections:
            self.claims[objection.ruling] += 1
            if objection.ruling.fails(self.problem.strict):
                yield objection

    def _has_near_ties(self) -> bool:
        """Binary64 orders the scores of whole class counts rightly in all but huge nodes."""
        is_whole = self.problem.sums(0).dataset.factors is None
        counts_alone = is_whole and self.model.options.criterion.has_classes
        conventions = self.model.conventions
        return conventions.float32_scores or conventions.ordered_subsets or not counts_alone

    def _ranks_beyond_rounding(self, chance: float) -> FeatureRanks:
        """Walk again, which is slow. A stake may be called in whenever it is high enough."""
        ranks = FeatureRanks(self.problem, beyond_rounding=True)
        for t in range(len(self.model.trees)):
            walk = Walk(self.problem.of_tree(t), range(t, t + 1), ranks)
            deque(walk.objections(lambda _: None), maxlen=0)
            if ranks.suspects_too_few(chance):
                break
        return ranks

    def _randomness(self, ranks: FeatureRanks | Evidence | None) -> Iterator[Objection]:
        """The draws that no seed gives. Each kind may raise half of the false alarms."""
        options, chance = self.model.options, self.problem.false_alarm / 2
        own_draws = self.model.conventions.own_draws
        if options.seed is None and options.ensemble.bootstrap:
            self.unchecked.add("that the bootstrap samples are a seed's; they are only plausible")
            yield from bootstraps.objections(self.problem, chance)
        if options.seed is None and any(tree.drawn for tree in self.model.trees):
            self.unchecked.add("that the recorded features are a seed's draws; no seed is stated")
        why = "pruned" if not self.model.resampling.repeats_features else "given features twice"
        if isinstance(ranks, Evidence):
            self.unchecked.add(DRAWN_CUTS)
            if ranks.is_biased:
                self.unchecked.add(f"how many cuts were drawn, since the trees are {why}")
            yield from ranks.objections(chance)
        elif ranks is not None:
            if ranks.suspects_too_few(chance) and self._has_near_ties():
                ranks.revise(self._ranks_beyond_rounding(chance))
            yield from ranks.objections(chance)
        elif options.max_features != "all" and (options.seed is None or own_draws):
            self.unchecked.add(
                f"whether the feature draws are plausible, since the trees are {why}"
            )
