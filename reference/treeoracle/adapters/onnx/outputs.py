"""What the leaves of an ONNX ensemble say, as the values of a tree, a forest or a booster."""

from dataclasses import dataclass

import numpy as np

from ...exact.arrays import Floats, Ints
from ...model.errors import InputError
from ..export import refuse
from .graph import Graph
from .nodes import AGGREGATES, LEAF, TRANSFORMS, Nodes, class_labels, named
from .shapes import Splits

LOSSES = {"LOGISTIC": "logistic", "SOFTMAX": "softmax"}
Leaves = list[tuple[int, Floats]]  # a tree's number in the file, and its nodes' values


@dataclass(frozen=True)
class Outputs:
    values: Floats  # (nodes, scores), such that the trees' are to be added up
    base: Floats  # per score
    loss: str | None  # that its post-transform implies
    has_classes: bool

    @property
    def n_scores(self) -> int:
        return len(self.base)


def read_outputs(graph: Graph, nodes: Nodes) -> Outputs:
    aggregate = named(graph, "aggregate_function", AGGREGATES, "SUM")
    transform, T = named(graph, "post_transform", TRANSFORMS, "NONE"), len(nodes.roots)
    refuse(
        {
            f"the aggregate {aggregate}": aggregate in ("MIN", "MAX") and T > 1,
            f"the post-transform {transform}": transform not in ("NONE", *LOSSES),
        }
    )
    values = nodes.values / (T if aggregate == "AVERAGE" else 1)
    base = np.asarray(graph.attributes.get("base_values", ()), np.float64)
    labels = class_labels(graph)
    if len(labels or ()) == 2 and nodes.is_scored.any(axis=0).sum() == 1:
        # Whichever class its weights name, they are those of the second.
        refuse({"two classes with one score, but two base values": len(set(base)) > 1})
        values, base = values.sum(axis=1, keepdims=True), base[:1]
    K = values.shape[1]
    if len(base) not in (0, K):
        raise InputError(f"the ensemble has {len(base)} base values for {K} scores")
    refuse({f"{transform} on {K} scores": transform == ("LOGISTIC" if K > 1 else "SOFTMAX")})
    has_classes = labels is not None or K > 1 or transform != "NONE"
    return Outputs(values, base if len(base) else np.zeros(K), LOSSES.get(transform), has_classes)


def of_booster(outputs: Outputs, splits: Splits) -> Leaves:
    """Each tree adds to one score, and the scores take turns."""
    K, leaves = outputs.n_scores, []
    for t, own in enumerate(splits.trees):
        others = np.delete(outputs.values[own], t % K, axis=1)
        reason = f"a booster whose trees do not take its {K} scores in turn, as at tree {t}"
        refuse({reason: others.any() or len(splits.trees) % K})
        leaves.append((t, outputs.values[own, t % K]))
    return leaves


def n_copies(outputs: Outputs, splits: Splits) -> int:
    """A leaf of the newer operator has one weight, so a tree is listed once for each class."""
    nodes, K = splits.nodes, outputs.n_scores
    if K == 1 or len(splits.trees) % K or nodes.is_scored.sum(axis=1).max() > 1:
        return 1

    def layout(own: Ints) -> bytes:
        tests = nodes.mode, nodes.feature, nodes.threshold, nodes.missing_true
        order = np.sort(own).searchsorted(nodes.children[own[nodes.mode[own] != LEAF]])
        return b"".join([order.tobytes(), *(column[own].tobytes() for column in tests)])

    layouts = [layout(own) for own in splits.trees]
    return K if all(own == layouts[t - t % K] for t, own in enumerate(layouts)) else 1


def of_forest(outputs: Outputs, splits: Splits, has_classes: bool) -> Leaves:
    """Its answer is the mean of its trees', so each has so many times what it adds."""
    copies, leaves = n_copies(outputs, splits), []
    for t in range(0, len(splits.trees), copies):
        added = np.sum([outputs.values[own] for own in splits.trees[t : t + copies]], axis=0)
        values = added * (len(splits.trees) // copies) + outputs.base
        if outputs.n_scores == 1:
            values = np.column_stack([1 - values, values]) if has_classes else values[:, 0]
        leaves.append((t, values))
    return leaves
