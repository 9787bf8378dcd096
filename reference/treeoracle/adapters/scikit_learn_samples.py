"""The weight that each row had in a scikit-learn tree."""

import copy
import importlib
import numbers
from collections.abc import Iterator

import numpy as np

from ..formats.training import read_weights
from ..model.claims import Restated
from ..model.dataset import Dataset
from ..model.errors import InputError
from ..model.model import Resampling
from ..model.tree import Tree
from ..spec.arrays import Floats, Ints
from .export import Foreign, at_root, expect_total, refuse

utils = importlib.import_module("sklearn.utils")

FRACTIONAL = "fractional weights (sample_weight or class_weight)"
MOST_DRAWS_PER_ROW = 100  # a root that weighs more is not worth drawing a sample for


def resamples(model: Foreign) -> bool:
    """By what it fitted, whatever its parameter `bootstrap` now says."""
    return getattr(model, "_n_samples_bootstrap", None) is not None


def draws_by_weight(model: Foreign) -> bool:
    """Then its trees get plain counts. Before 1.9 it multiplies the counts by the weights."""
    return resamples(model) and hasattr(model, "_sample_weight")


def row_weights(model: Foreign, dataset: Dataset) -> Ints:
    """Before any bootstrap."""
    stated, is_forest = model.class_weight, hasattr(model, "estimators_")
    refuse({FRACTIONAL: stated == "balanced_subsample" and resamples(model)})
    if stated is None or draws_by_weight(model):
        return dataset.weights
    if isinstance(stated, str):
        refuse({FRACTIONAL: is_forest and (dataset.weights != 1).any()})  # it balances them too
    weights = dataset.weights * _class_factors(stated, dataset)
    refuse({FRACTIONAL: (weights % 1).any()})
    return np.asarray(read_weights(weights), np.int64)


def _class_factors(stated: Foreign, dataset: Dataset) -> Floats:
    labels = np.array(dataset.schema.classes)[dataset.labels]
    try:
        factors = utils.compute_sample_weight(
            "balanced" if isinstance(stated, str) else stated, labels
        )
    except ValueError as error:
        raise InputError(f"the model's class_weight does not fit y: {error}") from None
    return np.asarray(factors)


def tree_weights(forest: Foreign, weights: Ints) -> Iterator[Ints]:
    if (fitted := forest._n_samples) != len(weights):
        raise InputError(f"the model was fitted on {fitted} rows, but X has {len(weights)}")
    as_fitted = copy.copy(forest)
    as_fitted.bootstrap = resamples(forest)
    for rows in as_fitted.estimators_samples_:
        yield weights * np.bincount(rows, minlength=len(weights))


def resampling(forest: Foreign) -> Resampling:
    """By its parameters. Rows of weight 0 are drawn too, unless it draws by weight."""
    n, limit, chances = forest._n_samples, forest.max_samples, np.ones(forest._n_samples)
    if draws_by_weight(forest) and forest._sample_weight is not None:
        chances = forest._sample_weight
    if limit is None or isinstance(limit, numbers.Integral):
        return Resampling(int(limit or n), chances)
    n_draws = int(limit * chances.sum()) if draws_by_weight(forest) else round(limit * n)
    return Resampling(max(n_draws, 1), chances)


def restated_chances(forest: Foreign, dataset: Dataset, given: Foreign) -> Iterator[Restated]:
    """The weights that it drew by, against the caller's and its class_weight."""
    recorded, stated = forest._sample_weight, forest.class_weight
    if given is None and recorded is not None:
        return  # they may hold weights that the caller has left out
    due = np.ones(len(dataset.labels))
    try:
        due *= 1 if given is None else np.ravel(np.asarray(given, np.float64))
    except (TypeError, ValueError):
        raise InputError(f"weights must hold a number for each of the {len(due)} rows") from None
    if isinstance(stated, str):  # balanced, so that each class weighs the same
        totals = np.bincount(dataset.labels, due)
        due *= due.sum() / len(totals) / totals[dataset.labels]
    elif stated is not None:
        due *= _class_factors(stated, dataset)
    recorded = np.ones(len(due)) if recorded is None else recorded
    if not (same := np.isclose(recorded, due, rtol=1e-6, atol=0)).all():
        row = int(same.argmin())
        name, other = f"the weight by which it drew row {row}", "that by weights and class_weight"
        yield Restated("draw.bootstrap", name, recorded.item(row), other, due.item(row))


def expect_rows(exported: Tree, weights: Ints) -> None:
    assert exported.claims is not None
    expect_total(exported, weights)
    fitted, given = at_root(exported, exported.claims.n_rows), np.count_nonzero(weights)
    if fitted not in (None, given):
        raise InputError(
            f"the model was fitted on {fitted:.0f} rows of nonzero weight, but these are {given}; "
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
