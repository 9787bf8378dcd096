"""The public function that explains a tree's growth."""

from dataclasses import replace

import numpy as np
from numpy.typing import ArrayLike

from ..fast.grow import grow_model
from ..formats.frames import ColumnLike, TableLike
from ..formats.linked.nodes import is_root
from ..formats.training import read_dataset, read_training, training_frame
from ..formats.tree_reader import read_model
from ..formats.values import whole
from ..judge.problem import prepare
from ..judge.result import Result, judge
from ..model.dataset import Dataset
from ..model.errors import InputError
from ..model.model import Model
from ..model.scores import Scores
from ..show.explanation import MAX_STEPS, Explanation, check_node
from ..show.text import member_name, title
from ..spec.boosting.ensemble import Boosting
from ..spec.options import Options
from .estimator import Estimator
from .roots import RootOptions, as_keywords, judge_splits

MOST_BOOSTED_CELLS = 2000  # since every candidate of a booster's node is scored exactly


def explain(
    *arguments: object,
    X: TableLike | None = None,
    y: ColumnLike | None = None,
    node: int | None = None,
    member: int | None = None,
    top: int | None = None,
    max_steps: int | None = MAX_STEPS,
    weights: ArrayLike | None = None,
    options: RootOptions = None,
    **keywords: object,
) -> Explanation:
    """Show each node's candidates, and its winner or the rule that ends it.

    `explain(X, y)` grows a tree. `explain(root, X, y)` follows the splits of a root Node, right
    or wrong, and takes a missing X or y from its `data` and `labels`. `explain(model, X, y)`
    follows one of our models on its training set. `member` picks the tree of a forest or booster.

    The options, as keywords or in `options`, are those of the `grow_` functions; without y, the
    criterion is loo. `node` picks one node, `top` is the most candidates shown at each, and
    `max_steps=None` shows every node.

    >>> [str(split.score) for split in next(iter(explain([[1], [2], [4]], [0, 0, 1]))).candidates]
    ['1', '0']
    """
    first = arguments[0] if arguments else None
    has_subject = is_root(first) or isinstance(first, Estimator) or hasattr(type(first), "predict")
    subject, *tables = arguments if has_subject else (None, *arguments)
    named = {name: value for name, value in (("X", X), ("y", y)) if value is not None}
    if len(tables) > 2 or named.keys() & ("X", "y")[: len(tables)]:
        raise TypeError(
            "explain takes (X, y) or (tree, X, y), and the rest by keyword; "
            "a tree is a root Node or a model, such as load(path) gives"
        )
    given = dict(zip(("X", "y"), tables, strict=False)) | named
    rows = given.get("X")
    labels = given.get("y")
    stated = {**as_keywords(options), **keywords}

    if subject is None:
        if stated.get("criterion") is None and labels is None:
            stated["criterion"] = "loo"
        dataset, checked = read_training(rows, labels, weights, stated)
        _check_booster(checked, dataset)
        model = grow_model(dataset, checked)
        if model.is_one_tree:
            trace = Explanation(model, dataset, member=check_member(model, member))
        else:
            trace = _of_model(Estimator(model), dataset, member)
    elif is_root(subject):
        trace = _of_judged(*judge_splits(subject, rows, labels, weights, stated), member)
    elif not isinstance(subject, Estimator):
        raise InputError(
            f"explain cannot follow a {type(subject).__name__}; pass its root Node, or only X and "
            "y for a tree of our own. `check` judges the models of other libraries"
        )
    elif stated or rows is None or subject.is_member:
        raise InputError(
            "pass the whole model and its training set, and no options: explain(model, X, y), "
            "with member=0 for the first tree of a forest or booster"
        )
    else:
        model = subject.model
        dataset = read_dataset(training_frame(rows, model.schema), labels, weights, model.options)
        _check_booster(model.options, dataset)
        trace = _of_model(subject, dataset, member)
    return replace(
        trace,
        # The steps are worked out later, and by then the caller may have changed X.
        dataset=replace(trace.dataset, data=trace.dataset.data.copy()),
        node=None if node is None else check_node(trace.model.trees[0].shape, node),
        top=None if top is None else whole("top", top, 1),
        max_steps=None if max_steps is None else whole("max_steps", max_steps, 1),
    )


def check_member(model: Model, member: int | None) -> int:
    """The number of the tree that is meant. It may go unsaid only if there is just one."""
    t = whole("member", member or 0, 0)
    last = len(model.trees) - 1
    if t > last or (member is None and last > 0):
        raise InputError(
            f"one tree is shown at a time; choose a member from 0 to {last}, as in --member 0 "
            "(in Python, member=0)"
        )
    return t


def _check_booster(options: Options, dataset: Dataset) -> None:
    if not isinstance(options.ensemble, Boosting):
        return
    if options.ensemble.bin_edges or dataset.data.size > MOST_BOOSTED_CELLS:
        raise InputError(
            "explain scores every cut of a booster's node, so pass one without bin_edges, on a "
            f"table of at most {MOST_BOOSTED_CELLS:,} cells. `check` judges any booster"
        )


def _of_model(subject: Estimator, dataset: Dataset, member: int | None) -> Explanation:
    """One tree on its own training set: its sample or, in a booster, its round's g and h."""
    model = read_model(subject.to_dict(), {})  # as `check` sees it
    t = check_member(model, member)
    boosting = model.options.ensemble
    problem = prepare(model, dataset, strict=False, exhaustive=False)
    sample = problem.samples[t]
    weights = np.zeros_like(problem.dataset.weights)
    weights[sample.rows] = sample.weights
    dataset = replace(problem.dataset, weights=weights)
    if isinstance(boosting, Boosting):
        K = len(model.initial_scores or ())
        round_number, k = divmod(t, K)
        earlier = replace(problem.model, trees=problem.model.trees[: round_number * K])
        g, h = boosting.loss.gradients(Scores(earlier).scores(dataset.data), dataset.y)
        dataset = replace(dataset, targets=np.column_stack([g[:, k], h[:, k]]))
    return _of_judged(judge(problem), dataset, t)


def _of_judged(result: Result, dataset: Dataset, member: int | None) -> Explanation:
    """One tree as a model of its own, with what the judge found in it."""
    whole_model = result.subject
    t = check_member(whole_model, member)
    model = Estimator(whole_model)._members()[t]
    # A node's first finding is the one about its split.
    faults = {f.node: f for f in reversed(result.findings) if f.tree in (None, t)}
    origin = f"{title(whole_model)}; {member_name(whole_model, t)}" * (not whole_model.is_one_tree)
    return Explanation(model, dataset, faults=faults, member=t, origin=origin)
