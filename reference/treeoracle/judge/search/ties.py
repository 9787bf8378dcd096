"""The exact order of two legal candidates of one node, where floats could not tell."""

import numpy as np

from ...exact.arrays import Ints, Mask
from ...exact.bits import Exact
from .candidates import Candidates
from .class_ties import signs_from_counts
from .runs import bounds_of
from .search import Search


def signs(search: Search, these: Candidates, those: Candidates) -> Ints:
    """For each pair: -1 if the first has the lower score, 0 if they tie, and 1 otherwise.

    Each way below is exact. The quick ones settle what they can, and `spec` gets the rest.
    """
    formula = search.formula
    result = np.zeros(len(these.node), np.int64)
    are_cuts = (these.listing == 0) & (those.listing == 0)
    is_open = ~(are_cuts & (these.below == those.below))  # or else they are one and the same
    have_sums = (these.left[0] > 0) & (those.left[0] > 0) & (not search.exhaustive)
    if formula.sums_decide:
        is_open &= ~(have_sums & formula.are_alike(these, those))
    if formula.is_rational and len(pairs := np.flatnonzero(is_open & have_sums)):
        above, below = _minus_score(search, these.take(pairs))
        other_above, other_below = _minus_score(search, those.take(pairs))
        result[pairs] = np.sign(other_above * below - above * other_below)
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
    feature = search.columns.feature[found.below]
    a, b = formula.quotient(found.left, formula.digits.wholes, feature)
    c, d = formula.quotient(found.right, formula.digits.wholes, feature)
    return np.asarray(a * d + c * b), np.asarray(b * d)


def exact_score(search: Search, found: Candidates, c: int) -> Exact:
    """By `spec`, from the rows."""
    split = search.rows(found.node.item(c)).split(search.test(found, c))
    assert split is not None
    return split.score


def optima(search: Search, found: Candidates) -> Ints:
    """The places of the candidates with their node's lowest score. Each node's lie together.

    Only those can win whose range starts below the end of every other's. Of these one is set
    against the rest. If none beats it, it and its equals win; otherwise those that beat it go on.
    """
    places = np.flatnonzero(found.is_legal)
    won = [places[:0]]
    while len(places):
        bounds = bounds_of(found.node[places])
        sizes = np.diff(bounds)
        ceiling = np.minimum.reduceat(found.high[places], bounds[:-1])
        may_win: Mask = found.low[places] <= ceiling.repeat(sizes)
        if not may_win.all():
            places = places[may_win]
            continue
        champion = places[bounds[:-1] + sizes // 2].repeat(sizes)
        sign = np.zeros(len(places), np.int64)
        if len(rivals := np.flatnonzero(places != champion)):
            sign[rivals] = signs(search, found.take(places[rivals]), found.take(champion[rivals]))
        is_beaten = (np.minimum.reduceat(sign, bounds[:-1]) < 0).repeat(sizes)
        won.append(places[(sign == 0) & ~is_beaten])
        places = places[sign < 0]
    return np.sort(np.hstack(won))
