"""Counting what luck must excuse: features that are seldom drawn, and leaves that had a split.

Each bet here is on an event whose chance is known to be at least p, or at most p. With X = 1 if it
happens and else 0, the factor 1 + s (X - p) then has a mean of at most 1, for s below 0 in the
first case and above 0 in the second.
"""

import numpy as np

from ...exact.arrays import Floats, Ints, Mask
from ..search.standings import count
from .gamblers import Stakes
from .pools import Pools
from .showing import Showing

SIZES = np.array([0.9, 0.3])  # |s|: one gambler for a gross fault, and one for a slight one
FEWEST_ROWS = 8  # in smaller nodes most features tie, and so there is little to win
# Each gambler on leaves bets only where their chance is at most one of these.
CHANCES_OF_A_LEAF = np.array([1, 1e-2, 1e-4])
UNLUCKY = "more leaves had a split than unlucky draws can explain"
SELDOM_USED = "fewer splits are on feature {} than is likely, as if it were drawn too seldom"
OFTEN_USED = "more splits are on feature {} than is likely, as if it were drawn too often"
SELDOM_DRAWN = "the nodes record feature {} as drawn less often than is likely"
OFTEN_DRAWN = "the nodes record feature {} as drawn more often than is likely"


def bets_on_leaves(showing: Showing, pools: Pools) -> Stakes:
    """A node with b sure features stays a leaf with a chance of at most q = W(b).

    Such a leaf pays g = 1 / sqrt(q), and the price of the bet is its greatest mean, 1 + (g - 1) q.
    """
    n_sure = count(showing.is_sure)
    q = pools.weakest(n_sure, showing.n_varying).clip(1e-30, 1)
    g = 1 / np.sqrt(q)
    is_unlucky = showing.is_leaf & ~showing.lacked_room
    log_factors = is_unlucky * np.log(g) - np.log1p((g - 1) * q)
    return {UNLUCKY: (q <= CHANCES_OF_A_LEAF[:, None]) @ log_factors}


def bets_on_uses(showing: Showing, pools: Pools) -> Stakes:
    """A split is on feature j if j is drawn and none of its rivals is, and only if j is drawn and
    none that is surely better.
    """
    D = pools.D
    k = pools.k
    large = np.flatnonzero(showing.walk.n_rows[showing.nodes] >= FEWEST_ROWS)
    is_clear = showing.is_clear[large]
    L = count(is_clear)[:, None]
    n_better, n_rivals = _ranks(showing.gain[large], showing.room[large])
    n_better = np.maximum(n_better - count(showing.is_usable[large] & ~is_clear)[:, None], 0)

    others = np.maximum(L - 1, 0)
    least = k / D * pools.misses(n_rivals, others, np.minimum(others, k - 1))
    most = k * pools.misses(np.arange(D), D - 1, k - 1)[n_better] + pools.misses(L, D, k)
    is_chosen = showing.is_chosen[large]
    may_be_best = showing.lacked_room[large, None] & ~showing.is_passed_over[large]
    return {
        SELDOM_USED: _on_at_least(least * showing.is_sure[large], is_chosen | may_be_best),
        OFTEN_USED: _on_at_most(np.where(is_clear, most / np.maximum(L, 1), 1), is_chosen),
    }


def bets_on_records(showing: Showing, pools: Pools) -> Stakes:
    """A feature is among the k with a chance from k / D to k / L, and a build may add one more.

    A node without a record may have drawn any feature that it did not pass over.
    """
    draws = showing.rulings.draws
    is_recorded = ~draws.unknown[showing.nodes, None]
    is_drawn = is_recorded & draws.competing[showing.nodes]
    may_be_drawn = np.where(is_recorded, is_drawn, ~showing.is_passed_over)
    is_clear = showing.is_clear
    L = np.maximum(count(is_clear), 1)[:, None]
    return {
        SELDOM_DRAWN: _on_at_least(is_clear * pools.k / pools.D, may_be_drawn),
        OFTEN_DRAWN: _on_at_most(np.where(is_clear, (pools.k + 1) / L, 1), is_drawn),
    }


def _on_at_least(p: Floats, happened: Mask) -> Floats:
    """(SIZES, D). Where p is 0 there is no bet."""
    surprise = (happened & (p > 0)) - p
    return np.array([np.log1p(-size * surprise).sum(axis=0) for size in SIZES])


def _on_at_most(p: Floats, happened: Mask) -> Floats:
    """Likewise. Where p is 1 or more there is no bet."""
    surprise = (happened - p) * (p < 1)
    return np.array([np.log1p(size * surprise).sum(axis=0) for size in SIZES])


def _ranks(gain: Floats, room: Floats) -> tuple[Ints, Ints]:
    """For each feature, how many others are surely better, and how many may be as good or better.

    In descending order, neighbours within `room` of each other form a block. Those are the numbers
    of features before its block, and of the others up to the block's end.
    """
    order = (-gain).argsort(axis=1)
    descending = np.take_along_axis(gain, order, axis=1)
    D = gain.shape[1]
    is_border = np.ones((len(gain), D + 1), bool)
    is_border[:, 1:-1] = descending[:, :-1] > descending[:, 1:] + room
    first = np.maximum.accumulate(np.arange(D) * is_border[:, :-1], axis=1)
    ends = np.where(is_border[:, 1:], np.arange(D), D)
    last = np.minimum.accumulate(ends[:, ::-1], axis=1)[:, ::-1]
    n_better = np.empty_like(order)
    n_rivals = np.empty_like(order)
    np.put_along_axis(n_better, order, first, axis=1)
    np.put_along_axis(n_rivals, order, last, axis=1)
    return n_better, n_rivals
