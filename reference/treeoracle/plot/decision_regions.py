"""The data over a classifier's decision regions."""

from collections.abc import Sequence

import numpy as np
from matplotlib.axes import Axes
from matplotlib.collections import LineCollection
from matplotlib.colors import ListedColormap

from ..api.models import Classifier, DecisionTree, GenerativeClassifier
from ..api.roots import RootOptions
from ..formats.columns import Cells, read_vector, sorted_codes
from ..formats.frames import ColumnLike, Frame, TableLike
from ..model.dataset import Label, translate
from ..model.errors import InputError
from ..model.wording import plain
from ..show.text import title
from ..spec.arrays import Floats, Ints
from .canvas import GREY, MARKERS, add_legend, colour, new_axes, set_title, shorten, tint
from .subject import with_rows
from .view import Feature, View, centres, name_ticks, scattered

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
        raise InputError(f"regions need a classifier, not a {type(model).__name__}")
    view = View(model, table, features)
    classes, labels = _classes(model, column, len(view.data))
    across, *up = view.features
    xs = view.edges(across)
    ys = view.edges(up[0]) if up else np.array([-0.5, len(classes) - 0.5])
    held = {j: _typical(view, j) for j in view.others}
    grid = _grid(view, held, xs, ys)
    predicted = _predict(model, grid, classes).reshape(len(ys) - 1, -1)

    ax = ax or new_axes()
    shades = ListedColormap([tint(colour(c)) for c in range(len(classes))])
    shown = np.ma.masked_less(predicted, 0)
    ax.pcolormesh(xs, ys, shown, cmap=shades, clim=(-0.5, len(classes) - 0.5), rasterized=True)
    if isinstance(model, DecisionTree):
        _draw_borders(ax, xs, ys, model.apply(grid).reshape(predicted.shape), 0.3)
    _draw_borders(ax, xs, ys, predicted, 0.9)
    _draw_rows(ax, view, classes, labels)
    ax.set(xlim=(xs[0], xs[-1]), ylim=(ys[0], ys[-1]))
    uses_priors = isinstance(model, GenerativeClassifier) and model.used_priors(grid).any()
    priors = "where every class has zero density, the priors decide" * bool(uses_priors)
    set_title(ax, title(model.model), _slice_remark(view, held), priors, *view.remarks)
    return ax


def _classes(model: Classifier, y: ColumnLike, n: int) -> tuple[list[Label], Ints]:
    """The model's classes and then any that only y has, and each row's place among them."""
    found, codes = sorted_codes(read_vector(y, "y"), lambda row: f"y, row {row}")
    if len(codes) != n:
        raise InputError(f"X has {n} rows, but y has {len(codes)} values")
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


def _typical(view: View, j: int) -> Label:
    """The commonest value or the lower median, so a value that occurs."""
    column = view.data[:, j]
    if j in view.categories:
        return view.categories[j][np.bincount(column.astype(np.int64)).argmax()]
    return float(np.sort(column)[(len(column) - 1) // 2])


def _grid(view: View, held: dict[int, Label], xs: Floats, ys: Floats) -> Frame:
    """A row for the centre of each cell."""
    mesh = [axis.ravel() for axis in np.meshgrid(centres(xs), centres(ys))]
    columns: dict[int, Cells] = {}
    for j, x in zip(view.features, mesh, strict=False):
        is_nominal = j in view.categories
        columns[j] = read_vector(view.categories[j], "X")[x.astype(np.int64)] if is_nominal else x
    for j, value in held.items():
        cell = read_vector([value], "X") if j in view.categories else np.array([value])
        columns[j] = np.broadcast_to(cell, len(mesh[0]))
    return Frame([columns[j] for j in range(view.D)], None)


def _draw_borders(ax: Axes, xs: Floats, ys: Floats, cells: Ints, width: float) -> None:
    """A line wherever neighbouring cells differ."""
    row, column = (cells[:, 1:] != cells[:, :-1]).nonzero()
    upright = [xs[column + 1], ys[row], xs[column + 1], ys[row + 1]]
    row, column = (cells[1:] != cells[:-1]).nonzero()
    level = [xs[column], ys[row + 1], xs[column + 1], ys[row + 1]]
    ends = np.concatenate([upright, level], axis=1).T.reshape(-1, 2, 2)
    lines = LineCollection(list(ends), colors=GREY, linewidths=width, rasterized=len(ends) > 2000)
    ax.add_collection(lines)


def _draw_rows(ax: Axes, view: View, classes: list[Label], labels: Ints) -> None:
    """With a single feature, each class has a band of its own."""
    across, *up = view.features
    x, y = view.positions(across), view.positions(up[0]) if up else scattered(labels, view.D)
    rows = view.sample()
    size = float(np.clip(6000 / len(rows), 4, 40))
    marks = []
    for c in range(len(classes)):
        own, marker = rows[labels[rows] == c], MARKERS[c % len(MARKERS)]
        mark = ax.scatter(x[own], y[own], size, colour(c), marker=marker, zorder=3)
        mark.set(edgecolor="white", linewidth=size / 50)
        marks.append(mark)
    view.label(ax.xaxis, across)
    if up:
        view.label(ax.yaxis, up[0])
        add_legend(ax, marks[:MOST_IN_LEGEND], [plain(c) for c in classes[:MOST_IN_LEGEND]])
    else:
        name_ticks(ax.yaxis, classes)


def _slice_remark(view: View, held: dict[int, Label]) -> str:
    if not held:
        return ""
    if not any(np.isin(r.feature[r.owner], view.others).any() for r in view.model.routes):
        return "the other features are never cut, so they change nothing"
    values = ", ".join(f"{view.name(j)} = {shorten(plain(value))}" for j, value in held.items())
    if len(held) > 3:
        values = f"the medians or commonest values of the other {len(held):,} features"
    return f"the regions are a slice at {values}; the rows are drawn whatever their values there"
