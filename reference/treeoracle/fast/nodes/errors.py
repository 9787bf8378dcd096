"""The errors of all nodes of a tree in fixed point, where exact ones would be too long to add."""

from dataclasses import dataclass
from decimal import Context
from fractions import Fraction
from functools import cache

import numpy as np

from ...exact.arrays import Ints
from ...exact.rationals import Amount, Rationals, exactly
from ...model.tree import Tree
from ...spec.criteria import Criterion

BITS = 160  # after the point
LN_DOUBT = 1 << 24  # far more than the last places by which `_ln` is off


@dataclass(frozen=True)
class NodeErrors:
    """They may leave out a sum over the rows, which cancels in every gain."""

    wholes: Ints  # Python's integers, as all arrays here are
    unit: Amount
    doubt: int  # none is off by more units


def node_errors(tree: Tree, criterion: Criterion) -> NodeErrors | None:
    """None unless the criterion has a formula here, and the tree has the numbers for it."""
    counts = tree.counts
    fits = tree.fits
    name = criterion.name
    n = counts.total.astype(object)
    place = Fraction(1, 1 << BITS)
    if name in ("gini", "entropy"):
        c = counts.count.astype(object)
        sums = np.zeros(len(n), object)
        np.add.at(sums, counts.node, c * c if name == "gini" else c * _ln(c))
        if name == "gini":
            return NodeErrors(((n * n - sums) << BITS) // np.maximum(n, 1), counts.unit * place, 1)
        unit = counts.unit * Fraction(1, _ln_of(2))
        return NodeErrors(n * _ln(n) - sums, unit, 2 * n.max() * LN_DOUBT)
    if fits is None or name not in ("squared_error", "absolute_error", "poisson"):
        return None
    totals = fits.sums
    are_errors = name == "absolute_error" or totals is None
    if totals is None:  # then they are as a file states them
        stated = fits.values if name == "poisson" else fits.deviations
        totals = Rationals(n, counts.unit) * exactly(np.nan_to_num(stated))
    s = totals.wholes.astype(object)
    if name == "poisson":
        scale = Fraction(totals.unit, counts.unit)
        ln_means = _ln(s * scale.numerator) - _ln(n * scale.denominator)
        errors = NodeErrors(-s * ln_means, totals.unit * place, 2 * s.max() * LN_DOUBT)
        return errors if s.min() >= 0 else None
    if are_errors:
        return NodeErrors(s, totals.unit, 0)
    unit = place * totals.unit**2 / counts.unit
    return NodeErrors(-(s * s << BITS) // np.maximum(n, 1), unit, 1)


def _ln(x: Ints) -> Ints:
    """That of each whole number, and 0 for 0.

    With k its first nine binary digits, x = 2^e k (1 + z) / (1 - z) for some z below 2^-9. The
    logarithm of the last factor is 2 (z + z^3 / 3 + z^5 / 5 + ...).
    """
    x = np.maximum(x, 1)
    e = np.frompyfunc(lambda whole: max(whole.bit_length() - 9, 0), 1, 1)(x)
    k = x >> e
    z = ((x - (k << e)) << BITS) // (x + (k << e))
    square = z * z >> BITS
    series = 0
    for power in range(17, 0, -2):
        series = (1 << BITS) // power + (series * square >> BITS)
    return np.asarray(e * _ln_of(2) + np.frompyfunc(_ln_of, 1, 1)(k) + (series * z >> BITS - 1))


@cache
def _ln_of(k: int) -> int:
    return int(Fraction(Context(prec=60).ln(k)) * (1 << BITS))
