"""The data over what a regression tree or forest predicts."""

from collections.abc import Sequence

import numpy as np
from matplotlib.axes import Axes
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
from .canvas import BLUE, VERMILION, add_legend, literal, new_axes, shorten
from .slices import Slice
from .subject import OTHERS, with_rows
from .view import Feature, View, check_drawable

SHADES = "viridis"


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
        raise InputError(f"a fit needs regression, not a {type(model).__name__}; {OTHERS}")
    view = View(model, table, features)
    cells = per_row(column, "y", len(view.data))
    targets = numeric_column(cells, lambda row: f"y, row {row}", NEVER_MISSING)
    part = Slice(view)
    predicted = _predict(model, part.grid)
    values = np.append(targets, predicted)
    check_drawable(values, "a target or a prediction")

    ax = ax or new_axes()
    name = literal(shorten(plain(model.model.schema.label_name or "y")))
    x, y, *_ = (own[view.sample] for own in (*map(view.positions, view.features), targets))
    if len(view.features) == 1:
        steps = ax.hlines(predicted, part.xs[:-1], part.xs[1:], VERMILION, lw=2.5, zorder=3)
        dots = ax.scatter(x, y, view.mark_size, BLUE, linewidths=0)
        add_legend(ax, [dots, steps], ["rows", "prediction"])
        ax.set_ylabel(name)
    else:
        # A row has the shade of its target, so one that is fitted well blends in.
        norm = Normalize(np.nanmin(values), np.nanmax(values))
        part.shade(ax, predicted, SHADES, norm, f"{name}: predicted (areas) and true (dots)")
        dots = ax.scatter(x, y, view.mark_size, targets[view.sample], cmap=SHADES, norm=norm)
        ring = withStroke(linewidth=view.mark_size / 18, foreground="black")  # for pale shades
        dots.set(edgecolor="white", linewidth=view.mark_size / 50, path_effects=[ring], zorder=3)
        if isinstance(model, RegressionTree):
            part.draw_borders(ax, model.apply(part.grid), 0.5)
    return view.finish(ax, part.remark())


def _predict(model: Regressor, grid: Frame) -> Floats:
    """Each cell's value, or NaN in a wrong tree's leaf that no training row reaches."""
    tree = model.model.trees[0]
    if isinstance(model, RegressionTree) and tree.claims is None and tree.fits is not None:
        return tree.fits.values.take(model.apply(grid))
    return model.predict(grid)
