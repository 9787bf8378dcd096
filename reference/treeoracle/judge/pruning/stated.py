"""A subject that states its trees as they were before `ccp_alpha`, under `grown`.

Those are judged as trees without `ccp_alpha`, draws and all. Then each must give its pruned tree.
"""

from collections.abc import Iterator
from dataclasses import replace

import numpy as np

from ...model.claims import Claims
from ...model.traversal import generations, numbers_in
from ..judgement import Judgement
from ..problem import Problem
from ..rule.nodes import NodeRulings
from ..rulings import FAULTS, Objection, Ruling
from .checks import WRONG_SPLITS, PruningChecks, recount
from .cost import COST
from .grown import Grown
from .order import ORDER

OF_PRUNING = ORDER, COST, "rounding.pruning"
NOT_A_PART = Ruling(
    "wrong value", COST, "contradiction", "the tree under `grown` has another split"
)


def before_pruning(problem: Problem) -> Problem:
    """Are the trees under `grown` right? They have the pruned ones' samples."""
    model = problem.model
    trees = []
    for tree in model.trees:
        assert tree.grown is not None
        sample = tree.claims.weights if tree.claims else None
        trees.append(
            replace(tree.grown, claims=replace(tree.grown.claims or Claims(), weights=sample))
        )
    model = replace(model, options=replace(model.options, ccp_alpha=0.0), trees=tuple(trees))
    model = replace(model, out_of_bag_accuracy=None, answers=None, out_of_bag=None, restated=())
    return replace(problem, model=model)


class JudgementWithGrown(Judgement):
    def __init__(self, problem: Problem) -> None:
        super().__init__(problem)
        self.draw_tests = None
        self._wrong_trees: set[int] = set()

    def of_pruning(self, rulings: NodeRulings) -> Iterator[Objection]:
        """It waits until all the pruned trees have been judged."""
        self._wrong_trees |= rulings.wrong_trees
        self._waiting = rulings.waiting
        if rulings.wrong_trees:
            self.unchecked.add(WRONG_SPLITS)
        return iter(())

    def of_draws(self) -> Iterator[Objection]:
        """They are tested on the grown trees, where the unlucky ones have not been cut."""
        earlier = Judgement(before_pruning(self.problem))
        for batch in earlier.batches():
            rulings = earlier.rulings_of(batch)
            found = list(earlier.of_batch(rulings))
            for t in sorted(set(batch.members) - self._wrong_trees):
                objections = [objection for objection in found if objection.tree == t]
                yield from self.counted(self._of_tree(rulings, t, objections))
        yield from earlier.of_draws()
        self.unchecked |= earlier.unchecked - earlier.unstated  # its leaves answer no query
        self.undecided |= earlier.undecided
        # A convention that only the cut branches need is reported too.
        for name, n in earlier.conventions_used().items():
            if name not in self.conventions_used():
                self.claims[Ruling("convention", COST, name)] += n

    def _of_tree(self, rulings: NodeRulings, t: int, found: list[Objection]) -> Iterator[Objection]:
        """`found` has the objections to the grown tree. A cut node is shown at its leaf."""
        shape = self.problem.model.trees[t].shape
        grown_shape = rulings.batch.problem.model.trees[t].shape
        if isinstance(numbers := numbers_in(grown_shape, shape), int):
            yield Objection(t, numbers, NOT_A_PART)
            return
        own = set(numbers[~shape.is_leaf].tolist())
        place = np.full(len(grown_shape), -1)
        place[numbers] = np.arange(len(shape))
        for nodes, splits in generations(grown_shape):
            is_cut = place[splits.child] < 0
            place[splits.child[is_cut]] = place[nodes[splits.owner[is_cut]]]
        faults = []
        for objection in found:
            ruling = objection.ruling
            if objection.node not in own or ruling.verdict in FAULTS or ruling.rule in OF_PRUNING:
                detail = f"node {objection.node} under `grown`: {ruling.detail}"
                faults.append((place.item(objection.node), replace(ruling, detail=detail)))
        cut: set[int] = set()
        if t not in rulings.wrong_trees:
            checks = PruningChecks(
                Grown(rulings, t), own, None, self.model.options.ccp_alpha, is_stated=True
            )
            faults += [(place.item(node), ruling) for node, ruling in checks.rulings()]
            cut = set(place[[*checks.cut]].tolist())
        recount(self.tally, self._waiting, faults, cut)
        yield from (Objection(t, node, ruling) for node, ruling in faults)
