"""What a part of the exercise is, how a solution is called, and how its answers are read."""

import inspect
from collections.abc import Callable, Iterable, Mapping, Sequence
from dataclasses import dataclass, field, replace
from functools import cache
from numbers import Integral
from typing import Any, NamedTuple, TypeVar

import numpy as np

from ..diagnosis.question import Question
from ..exact.arrays import Floats, Ints
from ..formats.training import read_training
from ..judge.problem import prepare
from ..judge.result import judge
from ..model.claims import Claims
from ..model.errors import brief
from ..model.model import Model
from ..model.shape import Shape
from ..model.tree import Tree
from ..spec.choice import score
from ..spec.node import Node
from ..spec.options import Options
from ..spec.splits import AtMost, Split
from .cases import FEW_VARYING, Case, attribute
from .grades import is_class, is_later
from .mistakes import Steps, Way, mistaken
from .solution import Module, Unreadable

LABELS = np.arange(10)
FREE = ["unlucky_draws", "any_constant_side", "float32_scores", "duplicates_count"]  # conventions

Form = TypeVar("Form")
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
    attempt: Callable[["Run"], object]  # calls the solution, and reads what it did
    # They do not depend on each other. Each has the mistakes that could fail it.
    checks: Mapping[Check, Steps]
    # The sums behind a wrong answer, given the mistakes that explain it.
    working: Callable[[Case, Any, Way], Iterable[str]] | None = None
    helpers: Sequence[str] = ()  # the parts that a class calls
    replaced: Sequence[str] = ()  # those of them that are known to be wrong
    disabled: str = ""  # a function or a method that is made to do nothing

    @property
    def has_wrong_trees(self) -> bool:
        """Is it a forest whose trees are known to be wrong? What they do is not its fault."""
        return any(map(is_class, self.replaced))


class Draw(NamedTuple):
    """The features that were handed to a split, and those that vary in its node."""

    node: object
    n: int  # its rows
    features: list[int]
    varying: set[int]


@dataclass(frozen=True)
class Run:
    """One call of a part, and what a class was seen to do in it."""

    part: Part
    module: Module
    case: Case
    given: dict[str, Any]  # one of the case's forms
    draws: list[Draw] = field(default_factory=list)
    calls: list[tuple[str, int, Any]] = field(default_factory=list)  # the function, n and N
    samples: dict[int, Node] = field(default_factory=dict)  # of a forest's trees, by their ids

    @property
    def is_unlucky(self) -> bool:
        """Was a node due to be split, but no drawn feature varies in it?

        The first edition does not say what happens then. It does have a density tree leave out
        the features that are constant in the whole table. Draws that are not seen may be unlucky.
        """
        if is_later(self.part.name):
            return False
        for draw in self.draws:
            is_allowed = self.case.options.has_classes or self.draws[0].varying & {*draw.features}
            is_due = draw.n >= self.given["n_min"]
            if is_allowed and is_due and draw.varying.isdisjoint(draw.features):
                return True
        return not self.draws and self.case.id == FEW_VARYING


def first_that_works(attempt: Callable[[Form], Answer], forms: Iterable[Form]) -> Answer:
    """The first answer that comes without an error. If there is none, the first error stands."""
    errors = []
    for form in forms:
        try:
            return attempt(form)
        except Exception as error:
            errors.append(error)
    raise errors[0]


def call(function: Any, rows: list[Any], given: dict[str, Any], due: Sequence[str]) -> Any:
    """Pass the rows, and by name what the function names. Then, in order, what else is `due`."""
    parameters = inspect.signature(function).parameters
    named = {name: value for name, value in given.items() if name in parameters}
    unnamed = [given[name] for name in due if name in given and name not in named]
    return function(*rows, *unnamed[: len(parameters) - len(rows) - len(named)], **named)


def numbers(value: Any, name: str, *shape: int) -> Floats:
    """As an array of this shape, in which -1 stands for any length."""
    if value is None or value is ...:
        raise Unreadable(f"{name} is not set")
    try:
        return np.array(value, float).reshape(shape)
    except (TypeError, ValueError):
        wanted = ("a number", "a vector of numbers", "a pair of corners")[len(shape)]
        raise UnknownForm(f"{name} is {brief(value)}, and not {wanted}") from None


def read_test(node: object, D: int) -> AtMost | None:
    """A node's question, under either edition's names. A leaf has none, or has no children."""
    j = attribute(node, "feature", "split_index")
    if j is None or attribute(node, "left") is None or attribute(node, "right") is None:
        return None
    if not isinstance(j, Integral) or j not in range(D):
        raise Unreadable(f"a node's feature is {brief(j)}, which is not the index of one")
    return AtMost(int(j), numbers(attribute(node, "threshold"), "node.threshold").item())


def read_response(value: Any, name: str, case: Case) -> Response:
    """A vector of shares is indexed by label, unless it has an entry for each given class."""
    if hasattr(value, "items"):
        value = [value.get(label, 0) for label in LABELS]
    if not case.options.has_classes or isinstance(value, str) or not np.iterable(value):
        return numbers(value, name).item()
    shares = numbers(value, name, len([*value]))
    classes = case.given.get("classes", ())
    labels = classes if len(classes) == len(shares) else range(len(shares))
    shares = np.bincount(labels, shares, len(LABELS)).astype(np.float64)
    if shares[len(LABELS) :].any():
        raise UnknownForm(f"{name} is {brief(value)}, with shares for labels above 9")
    return shares[LABELS]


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
    shape = Shape.of(tests, range(1, len(tests)))
    return replace(Tree.stating(shape, Claims(weights=weights)), **fields)


def question_about(case: Case, options: Options, *trees: Tree) -> Question:
    """The trees and the case's rows, as the judge and the catalogue take them."""
    stated = {"criterion": options.criterion.name}
    dataset, _ = read_training(case.node.data, case.node.labels, None, stated)
    model = Model(options, trees, dataset.schema)
    grants = dict.fromkeys(FREE, True)
    problem = prepare(model, dataset, strict=False, exhaustive=False, grants=grants)
    return Question.about_trees(problem, judge(problem))


@cache
def node_question(case: Case, way: Way) -> Question:
    """The node as a tree that records the draw, once the catalogue has changed it."""
    if way:
        return mistaken(node_question(case, way[:-1]), way[-1:])
    root = tree_of([None], drawn={0: case.given.get("feature_indices", range(case.D))})
    return question_about(case, case.options, root)


def scored(case: Case, test: AtMost, way: Way) -> Split | None:
    """The split as code with these mistakes scores it, if that allows it."""
    return score(case.node, test, case.N, node_question(case, way).model.options)
