"""Which splits pruning keeps. Exact gains are worked out only where they matter."""

import math
from collections.abc import Callable
from decimal import Context, Decimal, localcontext
from fractions import Fraction
from functools import cache
from itertools import accumulate
from typing import NamedTuple

import numpy as np

from ...exact.arrays import Floats, Ints, Mask
from ...exact.bits import Exact, digits
from ...model.shape import Shape
from ...model.traversal import generations
from ...spec.options import Options
from ...spec.pruning.best_first import best_first
from ...spec.pruning.cost_complexity import Link, weakest_links, worths
from .gains import Gains, U
from .subtrees import reached, with_leaves

Bounds = tuple[Floats, Floats]  # between which each split's gain lies


def kept_splits(gains: Gains, options: Options, bounds: Bounds) -> tuple[Mask, Mask]:
    """The splits that are left after [growth.best_first], and after [growth.ccp_alpha] too."""
    shape = gains.tree.shape
    first = ~shape.is_leaf
    if options.max_leaf_nodes is not None:
        order = best_first(0, shape.children, _ranks(gains, bounds), options.max_leaf_nodes)
        first = np.isin(np.arange(len(shape)), order)
    if options.ccp_alpha == 0:
        return first, first
    kept = worthwhile(with_leaves(shape, first), gains, bounds, options.ccp_alpha)
    return first, kept & np.isin(np.arange(len(shape)), reached(shape, kept))


def _ranks(gains: Gains, bounds: Bounds) -> Callable[[int], int]:
    """Gives each split a whole number, so that these compare just as their gains do."""
    splits = (~gains.tree.shape.is_leaf).nonzero()[0]
    splits = splits[bounds[0][splits].argsort()]
    # Splits whose bounds overlap make a run. Only within a run is the order in doubt.
    is_new = bounds[0][splits[1:]] > np.maximum.accumulate(bounds[1][splits[:-1]])
    starts = [0, *(is_new.nonzero()[0] + 1).tolist(), len(splits)]
    run_of = dict(zip(splits.tolist(), [0, *is_new.cumsum().tolist()], strict=False))

    @cache
    def of_run(run: int) -> dict[int, int]:
        start = starts[run]
        nodes = splits[start : starts[run + 1]].tolist()
        if len(nodes) == 1:
            return {nodes[0]: start}
        exact = np.fromiter(map(gains.exact, nodes), object)
        with np.errstate(all="ignore"):  # numpy would report what floats do inside a comparison
            ranks = np.unique(exact, return_inverse=True)[1]
        return dict(zip(nodes, (start + ranks).tolist(), strict=True))

    return lambda node: of_run(run_of[node])[node]


def worthwhile(shape: Shape, gains: Gains, bounds: Bounds, alpha: float) -> Mask:
    """Which splits of `shape`, the top of the gains' tree, are worth more than 0."""
    with np.errstate(all="ignore"):
        cost = alpha * (shape.fan - 1)
        low = bounds[0] - cost * (1 + 4 * U)
        high = bounds[1] - cost * (1 - 4 * U)
        low[shape.is_leaf] = high[shape.is_leaf] = 0
        for nodes, splits in reversed(list(generations(shape))):
            for worth, outwards in (low, -4 * U), (high, 4 * U):
                below = np.bincount(splits.owner, worth[splits.child].clip(min=0), len(nodes))
                rounding = (abs(worth[nodes]) + below) * (splits.fan + 1) * outwards
                worth[nodes] += below + rounding
                worth[nodes[np.isnan(worth[nodes])]] = outwards * np.inf
    possible = high > 0
    kept = low > 0
    rest = with_leaves(shape, possible)
    settled = kept | ~possible
    for top in reached(shape, ~shape.is_leaf).tolist():
        if not settled[top]:
            for node, exact in worths(top, rest.children, gains.exact, alpha).items():
                kept[node] = exact > 0
                settled[node] = True
    return kept


class PruningPath(NamedTuple):
    """The subtrees that `ccp_alpha` can give, from the whole tree down."""

    alphas: Floats  # the least that gives each
    errors: Floats  # its error per training row; for a density tree, its risk
    n_leaves: Ints


def pruning_path(gains: Gains, alpha: float, is_rounded: bool) -> PruningPath:
    """Of a tree that was pruned with this alpha.

    If its numbers are rounded, so are its gains. Then only those subtrees are given which the
    lowest and the highest gains that it may have had both lead to.
    """
    shape = gains.tree.shape
    links = weak = strong = weakest_links(0, shape.children, gains.exact)
    if is_rounded:
        weak, strong = (_links_at(bound, gains) for bound in gains.bounds)
    alphas = np.unique([alpha, *(link.alpha for link in strong if alpha < link.alpha < math.inf)])
    n_cut, surely, maybe = (_cut(own, alphas) for own in (links, strong, weak))
    is_certain = (surely[1] == maybe[1]) | (alphas == alpha)
    errors = _errors(gains, links)[n_cut[0]]
    n_leaves = shape.is_leaf.sum() - n_cut[1]
    return PruningPath(alphas[is_certain], errors[is_certain], n_leaves[is_certain])


def _links_at(bound: Floats, gains: Gains) -> list[Link]:
    def gain(node: int) -> Exact:
        return Fraction(bound[node]) if math.isfinite(bound[node]) else gains.exact(node)

    return weakest_links(0, gains.tree.shape.children, gain)


def _cut(links: list[Link], alphas: Floats) -> tuple[Ints, Ints]:
    """How many links and leaves each alpha takes away. The first is the tree's own."""
    n_links = np.searchsorted([link.alpha for link in links], alphas, "right")
    n_links[0] = 0
    return n_links, np.cumsum([0, *(link.added for link in links)])[n_links]


def _errors(gains: Gains, links: list[Link]) -> Floats:
    """With none of the links cut, one, and so on. Sums start at the small end, to keep digits."""

    def rounded(number: Exact) -> Decimal:
        return Decimal((near := digits(number)).numerator) / near.denominator

    with localcontext(Context(prec=40)):
        steps = [rounded(link.gain) for link in links]
        if gains.tree.box is not None:
            falls = accumulate((-step for step in steps[::-1]), initial=rounded(gains.error(0)))
            return np.array([*map(float, falls)])[::-1]
        leaves = gains.tree.shape.is_leaf.nonzero()[0].tolist()
        least = sum((rounded(gains.error(leaf)) for leaf in leaves), Decimal(0))
        return np.array([*map(float, accumulate(steps, initial=least))])
