"""Trees in Graphviz's DOT language."""

from collections.abc import Iterator

from ..model.model import Model
from .outline import caption
from .text import Wording, member_name, title

# Inside a quoted label, Graphviz reads backslash escapes such as \N and entities such as &lt;.
ESCAPES = str.maketrans({"\\": "\\\\", '"': '\\"', "&": "&amp;"})


def to_graphviz(model: Model) -> str:
    """Every node, under its number. Each tree of a forest is a cluster."""
    lines = [f'label={_quote(title(model))}; labelloc="t"; ordering="out";', "node [shape=box];"]
    for t, tree in enumerate(model.trees):
        words = Wording(model, tree)
        if model.is_one_tree:
            lines += _statements(words, "n")
            continue
        inside = [f"label={_quote(member_name(model, t))};", *_statements(words, f"t{t}n")]
        lines += [f"subgraph cluster_{t} {{", *(f"  {line}" for line in inside), "}"]
    return "digraph tree {\n" + "".join(f"  {line}\n" for line in lines) + "}\n"


def _statements(words: Wording, prefix: str) -> Iterator[str]:
    shape = words.shape
    for node, is_leaf in enumerate(shape.is_leaf.tolist()):
        style = ", style=rounded" * is_leaf
        yield f"{prefix}{node} [label={_quote(*caption(words, node))}{style}];"
    for node, child in zip(shape.owner.tolist(), shape.child.tolist(), strict=True):
        yield f"{prefix}{node} -> {prefix}{child} [label={_quote(words.condition(child))}];"


def _quote(*lines: str) -> str:
    return '"' + "\\n".join(line.translate(ESCAPES) for line in lines) + '"'
