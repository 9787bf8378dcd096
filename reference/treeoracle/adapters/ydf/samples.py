"""The rows of each YDF tree, drawn again from its seed as its builds for Linux draw them."""

import numpy as np

from ...exact.arrays import Floats, Ints
from ...model.claims import Claims
from ...model.dataset import Dataset
from ...model.model import Model
from ...model.routes import find_nodes
from ..export import Foreign

MOST_TRIED = 5  # trees, of which one must fit its sample
MOST_DRAWS = 100  # per row; a larger sample is not worth drawing


def _words(generator: Foreign, n: int) -> Ints:
    """numpy's old generator is C++'s mt19937, and is seeded as that is."""
    return np.asarray(generator.randint(0, 2**32, n, np.uint32), np.int64)


def kept_rows(seed: int, n: int, n_kept: int) -> Ints:
    """1 for each row that CART grows on. It holds out those that draw a small number."""
    kept = np.zeros(n, np.int64)
    kept[_words(np.random.RandomState(seed % 2**32), n).argsort()[n - n_kept :]] = 1
    return kept


def n_held_out(seed: int, n: int, ratio: float) -> int:
    return int((_words(np.random.RandomState(seed % 2**32), n) < ratio * 2**32).sum())


def bootstraps(seed: int, n_trees: int, n: int, n_draws: int) -> list[Ints]:
    """How often each tree drew each row."""
    samples = []
    for own_seed in _words(np.random.RandomState(seed % 2**32), n_trees).tolist():
        generator = np.random.RandomState(own_seed)
        rows = np.zeros(0, np.int64)
        while len(rows) < n_draws:
            drawn = _words(generator, n_draws - len(rows)) // ((2**32 - 1) // n)
            rows = np.append(rows, drawn[drawn < n])
        samples.append(np.bincount(rows, minlength=n))
    return samples


def n_rows_of(tree: Foreign) -> int:
    """Of a tree as YDF lists it."""
    root = tree[0]
    stated = root.num_pos_training_examples_without_weight
    return int(stated or root.condition.num_training_examples_without_weight)


def is_their_sample(model: Model, dataset: Dataset, samples: list[Ints], is_stated: bool) -> bool:
    """Do most leaves of some tree weigh what they state? The labels play no part in that.

    A root that fits its labels might do so by chance, so that counts only if the seed is stated.
    """
    for tree, route, times in zip(model.trees[:MOST_TRIED], model.routes, samples, strict=False):
        assert tree.claims is not None
        weights = times * dataset.row_weights
        true = np.bincount(find_nodes(route, dataset.data), weights, len(route))
        fits = np.isclose(true, tree.claims.count.by_node(len(route)), 1e-6, 0)[route.is_leaf]
        if fits.mean() > 0.75 or (is_stated and _fits_root(tree.claims, dataset, weights)):
            return True
    return False


def _fits_root(claims: Claims, dataset: Dataset, weights: Ints | Floats) -> bool:
    if dataset.targets is not None:
        stated = claims.value
        true = np.average(dataset.targets, weights=weights)
    else:
        stated = claims.probabilities[0]
        true = np.bincount(dataset.labels, weights).max() / weights.sum()
    return stated.nodes[:1].tolist() == [0] and bool(
        np.isclose(stated.values[0].max(), true, 1e-6, 0)
    )
