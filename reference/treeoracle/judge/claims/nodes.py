"""Checking what the nodes of one tree state. Those that no row reaches are let be."""

from collections.abc import Iterator

import numpy as np

from ...exact.arrays import Floats, Ints, Mask
from ...exact.rationals import Amount, exactly
from ...exact.rounded import nearest
from ...model.claims import Stated
from ...model.errors import InputError
from ...model.shares import dense_shares
from ..problem import Problem
from ..rulings import Ruling, wrong
from . import faults
from .densities import due_densities
from .impurities import due_impurities
from .truth import Due, Range, TrueTree

Rulings = Iterator[tuple[list[int], Ruling]]  # each on some nodes


def are_sums(stated: Ints, unit: Amount, true: Ints, true_unit: Amount, drift: Floats) -> Mask:
    """Do stated counts agree with the true ones, each in its unit [rounding.value]?

    That is |a - b| <= drift * b, with both sides brought to whole numbers, so that nothing rounds.
    """
    if unit == true_unit and not drift.any():
        return np.asarray(stated == true)
    a = stated.astype(object) * (unit.numerator * true_unit.denominator)
    b = true.astype(object) * (true_unit.numerator * unit.denominator)
    return np.asarray(abs(a - b) << 53 <= b * (2**53 * drift).astype(np.int64), bool)


class NodeClaims:
    """The claims of tree t, beside the truth about it."""

    def __init__(self, problem: Problem, t: int, truth: TrueTree) -> None:
        self.problem = problem
        self.tree = problem.model.trees[t]
        self.truth = truth
        assert self.tree.claims is not None
        self.claims = self.tree.claims
        self.has_weight: Mask = truth.counts.total != 0

    def rulings(self) -> Rulings:
        model = self.problem.model
        claims = self.claims
        truth = self.truth
        if len(claims.count.nodes):
            yield from self._count()
        if model.options.criterion.has_classes:
            yield from self._counts()
            yield from self._predictions()
            yield from self._probabilities()
        elif truth.box and self.tree.box and not np.array_equal(self.tree.box, truth.box):
            yield [0], faults.of_box(self.tree.box, truth.box)

        dues = dict(truth.dues)
        if truth.box is not None and len(claims.density.nodes):
            dues["density"] = due_densities(truth, model.conventions.u)
        n_rows = truth.n_rows.astype(np.float64)
        dues["n_rows"] = Due(n_rows, [Range(n_rows, n_rows)], "leaf.counts", "wrong number of rows")
        if truth.box is None and "impurity" not in dues and len(claims.impurity.nodes):
            dues["impurity"] = due_impurities(model, truth)
        for name, due in dues.items():
            yield from self._numbers(getattr(claims, name), due)

    def _failing(self, nodes: Ints, fits: Mask) -> Ints:
        """The places, among some nodes, of those with weight that do not fit."""
        return np.flatnonzero(~fits & self.has_weight[nodes])

    def _numbers(self, claim: Stated[np.float64], due: Due) -> Rulings:
        """JSON has no infinity, so where a range is endless, what is no number passes too."""
        places = np.flatnonzero(self.has_weight[claim.nodes])
        for low, high, ruling in due.ranges:
            nodes = claim.nodes[places]
            stated = claim.values[places]
            fits = (low[nodes] <= stated) & (stated <= high[nodes])
            fits |= np.isnan(stated) & (np.isinf(low[nodes]) | np.isinf(high[nodes]))
            if ruling and fits.any():
                yield nodes[fits].tolist(), ruling
            places = places[~fits]
        for i in places.tolist():
            node = claim.nodes.item(i)
            yield [node], wrong(due.rule, due.kind, claim.values.item(i), due.true.item(node))

    def _count(self) -> Rulings:
        """A node's weight. One that is beyond binary64 is stated as an integer in full."""
        nodes = self.claims.count.nodes
        stated = self.claims.count.values
        counts = self.truth.counts
        true = counts.total[nodes]
        drift = self.truth.weight_drift[nodes]
        is_number = np.isfinite(stated)
        if true.dtype == object or drift.any():
            numbers = exactly(np.where(is_number, stated, 0))
            fits = are_sums(numbers.wholes, numbers.unit, true, counts.unit, drift)
        else:
            fits = stated == true
        if nearest(counts.weight(0)) == np.inf:
            said = self.tree.counts
            fits |= ~is_number & are_sums(said.total[nodes], said.unit, true, counts.unit, drift)
        for i in self._failing(nodes, fits).tolist():
            yield [nodes.item(i)], faults.of_count(stated.item(i), counts.weight(nodes[i]))

    def _counts(self) -> Rulings:
        """[leaf.counts]. Only the classes that are present are stored, on either side."""
        K = self.problem.model.schema.n_classes
        order = self.problem.class_order
        nodes = self.claims.counts.nodes
        lengths = self.claims.counts.values
        for i in self._failing(nodes, (lengths < 0) | (lengths == K))[:1]:
            raise InputError(
                f"node {nodes[i]} has {lengths[i]} counts, but the data has {K} classes; "
                "name the tree's classes under the key classes"
            )
        if (last := self.tree.counts.label.max(initial=0)) >= K:
            raise InputError(f"counts name class {last}; the data has {K} classes")
        said = self.tree.counts.take(nodes)
        due = self.truth.counts.take(nodes)
        # Where both name as many classes, their items pair off.
        fits = said.n_classes == due.n_classes
        label = order[said.label]
        paired = (said.node * K + label).argsort(kind="stable")[fits[said.node]]
        true = np.flatnonzero(fits[due.node])
        drift = self.truth.weight_drift[nodes[due.node[true]]]
        agrees = are_sums(said.count[paired], said.unit, due.count[true], due.unit, drift)
        fits[due.node[true][~agrees | (label[paired] != due.label[true])]] = False
        for i in self._failing(nodes, fits).tolist():
            yield [nodes.item(i)], faults.of_counts(said.of(i), due.of(i), order)

    def _predictions(self) -> Rulings:
        """[leaf.vote]"""
        nodes = self.claims.prediction.nodes
        stated = self.claims.prediction.values
        classes = np.fromiter(self.problem.model.schema.classes or (), object)
        due = classes[self.truth.counts.majority[nodes]] if len(nodes) else stated
        for i in self._failing(nodes, stated == due).tolist():
            node = nodes.item(i)
            yield [node], faults.of_vote(self.problem.model, self.truth, node, stated[i])

    def _probabilities(self) -> Rulings:
        """[leaf.probabilities], within 8 u + 2 e_w."""
        model = self.problem.model
        for claim in self.claims.probabilities:
            true = dense_shares(self.truth.counts, claim.nodes, model.schema.n_classes)
            true = true.take(self.problem.class_order, axis=1)
            tolerance = 8 * float(model.conventions.u) + 2 * self.truth.weight_drift[claim.nodes]
            fits = np.full(len(true), claim.values.shape == true.shape)
            if fits.all():
                fits[np.nonzero(~(abs(true - claim.values) <= tolerance[:, None]))[0]] = False
            for i in self._failing(claim.nodes, fits).tolist():
                stated = claim.values[i].tolist()
                ruling = wrong(
                    "leaf.probabilities", "wrong probabilities", stated, true[i].tolist()
                )
                yield [claim.nodes.item(i)], ruling

    def unchecked(self) -> Iterator[str]:
        """What a pass says nothing about, because the tree does not state it."""
        claims = self.claims
        is_leaf = self.tree.shape.is_leaf
        topics = {"counts": [claims.count.nodes, claims.counts.nodes]}
        if self.truth.box is None:
            shares = [claim.nodes for claim in claims.probabilities]
            topics["predictions"] = [claims.value.nodes, claims.prediction.nodes, *shares]
        else:
            topics["densities"] = [claims.density.nodes]
        for name, stating in topics.items():
            is_silent = is_leaf.copy()
            is_silent[np.concatenate(stating)] = False
            if is_silent.any():
                where = "the leaves" if (is_silent == is_leaf).all() else "some leaves"
                yield f"the {name} of {where}, which state none"
        if not is_leaf[claims.density.nodes].all():
            yield "the densities of nodes that are not leaves"
