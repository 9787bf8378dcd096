"""The public functions that grow and load models. docs/api.md describes their keywords."""

from collections.abc import Mapping, Sequence
from typing import Any, Literal

from .errors import InputError, brief
from .fast.forests import grow_record
from .formats.files import FilePath
from .formats.tree_reader import load_record
from .inputs.dataset import read_dataset
from .inputs.recipe import DECISION_CRITERIA, DENSITY_CRITERIA, read_recipe
from .models import (
    AnyModel,
    DecisionForest,
    DecisionTree,
    DensityForest,
    DensityTree,
    GenerativeClassifier,
    model_of,
)
from .record import Record

DecisionCriterion = Literal["gini", "entropy"]
DensityCriterion = Literal["loo", "loo-uncorrected"]
MaxFeatures = int | Literal["sqrt", "all"] | None


def grow_decision_tree(
    X: Any,
    y: Any,
    criterion: DecisionCriterion = "gini",
    max_depth: int | None = None,
    min_samples_split: int = 2,
    min_samples_leaf: int = 1,
    min_gain: float | None = None,
    *,
    weights: Any = None,
    nominal: Sequence[int | str] = (),
    max_features: MaxFeatures = None,
    seed: int = 0,
) -> DecisionTree:
    """Grow the exact decision tree of the rows X and their labels y.

    >>> grow_decision_tree([[1], [2], [4]], ["no", "no", "yes"]).predict([[3], [3.1]]).tolist()
    ['no', 'yes']
    """
    return DecisionTree(_grow(locals(), DECISION_CRITERIA))


def grow_density_tree(
    X: Any,
    criterion: DensityCriterion = "loo",
    box: Any = None,
    max_depth: int | None = None,
    min_samples_split: int = 20,
    min_samples_leaf: int = 1,
    min_gain: float | None = None,
    *,
    weights: Any = None,
    max_features: MaxFeatures = None,
    seed: int = 0,
) -> DensityTree:
    """Grow the exact density tree of the rows X.

    >>> grow_density_tree([[0], [1], [4]]).density([[2], [5]]).tolist()
    [0.25, 0.0]
    """
    return DensityTree(_grow(locals(), DENSITY_CRITERIA))


def grow_decision_forest(
    X: Any,
    y: Any,
    n_trees: int = 20,
    max_features: MaxFeatures = "sqrt",
    seed: int = 0,
    *,
    criterion: DecisionCriterion = "gini",
    max_depth: int | None = None,
    min_samples_split: int = 2,
    min_samples_leaf: int = 1,
    min_gain: float | None = None,
    weights: Any = None,
    nominal: Sequence[int | str] = (),
    bootstrap: bool = True,
) -> DecisionForest:
    """Grow decision trees on bootstrap samples, with features drawn afresh at each node."""
    return DecisionForest(_grow(locals(), DECISION_CRITERIA))


def grow_density_forest(
    X: Any,
    n_trees: int = 20,
    max_features: MaxFeatures = "sqrt",
    seed: int = 0,
    *,
    criterion: DensityCriterion = "loo",
    box: Any = None,
    max_depth: int | None = None,
    min_samples_split: int = 20,
    min_samples_leaf: int = 1,
    min_gain: float | None = None,
    weights: Any = None,
    bootstrap: bool = True,
) -> DensityForest:
    """Grow density trees on bootstrap samples, each in its sample's range unless `box` is given."""
    return DensityForest(_grow(locals(), DENSITY_CRITERIA))


def grow_generative_classifier(
    X: Any,
    y: Any,
    n_trees: int = 20,
    max_features: MaxFeatures | Literal["auto"] = "auto",
    seed: int = 0,
    *,
    criterion: DensityCriterion = "loo",
    max_depth: int | None = None,
    min_samples_split: int = 20,
    min_samples_leaf: int = 1,
    min_gain: float | None = None,
    weights: Any = None,
    bootstrap: bool | None = None,
) -> GenerativeClassifier:
    """Grow a density forest for each class or, with `n_trees=1`, a plain density tree."""
    return GenerativeClassifier(_grow(locals() | {"generative": True}, DENSITY_CRITERIA))


def _grow(arguments: Mapping[str, Any], criteria: Sequence[str]) -> Record:
    options = {key: value for key, value in arguments.items() if key not in ("X", "y", "weights")}
    criterion, features = options["criterion"], options["max_features"]
    if criterion is None:
        options["criterion"] = criteria[0]
    elif not isinstance(criterion, str) or criterion not in criteria:
        raise InputError(f"criterion must be {' or '.join(criteria)}, not {brief(criterion)}")
    # In Python None means all features, as it does elsewhere; in `options` it means the default.
    if features is None:
        options["max_features"] = "all"
    elif "generative" in options and isinstance(features, str) and features == "auto":
        options["max_features"] = None
    recipe = read_recipe(options, forest="n_trees" in options)
    dataset = read_dataset(arguments["X"], arguments.get("y"), arguments["weights"], recipe)
    return grow_record(dataset, recipe)


def grow_model(X: Any, y: Any, weights: Any, options: Mapping[str, Any]) -> AnyModel:
    """Grow whichever kind of model the `options` of a file or a case describe."""
    recipe = read_recipe(options)
    return model_of(grow_record(read_dataset(X, y, weights, recipe), recipe))


def load(path: FilePath) -> AnyModel:
    """Read a tree file or a forest file."""
    return model_of(load_record(path))
