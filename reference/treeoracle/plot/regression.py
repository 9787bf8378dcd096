"""The data over what a regression tree or forest predicts."""

from collections.abc import Sequence

import numpy as np
from matplotlib.axes import Axes
from matplotlib.collections import LineCollection
from matplotlib.colors import Normalize
from matplotlib.patheffects import withStroke

from ..api.models import RegressionTree, Regressor
from ..api.roots import RootOptions
from ..exact.arrays import Floats
from ..formats.columns import NEVER_MISSING, numeric_column
from ..formats.frames import ColumnLike, Frame, TableLike
from ..formats.training import per_row
from ..model.errors import InputError
from ..model.wording import plain
from ..show.text import title
from .canvas import BLUE, SHADES, VERMILION, add_legend, literal, new_axes, set_title, shorten
from .slices import Slice, draw_borders
from .subject import with_rows
from .view import Feature, View, check_drawable, mark_size


def fit(
    model: object,
    X: TableLike | None = None,
    y: ColumnLike | None = None,
    *,
    features: Sequence[Feature] | None = None,
    options: RootOptions = None,
    ax: Axes | None = None,
) -> Axes:
    """Draw the rows and the prediction: steps along one feature, shades on two.

    `model` is a regression tree or forest, or a root Node. The rest is as for `regions`.
    """
    model, table, column = with_rows(model, X, y, options)
    if not isinstance(model, Regressor):
        raise InputError(f"a fit needs a regression tree or forest, not a {type(model).__name__}")
    view = View(model, table, features)
    cells = per_row(column, "y", len(view.data))
    targets = numeric_column(cells, lambda row: f"y, row {row}", NEVER_MISSING)
    part = Slice(view)
    predicted = _predict(model, grid := part.grid())
    check_drawable(np.append(targets, predicted), "a target or a prediction")

    ax, name = ax or new_axes(), literal(shorten(plain(model.model.schema.label_name or "y")))
    if len(view.features) == 1:
        _draw_steps(ax, part, predicted, targets)
        ax.set_ylabel(name)
    else:
        xs, ys = part.edges
        _draw_shades(ax, part, predicted.reshape(len(ys) - 1, -1), targets, name)
        if isinstance(model, RegressionTree):
            draw_borders(ax, xs, ys, model.apply(grid).reshape(len(ys) - 1, -1), 0.5)
    view.label_axes(ax)
    set_title(ax, title(model.model), part.remark("the fit is"), *view.remarks)
    return ax


def _predict(model: Regressor, grid: Frame) -> Floats:
    """Each cell's value, or NaN in a wrong tree's leaf that no training row reaches."""
    tree = model.model.trees[0]
    if isinstance(model, RegressionTree) and tree.claims is None and tree.fits is not None:
        return tree.fits.values.take(model.apply(grid))
    return model.predict(grid)


def _draw_steps(ax: Axes, part: Slice, predicted: Floats, targets: Floats) -> None:
    """Only neighbouring numbers are joined: not nominal values, and not the missing ones."""
    view, [edges], [j] = part.view, part.edges, part.view.features
    corners = np.stack([edges.repeat(2)[1:-1], predicted.repeat(2)], axis=1)
    apart = (
        np.arange(1, len(predicted))
        if j in view.categories
        else np.flatnonzero(np.isnan(view.cell_values(j)))
    )
    steps = LineCollection(np.split(corners, 2 * apart), colors=VERMILION, linewidths=1.8, zorder=3)
    ax.add_collection(steps)
    rows = view.sample()
    dots = ax.scatter(
        view.positions(j)[rows], targets[rows], mark_size(len(rows)), BLUE, linewidths=0
    )
    add_legend(ax, [dots, steps], ["rows", "prediction"])


def _draw_shades(ax: Axes, part: Slice, predicted: Floats, targets: Floats, name: str) -> None:
    """A row has the shade of its target, so one that is fitted well blends in."""
    view, values = part.view, np.append(targets, predicted)
    norm = Normalize(np.nanmin(values), np.nanmax(values))
    mesh = ax.pcolormesh(*part.edges, predicted, cmap=SHADES, norm=norm, rasterized=True)
    ax.figure.colorbar(mesh, ax=ax, label=f"{name}: predicted (areas) and true (dots)")
    rows = view.sample()
    x, y = (view.positions(j)[rows] for j in view.features)
    size = mark_size(len(rows))
    dots = ax.scatter(x, y, size, targets[rows], cmap=SHADES, norm=norm, zorder=3)
    ring = withStroke(linewidth=size / 18, foreground="black")  # to show on pale shades too
    dots.set(edgecolor="white", linewidth=size / 50, path_effects=[ring])
