"""A tree as boxes and lines. Each box shows its question, and its classes as a bar."""

import textwrap
from collections.abc import Collection, Mapping
from typing import Any

import numpy as np
from matplotlib.axes import Axes
from matplotlib.backend_bases import RendererBase
from matplotlib.colors import Normalize
from matplotlib.patches import Rectangle
from matplotlib.text import Text
from numpy.typing import ArrayLike

from ..api.estimator import Estimator
from ..api.explaining import check_member
from ..api.roots import RootOptions
from ..formats.frames import ColumnLike, TableLike, encode_queries
from ..judge.findings import Finding
from ..model.errors import InputError
from ..model.traversal import path_to
from ..model.wording import conditions, feature_name
from ..show.explanation import check_node
from ..show.outline import Entry, caption, outline
from ..show.report import Report
from ..show.text import Wording, title
from ..spec.splits import ByValue
from .canvas import GREY, VERMILION, colour, literal, new_axes, set_title, shorten
from .subject import as_model

MOST_LEAVES = 16
MOST_DEPTH = 8
FONT = 8  # points
LETTER = 0.62 * FONT / 72  # the inches that monospaced text takes
LINE = 1.35 * FONT / 72
BOX = 0.94  # its width, as a share of its place
WIDEST = 28  # letters
LIT = "#FFF3B0"  # behind the nodes of a path
CENTRED: dict[str, Any] = {
    "ha": "center",
    "va": "center",
    "family": "monospace",
    "in_layout": False,
}
BLANK = {"facecolor": "white", "linewidth": 0, "pad": 1}  # behind the answer on a line


def diagram(
    subject: object,
    X: TableLike | None = None,
    y: ColumnLike | None = None,
    *,
    node: int = 0,
    member: int | None = None,
    row: TableLike | None = None,
    weights: ArrayLike | None = None,
    options: RootOptions = None,
    ax: Axes | None = None,
) -> Axes:
    """Draw a tree from `node` down, as far as fits. A report's failing nodes are marked.

    `subject` is a model, a report or a root Node. `member` picks one tree of a forest. `row` is
    a table of one row, as `predict` takes it, and its path is lit. X, y, `weights` and `options`
    are for a Node, as in `check`.
    """
    subject = as_model(subject, X, y, weights, options)
    if not isinstance(subject, Estimator | Report):
        kind = type(subject).__name__
        raise InputError(f"a diagram needs a model or a report, or a root Node, not {kind}")
    model = subject.subject if isinstance(subject, Report) else subject.model
    t = check_member(model, member)
    words = Wording(model, model.trees[t])
    top = check_node(words.shape, node)
    heading = [
        title(model),
        f"tree {t}" * (not model.is_one_tree),
        words.condition(top) * (top > 0),
    ]
    findings: dict[int, list[Finding]] = {}
    if isinstance(subject, Report):
        heading += subject.verdict_lines
        for finding in subject.findings:
            if finding.tree in (None, t):
                findings.setdefault(finding.node, []).append(finding)
    end = -1
    if row is not None:
        if len(data := encode_queries(row, model)) != 1:
            raise InputError("row must be a table of one row, such as X[:1]")
        [end] = words.tree.find(model.routes[t], data)
        heading.append(f"the row ends in #{end}" if end >= 0 else "the row is outside the box")

    boxes = Boxes(words, top, end, findings, ())
    ax = ax or new_axes((max(boxes.width, 5), boxes.height + 0.2 * len(heading)))
    set_title(ax, *heading)
    boxes.draw(ax)
    return ax


class Writing(Text):
    """Text whose lines are one unit of its axes high, however large those turn out to be."""

    def draw(self, renderer: RendererBase) -> None:
        low, high = self.get_transform().transform([(0, 1), (0, 0)])[:, 1]
        self.set_fontsize(FONT * (high - low) / renderer.points_to_pixels(72 * LINE))
        super().draw(renderer)


class Boxes:
    """The nodes that fit, as boxes of one width. Across, a unit is one place; down, one line.

    The way from the root to `lit` is lit, unless that is -1. `waiting` nodes have no answer yet.
    """

    def __init__(
        self,
        words: Wording,
        top: int,
        lit: int,
        findings: Mapping[int, list[Finding]],
        waiting: Collection[int],
    ) -> None:
        self.words = words
        self.findings = findings
        self.waiting = waiting
        self.lit = {0, *words.shape.child[path_to(words.shape, lit)]} if lit >= 0 else set()
        self.top = outline(words, MOST_LEAVES, MOST_DEPTH, top, findings, self.lit)
        self.texts: dict[int, list[str]] = {}
        self.x: dict[int, float] = {}  # of each box's centre
        self.free: dict[int, float] = {}  # at each depth, the first place clear of the boxes so far
        self._place(self.top, 0, 0)
        self.pitch = max(map(len, self.texts.values())) + 4.5  # of the depths
        self.place = LETTER * (4 + max(len(line) for text in self.texts.values() for line in text))
        self.ends = min(self.x.values()) - 0.5, max(self.x.values()) + 0.5
        self.width = self.place * np.ptp(self.ends)  # in inches, as the height is
        self.height = LINE * self.pitch * len(self.free)

    def _place(self, entry: Entry, depth: int, least: float) -> float:
        """Put a node midway over its children, and no further left than `least`.

        Children that start half their span left of `least` have their middle there or beyond.
        """
        least = max(least, self.free.get(depth, least))
        start = least - (len(entry.children) - 1) / 2
        places = [self._place(child, depth + 1, start) for child in entry.children] or [least]
        x = self.x[entry.node] = (places[0] + places[-1]) / 2
        self.free[depth] = x + 1
        self.texts[entry.node] = self._text(entry)
        return x

    def _text(self, entry: Entry) -> list[str]:
        name, *contents = caption(self.words, entry.node)
        if entry.node in self.waiting:
            name = f"#{entry.node} is waiting"
        elif not self.words.shape.is_leaf[entry.node]:
            name += f" {self._question(entry.node)[0]}?"
        lines = [name, *contents, entry.omitted]
        for finding in self.findings.get(entry.node, ())[:2]:
            lines.append(f"{finding.verdict.upper()} [{finding.rule}]")
            lines += [] if finding.best is None else [f"best: {finding.best.condition}"]
        # No-break spaces keep each count with its class.
        glued = (shorten(line, 80).replace(": ", ":\xa0") for line in lines)
        parts = (textwrap.wrap(line, WIDEST, break_on_hyphens=False) for line in glued)
        return [part.replace("\xa0", " ") for wrapped in parts for part in wrapped]

    def _question(self, node: int) -> list[str]:
        """What a split asks, and then the answer that leads to each child."""
        branches = conditions(self.words.model, self.words.shape, node)
        if not isinstance(test := self.words.shape.test(node), ByValue):
            return [branches[0], "yes", "no"]
        name = feature_name(self.words.model.schema, test.feature)
        return [name, *(text.removeprefix(name).removeprefix(" = ") for text in branches)]

    def draw(self, ax: Axes) -> None:
        """Put the boxes on some axes, as large as those allow."""
        ax.set(xlim=self.ends, ylim=(self.height / LINE - 2, -0.5), aspect=LINE / self.place)
        ax.set_axis_off()
        self._draw(ax, self.top, 0)

    def _draw(self, ax: Axes, entry: Entry, top: float) -> None:
        """A box, whose lowest line is the bar, and all that is below it."""
        node = entry.node
        x = self.x[node]
        bar = top + len(self.texts[node]) + 0.5
        frame = Rectangle((x - BOX / 2, top), BOX, bar + 1 - top)
        frame.set(
            facecolor=LIT if node in self.lit else "white",
            edgecolor=VERMILION if entry.is_marked else GREY,
            linewidth=5 if entry.is_marked else 1.2,
            linestyle="--" if entry.omitted or node in self.waiting else "-",
        )
        ax.add_patch(frame)
        start = x - BOX / 2
        for c, share in self._bar(node).items():
            ax.add_patch(Rectangle((start, bar), share * BOX, 1, facecolor=colour(c)))
            start += share * BOX
        ax.add_artist(Writing(x, (top + bar) / 2, literal("\n".join(self.texts[node])), **CENTRED))
        below = top + self.pitch
        for i, child in enumerate(entry.children, 1):
            line = (x, self.x[child.node]), (bar + 1, below)
            ax.plot(*line, color=GREY, lw=3 if child.node in self.lit else 0.8)
            answer = literal(shorten(self._question(node)[i], 20))
            across, down = np.average(line, axis=1, weights=(1, 2))
            ax.add_artist(Writing(across, down, answer, bbox=BLANK, **CENTRED))
            self._draw(ax, child, below)

    def _bar(self, node: int) -> dict[int, float]:
        """Each class's share of the width. Without classes, there is one bar to give a length."""
        tree = self.words.tree
        if tree.fits is not None:  # from the tree's lowest value to its highest
            values = np.ma.masked_invalid(tree.fits.values / 2)  # so that no difference overflows
            return {0: Normalize()(values).filled(0)[node]}
        # In a density tree it is the node's share of all rows.
        whole = tree.counts.weight(node) if self.words.model.options.has_classes else tree.N
        return {c: float(count / whole) for c, count in tree.counts.of(node).items() if whole}
