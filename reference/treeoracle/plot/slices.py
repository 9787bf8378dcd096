"""A grid of queries over one or two features, with all others held at typical values."""

from typing import Any

import numpy as np
from matplotlib.axes import Axes
from matplotlib.colors import Normalize
from numpy.typing import NDArray

from ..formats.columns import Cells, read_vector
from ..formats.frames import Frame
from ..show.text import category_name
from .canvas import GREY, shorten
from .view import View


class Slice:
    """Its cells lie between the edges `xs` and `ys`. One feature makes a single row of cells.

    `grid` has a query for each cell, along the first feature and then up the second.
    """

    def __init__(self, view: View) -> None:
        self.view = view
        self.xs, self.ys, *_ = *map(view.edges, view.features), np.array([0.0, 1.0])
        mesh = [axis.ravel() for axis in np.meshgrid(*map(view.cell_values, view.features))]
        moving = dict(zip(view.features, mesh, strict=True))
        columns = [self._column(j, moving.get(j)) for j in range(view.D)]
        self.grid = Frame(np.broadcast_arrays(*columns), None)

    def _column(self, j: int, x: NDArray[Any] | None) -> Cells:
        """Values as a query has them. Without x, the commonest or the lower median: both occur."""
        column = self.view.data[:, j]
        if j in self.view.categories:
            ranks = [np.bincount(column.astype(int)).argmax()] if x is None else x.astype(int)
            return read_vector(self.view.categories[j], "X")[ranks]
        # NaN sorts last, so this is NaN only if every value is.
        return np.sort(column)[[(np.isfinite(column).sum() - 1) // 2]] if x is None else x

    def remark(self) -> str:
        view = self.view
        if not any(np.isin(r.feature[r.owner], view.others).any() for r in view.model.routes):
            return "the other features are never cut, so they change nothing" * bool(view.others)
        values = f"the medians or commonest values of the other {len(view.others):,} features"
        if len(view.others) <= 3:
            held = ((view.name(j), category_name(self.grid.columns[j][0])) for j in view.others)
            values = ", ".join(f"{name} = {shorten(value)}" for name, value in held)
        return f"a slice at {values}; the rows are drawn whatever their values there"

    def cells(self, answers: NDArray[Any]) -> NDArray[Any]:
        """The answers for `grid`, laid out as the cells are."""
        return answers.reshape(len(self.ys) - 1, -1)

    def shade(
        self, ax: Axes, answers: NDArray[Any], shades: str, norm: Normalize, name: str
    ) -> None:
        """Shade each cell by its number, and add the scale."""
        mesh = ax.pcolormesh(self.xs, self.ys, self.cells(answers), cmap=shades, norm=norm)
        mesh.set_rasterized(True)
        ax.figure.colorbar(mesh, ax=ax, label=name)

    def draw_borders(self, ax: Axes, answers: NDArray[Any], width: float) -> None:
        """A line wherever neighbouring cells have different answers."""
        cells = self.cells(answers)
        for draw, own, across, along in (
            (ax.vlines, cells, self.xs, self.ys),
            (ax.hlines, cells.T, self.ys, self.xs),
        ):
            row, column = np.diff(own).nonzero()
            lines = draw(across[column + 1], along[row], along[row + 1], GREY, lw=width)
            lines.set_rasterized(len(row) > 1000)
