"""scikit-learn's GradientBoosting. Its splits fit the gradients alone, without the hessians."""

import copy
import numbers
from dataclasses import replace
from functools import partial

import numpy as np

from ....exact.arrays import Floats, Ints
from ....formats.options import read_options
from ....formats.values import Json
from ....model.claims import Answers, Claims, Stated
from ....model.dialect import Dialect
from ....model.losses import impurity_of
from ....model.tree import Tree
from ....spec.criteria import CRITERIA
from ...boosting.reading import CALLBACK, options_of, with_rounds
from ...export import (
    NEGLIGIBLE,
    Arguments,
    Assumption,
    Export,
    Foreign,
    only,
    refuse,
    under_rules,
)
from ...probes import with_answers
from .. import answers, cart, parameters, samples
from ..trees import read_tree, unlike_parameters
from . import shared

SHARED = (
    *("max_depth", "min_samples_split", "min_samples_leaf", "min_weight_fraction_leaf"),
    *("min_impurity_decrease", "max_features", "max_leaf_nodes", "ccp_alpha"),
)
CONVENTIONS = replace(
    parameters.CONVENTIONS,
    least_impurity=parameters.EPSILON,
    any_tied_vote=True,  # a score of 0 goes to the second class
)


def export(model: Foreign, arguments: Arguments) -> Export:
    members = model.estimators_.ravel().tolist()
    K = model.estimators_.shape[1]
    stops_early = model.n_iter_no_change is not None
    _refuse_parameters(model, members[0], stops_early)
    kind = read_options({"loss": shared.loss_of(model)})
    dataset = arguments.dataset(cart.frame_of(model, arguments), kind)
    schema = shared.schema_of(model, dataset)
    rows = np.arange(len(dataset.data))
    if stops_early:
        rows = shared.training_rows(model, dataset, model.random_state)
        dataset = only(dataset, rows)
    weights = dataset.row_weights[rows]
    samples.expect_rows(members[0], weights)

    unlike = [*unlike_parameters(model, members, SHARED)]
    refuse({"trees with different parameters (warm_start)": unlike and model.warm_start})
    whole = arguments.model(
        trees_of(model),
        _options(model, members[0], weights),
        CONVENTIONS,
        schema,
        initial_scores=initial_scores(model),
        dialect=Dialect("GradientBoosting", first_order=True, hessian_factor=K / max(K - 1, 1)),
        restated=tuple(unlike),
        unchecked=("the impurities that its trees state, and train_score_",),
    )
    whole = with_rounds(whole, "n_estimators", model.n_estimators, stops_early)
    whole = with_answers(whole, dataset.data, partial(_answers, model))
    assumed = shared.CONTINUED * model.warm_start
    made = len(model.estimators_)
    if len(model.train_score_) == model.n_estimators_ == made < model.n_estimators:
        assumed.append(Assumption(CALLBACK, under_rules("boosting.rounds")))
    if dataset.targets is None:
        return Export(whole, dataset, assumptions=assumed)
    spread = impurity_of(CRITERIA["squared_error"], dataset.targets[rows], weights)
    least = min(parameters.EPSILON, NEGLIGIBLE * spread) if spread else parameters.EPSILON
    return Export(whole, dataset, limits={"least_impurity": least}, assumptions=assumed)


def _refuse_parameters(model: Foreign, tree: Foreign, stops_early: bool) -> None:
    refuse(
        {
            **shared.other_loss(model),
            **parameters.GRADIENT_BOOSTING.departures(vars(model)),
            "sampled features, which leave no trace (set max_features=None)": (
                parameters.draws_features(tree)
            ),
            "scores that start from an estimator (set init=None or 'zero')": (
                model.init not in (None, "zero")
            ),
            "held-out rows that no seed gives again (set random_state to a whole number)": (
                stops_early and not isinstance(model.random_state, numbers.Integral)
            ),
        }
    )


def trees_of(model: Foreign) -> list[Tree]:
    """It stores values without the rate. With classes, only those of leaves are steps."""
    trees = []
    for member in model.estimators_.ravel():
        tree = read_tree(member, None)
        assert tree.claims is not None
        nodes = (tree.shape.is_leaf | (not hasattr(model, "classes_"))).nonzero()[0]
        value = Stated(nodes, model.learning_rate * tree.claims.value.values[nodes])
        stated = Claims(count=tree.claims.count, n_rows=tree.claims.n_rows, value=value)
        trees.append(replace(tree, shape=replace(tree.shape, missing_left=None), claims=stated))
    return trees


def initial_scores(model: Foreign) -> tuple[float, ...]:
    return tuple(model._raw_predict_init(np.zeros((1, model.n_features_in_)))[0].tolist())


def _options(model: Foreign, tree: Foreign, weights: Ints | Floats) -> Json:
    tree = copy.copy(tree)
    N = float(weights.sum())
    least_weight = tree.min_weight_fraction_leaf * N
    tree.min_weight_fraction_leaf = 0
    own = parameters.options_of(tree, weights)
    least_gain = own["min_gain"] if isinstance(own["min_gain"], float) else 0.0
    values = {**own, "learning_rate": model.learning_rate}
    n_rounds = len(model.estimators_)
    return {
        **options_of(parameters.GRADIENT_BOOSTING, values, shared.loss_of(model), n_rounds),
        "l2": 0,
        "min_child_hessian": least_weight,
        "min_gain": least_gain * (1 if tree.criterion == "friedman_mse" else N),
        "base_scores": None if model.init is None else [0] * model.estimators_.shape[1],
    }


def _answers(model: Foreign, queries: Floats) -> Answers:
    with np.errstate(invalid="ignore"):  # trees that gain nothing divide 0 by 0
        importances = np.nan_to_num(model.feature_importances_)
    leaves = model.apply(queries).reshape(len(queries), -1).astype(np.int64)
    return replace(answers.predictions(model, queries), leaves=leaves, importances=importances)
