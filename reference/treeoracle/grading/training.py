"""Training one of a solution's classes, and watching what it hands to its functions."""

import inspect
from collections.abc import Callable, Iterator
from contextlib import ExitStack, suppress
from functools import wraps
from typing import Any
from unittest.mock import patch

import numpy as np

from .. import core
from ..spec.node import Node
from .cases import attribute, table_of
from .grades import is_later
from .parts import Draw, Run, call
from .solution import Unreadable
from .steps import right_response

MOST_CALLS_A_ROW = 200  # a tree has fewer than two nodes for each row


def train(run: Run) -> Any:
    """The trained model. `n_min` goes to the constructor or to `train`, whichever asks for it."""
    part = run.part
    solution = run.module.solution
    due = ["n_trees", "classes", "n_min"] if is_later(part.name) else ["n_trees"]
    model = call(run.module.names[part.name], [], run.given, due)
    method = getattr(model, _name_of_train(model), None)
    if method is None or not hasattr(model, "predict"):
        raise NotImplementedError
    second = run.given.pop("prior", None) or np.array(run.case.node.labels)
    for name in {"make_split_node", part.disabled} & {*dir(model)}:
        setattr(model, name, _watching(run, name, getattr(model, name)))
    with ExitStack() as watches:
        for module in solution.modules:
            for name in module.names.keys() & part.helpers:
                own = module.names[name]
                if name.islower():
                    watches.enter_context(
                        patch.dict(module.names, {name: _watching(run, name, own)})
                    )
                else:
                    name = _name_of_train(own)
                    watches.enter_context(patch.object(own, name, _noting(run, getattr(own, name))))
        call(method, [run.case.node.data.copy(), second], run.given, [*{"n_min"} - {*due}])
    return model


def _name_of_train(model: object) -> str:
    return "train" if hasattr(model, "train") else "fit"


def _noting(run: Run, method: Any) -> Callable[..., Any]:
    """A tree's `train`, which now notes its rows. Its root need not keep them."""

    @wraps(method)
    def noted(*arguments: Any, **keywords: Any) -> Any:
        tree, data, second, *_ = inspect.signature(method).bind(*arguments, **keywords).args
        run.samples[id(tree)] = Node(data, second if np.ndim(second) else None)
        return method(*arguments, **keywords)

    return noted


def _watching(run: Run, name: str, function: Any) -> Callable[..., Any]:
    """The function, which now notes its arguments. An n for N is noted, and then put right."""

    def watched(*arguments: Any, **keywords: Any) -> Any:
        bound = inspect.signature(function).bind(*arguments, **keywords)
        # An iterator, such as a `filter` of features, would be used up by being noted.
        node, *rest = ([*own] if isinstance(own, Iterator) else own for own in bound.args)
        rows = table_of(node)
        N = rest[0] if "density" in name and rest else None
        run.calls.append((name, len(rows), N))
        if len(run.calls) > MOST_CALLS_A_ROW * run.case.N:
            raise Unreadable("train never ends: it has made more nodes than the rows allow")
        if N == len(rows):
            rest[0] = run.case.N
        if "split" in name and len(rows):
            varying = np.flatnonzero(np.ptp(rows[:, : run.case.D], axis=0))
            for features in filter(np.iterable, rest):
                run.draws.append(Draw(node, len(rows), [*map(int, features)], {*varying}))
        if name in run.part.replaced:
            if "leaf" in name:
                with suppress(Exception):
                    function(*bound.args)  # only to see the form that the class expects
            return _rightly(run, name, node)
        return None if name == run.part.disabled else function(node, *rest, **bound.kwargs)

    return watched


def _rightly(run: Run, name: str, node: Any) -> Any:
    """Let `core` do to the solution's node what a right function of this name does."""
    right = getattr(core, name)
    N = [run.case.N] * ("density" in name)
    if "split" in name:
        children = right(node, *N, run.draws[-1].features)
        if children:
            node.left, node.right = children = [run.module.node(**vars(own)) for own in children]
        return children
    if "pure" in name:
        return right(node)
    example = attribute(node, "response")
    node.response = right_response(node, run.case)
    if isinstance(example, dict):
        node.response = dict(enumerate(node.response))
    elif np.isscalar(example) and not N:
        node.response = node.response.argmax()
    return None
