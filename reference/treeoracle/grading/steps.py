"""The small steps: a leaf, the test of purity, and the later edition's thresholds and loss."""

import math
from copy import deepcopy
from dataclasses import replace
from typing import Any

import numpy as np

from ..exact.arrays import Floats
from ..exact.thresholds import thresholds_between
from ..model.errors import brief
from ..spec.boxes import root_box, volume
from ..spec.splits import AtMost
from .cases import Case, attribute, shown, table_of
from .mistakes import AT_VALUES, COUNTS, FIRST_ROW, NO_N, NO_VOLUME, REPEATS, SHRUNK, N_IS_n, Way
from .parts import Response, Run, call, numbers, read_response, scored, wrong_response
from .solution import Unreadable


def call_step(run: Run, *arguments: Any) -> tuple[Any, Any]:
    """Call a function or a method on a Node of the solution's own. Return that, and the result."""
    owner, _, method = run.part.name.partition(".")
    own = deepcopy(run.case.node)
    if method:
        tree = call(run.module.names[owner], [], run.given, ["classes", "n_min"])
        node = run.module.node(features=own.data, responses=own.labels)
        return node, getattr(tree, method)(node, *arguments)
    box = run.given.pop("box", None)
    node = run.module.node(data=own.data, labels=own.labels, box=box)
    returned = run.module.names[owner](node, *run.given.values())
    if not np.array_equal(table_of(node), table_of(run.case.node)):
        raise Unreadable("the node's rows were changed; work on a copy of them")
    if not np.array_equal(attribute(node, "box"), own.box):  # type: ignore[arg-type]
        raise Unreadable("node.box was changed; work on a copy of it")
    return node, returned


def make_leaf(run: Run) -> Response:
    """Of either edition."""
    node, _ = call_step(run)
    field = _field(run.case)
    return read_response(attribute(node, field), f"node.{field}", run.case)


def _field(case: Case) -> str:
    """Only the later edition gives its leaves an `n_min`."""
    return "prediction" if "n_min" in case.given else "response"


def right_response(node: Any, case: Case) -> Response:
    """What a leaf of these rows answers [leaf.density], [leaf.value], [leaf.probabilities]."""
    if case.options.has_classes:
        return np.bincount(node.labels, minlength=10) / len(node.labels)
    if case.options.needs_labels:
        return node.labels.mean()
    return len(node.data) / (case.N * np.ptp(node.box, axis=0).prod())


def wrong_leaf(case: Case, response: Response, way: Way) -> str | None:
    """Each mistake is another node, or another factor."""
    node = case.node
    n = len(node.data)
    if FIRST_ROW in way:
        node = node.subset(np.arange(n) == 0)
    if SHRUNK in way:
        if not np.ptp(node.data, axis=0).all():
            return None  # there is no telling what it does with a flat side
        node = replace(node, box=root_box(node.data))
    V = float(volume(node.box)) if node.box else 0
    factors = {N_IS_n: case.N / n, NO_N: case.N, NO_VOLUME: V, COUNTS: n}
    due = right_response(node, case) * math.prod(factors.get(mistake, 1) for mistake in way)
    problem = wrong_response(response, due, case)
    working = f" = n / (N V) = {n} / ({case.N} * {V:.8g})" if V else ""
    return problem and f"node.{_field(case)} {problem}{working}"


def ask_if_pure(run: Run) -> bool | None:
    """Code that returns nothing says no, as it would to an `if`."""
    _, returned = call_step(run)
    if np.ndim(returned) or returned not in (True, False, None):
        raise Unreadable(f"it returns {brief(returned)}, not True or False")
    return returned  # type: ignore[no-any-return]


def wrong_purity(case: Case, returned: bool | None, way: Way) -> str | None:
    """No mistake is known."""
    is_pure = case.node.n_labels == 1
    return None if bool(returned) == is_pure else f"it returns {returned}, not {is_pure}"


def thresholds(x: Floats, way: Way) -> Floats:
    """Those that code with these mistakes may try on the values x."""
    values, times = np.unique(x, return_counts=True)
    if AT_VALUES in way:
        return values
    return np.append(thresholds_between(values), values[times > 1] if REPEATS in way else [])


def find_thresholds(run: Run) -> Floats:
    """Of the middle feature, in any order. The midpoints are exact, however they are worked out."""
    _, returned = call_step(run, run.case.D // 2)
    return np.unique(numbers(returned, "its result", -1))


def wrong_thresholds(case: Case, found: Floats, way: Way) -> str | None:
    """Code with a mistake may try only some of its thresholds."""
    due = thresholds(case.node.data[:, case.D // 2], way)
    if np.isin(found, due).all() and len(found) >= len(due) - 2 * len(way):
        return None
    return f"for j = {case.D // 2} it returns {shown(found)}, not {shown(due)}"


def compute_losses(run: Run) -> dict[float, float]:
    """That of every midpoint of the middle feature."""
    j = run.case.D // 2
    return {
        t: numbers(call_step(run, j, t)[1], "its result").item()
        for t in thresholds(run.case.node.data[:, j], ())
    }


def wrong_loss(case: Case, losses: dict[float, float], way: Way) -> str | None:
    """It may be divided by the node's size. It is infinite if a child has under n_min rows."""
    for t, loss in losses.items():
        split = scored(case, AtMost(case.D // 2, t), way)
        errors = [*map(float, split.errors)] if split else [np.inf]
        if not np.isclose([loss, loss * case.N], sum(errors)).any():
            due = " + ".join(f"{error:.8g}" for error in errors)
            return f"for j = {case.D // 2} and t = {t} it returns {loss:.8g}, not {due}"
    return None
