"""The candidates of one step as a table, with the working that leads to each score."""

from collections.abc import Iterator, Sequence
from fractions import Fraction

from ..model.dataset import Schema
from ..model.wording import count_of, describe, plain
from ..spec.boxes import volume
from ..spec.criteria import Criterion
from ..spec.criteria.impurity import ImpurityCriterion
from ..spec.criteria.loo import LeaveOneOut
from ..spec.splits import ByValue, Split
from .numbers import rounded, with_fraction
from .text import MOST_CLASSES_SHOWN, Wording, class_name
from .trace import Step

MOST_CHILDREN = 8  # of a nominal split
WIDEST, WIDEST_CLASSES = 24, 16  # letters in the first column, and over the class counts

Table = list[list[str]]


def candidate_table(step: Step, words: Wording) -> Iterator[str]:
    """The tree's own split is in it, even if it is no candidate or not among the best few."""
    criterion, schema, splits = words.model.options.criterion, words.model.schema, step.candidates
    if step.taken is not None and step.taken not in splits:
        splits += (step.taken,)
    if not splits:
        return
    if isinstance(criterion, ImpurityCriterion):
        terms = ["child", _classes(step, words), "n", criterion.name, "error"]
    else:
        terms = ["nl", "nr", "vl", "vr", "el", "er"]
    table = [["candidate", *terms, "score", ""]]
    for split in splits:
        first, *rest = _working(split, criterion, schema)
        score = with_fraction(split.score, 6)
        table.append([describe(split.test, schema), *first, score, _mark(split, step)])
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


def _counts(counts: Sequence[int]) -> str:
    if len(counts) <= MOST_CLASSES_SHOWN:
        return str(list(counts))
    return count_of(sum(count > 0 for count in counts), "class", "classes")


def _working(split: Split, criterion: Criterion, schema: Schema) -> Table:
    """A row for each child of a decision split, or one for both children of a density split."""
    if not isinstance(criterion, ImpurityCriterion):
        return [[*map(str, split.sizes), *map(rounded, (*split.volumes, *split.errors))]]
    names = ["left", "right"]
    if isinstance(split.test, ByValue):
        values = schema.categories[split.feature]
        names = [plain(values[int(rank)]) for rank in split.test.values[:MOST_CHILDREN]]
    rows = [
        [name, _counts(c), str(sum(c)), with_fraction(criterion.impurity(c)), rounded(error)]
        for name, c, error in zip(names, split.children, split.errors, strict=False)
    ]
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


def score_and_gain(step: Step, criterion: Criterion, N: int) -> Iterator[str]:
    """The best score beside that of the node left whole, and the gain that follows from them."""
    assert step.best is not None and step.gain is not None
    node, n = step.node, step.node.weight()
    if isinstance(criterion, ImpurityCriterion):
        unsplit = criterion.error(criterion.summary(node)) * criterion.scale(n)
        unit = f"/ {N}" if criterion.scale(n) == 1 else f"* {1 / criterion.scale(n)} / {N}"
    else:
        assert isinstance(criterion, LeaveOneOut) and node.box is not None
        unsplit, unit = criterion.error(n, Fraction(1), n, N), f"/ {rounded(volume(node.box), 6)}"
    score = step.best.score
    yield f"score: {with_fraction(score, 6)}, against {with_fraction(unsplit, 6)} without a split"
    less = f"+ {rounded(-score, 6)}" if score < 0 else f"- {rounded(score, 6)}"
    yield f"gain: {with_fraction(step.gain, 6)} = ({rounded(unsplit, 6)} {less}) {unit}"
