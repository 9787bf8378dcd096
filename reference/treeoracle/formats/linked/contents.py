"""What a Node holds besides its split, put as the node of a tree file would state it."""

from collections.abc import Collection, Mapping, Sequence
from typing import Any

import numpy as np

from ...exact.arrays import Floats, Ints
from ...exact.rationals import Rationals, exactly
from ...exact.rounded import nearest
from ...model.dataset import Label, Schema
from ...model.errors import InputError, located
from ...spec.criteria import Criterion
from ..columns import read_vector, sorted_codes
from ..training import read_weights
from ..values import Json, as_float


def attribute(node: object, name: str) -> Any:
    """None if the node lacks it."""
    return getattr(node, name, None)


def native(value: Any) -> Any:
    """A numpy scalar or array as a Python number or list."""
    return value.tolist() if isinstance(value, np.generic | np.ndarray) else value


def rows_of(node: object) -> Any:
    """Its `data`, if that is a table with at least one row."""
    data = attribute(node, "data")
    is_nested = isinstance(data, list | tuple) and len(data) > 0 and hasattr(data[0], "__len__")
    is_table = is_nested or len(getattr(data, "shape", ())) == 2
    return data if is_table and len(data) else None


def weights_of(node: object) -> Any:
    """Its `weights`. Our own nodes may hold them as exact rationals."""
    weights = attribute(node, "weights")
    if isinstance(weights, Rationals):
        return [nearest(whole * weights.unit) for whole in weights.wholes.tolist()]
    return weights


def _total(weights: Ints | Floats) -> int | float:
    """Rounded once, as in a file [weights.real]."""
    total = exactly(weights).sum()
    return total if isinstance(total, int) else nearest(total)


def known_as(used: Collection[Label], known: Sequence[Label]) -> dict[Label, Label]:
    """From a tree's names for the known values to those: they themselves, or else their ranks."""
    if not set(used) <= set(known) and set(used) <= set(range(len(known))):
        return dict(enumerate(known))
    return {value: value for value in known}


class NodeContents:
    """Nodes go by their places in `nodes`. Their labels may be the classes, or their ranks."""

    def __init__(self, nodes: Sequence[object], schema: Schema, weighted: bool) -> None:
        self.nodes = nodes
        self.weighted = weighted
        self.classes = schema.classes or ()
        used = self._labels(0)[0] if self.classes and self._own(0, "labels") is not None else ()
        self.names = known_as(used, self.classes)  # from the tree's word for a class to the class
        self.index = {name: c for c, name in enumerate(self.names)}
        self.has_our_labels = bool(self.classes) and set(used) <= set(self.names)

        # np.bincount lists shares by label: 1, 2 and 3 take four places, and a leaf may use fewer.
        responses = (native(attribute(node, "response")) for node in nodes)
        lengths = {len(response) for response in responses if isinstance(response, list | tuple)}
        are_places = all(isinstance(c, int | float) and c >= 0 and c % 1 == 0 for c in self.names)
        self.lists_by_label = are_places and lengths != {len(self.classes)}

    def _own(self, i: int, name: str) -> Any:
        """Unless it is the root's: nodes may share the whole table, and keep indices into it."""
        value = attribute(self.nodes[i], name)
        return None if i > 0 and value is attribute(self.nodes[0], name) else value

    def _labels(self, i: int) -> tuple[tuple[Label, ...], Ints]:
        """The distinct labels of a node's rows, and each row's index among them."""
        with located(f"node {i}"):
            cells = read_vector(self._own(i, "labels"), "labels")
            return sorted_codes(cells, lambda row: f"labels, row {row}")

    def _weights(self, i: int, n_rows: int) -> Ints | Floats:
        """Those of a node's rows, which are 1 unless it has its own."""
        if self._own(i, "weights") is None or n_rows == 0:
            return np.ones(n_rows, np.int64)
        with located(f"node {i}"):
            weights = read_weights(weights_of(self.nodes[i]))
            if len(weights) != n_rows:
                raise InputError(f"it has {n_rows} rows, but {len(weights)} weights")
        return weights

    def counts(self, i: int) -> Json:
        """Its number of rows, and of each class among its labels [leaf.counts]."""
        stated: dict[str, object] = {}
        if self.weighted and self._own(i, "weights") is None:
            return stated
        if self._own(i, "data") is not None and (rows := rows_of(self.nodes[i])) is not None:
            stated["count"] = _total(self._weights(i, len(rows)))
        if self.has_our_labels and self._own(i, "labels") is not None:
            labels, codes = self._labels(i)
            weights = self._weights(i, len(codes))
            stated["counts"] = {
                self.index[label]: _total(weights[codes == c])
                for c, label in enumerate(labels)
                if label in self.index
            }
        return stated

    def response(self, i: int, criterion: Criterion) -> Json:
        """A leaf's density, value or class, or a list or dict of the classes' probabilities."""
        response = native(attribute(self.nodes[i], "response"))
        if not criterion.has_classes:
            is_wrapped = isinstance(response, list) and len(response) == 1  # as M - m is, for D = 1
            key = "prediction" if criterion.needs_labels else "density"
            return {key: response[0] if is_wrapped else response}
        if hasattr(response, "items"):  # a dict, or a Series of pandas
            return {"probabilities": self._in_class_order(dict(response.items()))}
        if isinstance(response, list | tuple) and response not in self.classes:
            by_label = self._in_class_order(dict(enumerate(response)))
            return {"probabilities": by_label if self.lists_by_label else list(response)}
        is_name = isinstance(response, Label) and response in self.names
        return {"prediction": self.names[response] if is_name else response}

    def _in_class_order(self, shares: Mapping[Any, object]) -> list[object]:
        """A share for something that is no class goes at the end, which makes the list wrong."""
        strays = [p for name, p in shares.items() if name not in self.index and as_float(p) != 0]
        return [*(shares.get(name, 0) for name in self.index), *strays]
