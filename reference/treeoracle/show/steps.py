"""One turn of the stack loop as text."""

from collections.abc import Iterable, Iterator

from ..model.wording import count_of, describe, feature_name, path, plain
from ..spec.bits import Exact
from ..spec.node import Stop
from ..spec.splits import ByValue, Split
from .numbers import both
from .text import Wording
from .trace import Step

MOST_LISTED = 8  # of a stack, a path, a box's sides or a nominal split's children
CELL_ROOM, LINE_ROOM = 28, 100  # for an exact value


def step_lines(step: Step, words: Wording, *, whole_path: bool) -> Iterator[str]:
    way = words.condition(step.number)
    if whole_path and step.number:
        way = " and ".join(path(words.model, words.shape, step.number, MOST_LISTED))
    stack = " ".join(f"#{number}" for number in step.stack[-MOST_LISTED:])
    yield f"stack: {'... ' * (len(step.stack) > MOST_LISTED)}{stack}"
    yield f"pop #{step.number}, depth {step.node.depth}: {way}  [{words.contents(step.number)}]"
    for line in (*_setting(step, words), *_candidates(step, words), _outcome(step, words)):
        yield f"  {line}"


def _first(items: Iterable[str], joint: str) -> str:
    listed = list(items)
    return joint.join([*listed[:MOST_LISTED], "..."] if len(listed) > MOST_LISTED else listed)


def _setting(step: Step, words: Wording) -> Iterator[str]:
    if step.node.box is not None:
        sides = zip(*(corner.tolist() for corner in step.node.box), strict=True)
        yield "box: " + _first((f"[{m!r}, {M!r}]" for m, M in sides), " x ")
    if drawn := words.tree.drawn.get(step.number):
        names = (feature_name(words.model.schema, j) for j in drawn)
        yield f"drawn: {_first(names, ', ')} [draw.features]"


def _candidates(step: Step, words: Wording) -> Iterator[str]:
    if step.best is None or step.gain is None:
        return
    if len(step.candidates) < step.n_candidates:
        yield f"the best {len(step.candidates):,} of {step.n_candidates:,} candidates:"
    volumes = ["vl", "vr"] if step.best.volumes else []
    table = [["candidate", "nl", "nr", *volumes, "el", "er", "score", ""]]
    if all(split.threshold is None for split in step.candidates):
        table = [["candidate", "n_i", "", "e_i", "", "score", ""]]
    for split in step.candidates:
        mark = "<- best" if split is step.best else "<- tied" * (split.score == step.best.score)
        table += _rows(split, mark, words)
    yield from _aligned(table)
    best = describe(step.best.test, words.model.schema)
    ties = f", the first of {step.n_optima:,} that tie [ties.first]"
    yield f"best: {best}{ties if step.n_optima > 1 else ' [split.best]'}"
    yield f"score: {both(step.best.score, 6, LINE_ROOM)}"
    yield f"gain: {both(step.gain, 6, LINE_ROOM)}"


def _cell(value: Exact) -> str:
    return both(value, 4, CELL_ROOM)


def _rows(split: Split, mark: str, words: Wording) -> Iterator[list[str]]:
    """A numeric candidate is one row. A nominal one has a further row for each child."""
    name, score = describe(split.test, words.model.schema), both(split.score, 6, CELL_ROOM + 8)
    if not isinstance(split.test, ByValue):
        terms = map(_cell, (*split.volumes, *split.errors))
        yield [name, *map(str, split.sizes), *terms, score, mark]
        return
    yield [name, "", "", "", "", score, mark]
    ranks = split.test.values[:MOST_LISTED]
    for rank, size, error in zip(ranks, split.sizes, split.errors, strict=False):
        value = plain(words.model.schema.categories[split.feature][int(rank)])
        yield [f"  {value}", str(size), "", _cell(error), "", "", ""]
    if len(split.sizes) > MOST_LISTED:
        yield [f"  and {len(split.sizes) - MOST_LISTED:,} more", *[""] * 6]


def _aligned(table: list[list[str]]) -> Iterator[str]:
    widths = [max(map(len, column)) for column in zip(*table, strict=True)]
    for row in table:
        cells = (cell.ljust(width) for cell, width in zip(row, widths, strict=True) if width)
        yield "  ".join(cells).rstrip()


def _outcome(step: Step, words: Wording) -> str:
    if step.stop is None:
        pushed = "split, and push " + _first((f"#{child}" for child in step.children), " ")
        gains = step.gain is not None and step.gain > 0
        return pushed if gains else f"{pushed}, although nothing is gained [growth.continue]"
    options = words.model.options
    reason = {
        Stop.PURE: "all its rows have one class",
        Stop.MIN_SAMPLES_SPLIT: f"{count_of(len(step.node.data), 'row')}, and a split needs "
        f"{options.min_samples_split:,}",
        Stop.MAX_DEPTH: "it is at the greatest depth allowed",
        Stop.NO_CANDIDATE: "it has no legal candidate",
        Stop.MIN_GAIN: f"the gain is not above {options.min_gain}",
    }[step.stop]
    return f"leaf -> {words.answer(step.number)}: {reason} [{step.stop}]"
