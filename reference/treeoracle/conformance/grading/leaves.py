"""make_decision_leaf_node, make_density_leaf_node and node_is_pure."""

import math
from collections.abc import Iterator, Mapping, Sequence
from fractions import Fraction
from typing import Any

import numpy as np

from ...model.errors import brief
from ...spec.boxes import volume
from .cases import Case, Part, Unreadable, call, changed, numbers, read, shown
from .mistakes import Mistake, Way
from .solution import Solution

Response = float | dict[float, float]  # a class or a density; or else a probability for each class


def read_response(value: Any, name: str, labelled: bool) -> Response:
    if value is None or value is ...:
        raise Unreadable(f"{name} is {value}")
    if labelled and hasattr(value, "items"):
        return dict(numbers([*value.items()], name, -1, 2).tolist())
    if labelled and np.ndim(value):
        return dict(enumerate(numbers(value, name, -1).tolist()))
    return float(numbers(value, name))


def wrong_class(response: Response, due: Sequence[Fraction]) -> str | None:
    """Any class with the most rows will do."""
    if isinstance(response, Mapping):
        shares = dict(enumerate(due))
        if all(abs(response.get(c, 0) - shares.get(c, 0)) < 5e-7 for c in {*shares, *response}):  # type: ignore[call-overload]
            return None
        return f"gives the probabilities {_by_class(response)}, not {_by_class(shares)}"
    if response in [c for c, share in enumerate(due) if share == max(due)]:
        return None
    return f"gives the class {shown(response)}, not {due.index(max(due))}"


def _by_class(shares: Mapping[Any, Any]) -> str:
    return "{" + ", ".join(f"{shown(c)}: {float(p):.7g}" for c, p in shares.items() if p) + "}"


def wrong_density(response: Response, due: float) -> str | None:
    if isinstance(response, float) and math.isclose(response, due, rel_tol=5e-7):
        return None
    return f"gives the density {response:.8g}, not {due:.8g}"


class LeafFunction(Part[Response]):
    def attempt(self, solution: Solution, case: Case) -> Response:
        node, _ = call(solution, self.name, case)
        response = read_response(read(node, "node.response"), "node.response", not case.node.box)
        if problem := changed(case, node):
            raise Unreadable(problem)
        if getattr(node, "feature", None) is not None:
            raise Unreadable("node.feature is set, but a leaf has none")
        return response

    def fault(self, case: Case, answer: Response, way: Way) -> str | None:
        data, box = case.node.data, case.node.box
        if box is None:
            if Mistake.COUNTS in way and not isinstance(answer, Mapping):
                return "it gives no counts"
            scale = len(data) if Mistake.COUNTS in way else 1
            problem = wrong_class(answer, [share * scale for share in case.response])
            return problem and f"node.response {problem}"
        due = case.response[0]
        due *= volume(box) if Mistake.NO_VOLUME in way or Mistake.SHRUNK in way else 1
        due *= case.N if Mistake.NO_N in way else 1
        due *= Fraction(case.N, len(data)) if Mistake.N_IS_n in way else 1
        if Mistake.SHRUNK in way:
            if not (shrunk := volume((data.min(axis=0), data.max(axis=0)))):
                return None
            due /= shrunk
        problem = wrong_density(answer, float(due))
        return problem and f"node.response {problem}"

    def working(self, case: Case, answer: Response | None) -> Iterator[str]:
        n, box = len(case.node.data), case.node.box
        if box is None:
            shares = [f"{p * n}/{n} for class {c}" for c, p in enumerate(case.response) if p]
            yield f"the shares are {', '.join(shares)}"
        else:
            V, density = " * ".join(f"{side:.8g}" for side in box[1] - box[0]), case.response[0]
            yield f"the density is n / (N V) = {n} / ({case.N} * {V}) = {float(density):.8g}"


class PurityFunction(Part[bool | None]):
    def attempt(self, solution: Solution, case: Case) -> bool | None:
        node, returned = call(solution, self.name, case)
        if problem := changed(case, node):
            raise Unreadable(problem)
        if returned is not None and (np.ndim(returned) or returned not in (True, False)):
            raise Unreadable(f"it returns {brief(returned)}, not True or False")
        return None if returned is None else bool(returned)

    def fault(self, case: Case, answer: bool | None, way: Way) -> str | None:
        pure = max(case.response) == 1
        if bool(answer) == pure:
            return None
        return (
            f"it returns {answer}, but the rows have {'one class' if pure else 'several classes'}"
        )
