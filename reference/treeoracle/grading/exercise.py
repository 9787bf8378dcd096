"""The parts of both editions: each with its cases, its checks, and their known mistakes."""

from collections.abc import Iterator

from . import mistakes as m
from . import splits, steps, trees
from .cases import tables, vectors
from .grades import FIRST_SEVEN, is_later
from .mistakes import Steps
from .parts import Check, Part

SPLIT, LEAF, PURE, DENSITY_SPLIT, DENSITY_LEAF = FIRST_SEVEN[:5]
THRESHOLDS = [[m.AT_VALUES, m.REPEATS]]
LEAVES = [[m.COUNTS, m.FIRST_ROW]]
DENSITIES = [[m.NO_VOLUME, m.SHRUNK], [m.N_IS_n, m.NO_N]]
# A formula is changed first. The mistakes that look at the node's rows then wrap it.
GINI_SEARCH = [m.FEATURES, m.ENTROPY, m.UNWEIGHTED, [m.HIGHEST], m.CUTS]
LOO_SEARCH = [m.FEATURES, m.ORIGIN, m.WHICH_N, [*m.RIGHT_FROM_N, m.HIGHEST], m.RANGES + m.CUTS]
LATER_GROWTH = [m.LATER_N_MIN, m.ENTROPY, m.UNWEIGHTED, [m.AT_VALUES], m.FEATURES]

OF_SPLITS: dict[Check, Steps] = {splits.misplaced: THRESHOLDS, splits.wrong_rows: []}
OF_FORESTS: dict[Check, Steps] = {trees.wrong_sample: [], trees.wrong_vote: []}
OF_TREES: dict[Check, Steps] = {
    trees.wrong_N: [[m.N_IS_n]],
    trees.wrong_draw: [[m.REPLACEMENT]],
    trees.unfair_draws: [],
    trees.wrong_sample: [],
    trees.wrong_prediction: [[m.FEATURE_0, m.FIRST_ROW], [m.NO_PRIOR], [m.NO_OUTSIDE]],
}


def exercise() -> Iterator[Part]:
    """Each part comes after those that it calls."""
    checks = OF_SPLITS | {splits.not_the_best: GINI_SEARCH}
    yield Part(SPLIT, vectors("decision-split"), splits.split, checks, splits.split_working)
    yield Part(LEAF, vectors("decision-leaf"), steps.make_leaf, {steps.wrong_leaf: LEAVES})
    yield Part(PURE, vectors("decision-leaf"), steps.ask_if_pure, {steps.wrong_purity: []})
    checks = OF_SPLITS | {splits.not_the_best: LOO_SEARCH, splits.wrong_box: [[m.SHRUNK]]}
    yield Part(DENSITY_SPLIT, vectors("density-split"), splits.split, checks, splits.split_working)
    yield Part(
        DENSITY_LEAF, vectors("density-leaf"), steps.make_leaf, {steps.wrong_leaf: DENSITIES}
    )
    yield from _classes("Decision", "gini", SPLIT, LEAF, PURE)
    yield from _classes("Density", "loo", DENSITY_SPLIT, DENSITY_LEAF)
    yield from _classes("Classification", "gini")
    yield from _classes("Regression", "squared_error")


def _classes(kind: str, criterion: str, *functions: str) -> Iterator[Part]:
    """A tree, after its steps if those are methods, and its forest."""
    tree = f"{kind}Tree"
    cases = tables(criterion, is_later(kind), is_forest=False)
    if is_later(kind):
        checks: dict[Check, Steps] = {steps.wrong_thresholds: THRESHOLDS}
        yield Part(f"{tree}.find_thresholds", cases, steps.find_thresholds, checks)
        checks = {steps.wrong_loss: [m.LATER_N_MIN, m.ENTROPY, m.UNWEIGHTED]}
        yield Part(f"{tree}.compute_loss_for_split", cases, steps.compute_losses, checks)
        yield Part(f"{tree}.make_leaf_node", cases, steps.make_leaf, {steps.wrong_leaf: LEAVES})
    growth: dict[Check, Steps] = {trees.wrong_tree: LATER_GROWTH if is_later(kind) else [m.N_MIN]}
    yield Part(tree, cases, trees.grow, growth | OF_TREES, helpers=functions)
    cases = tables(criterion, is_later(kind), is_forest=True)
    yield Part(f"{kind}Forest", cases, trees.grow, growth | OF_FORESTS, helpers=[*functions, tree])
