"""Judging in `spec`'s arithmetic alone: every candidate is scored, and nothing of `fast` runs."""

import math
from collections.abc import Iterator, Sequence
from fractions import Fraction
from functools import cache

import numpy as np

from ..exact.arrays import Floats, Ints, Mask
from ..model.levels import Level
from ..model.measuring import measured
from ..model.model import Model
from ..model.proposals import Comparison
from ..model.shape import Shape
from ..model.tree import Tree
from ..spec.answers import vote
from ..spec.criteria import LOO
from ..spec.draws import draw_bootstrap
from .candidates import NodeCandidates
from .draws import seeded_draw
from .findings import decimal
from .listing import list_candidates


class Exhaustive:
    bootstrap = staticmethod(draw_bootstrap)
    measured = staticmethod(measured)

    def search(self, level: Level, runs: object = None) -> "ExactSearch":
        """As `Audited.search`, but it is never given any runs."""
        return ExactSearch(level)

    def predictor(self, model: Model) -> "ExactPredictor":
        return ExactPredictor(model)

    def leaf_densities(self, tree: Tree) -> Floats:
        densities = np.zeros(len(tree.shape))
        for leaf in (tree.shape.is_leaf & (tree.counts.total > 0)).nonzero()[0].tolist():
            flat = (tree.boxes[0][leaf] >= tree.boxes[1][leaf]).any()  # in a wrong tree
            densities[leaf] = math.inf if flat else _rounded(*tree.answer(leaf, LOO, 1))
        return densities


class ExactSearch:
    """Of one level. Every feature competes, unless `compare` is told otherwise."""

    def __init__(self, level: Level) -> None:
        self.level = level
        self.competing: Mask = np.ones((len(level), level.dataset.data.shape[1]), bool)
        self.candidates = cache(self.listed)

    def listed(self, i: int, features: Mask | None = None) -> NodeCandidates:
        node, options = self.level.spec_node(i), self.level.options
        listing = list_candidates(
            node, options, self.competing[i] if features is None else features
        )
        return NodeCandidates(node, self.level.N.item(i), options, listing)

    def of_nodes(self, wanted: Mask) -> Iterator[NodeCandidates]:
        """The candidates of each of these nodes in turn."""
        return map(self.candidates, wanted.nonzero()[0].tolist())

    def seeded_draws(self, usable: Mask) -> Mask:
        return np.array([seeded_draw(self.level, i, own) for i, own in enumerate(usable)])

    def usable(self) -> Mask:
        """(nodes, D): which features have a legal candidate."""
        nodes, features = map(range, self.competing.shape)
        return np.array([[*map(self.listed(i).is_usable, features)] for i in nodes])

    def compare(self, competing: Mask, own_splits: Shape) -> Comparison:
        """Each node's own split against its rivals. One that is no candidate is given as a leaf.

        A threshold is given as the greatest value that goes left, and `missing_left` only where
        the node has missing values. A subset has just the node's values, the least on the left.
        """
        self.competing = competing
        standing = np.zeros(competing.shape, np.int64)
        is_first, gains_enough = np.zeros((2, len(competing)), bool)
        for i, features in enumerate(competing):
            candidates = self.candidates(i)
            own = candidates.find(own_splits.test(i))
            gains_enough[i] = own is not None and candidates.gains_enough(own)
            for j in features.nonzero()[0]:
                standing[i, j], first = candidates.standing(j, own)
                is_first[i] |= first
        return Comparison(standing, is_first, gains_enough)


class ExactPredictor:
    """As `fast.answers.Predictor`."""

    def __init__(self, model: Model) -> None:
        self.answers = model.exact_answers

    def votes(self, data: Floats, asked: Sequence[Mask] | None = None) -> Ints:
        return np.array(
            [vote(answer) if any(answer) else -1 for answer in self.answers(data, asked)]
        )

    def probabilities(self, data: Floats) -> Floats:
        return np.array(self.answers(data), np.float64)

    def values(self, data: Floats) -> Floats:
        return np.array([float(value) for (value,) in self.answers(data)])

    def densities(self, data: Floats) -> Floats:
        return np.array([_rounded(density) for (density,) in self.answers(data)])

    def log_densities(self, data: Floats) -> Floats:
        return np.array([_logarithm(density) for (density,) in self.answers(data)])


def _rounded(density: Fraction) -> float:
    return math.inf if (value := decimal(density)) is None else value


def _logarithm(density: Fraction) -> float:
    shift = density.numerator.bit_length() - density.denominator.bit_length()
    return math.log(density / Fraction(2) ** shift) + shift * math.log(2) if density else -math.inf
