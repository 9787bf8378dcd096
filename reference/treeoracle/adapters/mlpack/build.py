"""mlpack at the build's end of the protocol."""

import importlib
from dataclasses import replace

import numpy as np

from ...formats.values import Json
from ..export import NEGLIGIBLE
from ..tasks import Task, lacks, rejections
from .parameters import CONVENTIONS, PARAMETERS
from .trees import classify, read_tree

mlpack = importlib.import_module("mlpack")

GRANTS = {"cancellation": NEGLIGIBLE}
NO_GAIN = 1e-300  # minimum_gain_split must be positive, and this vanishes in any sum


def answer(task: Task) -> Json:
    task.allow(["gini"], PARAMETERS.names)
    options = task.checked_options()
    lacks({"no labels, for which it takes the last column": task.labels is None})
    train = getattr(mlpack, "decision_tree_train", mlpack.decision_tree)
    limits = {
        "max_depth": 0 if options.max_depth is None else min(options.max_depth, 2**30) + 1,
        "min_samples_leaf": min(options.min_samples_leaf, 2**30),
    }
    answers = {}
    with rejections(RuntimeError, ValueError, TypeError, IndexError):
        model = train(
            training=task.data,
            labels=task.labels,
            weights=None if task.weights is None else np.reshape(task.weights, (-1, 1)),
            check_input_matrices=True,
            copy_all_inputs=True,
            minimum_gain_split=NO_GAIN,
            **PARAMETERS.keywords(limits),
        )["output_model"]
        if task.queries is not None:
            votes, shares = classify(model, task.queries)
            answers = {"predictions": votes.tolist(), "probabilities": shares.tolist()}
    conventions = replace(CONVENTIONS, cancellation=NEGLIGIBLE * bool(task.has_real_weights))
    return task.reply([read_tree(model)[0]], conventions, **answers)
