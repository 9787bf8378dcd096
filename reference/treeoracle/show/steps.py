"""One turn of the stack loop as text."""

from collections.abc import Iterable, Iterator, Sequence

import numpy as np

from ..spec.splits import Exact, Split
from .numbers import both
from .replay import Step
from .text import Wording, count_of, feature_name, plain

MOST_LISTED = 8  # of a stack, a path, a box's sides or a nominal split's children
CELL_ROOM, LINE_ROOM = 28, 100  # for an exact value


def step_lines(step: Step, words: Wording, *, whole_path: bool) -> Iterator[str]:
    edges = words.shape.path(step.number, most=MOST_LISTED + 1 if whole_path else 1)
    path = _last([words.condition(edge) for edge in edges], " and ") or "all rows"
    stack = _last([f"#{number}" for number in step.stack[-MOST_LISTED - 1 :]], " ")
    yield f"stack: {stack}"
    yield f"pop #{step.number}, depth {step.node.depth}: {path}  [{words.contents(step.number)}]"
    for line in (*_setting(step, words), *_contest(step, words), _outcome(step, words)):
        yield f"  {line}"


def _last(items: Sequence[str], joint: str) -> str:
    return joint.join(["...", *items[-MOST_LISTED:]] if len(items) > MOST_LISTED else items)


def _first(items: Iterable[str], joint: str) -> str:
    listed = list(items)
    return joint.join([*listed[:MOST_LISTED], "..."] if len(listed) > MOST_LISTED else listed)


def _setting(step: Step, words: Wording) -> Iterator[str]:
    if step.node.box is not None:
        sides = zip(*(corner.tolist() for corner in step.node.box), strict=True)
        yield "box: " + _first((f"[{m!r}, {M!r}]" for m, M in sides), " x ")
    if drawn := words.tree.drawn.get(step.number):
        names = (feature_name(words.record.feature_names, j) for j in drawn)
        yield f"drawn: {_first(names, ', ')} [draw.features]"


def _contest(step: Step, words: Wording) -> Iterator[str]:
    if step.best is None or step.gain is None:
        return
    if len(step.candidates) < step.n_candidates:
        yield f"the best {len(step.candidates):,} of {step.n_candidates:,} candidates:"
    is_density = step.node.box is not None
    table = [["candidate", "nl", "nr", *["vl", "vr"] * is_density, "el", "er", "score", ""]]
    if all(split.threshold is None for split in step.candidates):
        table = [["candidate", "n_i", "", "e_i", "", "score", ""]]
    for split in step.candidates:
        mark = "<- best" if split is step.best else "<- tied" * (split.score == step.best.score)
        table += _rows(split, mark, step, words)
    yield from _aligned(table)
    ties = f", the first of {step.n_optima:,} that tie [ties.first]"
    yield f"best: {_name(step.best, words)}{ties if step.n_optima > 1 else ' [split.best]'}"
    yield f"score: {both(step.best.score, 6, LINE_ROOM)}"
    yield f"gain: {both(step.gain, 6, LINE_ROOM)}"


def _name(split: Split, words: Wording) -> str:
    name = feature_name(words.record.feature_names, split.feature)
    return f"{name}, by value" if split.threshold is None else f"{name} <= {split.threshold!r}"


def _cell(value: Exact) -> str:
    return both(value, 4, CELL_ROOM)


def _rows(split: Split, mark: str, step: Step, words: Wording) -> Iterator[list[str]]:
    """A numeric candidate is one row. A nominal one has a further row for each child."""
    name, score = _name(split, words), both(split.score, 6, CELL_ROOM + 8)
    if split.threshold is not None:
        terms = map(_cell, (*split.volumes, *split.errors))
        yield [name, *map(str, split.sizes), *terms, score, mark]
        return
    yield [name, "", "", "", "", score, mark]
    ranks = np.unique(step.node.data[:, split.feature])[:MOST_LISTED]
    for rank, size, error in zip(ranks, split.sizes, split.errors, strict=False):
        value = plain(words.record.categories[split.feature][int(rank)])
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
    options = words.record.recipe.options
    reason = {
        "stop.pure": "all its rows have one class",
        "stop.min_samples_split": f"{count_of(len(step.node.data), 'row')}, and a split needs "
        f"{options.min_samples_split:,}",
        "stop.max_depth": "it is at the greatest depth allowed",
        "stop.no_candidate": "it has no legal candidate",
        "stop.min_gain": f"the gain is not above {options.min_gain}",
    }[step.stop]
    return f"leaf -> {words.answer(step.number)}: {reason} [{step.stop}]"
