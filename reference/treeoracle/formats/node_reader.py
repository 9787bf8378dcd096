"""The `nodes` of a tree file, checked into flat arrays."""

import math
from collections.abc import Mapping, Sequence
from typing import Any

import numpy as np

from ..errors import InputError, brief
from ..flat import LEAF, Counts, Shape, offsets
from ..inputs.dataset import MAX_WEIGHT
from ..inputs.features import Categories
from ..inputs.recipe import as_float, whole

Nodes = Sequence[Mapping[str, Any]]
MAX_INDEX = 2**31


def read_shape(nodes: Nodes, categories: Categories) -> Shape:
    ranks = {j: {value: r for r, value in enumerate(values)} for j, values in categories.items()}
    feature, threshold, fan = [LEAF] * len(nodes), [math.nan] * len(nodes), [0] * len(nodes)
    child: list[int] = []
    value: list[int] = []
    for i, node in enumerate(nodes):
        children = node.get("children")
        if children is None or (isinstance(children, list | tuple) and not children):
            continue
        try:
            child += _wholes("children", children, MAX_INDEX)
            feature[i] = j = _wholes("feature", [node.get("feature")], MAX_INDEX)[0]
            fan[i] = len(children)
            if j in ranks:
                value += _ranks(node, ranks[j])
            else:
                threshold[i] = _threshold(node)
                value += (-1, -1)
        except InputError as error:
            raise InputError(f"node {i}: {error}") from None
    edges = np.array(child, np.int64), np.array(value, np.int64)
    shape = Shape(np.array(feature), np.array(threshold), offsets(np.array(fan)), *edges)
    _check_is_tree(shape)
    return shape


def _wholes(name: str, values: Any, most: int) -> Sequence[int]:
    if not isinstance(values, list | tuple):
        raise InputError(f"{name} must be a list of whole numbers, not {brief(values)}")
    for value in values:
        if type(value) is not int or not 0 <= value <= most:
            return [whole(name, value, 0, most) for value in values]
    return values


def _threshold(node: Mapping[str, Any]) -> float:
    """An infinite threshold is let through: it makes a wrong tree, not an unreadable one."""
    if node.get("values") is not None:
        raise InputError(f"it has values, but feature {node['feature']} is not in options.nominal")
    if len(node["children"]) != 2:
        raise InputError(f"a numeric split has 2 children, not {len(node['children'])}")
    t = as_float(node.get("threshold"))
    if math.isnan(t):
        raise InputError(f"threshold must be a number, not {brief(node.get('threshold'))}")
    return t


def _ranks(node: Mapping[str, Any], ranks: Mapping[Any, int]) -> list[int]:
    values = node.get("values")
    if not isinstance(values, list) or len(values) != len(node["children"]):
        raise InputError(f"feature {node['feature']} is nominal, so each child needs a value")
    if any(isinstance(value, list) for value in values) or len(set(values)) < len(values):
        raise InputError(f"values must name one distinct value per child, not {brief(values)}")
    return [ranks[value] for value in values]


def _check_is_tree(shape: Shape) -> None:
    for edge in np.flatnonzero(shape.child >= len(shape)):
        raise InputError(
            f"node {shape.owner[edge]}: child {shape.child[edge]} is missing; "
            f"the nodes are numbered 0 to {len(shape) - 1}"
        )
    for edge in np.flatnonzero(shape.child == 0):
        raise InputError(f"node {shape.owner[edge]} has the root as a child, which makes a cycle")
    for node in np.flatnonzero(np.bincount(shape.child, minlength=1) > 1):
        parents = shape.owner[shape.child == node][:2]
        raise InputError(
            f"node {node} is a child twice, of node {parents[0]} and of node {parents[1]}: "
            "a shared child or a cycle"
        )
    reached = np.zeros(len(shape), bool)
    for nodes, _ in shape.generations():
        reached[nodes] = True
    for node in np.flatnonzero(~reached):
        cause = "it is no node's child" if shape.parent_edge[node] < 0 else "a cycle or a stray"
        raise InputError(f"node {node} cannot be reached from the root: {cause}")


def read_counts(nodes: Nodes, density: bool, classes: Sequence[Any] | None) -> Counts:
    """The stated counts. A node that states none has no entries."""
    label: list[int] = []
    count: list[int] = []
    lengths = [0] * len(nodes)
    for i, node in enumerate(nodes):
        stated = node.get("count" if density else "counts")
        if stated is None:
            continue
        try:
            if isinstance(stated, dict) and not density:
                label += _class_indices(stated, MAX_INDEX if classes is None else len(classes))
                count += _wholes("counts", list(stated.values()), MAX_WEIGHT)
            else:
                stated = _wholes("counts", [stated] if density else stated, MAX_WEIGHT)
                if classes is not None and not density and len(stated) != len(classes):
                    raise InputError(f"{len(stated)} counts for {len(classes)} classes")
                label += range(len(stated))
                count += stated
        except InputError as error:
            raise InputError(f"node {i}: {error}") from None
        lengths[i] = len(stated)
    labels, counts = np.array(label, np.int64), np.array(count, np.int64)
    owner, present = np.arange(len(nodes)).repeat(lengths), counts.nonzero()[0]
    K = int(labels.max(initial=0)) + 1
    return Counts.tally(owner[present], labels[present], counts[present], len(nodes), K)


def _class_indices(stated: Mapping[Any, Any], K: int) -> list[int]:
    keys = [str(key) for key in stated]
    for key in keys:
        if not (key.isdecimal() and len(key) < 11 and int(key) < K):
            raise InputError(f"the keys of counts are class indices, not {brief(key)}")
    return [int(key) for key in keys]


def read_drawn(nodes: Nodes) -> dict[int, Sequence[int]]:
    return {
        i: _wholes(f"node {i}: features", node["features"], MAX_INDEX)
        for i, node in enumerate(nodes)
        if node.get("features") is not None
    }
