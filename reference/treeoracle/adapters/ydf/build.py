"""YDF at the build's end of the protocol."""

import importlib
from dataclasses import replace

import numpy as np

from ...exact.arrays import Floats
from ...formats.values import Json
from ...model.comparisons import to_float32
from ...model.dataset import Schema
from ..export import NEGLIGIBLE, Foreign, with_sample
from ..tasks import Task, lacks, rejections
from . import parameters, samples
from .columns import Columns, answers_of
from .trees import read_tree

ydf = importlib.import_module("ydf")

GRANTS = {"cancellation": NEGLIGIBLE}
LIMITS = ("max_depth", "min_samples_split", "min_samples_leaf")
LARGEST = 2**30  # a limit that 32 bits hold, and that no case reaches


def answer(task: Task) -> Json:
    task.allow(parameters.CRITERIA.values(), [*LIMITS, *parameters.PARAMETERS.names])
    options = task.checked_options()
    answers = {}
    _lacks_input(task)
    keywords = _keywords(task)
    with rejections(ValueError, TypeError, RuntimeError):
        table = {**_table(task.data), "y": task.y}
        table |= {} if task.weights is None else {"w": task.weights}
        model = ydf.RandomForestLearner(**keywords).train(table, verbose=0)
        if task.queries is not None:
            key = "predictions" if task.is_regression else "probabilities"
            answers[key] = answers_of(model, _table(task.queries)).tolist()
    columns = Columns(model)
    classes = None if task.is_regression else tuple(map(int, model.label_classes()))
    trees = [read_tree(columns, t, Schema(classes))[0] for t in range(model.num_trees())]
    conventions = replace(
        parameters.conventions_of(False, bool(task.is_regression or task.has_real_weights)),
        weightless_rows_count=True,
        duplicates_count=options.ensemble.bootstrap,
        features_unknown=options.max_features != "all" or options.ensemble.bootstrap,
    )
    if options.ensemble.bootstrap:
        weights = np.ones(task.n_rows) if task.weights is None else task.weights
        drawn = samples.bootstraps(keywords["random_seed"], len(trees), task.n_rows, task.n_rows)
        trees = [with_sample(t, own * weights) for t, own in zip(trees, drawn, strict=True)]
    return task.reply(trees, conventions, **answers)


def _table(data: Floats) -> dict[str, Foreign]:
    return {f"x{j}": column for j, column in enumerate(data.T)}


def _keywords(task: Task) -> dict[str, Foreign]:
    """A forest of one tree without a bootstrap grows as CART does, and holds nothing out."""
    options = task.checked_options()
    D = task.data.shape[1]
    leaf = options.min_samples_leaf
    split = options.min_samples_split
    tried = options.features_to_try(D)
    lacks({"more features than there are": tried > D > 0})
    lacks({"min_samples_split beside min_samples_leaf": leaf > 1 and split > 2 * leaf})
    of_forest = {
        "n_trees": options.ensemble.n_trees,
        "bootstrap": options.ensemble.bootstrap,
        "max_features": tried if tried < D else -1,
        "seed": (options.seed or 0) % 2**31,
    }
    return {
        "label": "y",
        "task": ydf.Task.REGRESSION if task.is_regression else ydf.Task.CLASSIFICATION,
        "weights": None if task.weights is None else "w",
        **parameters.PARAMETERS.keywords(of_forest),
        "max_depth": -1 if options.max_depth is None else min(options.max_depth, LARGEST) + 1,
        "min_examples": min(leaf if leaf > 1 else split, LARGEST),
        "in_split_min_examples_check": leaf > 1,
        "winner_take_all": False,
        "compute_oob_performances": False,
        "num_threads": 1,
    }


def _lacks_input(task: Task) -> None:
    tables = [task.data] if task.queries is None else [task.data, task.queries]
    are_tables = all(
        isinstance(own, np.ndarray) and own.ndim == 2 and own.shape[1] for own in tables
    )
    lacks({"rows that make no columns": not are_tables})
    task.lacks_input(takes_infinities=True, is_float32=True)
    numbers = [own for own in (task.y, task.weights) if isinstance(own, np.ndarray)]
    resamples = task.checked_options().ensemble.bootstrap
    lacks(
        {
            "targets or weights that float32 does not hold": any(
                (np.isfinite(own) & (to_float32(own) != own)).any() for own in numbers
            ),
            "rows of weight 0 in a bootstrap": resamples and task.has_weight(lambda w: w == 0),
        }
    )
