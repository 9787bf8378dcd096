"""Trees as text, under their column and class names."""

import math
from collections.abc import Iterator, Sequence
from fractions import Fraction
from functools import cached_property, lru_cache

import numpy as np

from ..model.dataset import Label
from ..model.densities import leaf_densities
from ..model.model import Model
from ..model.traversal import depth_of
from ..model.tree import Tree
from ..model.wording import conditions, count_of, path, plain
from ..spec.boosting.ensemble import Boosting
from ..spec.criteria import Criterion
from ..spec.criteria.absolute_error import AbsoluteError
from ..spec.criteria.impurity import ImpurityCriterion
from ..spec.criteria.poisson import Poisson
from ..spec.criteria.second_order import SecondOrder
from ..spec.splits import Summary
from .numbers import amount, digits_for, rounded

MAX_INDENT = 24  # deeper nodes state their depth, so that the text grows with the nodes alone
MOST_CLASSES_SHOWN = 10


def class_name(model: Model, c: int) -> str:
    return plain(c if model.schema.classes is None else model.schema.classes[c])


def category_name(value: Label) -> str:
    return "(missing)" if value is None else plain(value)


def all_of(conditions: Sequence[str]) -> str:
    """A path's conditions, with brackets where "and" meets "or"."""
    mixed = len(conditions) > 1
    return " and ".join(f"({c})" if mixed and c.endswith(" or missing") else c for c in conditions)


def value_name(criterion: Criterion) -> str:
    """What the nodes of a regression tree predict [leaf.value]."""
    if isinstance(criterion, SecondOrder):
        return "value"
    return "median" if isinstance(criterion, AbsoluteError) else "mean"


@lru_cache(maxsize=1024)  # most nodes of a large tree are small, and their counts recur
def _impurity(criterion: ImpurityCriterion, counts: Summary) -> str:
    return f"{criterion.name} {rounded(criterion.impurity(counts))}"


class Wording:
    """The words for the nodes of one tree of a model."""

    def __init__(self, model: Model, tree: Tree) -> None:
        self.model = model
        self.tree = tree
        self.shape = tree.shape

    def condition(self, node: int) -> str:
        """What a row must satisfy to go there from its parent."""
        return path(self.model, self.shape, node, 1)[-1] if node else "all rows"

    def contents(self, node: int) -> str:
        """The rows of a node, if the tree states them."""
        counts = self.tree.counts.of(node)
        if self.model.options.criterion.has_classes and len(counts) <= MOST_CLASSES_SHOWN:
            return ", ".join(
                [f"{class_name(self.model, c)}: {amount(k)}" for c, k in counts.items()]
            )
        if not counts:
            return ""
        weight = sum(counts.values())
        is_real = self.tree.counts.count.dtype == object
        size = f"weight {amount(weight)}" if is_real else count_of(int(weight), "row")
        if self.tree.fits is None or self.shape.is_leaf[node] or not (value := self._value(node)):
            return size
        return f"{size}, {value_name(self.model.options.criterion)} {value}"

    def impurity(self, node: int) -> str:
        """That of a decision or regression node, if the tree states enough."""
        criterion = self.model.options.criterion
        counts = self.tree.counts.of(node)
        if not isinstance(criterion, ImpurityCriterion) or not counts:
            return ""
        if (fits := self.tree.fits) is None:
            return _impurity(criterion, tuple(sorted(counts.values())))
        # Poisson's needs the targets themselves, which a tree does not keep. A booster has none.
        if isinstance(criterion, Poisson | SecondOrder) or np.isnan(fits.deviations[node]):
            return ""
        return f"{criterion.name} {rounded(Fraction(fits.of(node).deviation))}"

    def _value(self, node: int) -> str:
        """What a regression node predicts, if the tree states it."""
        assert self.tree.fits is not None
        value = self.tree.fits.values.item(node)
        return rounded(Fraction(value), self.digits) if math.isfinite(value) else ""

    @cached_property
    def digits(self) -> int:
        """Those that a regression tree's values are shown with."""
        assert self.tree.fits is not None
        return digits_for(self.tree.fits.values)

    def answer(self, leaf: int) -> str:
        if self.tree.fits is not None:
            return self._value(leaf) or "leaf"
        if leaf in self._values:
            value = self._values[leaf]
            return (
                plain(value)
                if self.model.options.criterion.needs_labels
                else f"density {value:.6g}"
            )
        counted = self.model.options.criterion.needs_labels and self.tree.counts.n_classes[leaf]
        return class_name(self.model, self.tree.counts.majority.item(leaf)) if counted else "leaf"

    @cached_property
    def _values(self) -> dict[int, object]:
        """The predictions or densities that the tree states, or the densities of a true one."""
        if (claims := self.tree.claims) is None:
            if self.tree.box is None or np.isinf(self.shape.threshold).any():  # in a wrong tree
                return {}
            return dict(enumerate(leaf_densities(self.tree).tolist()))
        stated = claims.prediction if len(claims.prediction.nodes) else claims.density
        return dict(zip(stated.nodes.tolist(), stated.values.tolist(), strict=True))


def title(model: Model) -> str:
    options = model.options
    name = f"{options.criterion.kind.capitalize()} {options.ensemble.name}"
    name = "Generative classifier" if options.ensemble.by_class else name
    measure = options.criterion.name
    if isinstance(options.ensemble, Boosting):
        name = "Booster"
        measure = f"{options.ensemble.loss.name} loss"
    parts = [] if model.is_one_tree else [count_of(len(model.trees), "tree")]
    parts.append(_size(model.trees))
    if model.out_of_bag_accuracy is not None:
        parts.append(f"out-of-bag accuracy {model.out_of_bag_accuracy:.1%}")
    if options.needs_labels and model.schema.label_name is not None:
        name += f" for {plain(model.schema.label_name)}"
    return f"{name} ({measure}): {', '.join(parts)}"


def member_name(model: Model, t: int) -> str:
    ensemble = model.options.ensemble
    K = len(model.initial_scores or ())
    if K > 1:
        return f"tree {t} (round {t // K}, {class_name(model, t % K)})"
    return (
        f"tree {t} ({class_name(model, t // ensemble.n_trees)})"
        if ensemble.by_class
        else f"tree {t}"
    )


def _size(trees: Sequence[Tree]) -> str:
    nodes = sum(len(tree.shape) for tree in trees)
    leaves = sum(int(tree.shape.is_leaf.sum()) for tree in trees)
    depth = max(depth_of(tree.shape) for tree in trees)
    return f"{count_of(nodes, 'node')}, {count_of(leaves, 'leaf', 'leaves')}, depth {depth:,}"


def render(model: Model) -> str:
    """A tree node by node, or a forest tree by tree."""
    if model.is_one_tree:
        return "\n".join([title(model), *_lines(Wording(model, model.trees[0]))])
    lines = [f"{member_name(model, t)}: {_size([tree])}" for t, tree in enumerate(model.trees)]
    return "\n".join([title(model), *lines])


def _lines(words: Wording) -> Iterator[str]:
    stack = [(0, 0, "all rows")]
    while stack:
        node, depth, condition = stack.pop()
        children = words.shape.children(node)
        indent = "|  " * min(depth, MAX_INDENT) + (f"(depth {depth}) " * (depth > MAX_INDENT))
        answer = "" if children else f" -> {words.answer(node)}"
        contents = words.contents(node)
        yield f"{indent}#{node} {condition}{answer}" + (f"  [{contents}]" if contents else "")
        branches = zip(children, conditions(words.model, words.shape, node), strict=True)
        stack += [(number, depth + 1, text) for number, text in branches][::-1]
