"""Models and reports as HTML, for notebooks. The colours suit light and dark themes."""

import html

from ..model.model import Model
from ..model.wording import count_of
from .outline import Entry, caption, outline
from .text import Wording, render, title

MOST_LEAVES = 150
MOST_DEPTH = 30
OPEN_DEPTH = 4
MOST_TREES = 30
BRANCH = "margin-left: 0.3em; padding-left: 1.2em; border-left: 1px solid #8888"


def model_html(model: Model) -> str:
    """A tree whose branches fold, or a forest tree by tree."""
    if model.is_one_tree:
        words = Wording(model, model.trees[0])
        body = _branch(words, outline(words, MOST_LEAVES, MOST_DEPTH), 0)
        body = f'<div style="font-family: monospace">{body}</div>'
    else:
        trees = render(model).split("\n")[1:]
        rest = len(trees) - MOST_TREES
        body = preformatted(trees[:MOST_TREES] + [f"+ {count_of(rest, 'tree')}"] * (rest > 0))
    return block(title(model), body, "#8888")


def block(heading: str, body: str, colour: str) -> str:
    # The classes keep MathJax 2 and 3 from reading a name with dollar signs as a formula.
    return (
        '<div class="tex2jax_ignore mathjax_ignore" '
        f'style="border-left: 4px solid {colour}; padding-left: 0.8em">'
        f"<strong>{html.escape(heading)}</strong>{body}</div>"
    )


def preformatted(lines: list[str]) -> str:
    return (
        '<pre style="white-space: pre; overflow: auto">' + html.escape("\n".join(lines)) + "</pre>"
    )


def _branch(words: Wording, entry: Entry, depth: int) -> str:
    name, *contents = caption(words, entry.node)
    number, arrow, answer = name.partition(" ")
    text = html.escape(f"{number} {words.condition(entry.node)}{arrow}{answer}")
    aside = " ".join([*(f"[{part}]" for part in contents), entry.omitted]).strip()
    text += f' <span style="opacity: 0.7">{html.escape(aside)}</span>'
    if not entry.children:
        return f"<div>{text}</div>"
    below = "".join(_branch(words, child, depth + 1) for child in entry.children)
    fold = "details open" if depth < OPEN_DEPTH else "details"
    return f'<{fold}><summary>{text}</summary><div style="{BRANCH}">{below}</div></details>'
