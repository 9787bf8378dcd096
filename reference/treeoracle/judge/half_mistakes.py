"""Each of the two mistakes of `loo-uncorrected` alone, so that a diagnosis can tell them apart."""

from fractions import Fraction

from ..spec.criteria import LOO_UNCORRECTED
from ..spec.criteria.loo import LeaveOneOut


class WrongVolume(LeaveOneOut):
    name = "loo-wrong-volume"

    def left_volume(self, t: float, m: float, M: float) -> Fraction:
        return LOO_UNCORRECTED.left_volume(t, m, M)


class WrongCount(LeaveOneOut):
    name = "loo-wrong-count"

    def error(self, k: int, v: Fraction, n: int, N: int) -> Fraction:
        return LOO_UNCORRECTED.error(k, v, n, N)
