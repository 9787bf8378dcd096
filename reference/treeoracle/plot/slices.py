"""A grid of queries over one or two features, with all others held at typical values."""

import numpy as np
from matplotlib.axes import Axes
from matplotlib.collections import LineCollection

from ..exact.arrays import Floats, Ints
from ..formats.columns import Cells, read_vector
from ..formats.frames import Frame
from ..model.dataset import Label
from ..show.text import category_name
from .canvas import GREY, shorten
from .view import View


class Slice:
    def __init__(self, view: View) -> None:
        self.view = view
        self.edges = [view.edges(j) for j in view.features]
        self.held = {j: self._typical(j) for j in view.others}

    def _typical(self, j: int) -> Label:
        """The commonest value or the lower median, so a value that occurs."""
        column, categories = self.view.data[:, j], self.view.categories
        if j in categories:
            return categories[j][np.bincount(column.astype(np.int64)).argmax()]
        present = np.sort(column[~np.isnan(column)])
        return float(present[(len(present) - 1) // 2]) if len(present) else None

    def grid(self) -> Frame:
        """A row for the centre of each cell, along the first feature and then up the second."""
        view = self.view
        mesh = [axis.ravel() for axis in np.meshgrid(*map(view.cell_values, view.features))]
        columns: dict[int, Cells] = {}
        for j, x in zip(view.features, mesh, strict=True):
            is_nominal = j in view.categories
            columns[j] = read_vector(view.categories[j], "X")[x.astype(int)] if is_nominal else x
        for j, value in self.held.items():
            cell = read_vector([value], "X") if j in view.categories else np.array([value], float)
            columns[j] = np.broadcast_to(cell, len(mesh[0]))
        return Frame([columns[j] for j in range(view.D)], None)

    def remark(self, subject: str) -> str:
        view, held = self.view, self.held
        if not held:
            return ""
        if not any(np.isin(r.feature[r.owner], view.others).any() for r in view.model.routes):
            return "the other features are never cut, so they change nothing"
        values = ", ".join(f"{view.name(j)} = {shorten(category_name(v))}" for j, v in held.items())
        if len(held) > 3:
            values = f"the medians or commonest values of the other {len(held):,} features"
        return f"{subject} a slice at {values}; the rows are drawn whatever their values there"


def draw_borders(ax: Axes, xs: Floats, ys: Floats, cells: Ints, width: float) -> None:
    """A line wherever neighbouring cells differ."""
    row, column = (cells[:, 1:] != cells[:, :-1]).nonzero()
    upright = [xs[column + 1], ys[row], xs[column + 1], ys[row + 1]]
    row, column = (cells[1:] != cells[:-1]).nonzero()
    level = [xs[column], ys[row + 1], xs[column + 1], ys[row + 1]]
    ends = np.concatenate([upright, level], axis=1).T.reshape(-1, 2, 2)
    lines = LineCollection(list(ends), colors=GREY, linewidths=width, rasterized=len(ends) > 2000)
    ax.add_collection(lines)
