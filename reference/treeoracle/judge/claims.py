"""Checking what a tree states about its nodes: counts, predictions, probabilities, densities."""

import sys
from collections.abc import Iterator, Sequence
from fractions import Fraction

import numpy as np

from ..exact.arrays import Floats, Ints, Mask
from ..exact.rationals import Amount, exactly
from ..model.counts import Counts, nearest
from ..model.dataset import translate
from ..model.errors import MOST_ITEMS, InputError
from ..model.tree import Tree
from .findings import Ruling, by_convention, wrong
from .problem import Problem
from .rounding import are_densities, density_tolerance
from .values import Values

Rulings = Iterator[tuple[int, Ruling]]  # by node
LARGEST = Fraction(sys.float_info.max)
NEARLY_THE_VOTE = Ruling(
    "rounding",
    "rounding.value",
    "vote within rounding",
    "its class leads only if the weights are added up with rounding",
)


def shown(weight: Amount) -> int | float:
    return int(weight) if weight.denominator == 1 and weight <= 2**53 else nearest(weight)


def _first_counts(counts: Counts, nodes: Ints, classes: Ints) -> Sequence[Sequence[float]]:
    """Each node's, of as many of these classes as it takes for `brief` to cut the list short."""
    own, classes = counts.take(nodes), classes[: MOST_ITEMS + 1]
    table = np.zeros((len(nodes), len(classes)), own.count.dtype)
    entry, column = (own.label[:, None] == classes).nonzero()
    table[own.node[entry], column] = own.count[entry]
    if table.dtype != object:
        return list(table.tolist())
    return [[shown(count * own.unit) for count in row] for row in table.tolist()]


def are_sums(stated: Ints, unit: Amount, true: Ints, true_unit: Amount, drift: Floats) -> Mask:
    """Do stated counts agree with the true ones, each in its unit [rounding.value]?"""
    if unit == true_unit and not drift.any():
        return np.asarray(stated == true)
    a = stated.astype(object) * (unit.numerator * true_unit.denominator)
    b = true.astype(object) * (true_unit.numerator * unit.denominator)
    return np.asarray(abs(a - b) << 53 <= b * (2**53 * drift).astype(np.int64), bool)


class ClaimChecks:
    """The claims of tree t, beside the truth about it. Nodes that no row reaches are let be."""

    def __init__(self, problem: Problem, t: int, truth: Tree) -> None:
        self.problem, self.tree, self.truth = problem, problem.model.trees[t], truth
        assert self.tree.claims is not None
        self.claims, self.sums = self.tree.claims, problem.sums(t)
        self.u, self.drift = self.sums.u, self.sums.weight_drift
        self.classes, self.order = problem.model.schema.classes or (), problem.class_order

    def rulings(self) -> Rulings:
        yield from self._count()
        if self.truth.fits is not None:
            yield from Values(self.sums, self.truth).rulings(self.claims.value)
        elif self.truth.box is None:
            yield from self._counts()
            yield from self._predictions()
            yield from self._probabilities()
        else:
            yield from self._box()
            yield from self._densities()

    def _among(self, nodes: Ints, fails: Mask) -> Iterator[tuple[int, int]]:
        places = (fails & (self.truth.counts.total[nodes] > 0)).nonzero()[0]
        return zip(places.tolist(), nodes[places].tolist(), strict=True)

    def _count(self) -> Rulings:
        claim, counts = self.claims.count, self.truth.counts
        if counts.total.dtype != object:
            fits = claim.values == counts.total[claim.nodes]
        else:
            is_number = np.isfinite(claim.values)
            stated = exactly(np.where(is_number, claim.values, 0))
            true = counts.total[claim.nodes], counts.unit, self.drift[claim.nodes]
            fits = are_sums(stated.wholes, stated.unit, *true)
            if counts.weight(0) > LARGEST:  # such a count is an integer in full
                own, is_huge = self.tree.counts, true[0] > int(LARGEST / counts.unit)
                fits |= is_huge & ~is_number & are_sums(own.total[claim.nodes], own.unit, *true)
        for i, node in self._among(claim.nodes, ~fits):
            said = claim.values.item(i)
            said = int(said) if said.is_integer() and said <= 2**53 else said
            yield node, wrong("leaf.counts", "wrong counts", said, shown(counts.weight(node)))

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
        said, due = stated.take(nodes), true.take(nodes)
        keys = said.node * K + self.order[said.label]
        order = keys.argsort(kind="stable")
        # Where both name as many classes, their entries pair off.
        fails = said.n_classes != due.n_classes
        own, theirs = order[~fails[said.node]], (~fails[due.node]).nonzero()[0]
        owner = due.node[theirs]
        fits = are_sums(
            said.count[own], said.unit, due.count[theirs], due.unit, self.drift[nodes[owner]]
        )
        fails[owner[~fits | (keys[own] != owner * K + due.label[theirs])]] = True
        places = (fails & (true.total[nodes] > 0)).nonzero()[0]
        lists = _first_counts(said, places, np.arange(K)), _first_counts(due, places, self.order)
        for node, *pair in zip(nodes[places].tolist(), *lists, strict=True):
            yield node, wrong("leaf.counts", "wrong counts", *pair)

    def _predictions(self) -> Rulings:
        claim, majority = self.claims.prediction, self.truth.counts.majority
        due = np.fromiter(self.classes, object)[majority[claim.nodes]]
        failing = [*self._among(claim.nodes, claim.values != due)]
        classes = translate([claim.values[i] for i, _ in failing], self.classes).tolist()
        for (i, node), stated in zip(failing, classes, strict=True):
            counts = self.truth.counts.of(node)
            own, most = counts.get(stated, 0), counts[majority[node]]
            if own == most and self.problem.model.conventions.any_tied_vote:
                yield node, by_convention("any_tied_vote", "leaf.vote")
            elif self.drift[node] and own / most >= 1 - 2 * self.drift[node]:
                yield node, NEARLY_THE_VOTE
            else:
                kind = "tied vote not given to the first" if own == most else "wrong prediction"
                yield node, wrong("leaf.vote", kind, claim.values[i], self.classes[majority[node]])

    def _probabilities(self) -> Rulings:
        counts, K = self.truth.counts, len(self.classes)
        for claim in self.claims.probabilities:
            true = counts.dense_shares(claim.nodes, K).T[self.order].T  # short rows are slow
            tolerance = 8 * float(self.u) + 2 * self.drift[claim.nodes]
            close: Mask = np.zeros(1, bool)
            if claim.values.shape == true.shape:
                close = np.asarray((abs(true.T - claim.values.T.copy()) <= tolerance).all(axis=0))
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
            tolerance += 2 * self.drift[0]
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
                claims.value.nodes,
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
