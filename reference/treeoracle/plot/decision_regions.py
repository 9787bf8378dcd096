"""The data over a classifier's decision regions."""

from collections.abc import Sequence

import numpy as np
from matplotlib.axes import Axes
from matplotlib.colors import ListedColormap, NoNorm

from ..api.models import Classifier, DecisionTree, GenerativeClassifier
from ..api.roots import RootOptions
from ..exact.arrays import Ints
from ..formats.columns import sorted_codes
from ..formats.frames import ColumnLike, Frame, TableLike
from ..formats.training import per_row
from ..model.dataset import Label, translate
from ..model.errors import InputError
from ..model.wording import plain
from .canvas import MARKERS, SIZE, add_legend, colour, new_axes, tint
from .slices import Slice
from .subject import OTHERS, with_rows
from .view import Feature, View

MOST_CLASSES = 72
MOST_IN_LEGEND = 16
STRIP = 7.0, 2.2  # inches, for a single feature


def regions(
    model: object,
    X: TableLike | None = None,
    y: ColumnLike | None = None,
    *,
    features: Sequence[Feature] | None = None,
    options: RootOptions = None,
    ax: Axes | None = None,
) -> Axes:
    """Draw the rows of X over the class that the model predicts at each point.

    `model` is a classifier, or a root Node with the `options` that it does not record.
    `features` are one or two columns, by name or number; by default, the two that are cut
    nearest the root. All others are held at their medians or commonest values.
    """
    model, table, column = with_rows(model, X, y, options)
    if not isinstance(model, Classifier):
        raise InputError(f"regions need a classifier, not a {type(model).__name__}; {OTHERS}")
    view = View(model, table, features)
    classes, labels = _classes(model, column, len(view.data))
    part = Slice(view)
    predicted = _predict(model, part.grid, classes)

    ax = ax or new_axes(SIZE if len(view.features) == 2 else STRIP)
    shades = ListedColormap([tint(colour(c)) for c in range(MOST_CLASSES)])
    shown = np.ma.masked_less(part.cells(predicted), 0)
    ax.pcolormesh(part.xs, part.ys, shown, cmap=shades, norm=NoNorm(), rasterized=True)
    if isinstance(model, DecisionTree):
        part.draw_borders(ax, model.apply(part.grid), 0.5)
    part.draw_borders(ax, predicted, 1.1)
    _draw_rows(ax, view, classes, labels)
    uses_priors = isinstance(model, GenerativeClassifier) and model.used_priors(part.grid).any()
    priors = "where every class has zero density, the priors decide" * bool(uses_priors)
    return view.finish(ax, part.remark(), priors)


def _classes(model: Classifier, y: ColumnLike, n: int) -> tuple[list[Label], Ints]:
    """The model's classes and then any that only y has, and each row's place among them."""
    found, codes = sorted_codes(per_row(y, "y", n), lambda row: f"y, row {row}")
    classes = list(dict.fromkeys([*model.classes.tolist(), *found]))
    if len(classes) > MOST_CLASSES:
        raise InputError(
            f"there are {len(classes):,} classes, and a picture can tell {MOST_CLASSES} apart; "
            "is the right column the label?"
        )
    return classes, translate(found, classes)[codes]


def _predict(model: Classifier, grid: Frame, classes: list[Label]) -> Ints:
    """Each cell's class, or -1 in a wrong tree's leaf that no training row reaches."""
    tree = model.model.trees[0]
    if isinstance(model, DecisionTree) and tree.claims is None:
        places = np.append(translate(model.classes.tolist(), classes), -1)
        return places.take(tree.counts.majority[model.apply(grid)])
    return translate(model.predict(grid).tolist(), classes)


def _draw_rows(ax: Axes, view: View, classes: list[Label], labels: Ints) -> None:
    """With a single feature they lie on one line, as outlines that show through each other."""
    x, y, *_ = *map(view.positions, view.features), np.full(len(labels), 0.5)
    size = view.mark_size
    marks = []
    for c in range(len(classes)):
        own = view.sample[labels[view.sample] == c]
        mark = ax.scatter(x[own], y[own], size, colour(c), marker=MARKERS[c % len(MARKERS)])
        mark.set(edgecolor="white", linewidth=size / 50, zorder=3)
        if len(view.features) == 1:
            mark.set(facecolor="none", edgecolor=colour(c), linewidth=size / 25, sizes=[2 * size])
            ax.set(yticks=[], box_aspect=0.15)
        marks.append(mark)
    add_legend(ax, marks[:MOST_IN_LEGEND], [plain(c) for c in classes[:MOST_IN_LEGEND]])
