"""One node's score against the threshold."""

from dataclasses import replace

import numpy as np
from matplotlib.artist import Artist
from matplotlib.axes import Axes
from numpy.typing import ArrayLike

from ..api.models import DecisionTree, DensityTree
from ..api.roots import RootOptions, judge_splits
from ..formats.frames import ColumnLike, Frame, TableLike
from ..formats.nodes import is_root
from ..formats.training import read_dataset, training_frame
from ..judge.candidates import NodeCandidates
from ..judge.findings import decimal
from ..judge.problem import prepare
from ..model.dataset import Dataset
from ..model.errors import InputError
from ..model.model import Model
from ..model.wording import feature_name
from ..show.explanation import check_node
from ..show.numbers import with_fraction
from ..show.text import Wording
from ..show.trace import can_be_scored, node_at, rank
from ..spec.arrays import Floats, Ints
from ..spec.splits import AtMost, Split
from .canvas import BLUE, GREY, VERMILION, add_legend, literal, new_axes, set_title, shorten
from .subject import refuse_for_a_model
from .view import Feature, check_drawable, feature_index

MOST_THRESHOLDS = 400


def scores(
    tree: object,
    X: TableLike | None = None,
    y: ColumnLike | None = None,
    *,
    node: int = 0,
    feature: Feature | None = None,
    weights: ArrayLike | None = None,
    options: RootOptions = None,
    ax: Axes | None = None,
) -> Axes:
    """Draw the score of each threshold of one feature in one node, and mark the node's optima.

    `tree` is a single tree, or a root Node with the `options` that it does not record. X, y and
    `weights` are those that it was grown on. By default the feature is that of the node's best
    candidate.
    """
    if is_root(tree):
        result, dataset = judge_splits(tree, X, y, weights, options)
        model = result.subject
    else:
        refuse_for_a_model(options=options)
        model, dataset = _with_training_set(tree, X, y, weights)
    number, N = check_node(model.routes[0], node), int(dataset.weights.sum())
    rows = node_at(model, dataset, number)
    has_cuts = can_be_scored(rows) and len(rows.data) > 1
    candidates = has_cuts and NodeCandidates(rows, N, model.options, rank(model, rows, number, N))
    if not candidates or not (optima := candidates.optima()):
        raise InputError(f"node {number} has no legal candidate, so there are no scores to draw")
    [best] = filter(None, [candidates.split(optima[0])])
    named = Frame(rows.data.T, model.schema.feature_names)
    j = best.feature if feature is None else feature_index(named, feature)
    name = shorten(feature_name(model.schema, j))
    if j in model.options.nominal:
        raise InputError(f"{name} is nominal and has no thresholds; `explain` gives its score")
    own = np.flatnonzero(candidates.ranking.feature == j)
    drawn = np.union1d(_thin(own), _thin(np.intersect1d(own, optima)))
    if not (splits := list(filter(None, map(candidates.split, drawn.tolist())))):
        raise InputError(f"{name} has no candidate that competes in node {number}")

    ax = ax or new_axes()
    marks = _draw_curve(ax, splits, best)
    route = model.routes[0]
    if route.feature[number] == j and not route.is_leaf[number]:
        check_drawable(route.threshold[[number]], "the threshold")
        marks["the tree's cut"] = ax.axvline(route.threshold[number], color=GREY, ls="--", lw=1)
    add_legend(ax, list(marks.values()), list(marks))
    ax.set(xlabel=literal(f"threshold on {name}"), ylabel=f"{model.options.criterion} score")
    place = Wording(model, model.trees[0]).condition(number)
    thinned = f"{len(splits):,} of the {len(own):,} thresholds are drawn" * (len(drawn) < len(own))
    lowest = with_fraction(best.score, 6)
    set_title(ax, f"Node #{number} ({place}): best score {lowest}", thinned)
    return ax


def _with_training_set(
    tree: object, X: object, y: object, weights: object
) -> tuple[Model, Dataset]:
    if not isinstance(tree, DecisionTree | DensityTree) or tree.is_member:
        raise InputError("scores are drawn for a single tree, not for a forest or its members")
    frame = training_frame(X, tree.model.schema)
    dataset = read_dataset(frame, y, weights, tree.model.options)
    problem = prepare(tree.model, dataset, strict=False, exhaustive=False)
    # A file need not state its box.
    boxed = replace(problem.model.trees[0], box=problem.samples[0].box)
    return replace(problem.model, trees=(boxed,)), problem.dataset


def _thin(cuts: Ints) -> Ints:
    """An even sample."""
    places = np.linspace(0, len(cuts) - 1, min(MOST_THRESHOLDS, len(cuts)))
    return cuts[places.round().astype(np.int64)]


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
        level = _points([replace(best, test=AtMost(0, 0.0))])[1, 0]
        marks["optimum elsewhere"] = ax.axhline(level, color=VERMILION, ls=":")
    return marks
