"""Judging a whole model: every tree's nodes and claims, and then what is said of them all."""

from collections import Counter
from collections.abc import Iterable, Iterator
from dataclasses import replace

import numpy as np

from ..model.model import Model
from ..model.progress import progress
from ..model.tree import Tree
from .batch import Batch, members_of_batches
from .chance.draw_tests import DrawTests
from .chance.drawn_nodes import DrawnRulings
from .claims.model import of_model
from .claims.nodes import NodeClaims
from .problem import Problem
from .pruning.checks import of_pruning
from .rule.costs import Costs
from .rule.draws import has_unseeded_draws
from .rule.nodes import NodeRulings
from .rule.unknown_draws import UnknownDrawRulings
from .rulings import Objection, Ruling, Tally


class Judgement:
    """Run `objections` to its end, and the attributes are complete."""

    def __init__(self, problem: Problem) -> None:
        self.problem = problem
        self.model = model = problem.model
        self.tally: Tally = Counter()  # of the nodes
        self.claims: Counter[Ruling] = Counter()  # of all other rulings
        self.costs = Costs()
        self.unchecked = set(model.unchecked)  # what a pass does not cover
        self.undecided: set[str] = set()  # why some nodes are neither found right nor wrong
        self.unstated: set[str] = set()  # those of `unchecked` that nodes might have stated
        self.trees: list[Tree] = list(model.trees)  # each is replaced by its true tree
        options = model.options
        has_draws = options.max_features != "all" or options.ensemble.bootstrap
        has_draws |= model.conventions.random_thresholds or any(tree.drawn for tree in model.trees)
        self.draw_tests = DrawTests(problem, self.unchecked) if has_draws else None

    @property
    def truth(self) -> Model:
        """The subject's own splits, with the counts that the data gives them."""
        return replace(
            self.model, trees=tuple(self.trees), class_counts=self.problem.dataset.class_counts
        )

    def objections(self) -> Iterator[Objection]:
        """Floats may overflow or divide by 0 anywhere below. Every step is written to expect it."""
        steps = self._objections()
        while True:
            with np.errstate(all="ignore"):
                objection = next(steps, None)
            if objection is None:
                return
            yield objection

    def _objections(self) -> Iterator[Objection]:
        with progress("judging", len(self.trees)) as show:
            for batch in self.batches():
                yield from self.of_batch(self.rulings_of(batch))
                show(batch.members.stop)
        yield from self.of_draws()
        yield from self.counted(self.of_model())

    def batches(self) -> Iterator[Batch]:
        return (Batch(self.problem, members) for members in members_of_batches(self.problem))

    def rulings_of(self, batch: Batch) -> NodeRulings:
        if self.model.conventions.random_thresholds:
            return DrawnRulings(batch)
        return UnknownDrawRulings(batch) if has_unseeded_draws(self.model) else NodeRulings(batch)

    def of_batch(self, rulings: NodeRulings) -> Iterator[Objection]:
        is_left_over = rulings.settle(self.tally)
        if is_left_over.any() or rulings.draws.faults:
            yield from rulings.examine(is_left_over, self.tally, self.costs)
        # A cost is a share of the gains, so they matter only if an excuse has one, or yet may.
        if self.costs.lost or rulings.batch.members.stop < len(self.trees):
            self.costs.add_gains(rulings.batch.search, [mask for mask, _ in rulings.illegal])
        for t, truth in zip(rulings.batch.members, rulings.batch.true_trees(), strict=True):
            self.trees[t] = truth
            claims = NodeClaims(self.problem, t, truth)
            for nodes, ruling in claims.rulings():
                self.claims[ruling] += len(nodes)
                if ruling.fails(self.problem.strict):
                    yield from (Objection(t, node, ruling) for node in nodes)
            self.unstated.update(claims.unchecked())
            self.unchecked |= self.unstated
        if self.draw_tests:
            self.draw_tests.add(rulings, [self.trees[t] for t in rulings.batch.members])
        if self.model.options.prunes:
            yield from self.counted(self.of_pruning(rulings))

    def of_pruning(self, rulings: NodeRulings) -> Iterator[Objection]:
        return of_pruning(rulings, self.tally, self.unchecked, self.undecided)

    def of_draws(self) -> Iterator[Objection]:
        if self.draw_tests:
            yield from self.draw_tests.objections()

    def of_model(self) -> Iterator[Objection]:
        return of_model(self.problem, self.truth, self.unchecked)

    def counted(self, objections: Iterable[Objection]) -> Iterator[Objection]:
        """Count some rulings, and give those that fail."""
        for objection in objections:
            self.claims[objection.ruling] += 1
            if objection.ruling.fails(self.problem.strict):
                yield objection

    def counts(self, verdict: str) -> Counter[Ruling]:
        """How often each ruling with this verdict was given, to a node or to a claim."""
        counts: Counter[Ruling] = Counter()
        for ruling, n in (
            *self.claims.items(),
            *((ruling, n) for (_, ruling), n in self.tally.items()),
        ):
            counts[ruling] += n * (ruling.verdict == verdict)
        return +counts

    def conventions_used(self) -> Counter[str]:
        """How often each was needed."""
        used: Counter[str] = Counter()
        for ruling, n in self.counts("convention").items():
            used[ruling.kind] += n
        return used
