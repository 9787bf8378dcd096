"""What a part of the exercise is, how a solution is called, and how its answers are read."""

import inspect
from collections.abc import Callable, Iterable, Mapping, Sequence
from dataclasses import dataclass
from itertools import product
from numbers import Integral
from typing import Any, TypeVar

import numpy as np

from ..diagnosis.question import Question
from ..exact.arrays import Floats, Ints
from ..formats.training import read_training
from ..judge.problem import prepare
from ..judge.result import judge
from ..model.claims import Claims
from ..model.counts import Counts
from ..model.errors import brief
from ..model.model import Model
from ..model.shape import Shape
from ..model.tree import Tree
from ..spec.options import Options
from ..spec.splits import AtMost
from .cases import Case
from .mistakes import Steps, Way
from .solution import Module, Unreadable

LABELS = np.arange(10)
# The exercise has arrays, and a box as a pair of them. Code that raises an error on those may
# keep them in another form, so it is offered the others in turn.
SEQUENCE_FORMS: Sequence[Any] = np.array, list
BOX_FORMS: Sequence[Any] = tuple, np.array, list, np.ndarray.tolist
FREE = ["unlucky_draws", "any_constant_side", "float32_scores", "duplicates_count"]  # conventions

Answer = TypeVar("Answer")
# How an answer to a case differs from that of code with exactly these mistakes, if it does.
Check = Callable[[Case, Any, Way], str | None]
Response = Any  # a class, a value or a density; or an array with the share of each of the LABELS


class UnknownForm(Unreadable):
    """A call left something, which only the solution's own code may know how to read."""


@dataclass(frozen=True)
class Part:
    """One of the exercise's functions, methods or classes."""

    name: str
    cases: Sequence[Case]
    attempt: Callable[["Part", Module, Case], object]  # calls the solution, and reads what it did
    # They do not depend on each other. Each has the mistakes that could fail it.
    checks: Mapping[Check, Steps]
    # The sums behind a wrong answer, given the mistakes that explain it.
    working: Callable[[Case, Any, Way], Iterable[str]] | None = None
    helpers: Sequence[str] = ()  # the parts that a class calls
    replaced: Sequence[str] = ()  # those of them that are known to be wrong


def in_each_form(case: Case, attempt: Callable[[dict[str, Any]], Answer]) -> Answer:
    """The first attempt that raises no error. Each gets what is given in another form."""
    errors = []
    for as_sequence, as_box in product(SEQUENCE_FORMS, BOX_FORMS if case.node.box else [None]):
        given = dict(case.given)
        for name in given.keys() & ["feature_indices", "classes"]:
            given[name] = as_sequence(given[name])
        if as_box:
            given["box"] = as_box(np.array(case.node.box))
        try:
            return attempt(given)
        except (TypeError, AttributeError, ValueError) as error:
            errors.append(error)
    raise errors[0]


def call(function: Any, rows: list[Any], given: dict[str, Any], due: Sequence[str]) -> Any:
    """Pass the rows, and by name what the function names. Then, in order, what else is `due`."""
    parameters = inspect.signature(function).parameters
    named = {name: value for name, value in given.items() if name in parameters}
    unnamed = [given[name] for name in due if name in given and name not in named]
    return function(*rows, *unnamed[: len(parameters) - len(rows) - len(named)], **named)


def read(owner: object, path: str) -> Any:
    """The attribute that a path such as `node.left.data` names. `owner` is its first word."""
    for name in path.split(".")[1:]:
        owner = getattr(owner, name, None)
    if owner is None or owner is ...:
        raise Unreadable(f"{path} is not set")
    return owner


def numbers(value: Any, name: str, *shape: int) -> Floats:
    """As an array of this shape, in which -1 stands for any length."""
    if value is None or value is ...:
        raise Unreadable(f"{name} is {value}")
    try:
        return np.array(value, float).reshape(shape)
    except (TypeError, ValueError):
        wanted = ("a number", "a vector of numbers", "a pair of corners")[len(shape)]
        raise UnknownForm(f"{name} is {brief(value)}, and not {wanted}") from None


def read_test(node: object, D: int) -> AtMost | None:
    """A node's question, under either edition's names. A leaf has none, or has no children."""
    j = getattr(node, "feature", getattr(node, "split_index", None))
    if j is None or getattr(node, "left", None) is None:
        return None
    if not isinstance(j, Integral) or j not in range(D):
        raise Unreadable(f"a node's feature is {brief(j)}, which is not the index of one")
    return AtMost(int(j), numbers(read(node, "node.threshold"), "node.threshold").item())


def read_response(value: Any, name: str, case: Case) -> Response:
    """A vector of shares is indexed by label, unless it has an entry for each given class."""
    if hasattr(value, "items"):
        value = [value.get(label, 0) for label in LABELS]
    if not (case.options.has_classes and np.iterable(value)):
        return numbers(value, name).item()
    shares = numbers(value, name, len([*value]))
    classes = case.given.get("classes", ())
    return np.bincount(classes if len(classes) == len(shares) else range(len(shares)), shares, 10)[
        :10
    ]


def wrong_response(response: Response, due: Response, case: Case) -> str | None:
    """How it differs from the one that is due. For shares, any most frequent class will do."""
    if np.ndim(response) < np.ndim(due):
        if response in LABELS[due > due.max() - 1e-9]:
            return None
        return f"gives the class {response:g}, not {due.argmax()}"
    # A density may be tiny. A share or a mean that is 0 may not be quite.
    if np.allclose(response, due, rtol=5e-7, atol=5e-7 * case.options.needs_labels):
        return None
    if np.ndim(due):
        return f"gives the probabilities {_by_class(response)}, not {_by_class(due)}"
    noun = "value" if case.options.needs_labels else "density"
    return f"gives the {noun} {response:.8g}, not {due:.8g}"


def _by_class(shares: Floats) -> dict[int, float]:
    return {label: round(share, 7) for label, share in enumerate(shares.tolist()) if share}


def tree_of(tests: list[AtMost | None], weights: Ints | None = None, **fields: Any) -> Tree:
    """A tree with these tests, level by level. It states no more than its sample, if that."""
    nothing = np.zeros(0, np.int64)
    counts = Counts(np.zeros(len(tests) + 1, np.int64), nothing, nothing)
    shape = Shape.of(tests, range(1, len(tests)))
    return Tree(shape, counts, claims=Claims(weights=weights), **fields)


def question_about(case: Case, options: Options, *trees: Tree) -> Question:
    """The trees and the case's rows, as the judge and the catalogue take them."""
    stated = {"criterion": options.criterion.name}
    dataset, _ = read_training(case.node.data, case.node.labels, None, stated)
    model = Model(options, trees, dataset.schema)
    grants = dict.fromkeys(FREE, True)
    problem = prepare(model, dataset, strict=False, exhaustive=False, grants=grants)
    return Question.about_trees(problem, judge(problem))
