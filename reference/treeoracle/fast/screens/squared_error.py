"""The screen for the squared error."""

from functools import cached_property

import numpy as np

from ...spec.arrays import Floats, Ints, Mask
from ...spec.splits import Amount
from ..candidates import Candidates
from ..children import Children
from ..cuts import Cuts
from .gini import within_a_step
from .regression import RegressionScreen
from .screen import U


class SquaredErrorScreen(RegressionScreen):
    """With S a child's amount and W its weight, the score is a constant less a multiple of

        merit = Sl^2 / Wl + Sr^2 / Wr.

    Error bound. S / W is at most H. So as S changes by d <= W H, a term changes by at most 3 H d,
    and as a row's weight changes by d, by at most H^2 d. A term takes four roundings, adding m of
    them m - 1 more, and they total at most W H^2.
    """

    is_rational = True

    def _bound(self) -> Floats:
        return np.asarray(self.H**2 * (3 * self.noise + (self.fan + 3) * U * self.W))

    def merits(self, cuts: Cuts) -> Floats:
        terms = _terms(cuts.weights, cuts.sums(self.amount[cuts.group.entries], self.total))
        return np.asarray(terms[0] + terms[1])

    def merits_of(self, children: Children) -> Floats:
        return children.totals(_terms(*self.sums(children)))

    @cached_property
    def _units(self) -> list[Floats]:
        return self._weight_unit + 2 * self._depth_unit

    def surely_tied(self, these: Candidates, those: Candidates) -> Mask:
        with np.errstate(over="ignore"):
            slack = self._slack.take(these.node) * self.steps(these.node) ** 2
            return within_a_step(self.level, these, those, slack)

    def quotients(self, children: Children) -> tuple[Ints, Ints]:
        W, S = (own.astype(object, copy=False) for own in self.exact_sums(children))
        return S * S, W

    @property
    def exact_unit(self) -> Amount:
        return self.table.weight_unit * self.table.targets.unit**2


def _terms(W: Ints, S: Ints) -> Floats:
    terms = S.astype(np.float64)
    terms *= terms
    return np.divide(terms, W, out=terms)
