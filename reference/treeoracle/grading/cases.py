"""The cases: golden vectors for the functions of one node, and small tables for the classes."""

import json
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from functools import cache
from itertools import product
from typing import Any

import numpy as np

from ..conformance.cases import golden_folder
from ..exact.arrays import Floats
from ..spec.node import Node
from ..spec.options import Options
from .solution import Unreadable

MOST_ROWS_SHOWN = 24
GIVEN = {"N": "N", "feature_indices": "features", "box": "box"}  # and its key in a vector
# The exercise has arrays, and a box as a pair of them. Code that raises an error on those may
# keep them in another form, so it is offered the others in turn.
FORMS: dict[str, Sequence[Any]] = {
    "feature_indices": [np.array, np.ndarray.tolist],
    "classes": [np.array, np.ndarray.tolist],
    "box": [tuple, np.array, list, np.ndarray.tolist],
}
NO_CANDIDATE = "no candidate"
FEW_VARYING = "few-varying"  # the table in whose lower nodes one of four features varies
# Rows, features, n_min and classes. In these, every feature can cut every node.
TABLES = [(5, 1, 2, 3), (6, 1, 6, 2), (6, 1, 7, 3), (8, 2, 4, 3), (20, 3, 4, 4), (24, 9, 3, 5)]
TABLES += [(30, 1, 25, 7), (50, 2, 2, 10), (3, 1, 8, 2)]
# A sample of so many rows has every class, and no row n_min times, all but surely.
FOREST_TABLES = [(36, 1, 12, 2), (80, 4, 12, 6)]


@dataclass(frozen=True, eq=False)
class Case:
    """Some rows, and what else a part is given."""

    id: str
    node: Node
    N: int  # the size of the training set that the rows are taken from
    options: Options  # its criterion and, for a class, the limit that n_min stands for
    given: dict[str, Any]  # by the name of the exercise's parameter
    advice: str | None = None  # the kind of input, if the exercise does not ask for it

    @property
    def D(self) -> int:
        """The number of features."""
        return len(self.node.data.T)

    @property
    def is_forest(self) -> bool:
        """Is it a case for a forest, and not for a tree or a step?"""
        return "n_trees" in self.given

    def forms(self) -> Iterator[dict[str, Any]]:
        """Fresh copies of what is given, in each form. The exercise's own comes first."""
        names = [name for name in FORMS if name in self.given]
        for forms in product(*(FORMS[name] for name in names)):
            chosen = zip(names, forms, strict=True)
            yield self.given | {name: form(np.array(self.given[name])) for name, form in chosen}

    def lines(self) -> Iterator[str]:
        """A heading, and the rows."""
        yield ", ".join([f"case {self.id}", *(f"{k} = {shown(v)}" for k, v in self.given.items())])
        heads = [f"x{j}" for j in range(self.D)] + ["y"] * self.options.needs_labels
        rows = [["", *map(shown, row)] for row in table_of(self.node)]
        yield from aligned([["", *heads], *rows[:MOST_ROWS_SHOWN]])
        if len(rows) > MOST_ROWS_SHOWN:
            yield f"  ... {len(rows)} rows in all"


def attribute(node: object, *names: str) -> Any:
    """The first of these that is set. A Node may start with None in all that it could hold."""
    values = (getattr(node, name, None) for name in names)
    return next((value for value in values if value is not None), None)


def table_of(node: object) -> Floats:
    """The rows of a node of either edition, if it keeps them, with any labels as a last column."""
    data = attribute(node, "data", "features")
    labels = attribute(node, "labels", "responses")
    if data is None:
        return np.zeros(0)
    if labels is None:
        return np.array(data, float)
    if len(labels) != len(data):
        raise Unreadable(f"a node's rows and labels differ in number: {len(data)}, {len(labels)}")
    return np.column_stack([data, labels])


def shown(values: Any) -> str:
    """A number, or nested lists of them, with every digit that matters."""
    if np.ndim(values):
        return f"[{', '.join(map(shown, values))}]"
    return repr(float(values)).removesuffix(".0")


def aligned(table: Sequence[Sequence[str]]) -> list[str]:
    """The rows as lines, with each column as wide as its widest cell."""
    widths = [max(map(len, column)) for column in zip(*table, strict=True)]
    return ["  ".join(map(str.ljust, row, widths)).rstrip() for row in table]


@cache
def vectors(name: str) -> list[Case]:
    """Those of a file under golden/formulas, the smallest first."""
    cases = []
    for vector in json.loads((golden_folder() / f"formulas/{name}.json").read_bytes())["vectors"]:
        node = Node(np.array(vector["data"], float))
        given = {name: vector[key] for name, key in GIVEN.items() if key in vector}
        if "box" in given:
            node.box = given["box"] = tuple(np.array(given["box"], float))
        else:
            node.labels = np.array(vector["labels"])
        N = given.get("N", len(node.data))
        options = Options("loo" if node.box else "gini")
        cases.append(Case(f"{name}/{vector['id']}", node, N, options, given, vector.get("advice")))
    return sorted(cases, key=lambda case: case.node.data.size)


@cache
def tables(criterion: str, is_later: bool, is_forest: bool) -> list[Case]:
    """Training sets that differ in all that a solution could take for granted, the smallest first.

    The numbers are eighths: not whole, and yet short and exact.
    """
    shuffled = np.random.RandomState(0).permutation  # numpy keeps this stream as it is
    cases: list[Case] = []

    def column(n: int) -> Any:
        return shuffled(6 * n)[:n] / 8 - 1

    def add(name: str, columns: Any, n_min: int, K: int, advice: str | None = None) -> None:
        node = Node(np.column_stack(columns) + 0.0)
        n, D = node.data.shape
        options = Options(criterion, min_samples_split=n_min)
        given: dict[str, Any] = {"n_trees": 4 + D} if is_forest else {}
        classes = np.sort(shuffled(10 if is_later else K)[:K])
        if criterion == "loo":
            given["prior"] = (1 + len(cases)) / 20
        else:
            node.labels = classes[shuffled(n) % K] if criterion == "gini" else column(n)
        if is_later:  # there n_min is the least size of a leaf, and an unlucky draw makes a leaf
            n_min //= 2
            advice = None
            options = Options(criterion, min_samples_leaf=n_min)
            given |= {"classes": classes} if criterion == "gini" else {}
            given |= {"D_try": 2} if D == 3 else {}
        cases.append(Case(name, node, n, options, given | {"n_min": n_min}, advice))

    for n, D, n_min, K in FOREST_TABLES if is_forest else TABLES:
        add(f"{n}x{D}", [column(n) for _ in range(D)], n_min, K)
    if not is_forest:
        x = column(8)
        add("repeated-rows", [np.arange(14) // 2], 5, 3)
        add("equal-rows", [[1, 1, 1, 3]], 2, 3, NO_CANDIDATE)
        add("constant-feature", [[7] * 8, x], 2, 3, None if criterion == "loo" else NO_CANDIDATE)
        add("one-constant-of-four", [[7] * 60, *map(column, [60] * 3)], 2, 6)
        add(FEW_VARYING, [x, *[x > np.median(x)] * 3], 2, 8)
    return sorted(cases, key=lambda case: case.node.data.size)
