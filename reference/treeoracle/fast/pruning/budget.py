"""Pruning grown trees, and not growing what `max_leaf_nodes` cannot keep."""

from collections.abc import Callable, Iterable

import numpy as np

from ...exact.arrays import Floats, Ints, Mask
from ...model.shape import Shape
from ...model.tree import Tree
from ...spec.options import Options
from .gains import Gains
from .rules import kept_splits
from .subtrees import reached, subtree


class Budget:
    """Guesses which nodes best-first growth never reaches, in trees that grow level by level.

    Call a split's *strength* the least gain on the way down to it, its own included. Best-first
    growth makes all stronger splits before it. So if those use up the leaves, its children are
    never reached.
    """

    def __init__(self, most_added: int | None) -> None:
        self.most_added = most_added
        self._above: Floats | None = None  # per node of the level: its parent's strength
        self._is_reached: Mask | None = None
        self._leaders = np.zeros((3, 0))  # the strongest splits: tree, strength, added leaves
        self._levels: list[tuple[Ints, Mask]] = []

    def wanted(self, tree: Ints) -> Mask:
        """Which nodes of the next level to search, given the tree of each."""
        wanted = np.ones(len(tree), bool) if self._is_reached is None else self._is_reached
        if self.most_added is not None:
            self._levels.append((tree, wanted))
        return wanted

    def hear(self, searched: Mask, splits: Shape, gains: Callable[[], Floats]) -> None:
        """`splits` and `gains` have an entry per searched node. A gain may be rough, or NaN."""
        if self.most_added is None:
            return
        tree = self._levels[-1][0][searched]
        strength = np.fmin(gains(), np.inf if self._above is None else self._above[searched])
        new = np.array([tree, strength, splits.fan - 1])[:, ~splits.is_leaf]
        leaders = np.append(self._leaders, new, axis=1)
        owner, strengths, added = leaders = leaders[:, np.lexsort((-leaders[1], leaders[0]))]
        spent = added.cumsum() - added
        has_room = spent - spent[owner.searchsorted(owner)] < self.most_added
        self._leaders = leaders[:, has_room]
        weakest = np.full(len(self._levels[0][0]), np.inf)
        np.minimum.at(weakest, owner[has_room].astype(np.int64), strengths[has_room])
        floor = weakest.take(tree)
        is_strong = strength >= floor * (1 - 1e-9 * np.sign(floor))
        self._above = strength[splits.owner]
        self._is_reached = is_strong[splits.owner] & (len(self._levels) <= self.most_added)

    def searched(self, t: int) -> Mask:
        """Per node of tree t, in level order: was it wanted?"""
        return np.concatenate([wanted[tree == t] for tree, wanted in self._levels])


def grow_and_prune(grow: Callable[[Budget], Iterable[Tree]], options: Options) -> list[Tree]:
    """The trees that `grow` gives, less what the options prune.

    The budget's guess fails where a split with many children is passed over, or a rough gain
    misleads. The exact order shows that, and the trees are grown again with more to spend.
    """
    if not options.prunes:
        return list(grow(Budget(None)))
    most_added = options.max_leaf_nodes and min(options.max_leaf_nodes, 2**53)
    while True:
        budget = Budget(most_added)
        trees = []
        for t, tree in enumerate(grow(budget)):
            gains = Gains(tree, options.criterion)
            first, kept = kept_splits(gains, options, gains.bounds)
            if most_added and not budget.searched(t)[reached(tree.shape, first)].all():
                most_added *= 4
                break
            trees.append(subtree(tree, kept))
        else:
            return trees
