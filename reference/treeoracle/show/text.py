"""Trees as text, under their column and class names."""

from collections.abc import Iterator, Sequence
from typing import Any

from ..fast.answers import Densities
from ..flat import LEAF, FlatTree
from ..record import Record

MAX_INDENT = 24  # deeper nodes state their depth, so that the text grows with the nodes alone
MOST_CLASSES_SHOWN = 10


def plain(value: Any) -> str:
    """A user's name or label, with line breaks and terminal codes made harmless."""
    text = str(value)
    return text if text.isprintable() and text else repr(text)


def count_of(n: int, noun: str, plural: str | None = None) -> str:
    return f"{n:,} {noun if n == 1 else plural or noun + 's'}"


def feature_name(names: Sequence[str] | None, j: int) -> str:
    return f"x{j}" if names is None else plain(names[j])


class Wording:
    """The words for the edges and nodes of one tree of a record."""

    def __init__(self, record: Record, tree: FlatTree) -> None:
        self.record, self.tree, self.shape = record, tree, tree.shape
        self._densities: list[float] | None = None

    def condition(self, edge: int) -> str:
        """What a row must satisfy to take this edge."""
        node = self.shape.owner.item(edge)
        j = self.shape.feature.item(node)
        name = feature_name(self.record.feature_names, j)
        if j in self.record.categories:
            return f"{name} = {plain(self.record.categories[j][self.shape.value[edge]])}"
        signs = ("<", ">=") if self.record.conventions.less_than else ("<=", ">")
        return f"{name} {signs[self.shape.branch.item(edge)]} {self.shape.threshold.item(node)!r}"

    def class_name(self, c: int) -> str:
        return plain(c if self.record.classes is None else self.record.classes[c])

    def contents(self, node: int) -> str:
        """The rows of a node, if the tree states them."""
        counts = self.tree.counts.of(node)
        if self.record.recipe.options.is_density or len(counts) > MOST_CLASSES_SHOWN:
            return count_of(sum(counts.values()), "row") if counts else ""
        return ", ".join([f"{self.class_name(c)}: {count}" for c, count in counts.items()])

    def answer(self, leaf: int) -> str:
        stated = {} if self.tree.stated is None else self.tree.stated["nodes"][leaf]
        if stated.get("prediction") is not None:
            return plain(stated["prediction"])
        if isinstance(stated.get("density"), float):
            return f"density {stated['density']:.6g}"
        if not self.record.recipe.options.is_density and self.tree.counts.n_classes[leaf]:
            return self.class_name(self.tree.counts.majority.item(leaf))
        if self.tree.stated is not None or self.tree.box is None:
            return "leaf"
        self._densities = self._densities or Densities(self.tree).value.tolist()
        return f"density {self._densities[leaf]:.6g}"


def title(record: Record) -> str:
    recipe = record.recipe
    family = "Density" if recipe.options.is_density else "Decision"
    name = "Generative classifier" if recipe.kind == "generative" else f"{family} {recipe.kind}"
    parts = [] if recipe.kind == "tree" else [count_of(len(record.trees), "tree")]
    parts.append(_size(record.trees))
    if record.out_of_bag_accuracy is not None:
        parts.append(f"out-of-bag accuracy {record.out_of_bag_accuracy:.1%}")
    if recipe.needs_labels and record.label_name is not None:
        name += f" for {plain(record.label_name)}"
    return f"{name} ({recipe.options.criterion}): {', '.join(parts)}"


def _size(trees: Sequence[FlatTree]) -> str:
    nodes = sum(len(tree.shape) for tree in trees)
    leaves = sum(int((tree.shape.feature == LEAF).sum()) for tree in trees)
    depth = max(tree.shape.depth for tree in trees)
    return f"{count_of(nodes, 'node')}, {count_of(leaves, 'leaf', 'leaves')}, depth {depth:,}"


def render(record: Record) -> str:
    """A tree node by node, or a forest tree by tree."""
    if record.recipe.kind == "tree":
        return "\n".join([title(record), *_lines(Wording(record, record.trees[0]))])
    lines = [title(record)]
    for t, tree in enumerate(record.trees):
        owner = ""
        if record.recipe.kind == "generative":
            owner = f" ({Wording(record, tree).class_name(t // record.recipe.plan.n_trees)})"
        lines.append(f"tree {t}{owner}: {_size([tree])}")
    return "\n".join(lines)


def _lines(words: Wording) -> Iterator[str]:
    first, child = words.shape.first.tolist(), words.shape.child.tolist()
    stack = [(0, 0, "all rows")]
    while stack:
        node, depth, condition = stack.pop()
        edges = range(first[node], first[node + 1])
        indent = "|  " * min(depth, MAX_INDENT) + (f"(depth {depth}) " * (depth > MAX_INDENT))
        answer = "" if edges else f" -> {words.answer(node)}"
        contents = words.contents(node)
        yield f"{indent}#{node} {condition}{answer}" + (f"  [{contents}]" if contents else "")
        for edge in reversed(edges):
            stack.append((child[edge], depth + 1, words.condition(edge)))
