"""The `nodes` of a tree file, checked into flat arrays."""

import math
from collections.abc import Mapping, Sequence
from dataclasses import replace
from fractions import Fraction
from itertools import groupby

import numpy as np

from ..exact.arrays import Floats, Ints
from ..model.claims import Claims, Stated
from ..model.counts import Counts
from ..model.dataset import MAX_WEIGHT, Categories, Label
from ..model.errors import InputError, brief
from ..model.fits import Fits
from ..model.shape import Shape
from ..model.traversal import generations, parent_edges
from ..spec.criteria import Criterion
from ..spec.splits import AtMost, ByValue, OneOf, Test
from .values import Json, amount, as_float, as_floats, whole

MAX_INDEX = 2**31
MOST_WEIGHT = 2**1100  # no sum of real weights comes near it


def read_shape(nodes: Sequence[Json], categories: Categories) -> Shape:
    ranks = {j: {value: r for r, value in enumerate(values)} for j, values in categories.items()}
    tests: list[Test | None] = [None] * len(nodes)
    child: list[int] = []
    for i, node in enumerate(nodes):
        if node.get("children") is not None:
            try:
                child += (children := _wholes("children", node["children"], MAX_INDEX))
                tests[i] = _test(node, len(children), ranks) if children else None
            except InputError as error:
                raise InputError(f"node {i}: {error}") from None
    shape = Shape.of(tests, child)
    check_is_tree(shape)
    return shape


def _wholes(name: str, values: object, most: int) -> Sequence[int]:
    if not isinstance(values, list | tuple):
        raise InputError(f"{name} must be a list of whole numbers, not {brief(values)}")
    return [v if type(v) is int and 0 <= v <= most else whole(name, v, 0, most) for v in values]


def _test(node: Json, fan: int, ranks: Mapping[int, Mapping[Label, int]]) -> Test:
    """An infinite threshold is let through: it makes a wrong tree, not an unreadable one."""
    j, values = whole("feature", node.get("feature"), 0, MAX_INDEX), node.get("values")
    if j in ranks:
        if not isinstance(values, list) or len(values) != fan:
            raise InputError(f"feature {j} is nominal, so each child needs a value")
        if fan == 2 and all(isinstance(side, list) for side in values):
            left, right = (sorted(ranks[j][value] for value in side) for side in values)
            if len({*left, *right}) < len(left) + len(right):
                raise InputError(f"values names a value twice: {brief(values)}")
            if not left + right:
                raise InputError("values names no value")
            return OneOf(j, tuple(left), tuple(right))
        if any(isinstance(value, list) for value in values) or len(set(values)) < fan:
            raise InputError(
                "values must be one distinct value per child, or a list for each of two "
                f"children, not {brief(values)}"
            )
        return ByValue(j, tuple(ranks[j][value] for value in values))
    if values is not None:
        raise InputError(f"it has values, but feature {j} is not in options.nominal")
    if fan != 2:
        raise InputError(f"a numeric split has 2 children, not {fan}")
    if math.isnan(t := as_float(node.get("threshold"))):
        raise InputError(f"threshold must be a number, not {brief(node.get('threshold'))}")
    if (side := node.get("missing")) not in (None, "left", "right"):
        raise InputError(f"missing must be 'left' or 'right', not {brief(side)}")
    return AtMost(j, t, side == "left")


def check_is_tree(shape: Shape) -> None:
    child, owner = shape.child, shape.owner
    if (child >= len(shape)).any():
        edge = np.argmax(child >= len(shape))
        raise InputError(
            f"node {owner[edge]}: child {child[edge]} is missing; "
            f"the nodes are numbered 0 to {len(shape) - 1}"
        )
    if (child == 0).any():
        raise InputError(
            f"node {owner[child.argmin()]} has the root as a child, which makes a cycle"
        )
    if (times := np.bincount(child, minlength=1)).max() > 1:
        node = np.argmax(times > 1)
        raise InputError(
            "node {} is a child twice, of node {} and of node {}: a shared child or a cycle".format(
                node, *owner[child == node]
            )
        )
    if len(child) == len(shape) - 1 and (child > owner).all():
        return  # every node has a parent, and comes after it
    reached = np.concatenate([nodes for nodes, _ in generations(shape)])
    if len(reached) < len(shape):
        node = np.setdiff1d(np.arange(len(shape)), reached)[0]
        cause = "it is no node's child" if parent_edges(shape)[node] < 0 else "a cycle or a stray"
        raise InputError(f"node {node} cannot be reached from the root: {cause}")


def stated(nodes: Sequence[Json], key: str) -> tuple[Ints, list[object]]:
    """The nodes that state something under this key, and what."""
    numbers = [i for i, node in enumerate(nodes) if node.get(key) is not None]
    return np.array(numbers, np.int64), [nodes[i][key] for i in numbers]


def read_counts(nodes: Sequence[Json], labelled: bool, K: int | None) -> Counts:
    """The stated counts. A node that states none has no entries."""
    owner: list[int] = []
    label: list[int] = []
    count: list[float] = []
    numbers, values = stated(nodes, "counts" if labelled else "count")
    for i, value in zip(numbers.tolist(), values, strict=True):
        try:
            if isinstance(value, dict) and labelled:
                label += [_class_index(str(key), K or MAX_INDEX) for key in value]
                count += read_node_weights(list(value.values()))
            else:
                count += (counts := read_node_weights(value if labelled else [value]))
                if labelled and K not in (None, len(counts)):
                    raise InputError(f"{len(counts)} counts for {K} classes")
                label += range(len(counts))
        except InputError as error:
            raise InputError(f"node {i}: {error}") from None
        owner += [i] * (len(count) - len(owner))
    if not all(type(weight) is int and weight <= MAX_WEIGHT for weight in count):
        return _real_counts(owner, label, count, len(nodes))
    entries = np.array([owner, label, count], np.int64)
    node, labels, weights = entries[:, entries[2] > 0]
    return Counts.tally(node, labels, weights, len(nodes), int(labels.max(initial=0)) + 1)


def read_node_weights(values: object) -> list[float]:
    """Whole ones come back as integers, which may be beyond binary64."""
    if not isinstance(values, list | tuple):
        raise InputError(f"counts must be a list of numbers, not {brief(values)}")
    return [v if type(v) is int and 0 <= v < MOST_WEIGHT else _weight(v) for v in values]


def _weight(value: object) -> float:
    weight = amount("counts", value)
    return int(weight) if weight % 1 == 0 else weight


def _real_counts(owner: list[int], label: list[int], count: list[float], n_nodes: int) -> Counts:
    entries = sorted(entry for entry in zip(owner, label, count, strict=True) if entry[2])
    ratios = [weight.as_integer_ratio() for _, _, weight in entries]
    common = max(below for _, below in ratios)  # they are all powers of two
    wholes = np.array([above * (common // below) for above, below in ratios], object)
    node, labels = np.array([entry[:2] for entry in entries], np.int64).T
    return Counts(node.searchsorted(np.arange(n_nodes + 1)), labels, wholes, Fraction(1, common))


def _class_index(key: str, K: int) -> int:
    if not (key.isdecimal() and len(key) < 11 and int(key) < K):
        raise InputError(f"the keys of counts are class indices, not {brief(key)}")
    return int(key)


def read_claims(
    nodes: Sequence[Json], criterion: Criterion, weights: Ints | Floats | None
) -> Claims:
    def numbers(key: str) -> Stated[np.float64]:
        places, values = stated(nodes, key)
        return Stated(places, as_floats(values))

    claims = Claims(count=numbers("count"), weights=weights, n_rows=numbers("n_rows"))
    if not criterion.needs_labels:
        return replace(claims, density=numbers("density"))
    claims = replace(claims, impurity=numbers("impurity"))
    if not criterion.has_classes:
        return replace(claims, value=numbers("prediction"))
    places, values = stated(nodes, "counts")
    counts = Stated(
        places, np.array([len(v) if isinstance(v, list | tuple) else -1 for v in values])
    )
    places, values = stated(nodes, "prediction")
    labels = (v if isinstance(v, Label) else brief(v) for v in values)
    prediction = Stated(places, np.fromiter(labels, object, len(values)))
    places, values = stated(nodes, "probabilities")
    lists = sorted(zip(places, map(as_floats, values), strict=True), key=lambda pair: len(pair[1]))
    groups = (zip(*group, strict=True) for _, group in groupby(lists, lambda pair: len(pair[1])))
    probabilities = [Stated(np.array(own), np.array(rows)) for own, rows in groups]
    return replace(claims, counts=counts, prediction=prediction, probabilities=probabilities)


def stated_fits(claims: Claims, counts: Counts) -> Fits:
    values, deviations = np.full((2, len(counts.n_classes)), np.nan)
    values[claims.value.nodes] = claims.value.values
    deviations[claims.impurity.nodes] = claims.impurity.values
    return Fits(counts, values, deviations)


def read_drawn(nodes: Sequence[Json]) -> dict[int, Sequence[int]]:
    pairs = zip(*stated(nodes, "features"), strict=True)
    return {int(i): _wholes(f"node {i}: features", features, MAX_INDEX) for i, features in pairs}
