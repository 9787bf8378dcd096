"""Forests, and the generative classifier that is built from density forests."""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from fractions import Fraction

import numpy as np

from .answers import shares
from .boxes import root_box
from .draws import draw_bootstrap, root_key, tree_key
from .growth import grow
from .node import Ints, Node, Options


@dataclass(frozen=True)
class Plan:
    """How many trees to grow, and on which rows."""

    n_trees: int
    bootstrap: bool
    seed: int


def tree_weights(weights: Ints, plan: Plan, tree: int) -> Ints:
    """The row weights of one tree: each row's own, times how often it is drawn [draw.bootstrap]."""
    if not plan.bootstrap:
        return weights
    times: Ints = np.array(draw_bootstrap(len(weights), tree_key(plan.seed, tree)))
    return weights * times


def grow_forest(training: Node, options: Options, plan: Plan, first_tree: int = 0) -> list[Node]:
    """Grow each tree on its own sample of the training rows [forest.trees].

    Unless `training` has a box, each density tree takes the range of its own sample.
    """
    weights = (
        np.ones(len(training.data), np.int64) if training.weights is None else training.weights
    )
    roots = []
    for tree in range(first_tree, first_tree + plan.n_trees):
        drawn = tree_weights(weights, plan, tree)
        sample = replace(training, weights=drawn).child(drawn > 0, training.box)
        if options.is_density and sample.box is None:
            sample.box = root_box(sample.data)
        roots.append(grow(replace(sample, depth=0, key=root_key(plan.seed, tree)), options))
    return roots


def mean(answers: Sequence[Fraction]) -> Fraction:
    """A forest's answer is the mean of its trees' answers.

    That holds for each class's probability [forest.vote] and for a density [forest.density].
    """
    return sum(answers, start=Fraction(0)) / len(answers)


def out_of_bag_accuracy(right: Sequence[int], wrong: Sequence[int]) -> Fraction | None:
    """The share of weight that is classed rightly by the trees that never saw it.

    Each row is put to the forest of those trees that did not draw it. `right` and `wrong` are
    the weights of the rows with each outcome; a row that every tree drew is in neither
    [forest.out_of_bag].
    """
    total = sum(right) + sum(wrong)
    return Fraction(sum(right), total) if total else None


def grow_generative(training: Node, options: Options, plan: Plan) -> list[list[Node]]:
    """A density forest for each class, on that class's rows alone [generative.classes]."""
    assert training.labels is not None
    forests = []
    for c, label in enumerate(np.unique(training.labels)):
        members = replace(training.child(training.labels == label), labels=None)
        forests.append(grow_forest(members, options, plan, first_tree=c * plan.n_trees))
    return forests


def posterior(class_counts: Sequence[int], densities: Sequence[Fraction]) -> list[Fraction]:
    """Bayes' rule: each class's share of prior times density [generative.vote].

    A row that has zero density under every class gets the priors [generative.priors].

    >>> [str(p) for p in posterior([1, 3], [Fraction(1, 2), Fraction(1, 3)])]
    ['1/3', '2/3']
    """
    priors = shares(class_counts)
    if not any(densities):
        return priors
    return shares([prior * density for prior, density in zip(priors, densities, strict=True)])
