"""Each test is a gambler who starts with 1 and bets on every node.

A bet multiplies the stake by a factor whose mean, under honest draws, is at most 1, whatever
happened above that node. So the final stake has a mean of at most 1, and by Markov's inequality
reaches x with a chance of at most 1 / x.
"""

import math
from collections import defaultdict
from collections.abc import Iterator

import numpy as np

from ...exact.arrays import Floats
from ..problem import Problem
from ..rulings import Objection, Ruling

# A gambler for each: that the number of draws is about so many times the one stated.
TOO_FEW = np.array([1 / 8, 1 / 4, 1 / 2, 3 / 4])
TOO_MANY = np.array([4 / 3, 2, 4, 8])
Stakes = dict[str, Floats]  # for each suspicion, the logarithms of its gamblers' stakes
KEPT = 0.1  # the share of a stake that is not bet, so that no single node ruins a gambler


def log_factor(factor: Floats | float) -> Floats:
    """What a bet adds to the logarithm of a stake."""
    return np.asarray(np.log(KEPT + (1 - KEPT) * factor))


def odds(ends: Floats, g: Floats) -> Floats:
    """The mean of g u^(g - 1) for u in an outcome's stretch of [0, 1], given its upper end first.

    The function's mean over all of [0, 1] is 1. It falls with u where g is below 1, and rises
    where g is above, so draws that are more, or fewer, than the stretches assume only lower it.
    """
    high = ends[0].clip(1e-300, 1)
    ratio = (ends[1] / high).clip(0, 1 - 1e-9)
    return np.asarray(high ** (g - 1) * (1 - ratio**g) / (1 - ratio))


def of_copies(log_rarity: float, n_copies: int, T: int) -> float:
    """Minus the logarithm of the chance that any one of T trees has so many copies."""
    return n_copies * log_rarity - (n_copies + 2) * math.log(T)


def copied_trees(
    problem: Problem, rule: str, log_rarity: Floats, shared: float, false_alarm: float
) -> Iterator[Objection]:
    """`log_rarity` is that of each tree's coming out the same again, on the same sample.

    `shared` is the logarithm of the number of tests that share the false alarm.
    """
    twins = defaultdict(list)
    for t in np.flatnonzero(log_rarity).tolist():
        shape = problem.model.trees[t].shape
        sample = problem.samples[t]
        parts = sample.rows, sample.weights, shape.feature, shape.threshold, shape.child
        twins[tuple(part.tobytes() for part in parts)].append(t)
    for first, *copies in twins.values():
        rarity = of_copies(log_rarity[first], len(copies), len(log_rarity)) - shared
        if rarity > -math.log(false_alarm):
            what = f"it is tree {first} again: the trees do not have draws of their own"
            yield implausible(rule, copies[0], what, rarity)


def implausible(rule: str, tree: int | None, what: str, log_rarity: float) -> Objection:
    exponent = math.floor(min(log_rarity, 1e6) / math.log(10))
    detail = f"{what}. Honest draws look like this with a chance below 1e-{exponent}"
    return Objection(tree, 0, Ruling("wrong value", rule, "implausible draws", detail))
