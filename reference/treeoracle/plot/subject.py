"""A root Node as a model that can be drawn: its own splits, with the counts of its rows."""

from typing import Any

import numpy as np
from numpy.typing import ArrayLike

from ..api.explaining import explain
from ..api.models import AnyModel, DecisionTree, DensityTree, RegressionTree, public_model
from ..api.roots import RootOptions, as_keywords, judge_splits, own_rows, read_root_and_rows
from ..formats.frames import ColumnLike, TableLike, encode, read_frame
from ..formats.linked.contents import attribute, rows_of
from ..formats.linked.nodes import is_root, read_root
from ..formats.options import read_options
from ..model.dataset import Schema
from ..model.errors import InputError
from ..show.explanation import Explanation

OTHERS = "`regions` draws classes, `fit` a regression criterion, and `density` the criterion loo"


def counted(root: object, X: object, y: object, weights: object, options: RootOptions) -> AnyModel:
    """X, y and the weights are its training set. With no rows anywhere, nothing is counted."""
    if X is None and rows_of(root) is None:
        criterion = "gini" if attribute(root, "box") is None else "loo"
        checked = read_options({"criterion": criterion, **as_keywords(options)})
        return public_model(read_root(root, checked, Schema()))
    return public_model(judge_splits(root, X, y, weights, options)[0].subject)


def as_model(
    subject: object, X: object, y: object, weights: object, options: RootOptions
) -> object:
    """Only a root Node needs the other arguments."""
    if is_root(subject):
        return counted(subject, X, y, weights, options)
    refuse_for_a_model(X=X, y=y, weights=weights, options=options)
    return subject


def with_rows(
    subject: object, X: object, y: object, options: RootOptions
) -> tuple[object, Any, Any]:
    """A model, and the rows and labels to draw over it, which need not be its training set."""
    if not is_root(subject):
        refuse_for_a_model(options=options)
        if X is None:
            raise InputError("X is missing; only a root Node brings its own rows")
        return subject, X, y
    labels = attribute(subject, "labels")
    if X is None:
        X = own_rows(subject)
    elif rows_of(subject) is not None and (y is None or labels is not None):
        model, own = read_root_and_rows(subject, None, None, None, options)
        data, _ = encode(read_frame(X), own.schema.categories, model.options.missing)
        if not np.array_equal(data, own.data, equal_nan=True):
            return counted(subject, None, None, None, options), X, y
    return counted(subject, X, y, None, options), X, labels if y is None else y


def refuse_for_a_model(**arguments: object) -> None:
    for name, value in arguments.items():
        if value is not None:
            raise InputError(f"the argument {name} goes with a root Node; a model needs none")


def trace_of(
    tree: object,
    X: TableLike | None,
    y: ColumnLike | None,
    weights: ArrayLike | None,
    options: RootOptions,
    node: int | None = None,
) -> Explanation:
    """The steps of a single tree or a root Node, each with only its best candidate."""
    if not is_root(tree) and not isinstance(tree, DecisionTree | RegressionTree | DensityTree):
        raise InputError("this is drawn for a single tree, not for a forest or a booster")
    return explain(
        tree, X=X, y=y, node=node, top=1, max_steps=None, weights=weights, options=options
    )
