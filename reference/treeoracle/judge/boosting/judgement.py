"""Judging a booster: the same as any model, with batches that replay its gradients."""

from collections.abc import Iterator
from dataclasses import replace
from fractions import Fraction

import numpy as np

from ...exact.arrays import Floats
from ...model.errors import InputError
from ...model.fits import Fits
from ...model.tree import Tree
from ..batch import Batch, members_of_batches
from ..claims.truth import TrueTree
from ..judgement import Judgement
from ..problem import Problem
from ..rule.allowances.harm import MOST_HARM
from ..rule.costs import ROUNDING
from ..rulings import Objection, Ruling
from .batch import BoosterBatch
from .claims import LOST_IN_ROUNDING, is_lost_in_rounding, of_the_start
from .gradients import Replay

BLIND = 0.9  # of the gain: a booster that goes without more is useless


class BoosterJudgement(Judgement):
    def __init__(self, problem: Problem) -> None:
        super().__init__(problem)
        self.values = [_stated_values(tree, t) for t, tree in enumerate(self.trees)]
        # A tree that is never judged still answers queries with its values.
        for t, (tree, values) in enumerate(zip(self.trees, self.values, strict=True)):
            self.trees[t] = replace(tree, fits=Fits(tree.counts, values, values * np.nan))

    def batches(self) -> Iterator[Batch]:
        self.replay = Replay(self.problem)
        for members in members_of_batches(self.problem):
            batch = BoosterBatch(self.problem, members, self.replay, self.values)
            if batch.gradients:
                yield batch
            if (n_judged := len(batch.gradients)) < len(members):
                first = members[n_judged]
                self.undecided.add(f"the trees from {first} on, whose gradients are not finite")
                return

    def of_model(self) -> Iterator[Objection]:
        yield from (Objection(None, 0, ruling) for ruling in of_the_start(self.replay))
        if not self.replay.loss.has_classes:
            yield from self._if_blind()
        # A library's arithmetic is known to lose them. Of any other subject nothing is known.
        gaps = self.unchecked if self.model.dialect.name else self.undecided
        for tree, values in zip(self.trees, self.values, strict=True):
            if isinstance(tree, TrueTree) and self.replay.loss.has_classes:
                is_used = tree.shape.is_leaf & (tree.n_rows > 0)
                if (is_used & is_lost_in_rounding(tree.dues["value"], values)).any():
                    gaps.add(LOST_IN_ROUNDING)
        self.unchecked -= self.unstated  # its leaves need no counts
        yield from super().of_model()

    def _if_blind(self) -> Iterator[Objection]:
        """Later rounds can make up for what rounding hid from earlier ones, but then they must."""
        replay = self.replay
        name = replay.precision or ROUNDING
        share = self.costs.shares().get(name, 0)
        error = replay.weights.sum() * Fraction(replay.spread) ** 2
        most = max(MOST_HARM, Fraction(self.model.conventions.cancellation)) * error
        if share > BLIND and 0 < most < self.costs.lost.get(name, 0) / len(self.trees):
            detail = f"{name} would have to excuse {share:.0%} of what its trees could gain"
            yield Objection(None, 0, Ruling("premature", "rounding.harm", "useless trees", detail))


def _stated_values(tree: Tree, t: int) -> Floats:
    """Those of its nodes, or NaN. The later rounds build on those of the leaves."""
    assert tree.claims is not None
    claim = tree.claims.value
    is_silent = tree.shape.is_leaf.copy()
    is_silent[claim.nodes] = False
    if is_silent.any():
        raise InputError(
            f"tree {t}: leaf {is_silent.argmax()} states no prediction, which a booster needs"
        )
    return claim.by_node(len(tree.shape))
