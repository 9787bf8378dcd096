"""How all the trees of a model were pruned, and the trees that it states from before that."""

from collections.abc import Collection, Iterator, Sequence
from dataclasses import replace

import numpy as np

from ...exact.arrays import Ints
from ...model.claims import Claims
from ...model.shape import Shape
from ...model.tree import Tree
from ..findings import FAULTS, Objection, Ruling
from ..level import Tally, pending
from ..problem import Problem
from .checks import PruningChecks
from .cost import COST
from .order import ORDER
from .regrowth import Unpruned

OF_PRUNING = ORDER, COST, "rounding.pruning"
WRONG_SPLITS = "how a tree with a wrong split was pruned"
UNKNOWN_CUTS = "which leaves max_leaf_nodes or ccp_alpha should leave, as their draws are unknown"
NOT_A_PART = Ruling(
    "wrong value", COST, "contradiction", "the tree under `grown` has another split"
)


def before_pruning(problem: Problem) -> Problem | None:
    """The question whether the trees under `grown` are right, if the subject states them."""
    model = problem.model
    trees = []
    for tree in model.trees:
        if not model.options.ccp_alpha or tree.grown is None:
            return None
        sample = tree.claims.weights if tree.claims else None
        claims = replace(tree.grown.claims or Claims(), weights=sample)
        trees.append(replace(tree.grown, claims=claims))
    model = replace(model, options=replace(model.options, ccp_alpha=0.0), trees=tuple(trees))
    model = replace(model, out_of_bag_accuracy=None, answers=None, out_of_bag=None, restated=())
    return replace(problem, model=model)


class ModelPruning:
    """Run `objections` to its end, and the other attributes are complete."""

    def __init__(self, problem: Problem, wrong_trees: Collection[int | None]) -> None:
        self.problem, self.options, self.wrong_trees = problem, problem.model.options, wrong_trees
        self.unchecked: set[str] = {WRONG_SPLITS} if wrong_trees else set()
        self._n_cut, self._premature = 0, set[tuple[int, int]]()

    def regrowing(self) -> Iterator[Objection]:
        """Where the subject does not state what it cut."""
        most = self.options.max_leaf_nodes
        for t, tree in enumerate(self.problem.model.trees):
            if most is not None and (n_leaves := int(tree.shape.is_leaf.sum())) > most:
                detail = f"it has {n_leaves} leaves, but max_leaf_nodes is {most}"
                yield Objection(t, 0, Ruling("wrong value", ORDER, "too many leaves", detail))
            elif self.problem.model.conventions.random_thresholds:
                self.unchecked.add(UNKNOWN_CUTS)
            elif t not in self.wrong_trees:
                checks = PruningChecks.regrowing(self.problem.of_tree(t), t)
                yield from self._of_tree(t, checks, checks.unpruned.top)

    def from_grown(
        self, grown: Problem, truths: Sequence[Tree], found: Sequence[Objection]
    ) -> Iterator[Objection]:
        """Where it does. The judge has `found` these objections to the trees before pruning."""
        yield from (objection for objection in found if objection.tree is None)
        for t, truth in enumerate(truths):
            if t in self.wrong_trees:
                continue
            shape, own_found = self.problem.model.trees[t].shape, [o for o in found if o.tree == t]
            if isinstance(numbers := _numbers_in(truth.shape, shape), int):
                yield Objection(t, numbers, NOT_A_PART)
                continue
            own, place = np.zeros(len(truth.shape), bool), np.full(len(truth.shape), -1)
            own[numbers], place[numbers] = ~shape.is_leaf, np.arange(len(shape))
            for nodes, splits in truth.shape.generations():  # a cut node is shown at its leaf
                is_cut = ~own[nodes[splits.owner]]
                place[splits.child[is_cut]] = place[nodes[splits.owner[is_cut]]]
            for objection in own_found:
                node, ruling = objection.node, objection.ruling
                if not own[node] or ruling.verdict in FAULTS or ruling.rule in OF_PRUNING:
                    detail = f"node {node} under `grown`: {ruling.detail}"
                    yield self._noted(t, place.item(node), replace(ruling, detail=detail))
            if not any(objection.ruling.verdict == "wrong" for objection in own_found):
                unpruned = Unpruned.as_stated(grown.of_tree(t), t, truth)
                options = replace(self.options, max_leaf_nodes=None)
                yield from self._of_tree(t, PruningChecks(unpruned, own, options, True), place)

    def _of_tree(self, t: int, checks: PruningChecks, place: Ints) -> Iterator[Objection]:
        for node, ruling in checks.rulings():
            yield self._noted(t, place.item(node), ruling)
        self._n_cut += checks.n_cut
        self.unchecked |= checks.unchecked

    def _noted(self, t: int, node: int, ruling: Ruling) -> Objection:
        if ruling.verdict == "premature":
            self._premature.add((t, node))
        return Objection(t, node, ruling)

    def recount(self, tally: Tally) -> None:
        """Put each leaf that the walk left to these rules under its own ruling."""
        n_pending = tally.pop((True, pending(self.options)), 0)
        n_wrong = min(n_pending, len(self._premature))
        n_cut = n_pending - n_wrong if self.options.ccp_alpha else 0
        if self.options.max_leaf_nodes is not None:
            n_cut = min(n_cut, self._n_cut)
        counts = {
            Ruling("premature", pending(self.options).rule): n_wrong,
            Ruling("justified", COST): n_cut,
            Ruling("justified", ORDER): n_pending - n_wrong - n_cut,
        }
        tally.update({(True, ruling): n for ruling, n in counts.items() if n})


def _numbers_in(grown: Shape, shape: Shape) -> Ints | int:
    """Each node's number in the grown tree, or else the first node whose split is not there."""
    numbers, queue = np.zeros(len(shape), np.int64), [0]
    for node in queue:
        if children := shape.children(node):
            if shape.test(node) != grown.test(numbers.item(node)):
                return node
            numbers[children] = grown.children(numbers.item(node))
            queue += children
    return numbers
