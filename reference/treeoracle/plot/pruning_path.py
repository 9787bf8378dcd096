"""What each `ccp_alpha` leaves of a tree."""

import numpy as np
from matplotlib.axes import Axes
from matplotlib.ticker import MaxNLocator
from numpy.typing import ArrayLike

from ..api.models import DecisionTree, DensityTree, RegressionTree
from ..api.roots import RootOptions
from ..formats.frames import ColumnLike, TableLike
from ..model.errors import InputError
from ..show.pruning import error_name
from ..show.text import title
from .canvas import BLUE, VERMILION, new_axes, set_title
from .subject import as_model
from .view import check_drawable

LINEAR_RANGE = 30  # alphas that span a greater ratio get a logarithmic axis
MOST_DECADES = 12  # of that axis; smaller alphas lie in its linear start


def pruning(
    tree: object,
    X: TableLike | None = None,
    y: ColumnLike | None = None,
    *,
    weights: ArrayLike | None = None,
    options: RootOptions = None,
    ax: Axes | None = None,
) -> Axes:
    """Draw a single tree's pruning path: its error and its leaves against `ccp_alpha`.

    X, y, `weights` and `options` are for a root Node, as in `check`.
    """
    tree = as_model(tree, X, y, weights, options)
    if not isinstance(tree, DecisionTree | RegressionTree | DensityTree):
        raise InputError(f"a pruning path needs a single tree, not a {type(tree).__name__}")
    alphas, errors, n_leaves = tree.pruning_path()
    check_drawable(np.append(alphas, errors), "an alpha or an error")
    ax = ax or new_axes()
    last = alphas[-1]
    least = alphas.min(where=alphas > last / 10**MOST_DECADES, initial=last)
    is_wide = last > LINEAR_RANGE * least > 0
    end = last * (2 if is_wide else 1.1) or 1
    if is_wide:
        first, final = np.floor(np.log10([least, end]))
        ax.set_xscale("symlog", linthresh=10**first, linscale=0.5)
        ax.set_xticks([0, *10 ** np.arange(first, final + 1, 1 + (final - first) // 7)])
    right = ax.twinx()
    for own, heights, name, colour, style in (
        (ax, errors, error_name(tree.model), BLUE, "-"),
        (right, n_leaves, "leaves (dashed)", VERMILION, "--"),
    ):
        # Each subtree holds from its own alpha, where its dot is, up to the next.
        own.stairs(heights, [*alphas, end], baseline=None, linestyle=style, color=colour, lw=1.5)
        own.plot(alphas, heights, "o", color=colour, markersize=4 if len(alphas) < 60 else 1)
        own.set_ylabel(name, color=colour)
    right.yaxis.set_major_locator(MaxNLocator(integer=True))
    right.set_ylim(bottom=0)
    ax.set(xlabel="ccp_alpha", xlim=(alphas[0], end))
    set_title(ax, title(tree.model), "the pruning path, on the training rows")
    return ax
