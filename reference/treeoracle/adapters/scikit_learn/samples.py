"""The weight that each row had in a scikit-learn tree."""

import copy
import importlib
import math
import numbers
from collections.abc import Iterator, Mapping, Sequence

import numpy as np

from ...exact.arrays import Floats, Ints
from ...formats.training import read_weights
from ...judge.findings import Finding
from ...judge.result import Result
from ...model.claims import Restated
from ...model.dataset import Dataset, Label
from ...model.errors import InputError
from ...model.model import Resampling
from ..export import (
    Assumption,
    Bug,
    Export,
    Foreign,
    model_with,
    with_weights,
)

ensemble = importlib.import_module("sklearn.ensemble")

STATES_SAMPLES = hasattr(ensemble.RandomForestClassifier, "estimators_samples_")
UNSTATED = "forests and other ensembles of scikit-learn before 1.4"
UNSTATED_WEIGHTS = "the weights by which it drew its rows; pass them as weights="
MOST_DRAWS_PER_ROW = 100  # a root that weighs more is not worth drawing a sample for


def _are_shuffled(result: Result) -> Sequence[Finding]:
    """In another order, most trees get other rows, and so have other counts from the root down.

    A changed threshold leaves the root as it is, and changed labels leave the numbers of rows.
    """
    at_roots = {found.tree for found in result.findings if found.node == 0}
    of_rows = {found.tree for found in result.findings if found.kind == "wrong number of rows"}
    return result.findings if 2 * len(at_roots & of_rows) > len(result.subject.trees) else ()


SAME_ORDER = Assumption(
    "the trees, which hold other rows than their samples name. The rows were taken to be in the "
    "order in which it was fitted on them",
    _are_shuffled,
)


def resamples(model: Foreign) -> bool:
    """By what it fitted, whatever its parameter `bootstrap` now says."""
    return getattr(model, "_n_samples_bootstrap", None) is not None


def draws_by_weight(model: Foreign) -> bool:
    """Then its trees get plain counts. Before 1.9 it multiplies the counts by the weights."""
    return resamples(model) and hasattr(model, "_sample_weight")


def balances_each_tree(model: Foreign) -> bool:
    return resamples(model) and model.class_weight == "balanced_subsample"


def unweighted(given: Dataset) -> Dataset:
    return with_weights(given, np.ones(len(given.data), np.int64))


def as_fitted(model: Foreign, given: Dataset, numbered: bool = False) -> Dataset:
    """With the weights that a tree has, or that a bootstrap's draws are multiplied by."""
    if draws_by_weight(model):
        return unweighted(given)
    if model.class_weight is None:
        return given
    weights = read_weights(with_class_weight(model, given, numbered))
    return with_weights(given, weights)


def with_class_weight(model: Foreign, given: Dataset, numbered: bool = False) -> Floats:
    """`numbered` says that the model knows the classes as 0, 1, 2 and not by their labels."""
    stated = getattr(model, "class_weight", None)
    weights = given.row_weights.astype(np.float64)
    if stated is None or balances_each_tree(model):
        return weights
    if isinstance(stated, str):  # a forest balances the classes' weights from 1.9, else their rows
        by_weight = hasattr(model, "_sample_weight")
        return weights * _balancing(given.labels, weights if by_weight else np.ones(len(weights)))
    classes = range(given.schema.n_classes) if numbered else given.schema.classes or ()
    factors = np.array([stated.get(label, 1) for label in classes], np.float64)
    return weights * factors[given.labels]


def weighs_by_index(model: Foreign, given: Dataset, times: Ints, shares: Floats) -> bool:
    """Did it take the keys of `class_weight` for the places of the classes, and not their labels?

    `shares` are those that it found the classes to have, in rows that it took so many `times`.
    """

    def misfit(numbered: bool) -> float:
        totals = np.bincount(given.labels, times * with_class_weight(model, given, numbered))
        return float(abs(totals / totals.sum() - shares).max())

    is_by_class = isinstance(getattr(model, "class_weight", None), Mapping)
    return is_by_class and len(shares) == given.schema.n_classes and misfit(True) < misfit(False)


def with_index_bug(export: Export, stated: Mapping[Label, float]) -> Export:
    """For a model that was read with the weights that it really gave its classes."""
    labels = export.dataset.schema.classes or ()
    given, due = ([stated.get(key, 1) for key in keys] for keys in (range(len(labels)), labels))
    fact = Restated(
        "input.weights", "the weight of its classes", given, "that in class_weight", due
    )
    text = "scikit-learn's giving class_weight by a class's index, where its docs say by label"
    bug = Bug("class_weight_by_index", text, export.model)
    return export._replace(model=model_with(export.model, [fact]), bug=bug)


def _balancing(labels: Ints, weights: Ints | Floats) -> Floats:
    """For each row, the factor that makes all classes with any weight weigh the same."""
    totals = np.bincount(labels, weights)
    factors = totals.sum() / (np.count_nonzero(totals) * np.where(totals > 0, totals, 1))
    return np.asarray(factors[labels])


def expect_size(fitted: int, n_rows: int) -> None:
    if fitted != n_rows:
        raise InputError(f"the model was fitted on {fitted} rows, but X has {n_rows}")


def draws(forest: Foreign, n_rows: int) -> list[Ints]:
    """How often each tree drew each row."""
    expect_size(forest._n_samples, n_rows)
    fitted = copy.copy(forest)
    fitted.bootstrap = resamples(forest)
    return [np.bincount(rows, minlength=n_rows) for rows in fitted.estimators_samples_]


def tree_weights(model: Foreign, dataset: Dataset) -> list[Ints | Floats]:
    if not hasattr(model, "estimators_"):
        return [dataset.row_weights]
    return [times * _per_draw(model, dataset, times) for times in draws(model, len(dataset.data))]


def or_all_rows(weights: Sequence[Ints | Floats]) -> list[Ints | Floats]:
    """A tree that drew no row with weight cannot be right. It is held to all rows, and fails."""
    return [own if own.any() else np.ones_like(own) for own in weights]


def _per_draw(forest: Foreign, dataset: Dataset, times: Ints) -> Ints | Floats:
    """What one draw of each row weighs in the tree that drew them so many times."""
    weights = dataset.row_weights
    return weights * _balancing(dataset.labels, times) if balances_each_tree(forest) else weights


def resampling(forest: Foreign, dataset: Dataset) -> Resampling:
    """By its parameters. Rows of weight 0 are drawn too, unless it draws by weight."""
    n = forest._n_samples
    limit = forest.max_samples
    chances = np.ones(forest._n_samples)
    if draws_by_weight(forest) and forest._sample_weight is not None:
        chances = forest._sample_weight
    if limit is None or isinstance(limit, numbers.Integral):
        n_draws = int(limit or n)
    else:
        n_draws = int(limit * chances.sum()) if draws_by_weight(forest) else round(limit * n)
    if not balances_each_tree(forest):
        return Resampling(max(n_draws, 1), chances)
    factors = [_per_draw(forest, dataset, times).astype(np.float64) for times in draws(forest, n)]
    return Resampling(max(n_draws, 1), chances, factors)


def restated_chances(forest: Foreign, due: Ints | Floats) -> Iterator[Restated]:
    """The weights that it drew by, against the caller's and its class_weight."""
    recorded = np.ones(len(due)) if forest._sample_weight is None else forest._sample_weight
    if not (same := np.isclose(recorded, due, rtol=1e-6, atol=0)).all():
        row = int(same.argmin())
        name = f"the weight by which it drew row {row}"
        other = "that by weights and class_weight"
        yield Restated("draw.bootstrap", name, recorded.item(row), other, due.item(row))


def expect_rows(tree: Foreign, weights: Ints | Floats) -> None:
    """Forgotten weights, or other rows, would make a right tree look wrong at every node.

    A root that its leaves do not add up to says nothing of them. It is a finding.
    """
    arrays = tree.tree_
    rounding = 1e-6 if weights.dtype.kind == "f" else 0  # anything less is for the judge
    for what, stated, given, room in (
        ("weigh", arrays.weighted_n_node_samples, weights.sum(), rounding),
        ("number, without those of weight 0,", arrays.n_node_samples, np.count_nonzero(weights), 0),
    ):
        adds_up = stated[0] and math.isclose(stated[0], stated[arrays.children_left < 0].sum())
        if adds_up and not math.isclose(stated[0], given, rel_tol=room):
            raise InputError(
                f"the model was fitted on rows that {what} {stated[0]:.16g}, not "
                f"{given:.16g}; pass the same rows, and their weights as weights="
            )


def bootstrap_of_member(tree: Foreign, dataset: Dataset) -> dict[str, Ints]:
    """The sample that a forest would have drawn for this tree, if it fits the root."""
    n = len(dataset.labels)
    seed = tree.random_state
    root = tree.tree_
    rows = root.n_node_samples[0]
    total = root.weighted_n_node_samples[0]
    is_sample = rows <= total <= MOST_DRAWS_PER_ROW * n and not rows == total == n
    if not is_sample or not isinstance(seed, numbers.Integral):
        return {}
    sample = np.bincount(np.random.RandomState(int(seed)).randint(0, n, int(total)), minlength=n)
    fits = np.count_nonzero(sample) == rows != np.count_nonzero(dataset.weights)
    if fits and dataset.targets is None:
        stated = np.rint(root.value[0, 0] / root.value[0, 0].sum() * total)
        fits = np.array_equal(np.bincount(dataset.labels, sample), stated)
    return {"bootstrap weights left out": sample} if fits else {}
