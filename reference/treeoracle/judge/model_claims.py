"""Checking what is stated of a model as a whole, and what is best checked for all trees at once."""

from collections.abc import Iterator
from functools import cached_property

import numpy as np

from ..model.errors import brief
from ..model.model import Model
from ..model.routes import find_nodes
from ..model.rows import subtree_counts
from ..spec.arrays import Ints
from . import out_of_bag
from .answers import wrong_answers
from .claims import wrong
from .findings import Objection, Ruling
from .impurities import Impurities
from .problem import Problem
from .pruning import PruningChecks


class ModelChecks:
    """`truth` is the subject's own splits, with the counts that the data gives them.

    Run `objections` to its end before asking what went unchecked.
    """

    def __init__(self, problem: Problem, truth: Model) -> None:
        self.problem, self.model, self.truth = problem, problem.model, truth
        self._unchecked: set[str] = set()

    @cached_property
    def impurities(self) -> Impurities:
        return Impurities(self.truth)

    def objections(self) -> Iterator[Objection]:
        model, truth = self.model, self.truth
        for fact in model.restated:
            if not fact.agrees:
                one, other = brief(fact.value), brief(fact.other_value)
                detail = f"{fact.name} is {one}, but {fact.other_name} is {other}"
                yield Objection(
                    fact.tree, 0, Ruling("wrong value", fact.rule, "contradiction", detail)
                )
        for t in range(len(model.trees)):
            yield from self._statistics(t)
            if model.pruning is not None:
                checks = PruningChecks(self.problem, model.pruning, self.impurities, t)
                yield from checks.objections()
                self._unchecked |= checks.unchecked
        if model.class_counts not in (None, truth.class_counts):
            counts = model.class_counts, truth.class_counts
            yield Objection(None, 0, wrong("generative.vote", "wrong class counts", *counts))
        rulings = [*out_of_bag.rulings(self.problem, truth)]
        if model.answers is not None:
            rulings += wrong_answers(self.problem, truth, model.answers)
        yield from (Objection(None, 0, ruling) for ruling in rulings)

    def _statistics(self, t: int) -> Iterator[Objection]:
        """The impurities and numbers of rows that nodes state. Those without rows are let be."""
        claims, totals = self.model.trees[t].claims, self.truth.trees[t].counts.total
        assert claims is not None
        checks = []
        if len(claims.n_rows.nodes):
            rows = self._n_rows(t)[claims.n_rows.nodes] + 0.0
            checks.append(("leaf.counts", "wrong number of rows", claims.n_rows, rows, 0 * rows))
        if len(claims.impurity.nodes) and self.truth.options.criterion.needs_labels:
            at = self.impurities.roots[t] + claims.impurity.nodes
            values, doubt = self.impurities.values[at], self.impurities.doubt[at]
            checks.append(("leaf.counts", "wrong impurity", claims.impurity, values, doubt))
        for rule, kind, claim, true, tolerance in checks:
            fails = ~(abs(claim.values - true) <= tolerance) & (totals[claim.nodes] > 0)
            for i in fails.nonzero()[0].tolist():
                ruling = wrong(rule, kind, claim.values.item(i), true.item(i))
                yield Objection(t, claim.nodes.item(i), ruling)

    def _n_rows(self, t: int) -> Ints:
        """As the limits count them [weights.limits]."""
        sample, route = self.problem.samples[t], self.model.routes[t]
        if (sample.weights == 1).all():
            return self.truth.trees[t].counts.total
        ends = find_nodes(route, self.problem.dataset.data.take(sample.rows, axis=0))
        return subtree_counts(route, np.asarray(np.bincount(ends, minlength=len(route)), None))

    def unchecked(self) -> Iterator[str]:
        model, answers = self.model, self.model.answers
        yield from self._unchecked
        yield from out_of_bag.unchecked(self.problem)
        if model.conventions.pruned and model.pruning is None:
            yield "whether the pruning was right"
        if answers is not None and answers.importances is not None:
            _, tolerance = self.impurities.importances(answers, self.problem.dataset.data.shape[1])
            if np.isinf(tolerance).any():
                yield "the importances, since rounding decides them where splits gain nothing"
