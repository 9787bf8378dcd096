"""The public function that explains a tree's growth."""

from dataclasses import replace

from numpy.typing import ArrayLike

from ..fast.grow import grow_model
from ..formats.frames import ColumnLike, TableLike
from ..formats.nodes import is_root
from ..formats.training import read_training
from ..formats.values import whole
from ..model.errors import InputError
from ..show.explanation import MAX_STEPS, Explanation, check_node
from .roots import RootOptions, as_keywords, judge_splits


def explain(
    *arguments: object,
    X: TableLike | None = None,
    y: ColumnLike | None = None,
    node: int | None = None,
    top: int | None = None,
    max_steps: int | None = MAX_STEPS,
    weights: ArrayLike | None = None,
    options: RootOptions = None,
    **keywords: object,
) -> Explanation:
    """Show each node's candidates, and its winner or the rule that ends it.

    `explain(X, y)` grows a tree. `explain(root, X, y)` follows the splits of a root Node, right
    or wrong, and takes a missing X or y from its `data` and `labels`.

    The options, as keywords or in `options`, are those of `grow_decision_tree` or, without y, of
    `grow_density_tree`. `node` picks one node, `top` is the most candidates shown at each, and
    `max_steps=None` shows every node.

    >>> [str(split.score) for split in next(iter(explain([[1], [2], [4]], [0, 0, 1]))).candidates]
    ['1', '0']
    """
    root = arguments[0] if arguments and is_root(arguments[0]) else None
    tables = arguments if root is None else arguments[1:]
    named = {name: value for name, value in (("X", X), ("y", y)) if value is not None}
    if len(tables) > 2 or named.keys() & ("X", "y")[: len(tables)]:
        raise TypeError("explain takes (X, y) or (root, X, y), and the rest by keyword")
    given = dict(zip(("X", "y"), tables, strict=False)) | named
    rows, labels, stated = given.get("X"), given.get("y"), {**as_keywords(options), **keywords}
    if stated.get("n_trees") is not None or stated.get("generative") or stated.get("loss"):
        raise InputError("explain follows a single tree; leave out n_trees, generative and loss")
    top = None if top is None else whole("top", top, 1)
    max_steps = None if max_steps is None else whole("max_steps", max_steps, 1)

    if root is None:
        if stated.get("criterion") is None and labels is None:
            stated["criterion"] = "loo"
        dataset, checked = read_training(rows, labels, weights, stated)
        model, faults = grow_model(dataset, checked), None
    else:
        result, dataset = judge_splits(root, rows, labels, weights, stated)
        model, faults = result.subject, {finding.node: finding for finding in result.findings}
    node = None if node is None else check_node(model.trees[0].shape, node)
    # The steps are worked out later, and by then the caller may have changed X.
    dataset = replace(dataset, data=dataset.data.copy())
    return Explanation(model, dataset, node, top, max_steps, faults)
