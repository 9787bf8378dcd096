"""Growth step by step: the tree so far, its answers, and the scores of the node just popped."""

from collections.abc import Callable, Sequence
from dataclasses import replace
from itertools import islice

import numpy as np
from matplotlib import pyplot
from matplotlib.axes import Axes
from numpy.typing import ArrayLike

from ..api.models import public_model
from ..api.roots import RootOptions
from ..formats.frames import ColumnLike, TableLike, encode_queries
from ..formats.values import whole
from ..model.errors import InputError
from ..model.fits import Fits
from ..model.model import Model
from ..model.shape import Shape
from ..model.traversal import path_to
from ..model.tree import Tree
from ..show.steps import StepWriter
from ..show.text import Wording
from ..show.trace import Step
from .canvas import literal, set_title
from .decision_regions import regions
from .densities import density
from .regression import fit
from .score_curve import draw_scores
from .slices import Slice
from .subject import trace_of, with_rows
from .tree_diagram import Boxes
from .view import Feature, View

FIRST_STEPS = 3
MOST_STEPS = 12


def growth(
    tree: object,
    X: TableLike | None = None,
    y: ColumnLike | None = None,
    *,
    steps: Sequence[int] | None = None,
    features: Sequence[Feature] | None = None,
    weights: ArrayLike | None = None,
    options: RootOptions = None,
) -> Axes:
    """Draw some turns of the stack loop on a new figure, one under the other.

    `steps` counts them from 1, and is by default the first three. Nodes are numbered as they are
    pushed, as in `explain`. The rest is as for `scores` and `regions`. Returns the first axes.
    """
    trace = trace_of(tree, X, y, weights, options)
    model = trace.model
    _, table, labels = with_rows(tree, X, y, options)
    # The whole tree chooses the axes, and its cuts the cells, so they are the same at every step.
    part = Slice(View(public_model(model), table, features))
    n_nodes = len(model.trees[0].shape)
    steps = range(1, n_nodes + 1)[:FIRST_STEPS] if steps is None else steps
    is_short_list = isinstance(steps, Sequence) and 0 < len(steps) <= MOST_STEPS
    if not is_short_list or max(whole("a step", k, 1) for k in steps) > n_nodes:
        raise InputError(f"steps must list up to {MOST_STEPS} numbers from 1 to {n_nodes:,}")
    turns = list(islice(trace, max(steps)))
    writer = StepWriter(Wording(model, model.trees[0]), trace.faults, None, whole_path=False)
    answers = answers_picture(model)
    rows = [table] if answers is density else [table, labels]

    trees = [_so_far(model, turns[:k], writer.pushed) for k in steps]
    shown = [turns[k - 1] for k in steps]
    stacks = [[writer.pushed[n] for n in (*step.stack[:-1], *step.children)] for step in shown]
    diagrams = [
        Boxes(Wording(so_far, so_far.trees[0]), 0, writer.pushed[step.number], {}, stack)
        for so_far, step, stack in zip(trees, shown, stacks, strict=True)
    ]

    # The figure is as large as its diagrams need, so that their text stays legible. In inches:
    width = max(boxes.width for boxes in diagrams)
    heights = [max(3.8, boxes.height + 0.6) for boxes in diagrams]
    figure = pyplot.figure(figsize=(width + 10, sum(heights)), layout="constrained")
    bands = figure.subfigures(len(steps), squeeze=False, height_ratios=heights)
    for i, band in enumerate(bands.flat):
        step = shown[i]
        name = f"#{writer.pushed[step.number]}"
        outcome = " ".join(writer.outcome(step))
        band.suptitle(literal(f"Step {steps[i]}: pop {name}, {outcome}"), weight="bold")
        left, middle, right = band.subplots(1, 3, width_ratios=(width, 3, 3))
        pyplot.setp([middle, right], box_aspect=1)
        set_title(left, "the stack is now " + (" ".join(f"#{n}" for n in stacks[i]) or "empty"))
        diagrams[i].draw(left)
        answers(public_model(trees[i]), *rows, features=part.view.features, ax=middle)
        _veil(middle, part, step.number)
        if step.best is None:
            right.set(frame_on=False, xticks=[], yticks=[], title="no candidate is scored")
        else:
            draw_scores(model, step, None, name, right)
    return figure.axes[0]


def answers_picture(model: Model) -> Callable[..., Axes]:
    """The function that draws what this kind of model answers."""
    return regions if model.options.has_classes else fit if model.options.needs_labels else density


def _so_far(model: Model, turns: list[Step], pushed: list[int]) -> Model:
    """The tree after some turns, numbered as pushed. Nodes on the stack are leaves for now."""
    [tree] = model.trees
    nodes = [0, *(child for step in turns for child in step.children)]
    split = {step.number for step in turns}
    tests = [tree.shape.test(node) if node in split else None for node in nodes]
    children = [pushed[c] for node in nodes if node in split for c in tree.shape.children(node)]
    counts = tree.counts.take(np.array(nodes))
    fits = tree.fits and Fits(counts, tree.fits.values[nodes], tree.fits.deviations[nodes])
    return replace(model, trees=(Tree(Shape.of(tests, children), counts, tree.box, fits=fits),))


def _veil(ax: Axes, part: Slice, node: int) -> None:
    """Fade the cells that the questions above a node rule out, on the features that are drawn."""
    [route] = part.view.model.routes
    data = encode_queries(part.grid, part.view.model)
    outside = np.zeros(len(data), bool)
    for edge in path_to(route, node):
        test = route.test(route.owner.item(edge))
        if test is not None and test.feature in part.view.features:
            outside |= test.branch(data[:, test.feature]) != route.branch[edge]
    ys = part.ys if len(part.view.features) == 2 else ax.get_ylim()
    veil = part.cells(outside)[..., None] * (1, 1, 1, 0.7)  # white, and seven tenths opaque
    ax.pcolormesh(part.xs, ys, veil, zorder=5, rasterized=True)
