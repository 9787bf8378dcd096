"""CART keeps a split if, and only if, its branch does better on the held-out rows than a leaf."""

from collections.abc import Iterator
from dataclasses import replace

import numpy as np

from ...exact.arrays import Floats, Ints
from ...fast.grow import grow_model
from ...model.claims import Restated
from ...model.dataset import Dataset, translate
from ...model.model import Model
from ...model.routes import find_nodes
from ...model.shape import Kind
from ...model.traversal import parent_edges, path_to
from ...model.tree import Tree
from ..export import row_weights, y_of
from .samples import by_node

ROUNDING = 2.0**-20  # of its losses and thresholds, which are float32
CLEARLY = (
    2.0**-10
)  # a cut split that would have saved this share of the loss was not cut by rounding
MOST_LEAVES = 16  # those with the largest losses are split again


class Pruning:
    """`dataset` has the weights of all rows, and `kept` is 1 for those that the tree grew on."""

    def __init__(self, model: Model, dataset: Dataset, kept: Ints) -> None:
        claims, self.shape = model.trees[0].claims, model.routes[0]
        assert claims is not None
        self.options, self.dataset, self.is_kept = model.options, dataset, kept > 0
        self.ends = find_nodes(self.shape, dataset.data)
        self.answers = by_node(claims.value, self.shape)  # a value, or the index of a class
        if classes := dataset.schema.classes:
            self.answers[claims.prediction.nodes] = translate([*claims.prediction.values], classes)
        # What each node's held-out rows lose if it is a leaf, and if it is as in the tree.
        self.as_leaf, self.as_branch = np.zeros((2, n := len(self.shape)))
        rows = (~self.is_kept).nonzero()[0]
        at = self.ends[rows]
        while len(rows):
            self.as_leaf += np.bincount(at, self._losses(rows, self.answers[at]), n)
            self.as_branch += np.bincount(at, self._losses(rows, self.answers[self.ends[rows]]), n)
            rows, at = rows[at > 0], self.shape.owner[parent_edges(self.shape)[at[at > 0]]]

    def _losses(self, rows: Ints, answers: Floats | float) -> Floats:
        off = answers - y_of(self.dataset)[rows]
        errors = abs(np.sign(off)) if self.dataset.targets is None else off**2
        return np.asarray(row_weights(self.dataset)[rows] * errors)

    def faults(self) -> Iterator[Restated]:
        rounds = self.dataset.targets is not None or self.dataset.factors is not None
        is_needless = self.as_branch >= self.as_leaf * (1 + ROUNDING * rounds)
        for node in (is_needless & ~self.shape.is_leaf).nonzero()[0].tolist():
            yield self._fault(node, self.as_branch.item(node))
        if self.options.max_features != "all" or self.options.max_leaf_nodes:
            return  # nobody can tell how a leaf was split
        leaves = (self.shape.is_leaf & (self.as_leaf > 0)).nonzero()[0]
        for leaf in leaves[(-self.as_leaf[leaves]).argsort()[:MOST_LEAVES]].tolist():
            # The branch that was cut lost no more than its first split alone.
            if (loss := self._loss_if_split(leaf)) < self.as_leaf[leaf] * (1 - CLEARLY):
                yield self._fault(leaf, loss)

    def _fault(self, node: int, if_split: float) -> Restated:
        is_split = not self.shape.is_leaf[node]
        losses = f"{if_split:.6g} if it is split, and {self.as_leaf[node]:.6g} if not"
        said, due = ("split", "a leaf") if is_split else ("a leaf", "split")
        other = f"what its held-out rows call for (they lose {losses})"
        return Restated("growth.continue", "the node", said, other, due, 0, node)

    def _loss_if_split(self, leaf: int) -> float:
        """At most. It is infinite unless one threshold is better than all other splits."""
        grown_on, held_out = (
            ((self.ends == leaf) & own).nonzero()[0] for own in (self.is_kept, ~self.is_kept)
        )
        if not len(grown_on) or len(path_to(self.shape, leaf)) == self.options.max_depth:
            return np.inf
        first, last = (self._stump(grown_on, mirrored) for mirrored in (False, True))
        j, t = first.shape.feature.item(0), first.shape.threshold.item(0)
        mirror = self.dataset.data.shape[1] - 1 - last.shape.feature[0], -last.shape.threshold[0]
        if first.shape.kind[0] != Kind.AT_MOST or (j, t) != mirror:
            return np.inf
        x, losses = self.dataset.data[held_out, j], np.zeros(len(held_out))
        doubt = ROUNDING * abs(self.dataset.data[grown_on, j]).max()
        for child, may_reach in zip(
            first.shape.children(0), (x <= t + doubt, x >= t - doubt), strict=True
        ):
            for answer in self._answers(first, child):
                losses = np.maximum(losses, may_reach * self._losses(held_out, answer))
        return float(losses.sum())

    def _stump(self, rows: Ints, mirrored: bool) -> Tree:
        """Among equal splits, the first wins. In a mirrored table, that is the last."""
        dataset, D = self.dataset, self.dataset.data.shape[1]
        data, categories = dataset.data[rows], dataset.schema.categories
        if mirrored:
            data = (data * [1 if j in categories else -1 for j in range(D)])[:, ::-1]
            categories = {D - 1 - j: values for j, values in categories.items()}
        targets, factors = (
            None if own is None else own[rows] for own in (dataset.targets, dataset.factors)
        )
        schema = replace(dataset.schema, categories=categories)
        part = Dataset(data, dataset.labels[rows], dataset.weights[rows], schema, targets, factors)
        options = replace(self.options, max_depth=1, nominal=tuple(sorted(categories)))
        return grow_model(part, options).trees[0]

    def _answers(self, tree: Tree, node: int) -> list[float]:
        """Its value, rounded either way, or each class that may win its vote."""
        if tree.fits is not None:
            return [tree.fits.values.item(node) * (1 + off) for off in (-ROUNDING, ROUNDING)]
        counts = tree.counts.of(node)
        return [c for c, n in counts.items() if n >= max(counts.values()) * (1 - ROUNDING)]
