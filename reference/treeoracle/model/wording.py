"""The words for names, counts and splits, which findings, traces and pictures all use."""

from ..spec.splits import PRESENT, AtMost, ByValue, Test
from .dataset import Schema
from .model import Model
from .shape import Shape
from .traversal import path_to


def plain(value: object) -> str:
    """A user's name or label, with line breaks and terminal codes made harmless."""
    text = str(value)
    return text if text.isprintable() and text else repr(text)


def count_of(n: int, noun: str, plural: str | None = None) -> str:
    return f"{n:,} {noun if n == 1 else plural or noun + 's'}"


def feature_name(schema: Schema, j: int) -> str:
    return f"x{j}" if schema.feature_names is None else plain(schema.feature_names[j])


def describe(
    test: Test,
    schema: Schema,
    branch: int | None = None,
    less_than: bool = False,
    missing: bool = False,
) -> str:
    """A split as a whole, or what a row must satisfy to take one branch of it.

    With `missing`, a threshold also says which way a missing value goes.
    """
    name = feature_name(schema, test.feature)
    side = branch or 0
    if isinstance(test, AtMost):
        if missing and test.threshold == PRESENT and not test.missing_left:
            return f"{name} is {('present', 'missing')[side]}"
        signs = ("<", ">=") if less_than else ("<=", ">")
        takes_missing = missing and test.missing_left == (side == 0)
        return f"{name} {signs[side]} {test.threshold!r}" + " or missing" * takes_missing
    if isinstance(test, ByValue):
        if branch is None:
            return f"{name}, by value"
        value = schema.categories[test.feature][int(test.values[branch])]
        return f"{name} is missing" if value is None else f"{name} = {plain(value)}"
    values = [schema.categories[test.feature][int(v)] for v in (test.left, test.right)[side]]
    words = ["(missing)" if value is None else plain(value) for value in values]
    return f"{name} in {{{', '.join(words)}}}"


def conditions(model: Model, shape: Shape, node: int) -> list[str]:
    """What a row must satisfy to go to each child of a node."""
    test = shape.test(node)
    less_than = model.conventions.less_than
    if test is None:
        return []
    missing = model.options.missing
    return [describe(test, model.schema, i, less_than, missing) for i in range(test.n_children)]


def path(
    model: Model, shape: Shape, node: int, most: int, known: dict[int, str] | None = None
) -> list[str]:
    """The conditions from the root down to a node: the last `most`, after "..." if need be.

    `known` keeps the words for each edge, for a caller that asks about many nodes of one tree.
    """
    edges = path_to(shape, node, most + 1)
    known = {} if known is None else known
    for edge in edges:
        if edge not in known:
            test = shape.test(shape.owner.item(edge))
            assert test is not None
            branch = shape.branch.item(edge)
            less_than = model.conventions.less_than
            known[edge] = describe(test, model.schema, branch, less_than, model.options.missing)
    words = [known[edge] for edge in edges]
    return ["...", *words[1:]] if len(words) > most else words
