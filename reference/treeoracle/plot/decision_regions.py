"""The data over a classifier's decision regions."""

from collections.abc import Sequence

import numpy as np
from matplotlib.axes import Axes
from matplotlib.colors import ListedColormap

from ..api.models import Classifier, DecisionTree, GenerativeClassifier, Regressor
from ..api.roots import RootOptions
from ..exact.arrays import Ints
from ..formats.columns import sorted_codes
from ..formats.frames import ColumnLike, Frame, TableLike
from ..formats.training import per_row
from ..model.dataset import Label, translate
from ..model.errors import InputError
from ..model.wording import plain
from ..show.text import title
from .canvas import MARKERS, add_legend, colour, new_axes, set_title, tint
from .slices import Slice, draw_borders
from .subject import with_rows
from .view import Feature, View, mark_size, name_ticks, scattered

MOST_CLASSES = 72
MOST_IN_LEGEND = 16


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
        hint = "; try plot.fit" * isinstance(model, Regressor)
        raise InputError(f"regions need a classifier, not a {type(model).__name__}{hint}")
    view = View(model, table, features)
    classes, labels = _classes(model, column, len(view.data))
    part = Slice(view)
    xs, *up = part.edges
    ys = up[0] if up else np.array([-0.5, len(classes) - 0.5])
    predicted = _predict(model, grid := part.grid(), classes).reshape(len(ys) - 1, -1)

    ax = ax or new_axes()
    shades = ListedColormap([tint(colour(c)) for c in range(len(classes))])
    shown = np.ma.masked_less(predicted, 0)
    ax.pcolormesh(xs, ys, shown, cmap=shades, clim=(-0.5, len(classes) - 0.5), rasterized=True)
    if isinstance(model, DecisionTree):
        draw_borders(ax, xs, ys, model.apply(grid).reshape(predicted.shape), 0.3)
    draw_borders(ax, xs, ys, predicted, 0.9)
    _draw_rows(ax, view, classes, labels)
    ax.set_ylim(ys[0], ys[-1])
    uses_priors = isinstance(model, GenerativeClassifier) and model.used_priors(grid).any()
    priors = "where every class has zero density, the priors decide" * bool(uses_priors)
    set_title(ax, title(model.model), part.remark("the regions are"), priors, *view.remarks)
    return ax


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
    """With a single feature, each class has a band of its own."""
    across, *up = view.features
    x, y = view.positions(across), view.positions(up[0]) if up else scattered(labels, view.D)
    rows = view.sample()
    size = mark_size(len(rows))
    marks = []
    for c in range(len(classes)):
        own, marker = rows[labels[rows] == c], MARKERS[c % len(MARKERS)]
        mark = ax.scatter(x[own], y[own], size, colour(c), marker=marker, zorder=3)
        mark.set(edgecolor="white", linewidth=size / 50)
        marks.append(mark)
    view.label_axes(ax)
    if up:
        add_legend(ax, marks[:MOST_IN_LEGEND], [plain(c) for c in classes[:MOST_IN_LEGEND]])
    else:
        name_ticks(ax.yaxis, classes)
