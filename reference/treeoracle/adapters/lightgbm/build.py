"""LightGBM, with a bin for every value, as a build that answers protocol cases."""

import importlib
from dataclasses import replace

import numpy as np

from ...exact.arrays import Floats
from ...exact.rationals import exactly
from ...formats.values import Json
from ...model.claims import Claims, Stated
from ...model.conventions import Conventions, Grants
from ...model.tree import Tree
from ...spec.options import Options
from ..boosting import build as boosting
from ..export import Foreign, Unsupported
from ..tasks import Task, lacks, rejections
from .trees import (
    NO_SPLIT,
    OBJECTIVES,
    Fields,
    near_zero_as_zero,
    numbers,
    read_text,
    read_trees,
)

lightgbm = importlib.import_module("lightgbm")

GRANTS: Grants = {}
BINNING = ("max_bin", "min_data_in_bin", "bin_construct_sample_cnt", "verbosity")
CONVENTIONS = Conventions(
    threshold_anywhere=True, zero_gain_optional=True, weightless_rows_count=True
)
MOST_LEAVES = 131_072
# The library adds 1e-15 to the weights that it divides by, so its values are a little off.
BLUR = 1e-12


def answer(task: Task) -> Json:
    return _booster(task) if "loss" in task.options else _one_tree(task)


def _trained(
    task: Task, options: Options, own: Json, n_rounds: int = 1, margins: Floats | None = None
) -> tuple[Foreign, list[Fields]]:
    """With a bin for every value. `own` are the parameters that depend on the kind of case."""
    lacks({"infinities, which it accepts": task.has_value(np.isinf)})
    is_table = isinstance(task.data, np.ndarray) and task.data.ndim == 2 and task.data.size > 0
    n = task.n_rows + 2  # more than there can be bins, or levels
    parameters: dict[str, object] = {"min_data_in_bin": 1, "max_bin": n + 1, "verbose": -1}
    parameters |= {"feature_pre_filter": False, "enable_bundle": False, "num_threads": 1}
    parameters |= {"max_depth": min(options.max_depth or n, n), "bin_construct_sample_cnt": n}
    # No more leaves than could be needed, since each gets a histogram before growth starts.
    distinct_rows = len(np.unique(task.data, axis=0)) if is_table else 1
    parameters["num_leaves"] = min(distinct_rows + 1, options.max_leaf_nodes or n, MOST_LEAVES)
    with rejections(lightgbm.basic.LightGBMError, ValueError, TypeError):
        rows = lightgbm.Dataset(task.data, task.y, weight=task.weights, init_score=margins)
        booster = lightgbm.train({**parameters, **own}, rows, n_rounds)
        if task.queries is not None:
            booster.predict(task.queries)  # for it to refuse, if it will
    _, members, settings = read_text(booster)
    if is_table:
        _refuse_binning(task.data, settings)
    return booster, members


def _booster(task: Task) -> Json:
    case = boosting.BoosterCase(task, ["min_samples_leaf"])
    options, base, K = case.options, case.boosting.base_scores, case.K
    own = case.settings(K / max(K - 1, 1))
    own["min_split_gain"] = own.pop("min_split_loss")
    # It insists on some limit, and the one on rows is an estimate.
    own["min_child_weight"] = max(own["min_child_weight"], 1e-14)
    own["min_data_in_leaf"] = min(options.min_samples_leaf, task.n_rows + 2) * (
        options.min_samples_leaf > 1
    )
    named = {**own, "objective": OBJECTIVES[case.loss.name], "num_class": K}
    n_rounds, margins = case.boosting.n_trees, case.margins(task.n_rows)
    booster, members = _trained(task, options, named, n_rounds, margins)
    weights = np.ones(task.n_rows) if task.weights is None else task.weights
    lacks(
        {
            "a class without weight": case.loss.has_classes
            and not np.bincount(task.labels, weights).all()
        }
    )
    # Its own initial scores are in the first round's leaves, and the given ones nowhere.
    start = base or case.loss.start(task.y, exactly(weights))
    trees = read_trees(members, {}, () if base else start)
    trees += [NO_SPLIT] * (n_rounds * K - len(trees))
    answers = {}
    if task.queries is not None:
        scores = booster.predict(near_zero_as_zero(task.queries), raw_score=True).reshape(-1, K)
        answers["scores"] = (scores + (base or 0)).tolist()
    conventions = replace(CONVENTIONS, float32_scores=True, any_missing_side=options.missing)
    return task.reply(trees, conventions, initial_scores=list(start), **answers)


def _one_tree(task: Task) -> Json:
    task.allow(["gini"], ["max_depth", "min_samples_leaf"])
    options, weighted = task.checked_options(), task.weights is not None
    boosting.lacks_in_decision_trees(task)
    lacks({"min_samples_leaf on weighted rows": options.min_samples_leaf > 1 and weighted})
    own = {"objective": "regression", "learning_rate": 1, "boost_from_average": False}
    own["min_data_in_leaf"] = 0 if weighted else min(options.min_samples_leaf, task.n_rows + 2)
    booster, [fields] = _trained(task, options, own)
    K, answers = boosting.n_classes(task), {}
    if task.queries is not None:
        queries = near_zero_as_zero(task.queries)
        totals = _totals(fields)[np.ravel(booster.predict(queries, pred_leaf=True))]
        answers["probabilities"] = _shares(booster.predict(queries), totals, K).tolist()
    return task.reply([_decision_tree(fields, K)], CONVENTIONS, **answers)


def _decision_tree(fields: Fields, K: int) -> Tree:
    tree, totals = read_trees([fields], {}, ())[0], _totals(fields)
    assert tree.claims is not None
    leaves, values = tree.claims.value.nodes, tree.claims.value.values
    claims = Claims(probabilities=[Stated(leaves, _shares(values, totals, K))])
    if len(leaves) > 1:
        count = Stated(np.append(0, leaves), np.append(totals.sum(), totals))
        claims = replace(claims, count=count, n_rows=tree.claims.n_rows)
    return replace(tree, claims=claims)


def _totals(fields: Fields) -> Floats:
    """The weights of the leaves. A lone root states none."""
    return np.rint(numbers(fields, "leaf_weight")) if fields["num_leaves"] != "1" else np.zeros(1)


def _shares(values: Floats, totals: Floats, K: int) -> Floats:
    whole = np.rint(values * totals) / np.maximum(totals, 1)
    return boosting.shares(np.where(abs(values - whole) < BLUR, whole, values), K)


def _refuse_binning(data: Floats, parameters: Fields) -> None:
    """Have the library bin the data again. It keeps one bin for 0, whether that occurs or not."""
    settings = {name: parameters[name] for name in BINNING}
    binned = lightgbm.Dataset(data, params=settings | {"feature_pre_filter": False})
    binned.construct()
    for j, column in enumerate(data.T):
        values = np.unique(column[~np.isnan(column)])
        with np.errstate(over="ignore"):
            edges = np.nextafter((values[:-1] + values[1:]) / 2, np.inf)
        # An edge that misses its gap leaves one bin empty, and two values in another.
        missed = (edges < values[:-1]) | (edges >= values[1:])
        needed = np.count_nonzero(values) + np.isnan(column).any()
        too_few = len(values) > 1 and binned.feature_num_bin(j) <= needed
        if too_few or missed.any():
            raise Unsupported(
                "cannot judge binning that drops candidates: set min_data_in_bin=1 and raise "
                "max_bin; values share a bin anyway if they are two floats apart or less, within "
                "1e-35 of 0, or so large that their sum overflows"
            )
