"""Trees as text, under their column and class names."""

from collections.abc import Iterator, Sequence
from functools import cached_property, lru_cache

import numpy as np

from ..fast.answers import leaf_densities
from ..model.model import Model
from ..model.tree import Tree
from ..model.wording import conditions, count_of, path, plain
from ..spec.criteria.impurity import ImpurityCriterion
from .numbers import rounded

MAX_INDENT = 24  # deeper nodes state their depth, so that the text grows with the nodes alone
MOST_CLASSES_SHOWN = 10


def class_name(model: Model, c: int) -> str:
    return plain(c if model.schema.classes is None else model.schema.classes[c])


@lru_cache(maxsize=1024)  # most nodes of a large tree are small, and their counts recur
def _impurity(criterion: ImpurityCriterion, counts: tuple[int, ...]) -> str:
    return f"{criterion.name} {rounded(criterion.impurity(counts))}"


class Wording:
    """The words for the nodes of one tree of a model."""

    def __init__(self, model: Model, tree: Tree) -> None:
        self.model, self.tree, self.shape = model, tree, tree.shape

    def condition(self, node: int) -> str:
        """What a row must satisfy to go there from its parent."""
        return path(self.model, self.shape, node, 1)[-1] if node else "all rows"

    def contents(self, node: int) -> str:
        """The rows of a node, if the tree states them."""
        counts = self.tree.counts.of(node)
        if not self.model.options.criterion.needs_labels or len(counts) > MOST_CLASSES_SHOWN:
            return count_of(sum(counts.values()), "row") if counts else ""
        return ", ".join([f"{class_name(self.model, c)}: {count}" for c, count in counts.items()])

    def impurity(self, node: int) -> str:
        """That of a decision node, if the tree states its class counts."""
        criterion, counts = self.model.options.criterion, self.tree.counts.of(node)
        if not isinstance(criterion, ImpurityCriterion) or not counts:
            return ""
        return _impurity(criterion, tuple(sorted(counts.values())))

    def answer(self, leaf: int) -> str:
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
    name = f"{'Decision' if options.criterion.needs_labels else 'Density'} {options.ensemble.name}"
    name = "Generative classifier" if options.ensemble.by_class else name
    parts = [] if model.is_one_tree else [count_of(len(model.trees), "tree")]
    parts.append(_size(model.trees))
    if model.out_of_bag_accuracy is not None:
        parts.append(f"out-of-bag accuracy {model.out_of_bag_accuracy:.1%}")
    if options.needs_labels and model.schema.label_name is not None:
        name += f" for {plain(model.schema.label_name)}"
    return f"{name} ({options.criterion.name}): {', '.join(parts)}"


def member_name(model: Model, t: int) -> str:
    ensemble = model.options.ensemble
    return (
        f"tree {t} ({class_name(model, t // ensemble.n_trees)})"
        if ensemble.by_class
        else f"tree {t}"
    )


def _size(trees: Sequence[Tree]) -> str:
    nodes = sum(len(tree.shape) for tree in trees)
    leaves = sum(int(tree.shape.is_leaf.sum()) for tree in trees)
    depth = max(tree.shape.depth for tree in trees)
    return f"{count_of(nodes, 'node')}, {count_of(leaves, 'leaf', 'leaves')}, depth {depth:,}"


def render(model: Model) -> str:
    """A tree node by node, or a forest tree by tree."""
    if model.is_one_tree:
        return "\n".join([title(model), *_lines(Wording(model, model.trees[0]))])
    lines = [f"{member_name(model, t)}: {_size([tree])}" for t, tree in enumerate(model.trees)]
    return "\n".join([title(model), *lines])


def _lines(words: Wording) -> Iterator[str]:
    first, child = words.shape.first.tolist(), words.shape.child.tolist()
    stack = [(0, 0, "all rows")]
    while stack:
        node, depth, condition = stack.pop()
        children = child[first[node] : first[node + 1]]
        indent = "|  " * min(depth, MAX_INDENT) + (f"(depth {depth}) " * (depth > MAX_INDENT))
        answer = "" if children else f" -> {words.answer(node)}"
        contents = words.contents(node)
        yield f"{indent}#{node} {condition}{answer}" + (f"  [{contents}]" if contents else "")
        if children:
            branches = zip(children, conditions(words.model, words.shape, node), strict=True)
            stack += [(number, depth + 1, text) for number, text in branches][::-1]
