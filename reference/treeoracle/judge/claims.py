"""Checking what a tree states about its nodes: counts, predictions, probabilities, densities."""

from collections.abc import Iterator

import numpy as np

from ..model.counts import Counts
from ..model.dataset import translate
from ..model.errors import InputError, brief
from ..model.tree import Tree
from ..spec.arrays import Ints, Mask
from .findings import Ruling, by_convention
from .problem import Problem
from .rounding import BINARY32, BINARY64, are_densities, density_tolerance

Rulings = Iterator[tuple[int, Ruling]]  # by node


def wrong(rule: str, kind: str, stated: object, true: object) -> Ruling:
    detail = f"it states {brief(stated)}; the rows give {brief(true)}"
    return Ruling("wrong value", rule, kind, detail)


class ClaimChecks:
    """The claims of one tree, beside the truth about it. Nodes that no row reaches are let be."""

    def __init__(self, problem: Problem, tree: Tree, truth: Tree) -> None:
        assert tree.claims is not None
        self.problem, self.tree, self.claims, self.truth = problem, tree, tree.claims, truth
        self.u = BINARY32 if problem.model.conventions.float32_scores else BINARY64
        self.classes, self.order = problem.model.schema.classes or (), problem.class_order

    def rulings(self) -> Rulings:
        count, totals = self.claims.count, self.truth.counts.total
        for i, node in self._among(count.nodes, count.values != totals[count.nodes]):
            stated = count.values.item(i)
            stated = int(stated) if stated.is_integer() else stated
            yield node, wrong("leaf.counts", "wrong counts", stated, totals.item(node))
        if self.truth.fits is not None:
            return
        if self.truth.box is None:
            yield from self._counts()
            yield from self._predictions()
            yield from self._probabilities()
        else:
            yield from self._box()
            yield from self._densities()

    def _among(self, nodes: Ints, fails: Mask) -> Iterator[tuple[int, int]]:
        places = (fails & (self.truth.counts.total[nodes] > 0)).nonzero()[0]
        return zip(places.tolist(), nodes[places].tolist(), strict=True)

    def _counts(self) -> Rulings:
        K, stated, true = len(self.classes), self.tree.counts, self.truth.counts
        nodes, lengths = self.claims.counts.nodes, self.claims.counts.values
        if misfit := next(self._among(nodes, (lengths >= 0) & (lengths != K)), None):
            raise InputError(
                f"node {misfit[1]} has {lengths[misfit[0]]} counts, but the data has {K} classes; "
                "name the tree's classes under the key classes"
            )
        if stated.label.max(initial=0) >= K:
            raise InputError(f"counts name class {stated.label.max()}; the data has {K} classes")
        due = true.take(nodes)
        node = np.append(stated.node, nodes[due.node])
        label = np.append(self.order[stated.label], due.label)
        left = Counts.tally(node, label, np.append(stated.count, -due.count), len(true.total), K)
        for _, i in self._among(nodes, left.n_classes[nodes] > 0):
            said, counts = (c.dense(np.array([i]), K)[0] for c in (stated, true))
            lists = said.tolist(), counts[self.order].tolist()
            yield i, wrong("leaf.counts", "wrong counts", *lists)

    def _predictions(self) -> Rulings:
        claim, majority = self.claims.prediction, self.truth.counts.majority
        due = np.fromiter(self.classes, object)[majority[claim.nodes]]
        for i, node in self._among(claim.nodes, claim.values != due):
            counts, [stated] = (
                self.truth.counts.of(node),
                translate([claim.values[i]], self.classes),
            )
            is_tied = counts.get(stated) == counts[majority[node]]
            if is_tied and self.problem.model.conventions.any_tied_vote:
                yield node, by_convention("any_tied_vote", "leaf.vote")
            else:
                kind = "tied vote not given to the first" if is_tied else "wrong prediction"
                yield node, wrong("leaf.vote", kind, claim.values[i], self.classes[majority[node]])

    def _probabilities(self) -> Rulings:
        counts, K = self.truth.counts, len(self.classes)
        for claim in self.claims.probabilities:
            totals = np.maximum(counts.total[claim.nodes, None], 1)
            true = counts.dense(claim.nodes, K)[:, self.order] / totals
            close: Mask = np.zeros(1, bool)
            if claim.values.shape == true.shape:
                close = np.asarray((abs(claim.values - true) <= 8 * float(self.u)).all(axis=1))
            for i, node in self._among(claim.nodes, ~close):
                lists = claim.values[i].tolist(), true[i].tolist()
                yield node, wrong("leaf.probabilities", "wrong probabilities", *lists)

    def _box(self) -> Rulings:
        stated, true = self.tree.box, self.truth.box
        if stated is not None and true is not None and not np.array_equal(stated, true):
            corners = [[corner.tolist() for corner in box] for box in (stated, true)]
            yield 0, wrong("box.root", "wrong root box", *corners)

    def _densities(self) -> Rulings:
        claim, truth = self.claims.density, self.truth
        if len(claim.nodes):
            true = self.problem.method.leaf_densities(truth)[claim.nodes]
            tolerance = density_tolerance(truth.boxes, truth.N, self.u)[claim.nodes]
            fails = ~are_densities(claim.values, true, tolerance) & truth.shape.is_leaf[claim.nodes]
            for i, node in self._among(claim.nodes, fails):
                yield (
                    node,
                    wrong("leaf.density", "wrong density", claim.values.item(i), true.item(i)),
                )

    def unchecked(self) -> Iterator[str]:
        claims, is_leaf = self.claims, self.tree.shape.is_leaf
        topics = {"counts": [claims.count.nodes, claims.counts.nodes]}
        if self.truth.box is None:
            topics["predictions"] = [
                claims.prediction.nodes,
                *(p.nodes for p in claims.probabilities),
            ]
        else:
            topics["densities"] = [claims.density.nodes]
        for name, nodes in topics.items():
            silent = is_leaf.copy()
            silent[np.concatenate(nodes)] = False
            if silent.any():
                where = "the leaves" if silent.sum() == is_leaf.sum() else "some leaves"
                yield f"the {name} of {where}, which state none"
        if not is_leaf[claims.density.nodes].all():
            yield "the densities of nodes that are not leaves"
