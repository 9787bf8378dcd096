"""The scores of one node's candidates: a curve along a number, or a list for names."""

import math
from collections.abc import Callable, Sequence

import numpy as np
from matplotlib.artist import Artist
from matplotlib.axes import Axes
from numpy.typing import ArrayLike

from ..api.roots import RootOptions
from ..exact.arrays import Floats
from ..formats.frames import ColumnLike, TableLike
from ..judge.findings import decimal
from ..model.errors import InputError
from ..model.model import Model
from ..model.wording import feature_name
from ..show.candidates import candidate_name
from ..show.numbers import with_fraction
from ..show.shortlist import ORDERING, competing, shortlist, skips_subsets
from ..show.text import Wording
from ..show.trace import Step, can_be_scored
from ..spec.choice import candidates, least, score
from ..spec.node import Node
from ..spec.splits import PRESENT, AtMost, Split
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
from .subject import trace_of
from .view import Feature, check_drawable, feature_index

MOST_THRESHOLDS = 400
MOST_LISTED = 20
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
    trace = trace_of(tree, X, y, weights, options, node)
    return draw_scores(trace.model, next(iter(trace)), feature, f"Node #{node}", ax)


def draw_scores(
    model: Model, step: Step, feature: Feature | None, node_name: str, ax: Axes | None
) -> Axes:
    """A feature that is split by value has one candidate, so it is listed with all the others."""
    node = step.node
    features = competing(model, node, step.number)
    best = least(shortlist(model, node, features, 1)[0]) if can_be_scored(node) else None
    if best is None:
        raise InputError(f"node {step.number} has no legal candidate, so there are no scores")
    j = best.feature
    if feature is not None:
        j = feature_index(node.data, model.schema.feature_names, feature)
    name = shorten(feature_name(model.schema, j))
    is_nominal = j in model.options.nominal
    listed = features if is_nominal and model.options.is_multiway else [j]
    splits, n_candidates = shortlist(model, node, listed, MOST_LISTED if is_nominal else 1)
    if j not in features or not splits:
        raise InputError(f"{name} has no candidate that competes in node {step.number}")

    ax = ax or new_axes()
    score_name = f"{model.options.criterion} score"
    taken = model.routes[0].test(step.number)
    marks = Marks()
    own: list[float]  # where the tree's own split lies among the candidates
    at_score: Callable[..., Artist]  # these two draw a line across the axes
    at_candidate: Callable[..., Artist]
    if is_nominal:
        splits = sorted(splits, key=lambda split: split.score)[:MOST_LISTED]
        names = [literal(shorten(candidate_name(s.test, node, model.schema), 48)) for s in splits]
        points = np.array([_heights(splits), range(len(splits))])
        [marks["candidate"]] = ax.plot(*points, "o", color=BLUE)
        ax.set_yticks(points[1], names, fontsize=8)
        ax.set(xlabel=score_name, ylim=(len(splits) - 0.5, -0.5))
        ax.locator_params(axis="x", nbins=4)
        own = [i for i, split in enumerate(splits) if split.test == taken]
        at_score = ax.axvline
        at_candidate = ax.axhline
    else:
        splits = _spread(model, node, j, splits)
        points = np.array([[split.threshold for split in splits], _heights(splits)])
        _draw_curves(ax, splits, points, best, marks)
        ax.set(xlabel=literal(f"threshold on {name}"), ylabel=score_name)
        own = [taken.threshold] if isinstance(taken, AtMost) and taken.feature == j else []
        at_score = ax.axhline
        at_candidate = ax.axvline
    optima = points[:, [split.score == best.score for split in splits]]
    if not optima.size:
        marks["optimum elsewhere"] = at_score(_heights([best]).item(), color=VERMILION, ls=":")
    elif np.isfinite(optima[0]).any():
        [marks["optimum"]] = ax.plot(*optima, "*", color=VERMILION, markersize=14)
    for place in set(own) - {PRESENT}:
        check_drawable(np.array(place), "the threshold")
        marks["the tree's split"] = at_candidate(place, color=GREY, ls="--", lw=1)
    add_legend(ax, list(marks.values()), list(marks))
    way = Wording(model, model.trees[0]).condition(step.number)
    set_title(
        ax,
        f"{node_name} ({way}): best score {with_fraction(best.score, 6)}",
        f"{len(splits):,} of the {n_candidates:,} candidates are drawn"
        * (len(splits) < n_candidates),
        ORDERING * skips_subsets(node, listed, model.options),
    )
    return ax


def _spread(model: Model, node: Node, j: int, leaders: list[Split]) -> list[Split]:
    """An even sample of a feature's cuts, its best, and the cut between present and missing."""
    tests = candidates(node, j, model.options)
    places = np.linspace(0, len(tests) - 1, MOST_THRESHOLDS).round().astype(np.int64)
    wanted = {AtMost(j, PRESENT), *(split.test for split in leaders), *(tests[i] for i in places)}
    scored = (score(node, t, model.trees[0].N, model.options) for t in tests if t in wanted)
    return list(filter(None, scored))


def _heights(splits: Sequence[Split]) -> Floats:
    heights = np.array([math.inf if (h := decimal(s.score)) is None else h for s in splits])
    check_drawable(heights, "a score")
    return heights


def _draw_curves(ax: Axes, splits: list[Split], points: Floats, best: Split, marks: Marks) -> None:
    """Where the node has missing values, there is a curve for each side that they may take."""
    is_cut = points[0] != PRESENT
    check_drawable(points[0, is_cut], "a threshold")
    goes_left = np.array([getattr(split.test, "missing_left", False) for split in splits])
    has_gaps = goes_left.any() or not is_cut.all()
    for side, name in enumerate(["missing right", "missing left"] if has_gaps else ["candidate"]):
        curve = points[:, is_cut & (goes_left == side)]
        [marks[name]] = ax.plot(*curve, ("o-", "s--")[side], color=COLOURS[side], lw=0.8)
        marks[name].set(markersize=5 if len(splits) < 60 else 2)
    for i in np.flatnonzero(~is_cut):  # present against missing has no place along the axis
        name = "present against missing" + ": optimum" * (splits[i].score == best.score)
        marks[name] = ax.axhline(points[1, i], color=COLOURS[2], ls="-.")
