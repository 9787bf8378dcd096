"""Trees in Graphviz's DOT language."""

from collections.abc import Iterator

from ..flat import LEAF
from ..record import Record
from .outline import caption
from .text import Wording, title

# Inside a quoted label, Graphviz reads backslash escapes such as \N and entities such as &lt;.
ESCAPES = str.maketrans({"\\": "\\\\", '"': '\\"', "&": "&amp;"})


def to_graphviz(record: Record) -> str:
    """Every node, under its number. Each tree of a forest is a cluster."""
    lines = [f'label={_quote(title(record))}; labelloc="t"; ordering="out";', "node [shape=box];"]
    for t, tree in enumerate(record.trees):
        words = Wording(record, tree)
        if record.recipe.kind == "tree":
            lines += _statements(words, "n")
            continue
        name = f"tree {t}"
        if record.recipe.kind == "generative":
            name += f" ({words.class_name(t // record.recipe.plan.n_trees)})"
        inside = [f"label={_quote(name)};", *_statements(words, f"t{t}n")]
        lines += [f"subgraph cluster_{t} {{", *(f"  {line}" for line in inside), "}"]
    return "digraph tree {\n" + "".join(f"  {line}\n" for line in lines) + "}\n"


def _statements(words: Wording, prefix: str) -> Iterator[str]:
    shape = words.shape
    for node, feature in enumerate(shape.feature.tolist()):
        style = ", style=rounded" * (feature == LEAF)
        yield f"{prefix}{node} [label={_quote(*caption(words, node))}{style}];"
    for edge, (node, child) in enumerate(zip(shape.owner, shape.child, strict=True)):
        yield f"{prefix}{node} -> {prefix}{child} [label={_quote(words.condition(edge))}];"


def _quote(*lines: str) -> str:
    return '"' + "\\n".join(line.translate(ESCAPES) for line in lines) + '"'
