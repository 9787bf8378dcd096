"""The parts of both editions: each with its cases, its checks, and their known mistakes."""

from collections.abc import Iterator

from .cases import tables, vectors
from .grades import FIRST_SEVEN, is_later
from .mistakes import (
    IN_DENSITIES,
    IN_DENSITY_SEARCH,
    IN_GINI_SEARCH,
    IN_LATER_GROWTH,
    IN_LEAVES,
    IN_LOSSES,
    IN_PREDICTIONS,
    IN_THRESHOLDS,
    N_MIN,
    REPLACEMENT,
    SHRUNK,
    N_IS_n,
    Steps,
)
from .parts import Check, Part
from .splits import misplaced, not_the_best, split, split_working, wrong_box, wrong_rows
from .steps import (
    ask_if_pure,
    compute_losses,
    find_thresholds,
    make_leaf,
    wrong_leaf,
    wrong_loss,
    wrong_purity,
    wrong_thresholds,
)
from .trees import (
    grow,
    unfair_draws,
    wrong_draw,
    wrong_N,
    wrong_prediction,
    wrong_sample,
    wrong_tree,
    wrong_vote,
)

SPLIT, LEAF, PURE, DENSITY_SPLIT, DENSITY_LEAF = FIRST_SEVEN[:5]
OF_SPLITS: dict[Check, Steps] = {misplaced: IN_THRESHOLDS, wrong_rows: []}
OF_FORESTS: dict[Check, Steps] = {wrong_sample: [], wrong_vote: []}
OF_TREES: dict[Check, Steps] = {
    wrong_N: [[N_IS_n]],
    wrong_draw: [[REPLACEMENT]],
    unfair_draws: [],
    wrong_sample: [],
    wrong_prediction: IN_PREDICTIONS,
}


def exercise() -> Iterator[Part]:
    """Each part comes after those that it calls."""
    checks = OF_SPLITS | {not_the_best: IN_GINI_SEARCH}
    yield Part(SPLIT, vectors("decision-split"), split, checks, split_working)
    yield Part(LEAF, vectors("decision-leaf"), make_leaf, {wrong_leaf: IN_LEAVES})
    yield Part(PURE, vectors("decision-leaf"), ask_if_pure, {wrong_purity: []})
    checks = OF_SPLITS | {not_the_best: IN_DENSITY_SEARCH, wrong_box: [[SHRUNK]]}
    yield Part(DENSITY_SPLIT, vectors("density-split"), split, checks, split_working)
    yield Part(DENSITY_LEAF, vectors("density-leaf"), make_leaf, {wrong_leaf: IN_DENSITIES})
    yield from _classes("Decision", "gini", SPLIT, LEAF, PURE)
    yield from _classes("Density", "loo", DENSITY_SPLIT, DENSITY_LEAF)
    yield from _classes("Classification", "gini")
    yield from _classes("Regression", "squared_error")


def _classes(kind: str, criterion: str, *functions: str) -> Iterator[Part]:
    """A tree, after its steps if those are methods, and its forest."""
    tree = f"{kind}Tree"
    cases = tables(criterion, is_later(kind), is_forest=False)
    growth: dict[Check, Steps] = {wrong_tree: [N_MIN]}
    if is_later(kind):
        growth = {wrong_tree: IN_LATER_GROWTH}
        yield Part(
            f"{tree}.find_thresholds", cases, find_thresholds, {wrong_thresholds: IN_THRESHOLDS}
        )
        yield Part(f"{tree}.compute_loss_for_split", cases, compute_losses, {wrong_loss: IN_LOSSES})
        yield Part(f"{tree}.make_leaf_node", cases, make_leaf, {wrong_leaf: IN_LEAVES})
    yield Part(tree, cases, grow, growth | OF_TREES, helpers=functions)
    cases = tables(criterion, is_later(kind), is_forest=True)
    yield Part(f"{kind}Forest", cases, grow, growth | OF_FORESTS, helpers=[*functions, tree])
