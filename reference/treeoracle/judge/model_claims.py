"""Checking what is stated of a model as a whole, and what is best checked for all trees at once."""

from collections import Counter
from collections.abc import Iterator
from fractions import Fraction
from functools import cached_property

import numpy as np

from ..exact.arrays import Floats, Mask
from ..model.claims import Stated
from ..model.errors import brief
from ..model.model import Model
from . import out_of_bag
from .answers import drift_of_all, wrong_answers
from .claims import shown
from .findings import Objection, Ruling, by_convention, wrong
from .impurities import Impurities
from .problem import Problem


def contradictions(model: Model) -> Iterator[Objection]:
    for fact in model.restated:
        if not fact.agrees:
            one, other = brief(fact.value), brief(fact.other_value)
            detail = f"{fact.name} is {one}, but {fact.other_name} is {other}"
            ruling = Ruling("wrong value", fact.rule, "contradiction", detail)
            yield Objection(fact.tree, fact.node, ruling)


class ModelChecks:
    """`truth` is the subject's own splits, with the counts that the data gives them.

    Run `objections` to its end before asking what went unchecked.
    """

    def __init__(self, problem: Problem, truth: Model) -> None:
        self.problem, self.model, self.truth = problem, problem.model, truth
        self.passed: Counter[Ruling] = Counter()  # in bulk, and so not among the objections

    @cached_property
    def impurities(self) -> Impurities:
        return Impurities(self.problem, self.truth)

    def objections(self) -> Iterator[Objection]:
        model, truth = self.model, self.truth
        yield from contradictions(model)
        for t in range(len(model.trees)):
            yield from self._statistics(t)
        yield from self._class_counts()
        rulings = [*out_of_bag.rulings(self.problem, truth)]
        if model.answers is not None:
            rulings += wrong_answers(self.problem, truth, model.answers, self.impurities)
        yield from (Objection(None, 0, ruling) for ruling in rulings)

    def _class_counts(self) -> Iterator[Objection]:
        stated, true = self.model.class_counts, self.truth.class_counts or ()
        if stated is None:
            return
        drift = Fraction(drift_of_all(self.problem))
        pairs = zip(stated, true, strict=False)
        if len(stated) != len(true) or any(abs(Fraction(a) - b) > drift * b for a, b in pairs):
            counts = (tuple(map(shown, own)) for own in (stated, true))
            yield Objection(None, 0, wrong("generative.vote", "wrong class counts", *counts))

    def _statistics(self, t: int) -> Iterator[Objection]:
        """The impurities and numbers of rows that nodes state. Those without rows are let be."""
        claims, totals = self.model.trees[t].claims, self.truth.trees[t].counts.total
        assert claims is not None
        if len((claim := claims.n_rows).nodes):
            rows = self._n_rows(t)[claim.nodes]
            for i in ((claim.values != rows) & (totals[claim.nodes] > 0)).nonzero()[0].tolist():
                numbers = claim.values.item(i), rows.item(i)
                ruling = wrong("leaf.counts", "wrong number of rows", *numbers)
                yield Objection(t, claim.nodes.item(i), ruling)
        if len(claims.impurity.nodes) and self.truth.options.criterion.needs_labels:
            yield from self._impurities(t, claims.impurity, totals[claims.impurity.nodes] > 0)

    def _impurities(self, t: int, claim: Stated[np.float64], has_rows: Mask) -> Iterator[Objection]:
        impurities, at = self.impurities, self.impurities.roots[t] + claim.nodes
        rule = "leaf.counts" if impurities.criterion.has_classes else "leaf.value"
        true, doubt = impurities.values[at], impurities.doubt[at]
        with np.errstate(all="ignore"):
            off = np.where(claim.values == true, 0, abs(claim.values - true))
            fails = ~((off <= doubt) & (off < np.inf)) & has_rows
            noise = np.nan_to_num(impurities.noise[at] / impurities.share[at])
            excused = fails & (off <= doubt + noise) & (off < np.inf)
        cancelled = by_convention("cancellation", rule)
        if not self.problem.strict:
            self.passed[cancelled] += int(excused.sum())
            fails &= ~excused
        for i in fails.nonzero()[0].tolist():
            ruling = wrong(rule, "wrong impurity", claim.values.item(i), true.item(i))
            yield Objection(t, claim.nodes.item(i), cancelled if excused[i] else ruling)

    def _n_rows(self, t: int) -> Floats:
        """As the limits count them [weights.limits]."""
        totals = self.truth.trees[t].counts.total
        if totals.dtype != object and (self.problem.samples[t].weights == 1).all():
            return totals.astype(np.float64)
        return self.problem.sums(t).n_rows

    def unchecked(self) -> Iterator[str]:
        model, answers = self.model, self.model.answers
        yield from out_of_bag.unchecked(self.problem)
        if model.conventions.pruned:
            yield "whether the pruning was right"
        if answers is not None and answers.importances is not None:
            _, tolerance = self.impurities.importances(answers, self.problem.dataset.data.shape[1])
            if (tolerance >= 1).any():
                yield "the importances, since rounding decides them where splits gain nothing"
