"""DecisionTree and DensityTree. The judge rules on the trees that they grow."""

import inspect
import random
from collections.abc import Callable
from contextlib import ExitStack
from dataclasses import dataclass, field, replace
from fractions import Fraction
from math import isqrt
from typing import Any
from unittest.mock import patch

import numpy as np

from ...exact.arrays import Floats
from ...formats.nodes import level_order, read_root
from ...formats.training import read_training
from ...judge.problem import Problem, prepare
from ...judge.result import judge
from ...model.errors import InputError
from ...show.report import Report
from ...spec.node import Node
from .cases import Case, Part, Unreadable, read, shown
from .leaves import Response, read_response, wrong_class, wrong_density
from .mistakes import Mistake, Way
from .solution import Solution

PRIOR = 0.25
TABLES = [(4, 1, 3), (5, 1, 2), (6, 1, 6), (6, 1, 7), (8, 2, 4), (12, 3, 4), (16, 5, 5)]
TABLES += [(24, 9, 3), (20, 4, 4), (30, 1, 25), (50, 2, 2)]  # rows, features and n_min
GRANTS = dict.fromkeys(
    ["unlucky_draws", "any_constant_side", "any_tied_vote", "float32_scores"], True
)
LOOP_RULES = ("stop.min_samples_split", "growth.continue", "box.root")  # no helper decides these


@dataclass
class Calls:
    """What `train` hands to the template's functions."""

    drawn: dict[int, list[int]] = field(default_factory=dict)  # by the id of the node
    sizes: list[tuple[str, int, object]] = field(default_factory=list)  # the function, n and N

    def watching(self, name: str, function: Callable[..., Any], most: int) -> Callable[..., Any]:
        parameters = [
            "node",
            *["N"] * ("density" in name),
            *["feature_indices"] * ("split" in name),
        ]

        def watched(*arguments: Any, **keywords: Any) -> Any:
            given = dict(zip(parameters, arguments, strict=False)) | keywords
            self.sizes.append((name, len(getattr(given.get("node"), "data", ())), given.get("N")))
            if len(self.sizes) > most:
                raise Unreadable("train never ends: it has made more nodes than the rows allow")
            if np.ndim(features := given.get("feature_indices", 0)) == 1:
                self.drawn[id(given.get("node"))] = list(map(int, features))
            return function(*arguments, **keywords)

        return watched


@dataclass(frozen=True)
class Grown:
    problem: Problem
    calls: Calls
    queries: Floats
    predictions: list[Response]
    responses: list[object]  # of each node


@dataclass(frozen=True)
class TreeClass(Part[Grown]):
    trusts_helpers: bool = True  # if not, only the stack loop's own work is judged

    def cases(self) -> list[Case]:
        """In the first tables every feature can cut every node, so no draw is unlucky."""
        draw, labelled = random.Random(0).random, self.source == "decision-tree"

        def case(name: str, data: Any, n_min: int, advice: str | None = None) -> Case:
            data = np.array(data, float)
            labels = np.resize([1, 0, 0, 2, 1, 0, 2], len(data)) if labelled else None
            return Case(f"{self.source}/{name}", Node(data, labels), len(data), advice, n_min=n_min)

        cases = [case("repeated-rows", [[1], [1], [2], [2], [5], [9]], 4)]
        for n, D, n_min in TABLES:
            columns = [sorted(range(-n, 2 * n), key=lambda _: draw())[:n] for _ in range(D)]
            cases.append(case(f"{n}x{D}-n_min-{n_min}", np.transpose(columns), n_min))
        constant = [[7, x] for x in (1, 2, 4, 8, 9, 13, 14, 20)]
        cases.append(case("constant-feature", constant, 2, "no candidate" if labelled else None))
        cases.append(case("equal-rows", [[1], [1], [1], [3]], 2, "no candidate"))
        return sorted(cases, key=lambda case: case.node.data.size)

    def attempt(self, solution: Solution, case: Case) -> Grown:
        data, labels, calls = case.node.data, case.node.labels, Calls()
        tree, given = solution.names[self.name](), data.copy()
        arguments = [given, PRIOR if labels is None else labels.copy(), case.n_min]
        by_name = "n_min" in inspect.signature(tree.train).parameters
        keywords = {"n_min": arguments.pop()} if by_name else {}
        with ExitStack() as watches:
            for name in solution.names.keys() & self.helpers:
                watched = calls.watching(name, solution.names[name], 50 * case.N)
                watches.enter_context(patch.dict(solution.names, {name: watched}))
            tree.train(*arguments, **keywords)
        root = read(tree, "tree.root")
        try:
            problem, nodes = _problem(case, root, calls)
        except InputError as error:
            raise Unreadable(f"tree.root is not a tree: {error}") from None
        # The rows, points beside them and beyond each face; but on a threshold, < and <= differ.
        low, high = data.min(axis=0), data.max(axis=0)
        beyond = np.eye(len(low)) * (high - low + 1000)
        beside = (data[:, None] + [[-0.7], [0.7]]).reshape(-1, len(low)).clip(low, high)
        queries = np.vstack([data, beside, data[0] - beyond, data[0] + beyond])
        shape = problem.model.trees[0].shape
        on_cut = (queries[:, shape.feature] == shape.threshold) & ~shape.is_leaf
        queries = queries[~on_cut.any(axis=1)]
        predictions = [
            read_response(tree.predict(x.copy()), "the result of predict", labels is not None)
            for x in queries
        ]
        responses = [getattr(node, "response", None) for node in nodes]
        return Grown(problem, calls, queries, predictions, responses)

    def fault(self, case: Case, answer: Grown, way: Way) -> str | None:
        trusted = self.trusts_helpers and Mistake.N_IS_n not in way
        if problem := _wrong_calls(case, answer.calls, way):
            return problem
        limits = {
            Mistake.N_MIN_IGNORED: 2,
            Mistake.N_MIN_FIXED: 20,
            Mistake.N_MIN_ABOVE: case.n_min + 1,
        }
        n_min = next((limits[mistake] for mistake in way if mistake in limits), case.n_min)
        model = answer.problem.model
        model = replace(model, options=replace(model.options, min_samples_split=n_min))
        result = judge(replace(answer.problem, model=model))
        findings = [f for f in result.findings if trusted or f.rule in LOOP_RULES]
        if findings:
            _, said = Report.of(replace(result, findings=(findings[0],))).text().split("\n\n", 1)
            return f"the tree is wrong: {said}".replace("stop.min_samples_split ends", "n_min ends")

        truth, queries = result.subject, answer.queries
        [tree], [route] = truth.trees, truth.routes
        leaves = (replace(tree, box=None) if Mistake.NO_OUTSIDE in way else tree).find(
            route, queries
        )
        for x, leaf, predicted in zip(queries, leaves.tolist(), answer.predictions, strict=True):
            due = tree.answer(leaf, truth.options.criterion, truth.schema.n_classes)
            if tree.box is None:
                by_label = dict(zip(truth.schema.classes or (), due, strict=True))
                due = [by_label.get(c, Fraction(0)) for c in range(3)]
                problem = wrong_class(predicted, due) if trusted else None
            else:
                density: Any = due[0] if trusted or leaf < 0 else answer.responses[leaf]
                prior = 1 if Mistake.NO_PRIOR in way else PRIOR
                problem = wrong_density(predicted, float(density or 0) * prior)
                problem = problem and f"{problem} (the prior is {PRIOR})"
            if problem:
                return f"predict({shown(x)}) {problem}"
        return None

    def may_crash(self, case: Case, error: type[BaseException], way: Way) -> bool:
        """Equal rows, which n_min would have left alone, have no threshold."""
        return Mistake.N_MIN_IGNORED in way and len(np.unique(case.node.data, axis=0)) < case.N


def _problem(case: Case, root: Any, calls: Calls) -> tuple[Problem, list[object]]:
    data, labels = case.node.data, case.node.labels
    # A tree may resample: as many rows, all of them from the table.
    if np.shape(own := getattr(root, "data", ())) == data.shape:
        matches = (np.asarray(own)[:, None] == data).all(axis=2)
        if labels is not None:
            matches &= np.reshape(getattr(root, "labels", labels), (-1, 1)) == labels
        if matches.any(axis=1).all():
            rows = matches.argmax(axis=1)
            data, labels = data[rows], None if labels is None else labels[rows]
    stated = {"criterion": case.options.criterion.name, "max_features": "sqrt"}
    dataset, options = read_training(data, labels, None, stated)
    model, nodes = read_root(root, options, dataset.schema), level_order(root)[0]
    drawn = {i: calls.drawn[id(node)] for i, node in enumerate(nodes) if id(node) in calls.drawn}
    model = replace(model, trees=(replace(model.trees[0], drawn=drawn),))
    return prepare(model, dataset, strict=False, exhaustive=True, grants=GRANTS), nodes


def _wrong_calls(case: Case, calls: Calls, way: Way) -> str | None:
    get_n = {name for name, _, _ in calls.sizes} if Mistake.N_IS_n in way else set()
    get_n -= {name for name, n, N in calls.sizes if n != N}
    if Mistake.N_IS_n in way and not get_n:
        return "no function gets n as its N"
    for name, _, N in calls.sizes:
        if N not in (None, case.N) and name not in get_n:
            return f"train calls {name} with N = {N}, but the training set has {case.N} rows"
    D = case.node.data.shape[1]
    for features in calls.drawn.values():
        if len(set(features)) < len(features):
            return f"train draws the features {features}; draw them without replacement"
        if len(features) < isqrt(D):
            return f"train draws the features {features}, but must draw {isqrt(D)} of the {D}"
    unused = set(range(D)).difference(*calls.drawn.values())
    if unused and D * (1 - isqrt(D) / D) ** len(calls.drawn) < 1e-7 and D > 1:  # its chance
        return f"no node gets feature {min(unused)}; draw from all of them, anew for each node"
    return None
