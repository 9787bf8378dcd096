"""Judging a whole booster, round after round."""

from collections import Counter
from collections.abc import Iterator
from dataclasses import replace
from itertools import count

import numpy as np

from ...exact.arrays import Floats
from ...exact.rationals import exactly
from ...model.counts import Counts
from ...model.errors import InputError
from ...model.fits import Fits
from ...model.model import Model
from ...model.progress import progress
from ...model.tree import Tree
from ..answers import wrong_answers
from ..findings import Objection, Ruling, by_convention
from ..level import Tally
from ..model_claims import contradictions
from ..problem import Problem
from .answers import of_start
from .bins import Bins
from .claims import TreeClaims
from .gradients import WEIGHT, Gradients, Replay
from .nodes import Nodes
from .terms import Terms
from .trees import TreeJudgement

AUDITS = 6  # in each booster


class BoosterJudgement:
    """As `Judgement`. Run `objections` to its end, and the other attributes are complete."""

    def __init__(self, problem: Problem) -> None:
        self.problem, self.model = problem, problem.model
        self.tally: Tally = Counter()
        self.claims: Counter[Ruling] = Counter()
        self.unchecked = set(self.model.unchecked)
        self.true_trees = [_with_values(tree, t) for t, tree in enumerate(self.model.trees)]

    @property
    def truth(self) -> Model:
        """The subject's own splits and values, with the counts that the data gives them."""
        return replace(self.model, trees=tuple(self.true_trees))

    def objections(self) -> Iterator[Objection]:
        steps = self._steps()
        with progress("judging", self.model.options.ensemble.n_trees) as show:
            for done in count():
                # Sums without rows divide by 0, and a wrong subject's scores may overflow.
                with np.errstate(all="ignore"):
                    found = next(steps, None)
                if found is None:
                    return
                show(min(done, self.model.options.ensemble.n_trees))
                yield from found

    def _steps(self) -> Iterator[list[Objection]]:
        """The objections to the model as a whole, to each round, and to its answers."""
        replay, bins = Replay(self.problem), Bins(self.problem)
        yield self._counted(self._of_model(replay))
        for first in range(0, len(self.model.trees), len(replay.start)):
            gradients, found = replay.gradients(), []
            if not all(np.isfinite(own.g).all() for own in gradients):
                self.unchecked.add(f"the trees from {first} on, whose gradients are not finite")
                break
            for t, own in enumerate(gradients, first):
                found += self._of_tree(replay, own, Nodes(self.problem, bins, t), t)
            yield found
        yield self._counted(self._of_answers())

    def _of_model(self, replay: Replay) -> list[Objection]:
        model, rulings = self.model, [of_start(replay)]
        for name in model.dialect.name, replay.precision.convention:
            rulings.append(by_convention(name, "boosting.gradients") if name else None)
        if model.conventions.pruned or model.dialect.prunes_upwards:
            self.unchecked.add("whether the pruning was right")
        return [*contradictions(model), *(Objection(None, 0, r) for r in rulings if r)]

    def _of_tree(
        self, replay: Replay, gradients: Gradients, nodes: Nodes, t: int
    ) -> list[Objection]:
        terms, tree, strict = (
            Terms(self.model, replay, gradients, nodes),
            self.true_trees[t],
            self.problem.strict,
        )
        judgement = TreeJudgement(terms, t, self.problem.is_exhaustive)
        if t % -(-len(self.model.trees) // AUDITS) == 0:
            judgement.audit(t + len(nodes.rows[0]))
        self.tally.update(judgement.tally())
        assert tree.claims is not None and tree.fits is not None
        claims = TreeClaims(terms, t, tree.claims)
        stated = [Objection(t, *fault) for fault in claims.rulings(strict)]
        self.unchecked |= claims.unchecked

        replay.add(t % len(replay.start), tree.fits.values.take(nodes.ends))
        counts = _counts(gradients.unscaled(terms.sums[WEIGHT], 0))
        fits = Fits(counts, tree.fits.values, claims.impurities[0])
        self.true_trees[t] = replace(tree, counts=counts, fits=fits, claims=None)
        return [*judgement.objections(strict), *self._counted(stated)]

    def _of_answers(self) -> list[Objection]:
        answers = self.model.answers
        rulings = wrong_answers(self.problem, self.truth, answers) if answers else ()
        return [Objection(None, 0, ruling) for ruling in rulings]

    def _counted(self, objections: list[Objection]) -> list[Objection]:
        self.claims.update(objection.ruling for objection in objections)
        return [found for found in objections if found.ruling.fails(self.problem.strict)]


def _with_values(tree: Tree, t: int) -> Tree:
    """With the values that it claims as its fits. The later rounds build on those of its leaves."""
    assert tree.claims is not None
    claim, (values, deviations) = tree.claims.value, np.full((2, len(tree.shape)), np.nan)
    if len(silent := np.setdiff1d(tree.shape.is_leaf.nonzero()[0], claim.nodes)):
        raise InputError(f"tree {t}: leaf {silent[0]} states no prediction, which a booster needs")
    values[claim.nodes] = claim.values
    return replace(tree, fits=Fits(tree.counts, values, deviations))


def _counts(weights: Floats) -> Counts:
    weights = np.nan_to_num(weights)
    are_whole = weights[0] <= 2**53 and not (weights % 1).any()
    own, nodes = exactly(weights.astype(np.int64) if are_whole else weights), weights.nonzero()[0]
    wholes = own.wholes[nodes] if are_whole else own.wholes[nodes].astype(object)
    return Counts(nodes.searchsorted(np.arange(len(weights) + 1)), nodes * 0, wholes, own.unit)
