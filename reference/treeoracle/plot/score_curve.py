"""One node's score against the threshold."""

import math
from dataclasses import replace

import numpy as np
from matplotlib.artist import Artist
from matplotlib.axes import Axes
from numpy.typing import ArrayLike

from ..api.models import DecisionTree, DensityTree, RegressionTree
from ..api.roots import RootOptions, judge_splits
from ..exact.arrays import Floats, Ints
from ..exact.bits import Exact
from ..formats.frames import ColumnLike, Frame, TableLike
from ..formats.nodes import is_root
from ..formats.training import read_dataset, training_frame
from ..judge.findings import decimal
from ..judge.problem import prepare
from ..judge.search.node import NodeCandidates, each_node
from ..model.dataset import Dataset, Schema
from ..model.errors import InputError
from ..model.model import Model
from ..model.wording import describe, feature_name
from ..show.explanation import check_node
from ..show.numbers import with_fraction
from ..show.shortlist import ROOT, best_few, competing, search_of
from ..show.text import Wording
from ..show.trace import can_be_scored, node_at
from ..spec.splits import PRESENT, AtMost, Split, Test
from ..spec.subsets import order_suffices
from .canvas import (
    BLUE,
    COLOURS,
    GREY,
    VERMILION,
    add_legend,
    literal,
    new_axes,
    set_title,
    shorten,
)
from .subject import refuse_for_a_model
from .view import Feature, check_drawable, feature_index

MOST_THRESHOLDS, MOST_SUBSETS = 400, 20
Marks = dict[str, Artist]  # by their words in the legend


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
    """Draw the score of each candidate of one feature in one node, and mark the node's optima.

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
    number, N = check_node(model.routes[0], node), sum(dataset.class_counts)
    rows = node_at(model, dataset, number)
    optima: list[int] = []
    if can_be_scored(rows):
        features = np.isin(np.arange(rows.data.shape[1]), competing(model, rows, number))
        with np.errstate(all="ignore"):
            candidates = next(each_node(search_of(model, rows, N), ROOT, features[None]))
            optima = candidates.optima(candidates.legal)
    if not optima:
        raise InputError(f"node {number} has no legal candidate, so there are no scores to draw")
    best = candidates.split(optima[0])
    named = Frame(rows.data.T, model.schema.feature_names)
    j = best.feature if feature is None else feature_index(named, feature)
    name = shorten(feature_name(model.schema, j))
    is_nominal = j in model.options.nominal
    if is_nominal and model.options.is_multiway:
        raise InputError(f"{name} is nominal and has no thresholds; `explain` gives its score")
    own = candidates.legal[candidates.feature[candidates.legal] == j]
    splits = _best_subsets(candidates, own) if is_nominal else _spread(candidates, own, optima)
    if not splits:
        raise InputError(f"{name} has no candidate that competes in node {number}")

    ax, score_name = ax or new_axes(), f"{model.options.criterion} score"
    route = model.routes[0]
    taken = route.test(number) if route.feature[number] == j else None
    if is_nominal:
        marks = _draw_subsets(ax, splits, best.score, taken, model.schema)
        ax.set(xlabel=score_name, ylabel="the left child")
        thinned = f"the best {len(splits):,} of the {len(own):,} subsets are drawn"
        thinned *= len(own) > len(splits) == MOST_SUBSETS
        if rows.labels is not None and order_suffices(rows.labels, model.options):
            thinned = f"{thinned} (only subsets that part lower means from higher can win)"
    else:
        marks = _draw_curves(ax, splits, best.score, bool(np.isnan(rows.data[:, j]).any()))
        if isinstance(taken, AtMost) and taken.threshold != PRESENT:
            check_drawable(np.array(taken.threshold), "the threshold")
            marks["the tree's cut"] = ax.axvline(taken.threshold, color=GREY, ls="--", lw=1)
        ax.set(xlabel=literal(f"threshold on {name}"), ylabel=score_name)
        thinned = f"{len(splits):,} of the {len(own):,} thresholds are drawn"
        thinned *= len(own) > max(len(splits), MOST_THRESHOLDS)
    add_legend(ax, list(marks.values()), list(marks))
    place = Wording(model, model.trees[0]).condition(number)
    set_title(ax, f"Node #{number} ({place}): best score {with_fraction(best.score, 6)}", thinned)
    return ax


def _with_training_set(
    tree: object, X: object, y: object, weights: object
) -> tuple[Model, Dataset]:
    if not isinstance(tree, DecisionTree | RegressionTree | DensityTree) or tree.is_member:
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


def _spread(candidates: NodeCandidates, own: Ints, optima: list[int]) -> list[Split]:
    """A sample of one feature's cuts, with its optima and the cut between present and missing."""
    parting = own[candidates.search.columns.value[candidates.found.above[own]] == PRESENT]
    drawn = np.union1d(_thin(own), [*_thin(np.intersect1d(own, optima)), *parting])
    return list(map(candidates.split, drawn.astype(np.int64).tolist()))


def _best_subsets(candidates: NodeCandidates, own: Ints) -> list[Split]:
    splits = map(candidates.split, best_few(candidates.found, own, MOST_SUBSETS).tolist())
    in_order = sorted(splits, key=lambda split: (split.score, getattr(split.test, "left", ())))
    return in_order[:MOST_SUBSETS]


def _heights(scores: list[Exact]) -> Floats:
    heights = np.array([math.inf if (h := decimal(score)) is None else h for score in scores])
    check_drawable(heights, "a score")
    return heights


def _points(splits: list[Split]) -> tuple[Floats, Floats]:
    thresholds = np.array([split.threshold for split in splits], np.float64)
    check_drawable(thresholds, "a threshold")
    return thresholds, _heights([split.score for split in splits])


def _draw_curves(ax: Axes, splits: list[Split], lowest: Exact, has_gaps: bool) -> Marks:
    """Where the node has missing values, there is a curve for each side that they may take."""
    marks, dots = Marks(), 5 if len(splits) < 60 else 2
    cuts = [split for split in splits if split.threshold != PRESENT]
    curves = {"candidate": cuts}
    if has_gaps:
        curves = {"missing right": [], "missing left": []}
        for split in cuts:
            is_left = isinstance(split.test, AtMost) and split.test.missing_left
            curves["missing left" if is_left else "missing right"].append(split)
    for (name, own), style, colour in zip(curves.items(), ("o-", "s--"), COLOURS, strict=False):
        if own:
            (marks[name],) = ax.plot(*_points(own), style, color=colour, markersize=dots, lw=0.8)
    for split in splits:
        if split.threshold == PRESENT:  # which has no place along the axis
            name = "present against missing" + ": optimum" * (split.score == lowest)
            marks[name] = ax.axhline(_heights([split.score])[0], color=COLOURS[2], ls="-.")
    if optima := [split for split in cuts if split.score == lowest]:
        (marks["optimum"],) = ax.plot(*_points(optima), "*", color=VERMILION, markersize=14)
    elif all(split.score != lowest for split in splits):
        marks["optimum elsewhere"] = ax.axhline(_heights([lowest])[0], color=VERMILION, ls=":")
    return marks


def _draw_subsets(
    ax: Axes, splits: list[Split], lowest: Exact, taken: Test | None, schema: Schema
) -> Marks:
    """A line for each, with the best at the top."""
    heights, places = _heights([split.score for split in splits]), np.arange(len(splits))
    marks: Marks = {"candidate": ax.plot(heights, places, "o", color=BLUE)[0]}
    if (n := sum(split.score == lowest for split in splits)) > 0:
        (marks["optimum"],) = ax.plot(heights[:n], places[:n], "*", color=VERMILION, markersize=14)
    else:
        marks["optimum elsewhere"] = ax.axvline(_heights([lowest])[0], color=VERMILION, ls=":")
    for place, split in enumerate(splits):
        if split.test == taken:
            marks["the tree's split"] = ax.axhline(place, color=GREY, ls="--", lw=1)
    names = [literal(shorten(describe(split.test, schema), 48)) for split in splits]
    ax.set_yticks(places, names, fontsize=8)
    ax.set_ylim(len(splits) - 0.5, -0.5)
    return marks
