"""The public function that explains a tree's growth."""

from dataclasses import replace

from numpy.typing import ArrayLike

from ..fast.grow import grow_model
from ..formats.frames import ColumnLike, TableLike
from ..formats.training import read_training
from ..formats.values import whole
from ..model.errors import InputError
from ..show.explanation import MAX_STEPS, Explanation, check_node


def explain(
    X: TableLike,
    y: ColumnLike | None = None,
    *,
    node: int | None = None,
    top: int | None = None,
    max_steps: int | None = MAX_STEPS,
    weights: ArrayLike | None = None,
    **options: object,
) -> Explanation:
    """Grow a tree, and show each node's candidates, its winner or the rule that ends it.

    `options` are those of `grow_decision_tree` or, without y, of `grow_density_tree`. `node`
    picks one node, `top` is the most candidates shown at each, and `max_steps=None` shows
    every node.

    >>> [str(split.score) for split in next(iter(explain([[1], [2], [4]], [0, 0, 1]))).candidates]
    ['1', '0']
    """
    if options.get("criterion") is None and y is None:
        options["criterion"] = "loo"
    if options.get("n_trees") is not None or options.get("generative"):
        raise InputError("explain follows a single tree; leave out n_trees and generative")
    top = None if top is None else whole("top", top, 1)
    max_steps = None if max_steps is None else whole("max_steps", max_steps, 1)
    dataset, checked = read_training(X, y, weights, options)
    model = grow_model(dataset, checked)
    node = None if node is None else check_node(model.trees[0].shape, node)
    # The steps are worked out later, and by then the caller may have changed X.
    return Explanation(model, replace(dataset, data=dataset.data.copy()), node, top, max_steps)
