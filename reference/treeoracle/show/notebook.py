"""Models and reports as HTML, for notebooks. The colours suit light and dark themes."""

from __future__ import annotations

import html
from collections.abc import Iterator
from typing import TYPE_CHECKING

from ..record import Record
from .outline import caption, condition_of, outline
from .text import Wording, count_of, render, title

if TYPE_CHECKING:
    from ..judge.report import Report

MOST_LEAVES, MOST_DEPTH, OPEN_DEPTH = 150, 30, 4
MOST_TREES, MOST_FINDINGS = 30, 20
BRANCH = "margin-left: 0.3em; padding-left: 1.2em; border-left: 1px solid #8888"


def model_html(record: Record) -> str:
    """A tree whose branches fold, or a forest tree by tree."""
    if record.recipe.kind == "tree":
        body = "".join(_branches(Wording(record, record.trees[0])))
        body = f'<div style="font-family: monospace">{body}</div>'
    else:
        trees = render(record).split("\n")[1:]
        rest = len(trees) - MOST_TREES
        body = _lines(trees[:MOST_TREES] + [f"+ {count_of(rest, 'tree')}"] * (rest > 0))
    return _block(title(record), body, "#8888")


def report_html(report: Report) -> str:
    headline, *lines = report.text(MOST_FINDINGS).split("\n")
    return _block(headline, _lines(lines), "#0072B2" if report.ok else "#D55E00")


def _block(heading: str, body: str, colour: str) -> str:
    # The classes keep MathJax 2 and 3 from reading a name with dollar signs as a formula.
    return (
        '<div class="tex2jax_ignore mathjax_ignore" '
        f'style="border-left: 4px solid {colour}; padding-left: 0.8em">'
        f"<strong>{html.escape(heading)}</strong>{body}</div>"
    )


def _lines(lines: list[str]) -> str:
    return "<pre>" + html.escape("\n".join(lines)) + "</pre>"


def _branches(words: Wording) -> Iterator[str]:
    depth = 0  # of the folds that are open
    for entry in outline(words, MOST_LEAVES, MOST_DEPTH):
        yield "</div></details>" * (depth - entry.depth)
        name, *contents = caption(words, entry.node)
        number, arrow, answer = name.partition(" ")
        text = html.escape(f"{number} {condition_of(words, entry.node)}{arrow}{answer}")
        aside = " ".join([*(f"[{part}]" for part in contents), entry.omitted]).strip()
        text += f' <span style="opacity: 0.7">{html.escape(aside)}</span>'
        if entry.children:
            is_open = " open" * (entry.depth < OPEN_DEPTH)
            yield f'<details{is_open}><summary>{text}</summary><div style="{BRANCH}">'
        else:
            yield f"<div>{text}</div>"
        depth = entry.depth + bool(entry.children)
    yield "</div></details>" * depth
