"""The candidates of one step as a table, with the working that leads to each score."""

from collections.abc import Iterator
from dataclasses import replace
from fractions import Fraction

import numpy as np

from ..exact.rationals import Amount, exactly
from ..model.dataset import Schema
from ..model.wording import count_of, describe
from ..spec.boxes import volume
from ..spec.criteria import Criterion
from ..spec.criteria.impurity import ImpurityCriterion
from ..spec.criteria.loo import LeaveOneOut
from ..spec.criteria.poisson import Poisson
from ..spec.criteria.second_order import SecondOrder
from ..spec.node import Node
from ..spec.splits import PRESENT, AtMost, ByValue, Fit, OneOf, Split, Summary, Test, weight_of
from ..spec.subsets import MOST_VALUES
from .numbers import amount, digits_between, rounded, with_fraction
from .text import MOST_CLASSES_SHOWN, Wording, category_name, class_name, value_name
from .trace import Step

MOST_CHILDREN = 8  # of a nominal split
WIDEST = 28  # letters in the first column
WIDEST_CLASSES = 16  # and over the class counts

Table = list[list[str]]


def candidate_name(test: Test, node: Node, schema: Schema) -> str:
    """With the side of the missing values, where the node has some."""
    if isinstance(test, OneOf) and (rest := len(test.left) - MOST_VALUES) > 0:
        first = describe(replace(test, left=test.left[:MOST_VALUES]), schema)
        return f"{first.removesuffix('}')}, and {rest:,} more}}"
    if not isinstance(test, AtMost) or not np.isnan(node.data[:, test.feature]).any():
        return describe(test, schema)
    if test.threshold == PRESENT:
        return describe(test, schema, missing=True)
    return f"{describe(test, schema)}, missing {'left' if test.missing_left else 'right'}"


def candidate_table(step: Step, words: Wording) -> Iterator[str]:
    """The tree's own split is in it, even if it is no candidate or not among the best few."""
    criterion = words.model.options.criterion
    schema = words.model.schema
    splits = step.candidates
    if step.taken is not None and step.taken not in splits:
        splits += (step.taken,)
    if not splits:
        return
    if criterion.has_classes:
        terms = ["child", _classes(step, words), "n", criterion.name, "error"]
    elif isinstance(criterion, SecondOrder):
        terms = ["child", "value", "sum g", "sum h", "error"]
    elif criterion.needs_labels:
        impurity = "-mean ln(mean)" if isinstance(criterion, Poisson) else criterion.name
        terms = ["child", value_name(criterion), "n", impurity, "error"]
    else:
        terms = ["nl", "nr", "vl", "vr", "el", "er"]
    table = [["candidate", *terms, "score", ""]]
    digits = digits_between([split.score for split in splits])
    for split in splits:
        first, *rest = _working(split, step.node, words)
        name = candidate_name(split.test, step.node, schema)
        score = with_fraction(split.score, digits)
        table.append([name, *first, score, _mark(split, step)])
        table += [["", *row, "", ""] for row in rest]
    yield from _aligned(table)


def _aligned(table: Table) -> Iterator[str]:
    """A long first cell gets a line of its own, so that it does not push the numbers aside."""
    widths = [max(map(len, column)) for column in zip(*table, strict=True)]
    widths[0] = max(len(row[0]) for row in table if len(row[0]) <= WIDEST)
    for name, *cells in table:
        if len(name) > WIDEST:
            yield name
            name = ""
        yield "  ".join(map(str.ljust, [name, *cells], widths)).rstrip()


def _classes(step: Step, words: Wording) -> str:
    present = list(words.tree.counts.of(step.number))[:WIDEST_CLASSES]
    names = ", ".join(class_name(words.model, c) for c in present)
    return f"[{names}]" if len(names) <= WIDEST_CLASSES else "class counts"


def _summary(child: Summary, words: Wording) -> str:
    if isinstance(child, Fit):
        return with_fraction(Fraction(child.value), words.digits)
    if len(child) <= MOST_CLASSES_SHOWN:
        return f"[{', '.join(map(amount, child))}]"
    return count_of(sum(count > 0 for count in child), "class", "classes")


def _working(split: Split, node: Node, words: Wording) -> Table:
    """A row for each child of a split or, in a density tree, one for both."""
    criterion = words.model.options.criterion
    names = ["left", "right"]
    if not isinstance(criterion, ImpurityCriterion):
        return [[*map(amount, split.sizes), *map(rounded, (*split.volumes, *split.errors))]]
    if isinstance(split.test, ByValue):
        values = words.model.schema.categories[split.feature]
        names = [category_name(values[int(rank)]) for rank in split.test.values[:MOST_CHILDREN]]
    rows = []
    for i, (name, child) in enumerate(zip(names, split.children, strict=False)):
        terms = [amount(weight_of(child)), with_fraction(criterion.impurity(child))]
        if isinstance(criterion, SecondOrder):
            own = node.subset(split.test.branch(node.data[:, split.feature]) == i)
            sums = (exactly(own.row_weights) * exactly(x) for x in np.asarray(own.labels).T)
            terms = [rounded(Fraction(weighted.sum())) for weighted in sums]
        rows.append([name, _summary(child, words), *terms, rounded(split.errors[i])])
    if rest := len(split.children) - len(rows):
        rows.append([f"{rest:,} more", "", "", "", ""])
    return rows


def _mark(split: Split, step: Step) -> str:
    marks = []
    if step.best is not None and split.score == step.best.score:
        marks.append("best" if split is step.best else "tied")
    if split == step.taken:
        marks.append("taken")
    return f"<- {', '.join(marks)}" if marks else ""


def score_and_gain(step: Step, criterion: Criterion, N: Amount) -> Iterator[str]:
    """The best score beside that of the node left whole, and the gain that follows from them."""
    assert step.best is not None and step.gain is not None
    node = step.node
    n = step.node.weight()
    if isinstance(criterion, ImpurityCriterion):
        unsplit = criterion.error(criterion.summary(node)) * criterion.scale(n)
        unit = f"* {amount(1 / criterion.scale(n))} " * (criterion.scale(n) != 1) + f"/ {amount(N)}"
    else:
        assert isinstance(criterion, LeaveOneOut) and node.box is not None
        unsplit = criterion.error(n, Fraction(1), n, N)
        unit = f"/ {rounded(volume(node.box), 6)}"
    score = step.best.score
    digits = digits_between([score, unsplit])
    scores = with_fraction(score, digits), with_fraction(unsplit, digits)
    yield "score: {}, against {} without a split".format(*scores)
    less = f"+ {rounded(-score, digits)}" if score < 0 else f"- {rounded(score, digits)}"
    fall = f"{rounded(unsplit, digits)} {less}"
    is_per_row = not isinstance(criterion, SecondOrder)
    yield f"gain: {with_fraction(step.gain, 6)} = " + (f"({fall}) {unit}" if is_per_row else fall)
