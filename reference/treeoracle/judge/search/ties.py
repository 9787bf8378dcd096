"""The exact order of two legal candidates of one node, where floats could not tell."""

import numpy as np

from ...exact.arrays import Ints
from ...exact.bits import Exact
from .candidates import Candidates
from .class_ties import signs_from_counts
from .search import Search


def signs(search: Search, these: Candidates, those: Candidates) -> Ints:
    """For each pair: -1 if the first has the lower score, 0 if they tie, and 1 otherwise.

    Each way below is exact. The quick ones settle what they can, and `spec` gets the rest.
    """
    formula = search.formula
    result = np.zeros(len(these.node), np.int64)
    are_cuts = (these.listing == 0) & (those.listing == 0)
    is_open = ~(are_cuts & (these.below == those.below))  # or else they are one and the same
    have_sums = these.has_sums & those.has_sums & (not search.exhaustive)
    if formula.sums_decide:
        is_open &= ~(have_sums & formula.are_alike(these, those))
    if formula.is_rational and len(pairs := np.flatnonzero(is_open & have_sums)):
        a, b = _minus_score(search, these.take(pairs))
        c, d = _minus_score(search, those.take(pairs))
        result[pairs] = np.sign(c * b - a * d)  # that of c / d - a / b
        is_open[pairs] = False
    has_classes = search.options.criterion.has_classes
    if has_classes and len(pairs := np.flatnonzero(is_open & have_sums & are_cuts)):
        result[pairs] = signs_from_counts(search, these.take(pairs), those.take(pairs))
        is_open[pairs] = False
    for i in np.flatnonzero(is_open).tolist():
        this = exact_score(search, these, i)
        that = exact_score(search, those, i)
        result[i] = (this > that) - (this < that)
    return result


def _minus_score(search: Search, found: Candidates) -> tuple[Ints, Ints]:
    """The sum of the children's `quotient`s, as an exact numerator and a positive divisor."""
    formula = search.formula
    a, b = formula.quotient(found.left, formula.digits.wholes, found.feature)
    c, d = formula.quotient(found.right, formula.digits.wholes, found.feature)
    return np.asarray(a * d + c * b), np.asarray(b * d)


def exact_score(search: Search, found: Candidates, c: int) -> Exact:
    """By `spec`, from the rows."""
    split = search.rows(found.node.item(c)).split(search.test(found, c))
    assert split is not None
    return split.score
