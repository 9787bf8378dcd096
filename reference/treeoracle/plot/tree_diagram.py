"""A tree as boxes and lines, with the nodes that fail marked."""

import textwrap

import numpy as np
from matplotlib import colormaps
from matplotlib.axes import Axes
from matplotlib.typing import ColorType
from numpy.typing import ArrayLike

from ..api.estimator import Estimator
from ..api.roots import RootOptions
from ..formats.frames import ColumnLike, TableLike
from ..formats.values import whole
from ..judge.findings import Finding
from ..model.errors import InputError
from ..show.explanation import check_node
from ..show.outline import Entry, caption, outline
from ..show.report import Report
from ..show.text import Wording, title
from .canvas import (
    GREY,
    SHADES,
    VERMILION,
    colour,
    inches,
    literal,
    new_axes,
    set_title,
    shorten,
    tint,
)
from .subject import as_model

MOST_LEAVES, MOST_DEPTH = 16, 8
FONT = 8  # points
LETTER, LINE = 0.62 * FONT / 72, 1.25 * FONT / 72  # the inches that monospaced text takes
GAP = 0.3  # inches between boxes
WIDEST = 28  # letters


def diagram(
    subject: object,
    X: TableLike | None = None,
    y: ColumnLike | None = None,
    *,
    node: int = 0,
    member: int | None = None,
    weights: ArrayLike | None = None,
    options: RootOptions = None,
    ax: Axes | None = None,
) -> Axes:
    """Draw a tree from `node` down, as far as fits. A report's failing nodes are marked.

    `subject` is a model, a report or a root Node. `member` picks one tree of a forest. X, y,
    `weights` and `options` are for a Node, as in `check`.
    """
    layout = Layout(as_model(subject, X, y, weights, options), node, member)
    if ax is None:
        return layout.draw(new_axes(layout.size), FONT)
    # Text does not scale with the axes, so on small axes it has to be set smaller.
    scale = min(room / need for room, need in zip(inches(ax), layout.extent, strict=True))
    return layout.draw(ax, FONT * min(1, scale))


class Layout:
    """The boxes and their places, in inches."""

    def __init__(self, subject: object, top: int, member: int | None) -> None:
        if not isinstance(subject, Estimator | Report):
            kind = type(subject).__name__
            raise InputError(f"a diagram needs a model or a report, or a root Node, not {kind}")
        model = subject.subject if isinstance(subject, Report) else subject.model
        t, last = whole("member", member or 0, 0), len(model.trees) - 1
        if t > last or (member is None and last > 0):
            raise InputError(f"a diagram shows one tree; choose a member from 0 to {last}")
        self.words = Wording(model, model.trees[t])
        self.heading = [title(model), f"tree {t}" * (last > 0)]
        self.findings: dict[int, list[Finding]] = {}
        if isinstance(subject, Report):
            self.heading += subject.verdict_lines
            for finding in subject.findings:
                if finding.tree in (None, t):
                    self.findings.setdefault(finding.node, []).append(finding)
        top = check_node(self.words.shape, top)
        self.entries = outline(self.words, MOST_LEAVES, MOST_DEPTH, top, self.findings)
        self.texts = {entry.node: self._text(entry) for entry in self.entries}
        self.pitch = LINE * max(map(len, self.texts.values())) + GAP
        self.x, width = self._place()
        self.extent = width, self.pitch * (1 + max(entry.depth for entry in self.entries))
        self.size = max(width, 5) + 0.2, self.extent[1] + 0.8

    def _text(self, entry: Entry) -> list[str]:
        name, *contents = caption(self.words, entry.node)
        lines = [self.words.condition(entry.node), name, *contents, entry.omitted]
        for finding in self.findings.get(entry.node, ())[:2]:
            lines.append(f"{finding.verdict.upper()} [{finding.rule}]")
            lines += [] if finding.best is None else [f"best: {finding.best.condition}"]
        # No-break spaces keep each count with its class.
        glued = (shorten(line, 80).replace(": ", ":\xa0") for line in lines)
        parts = (textwrap.wrap(line, WIDEST, break_on_hyphens=False) for line in glued)
        return [part.replace("\xa0", " ") for wrapped in parts for part in wrapped]

    def _place(self) -> tuple[dict[int, float], float]:
        """Each node's centre, and the whole width. Subtrees move together until they touch."""
        offset: dict[int, float] = {self.entries[0].node: 0}  # from the parent's centre
        sides: dict[int, list[tuple[float, float]]] = {}  # a subtree's ends, depth by depth
        for entry in reversed(self.entries):
            below: list[tuple[float, float]] = []
            for child in entry.children:
                rows = zip(below, sides[child], strict=False)
                offset[child] = max((right - left for (_, right), (left, _) in rows), default=0)
                moved = [
                    (left + offset[child], right + offset[child]) for left, right in sides[child]
                ]
                shared = [(old[0], new[1]) for old, new in zip(below, moved, strict=False)]
                below = shared + below[len(shared) :] + moved[len(shared) :]
            centre = offset[entry.children[-1]] / 2 if entry.children else 0
            offset.update({child: offset[child] - centre for child in entry.children})
            half = (LETTER * max(map(len, self.texts[entry.node])) + GAP) / 2
            sides[entry.node] = [(-half, half), *((a - centre, b - centre) for a, b in below)]
        lefts, rights = zip(*sides[self.entries[0].node], strict=True)
        x = {self.entries[0].node: -min(lefts)}
        for entry in self.entries:
            x.update({child: x[entry.node] + offset[child] for child in entry.children})
        return x, max(rights) - min(lefts)

    def draw(self, ax: Axes, font: float) -> Axes:
        width, height = self.extent
        ax.set(xlim=(0, width), ylim=(height, 0))
        ax.set_axis_off()
        set_title(ax, *self.heading)
        for entry in self.entries:
            x, y = self.x[entry.node], (entry.depth + 0.5) * self.pitch
            for child in entry.children:
                ax.plot([x, self.x[child]], [y, y + self.pitch], color=GREY, linewidth=0.8)
            text = literal("\n".join(self.texts[entry.node]))
            label = ax.text(x, y, text, ha="center", va="center", size=font, family="monospace")
            label.set(bbox=self._frame(entry), in_layout=False)
        return ax

    def _shade(self, leaf: int) -> ColorType:
        """That of its class, or of its value among the tree's."""
        tree = self.words.tree
        if tree.fits is None:
            return colour(c) if (c := int(tree.counts.majority[leaf])) >= 0 else "white"
        values = tree.fits.values / 2  # so that no difference overflows
        if not np.isfinite(values[leaf]):
            return "white"
        known = values[np.isfinite(values)]
        return colormaps[SHADES](float((values[leaf] - known.min()) / (np.ptp(known) or 1)))

    def _frame(self, entry: Entry) -> dict[str, object]:
        is_leaf = self.words.shape.is_leaf[entry.node]
        frame: dict[str, object] = {
            "boxstyle": "round,pad=0.4" if is_leaf else "square,pad=0.4",
            "facecolor": tint(self._shade(entry.node)) if is_leaf else "white",
            "edgecolor": GREY,
            "linestyle": "--" if entry.omitted else "-",
            "linewidth": 0.8,
        }
        if entry.node in self.findings or entry.fails_below:
            frame |= {"edgecolor": VERMILION, "linewidth": 2.5}
        return frame
