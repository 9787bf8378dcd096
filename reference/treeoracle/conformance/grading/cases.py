"""The cases that a part of the exercise is tried on, and what a part is."""

from abc import ABC, abstractmethod
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from fractions import Fraction
from itertools import product
from json import loads
from typing import Any, Generic, TypeVar

import numpy as np

from ...exact.arrays import Floats
from ...spec.criteria import GINI, LOO
from ...spec.node import Node
from ...spec.options import Options
from ...spec.splits import AtMost
from ..cases import golden_folder
from .mistakes import Mistake, Way
from .solution import Solution

MOST_ROWS_SHOWN = 40
BOX_FORMS: Sequence[Any] = tuple, np.array, list, np.ndarray.tolist
FEATURE_FORMS: Sequence[Any] = np.array, list
Answer = TypeVar("Answer")


@dataclass(frozen=True, eq=False)
class Case:
    id: str
    node: Node
    N: int
    advice: str | None = None  # the kind of input, if the exercise does not ask for it
    features: Sequence[int] = ()  # of a split
    optima: Sequence[AtMost] = ()
    response: Sequence[Fraction] = ()  # of a leaf: each class's probability, or the density
    n_min: int = 0  # of a whole tree

    @property
    def options(self) -> Options:
        return Options(LOO if self.node.labels is None else GINI)


class Unreadable(Exception):
    """A call ended, but did not leave what the template asks for."""


@dataclass(frozen=True)
class Part(ABC, Generic[Answer]):
    """One of the template's functions or classes."""

    name: str
    source: str  # its file under golden/formulas, or the kind of tree
    steps: Sequence[Sequence[Mistake]] = ()  # a solution makes at most one mistake in each
    helpers: Sequence[str] = ()  # the parts that it calls

    def cases(self) -> list[Case]:
        vectors = loads((golden_folder() / f"formulas/{self.source}.json").read_bytes())["vectors"]
        return sorted(map(self._case, vectors), key=lambda case: case.node.data.size)

    def _case(self, vector: dict[str, Any]) -> Case:
        node = Node(np.array(vector["data"], float))
        if "labels" in vector:
            node.labels = np.array(vector["labels"])
        else:
            m, M = np.array(vector["box"], float)
            node.box = m, M
        return Case(
            f"{self.source}/{vector['id']}",
            node,
            vector.get("N", len(node.data)),
            vector.get("advice"),
            vector.get("features", ()),
            [AtMost(best["feature"], best["threshold"]) for best in vector.get("optima", ())],
            list(map(Fraction, vector.get("probabilities", [vector.get("exact", 0)]))),
        )

    @abstractmethod
    def attempt(self, solution: Solution, case: Case) -> Answer:
        """Call the solution, and read what it did."""

    @abstractmethod
    def fault(self, case: Case, answer: Answer, way: Way) -> str | None:
        """How the answer differs from that of code which makes exactly these mistakes."""

    def may_crash(self, case: Case, error: type[BaseException], way: Way) -> bool:
        """Would these mistakes lead to that exception?"""
        return False

    def working(self, case: Case, answer: Answer | None) -> Iterator[str]:
        """The sums behind the right answer."""
        yield from ()


def call(solution: Solution, name: str, case: Case) -> tuple[Any, Any]:
    """Give a function a Node of the solution's own. Return that, and what the function returns.

    The template has a box as a pair of arrays, and the features as an array. Code that raises
    an error on those may keep them in another form, so it is offered the others in turn.
    """
    errors, box = [], np.array(case.node.box)
    for as_features, as_box in product(FEATURE_FORMS, BOX_FORMS if case.node.box else [None]):
        fields = {"box": as_box(box.copy())} if as_box else {"labels": np.array(case.node.labels)}
        node = solution.node(data=case.node.data.copy(), **fields)
        arguments = [case.N] if as_box else []
        arguments += [as_features(case.features)] if case.features else []
        try:
            returned = solution.names[name](node, *arguments)
        except (TypeError, AttributeError, ValueError) as error:
            errors.append(error)
            continue
        # Code that is written for lists takes the array [0] for an empty one.
        if as_features is list or list(case.features) != [0] or getattr(node, "left", None):
            return node, returned
    raise errors[0]


def read(owner: object, path: str) -> Any:
    """The attribute that a path such as `node.left.data` names. `owner` is its first word."""
    for name in path.split(".")[1:]:
        owner = getattr(owner, name, None)
    if owner is None or owner is ...:
        raise Unreadable(f"{path} is not set")
    return owner


def numbers(value: Any, name: str, *shape: int) -> Floats:
    """As an array of this shape, in which -1 stands for any length."""
    try:
        array = np.array(value, float)
    except (TypeError, ValueError):
        raise Unreadable(f"{name} must hold numbers, not {type(value).__name__}") from None
    if array.size == 1 and not shape:
        return array.reshape(())
    if array.ndim != len(shape) or any(
        k not in (-1, n) for k, n in zip(shape, array.shape, strict=True)
    ):
        wanted = str(shape).replace("-1", "n") if shape else "that of one number"
        raise Unreadable(f"{name} has the shape {array.shape}, not {wanted}")
    return array


def changed(case: Case, node: object) -> str | None:
    """Which of its fields the node no longer has as it was given."""
    for name in "data", "labels" if case.node.box is None else "box":
        if not np.array_equal(getattr(node, name, ()), getattr(case.node, name)):
            return f"node.{name} was changed; work on a copy, and leave the node's own as it is"
    return None


def shown(values: Any) -> str:
    """A number, or nested lists of them, with every digit that matters."""
    if np.ndim(values):
        return f"[{', '.join(map(shown, values))}]"
    return repr(float(values)).removesuffix(".0")


def table(case: Case) -> Iterator[str]:
    node = case.node
    given = [f"feature_indices = {list(case.features)}"] if case.features else []
    given += [f"n_min = {case.n_min}"] if case.n_min else []
    given += [] if node.box is None else [f"N = {case.N}", f"box = {shown(node.box)}"]
    yield ", ".join([f"case {case.id}", *given])
    rows = [[f"x{j}" for j in range(node.data.shape[1])], *([*map(shown, x)] for x in node.data)]
    if node.labels is not None:
        rows = [[*row, str(y)] for row, y in zip(rows, ["label", *node.labels], strict=True)]
    width = max(len(cell) for row in rows for cell in row) + 2
    yield from ("".join(cell.rjust(width) for cell in row) for row in rows[: 1 + MOST_ROWS_SHOWN])
    if len(node.data) > MOST_ROWS_SHOWN:
        yield f"  ... {len(node.data)} rows in all; golden/formulas has them"
