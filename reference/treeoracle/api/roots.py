"""A root Node, with the training set and the options that go with it."""

from collections.abc import Sequence
from dataclasses import replace

from ..formats.columns import are_measurements, read_vector
from ..formats.linked.contents import attribute, native, rows_of, weights_of
from ..formats.linked.nodes import level_order, read_root, recorded_options
from ..formats.options import stated_options
from ..formats.training import read_training
from ..formats.values import Json, json_object
from ..judge.problem import prepare
from ..judge.result import Result, judge
from ..model.claims import Claims
from ..model.dataset import Dataset
from ..model.errors import InputError, located
from ..model.model import Model
from ..spec.forests.ensemble import ONE_TREE
from ..spec.options import Options

RootOptions = Json | Options | None


def as_keywords(options: RootOptions) -> Json:
    if isinstance(options, Options):
        return {**stated_options(options), "seed": options.seed}
    json_object("options", options)
    return options or {}


def own_rows(root: object) -> object:
    if (rows := rows_of(root)) is None:
        raise InputError("the root holds no rows in its data, so pass X: the training rows")
    return rows


def _likely_criterion(nodes: Sequence[object], y: object) -> str:
    """A tree is taken for a classifier unless its labels, or its responses, cannot be classes."""
    labels = [*map(native, read_vector(y, "y"))]
    responses = (native(attribute(node, "response")) for node in nodes)
    answers = [response for response in responses if response is not None]
    if not all(isinstance(value, int | float) for value in (*labels, *answers)):
        return "gini"
    distinct = set(labels)
    are_amounts = any(label % 1 for label in distinct) and are_measurements(distinct, len(labels))
    # With the classes 0 and 1, a fraction might be a classifier's probability.
    are_means = not distinct <= {0, 1} and any(answer % 1 for answer in set(answers) - distinct)
    return "squared_error" if are_amounts or are_means else "gini"


def read_root_and_rows(
    root: object, X: object, y: object, weights: object, options: RootOptions
) -> tuple[Model, Dataset]:
    """Whichever of X, y and the weights is None is the root's own, if it has one."""
    X = own_rows(root) if X is None else X
    nodes, _ = level_order(root)
    stated = recorded_options(nodes) | dict(json_object("options", as_keywords(options)))
    if y is None and (attribute(root, "box") is not None or attribute(root, "labels") is None):
        stated.setdefault("criterion", "loo")
    y = attribute(root, "labels") if y is None else y
    if "criterion" not in stated:
        stated["criterion"] = _likely_criterion(nodes, y)
    weights = weights_of(root) if weights is None else weights
    dataset, checked = read_training(X, y, weights, stated)
    if checked.ensemble != ONE_TREE:
        raise InputError("a root Node is a single tree; leave out n_trees, generative and loss")
    weighted = dataset.factors is not None or bool((dataset.weights != 1).any())
    return read_root(root, checked, dataset.schema, weighted=weighted), dataset


def judge_splits(
    root: object, X: object, y: object, weights: object, options: RootOptions
) -> tuple[Result, Dataset]:
    """For showing a tree: its splits alone are judged, and in its own box unless one is given."""
    model, dataset = read_root_and_rows(root, X, y, weights, options)
    if model.options.box is None and (box := model.trees[0].box) is not None:
        with located("the root"):
            boxed = {**as_keywords(options), "box": box}
            model, dataset = read_root_and_rows(root, X, y, weights, boxed)
    tree = replace(model.trees[0], box=model.options.box, claims=Claims())
    problem = prepare(replace(model, trees=(tree,)), dataset, strict=False, exhaustive=False)
    result = judge(problem)
    # Given a seed, the rules say which features competed, whatever the tree records.
    drawn = tree.drawn if model.options.seed is None else {}
    counted = replace(result.subject, trees=(replace(result.subject.trees[0], drawn=drawn),))
    return replace(result, subject=counted), problem.dataset
