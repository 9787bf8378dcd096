"""The criterion `gini`."""

from ..gini import gini
from .impurity import ImpurityCriterion


class Gini(ImpurityCriterion):
    """A child of weight n_i adds n_i * G_i to the score [score.gini]."""

    name = "gini"
    impurity = staticmethod(gini)
