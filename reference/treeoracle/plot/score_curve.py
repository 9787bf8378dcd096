"""One node's score against the threshold."""

from dataclasses import replace
from typing import Any

import numpy as np
from matplotlib.artist import Artist
from matplotlib.axes import Axes

from ..errors import InputError
from ..inputs.features import Frame
from ..judge.findings import decimal
from ..judge.trial import prepare
from ..models import DecisionTree, DensityTree
from ..show.candidates import Candidates
from ..show.numbers import both
from ..show.outline import condition_of
from ..show.replay import Replay, check_node
from ..show.text import Wording, feature_name
from ..spec.node import Floats
from ..spec.splits import Split
from .canvas import BLUE, GREY, VERMILION, add_legend, literal, new_axes, set_title, shorten
from .view import Feature, check_drawable, feature_index

MOST_THRESHOLDS = 400


def scores(
    tree: DecisionTree | DensityTree,
    X: Any,
    y: Any = None,
    *,
    node: int = 0,
    feature: Feature | None = None,
    weights: Any = None,
    ax: Axes | None = None,
) -> Axes:
    """Draw the score of each threshold of one feature in one node, and mark the node's optima.

    X, y and `weights` are those that the tree was grown on. By default the feature is that of
    the node's best candidate.
    """
    replay = _replay(tree, X, y, weights)
    number, names = check_node(replay.tree.shape, node), replay.record.feature_names
    rows = replay.node(number)
    has_contest = len(rows.data) > 1 and rows.feature_indices
    contest = Candidates(rows, replay.N, replay.options) if has_contest else None
    if contest is None or len(contest.legal) == 0:
        raise InputError(f"node {number} has no legal candidate, so there are no scores to draw")
    (best,) = contest.best(1)
    j = best.feature if feature is None else feature_index(Frame(rows.data.T, names), feature)
    name = shorten(feature_name(names, j))
    if j in replay.options.nominal:
        raise InputError(f"{name} is nominal and has no thresholds; `explain` gives its score")
    splits, total = contest.along(j, MOST_THRESHOLDS) if j in contest.features else ([], 0)
    if not splits:
        raise InputError(f"{name} has no candidate that competes in node {number}")

    ax = ax or new_axes()
    marks = _draw_curve(ax, splits, best)
    route = replay.record.routes[0]
    if route.feature[number] == j:
        check_drawable(route.threshold[[number]], "the threshold")
        marks["the tree's cut"] = ax.axvline(route.threshold[number], color=GREY, ls="--", lw=1)
    add_legend(ax, list(marks.values()), list(marks))
    ax.set(xlabel=literal(f"threshold on {name}"), ylabel=f"{replay.options.criterion} score")
    place = condition_of(Wording(replay.record, replay.tree), number)
    thinned = f"{len(splits):,} of the {total:,} thresholds are drawn" * (len(splits) < total)
    lowest = both(best.score, 6, 30).replace("~", "about ")  # a small tilde looks like a minus
    set_title(ax, f"Node #{number} ({place}): best score {lowest}", thinned)
    return ax


def _replay(tree: DecisionTree | DensityTree, X: Any, y: Any, weights: Any) -> Replay:
    if not isinstance(tree, DecisionTree | DensityTree) or tree.record.is_member:
        raise InputError("scores are drawn for a single tree, not for a forest or its members")
    trial = prepare(tree.record, X, y, weights, strict=False)
    boxed = replace(trial.record.trees[0], box=trial.plots[0].box)  # a file need not state it
    return Replay(replace(trial.record, trees=(boxed,)), trial.dataset)


def _points(splits: list[Split]) -> Floats:
    points = np.array([(split.threshold, decimal(split.score)) for split in splits], np.float64)
    check_drawable(points, "a threshold or a score")
    return points.T


def _draw_curve(ax: Axes, splits: list[Split], best: Split) -> dict[str, Artist]:
    dots = 5 if len(splits) < 60 else 2
    (curve,) = ax.plot(*_points(splits), "o-", color=BLUE, markersize=dots, linewidth=0.8)
    marks: dict[str, Artist] = {"candidate": curve}
    if optima := [split for split in splits if split.score == best.score]:
        (marks["optimum"],) = ax.plot(*_points(optima), "*", color=VERMILION, markersize=14)
    else:
        level = _points([replace(best, threshold=0.0)])[1, 0]
        marks["optimum elsewhere"] = ax.axhline(level, color=VERMILION, ls=":")
    return marks
