"""Judging a whole model: every tree's splits and claims, and what is said of them all."""

from collections import Counter
from collections.abc import Iterator
from dataclasses import replace

from ..model.model import Model
from ..model.progress import progress
from ..model.samples import batches
from ..model.tree import Tree
from .claims import ClaimChecks
from .findings import Objection, Ruling
from .level import Tally
from .model_claims import ModelChecks
from .problem import Problem
from .walk import Walk

WEAKER_PASS = (
    "the feature draws. This is the weaker pass: each split is the best on its own feature, and "
    "enough other features are no better"
)


class Judgement:
    """Run `objections` to its end, and the other attributes are complete."""

    def __init__(self, problem: Problem) -> None:
        self.problem, self.model = problem, problem.model
        self.tally: Tally = Counter()
        self.claims: Counter[Ruling] = Counter()
        self.unchecked = set(self._unchecked())
        self.true_trees: list[Tree] = []

    @property
    def truth(self) -> Model:
        """The subject's own splits, with the counts that the data gives them."""
        trees, counts = tuple(self.true_trees), self.problem.dataset.class_counts
        return replace(self.model, trees=trees, class_counts=counts)

    def objections(self) -> Iterator[Objection]:
        with progress("judging", len(self.model.trees)) as show:
            for batch in batches(self.problem.samples):
                done = len(self.true_trees)
                walk = Walk(self.problem, range(done, done + len(batch)))
                yield from walk.objections(lambda part: show(len(self.true_trees) + part))
                self.tally += walk.tally
                self.true_trees += walk.true_trees()
                self.unchecked.update([WEAKER_PASS] if walk.unknown_draws else [])
                for t in walk.members:
                    yield from self._claims(t)
        checks = ModelChecks(self.problem, self.truth)
        yield from self._counted(checks.objections())
        self.unchecked.update(checks.unchecked())

    def _claims(self, t: int) -> Iterator[Objection]:
        checks = ClaimChecks(self.problem, self.model.trees[t], self.true_trees[t])
        self.unchecked.update(checks.unchecked())
        return self._counted(Objection(t, node, ruling) for node, ruling in checks.rulings())

    def _counted(self, objections: Iterator[Objection]) -> Iterator[Objection]:
        for objection in objections:
            self.claims[objection.ruling] += 1
            if objection.ruling.fails(self.problem.strict):
                yield objection

    def _unchecked(self) -> Iterator[str]:
        model, options = self.model, self.model.options
        yield from model.unchecked
        if options.seed is None and options.ensemble.bootstrap:
            yield "the bootstrap samples, which are taken as the file states them"
        if options.seed is None and any(tree.drawn for tree in model.trees):
            yield "that the recorded features are a seed's draws; no seed is stated"
