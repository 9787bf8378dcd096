"""The public functions that grow and load models."""

from collections.abc import Mapping, Sequence
from typing import Literal, TypedDict, Unpack

from numpy.typing import ArrayLike

from ..fast.grow import grow_model
from ..formats.files import FilePath, read_json
from ..formats.frames import ColumnLike, TableLike
from ..formats.kinds import refuse_other_kinds
from ..formats.limits import check_size
from ..formats.training import read_training
from ..formats.tree_reader import read_model
from ..formats.values import Json, refuse_unknown
from ..model.errors import InputError, brief, located
from ..model.model import Model
from ..spec.criteria import CRITERIA
from .models import (
    AnyModel,
    BoostedClassifier,
    BoostedRegressor,
    DecisionForest,
    DecisionTree,
    DensityForest,
    DensityTree,
    GenerativeClassifier,
    RegressionForest,
    RegressionTree,
    public_model,
)

DecisionCriterion = Literal["gini", "entropy"]
DensityCriterion = Literal["loo", "loo-uncorrected"]
RegressionCriterion = Literal["squared_error", "absolute_error", "poisson"]
NominalSplits = Literal["multiway", "subset"]
MaxFeatures = int | Literal["sqrt", "all"] | None  # None is "all"


class Limits(TypedDict, total=False):
    max_depth: int | None
    min_samples_split: int
    min_samples_leaf: int
    min_gain: float | None
    max_leaf_nodes: int | None
    ccp_alpha: float


class LabelledKeywords(Limits, total=False):
    missing: bool
    nominal_splits: NominalSplits


def grow_decision_tree(
    X: TableLike,
    y: ColumnLike,
    criterion: DecisionCriterion = "gini",
    max_depth: int | None = None,
    min_samples_split: int = 2,
    min_samples_leaf: int = 1,
    min_gain: float | None = None,
    *,
    weights: ArrayLike | None = None,
    nominal: Sequence[int | str] = (),
    max_features: MaxFeatures = None,
    seed: int = 0,
    missing: bool = False,
    nominal_splits: NominalSplits = "multiway",
    max_leaf_nodes: int | None = None,
    ccp_alpha: float = 0.0,
) -> DecisionTree:
    """Grow the exact decision tree of the rows X and their labels y.

    >>> grow_decision_tree([[1], [2], [4]], ["no", "no", "yes"]).predict([[3], [3.1]]).tolist()
    ['no', 'yes']
    """
    limits = _limits(
        max_depth, min_samples_split, min_samples_leaf, min_gain, max_leaf_nodes, ccp_alpha
    )
    options = {"criterion": _criterion(criterion, "decision"), "nominal": nominal, "seed": seed}
    options |= {"missing": missing, "nominal_splits": nominal_splits}
    return DecisionTree(_grow(X, y, weights, limits, max_features, options))


def grow_regression_tree(
    X: TableLike,
    y: ColumnLike,
    criterion: RegressionCriterion = "squared_error",
    max_depth: int | None = None,
    min_samples_split: int = 2,
    min_samples_leaf: int = 1,
    min_gain: float | None = None,
    *,
    weights: ArrayLike | None = None,
    nominal: Sequence[int | str] = (),
    max_features: MaxFeatures = None,
    seed: int = 0,
    missing: bool = False,
    nominal_splits: NominalSplits = "multiway",
    max_leaf_nodes: int | None = None,
    ccp_alpha: float = 0.0,
) -> RegressionTree:
    """Grow the exact regression tree of the rows X and their targets y.

    >>> grow_regression_tree([[1], [2], [4]], [1, 2, 9], max_depth=1).predict([[3], [5]]).tolist()
    [1.5, 9.0]
    """
    limits = _limits(
        max_depth, min_samples_split, min_samples_leaf, min_gain, max_leaf_nodes, ccp_alpha
    )
    options = {"criterion": _criterion(criterion, "regression"), "nominal": nominal, "seed": seed}
    options |= {"missing": missing, "nominal_splits": nominal_splits}
    return RegressionTree(_grow(X, y, weights, limits, max_features, options))


def grow_density_tree(
    X: TableLike,
    criterion: DensityCriterion = "loo",
    box: ArrayLike | None = None,
    max_depth: int | None = None,
    min_samples_split: int = 20,
    min_samples_leaf: int = 1,
    min_gain: float | None = None,
    *,
    weights: ArrayLike | None = None,
    max_features: MaxFeatures = None,
    seed: int = 0,
    max_leaf_nodes: int | None = None,
    ccp_alpha: float = 0.0,
) -> DensityTree:
    """Grow the exact density tree of the rows X.

    >>> grow_density_tree([[0], [1], [4]]).density([[2], [5]]).tolist()
    [0.25, 0.0]
    """
    limits = _limits(
        max_depth, min_samples_split, min_samples_leaf, min_gain, max_leaf_nodes, ccp_alpha
    )
    options = {"criterion": _criterion(criterion, "density"), "box": box, "seed": seed}
    return DensityTree(_grow(X, None, weights, limits, max_features, options))


def grow_decision_forest(
    X: TableLike,
    y: ColumnLike,
    n_trees: int = 20,
    max_features: MaxFeatures = "sqrt",
    seed: int = 0,
    *,
    criterion: DecisionCriterion = "gini",
    weights: ArrayLike | None = None,
    nominal: Sequence[int | str] = (),
    bootstrap: bool = True,
    **limits: Unpack[LabelledKeywords],
) -> DecisionForest:
    """Grow decision trees on bootstrap samples, with features drawn afresh at each node."""
    options = _forest(n_trees, bootstrap, seed) | {"criterion": _criterion(criterion, "decision")}
    return DecisionForest(
        _grow(X, y, weights, limits, max_features, options | {"nominal": nominal})
    )


def grow_regression_forest(
    X: TableLike,
    y: ColumnLike,
    n_trees: int = 20,
    max_features: MaxFeatures = "sqrt",
    seed: int = 0,
    *,
    criterion: RegressionCriterion = "squared_error",
    weights: ArrayLike | None = None,
    nominal: Sequence[int | str] = (),
    bootstrap: bool = True,
    **limits: Unpack[LabelledKeywords],
) -> RegressionForest:
    """Grow regression trees on bootstrap samples, with features drawn afresh at each node."""
    options = _forest(n_trees, bootstrap, seed) | {"criterion": _criterion(criterion, "regression")}
    return RegressionForest(
        _grow(X, y, weights, limits, max_features, options | {"nominal": nominal})
    )


def grow_density_forest(
    X: TableLike,
    n_trees: int = 20,
    max_features: MaxFeatures = "sqrt",
    seed: int = 0,
    *,
    criterion: DensityCriterion = "loo",
    box: ArrayLike | None = None,
    weights: ArrayLike | None = None,
    bootstrap: bool = True,
    **limits: Unpack[Limits],
) -> DensityForest:
    """Grow density trees on bootstrap samples, each in its sample's range unless `box` is given."""
    options = _forest(n_trees, bootstrap, seed)
    options |= {"criterion": _criterion(criterion, "density"), "box": box}
    return DensityForest(_grow(X, None, weights, limits, max_features, options))


def grow_generative_classifier(
    X: TableLike,
    y: ColumnLike,
    n_trees: int = 20,
    max_features: MaxFeatures | Literal["auto"] = "auto",
    seed: int = 0,
    *,
    criterion: DensityCriterion = "loo",
    weights: ArrayLike | None = None,
    bootstrap: bool | None = None,
    **limits: Unpack[Limits],
) -> GenerativeClassifier:
    """Grow a density forest for each class or, with `n_trees=1`, a plain density tree."""
    options = _forest(n_trees, bootstrap, seed)
    options |= {"criterion": _criterion(criterion, "density"), "generative": True}
    if max_features == "auto":
        options = options | {"max_features": None}  # the option's default
        max_features = None
    return GenerativeClassifier(_grow(X, y, weights, limits, max_features, options))


def grow_booster(
    X: TableLike,
    y: ColumnLike,
    loss: Literal["squared", "logistic", "softmax"] = "squared",
    n_rounds: int = 100,
    learning_rate: float = 0.1,
    *,
    l1: float = 0.0,
    l2: float = 1.0,
    min_child_hessian: float = 0.0,
    bin_edges: Mapping[int | str, ArrayLike] | Sequence[ArrayLike | None] = (),
    base_scores: Sequence[float] | None = None,
    weights: ArrayLike | None = None,
    nominal: Sequence[int | str] = (),
    **limits: Unpack[LabelledKeywords],
) -> BoostedRegressor | BoostedClassifier:
    """Grow trees in rounds, each on the gradients of the loss that the earlier ones leave.

    >>> grow_booster([[1], [2]], [0, 8], n_rounds=2, learning_rate=0.5, l2=0).predict([[1], [2]])
    array([1., 7.])
    """
    options: dict[str, object] = {"loss": loss or "squared", "n_rounds": n_rounds}
    options |= {"learning_rate": learning_rate}
    options |= {"l1": l1, "l2": l2, "min_child_hessian": min_child_hessian, "nominal": nominal}
    options |= {"bin_edges": bin_edges, "base_scores": base_scores}
    model = _grow(X, y, weights, limits, None, options)
    return BoostedClassifier(model) if model.options.has_classes else BoostedRegressor(model)


def _limits(*values: float | None) -> Json:
    return dict(zip(Limits.__annotations__, values, strict=True))


def _forest(n_trees: int | None, bootstrap: bool | None, seed: int) -> dict[str, object]:
    return {"n_trees": 20 if n_trees is None else n_trees, "bootstrap": bootstrap, "seed": seed}


def _criterion(given: object, kind: str) -> str:
    names = [name for name, known in CRITERIA.items() if known.kind == kind]
    if given is not None and not (isinstance(given, str) and given in names):
        raise InputError(f"criterion must be {' or '.join(names)}, not {brief(given)}")
    return given or names[0]


def _grow(
    X: object, y: object, weights: object, limits: Json, features: object, rest: Json
) -> Model:
    refuse_unknown(limits, LabelledKeywords.__annotations__, "keyword")
    options = {"max_features": "all" if features is None else features, **limits, **rest}
    return grow(X, y, weights, options)


def grow(X: object, y: object, weights: object, options: Json) -> Model:
    """Whichever kind of model the options describe."""
    return grow_model(*read_training(X, y, weights, options))


def load(path: FilePath) -> AnyModel:
    """Read a tree file or a forest file."""
    refuse_other_kinds(path)
    document = read_json(path)
    with located(path):
        model = read_model(document)
        check_size("the model", model.schema.n_features or model.features_used, "columns")
        check_size("the model", model.n_nodes, "nodes")
        return public_model(model, document)
