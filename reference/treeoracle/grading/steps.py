"""The small steps: a leaf, the test of purity, and the later edition's thresholds and loss."""

from collections.abc import Iterator
from dataclasses import replace
from typing import Any

import numpy as np

from ..exact.arrays import Floats
from ..exact.thresholds import thresholds_between
from ..model.errors import brief
from ..spec.boxes import root_box, volume
from ..spec.choice import score
from ..spec.node import Node
from ..spec.splits import AtMost
from .cases import Case, shown, table_of
from .mistakes import AT_VALUES, COUNTS, FIRST_ROW, NO_N, NO_VOLUME, REPEATS, SHRUNK, N_IS_n, Way
from .parts import Part, Response, call, in_each_form, numbers, read, read_response, wrong_response
from .solution import Module, Unreadable


def call_step(part: Part, module: Module, case: Case, *arguments: Any) -> tuple[Any, Any]:
    """Call a function or a method on a Node of the solution's own. Return that, and the result."""
    owner, _, method = part.name.partition(".")

    def attempt(given: dict[str, Any]) -> tuple[Any, Any]:
        data = case.node.data.copy()
        labels = None if case.node.box else np.array(case.node.labels)
        if method:
            tree = call(module.names[owner], [], given, ["classes", "n_min"])
            node = module.node(features=data, responses=labels)
            return node, getattr(tree, method)(node, *arguments)
        node = module.node(data=data, labels=labels, box=given.get("box"))
        others = [given[name] for name in ("N", "feature_indices") if name in given]
        returned = module.names[owner](node, *others)
        if not np.array_equal(table_of(node), table_of(case.node)):
            raise Unreadable("the node's rows were changed; work on a copy of them")
        if not np.array_equal(getattr(node, "box", None), case.node.box):  # type: ignore[arg-type]
            raise Unreadable("node.box was changed; work on a copy of it")
        # Code that is written for lists takes the array [0] for an empty one.
        drawn = given.get("feature_indices")
        if isinstance(drawn, np.ndarray) and [*drawn] == [0] and not getattr(node, "left", None):
            return attempt(given | {"feature_indices": [0]})
        return node, returned

    return in_each_form(case, attempt)


def make_leaf(part: Part, module: Module, case: Case) -> Response:
    """Of either edition."""
    node, _ = call_step(part, module, case)
    field = "node.prediction" if "." in part.name else "node.response"
    return read_response(read(node, field), field, case)


def right_response(node: Node, N: int) -> Response:
    """What a leaf of these rows answers [leaf.density], [leaf.value], [leaf.probabilities]."""
    if node.box:
        return float(len(node.data) / (N * volume(node.box)))
    labels = np.array(node.labels)
    return labels.mean() if labels.dtype == float else np.bincount(labels, None, 10) / len(labels)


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
    due = right_response(node, n if N_IS_n in way else 1 if NO_N in way else case.N)
    if node.box and NO_VOLUME in way:
        due *= volume(node.box)
    problem = wrong_response(response, due * n if COUNTS in way else due, case)
    return problem and f"node.{'prediction' if 'n_min' in case.given else 'response'} {problem}"


def density_working(case: Case, response: Response, way: Way) -> Iterator[str]:
    """Shares and means need none."""
    V = " * ".join(f"{side:.8g}" for side in np.ptp(case.given["box"], axis=0))
    density = right_response(case.node, case.N)
    yield f"the density is n / (N V) = {len(case.node.data)} / ({case.N} * {V}) = {density:.8g}"


def ask_if_pure(part: Part, module: Module, case: Case) -> bool | None:
    """Code that returns nothing says no, as it would to an `if`."""
    _, returned = call_step(part, module, case)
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


def find_thresholds(part: Part, module: Module, case: Case) -> Floats:
    """Their order is free. The tables' midpoints are exact, however they are worked out."""
    _, returned = call_step(part, module, case, _asked(case))
    return np.unique(numbers(returned, "its result", -1))


def wrong_thresholds(case: Case, found: Floats, way: Way) -> str | None:
    """Code with a mistake may try only some of its thresholds."""
    due = thresholds(case.node.data[:, _asked(case)], way)
    if np.isin(found, due).all() and len(found) >= len(due) - 2 * len(way):
        return None
    return f"for j = {_asked(case)} it returns {shown(found)}, not {shown(due)}"


def _asked(case: Case) -> int:
    """The feature that the later edition's steps are asked about: the last."""
    return len(case.node.data.T) - 1


def compute_losses(part: Part, module: Module, case: Case) -> dict[float, float]:
    """That of every midpoint."""
    j = _asked(case)
    return {
        t: numbers(call_step(part, module, case, j, t)[1], "its result").item()
        for t in thresholds(case.node.data[:, j], ())
    }


def wrong_loss(case: Case, losses: dict[float, float], way: Way) -> str | None:
    """It may be divided by the node's size. It is infinite if a child has under n_min rows."""
    for t, loss in losses.items():
        split = score(case.node, AtMost(_asked(case), t), case.N, case.options)
        errors = [*map(float, split.errors)] if split else [np.inf]
        if not np.isclose([loss, loss * case.N], sum(errors)).any():
            due = " + ".join(f"{error:.8g}" for error in errors)
            return f"for j = {_asked(case)} and t = {t} it returns {loss:.8g}, not {due}"
    return None
