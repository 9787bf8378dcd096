"""Judging a whole model: every tree's splits and statements, and what is said of them all."""

from collections import Counter
from collections.abc import Iterator
from dataclasses import replace

import numpy as np

from ..errors import brief
from ..fast.forests import out_of_bag
from ..fast.route import find_nodes
from ..flat import FlatTree
from ..progress import progress
from ..record import Record
from .findings import Finding, Ruling
from .hearing import Tally
from .statements import Statements, wrong
from .trial import Trial
from .walk import MOST_ROWS_LISTED, Walk

HEADER = {"format", "options", "conventions", "n_features", "feature_names", "classes"}
HEADER |= {"label_name", "weight_name", "$schema"}


class Judgement:
    """Run `findings` to its end, and the other attributes are complete."""

    def __init__(self, trial: Trial) -> None:
        self.trial, self.record = trial, trial.record
        self.tally: Tally = Counter()
        self.values: Counter[Ruling] = Counter()
        self.unchecked: set[str] = set()
        self.true_trees: list[FlatTree] = []

    @property
    def truth(self) -> Record:
        """The subject's own splits, with the counts that the data gives them."""
        trees, counts = tuple(self.true_trees), self.trial.dataset.class_counts
        return replace(self.record, trees=trees, class_counts=counts, stated=None)

    def findings(self) -> Iterator[Finding]:
        with progress("judging", len(self.record.trees)) as show:
            for t in range(len(self.record.trees)):
                walk = Walk(self.trial, t)
                yield from walk.findings(lambda part: show(len(self.true_trees) + part))
                yield from self._statements(walk)
                self.tally += walk.tally
                self.true_trees.append(walk.true_tree)
                if walk.weak:
                    self.unchecked.add(
                        "the feature draws. This is the weaker pass: each split is the best on "
                        "its own feature, and enough other features are no better"
                    )
        yield from self._ensemble(walk)
        self._note_unchecked()

    def _statements(self, walk: Walk) -> Iterator[Finding]:
        statements = Statements(self.record, walk.tree, walk.true_tree)
        self.unchecked.update(statements.unchecked())
        rows_of: dict[int, list[int]] = {}
        for node, ruling in statements.check():
            self.values[ruling] += 1
            if ruling.verdict == "wrong value" or self.trial.strict:
                rows_of = rows_of or self._rows_by_node(walk)
                yield replace(walk.finding(node, ruling), rows=tuple(rows_of.get(node, ())))

    def _rows_by_node(self, walk: Walk) -> dict[int, list[int]]:
        """The first rows of each node, gathered from the leaves up."""
        shape, rows = walk.tree.shape, walk.plot.seen
        found = find_nodes(self.record.routes[walk.t], self.trial.dataset.data[rows])
        by_node: dict[int, list[int]] = {node: [] for node in range(len(shape))}
        for row, node in zip(rows.tolist(), found.tolist(), strict=True):
            by_node[node].append(row)
        for node in np.concatenate([nodes for nodes, _ in shape.generations()])[::-1].tolist():
            below = [row for child in shape.children(node) for row in by_node[child]]
            by_node[node] = sorted(by_node[node] + below)[:MOST_ROWS_LISTED]
        return by_node

    def _ensemble(self, walk: Walk) -> Iterator[Finding]:
        record, truth, rulings = self.record, self.truth, []
        if record.class_counts not in (None, truth.class_counts):
            counts = record.class_counts, truth.class_counts
            rulings.append(wrong("generative.vote", "wrong class counts", *counts))
        if record.out_of_bag_accuracy is not None and self._is_decision_forest:
            unseen = [plot.unseen for plot in self.trial.plots]
            stated, true = record.out_of_bag_accuracy, out_of_bag(truth, self.trial.dataset, unseen)
            if true is None or abs(stated - true) > 2.0**-50:
                rulings.append(wrong("forest.out_of_bag", "wrong accuracy", stated, true))
        for ruling in rulings:
            self.values[ruling] += 1
            yield replace(walk.finding(0, ruling), tree=None, n_rows=len(self.trial.dataset.data))

    @property
    def _is_decision_forest(self) -> bool:
        return self.record.recipe.kind == "forest" and self.record.recipe.needs_labels

    def _note_unchecked(self) -> None:
        recipe, stated = self.record.recipe, self.record.stated or {}
        member = {"nodes", "box"} if recipe.options.is_density else {"nodes"}
        known = HEADER | (member if recipe.kind == "tree" else {"trees"})
        known |= {"class_counts"} if recipe.kind == "generative" else set()
        known |= {"out_of_bag_accuracy"} if self._is_decision_forest else set()
        unknown = stated.keys() - known
        for tree in self.record.trees if recipe.kind != "tree" else ():
            keys = (tree.stated or {}).keys() - member
            if "weights" in keys and recipe.plan.bootstrap and not recipe.seeded:
                self.unchecked.add("the bootstrap samples, which are taken as the file states them")
                keys.remove("weights")
            unknown |= keys
        self.unchecked.update(f"the key {brief(key)}, which has no meaning here" for key in unknown)
        if not recipe.seeded and any(tree.drawn for tree in self.record.trees):
            self.unchecked.add("that the recorded features are a seed's draws; no seed is stated")
        if self.record.conventions.pruned:
            self.unchecked.add("whether the pruning was right")
