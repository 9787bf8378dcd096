"""Why best-first growth and pruning kept one split and cut another, and the pruning path."""

from collections.abc import Iterator
from dataclasses import replace
from fractions import Fraction
from functools import cache, cached_property

import numpy as np

from ..exact.arrays import Floats
from ..exact.bits import Exact
from ..fast.grow import grow_model
from ..fast.pruning.gains import Gains
from ..fast.pruning.rules import PruningPath
from ..model.dataset import Dataset
from ..model.model import Model
from ..model.traversal import generations, path_to
from ..model.wording import count_of
from ..spec.node import Stop
from ..spec.pruning.best_first import best_first
from ..spec.pruning.cost_complexity import weakest_links
from .numbers import digits_between, rounded
from .text import title


class Pruned:
    """A tree that was grown here with `max_leaf_nodes` or `ccp_alpha`. Nodes go by its numbers."""

    def __init__(self, model: Model, dataset: Dataset) -> None:
        self.options = model.options
        self.shape = model.trees[0].shape
        if self.options.ccp_alpha > 0:
            model = grow_model(dataset, replace(self.options, ccp_alpha=0.0))
        self.before = model.trees[0].shape  # as it was before `ccp_alpha`
        self._gains = Gains(model.trees[0], self.options.criterion)
        self.gain = cache(self._gains.exact)

    def _number_before(self, node: int) -> int:
        number = 0
        for edge in path_to(self.shape, node):
            number = self.before.children(number)[self.shape.branch[edge]]
        return number

    @cached_property
    def _turns(self) -> dict[int, int]:
        """Each split's place in the order of best-first growth, from 1."""
        order = best_first(0, self.before.children, self.gain, len(self.before))
        return {node: turn for turn, node in enumerate(order, 1)}

    def stop(self, leaf: int) -> Stop:
        """The rule that made a leaf of a node which growth alone would split."""
        was_leaf = self.before.is_leaf[self._number_before(leaf)]
        return Stop.BEST_FIRST if was_leaf else Stop.CCP_ALPHA

    def why_kept(self, node: int) -> Iterator[str]:
        number = self._number_before(node)
        alpha = Fraction(self.options.ccp_alpha)
        if self.options.max_leaf_nodes is not None:
            yield f"by gain, it is split number {self._turns[number]:,} [{Stop.BEST_FIRST}]"
        if alpha and not self.gain(number) > alpha * (len(self.before.children(number)) - 1):
            yield f"its own gain does not pay for its leaves, but {self._branch(number, True)}"

    def why_cut(self, leaf: int, n_children: int) -> str:
        if self.stop(leaf) == Stop.CCP_ALPHA:
            return f"pruned: {self._branch(self._number_before(leaf), False)}"
        allowed = f"the {count_of(self.options.max_leaf_nodes or 0, 'leaf', 'leaves')} allowed"
        if n_children > 2:
            return f"by its turn, {allowed} left no room for {n_children:,} children"
        return f"the tree had {allowed} before this gain was the largest"

    @cached_property
    def _per_leaf(self) -> tuple[Floats, Floats]:
        """Gains per added leaf: the least of each split, and the most of any split from it down."""
        added = (self.before.fan - 1).clip(min=1)
        low, high = (bound / added for bound in self._gains.bounds)
        high[self.before.is_leaf] = -np.inf
        for nodes, splits in reversed(list(generations(self.before))):
            np.maximum.at(high, nodes[splits.owner], high[splits.child])
        return low, high

    def _branch(self, number: int, is_kept: bool) -> str:
        """Of all the ways to keep some splits from here down, the one that pays best."""
        alpha = self.options.ccp_alpha
        low, high = self._per_leaf
        # Splits that all gain less than is sure to be had cannot be among them.
        sure = max(low[number], alpha) if is_kept else low[number]

        def children(node: int) -> list[int]:
            return self.before.children(node) if high[node] >= sure else []

        link = weakest_links(number, children, self.gain)[-1]
        each: Exact = link.gain * Fraction(1, link.added)
        shown = rounded(each, digits_between([each, Fraction(alpha)]))
        added = count_of(link.added, "more leaf", "more leaves")
        relation = "above" if is_kept else "not above"
        return f"its branch gains at best {shown} per leaf, with {added}: {relation} {alpha!r}"


def path_lines(model: Model, path: PruningPath) -> Iterator[str]:
    """The alphas are in full, so that each gives its subtree when it is passed as `ccp_alpha`."""
    yield title(model)
    yield f"{'ccp_alpha':<24}{'leaves':>9}  {error_name(model)}"
    for alpha, error, n_leaves in zip(*(column.tolist() for column in path), strict=True):
        yield f"{alpha!r:<24}{n_leaves:>9}  {error:.9g}"


def error_name(model: Model) -> str:
    return "error per row" if model.options.criterion.needs_labels else "risk"
