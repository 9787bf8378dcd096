"""From a root Node to a Model: ours, or any object with `left`, `right`, `feature`, `threshold`."""

from collections import defaultdict
from collections.abc import Iterator, Sequence
from dataclasses import replace

from ...model.dataset import Categories, Schema
from ...model.errors import InputError, brief
from ...model.model import Model
from ...spec.node import Node
from ...spec.options import Options
from ...spec.splits import ByValue, OneOf
from ..node_reader import read_nodes
from ..options import read_box
from .contents import NodeContents, attribute, known_as, native

SPLIT = {"feature", "threshold", "left", "right", "missing_left"}
READ = SPLIT | {"data", "labels", "weights", "box", "response"}
READ_OF_OURS = READ | {"middle", "values", "sides", "feature_indices"}


def is_root(subject: object) -> bool:
    """A root that is a leaf may have none of the four attributes. A table may have them all."""
    if hasattr(subject, "__array__") or hasattr(subject, "columns") or isinstance(subject, type):
        return False
    signs = ("left", "right"), ("response",), ("data", "labels"), ("data", "box")
    has_signs = any(all(hasattr(subject, name) for name in names) for names in signs)
    return has_signs or type(subject).__name__.endswith("Node")


def read_root(root: object, options: Options, schema: Schema, *, weighted: bool = False) -> Model:
    """The tree under `root`, numbered level by level. `schema` is that of its training set.

    If the training rows are `weighted`, a node's counts are read only if it has `weights`.
    """
    criterion = options.criterion
    nodes, children = level_order(root)
    contents = NodeContents(nodes, schema, weighted)
    values, categories = _nominal_values(nodes, schema.categories)
    stated = [
        {
            "children": children[i],
            "feature": _feature(node, schema),
            "threshold": native(attribute(node, "threshold")),
            "missing": "left" if attribute(node, "missing_left") else None,
            "values": values.get(i),
            "features": _drawn(node, options, schema),
            **contents.counts(i),
            **({} if children[i] else contents.response(i, criterion)),
        }
        for i, node in enumerate(nodes)
    ]
    box = options.box
    if not criterion.needs_labels and attribute(root, "box") is not None:
        box = read_box(attribute(root, "box"))
        if schema.n_features not in (None, len(box[0])):
            raise InputError(
                f"the root's box has {len(box[0])} features, but there are {schema.n_features}"
            )
    return Model(
        replace(options, nominal=tuple(sorted(categories))),
        (read_nodes(stated, criterion, categories, box),),
        replace(schema, categories=categories),
        unchecked=tuple(_unchecked(nodes, children, criterion.needs_labels)),
    )


def level_order(root: object) -> tuple[list[object], list[list[int]]]:
    """The nodes, and the numbers of each one's children."""
    is_linked = any(isinstance(value, type(root)) for value in _attributes(root).values())
    if is_linked and not hasattr(root, "left") and not hasattr(root, "right"):
        raise InputError("the root's children must be called left and right")
    nodes = [root]
    numbers = {id(root): 0}
    children: list[list[int]] = []
    for i, node in enumerate(nodes):
        children.append([])
        for child in _children(node, i):
            if id(child) in numbers:
                raise InputError(
                    f"node {i} has node {numbers[id(child)]} as a child, but that is already in "
                    "the tree: a shared child or a cycle"
                )
            numbers[id(child)] = len(nodes)
            children[i].append(len(nodes))
            nodes.append(child)
    return nodes, children


def _children(node: object, i: int) -> Sequence[object]:
    """Those of node number i. It is a leaf if it has no feature, whatever it links to."""
    left = attribute(node, "left")
    right = attribute(node, "right")
    if attribute(node, "feature") is None or (left is None and right is None):
        return ()
    for side, child in ("left", left), ("right", right):
        if child is None or isinstance(native(child), int | float | str | list | dict):
            raise InputError(f"node {i}: its {side} child must be a node, not {brief(child)}")
    return node.children if isinstance(node, Node) else (left, right)


def _feature(node: object, schema: Schema) -> object:
    """A tree that was grown on a data frame may know its features by name."""
    feature = native(attribute(node, "feature"))
    names = schema.feature_names or ()
    return names.index(feature) if feature in names else feature


def _nominal_tests(nodes: Sequence[object]) -> dict[int, ByValue | OneOf]:
    """By the node's number. Only our own nodes can have them."""
    return {
        i: node.test
        for i, node in enumerate(nodes)
        if isinstance(node, Node) and node.children and isinstance(node.test, ByValue | OneOf)
    }


def recorded_options(nodes: Sequence[object]) -> dict[str, object]:
    """Those that the tests of our own nodes give away."""
    tests = _nominal_tests(nodes).values()
    options: dict[str, object] = {}
    if tests:
        options["nominal"] = sorted({test.feature for test in tests})
    if any(isinstance(test, OneOf) for test in tests):
        options["nominal_splits"] = "subset"
    if any(isinstance(node, Node) and node.missing_left is not None for node in nodes):
        options["missing"] = True
    return options


def _nominal_values(
    nodes: Sequence[object], known: Categories
) -> tuple[dict[int, Sequence[object]], Categories]:
    """The `values` of each nominal split, as a file has them, and those of each nominal feature.

    A value that the training set lacks is added to its feature's, for the judge to object to.
    """
    groups: dict[int, dict[int, list[tuple[float, ...]]]] = defaultdict(dict)  # by feature, node
    for i, test in _nominal_tests(nodes).items():
        sides = [test.left, test.right] if isinstance(test, OneOf) else [test.values]
        groups[test.feature][i] = sides
    values: dict[int, Sequence[object]] = {}
    categories = dict(known)
    for j, splits in groups.items():
        used = [value for sides in splits.values() for side in sides for value in side]
        names = known_as(used, known.get(j, ()))
        for i, sides in splits.items():
            named = [[names.get(value, value) for value in side] for side in sides]
            values[i] = named if len(named) == 2 else named[0]
        strangers = (value for value in used if value not in names)
        categories[j] = tuple(dict.fromkeys([*names.values(), *strangers]))
    return values, categories


def _drawn(node: object, options: Options, schema: Schema) -> Sequence[int] | None:
    """The features that competed at one of our nodes, unless that is all, as it should be."""
    if not isinstance(node, Node) or not node.feature_indices:
        return None
    D = schema.n_features or node.data.shape[1]
    as_due = options.max_features == "all" and len(node.feature_indices) == D
    return None if as_due else node.feature_indices


def _attributes(node: object) -> dict[str, object]:
    """The public ones that hold something."""
    names = [*getattr(node, "__dict__", ()), *getattr(node, "__slots__", ())]
    public = {name: attribute(node, name) for name in names if not name.startswith("_")}
    return {name: value for name, value in public.items() if value is not None}


def _unchecked(nodes: list[object], children: list[list[int]], labelled: bool) -> Iterator[str]:
    """What the nodes hold that a pass does not cover."""

    def any_has(name: str, among: Sequence[object]) -> bool:
        return any(attribute(node, name) is not None for node in among)

    splits = [node for node, own in zip(nodes, children, strict=True) if own]
    leaves = [node for node, own in zip(nodes, children, strict=True) if not own]
    if any_has("data", nodes[1:]):
        yield "which rows each node holds in its data"
    if any_has("box", nodes if labelled else nodes[1:]):
        yield "the nodes' boxes" if labelled else "the boxes below the root"
    if any_has("response", splits):
        yield "the responses of nodes that are not leaves"
    if any_has("left", leaves) or any_has("right", leaves):
        yield "the children of nodes that have no feature, and so count as leaves"
    names = {name for node in nodes for name in _attributes(node)}
    if unread := names - (READ_OF_OURS if isinstance(nodes[0], Node) else READ):
        yield f"the nodes' attributes {brief(sorted(unread))}"
