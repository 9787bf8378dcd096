"""Training one of a solution's classes, and watching what it hands to its functions."""

import inspect
from collections.abc import Callable
from contextlib import ExitStack, suppress
from dataclasses import dataclass
from functools import wraps
from typing import Any
from unittest.mock import patch

import numpy as np

from ..exact.arrays import Mask
from ..spec.choice import split_node
from ..spec.node import Node
from .cases import FEW_VARYING, Case, table_of
from .grades import is_later
from .parts import Part, call
from .solution import Module, Unreadable, describe
from .steps import right_response

MOST_CALLS_A_ROW = 200  # a tree has fewer than two nodes for each row


class Unlucky(Unreadable):
    """It broke after a draw in which no feature varies. The exercise does not foresee that."""


@dataclass(frozen=True)
class Draw:
    """The features that were handed to a split, and those that vary in its node."""

    node: object
    features: list[int]
    varying: Mask


class Training:
    """One run of `train`. A right function takes the place of each that the part has `replaced`."""

    def __init__(self, part: Part, module: Module, case: Case, given: dict[str, Any]) -> None:
        """`n_min` goes to the constructor or to `train`, whichever asks for it."""
        self.part = part
        self.module = module
        self.case = case
        self.draws: list[Draw] = []
        self.calls: list[tuple[str, int, Any]] = []  # the function, the node's n, and N
        self.samples: dict[int, Node] = {}  # what each tree of a forest is handed, by its id
        due = ["n_trees", "classes", "n_min"] if is_later(part.name) else ["n_trees"]
        self.model = model = call(module.names[part.name], [], given, due)
        train = getattr(model, "train", getattr(model, "fit", None))
        if train is None or not hasattr(model, "predict"):
            raise NotImplementedError
        second = given.pop("prior", None) or np.array(case.node.labels)
        with ExitStack() as watches:
            if hasattr(model, "make_split_node"):
                model.make_split_node = self._watching("make_split_node", model.make_split_node)
            for names in (own.names for own in module.solution.modules):
                functions = filter(str.islower, names.keys() & part.helpers)
                watched = {name: self._watching(name, names[name]) for name in functions}
                watches.enter_context(patch.dict(names, watched))
            if "n_trees" in given and (home := module.solution.home(part.helpers[-1])):
                tree = home.names[part.helpers[-1]]
                method = "train" if hasattr(tree, "train") else "fit"
                watches.enter_context(
                    patch.object(tree, method, self._noting(getattr(tree, method)))
                )
            try:
                call(train, [case.node.data.copy(), second], given, [*{"n_min"} - {*due}])
            except Exception as error:
                self.excuse(describe(error))
                raise

    def excuse(self, error: str) -> None:
        """Raise the error as `Unlucky` if a draw may be to blame, which the later edition foresees.

        So does a density tree for the features that are constant in the whole table.
        """
        is_unlucky = not self.draws and self.case.id == FEW_VARYING  # unseen draws may well be
        for draw in self.draws:
            may_be_drawn = self.draws[0].varying | self.case.options.has_classes
            is_unlucky |= any(may_be_drawn[draw.features]) and not any(draw.varying[draw.features])
        if is_unlucky and not is_later(self.part.name):
            raise Unlucky(error)

    def _noting(self, train: Any) -> Callable[..., Any]:
        """A tree's `train`, which now notes its rows. Its root need not keep them."""

        @wraps(train)
        def noted(*arguments: Any, **keywords: Any) -> Any:
            tree, data, second, *_ = inspect.signature(train).bind(*arguments, **keywords).args
            self.samples[id(tree)] = Node(data, second if np.ndim(second) else None)
            return train(*arguments, **keywords)

        return noted

    def _watching(self, name: str, function: Any) -> Callable[..., Any]:
        """The function, which now notes its arguments. An n for N is noted, and then put right."""

        def watched(*arguments: Any, **keywords: Any) -> Any:
            bound = inspect.signature(function).bind(*arguments, **keywords)
            node, *rest = bound.args
            rows = table_of(node)
            N = rest[0] if "density" in name and rest else None
            self.calls.append((name, len(rows), N))
            if len(self.calls) > MOST_CALLS_A_ROW * self.case.N:
                raise Unreadable("train never ends: it has made more nodes than the rows allow")
            if N == len(rows):
                rest[0] = self.case.N
            if "split" in name and rest and np.ndim(rest[-1]) == 1 and len(rows):
                varying = np.ptp(rows, axis=0)[: len(self.case.node.data.T)] > 0
                self.draws.append(Draw(node, [*map(int, rest[-1])], varying))
            if name not in self.part.replaced:
                return function(node, *rest, **bound.kwargs)
            if "leaf" in name:
                with suppress(Exception):
                    function(*bound.args)  # only to see the form that the class expects
            return self._rightly(name, node)

        return watched

    def _rightly(self, name: str, own: Any) -> Any:
        """Do to the solution's node what a right function of this name does."""
        node = Node(np.array(own.data, float))
        if "density" in name:
            node.box = tuple(np.array(own.box, float))
        else:
            node.labels = np.array(own.labels, int)
        if "pure" in name:
            return node.n_labels == 1
        if "leaf" in name:
            example = getattr(own, "response", None)
            own.response = right_response(node, self.case.N)
            if isinstance(example, dict):
                own.response = dict(enumerate(own.response))
            elif np.isscalar(example) and not node.box:
                own.response = own.response.argmax()
            return None
        if not split_node(node, self.draws[-1].features, self.case.N, self.case.options):
            return ()
        own.feature = node.feature
        own.threshold = node.threshold
        own.left, own.right = (
            self.module.node(data=child.data, labels=child.labels, box=child.box)
            for child in node.children
        )
        return own.left, own.right
