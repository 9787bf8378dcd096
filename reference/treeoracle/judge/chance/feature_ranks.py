"""Are the splits on features as good as honest draws would find [draw.features]?

At a node, rank the L usable features by their best scores. A split is on the best of the k that
were drawn, so the chance that b or more features beat it is

    S(b) = C(L - b, k) / C(L, k).

If b beat it and t tie with it, the node stands for the stretch of [0, 1] from S(b + t) to S(b).
Where its true rank is hidden, it gets the one that wins the gambler least.
"""

import numpy as np

from ...exact.arrays import Floats, Ints
from ..search.standings import count
from .gamblers import TOO_FEW, TOO_MANY, Stakes, log_factor, odds
from .pools import Pools
from .showing import Showing

WORSE = "the splits are on worse features than is likely, as if too few were drawn"
BETTER = "the splits are on better features than is likely, as if too many were drawn"
REUSED = "each tree keeps to a few features, as if they were not drawn afresh at each node"
# Each gambler bets down to one of these depths, so that many deep nodes cannot drown the top.
DEPTHS = np.array([0, 2, np.inf])


def bets_on_ranks(showing: Showing, pools: Pools) -> Stakes:
    """Most nodes have the same counts as many others, so each kind is worked out once."""
    is_won = (showing.is_chosen & showing.is_tied).any(axis=1)
    n_better = count(showing.is_better)
    n_passed_over = count(showing.is_passed_over)
    n_tied = count(showing.is_tied) * (is_won & (n_better == n_passed_over))
    depth = showing.walk.depth[showing.nodes]

    (V, b, t), times = _kinds(depth, showing.n_varying, n_passed_over, n_tied)
    weakest = pools.weakest(np.array([b, b + t]), V)
    worse = log_factor(odds(weakest, TOO_FEW[:, None])) @ times

    n_tied = count(showing.is_tied) * is_won
    (L, b, t), times = _kinds(depth, count(showing.is_clear), n_better, n_tied)
    strongest = pools.misses(np.array([b, b + t]), L, np.minimum(L, pools.k))
    better = log_factor(odds(strongest, TOO_MANY[:, None]) * (t > 0)) @ times
    return {WORSE: worse, BETTER: better}


def _kinds(depth: Ints, *counts: Ints) -> tuple[tuple[Ints, ...], Ints]:
    """The distinct sets of counts, and (kinds, DEPTHS): how many nodes have each."""
    columns = *counts, DEPTHS.searchsorted(depth)
    sizes = [int(column.max(initial=0)) + 1 for column in columns]
    kinds, times = np.unique(np.ravel_multi_index(columns, sizes), return_counts=True)
    *distinct, first = np.unravel_index(kinds, sizes)
    return tuple(distinct), times[:, None] * (first[:, None] <= np.arange(len(DEPTHS)))


def bets_on_reuse(showing: Showing, pools: Pools) -> Stakes:
    """While a tree has used at most k features, bet that its next depth uses one of them again."""
    walk = showing.walk
    depth = walk.depth[showing.nodes]
    root = walk.root[showing.nodes]
    used = np.zeros((len(walk.roots.node), pools.D), bool)  # by each tree, at smaller depths
    log_stake = np.zeros(1)
    for level in range(int(depth.max(initial=-1)) + 1):
        keeps_to_few = count(used) <= pools.k
        if not keeps_to_few.any():
            break
        betting = np.flatnonzero((depth == level) & keeps_to_few[root])
        before = used[root[betting]]
        again = (before & showing.is_chosen[betting]).any(axis=1)
        L = count(showing.is_clear[betting])
        n_used = count(before & showing.is_usable[betting])
        chance = 1 - pools.misses(n_used, L, np.minimum(L, pools.k))  # that one of those is drawn
        log_stake += log_factor(np.where(chance > 0, again / chance, 1)).sum()
        np.logical_or.at(used, root[betting], showing.is_chosen[betting])
    return {REUSED: log_stake}


def log_rarities(showing: Showing, pools: Pools, n_trees: int) -> Floats:
    """For each tree, minus the logarithm of the chance that it comes out the same again.

    That takes each split's feature to be drawn again, which has a chance of at most k / L.
    """
    L = np.maximum(count(showing.is_clear), pools.k)
    rarity = np.log(L / pools.k) * ~showing.is_leaf
    return np.bincount(showing.walk.tree[showing.nodes], rarity, n_trees).astype(np.float64)
