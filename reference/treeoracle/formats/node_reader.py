"""The `nodes` of a tree file, checked into flat arrays.

A broken structure is refused. A wrong number is let through, since it is for the judge to find.
"""

import math
from collections import defaultdict
from collections.abc import Mapping, Sequence
from dataclasses import replace
from fractions import Fraction

import numpy as np

from ..exact.arrays import Box, Floats, Ints
from ..model.claims import Claims, Stated
from ..model.counts import Counts
from ..model.dataset import MAX_WEIGHT, Categories, Label
from ..model.errors import InputError, brief
from ..model.fits import Fits
from ..model.shape import Shape
from ..model.traversal import generations, parent_edges
from ..model.tree import Tree
from ..spec.criteria import Criterion
from ..spec.splits import AtMost, ByValue, OneOf, Test
from .values import Json, amount, as_float, as_floats, whole

MAX_INDEX = 2**31
MOST_WEIGHT = 2**1100  # no sum of real weights comes near it


def read_nodes(
    nodes: Sequence[Json],
    criterion: Criterion,
    categories: Categories,
    box: Box | None,
    n_classes: int | None = None,
    sample: Ints | Floats | None = None,
) -> Tree:
    """The tree with all that its nodes state. `sample` is its stated bootstrap, per row."""
    shape = _shape(nodes, categories)
    if box is not None and len(box[0]) <= shape.feature.max():
        raise InputError(f"feature {shape.feature.max()} is used, but the box has {len(box[0])}")
    claims = replace(_claims(nodes, criterion), weights=sample)
    counts = _counts(nodes, criterion.has_classes, n_classes)
    drawn = {
        i: _wholes(f"node {i}: features", features)
        for i, features in _stated(nodes, "features").items()
    }
    if criterion.kind != "regression":
        return Tree(shape, counts, box, drawn, claims)
    values, deviations = np.full((2, len(nodes)), np.nan)
    values[claims.value.nodes] = claims.value.values
    deviations[claims.impurity.nodes] = claims.impurity.values
    return Tree(shape, counts, box, drawn, claims, Fits(counts, values, deviations))


def _stated(nodes: Sequence[Json], key: str) -> dict[int, object]:
    """What the nodes state under this key, by their numbers. Null means the same as absent."""
    return {i: node[key] for i, node in enumerate(nodes) if node.get(key) is not None}


def _wholes(name: str, values: object) -> Sequence[int]:
    """A list of indices. Plain ones skip `whole`, which would take much of a large file's time."""
    if not isinstance(values, list | tuple):
        raise InputError(f"{name} must be a list of whole numbers, not {brief(values)}")
    return [
        index
        if type(index) is int and 0 <= index <= MAX_INDEX
        else whole(name, index, 0, MAX_INDEX)
        for index in values
    ]


def _shape(nodes: Sequence[Json], categories: Categories) -> Shape:
    """The splits. A node without children is a leaf, whatever else it states."""
    ranks = {j: {value: r for r, value in enumerate(values)} for j, values in categories.items()}
    tests: list[Test | None] = [None] * len(nodes)
    child: list[int] = []
    for i, listed in _stated(nodes, "children").items():
        try:
            if children := _wholes("children", listed):
                tests[i] = _test(nodes[i], len(children), ranks)
        except InputError as error:
            raise InputError(f"node {i}: {error}") from None
        child += children
    shape = Shape.of(tests, child)
    check_is_tree(shape)
    return shape


def _test(node: Json, n_children: int, ranks: Mapping[int, Mapping[Label, int]]) -> Test:
    """An infinite threshold is let through: it makes a wrong tree, not an unreadable one."""
    j = whole("feature", node.get("feature"), 0, MAX_INDEX)
    if j in ranks:
        return _nominal_test(j, node.get("values"), n_children, ranks[j])
    if node.get("values") is not None:
        raise InputError(f"it has values, but feature {j} is not in options.nominal")
    if n_children != 2:
        raise InputError(f"a numeric split has 2 children, not {n_children}")
    threshold = as_float(node.get("threshold"))
    if math.isnan(threshold):
        raise InputError(f"threshold must be a number, not {brief(node.get('threshold'))}")
    side = node.get("missing")
    if side not in (None, "left", "right"):
        raise InputError(f"missing must be 'left' or 'right', not {brief(side)}")
    return AtMost(j, threshold, side == "left")


def _nominal_test(j: int, values: object, n_children: int, rank: Mapping[Label, int]) -> Test:
    """`values` has a value for each child, or a list for each of two."""
    if not isinstance(values, list) or len(values) != n_children:
        raise InputError(f"feature {j} is nominal, so each child needs a value")
    if n_children == 2 and all(isinstance(side, list) for side in values):
        left, right = (sorted(rank[value] for value in side) for side in values)
        if len({*left, *right}) < len(left + right):
            raise InputError(f"values names a value twice: {brief(values)}")
        if not left + right:
            raise InputError("values names no value")
        return OneOf(j, tuple(left), tuple(right))
    if any(isinstance(value, list) for value in values) or len(set(values)) < n_children:
        raise InputError(
            "values must be one distinct value per child, or a list for each of two "
            f"children, not {brief(values)}"
        )
    return ByValue(j, tuple(rank[value] for value in values))


def check_is_tree(shape: Shape) -> None:
    """Every node but the root must be the child of one other, and be reached from the root."""
    child = shape.child
    parent = shape.owner
    if (child >= len(shape)).any():
        edge = np.argmax(child >= len(shape))
        raise InputError(
            f"node {parent[edge]}: child {child[edge]} is missing; "
            f"the nodes are numbered 0 to {len(shape) - 1}"
        )
    if (child == 0).any():
        raise InputError(
            f"node {parent[child.argmin()]} has the root as a child, which makes a cycle"
        )
    is_shared = np.bincount(child) > 1
    if is_shared.any():
        node = is_shared.argmax()
        first, second, *_ = parent[child == node]
        raise InputError(
            f"node {node} is a child twice, of node {first} and of node {second}: "
            "a shared child or a cycle"
        )
    if len(child) == len(shape) - 1 and (child > parent).all():
        return  # every node has a parent and comes after it, so a deep tree needs no walk
    reached = np.concatenate([nodes for nodes, _ in generations(shape)])
    if len(reached) < len(shape):
        node = np.setdiff1d(np.arange(len(shape)), reached)[0]
        cause = "it is no node's child" if parent_edges(shape)[node] < 0 else "a cycle or a stray"
        raise InputError(f"node {node} cannot be reached from the root: {cause}")


def _counts(nodes: Sequence[Json], has_classes: bool, n_classes: int | None) -> Counts:
    """The stated weight of each class, or of the node. One that states none has no entries."""
    owners: list[int] = []
    labels: list[int] = []
    weights: list[float] = []
    for i, stated in _stated(nodes, "counts" if has_classes else "count").items():
        listed = stated if has_classes else [stated]
        try:
            if isinstance(listed, dict):
                labels += [_class_index(str(key), n_classes or MAX_INDEX) for key in listed]
                counts = read_node_weights(list(listed.values()))
            else:
                counts = read_node_weights(listed)
                if has_classes and n_classes not in (None, len(counts)):
                    raise InputError(f"{len(counts)} counts for {n_classes} classes")
                labels += range(len(counts))
        except InputError as error:
            raise InputError(f"node {i}: {error}") from None
        owners += [i] * len(counts)
        weights += counts

    wholes, unit = _in_one_unit(weights)
    owner, label = np.array([owners, labels], np.int64)
    tally = Counts.tally(owner, label, wholes, len(nodes), max(labels, default=0) + 1)
    return replace(tally, unit=unit)


def _in_one_unit(weights: list[float]) -> tuple[Ints, int | Fraction]:
    """As whole numbers and their unit. The denominators are all powers of two."""
    if all(type(weight) is int and weight <= MAX_WEIGHT for weight in weights):
        return np.array(weights, np.int64), 1
    ratios = [weight.as_integer_ratio() for weight in weights]
    common = max(below for _, below in ratios)
    wholes = [above * (common // below) for above, below in ratios]
    return np.array(wholes, object), Fraction(1, common)


def read_node_weights(values: object) -> list[float]:
    """Whole ones come back as integers, which may be beyond binary64."""
    if not isinstance(values, list | tuple):
        raise InputError(f"counts must be a list of numbers, not {brief(values)}")
    return [k if type(k) is int and 0 <= k < MOST_WEIGHT else _weight(k) for k in values]


def _weight(value: object) -> float:
    """JSON does not tell 3.0 from 3."""
    weight = amount("counts", value)
    return int(weight) if weight.is_integer() else weight


def _class_index(key: str, n_classes: int) -> int:
    """A key of `counts`, where those are an object."""
    if not (key.isdecimal() and len(key) < 11 and int(key) < n_classes):
        raise InputError(f"the keys of counts are class indices, not {brief(key)}")
    return int(key)


def _claims(nodes: Sequence[Json], criterion: Criterion) -> Claims:
    """Those that have a meaning under this criterion. Whatever is no number stands as NaN."""

    def numbers(key: str) -> Stated[np.float64]:
        stated = _stated(nodes, key)
        return Stated(_places(stated), as_floats(list(stated.values())))

    claims = Claims(count=numbers("count"), n_rows=numbers("n_rows"))
    if not criterion.needs_labels:
        return replace(claims, density=numbers("density"))
    claims = replace(claims, impurity=numbers("impurity"))
    if not criterion.has_classes:
        return replace(claims, value=numbers("prediction"))

    counts = _stated(nodes, "counts")
    lengths = [len(own) if isinstance(own, list | tuple) else -1 for own in counts.values()]
    predictions = _stated(nodes, "prediction")
    labels = (own if isinstance(own, Label) else brief(own) for own in predictions.values())
    by_length: dict[int, dict[int, Floats]] = defaultdict(dict)
    for i, listed in _stated(nodes, "probabilities").items():
        shares = as_floats(listed)
        by_length[len(shares)][i] = shares
    return replace(
        claims,
        counts=Stated(_places(counts), np.array(lengths)),
        prediction=Stated(_places(predictions), np.fromiter(labels, object)),
        probabilities=[
            Stated(_places(group), np.array(list(group.values()))) for group in by_length.values()
        ],
    )


def _places(by_node: Mapping[int, object]) -> Ints:
    """The nodes' numbers, as an array."""
    return np.fromiter(by_node, np.int64)
