"""CART keeps a split if, and only if, its branch does better on the held-out rows than a leaf."""

from collections.abc import Iterator
from dataclasses import replace

import numpy as np

from ...exact.arrays import Floats, Ints
from ...judge.search.node import each_node
from ...model.claims import Restated
from ...model.dataset import Dataset, translate
from ...model.model import Model
from ...model.routes import find_nodes
from ...model.traversal import parent_edges, path_to
from ...show.shortlist import ROOT, search_of
from ...spec.growth import reason_to_stop
from ...spec.node import Node
from ...spec.splits import AtMost, Fit, Split, Summary

ROUNDING = 2.0**-20  # of its losses and thresholds, which are float32
CLEARLY = 2.0**-10  # rounding cannot cut a split that would have saved this share of the loss
MOST_LEAVES = 16  # those with the largest losses are split again


class Pruning:
    """`dataset` has the weights of all rows, and `kept` is 1 for those that the tree grew on."""

    def __init__(self, model: Model, dataset: Dataset, kept: Ints) -> None:
        claims = model.trees[0].claims
        assert claims is not None
        self.options = replace(model.options, nominal=tuple(sorted(dataset.schema.categories)))
        self.model = replace(model, options=self.options, schema=dataset.schema)
        self.shape = model.routes[0]
        self.dataset = dataset
        self.is_kept = kept > 0
        self.ends = find_nodes(self.shape, dataset.data)
        self.answers = claims.value.by_node(len(self.shape))  # a value, or the index of a class
        if classes := dataset.schema.classes:
            self.answers[claims.prediction.nodes] = translate([*claims.prediction.values], classes)
        # What each node's held-out rows lose if it is a leaf, and if it is as in the tree.
        n = len(self.shape)
        self.as_leaf = np.zeros(n)
        self.as_branch = np.zeros(n)
        rows = (~self.is_kept).nonzero()[0]
        at = self.ends[rows]
        while len(rows):
            self.as_leaf += np.bincount(at, self._losses(rows, self.answers[at]), n)
            self.as_branch += np.bincount(at, self._losses(rows, self.answers[self.ends[rows]]), n)
            rows = rows[at > 0]
            at = self.shape.owner[parent_edges(self.shape)[at[at > 0]]]

    def _losses(self, rows: Ints, answers: Floats | float) -> Floats:
        off = answers - self.dataset.y[rows]
        errors = abs(np.sign(off)) if self.dataset.targets is None else off**2
        return np.asarray(self.dataset.row_weights[rows] * errors)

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
        grown_on = np.flatnonzero((self.ends == leaf) & self.is_kept)
        held_out = np.flatnonzero((self.ends == leaf) & ~self.is_kept)
        split = self._only_best_split(grown_on, depth=len(path_to(self.shape, leaf)))
        if split is None or not isinstance(split.test, AtMost):
            return np.inf
        column = self.dataset.data[:, split.feature]
        doubt = ROUNDING * abs(column[grown_on]).max()
        may_go_left = column[held_out] <= split.test.threshold + doubt
        may_go_right = column[held_out] >= split.test.threshold - doubt
        classes = np.unique(self.dataset.labels[grown_on]).tolist()
        losses = np.zeros(len(held_out))
        for child, may_reach in zip(split.children, (may_go_left, may_go_right), strict=True):
            for answer in _answers(child, classes):
                losses = np.maximum(losses, may_reach * self._losses(held_out, answer))
        return float(losses.sum())

    @np.errstate(all="ignore")
    def _only_best_split(self, rows: Ints, depth: int) -> Split | None:
        """None if a stop rule ends a node of these rows, or if several splits tie for the best."""
        dataset = self.dataset
        weights = dataset.true_weights(rows, dataset.weights[rows])
        node = Node(dataset.data[rows], dataset.y[rows], weights=weights)
        if not len(rows) or reason_to_stop(len(rows), node.n_labels, depth, self.options):
            return None
        [candidates] = each_node(search_of(self.model, node, node.weight()), ROOT, None)
        optima = candidates.optima(candidates.legal)
        if len(optima) != 1 or not self.options.enough_gain(candidates.gain(optima[0])):
            return None
        return candidates.split(optima[0])


def _answers(child: Summary, classes: list[int]) -> list[float]:
    """Its value, rounded either way, or each of its parent's classes that may win its vote."""
    if isinstance(child, Fit):
        return [float(child.value) * (1 + off) for off in (-ROUNDING, ROUNDING)]
    least = max(child) * (1 - ROUNDING)
    return [c for c, weight in zip(classes, child, strict=True) if weight >= least]
