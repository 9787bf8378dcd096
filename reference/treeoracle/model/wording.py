"""The words for names, counts and splits, which findings, traces and pictures all use."""

from ..spec.splits import AtMost, Test
from .dataset import Schema
from .model import Model
from .shape import Shape


def plain(value: object) -> str:
    """A user's name or label, with line breaks and terminal codes made harmless."""
    text = str(value)
    return text if text.isprintable() and text else repr(text)


def count_of(n: int, noun: str, plural: str | None = None) -> str:
    return f"{n:,} {noun if n == 1 else plural or noun + 's'}"


def feature_name(schema: Schema, j: int) -> str:
    return f"x{j}" if schema.feature_names is None else plain(schema.feature_names[j])


def describe(test: Test, schema: Schema, branch: int | None = None, less_than: bool = False) -> str:
    """A split as a whole, or what a row must satisfy to take one branch of it."""
    name = feature_name(schema, test.feature)
    if isinstance(test, AtMost):
        signs = ("<", ">=") if less_than else ("<=", ">")
        return f"{name} {signs[branch or 0]} {test.threshold!r}"
    if branch is None:
        return f"{name}, by value"
    return f"{name} = {plain(schema.categories[test.feature][int(test.values[branch])])}"


def conditions(model: Model, shape: Shape, node: int) -> list[str]:
    """What a row must satisfy to go to each child of a node."""
    test, less_than = shape.test(node), model.conventions.less_than
    if test is None:
        return []
    return [describe(test, model.schema, i, less_than) for i in range(test.n_children)]


def path(model: Model, shape: Shape, node: int, most: int) -> list[str]:
    """The conditions from the root down to a node: the last `most`, after "..." if need be."""
    words = []
    for edge in shape.path(node, most + 1):
        test = shape.test(shape.owner.item(edge))
        assert test is not None
        branch, less_than = shape.branch.item(edge), model.conventions.less_than
        words.append(describe(test, model.schema, branch, less_than))
    return ["...", *words[1:]] if len(words) > most else words
