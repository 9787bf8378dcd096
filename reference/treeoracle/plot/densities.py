"""A density over one or two features."""

from collections.abc import Sequence

import numpy as np
from matplotlib.axes import Axes
from matplotlib.collections import LineCollection
from matplotlib.colors import LogNorm, Normalize

from ..api.models import DensityEstimator, DensityTree
from ..api.roots import RootOptions
from ..exact.arrays import Floats
from ..formats.frames import TableLike
from ..model.errors import InputError
from ..model.shares import ratios
from ..model.tree import Tree
from ..model.wording import count_of
from ..show.text import title
from .canvas import BLUE, GREY, new_axes, set_title, tint
from .subject import with_rows
from .view import MOST_CELLS, Feature, View, check_drawable

MOST_OUTLINES = 1000  # more would hide the shades
LINEAR_RANGE = 30  # densities that span a greater ratio are shaded by their logarithm


def density(
    model: object,
    X: TableLike | None = None,
    *,
    features: Sequence[Feature] | None = None,
    options: RootOptions = None,
    ax: Axes | None = None,
) -> Axes:
    """Draw the rows of X over the density: steps along one feature, shaded boxes on two.

    `model` is a density tree or forest, or a root Node. `features` and `options` are as for
    `regions`. Any other features are integrated out.
    """
    model, table, _ = with_rows(model, X, None, options)
    if not isinstance(model, DensityEstimator):
        raise InputError(f"this needs a density tree or forest, not a {type(model).__name__}")
    view = View(model, table, features)
    if model.model.trees[0].claims is not None:
        model.log_density(view.data[:1])  # refuses a file that states no counts or no box
    edges = [view.edges(j) for j in view.features]
    with np.errstate(all="ignore"):
        heights = np.mean(
            [_marginal(tree, view.features, edges) for tree in model.model.trees], axis=0
        )
    check_drawable(heights, "the density")

    ax = ax or new_axes()
    points = view.data[view.sample()][:, view.features].T
    if len(edges) == 1:
        _draw_steps(ax, edges[0], heights, points[0])
    else:
        _draw_shades(ax, edges, heights, points)
        if isinstance(model, DensityTree) and not view.others:
            _draw_boxes(ax, model.model.trees[0], view.features)
    view.label_axes(ax)
    others = f"the marginal density: {count_of(len(view.others), 'other feature')} integrated out"
    set_title(ax, title(model.model), others * bool(view.others), *view.remarks)
    return ax


def _marginal(tree: Tree, features: list[int], edges: list[Floats]) -> Floats:
    """The mean density in each cell: every leaf spreads its share of the rows over its box."""
    leaves = np.flatnonzero(tree.shape.is_leaf & (tree.counts.total > 0))
    shares = ratios(tree.counts.total[leaves], tree.counts.total[leaves].sum(keepdims=True))
    heights = np.zeros([len(borders) - 1 for borders in edges])
    for start in range(0, len(leaves), MOST_CELLS):  # in pieces, to bound the memory
        piece = slice(start, start + MOST_CELLS)
        spreads = []
        for j, borders in zip(features, edges, strict=True):
            m, M = (corner[leaves[piece], j, None] for corner in tree.boxes)
            spreads.append(np.diff(borders.clip(m, M)) / (M - m) / np.diff(borders))
        first = spreads[0].T * shares[piece]
        heights += first.sum(axis=1) if len(spreads) == 1 else first @ spreads[1]
    return heights


def _draw_steps(ax: Axes, edges: Floats, heights: Floats, x: Floats) -> None:
    ax.stairs(heights, edges, fill=True, facecolor=tint(BLUE), edgecolor=BLUE, linewidth=1.2)
    ax.plot(x, np.zeros(len(x)), "|", color="black", markersize=9, markeredgewidth=0.6)
    ax.set(ylim=(-0.04 * heights.max(), None), ylabel="density")


def _draw_shades(ax: Axes, edges: list[Floats], heights: Floats, points: Floats) -> None:
    inside = heights[heights > 0]
    low, high = inside.min(), inside.max()
    if high > LINEAR_RANGE * low:
        norm: Normalize = LogNorm(low, high)
    else:
        norm = Normalize(0, high)
    shown = np.where(heights > 0, heights, np.nan).T
    mesh = ax.pcolormesh(edges[0], edges[1], shown, cmap="YlGnBu", norm=norm, rasterized=True)
    ax.figure.colorbar(mesh, ax=ax, label="density")
    size = float(np.clip(3000 / points.shape[1], 1, 30))
    ax.scatter(points[0], points[1], size, "black", edgecolors="white", linewidths=size / 30)


def _draw_boxes(ax: Axes, tree: Tree, features: list[int]) -> None:
    leaves = tree.shape.is_leaf
    (left, bottom), (right, top) = (corner[leaves][:, features].T for corner in tree.boxes)
    rings = np.array([[left, right, right, left, left], [bottom, bottom, top, top, bottom]]).T
    if len(rings) <= MOST_OUTLINES:
        ax.add_collection(LineCollection(list(rings), colors=GREY, linewidths=0.4, zorder=1))
