"""The weight that each row had in a scikit-learn tree."""

import importlib
import numbers
from collections.abc import Iterator

import numpy as np

from ..formats.training import read_weights
from ..model.dataset import Dataset
from ..model.errors import InputError
from ..model.tree import Tree
from ..spec.arrays import Ints
from .export import Foreign, expect_total, refuse

utils = importlib.import_module("sklearn.utils")

FRACTIONAL = "fractional weights (sample_weight or class_weight)"
MOST_DRAWS_PER_ROW = 100  # a root that weighs more is not worth drawing a sample for


def draws_by_weight(model: Foreign) -> bool:
    """Then its trees get plain counts. Older forests multiply the counts by the weights instead."""
    return getattr(model, "bootstrap", False) and hasattr(model, "_sample_weight")


def row_weights(model: Foreign, dataset: Dataset) -> Ints:
    """Before any bootstrap."""
    stated, is_forest = model.class_weight, hasattr(model, "estimators_")
    refuse({FRACTIONAL: stated == "balanced_subsample" and model.bootstrap})
    if stated is None or draws_by_weight(model):
        return dataset.weights
    if isinstance(stated, str):
        refuse({FRACTIONAL: is_forest and (dataset.weights != 1).any()})  # it balances them too
        stated = "balanced"
    try:
        factors = utils.compute_sample_weight(
            stated, np.array(dataset.schema.classes)[dataset.labels]
        )
    except ValueError as error:
        raise InputError(f"the model's class_weight does not fit y: {error}") from None
    weights = dataset.weights * factors
    refuse({FRACTIONAL: (weights % 1).any()})
    return read_weights(weights)


def tree_weights(forest: Foreign, weights: Ints) -> Iterator[Ints]:
    if (fitted := forest._n_samples) != len(weights):
        raise InputError(f"the model was fitted on {fitted} rows, but X has {len(weights)}")
    for rows in forest.estimators_samples_:
        yield weights * np.bincount(rows, minlength=len(weights))


def expect_rows(tree: Foreign, exported: Tree, weights: Ints) -> None:
    expect_total(exported, weights)
    if (fitted := tree.tree_.n_node_samples[0]) != (given := np.count_nonzero(weights)):
        raise InputError(
            f"the model was fitted on {fitted} rows of nonzero weight, but these are {given}; "
            "pass the same rows, and their weights as weights="
        )


def bootstrap_of_member(tree: Foreign, dataset: Dataset) -> dict[str, Ints]:
    """The sample that a forest would have drawn for this tree, if it fits the root."""
    n, seed, root = len(dataset.labels), tree.random_state, tree.tree_
    rows, draws = root.n_node_samples[0], int(root.weighted_n_node_samples[0])
    if rows == draws == n or not isinstance(seed, numbers.Integral):
        return {}
    drawn = np.random.RandomState(int(seed)).randint(0, n, min(draws, MOST_DRAWS_PER_ROW * n))
    sample = np.bincount(drawn, minlength=n)
    counts, stated = np.bincount(dataset.labels, sample), np.rint(root.value[0, 0] * draws)
    fits = np.count_nonzero(sample) == rows and np.array_equal(counts, stated)
    return {"bootstrap weights left out": sample} if fits else {}
