"""The nodes of an ONNX tree ensemble, in one form for its three operators."""

from dataclasses import dataclass, replace

import numpy as np

from ...exact.arrays import Floats, Ints, Mask
from ...formats.limits import check_table_size
from ...model.dataset import translate
from ...model.errors import InputError, brief
from ..export import Foreign
from .graph import Graph

# The newer operator gives each of these by its place.
MODES = (*(f"BRANCH_{m}" for m in ("LEQ", "LT", "GTE", "GT", "EQ", "NEQ", "MEMBER")), "LEAF")
LEQ, LT, GTE, GT, EQ, NEQ, MEMBER, LEAF = range(len(MODES))
AGGREGATES = ("AVERAGE", "SUM", "MIN", "MAX")
TRANSFORMS = ("NONE", "SOFTMAX", "LOGISTIC", "SOFTMAX_ZERO", "PROBIT")


@dataclass(frozen=True)
class Nodes:
    """Those of all trees."""

    roots: Ints
    ids: Ints  # by which the nodes of a tree are put in order
    mode: Ints
    feature: Ints
    threshold: Floats
    children: Ints  # (nodes, 2): where the test holds, and where it does not
    missing_true: Mask
    members: dict[int, list[float]]  # for each test of equality or membership
    values: Floats  # (nodes, scores)
    is_scored: Mask  # likewise: has the leaf an entry for this score?


def named(graph: Graph, key: str, names: tuple[str, ...], default: str) -> str:
    """An attribute that is a word or, in the newer operator, its place among these."""
    value = graph.attributes.get(key, default.encode())
    name = (
        value.decode(errors="replace")
        if isinstance(value, bytes)
        else dict(enumerate(names)).get(value)
    )
    if name is None or name not in names:
        raise InputError(f"{key} is {brief(value)}, and not one of {', '.join(names)}")
    return name


def class_labels(graph: Graph) -> tuple[int | str, ...] | None:
    words = [
        word.decode(errors="replace") for word in graph.attributes.get("classlabels_strings", ())
    ]
    return tuple(words or graph.attributes.get("classlabels_int64s", ())) or None


def read_nodes(graph: Graph) -> Nodes:
    nodes = _of_newer(graph) if graph.operator == "TreeEnsemble" else _of_older(graph)
    is_split = nodes.mode != LEAF
    for what, is_bad in [
        ("an unknown mode", (nodes.mode < 0) | (nodes.mode > LEAF)),
        ("a child that is missing", is_split & (nodes.children < 0).any(axis=1)),
        ("a feature below 0", is_split & (nodes.feature < 0)),
        ("NaN for its threshold", np.isnan(nodes.threshold) & (nodes.mode < MEMBER)),
    ]:
        if is_bad.any():
            raise InputError(f"entry {is_bad.argmax()} of the ensemble's nodes has {what}")
    equal = np.isin(nodes.mode, (EQ, NEQ)).nonzero()[0].tolist()
    return _with_chains_joined(
        replace(nodes, members=nodes.members | {i: [nodes.threshold.item(i)] for i in equal})
    )


def _lists(graph: Graph, prefix: str, *keys: str) -> list[Foreign]:
    """Attributes that go together, entry by entry."""
    lists = [np.asarray(graph.attributes.get(prefix + key, ())) for key in keys]
    for key, own in zip(keys, lists, strict=True):
        if own.ndim != 1 or not 0 < len(own) == len(lists[0]):
            raise InputError(
                f"{prefix}{key} is missing, or has not one entry per {prefix}{keys[0]}"
            )
    return lists


def _missing_true(graph: Graph) -> Mask:
    if len(graph.attributes.get("nodes_missing_value_tracks_true", ())):
        return np.asarray(_lists(graph, "nodes_", "modes", "missing_value_tracks_true")[1] != 0)
    return np.zeros(len(graph.attributes["nodes_modes"]), bool)


def _scores(graph: Graph, n: int, at: Ints, targets: Ints, weights: Floats) -> tuple[Floats, Mask]:
    K = len(class_labels(graph) or ()) or graph.attributes.get("n_targets", 1)
    check_table_size("the ensemble's scores", n, K)
    if (at < 0).any() or (targets < 0).any() or (targets >= K).any():
        raise InputError("a leaf's weight is for a node, a class or a target that is missing")
    values, is_scored = np.zeros((n, K)), np.zeros((n, K), bool)
    np.add.at(values, (at, targets), weights.astype(np.float64))
    is_scored[at, targets] = True
    return values, is_scored


def _of_older(graph: Graph) -> Nodes:
    """A node is known by its tree and its id. Each tree's first is its root."""
    keys = "modes", "treeids", "nodeids", "featureids", "values", "truenodeids", "falsenodeids"
    modes, trees, ids, feature, threshold, *children = _lists(graph, "nodes_", *keys)
    known = list(zip(trees.tolist(), ids.tolist(), strict=True))
    if len(set(known)) < len(known):
        raise InputError("two nodes of one tree have the same id")

    def places(trees: Ints, ids: Ints) -> Ints:
        return translate(list(zip(trees.tolist(), ids.tolist(), strict=True)), known)

    prefix = "class_" if graph.operator == "TreeEnsembleClassifier" else "target_"
    leaf_trees, leaves, *scores = _lists(graph, prefix, "treeids", "nodeids", "ids", "weights")
    return Nodes(
        np.sort(np.unique(trees, return_index=True)[1]),
        ids,
        translate(modes.tolist(), [mode.encode() for mode in MODES]),
        feature,
        threshold.astype(np.float64),
        np.column_stack([places(trees, own) for own in children]),
        _missing_true(graph),
        {},
        *_scores(graph, len(ids), places(leaf_trees, leaves), *scores),
    )


def _of_newer(graph: Graph) -> Nodes:
    """Splits and leaves are listed apart. Here each branch to a leaf gets a node of its own."""
    keys = "modes", "featureids", "splits", "truenodeids", "falsenodeids", "trueleafs", "falseleafs"
    mode, feature, threshold, *branches = _lists(graph, "nodes_", *keys)
    targets, weights = _lists(graph, "leaf_", "targetids", "weights")
    (roots,), n = _lists(graph, "tree_", "roots"), len(mode)
    children, to_leaf = np.column_stack(branches[:2]), np.column_stack(branches[2:]) != 0
    leaves = children[to_leaf]
    for what, own, size in (
        ("leaf", leaves, len(weights)),
        ("node", [*roots, *children[~to_leaf]], n),
    ):
        if not all(0 <= i < size for i in own):
            raise InputError(f"a branch or a root is a {what} that is missing")
    is_lone = to_leaf.all(axis=1) & (children[:, 0] == children[:, 1])  # a tree of one leaf
    children[to_leaf] = at = n + np.arange(len(leaves))
    listed = np.asarray(graph.attributes.get("membership_values", ()), np.float64)
    sets = [own[~np.isnan(own)].tolist() for own in np.split(listed, np.isnan(listed).nonzero()[0])]
    if len(tests := (mode == MEMBER).nonzero()[0].tolist()) > len(sets):
        raise InputError("membership_values has too few sets")
    more = (0, len(leaves))
    return Nodes(
        np.where(is_lone[roots], children[roots, 0], roots),
        np.arange(n + len(leaves)),
        np.pad(mode.astype(np.int64), more, constant_values=LEAF),
        np.pad(feature, more),
        np.pad(threshold.astype(np.float64), more),
        np.pad(children, (more, (0, 0))),
        np.pad(_missing_true(graph), more),
        dict(zip(tests, sets, strict=False)),
        *_scores(graph, n + len(leaves), at, targets[leaves], weights[leaves]),
    )


def _with_chains_joined(nodes: Nodes) -> Nodes:
    """The older operators spell a set as tests of equality in a row, with one child if true."""
    children, missing_true = nodes.children.copy(), nodes.missing_true.copy()
    members, waiting = dict(nodes.members), set((nodes.mode == EQ).nonzero()[0].tolist())
    for i in sorted(waiting):
        waiting.discard(i)
        while (k := children.item(i, 1)) in waiting and (
            nodes.feature[k] == nodes.feature[i] and children[k, 0] == children[i, 0]
        ):
            waiting.remove(k)
            members[i], children[i, 1] = members[i] + members[k], children[k, 1]
            missing_true[i] |= missing_true[k]
    return replace(nodes, children=children, missing_true=missing_true, members=members)
