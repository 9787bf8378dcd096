"""Checking what a file says about its nodes: counts, predictions, probabilities, densities."""

from collections import Counter
from collections.abc import Iterator, Mapping, Sequence
from typing import Any

import numpy as np

from ..errors import InputError, brief
from ..fast.answers import Densities
from ..flat import Counts, FlatTree
from ..inputs.features import translate
from ..inputs.recipe import as_float
from ..record import Record
from ..spec.node import Floats, Mask
from .examine import by_convention
from .findings import Ruling
from .rounding import BINARY32, BINARY64, SMALLEST, density_tolerance

STRUCTURE = {"feature", "threshold", "values", "children", "features"}
DECISION_KEYS = {"count", "counts", "prediction", "probabilities"}
DENSITY_KEYS = {"count", "density"}

Rulings = Iterator[tuple[int, Ruling]]  # by node


def wrong(rule: str, kind: str, stated: Any, true: Any) -> Ruling:
    return Ruling(
        "wrong value", rule, kind, f"it states {brief(stated)}; the rows give {brief(true)}"
    )


def are_close(stated: Any, true: Sequence[float], tolerance: float) -> bool:
    """Does a list of probabilities agree with the true ones [rounding.value]?"""
    if not isinstance(stated, list | tuple) or len(stated) != len(true):
        return False
    return stated == true or all(
        abs(as_float(p) - q) <= tolerance for p, q in zip(stated, true, strict=True)
    )


def is_density(stated: Any, true: float, tolerance: float) -> bool:
    """Does a density agree with the true one, within a relative tolerance [rounding.value]?"""
    if true == np.inf:  # which JSON can only spell as text
        return stated == "Infinity" or as_float(stated) == np.inf
    return abs(as_float(stated) - true) <= tolerance * true + 2 * SMALLEST[BINARY64]


class Statements:
    """The statements of one tree, beside the truth about it."""

    def __init__(self, record: Record, tree: FlatTree, truth: FlatTree) -> None:
        assert record.stated is not None and tree.stated is not None
        self.record, self.tree, self.truth = record, tree, truth
        self.nodes: Sequence[Mapping[str, Any]] = tree.stated["nodes"]
        self.keys = Counter(key for node in self.nodes for key in node)
        self.u = BINARY32 if record.conventions.float32_scores else BINARY64
        self.classes = record.classes or ()
        # The sorted class at each place in the file's lists.
        self.order = translate(record.stated.get("classes") or self.classes, self.classes)

    def _stated(self, key: str) -> Iterator[tuple[int, Any]]:
        """What the nodes that rows reach say under this key."""
        reached = self.truth.counts.total.tolist()
        for i, node in enumerate(self.nodes if self.keys[key] else ()):
            if reached[i] and node.get(key) is not None:
                yield i, node[key]

    def check(self) -> Rulings:
        totals = self.truth.counts.total.tolist()
        for i, stated in self._stated("count"):
            if as_float(stated) != totals[i]:
                yield i, wrong("leaf.counts", "wrong counts", stated, totals[i])
        if self.truth.box is None:
            yield from self._counts()
            yield from self._predictions()
            yield from self._probabilities()
        else:
            yield from self._box()
            yield from self._densities()

    def _counts(self) -> Rulings:
        K, stated, true = len(self.classes), self.tree.counts, self.truth.counts
        listed = np.zeros(len(self.nodes), bool)
        for i, counts in self._stated("counts"):
            listed[i] = True
            if isinstance(counts, list | tuple) and len(counts) != K:
                raise InputError(
                    f"node {i} has {len(counts)} counts, but the data has {K} classes; "
                    "name the tree's classes under the key classes"
                )
        if stated.label.max(initial=0) >= K:
            raise InputError(f"counts name class {stated.label.max()}; the data has {K} classes")
        for i in (listed & _differ(stated, self.order, true)).nonzero()[0].tolist():
            counts = true.dense(np.array([i]), K)[0, self.order].tolist()
            ruling = wrong("leaf.counts", "wrong counts", self.nodes[i]["counts"], counts)
            yield i, ruling

    def _predictions(self) -> Rulings:
        majority = self.truth.counts.majority.tolist()
        for i, stated in self._stated("prediction"):
            true = self.classes[majority[i]]
            if not isinstance(stated, np.ndarray) and stated == true:
                continue
            counts = self.truth.counts.of(i)
            tied = [self.classes[c] for c, k in counts.items() if k == counts[majority[i]]]
            if stated in tied and self.record.conventions.any_tied_vote:
                yield i, by_convention("any_tied_vote", "leaf.vote")
            else:
                kind = "tied vote not given to the first" if stated in tied else "wrong prediction"
                yield i, wrong("leaf.vote", kind, stated, true)

    def _probabilities(self) -> Rulings:
        order = self.order.tolist()
        for i, stated in self._stated("probabilities"):
            counts = self.truth.counts.of(i)
            total = sum(counts.values())
            true = [counts.get(c, 0) / total for c in order]
            if not are_close(stated, true, 8 * float(self.u)):
                yield i, wrong("leaf.probabilities", "wrong probabilities", stated, true)

    def _box(self) -> Rulings:
        stated, true = self.tree.box, self.truth.box
        assert true is not None
        if stated is not None and not np.array_equal(stated, true):
            corners = [[corner.tolist() for corner in box] for box in (stated, true)]
            yield 0, wrong("box.root", "wrong root box", *corners)

    def _densities(self) -> Rulings:
        if not self.keys["density"]:
            return
        densities = Densities(self.truth)
        values = densities.value.tolist()
        tolerance: Floats = density_tolerance(self.truth.boxes, densities.N, self.u)
        for i, stated in self._stated("density"):
            if not self.truth.shape.fan[i] and not is_density(stated, values[i], tolerance[i]):
                yield i, wrong("leaf.density", "wrong density", stated, values[i])

    def unchecked(self) -> Iterator[str]:
        density = self.truth.box is not None
        wanted: dict[str, tuple[str, ...]]
        wanted = {"counts": ("count", "counts"), "predictions": ("prediction", "probabilities")}
        if density:
            wanted = {"counts": ("count",), "densities": ("density",)}
        leaves = [node for node in self.nodes if not node.get("children")]
        for name, keys in wanted.items():
            silent = sum(all(leaf.get(key) is None for key in keys) for leaf in leaves)
            if silent:
                where = "the leaves" if silent == len(leaves) else "some leaves"
                yield f"the {name} of {where}, which state none"
        if density and self.keys["density"] > sum("density" in leaf for leaf in leaves):
            yield "the densities of nodes that are not leaves"
        for key in self.keys.keys() - STRUCTURE - (DENSITY_KEYS if density else DECISION_KEYS):
            yield f"the unknown node key {brief(key)}"


def _differ(stated: Counts, order: Any, true: Counts) -> Mask:
    """Per node: are the stated counts, whose classes are in `order`, not the true ones?"""
    n_nodes = len(true.n_classes)
    node = np.concatenate([np.arange(n_nodes).repeat(c.n_classes) for c in (stated, true)])
    label, count = np.append(order[stated.label], true.label), np.append(stated.count, -true.count)
    return Counts.tally(node, label, count, n_nodes, len(order)).n_classes > 0
