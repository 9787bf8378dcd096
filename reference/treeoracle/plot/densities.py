"""A density over one or two features."""

from collections.abc import Sequence

import numpy as np
from matplotlib.axes import Axes
from matplotlib.colors import LogNorm, Normalize

from ..api.models import DensityEstimator, DensityTree
from ..api.roots import RootOptions
from ..exact.arrays import Floats
from ..formats.frames import TableLike
from ..model.errors import InputError
from ..model.shares import ratios
from ..model.tree import Tree
from ..model.wording import count_of
from .canvas import BLUE, new_axes, tint
from .slices import Slice
from .subject import OTHERS, with_rows
from .view import MOST_CELLS, Feature, View, check_drawable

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
        raise InputError(
            f"this needs a density tree or forest, not a {type(model).__name__}; {OTHERS}"
        )
    view = View(model, table, features)
    if model.model.trees[0].claims is not None:
        model.log_density(view.data[:1])  # refuses a file that states no counts or no box
    with np.errstate(all="ignore"):
        heights = np.mean([_marginal(tree, view) for tree in model.model.trees], axis=0)
    check_drawable(heights, "the density")

    ax = ax or new_axes()
    part = Slice(view)
    x, *y = view.data[view.sample][:, view.features].T
    if y:
        low = heights[heights > 0].min()
        norm = LogNorm() if heights.max() > LINEAR_RANGE * low else Normalize(0)
        part.shade(ax, np.ma.masked_equal(heights.T, 0), "YlGnBu", norm, "density")
        ax.scatter(x, y[0], view.mark_size / 2, "black", edgecolors="white", linewidths=0.3)
        if isinstance(model, DensityTree) and not view.others:
            part.draw_borders(ax, model.apply(part.grid), 0.4)
    else:
        ax.stairs(heights, part.xs, fill=True, facecolor=tint(BLUE), edgecolor=BLUE, linewidth=1.2)
        ax.plot(x, 0 * x, "|", color="black", markersize=9, markeredgewidth=0.6)
        ax.set(ylim=(-0.04 * heights.max(), None), ylabel="density")
    others = f"the marginal density: {count_of(len(view.others), 'other feature')} integrated out"
    return view.finish(ax, others * bool(view.others))


def _marginal(tree: Tree, view: View) -> Floats:
    """The mean density in each cell: every leaf spreads its share of the rows over its box."""
    leaves = np.flatnonzero(tree.shape.is_leaf & (tree.counts.total > 0))
    shares = ratios(tree.counts.total, tree.counts.total[leaves].sum(keepdims=True))
    heights = np.zeros(())
    for piece in np.array_split(leaves, 1 + len(leaves) // MOST_CELLS):  # to bound the memory
        spreads = []
        for j in view.features:
            m, M = (corner[piece, j, None] for corner in tree.boxes)
            spreads.append(np.diff(view.edges(j).clip(m, M)) / (M - m) / np.diff(view.edges(j)))
        first = spreads[0].T * shares[piece]
        heights = heights + (first.sum(axis=1) if len(spreads) == 1 else first @ spreads[1])
    return heights
