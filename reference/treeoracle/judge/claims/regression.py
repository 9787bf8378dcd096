"""What real weights and targets add to a true tree: values, impurities, and their drift."""

from collections.abc import Iterator
from dataclasses import replace
from fractions import Fraction

import numpy as np

from ...exact.arrays import Floats, Ints
from ...exact.rationals import Amount, exactly
from ...exact.rounded import nearest_floats
from ...model.conventions import SMALLEST
from ...model.fits import Fits
from ...model.losses import half_deviance
from ...model.ranges import in_batches
from ...spec.criteria.absolute_error import AbsoluteError
from ...spec.criteria.poisson import Poisson
from ..rule.allowances.drift import Drift
from ..rule.allowances.harm import MOST_HARM
from ..rulings import Ruling
from ..search.formulas.medians import AbsoluteErrorFormula, first_past
from ..search.search import BLOCK, Search
from ..search.totals import Totals
from ..walk import Walk
from .impurities import of_classes
from .truth import LARGEST, Due, Impurity, Range, TrueTree

OTHER_MEDIAN = Ruling(
    "tied", "leaf.value", "another median", "its value is a median, but not the middle one"
)
NEARLY_A_MEDIAN = Ruling(
    "rounding",
    "rounding.value",
    "median within rounding",
    "its value is a median only if the weights are added up with rounding",
)


def with_real_sums(trees: Iterator[TrueTree], search: Search, drift: Drift) -> Iterator[TrueTree]:
    """Each tree with the drift of its weights and, as far as it has them, values and impurities."""
    criterion = search.options.criterion
    if is_regression := criterion.kind == "regression":
        measure = _of_medians if isinstance(criterion, AbsoluteError) else _of_means
        values, ranges, impurity, doubt = measure(search, drift)
        value = Due(values, ranges, "leaf.value", "wrong prediction")
    for tree, first in zip(trees, search.walk.roots.node.tolist(), strict=True):
        nodes = slice(first, first + len(tree.shape))
        noise = drift.inherited_noise[nodes]
        tree = replace(tree, weight_drift=drift.of_weights[nodes])
        if is_regression:
            deviations = np.where(impurity[nodes] < np.inf, impurity[nodes], np.nan)
            if isinstance(criterion, Poisson):  # whose `Fit` has no deviation
                deviations *= 0
            fits = Fits(tree.counts, values[nodes], deviations)
            measured = Impurity(impurity[nodes], doubt[nodes], noise)
            yield replace(tree, fits=fits, dues={"value": value.of(nodes)}, impurity=measured)
        elif criterion.has_classes:
            measured = of_classes(tree, criterion, drift.u, drift.entropy_size[nodes])
            yield replace(tree, impurity=measured._replace(noise=noise))
        else:
            yield tree


Measures = tuple[Floats, list[Range], Floats, Floats]  # values, their ranges, impurities, doubts


def _quotients(above: Ints, below: Ints, unit: Amount) -> Floats:
    """Rounded once. A node without weight gets 0."""
    top, bottom = Fraction(unit).as_integer_ratio()
    return nearest_floats(above * top, np.maximum(below, 1) * bottom)


def widened(low: Floats, high: Floats, slack: Floats, ruling: Ruling | None = None) -> Range:
    """A value must be finite."""
    return Range((low - slack).clip(min=-LARGEST), (high + slack).clip(max=LARGEST), ruling)


def _of_means(search: Search, drift: Drift) -> Measures:
    """A mean may be off by 2 e M [rounding.value]. The part that an offset adds is capped."""
    walk = search.walk
    u = drift.conventions.u
    y = exactly(walk.entries.y)
    weighted = walk.entries.weight * y
    W = walk.weight.wholes.astype(object)
    S = walk.summed(weighted).wholes.astype(object)
    means = np.where(walk.weight.wholes != 0, _quotients(S, W, y.unit), np.nan)
    e = drift.of_sums
    M = drift.largest
    targets = np.asarray(walk.entries.y, np.float64)
    half_range = walk.gathered(np.maximum, targets / 2, -np.inf)
    half_range -= walk.gathered(np.minimum, targets / 2, np.inf)
    slack = np.fmin(2 * e * M + 2 * SMALLEST[u], 4 * e * half_range + drift.most_off(means))
    if isinstance(search.options.criterion, Poisson):
        impurity = _mean_deviances(walk, means)
        more = 8 * e * M * (1 + abs(np.log(M + (M == 0))))
        more = np.minimum(more, float(MOST_HARM) * np.maximum(impurity, drift.root_impurity))
    else:
        squares = walk.summed(weighted * y).wholes.astype(object)
        impurity = _quotients(W * squares - S * S, W * W, y.unit**2)
        more = slack**2  # it may be taken about a mean that has drifted
    doubt = 8 * e * impurity + 4 * SMALLEST[u] + more
    return means, [widened(means, means, slack)], impurity, doubt


def _mean_deviances(walk: Walk, means: Floats) -> Floats:
    """From the rows, since a sum of w y ln y would cancel. No term here is negative."""
    heaviest = walk.entries.weight.wholes.max()
    weight = nearest_floats(walk.entries.weight.wholes, int(heaviest))
    totals = nearest_floats(walk.weight.wholes, int(heaviest))
    y = np.asarray(walk.entries.y, np.float64)
    impurity = np.zeros(len(means))
    for nodes in in_batches(walk.n_rows, BLOCK):
        node = nodes.repeat(walk.n_rows[nodes])
        entry = walk.entries_of(nodes)
        terms = weight[entry] / totals[node] * half_deviance(y[entry], means[node])
        np.add.at(impurity, node, np.nan_to_num(terms, posinf=np.inf))
    return impurity


def _of_medians(search: Search, drift: Drift) -> Measures:
    """Any target from the first to reach half the weight up to the first to pass it is a median.

    If the weights round, half the weight may be off by their drift too [rounding.value].
    """
    walk = search.walk
    u = drift.conventions.u
    y = np.asarray(walk.entries.y, np.float64)
    targets, rank = np.unique(y[walk.order], return_inverse=True)
    weight = walk.entries.weight.wholes[walk.order]
    W = walk.weight.wholes.astype(object)
    doubt = W * (2**54 * drift.of_weights).astype(np.int64) >> 53  # of twice the running weight
    limits = np.hstack([W - doubt - 1, W - 1, W, W + doubt]) // 2
    ranges = np.tile(walk.start, 4), np.tile(walk.stop, 4)
    amounts = np.zeros((0, len(rank)), np.int64)
    found, _ = first_past(limits.astype(walk.weight.wholes.dtype), ranges, rank, weight, amounts)
    lowest, low, high, highest = targets.take(found, mode="clip").reshape(4, -1)

    exact = exactly(np.append(low, high))
    twice = exact.wholes.astype(object).reshape(2, -1).sum(axis=0)
    middles = _quotients(twice, np.full(len(W), 2, object), exact.unit)
    medians = np.where(walk.weight.wholes != 0, middles, np.nan)
    sizes = np.maximum(abs(np.array([low, lowest])), abs(np.array([high, highest])))
    slack, wider_slack = np.minimum(4 * float(u) * sizes + 2 * SMALLEST[u], drift.most_off(sizes))
    tiers = [
        widened(medians, medians, slack),
        widened(low, high, slack, OTHER_MEDIAN),
        widened(lowest, highest, wider_slack, NEARLY_A_MEDIAN),
    ]
    formula = search.formula
    sums = search.totals.sums
    if not isinstance(formula, AbsoluteErrorFormula):  # the criterion is a subclass
        formula = AbsoluteErrorFormula(walk.entries, search.columns)
        sums = Totals(walk, formula).sums
    minus_error, _ = formula.quotient(sums, formula.digits.wholes, None)
    impurity = _quotients(-minus_error, W, Fraction(formula.unit) / walk.weight.unit)
    return medians, tiers, impurity, 8 * drift.of_sums * impurity + 4 * SMALLEST[u]
