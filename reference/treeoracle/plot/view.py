"""A table as a picture sees it: one or two of its features, along the axes."""

from collections.abc import Sequence
from functools import cache

import numpy as np
from matplotlib.axes import Axes
from matplotlib.axis import Axis
from matplotlib.ticker import AutoLocator

from ..api.estimator import Estimator
from ..exact.arrays import Floats, Ints
from ..formats.frames import Frame, TableLike, encode, encode_queries, read_frame
from ..formats.values import whole
from ..model.dataset import Schema
from ..model.errors import InputError, brief
from ..model.model import Model
from ..model.traversal import generations
from ..model.wording import feature_name
from ..show.text import category_name
from .canvas import GREY, literal, shorten

Feature = int | str
MOST_CELLS = 400  # along an axis; more cuts than that are too fine to see
MOST_POINTS = 5000
MOST_TICKS = 20
BAND = 0.12  # the width of the missing values' band, as a share of that of the numbers
LARGEST = 1e150  # matplotlib multiplies coordinates, and the products must not overflow


def feature_index(frame: Frame, feature: Feature) -> int:
    return frame.index(feature if isinstance(feature, str) else whole("a feature", feature, 0))


def leading_features(model: Model, D: int) -> list[int]:
    """The two features that are cut nearest the root, or failing those the first."""
    used = [j for _, s in generations(model.trees[0].shape) for j in s.feature[s.owner].tolist()]
    return sorted(list(dict.fromkeys([*used, *range(D)]))[:2])


def check_drawable(values: Floats, what: str) -> None:
    if (abs(values) > LARGEST).any():
        raise InputError(f"{what} goes beyond {LARGEST:g}, which is too large to draw; rescale it")


class View:
    def __init__(
        self, estimator: Estimator, X: TableLike, features: Sequence[Feature] | None
    ) -> None:
        self.model = model = estimator.model
        self.remarks: list[str] = []  # on whatever the picture simplifies
        frame = read_frame(X).select(model.schema.feature_names)
        self.D, self.names = (
            encode_queries(frame, model).shape[1],
            frame.names or model.schema.feature_names,
        )
        # Ranked afresh, so that a nominal value which the model never saw has a place too.
        self.data, self.categories = encode(frame, model.schema.categories, model.options.missing)
        if len(self.data) == 0:
            raise InputError("X has no rows")
        if features is None:
            features = leading_features(model, self.D)
        if not isinstance(features, list | tuple) or len(features) not in (1, 2):
            raise InputError(f"features must be a list of one or two, not {brief(features)}")
        named = Frame(frame.columns, self.names)
        self.features = [feature_index(named, feature) for feature in features]
        if len(set(self.features)) < len(self.features):
            raise InputError(f"both features are {self.name(self.features[0])}")
        self.others = [j for j in range(self.D) if j not in self.features]
        for j in self.features:
            check_drawable(self.data[:, j], self.name(j))
        self.gappy = [j for j in self.features if np.isnan(self.data[:, j]).any()]
        self.edges = cache(self._edges)

    def name(self, j: int) -> str:
        return shorten(feature_name(Schema(feature_names=self.names), j))

    def _edges(self, j: int) -> Floats:
        """Borders of cells along feature j, within which no tree cuts, unless there are many.

        If some rows lack the feature, a last cell, beyond all the numbers, stands for those.
        """
        if j in self.categories:
            return np.arange(-0.5, len(self.categories[j]), dtype=np.float64)
        edges = self._numeric_edges(j)
        return np.append(edges, edges[-1] + BAND * np.ptp(edges)) if j in self.gappy else edges

    def cell_values(self, j: int) -> Floats:
        """What a query has in each cell: its centre, or NaN."""
        values = centres(self.edges(j))
        return np.append(values[:-1], np.nan) if j in self.gappy else values

    def _numeric_edges(self, j: int) -> Floats:
        boxes = [tree.box for tree in self.model.trees if tree.box is not None]
        faces = [corner[j] for box in boxes for corner in box]
        reach = np.append(self.data[:, j], faces)
        check_drawable(reach, f"the box along {self.name(j)}")
        low, high = (0, 0) if np.isnan(reach).all() else (np.nanmin(reach), np.nanmax(reach))
        margin = max(0.04 * (high - low) or 0.5, 1e-12 * max(-low, high), 1 / LARGEST)
        low, high = low - margin, high + margin
        thresholds = (r.threshold[(r.feature == j) & ~r.is_leaf] for r in self.model.routes)
        cuts = np.unique(np.concatenate([faces, *thresholds]))
        if len(cuts) >= MOST_CELLS:
            self.remarks.append(f"{len(cuts):,} cuts on {self.name(j)} share {MOST_CELLS} cells")
            return np.linspace(low, high, MOST_CELLS + 1)
        return np.concatenate([[low], cuts[(low < cuts) & (cuts < high)], [high]])

    def sample(self) -> Ints:
        """The rows to draw as points."""
        n = len(self.data)
        if n <= MOST_POINTS:
            return np.arange(n)
        self.remarks.append(f"the points are a sample of {MOST_POINTS:,} of the {n:,} rows")
        return np.random.default_rng(0).choice(n, MOST_POINTS, replace=False)

    def positions(self, j: int) -> Floats:
        x = self.data[:, j]
        if j in self.gappy:
            start, end = self.edges(j)[-2:]
            return np.where(
                np.isnan(x), start + (end - start) * scattered(np.full(len(x), 0.5), j), x
            )
        return scattered(x, j) if j in self.categories else x

    def label_axes(self, ax: Axes) -> None:
        """Once all is drawn: their names, ends and ticks."""
        parts = (ax.xaxis, "xlim", ax.axvline), (ax.yaxis, "ylim", ax.axhline)
        for j, (axis, ends, draw_line) in zip(self.features, parts, strict=False):
            edges = self.edges(j)
            axis.set_label_text(literal(self.name(j)))
            if j in self.categories:
                name_ticks(axis, self.categories[j])
            if j in self.gappy:
                low, start, end = edges[[0, -2, -1]]
                has_numbers = not np.isnan(self.data[:, j]).all()
                ticks = AutoLocator().tick_values(low, start) if has_numbers else []
                axis.set_ticks([t for t in ticks if low <= t <= start - (end - start) / 3])
                axis.set_ticks([(start + end) / 2], ["missing"], minor=True)
                draw_line(start, color=GREY, linewidth=5, zorder=4)
                draw_line(start, color="white", linewidth=3.5, zorder=4)
            ax.set(**{ends: (edges[0], edges[-1])})


def mark_size(n_rows: int) -> float:
    return float(np.clip(6000 / n_rows, 4, 40))


def scattered(ranks: Floats | Ints, seed: int) -> Floats:
    """Ranks, shaken within their cells so that equal rows do not hide each other."""
    return np.asarray(ranks + np.random.default_rng(seed).uniform(-0.3, 0.3, len(ranks)))


def name_ticks(axis: Axis, values: Sequence[object]) -> None:
    ticks = range(0, len(values), -(-len(values) // MOST_TICKS))
    names = [literal(shorten(category_name(values[i]), 20)) for i in ticks]
    crowded = axis is axis.axes.xaxis and sum(map(len, names)) > 50
    axis.set_ticks(ticks, names, rotation=90 * crowded)


def centres(edges: Floats) -> Floats:
    return (edges[:-1] + edges[1:]) / 2
