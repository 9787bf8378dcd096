"""The chances of a draw of k features out of D, without replacement."""

import math

import numpy as np

from ...exact.arrays import Floats, Ints
from ..problem import Problem


class Pools:
    """The rules draw among the features that have a legal candidate, and a build may draw among
    all D. So each test takes whichever pool between those two makes its suspicion weakest.
    """

    def __init__(self, problem: Problem) -> None:
        self.D = problem.dataset.data.shape[1]
        self.k = problem.model.options.features_to_try(self.D)
        self.draws_on = not problem.model.conventions.unlucky_draws
        self._log_factorials = np.array([math.lgamma(n + 1) for n in range(self.D + 1)])

    def misses(self, some: Ints, pool: Ints | int, k: Ints | int) -> Floats:
        """The chance that k draws from a pool miss `some` given ones: C(pool - some, k) over
        C(pool, k).
        """
        log = self._log_factorials
        rest = np.maximum(pool - some, k).astype(np.int64)
        chance = np.exp(log[rest] - log[rest - k] - (log[pool] - log[pool - k]))
        return np.asarray(chance * (pool - some >= k))

    def weakest(self, some: Ints, n_varying: Ints) -> Floats:
        """W: the most that the chance can be of missing `some` of the features that vary.

        The weakest honest draw takes k of all D. If none of them varies, it goes on to one that
        does, and so gets another chance.
        """
        goes_on = self.misses(n_varying, self.D, self.k) * self.draws_on
        return self.misses(some, self.D, self.k) - goes_on * some / np.maximum(n_varying, 1)
